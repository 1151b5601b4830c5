use crate::support::{always, assert_close, lifted, named, parse, window};
use beliefcover::policies::Rule;
use beliefcover::{
    Abstraction, Basis, Coverage, CoverageRequest, ErrorCode, Model, Policy, Preset, PresetRequest,
    Probabilities, Progress, Quantity, coverage, preset, read_model,
};
use serde_json::{Value, json};

/// The coverage of a preset's target by its behaviour policy, after `adjust` has changed the request.
fn compare_with(
    preset: &Preset,
    horizon: u32,
    abstraction: Abstraction,
    adjust: impl Fn(CoverageRequest) -> CoverageRequest,
) -> Coverage {
    let request = CoverageRequest::new(preset.behavior.clone(), preset.target.clone(), horizon, abstraction);
    coverage(&preset.model, &adjust(request), Progress::none()).unwrap()
}

fn compare(preset: &Preset, horizon: u32, abstraction: Abstraction) -> Coverage {
    compare_with(preset, horizon, abstraction, |request| request)
}

#[track_caller]
fn assert_figure(found: Quantity, basis: Basis, expected: f64, relative: f64) {
    assert_eq!(found.basis, basis);
    assert_close(found.to_f64() / expected, 1.0, relative);
}

#[test]
fn the_fdvf_ratio_is_finite_on_windows_and_infinite_on_histories() {
    for (length, square) in [(1, 6.537561f64), (2, 59.951992), (3, 1288.0203)] {
        let found = compare_with(&named("A"), 6, window(length), |request| request.with_fdvf(true));
        let binned = found.r#abstract.fdvf.unwrap();
        assert_eq!(binned.step, 6);
        assert_figure(binned.ratio, Basis::Exact, square.sqrt(), 1e-7);
        assert_eq!(found.history.fdvf.unwrap().ratio.basis, Basis::Infinite);
    }
}

#[test]
fn with_one_hot_predictions_the_fdvf_ratio_is_the_root_of_the_linf_row() {
    let found = compare_with(&named("tree"), 6, window(1), |request| request.with_fdvf(true));
    for side in [found.history, found.r#abstract] {
        assert_figure(side.fdvf.unwrap().ratio, Basis::Exact, side.linf.to_f64().sqrt(), 1e-10);
    }
}

#[test]
fn the_fdvf_ratio_names_the_step_that_it_could_reach() {
    let found = compare_with(&named("B"), 100, window(2), |request| request.with_fdvf(true).with_budget(2e6));
    let step = found.r#abstract.fdvf.unwrap().step;
    assert!((3..20).contains(&step));
    let there = compare_with(&named("B"), step, window(2), |request| request.with_fdvf(true));
    assert_eq!(there.r#abstract.fdvf, found.r#abstract.fdvf);
}

#[test]
fn no_cover_compresses_the_tree() {
    let found = compare(&named("tree"), 6, Abstraction::cover(1.99));
    assert_eq!((found.centers.unwrap().len(), found.cover_basis), (63, Some(Basis::Exact)));
    assert_figure(found.history.bellman, Basis::Exact, 1.6f64.powi(6), 1e-12);
    assert_figure(found.r#abstract.bellman, Basis::Exact, 1.6f64.powi(6), 1e-12);
}

#[test]
fn poor_data_on_a_lock_is_far_worse_than_the_count_of_windows() {
    let found = compare(&named("lock"), 20, window(1));
    assert_figure(found.r#abstract.linf, Basis::Exact, 524_288.0, 1e-12);
}

#[test]
fn an_occupancy_too_small_for_a_double_is_not_taken_for_zero() {
    let lock = preset(&PresetRequest::Lock { length: Some(3000) }).unwrap();
    let linf = compare(&lock, 3000, window(1)).r#abstract.linf;
    assert_eq!((linf.basis, linf.value), (Basis::Exact, None));
    assert_close(linf.log10.unwrap(), 2999.0 * 2f64.log10(), 1e-9);
}

#[test]
fn approximations_agree_with_enumeration_and_say_what_they_are() {
    for (name, horizon, abstraction) in [("B", 8, window(2)), ("drift", 12, window(2)), ("C", 6, window(1))] {
        let [exact, rough] = [1e9, 1.5e6].map(|budget| {
            compare_with(&named(name), horizon, abstraction.clone(), |request| request.with_budget(budget))
        });
        assert_eq!(exact.history.l2.basis, Basis::Exact);
        assert_eq!(rough.history.l2.basis, Basis::Estimate);
        assert_close(
            rough.history.l2.to_f64(),
            exact.history.l2.to_f64(),
            5.0 * rough.history.l2.standard_error.unwrap(),
        );
        for (rough, exact) in
            [(rough.history.linf, exact.history.linf), (rough.history.bellman, exact.history.bellman)]
        {
            assert_figure(rough, Basis::AtLeast, exact.to_f64(), 0.05);
            assert!(rough.to_f64() <= exact.to_f64() * (1.0 + 1e-9));
        }
        for (rough, exact) in
            [(rough.r#abstract.l2, exact.r#abstract.l2), (rough.r#abstract.linf, exact.r#abstract.linf)]
        {
            let tolerance = if rough.basis == Basis::Exact { 1e-9 } else { 0.01 };
            assert!(rough.basis == Basis::Exact || rough.standard_error.is_some());
            assert_close(rough.to_f64() / exact.to_f64(), 1.0, tolerance);
        }
    }
}

#[test]
fn the_sampled_second_moment_holds_at_a_thousand_steps() {
    // This policy's memory is unbounded, but fades so fast that its window of five, which is exact, acts almost alike.
    let leaky = Policy::Leaky { weights: vec![vec![1.0, 0.0], vec![0.0, 1.0]], keep: 0.1, beta: 2.0 };
    let [exact, sampled] = [(lifted(leaky.clone(), window(5)), 4e7), (leaky, 2e7)].map(|(target, budget)| {
        let request = CoverageRequest::new(Policy::Uniform {}, target, 1000, window(1)).with_budget(budget);
        coverage(&named("A").model, &request, Progress::none()).unwrap()
    });
    assert_eq!((exact.history.l2.basis, sampled.history.l2.basis), (Basis::Exact, Basis::Estimate));
    assert_close(sampled.history.l2.log10.unwrap(), exact.history.l2.log10.unwrap(), 0.2);
    assert_close(sampled.history.linf.log10.unwrap(), exact.history.linf.log10.unwrap(), 0.05);
}

#[test]
fn sampled_bins_are_as_good_with_many_states() {
    // It has the same beliefs as with three.
    let wide = preset(&PresetRequest::C { states: Some(36) }).unwrap();
    let [exact, sampled] = [(named("C"), 1e9), (wide, 4e6)].map(|(ring, budget)| {
        compare_with(&ring, 7, window(2), |request| request.with_budget(budget)).r#abstract
    });
    for (sampled, exact) in
        [(sampled.l2, exact.l2), (sampled.linf, exact.linf), (sampled.bellman, exact.bellman)]
    {
        assert_eq!(exact.basis, Basis::Exact);
        assert_figure(sampled, Basis::Estimate, exact.to_f64(), 0.03);
    }
}

/// A model of sticky states with seeded random tables, and a softmax target.
fn random_problem(states: usize, seed: u64) -> (Model, Policy) {
    let mut last = seed;
    let mut row = |length: usize| {
        let mut draw = || {
            last = last.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            ((last >> 11) as f64 / 2f64.powi(53)).powi(3)
        };
        let weights: Vec<f64> = (0..length).map(|_| draw()).collect();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect::<Vec<_>>()
    };
    let mut sticky = |from: usize| {
        (0..).zip(row(states)).map(|(to, p)| 0.4 * p + 0.6 * f64::from(from == to)).collect::<Vec<_>>()
    };
    let transition = [0, 1].map(|_| (0..states).map(&mut sticky).collect::<Vec<_>>());
    let emission: Vec<_> = (0..states).map(|_| row(2)).collect();
    let names = |count: usize| (0..count).map(|index| format!("n{index}")).collect::<Vec<_>>();
    let model = json!({
        "version": 1, "states": names(states), "actions": names(2), "observations": names(2), "discount": 0.9,
        "initial": vec![1.0 / states as f64; states], "transition": transition, "emission": [emission, emission], "reward": emission,
    });
    (
        read_model(model.to_string()).unwrap(),
        Policy::Softmax { weights: vec![row(states), row(states)], beta: 2.0 * states as f64 },
    )
}

#[test]
fn coverage_on_a_cover_goes_on_past_the_budget_as_an_estimate_near_the_exact_figure() {
    let case = |name: &str| {
        std::fs::read(format!("{}/tests/cases/models/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let four = read_model(case("four-states.json")).unwrap();
    let target =
        parse(serde_json::from_slice::<Value>(&case("four-states-target.json")).unwrap()["policy"].clone());
    let random = [3, 5, 8, 16, 32].map(|states| (random_problem(states, states as u64), 8));
    for ((model, target), horizon) in [((four, target), 7)].into_iter().chain(random) {
        let request =
            CoverageRequest::new(Policy::Uniform {}, Policy::Uniform {}, 6, Abstraction::cover(0.2));
        let cover = Abstraction::Cover {
            centers: coverage(&model, &request, Progress::none()).unwrap().centers,
            epsilon: None,
        };
        let request = CoverageRequest::new(Policy::Uniform {}, lifted(target, cover.clone()), horizon, cover);
        let [exact, sampled] = [1e10, 2e5].map(|budget| {
            coverage(&model, &request.clone().with_budget(budget), Progress::none())
                .unwrap()
                .r#abstract
                .bellman
        });
        assert_eq!(exact.basis, Basis::Exact);
        assert_figure(sampled, Basis::Estimate, exact.to_f64(), 0.2);
        assert!(
            sampled.standard_error.is_some_and(|error| error > 0.0 && error < 0.2 * exact.to_f64()),
            "{sampled:?}"
        );
    }
}

/// Five bits, of which the action biases the newest and the sensor blurs it. The belief depends on the last five steps alone,
/// so a large budget gives the exact figures at any horizon.
fn shift_register() -> (Model, Policy) {
    let (states, names) =
        (32, |count: usize| (0..count).map(|index| format!("n{index}")).collect::<Vec<_>>());
    let transition = [0.3, 0.65].map(|set: f64| {
        let chance = |from: usize, to: usize| f64::from(to >> 1 == from % 16) * [1.0 - set, set][to & 1];
        (0..states).map(|from| (0..states).map(|to| chance(from, to)).collect()).collect::<Vec<Vec<_>>>()
    });
    let emission: Vec<_> = (0..states).map(|state| [[0.8, 0.2], [0.35, 0.65]][state & 1]).collect();
    let model = json!({
        "version": 1, "states": names(states), "actions": names(2), "observations": names(2), "discount": 0.9,
        "initial": vec![1.0 / 32.0; states], "transition": transition, "emission": [emission, emission], "reward": emission,
    });
    let weights = [7, 12].map(|step| (0..states).map(|state| (state * step % 17) as f64 / 17.0).collect());
    (read_model(model.to_string()).unwrap(), Policy::Softmax { weights: weights.into(), beta: 12.0 })
}

#[test]
fn sampled_coverage_on_hundreds_of_balls_holds_at_fifty_steps() {
    let (model, target) = shift_register();
    let mut request = CoverageRequest::new(Policy::Uniform {}, target, 50, Abstraction::cover(0.2));
    let found = |request: CoverageRequest| coverage(&model, &request, Progress::none()).unwrap();
    let exact = found(request.clone().with_budget(1e10));
    assert!(exact.centers.as_ref().unwrap().len() > 200);
    request.abstraction = Abstraction::Cover { centers: exact.centers, epsilon: None };
    let (exact, sampled) = (exact.r#abstract, found(request).r#abstract);
    for (sampled, exact) in
        [(sampled.bellman, exact.bellman), (sampled.l2, exact.l2), (sampled.linf, exact.linf)]
    {
        assert_eq!(exact.basis, Basis::Exact);
        assert_figure(sampled, Basis::Estimate, exact.to_f64(), 0.2);
    }
}

#[test]
fn a_deterministic_behaviour_policy_leaves_other_actions_uncovered_at_any_budget() {
    let ring = named("B");
    for budget in [1.0, 1e7] {
        let request = CoverageRequest::new(always(&[1.0, 0.0]), ring.target.clone(), 30, window(2));
        let found =
            coverage(&ring.model, &request.with_budget(budget).with_seed(2), Progress::none()).unwrap();
        assert_eq!(found.history.l2.basis, Basis::Infinite);
        assert_ne!(found.r#abstract.l2.basis, Basis::Estimate);
    }
}

#[test]
fn refusals_name_the_field() {
    let rules = vec![Rule::new(vec!["o7".into()], Probabilities::InOrder(vec![1.0, 0.0]))];
    let (table, uniform) = (Policy::Table { rules, otherwise: None }, Policy::default);
    let no_belief = Abstraction::Cover { centers: Some(vec![vec![1.0, 1.0]]), epsilon: None };
    for (target, horizon, abstraction, code, words) in [
        (uniform(), 0, window(1), ErrorCode::InvalidRequest, "horizon is 0"),
        (uniform(), 4_000_000_000, window(1), ErrorCode::Limit, "limit is 100000"),
        (uniform(), 3, window(0), ErrorCode::InvalidRequest, "abstraction: The window's length"),
        (uniform(), 3, no_belief, ErrorCode::InvalidRequest, "centers[0]"),
        (uniform(), 3, Abstraction::cover(-1.0), ErrorCode::InvalidRequest, "epsilon is -1"),
        (table, 3, window(1), ErrorCode::InvalidPolicy, "target: rules[0]: There is no observation \"o7\""),
    ] {
        let request = CoverageRequest::new(uniform(), target, horizon, abstraction);
        let error = coverage(&named("A").model, &request, Progress::none()).unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{error:?}");
    }
}
