use crate::support::{always, assert_close, lifted, named, window};
use beliefcover::{
    Basis, Model, ModelArrays, Policy, PresetRequest, Progress, Quantity, ValueRequest, preset, value,
};

fn value_on(name: &str, request: ValueRequest) -> Quantity {
    value(&named(name).model, &request, Progress::none()).unwrap()
}

fn of_target(name: &str, horizon: Option<u32>) -> ValueRequest {
    ValueRequest::new(named(name).target, horizon)
}

#[test]
fn presets_have_their_independently_computed_values() {
    for (name, request, expected, basis) in [
        ("wear", of_target("wear", Some(20)), 12.455640, Basis::Exact),
        ("machine", of_target("machine", Some(4)), 2.32303, Basis::Exact),
        ("machine", of_target("machine", Some(64)), 43.29510, Basis::Estimate),
        ("machine", of_target("machine", None).with_discount(0.9), 6.435388, Basis::Estimate),
        ("drift", of_target("drift", Some(20)), 14.674455, Basis::Estimate),
        ("B", of_target("B", None), 6.07307, Basis::Estimate),
    ] {
        let found = value_on(name, request);
        assert_eq!(found.basis, basis, "{name}");
        assert_close(found.to_f64(), expected, 2e-5);
        assert_eq!(
            found.standard_error.is_some_and(|error| error < 1e-3),
            basis == Basis::Estimate,
            "{name}"
        );
    }
}

#[test]
fn a_window_costs_the_drift_policy_what_enumeration_says() {
    for (length, loss) in [(1, 2.130), (2, 1.709), (3, 0.996), (6, 0.290)] {
        let found =
            value_on("drift", ValueRequest::new(lifted(named("drift").target, window(length)), Some(20)));
        assert_eq!(found.basis, Basis::Exact);
        assert_close(14.674455 - found.to_f64(), loss, 6e-4);
    }
}

#[test]
fn uniform_play_of_tiger_has_its_closed_form() {
    let found = value_on("tiger", ValueRequest::new(Policy::Uniform {}, None));
    assert_eq!(found.basis, Basis::Exact);
    assert_close(found.to_f64(), (-1.0 - 45.0 - 45.0) / 3.0 / 0.05, 1e-9);
}

#[test]
fn iteration_on_a_long_memory_agrees_with_a_long_finite_sum() {
    let over = |horizon| value_on("B", ValueRequest::new(lifted(named("B").target, window(5)), horizon));
    assert_eq!(over(None).basis, Basis::Exact);
    assert_close(over(None).to_f64(), over(Some(280)).to_f64(), 1e-9);
}

#[test]
fn a_small_budget_gives_a_sample_whose_error_is_stated() {
    let sampled =
        |seed| value_on("machine", of_target("machine", Some(64)).with_budget(20_000.0).with_seed(seed));
    let found = sampled(1);
    assert_eq!(found.basis, Basis::Estimate);
    assert_close(found.to_f64(), 43.29510, 4.0 * found.standard_error.unwrap());
    assert_ne!(found, sampled(2));
}

/// Random models, with smooth and with abrupt policies, on budgets too small for the exact value.
#[test]
fn an_inexact_value_lies_within_its_stated_error() {
    let (mut bits, mut misses, mut count) = (7_u64, Vec::new(), 0);
    let mut row = |length: usize| {
        let mut draw = |_| {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            ((bits >> 40) as f64 / f64::from(1 << 24)).powi(2) + 0.01
        };
        let row: Vec<f64> = (0..length).map(&mut draw).collect();
        row.iter().map(|x| x / row.iter().sum::<f64>()).collect::<Vec<_>>()
    };
    for case in 0..60 {
        let states = 2 + case % 3;
        let mut table = |rows: usize, length| (0..rows).map(|_| row(length)).collect::<Vec<_>>();
        let [transition, emission] = [states, 2].map(|length| [table(states, length), table(states, length)]);
        let model =
            Model::from_arrays(ModelArrays::new(&transition, &emission, &table(states, 2), 1.0)).unwrap();
        let request = ValueRequest::new(
            Policy::Softmax { weights: table(2, states), beta: [5.0, 1e4][case % 2] },
            Some(8),
        );
        let within = |budget| value(&model, &request.clone().with_budget(budget), Progress::none()).unwrap();
        let exact = within(1e8);
        assert_eq!(exact.basis, Basis::Exact);
        for found in [3e4, 3e5].map(within).into_iter().filter(|found| found.basis != Basis::Exact) {
            let errors = (found.to_f64() - exact.to_f64()).abs() / found.standard_error.unwrap();
            misses.extend((errors > 3.0).then_some((case, errors, found.to_f64() - exact.to_f64())));
            count += 1;
        }
    }
    assert!(count > 80 && misses.len() <= 1, "{misses:?} of {count}");
}

#[test]
fn rewards_that_cancel_give_zero_but_a_tiny_value_is_kept() {
    // In doubles, 0.1 + 0.2 − 0.3 is not 0. The larger model is solved by iteration.
    for states in [3, 300] {
        let transition = [vec![vec![1.0 / states as f64; states]; states]];
        let reward = [[0.1], [0.2], [-0.3]].repeat(states / 3);
        let model =
            Model::from_arrays(ModelArrays::new(&transition, &[vec![[1.0]; states]], &reward, 0.9)).unwrap();
        for horizon in [Some(7), None] {
            let found = value(&model, &ValueRequest::new(always(&[1.0]), horizon), Progress::none()).unwrap();
            assert_eq!((found.value, found.basis), (Some(0.0), Basis::Exact), "{states} states, {horizon:?}");
        }
    }
    let lock = preset(&PresetRequest::Lock { length: Some(80) }).unwrap();
    let request = ValueRequest::new(lock.behavior, Some(80)).with_discount(1.0);
    assert_close(
        value(&lock.model, &request, Progress::none()).unwrap().to_f64() * 2f64.powi(79),
        1.0,
        1e-12,
    );
}
