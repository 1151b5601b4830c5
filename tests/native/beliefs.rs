use crate::support::{always, assert_close, named};
use beliefcover::{
    Basis, PresetRequest, Progress, ReachableRequest, UpdateRequest, cover, preset, reachable_beliefs,
    update_belief,
};

#[test]
fn listening_twice_to_the_tiger_follows_bayes_rule() {
    let tiger = named("tiger").model;
    let listen = |belief| update_belief(&tiger, &UpdateRequest::new(belief, "listen", 0)).unwrap();
    let twice = listen(listen(tiger.initial()).belief.unwrap());
    assert_close(twice.probability, 0.85 * 0.85 + 0.15 * 0.15, 1e-15);
    assert_close(twice.belief.unwrap()[0], 0.7225 / 0.745, 1e-15);
}

#[test]
fn a_rings_cover_does_not_depend_on_its_number_of_states() {
    let size = |states: u32| {
        let ring = preset(&PresetRequest::C { states: Some(states) }).unwrap();
        let request = ReachableRequest::new(ring.behavior, 4);
        let found = reachable_beliefs(&ring.model, &request, Progress::none()).unwrap();
        assert_eq!((found.basis, found.dimension), (Basis::Exact, states as usize));
        cover(&found.beliefs, found.dimension, 0.1, Progress::none()).unwrap().centers.len()
    };
    assert!((60..100).contains(&size(3)));
    assert_eq!([size(30), size(300)], [size(3); 2]);
}

#[test]
fn beliefs_past_the_budget_are_sampled_and_say_so() {
    let ring = named("C");
    let request = ReachableRequest::new(ring.behavior, 160).with_budget(1e6).with_seed(2);
    assert_eq!(reachable_beliefs(&ring.model, &request, Progress::none()).unwrap().basis, Basis::Estimate);
}

#[test]
fn only_actions_that_the_policy_takes_lead_anywhere() {
    let request = ReachableRequest::new(always(&[1.0, 0.0]), 50);
    let found = reachable_beliefs(&named("tree").model, &request, Progress::none()).unwrap();
    assert_eq!((found.beliefs.len() / found.dimension, found.basis), (6, Basis::Exact));
}

#[test]
fn a_row_that_is_no_belief_is_refused_by_number() {
    for wrong in [f64::NAN, -0.5, 7.0] {
        let error = cover(&[0.5, 0.5, wrong, 1.5], 2, 0.1, Progress::none()).unwrap_err();
        assert!(error.message.starts_with("Row 1 "), "{error}");
    }
    assert!(cover(&[0.5, 0.5, 1.0], 2, 0.1, Progress::none()).unwrap_err().message.contains("dimension 2"));
}
