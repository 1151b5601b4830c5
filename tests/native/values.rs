use crate::support::{assert_close, named, parse};
use beliefcover::{Basis, Progress, Quantity, value};
use serde_json::{Value, json};

fn worth(name: &str, mut request: Value) -> Quantity {
    let preset = named(name);
    if request.get("policy").is_none() {
        request["policy"] = json!(preset.target);
    }
    value(&preset.model, &parse(request), Progress::none()).unwrap()
}

#[test]
fn presets_have_their_independently_computed_values() {
    for (name, request, expected, basis) in [
        ("wear", json!({ "horizon": 20 }), 12.455640, Basis::Exact),
        ("machine", json!({ "horizon": 4 }), 2.32303, Basis::Exact),
        ("machine", json!({ "horizon": 64 }), 43.29510, Basis::Estimate),
        ("machine", json!({ "discount": 0.9 }), 6.435388, Basis::Estimate),
        ("drift", json!({ "horizon": 20 }), 14.674455, Basis::Estimate),
        ("B", json!({}), 6.07307, Basis::Estimate),
    ] {
        let found = worth(name, request);
        assert_eq!(found.basis, basis, "{name}");
        assert_close(found.to_f64(), expected, 2e-5);
    }
}

#[test]
fn a_window_costs_the_drift_policy_what_enumeration_says() {
    for (length, loss) in [(1, 2.130), (2, 1.709), (3, 0.996), (6, 0.290)] {
        let abstraction = json!({ "kind": "window", "length": length });
        let policy = json!({ "kind": "lifted", "policy": named("drift").target, "abstraction": abstraction });
        let found = worth("drift", json!({ "policy": policy, "horizon": 20 }));
        assert_eq!(found.basis, Basis::Exact);
        assert_close(14.674455 - found.to_f64(), loss, 6e-4);
    }
}

#[test]
fn uniform_play_of_tiger_has_its_closed_form() {
    let found = worth("tiger", json!({ "policy": { "kind": "uniform" } }));
    assert_eq!(found.basis, Basis::Exact);
    assert_close(found.to_f64(), (-1.0 - 45.0 - 45.0) / 3.0 / 0.05, 1e-9);
}

#[test]
fn iteration_on_a_long_memory_agrees_with_a_long_finite_sum() {
    let abstraction = json!({ "kind": "window", "length": 5 });
    let policy = json!({ "kind": "lifted", "policy": named("B").target, "abstraction": abstraction });
    let endless = worth("B", json!({ "policy": policy }));
    assert_eq!(endless.basis, Basis::Exact);
    assert_close(endless.to_f64(), worth("B", json!({ "policy": policy, "horizon": 280 })).to_f64(), 1e-9);
}

#[test]
fn a_small_budget_gives_a_sample_whose_error_is_stated() {
    let found = worth("machine", json!({ "horizon": 64, "budget": 20_000 }));
    assert_eq!(found.basis, Basis::Estimate);
    assert_close(found.to_f64(), 43.29510, 4.0 * found.standard_error.unwrap());
}
