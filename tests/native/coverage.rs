use crate::support::{assert_close, named, parse};
use beliefcover::{Basis, Coverage, ErrorCode, Preset, Progress, Quantity, coverage, preset};
use serde_json::{Value, json};

fn window(length: u32) -> Value {
    json!({ "kind": "window", "length": length })
}

fn compare(preset: &Preset, mut request: Value) -> Coverage {
    for (field, policy) in [("target", &preset.target), ("behavior", &preset.behavior)] {
        if request.get(field).is_none() {
            request[field] = json!(policy);
        }
    }
    coverage(&preset.model, &parse(request), Progress::none()).unwrap()
}

#[track_caller]
fn assert_figure(found: Quantity, basis: Basis, expected: f64, relative: f64) {
    assert_eq!(found.basis, basis);
    assert_close(found.to_f64() / expected, 1.0, relative);
}

#[test]
fn the_fdvf_ratio_is_finite_on_windows_and_infinite_on_histories() {
    for (length, square) in [(1, 6.537561f64), (2, 59.951992), (3, 1288.0203)] {
        let found =
            compare(&named("A"), json!({ "horizon": 6, "abstraction": window(length), "fdvf": true }));
        let binned = found.r#abstract.fdvf.unwrap();
        assert_eq!(binned.step, 6);
        assert_figure(binned.ratio, Basis::Exact, square.sqrt(), 1e-7);
        assert_eq!(found.history.fdvf.unwrap().ratio.basis, Basis::Infinite);
    }
}

#[test]
fn with_one_hot_predictions_the_fdvf_ratio_is_the_root_of_the_linf_row() {
    let found = compare(&named("tree"), json!({ "horizon": 6, "abstraction": window(1), "fdvf": true }));
    for side in [found.history, found.r#abstract] {
        assert_figure(side.fdvf.unwrap().ratio, Basis::Exact, side.linf.to_f64().sqrt(), 1e-10);
    }
}

#[test]
fn the_fdvf_ratio_names_the_step_that_it_could_reach() {
    let found = compare(
        &named("B"),
        json!({ "horizon": 100, "abstraction": window(2), "fdvf": true, "budget": 2e6 }),
    );
    let step = found.r#abstract.fdvf.unwrap().step;
    assert!((3..20).contains(&step));
    let there = compare(&named("B"), json!({ "horizon": step, "abstraction": window(2), "fdvf": true }));
    assert_eq!(there.r#abstract.fdvf, found.r#abstract.fdvf);
}

#[test]
fn no_cover_compresses_the_tree() {
    let found =
        compare(&named("tree"), json!({ "horizon": 6, "abstraction": { "kind": "cover", "epsilon": 1.99 } }));
    assert_eq!((found.centers.unwrap().len(), found.cover_basis), (63, Some(Basis::Exact)));
    assert_figure(found.history.bellman, Basis::Exact, 1.6f64.powi(6), 1e-12);
    assert_figure(found.r#abstract.bellman, Basis::Exact, 1.6f64.powi(6), 1e-12);
}

#[test]
fn poor_data_on_a_lock_is_far_worse_than_the_count_of_windows() {
    let found = compare(&named("lock"), json!({ "horizon": 20, "abstraction": window(1) }));
    assert_figure(found.r#abstract.linf, Basis::Exact, 524_288.0, 1e-12);
}

#[test]
fn an_occupancy_too_small_for_a_double_is_not_taken_for_zero() {
    let lock = preset(&parse(json!({ "name": "lock", "length": 3000 }))).unwrap();
    let linf = compare(&lock, json!({ "horizon": 3000, "abstraction": window(1) })).r#abstract.linf;
    assert_eq!((linf.basis, linf.value), (Basis::Exact, None));
    assert_close(linf.log10.unwrap(), 2999.0 * 2f64.log10(), 1e-9);
}

#[test]
fn approximations_agree_with_enumeration_and_say_what_they_are() {
    for (name, horizon, abstraction) in [("B", 8, window(2)), ("drift", 12, window(2)), ("C", 6, window(1))] {
        let request =
            |budget: f64| json!({ "horizon": horizon, "abstraction": abstraction, "budget": budget });
        let (exact, rough) = (compare(&named(name), request(1e9)), compare(&named(name), request(1.5e6)));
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
        // Only B fits on a grid. Merging cells into groups costs a sampled bound a few per cent.
        let (basis, tolerance) = if name == "B" { (Basis::Estimate, 0.01) } else { (Basis::AtLeast, 0.1) };
        for (rough, exact) in
            [(rough.r#abstract.l2, exact.r#abstract.l2), (rough.r#abstract.linf, exact.r#abstract.linf)]
        {
            assert_figure(rough, basis, exact.to_f64(), tolerance);
            assert!(rough.to_f64() <= 1.01 * exact.to_f64(), "{name}: {rough:?} against {exact:?}");
        }
    }
}

#[test]
fn the_sampled_second_moment_holds_at_a_thousand_steps() {
    // This memory is endless, but so faint that its window of five acts almost alike and is exact.
    let leaky = json!({ "kind": "leaky", "weights": [[1, 0], [0, 1]], "keep": 0.1, "beta": 2 });
    let lifted = json!({ "kind": "lifted", "policy": leaky, "abstraction": window(5) });
    let request = |target: &Value, budget| json!({ "target": target, "horizon": 1000, "abstraction": window(1), "budget": budget });
    let (exact, sampled) =
        (compare(&named("A"), request(&lifted, 4e7)), compare(&named("A"), request(&leaky, 2e7)));
    assert_eq!((exact.history.l2.basis, sampled.history.l2.basis), (Basis::Exact, Basis::Estimate));
    assert_close(sampled.history.l2.log10.unwrap(), exact.history.l2.log10.unwrap(), 0.2);
    assert_close(sampled.history.linf.log10.unwrap(), exact.history.linf.log10.unwrap(), 0.05);
}

#[test]
fn sampled_bins_give_finite_figures_just_under_the_truth() {
    // Too many states for a grid, but the same beliefs as with three.
    let wide = preset(&parse(json!({ "name": "C", "states": 36 }))).unwrap();
    let request = |budget: f64| json!({ "horizon": 7, "abstraction": window(2), "budget": budget });
    let (exact, sampled) =
        (compare(&named("C"), request(1e9)).r#abstract, compare(&wide, request(4e7)).r#abstract);
    for (sampled, exact) in
        [(sampled.l2, exact.l2), (sampled.linf, exact.linf), (sampled.bellman, exact.bellman)]
    {
        assert_eq!((sampled.basis, exact.basis), (Basis::AtLeast, Basis::Exact));
        assert!((0.75..1.03).contains(&(sampled.to_f64() / exact.to_f64())), "{sampled:?} against {exact:?}");
    }
}

#[test]
fn a_deterministic_behaviour_policy_leaves_other_actions_uncovered_at_any_budget() {
    let stubborn = json!({ "kind": "table", "rules": [], "otherwise": { "keep": 1 } });
    for budget in [1.0, 1e7] {
        let found = compare(
            &named("B"),
            json!({ "behavior": stubborn, "horizon": 30, "abstraction": window(2), "budget": budget }),
        );
        assert_eq!(found.history.l2.basis, Basis::Infinite);
        assert_ne!(found.r#abstract.l2.basis, Basis::Estimate);
    }
}

#[test]
fn refusals_name_the_field() {
    let table = json!({ "kind": "table", "rules": [{ "window": ["o7"], "probabilities": [1, 0] }] });
    for (field, wrong, code, words) in [
        ("horizon", json!(0), ErrorCode::InvalidRequest, "horizon is 0"),
        ("horizon", json!(4_000_000_000u32), ErrorCode::Limit, "limit is 100000"),
        ("abstraction", window(0), ErrorCode::InvalidRequest, "abstraction: The window's length"),
        (
            "abstraction",
            json!({ "kind": "cover", "centers": [[1, 1]] }),
            ErrorCode::InvalidRequest,
            "centers[0]",
        ),
        (
            "abstraction",
            json!({ "kind": "cover", "epsilon": -1 }),
            ErrorCode::InvalidRequest,
            "epsilon is -1",
        ),
        ("target", table, ErrorCode::InvalidPolicy, "target: rules[0]: There is no observation \"o7\""),
    ] {
        let uniform = json!({ "kind": "uniform" });
        let mut request =
            json!({ "target": uniform, "behavior": uniform, "horizon": 3, "abstraction": window(1) });
        request[field] = wrong;
        let error = coverage(&named("A").model, &parse(request), Progress::none()).unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{error:?}");
    }
}
