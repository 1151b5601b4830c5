//! Models fitted to logs.

use crate::support::{assert_close, named, parse, window};
use crate::verdicts::{AUTOMATIC_COVER, judged, simulated, true_value, wpdis};
use beliefcover::{
    ErrorCode, Estimator, FitRequest, Log, LogOptions, Model, Progress, fit_model, read_log, value,
};
use serde_json::json;
use std::cell::RefCell;

fn fitted(log: &Log, request: FitRequest) -> Model {
    fit_model(log, &request, Progress::none()).unwrap()
}

#[test]
fn on_wear_a_cover_of_fitted_beliefs_is_right_where_the_last_observation_is_wrong() {
    let (target, truth, mut squares) = (named("wear").target, true_value("wear", 20), [0.0; 2]);
    let request = wpdis(&target)
        .with_estimators([AUTOMATIC_COVER, window(1)].map(|states| Estimator::fqe(Some(states))));
    const SEEDS: u32 = 5;
    for seed in 1..=SEEDS {
        let log = simulated("wear", 1000, 20, seed);
        let model = fitted(&log, FitRequest::default().with_seed(seed));
        assert_eq!(model.states().len(), 2);
        let found = judged(&log, Some(&model), request.clone());
        for (sum, estimate) in squares.iter_mut().zip(&found.estimates) {
            *sum += (estimate.value.unwrap().to_f64() - truth).powi(2);
        }
    }
    let [cover, window] = squares.map(|sum| (sum / f64::from(SEEDS)).sqrt());
    assert!(cover < 0.3, "{cover}");
    assert_close(window, 3.5, 0.3);
}

#[test]
fn a_model_whose_observations_depend_on_the_action_is_recovered() {
    let (tiger, log) = (named("tiger"), simulated("tiger", 2000, 8, 1));
    let model = fitted(&log, FitRequest::default().with_states(2).with_discount(tiger.model.discount()));
    // Listen, and then open the door away from the noise. The sensor works only after listening.
    let [listen, left, right] = [0, 1, 2].map(|action| &tiger.model.actions()[action]);
    let rule = |before: &str, heard: usize, door: &str| json!({ "window": [before, listen, tiger.model.observations()[heard]], "probabilities": { door: 1 } });
    let rules: Vec<_> = log
        .observations()
        .iter()
        .flat_map(|before| [rule(before, 0, right), rule(before, 1, left)])
        .collect();
    let request = parse(
        json!({ "policy": { "kind": "table", "rules": rules, "otherwise": { listen: 1 } }, "horizon": 2 }),
    );
    let [truth, found] =
        [&tiger.model, &model].map(|model| value(model, &request, Progress::none()).unwrap().to_f64());
    // A sensor that told nothing would give about −44.
    assert_close(found, truth, 3.0);
}

#[test]
fn episodes_that_end_by_themselves_end_in_the_model_too() {
    // Lengths 1, 2 and 3 come as if each step ended the episode with probability ½; the last is cut off or ended alike.
    let mut file = "episode,obs,action,reward,terminated".to_owned();
    for (episode, (length, ends)) in
        [(1, 1), (1, 1), (1, 1), (1, 1), (2, 1), (2, 1), (3, 1), (3, 0)].repeat(20).iter().enumerate()
    {
        (1..=*length).for_each(|step| {
            file += &format!("\n{episode},ended,go,1,{}", ends * i32::from(step == *length))
        });
    }
    let model = fitted(
        &read_log(file.as_bytes(), &LogOptions::default(), Progress::none()).unwrap(),
        FitRequest::default(),
    );
    assert_eq!(model.states(), ["fitted-1", "ended"]);
    let request = parse(json!({ "policy": { "kind": "uniform" }, "horizon": 3 }));
    assert_close(value(&model, &request, Progress::none()).unwrap().to_f64(), 1.75, 1e-3);
}

#[test]
fn a_fit_repeats_under_its_seed_and_reports_progress() {
    let (log, heard) = (simulated("machine", 60, 8, 1), RefCell::new(Vec::new()));
    let model = fit_model(
        &log,
        &FitRequest::default().with_seed(7),
        Progress::to(&|done| heard.borrow_mut().push(done)),
    );
    assert_eq!(model.unwrap(), fitted(&log, FitRequest::default().with_seed(7)));
    let heard = heard.into_inner();
    assert!(heard.len() > 10 && heard.is_sorted_by(|a, b| *a <= b + 1e-12) && heard.last() == Some(&1.0));
}

#[test]
fn a_fit_that_cannot_be_made_says_what_to_change() {
    let log = simulated("machine", 3, 8, 1);
    let refusal = |request| fit_model(&log, &request, Progress::none()).unwrap_err();
    assert!(refusal(FitRequest::default()).message.contains("Give the number of states"));
    assert_eq!(refusal(FitRequest::default().with_states(0)).code, ErrorCode::InvalidRequest);
    assert_eq!(refusal(FitRequest::default().with_states(4_000_000_000)).code, ErrorCode::Limit);
}
