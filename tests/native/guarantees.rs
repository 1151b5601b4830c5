//! The theorems on given models, through the public function.

use crate::support::{assert_close, named, parse};
use beliefcover::{Basis, Guarantees, Model, Progress, Quantity, Result, guarantees, preset, read_model};
use serde_json::{Value, json};

fn attempt(model: &Model, target: &impl serde::Serialize, changes: Value) -> Result<Guarantees> {
    let mut request = json!({ "behavior": { "kind": "uniform" }, "target": target, "horizon": 6, "samples": 1e5, "budget": 2e6 });
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    guarantees(model, &parse(request), Progress::none())
}

fn on_preset(name: &str, changes: Value) -> Guarantees {
    let preset = named(name);
    attempt(&preset.model, &preset.target, changes).unwrap()
}

fn constant(found: &Guarantees, name: &str) -> Quantity {
    found.constants.iter().find(|constant| constant.name == name).unwrap().value
}

fn says(found: &Guarantees, words: &str) -> bool {
    found.notes.iter().any(|note| note.contains(words))
}

/// The table was computed independently, with equal bins. Ours start at the first belief that is reached.
#[test]
fn theorem_7_and_its_l2_baselines_match_their_table() {
    for (discount, expected) in
        [(0.7, [9.31, 4.28, 6.18]), (0.8, [21.1, 10.2, 158.0]), (0.9, [83.7, 43.3, 84_500.0])]
    {
        let found = on_preset("B", json!({ "horizon": 100, "discount": discount, "budget": 1e7 }));
        let in_l2 = found
            .abstractions
            .iter()
            .map(|each| each.l2_bound.unwrap().to_f64())
            .fold(f64::INFINITY, f64::min);
        let figures = [
            found.abstractions[found.best.unwrap()].bound.to_f64(),
            in_l2,
            found.histories.l2_bound.unwrap().to_f64(),
        ];
        for (found, expected) in figures.into_iter().zip(expected) {
            assert_close(found / expected, 1.0, 0.06);
        }
        assert_close(constant(&found, "lambda").to_f64(), 1.311, 0.002);
    }
}

/// A target that ignores the history has ratios 1.6 and 0.4, so E[ρ_h²] = 1.36^h and the largest weight is 1.6^H.
#[test]
fn coverage_on_histories_has_its_closed_form_for_two_states_and_for_three() {
    let target = json!({ "kind": "table", "rules": [], "otherwise": [0.8, 0.2] });
    let sum = |ratio: f64| (0..6).map(|step| ratio.powi(step)).sum::<f64>();
    for name in ["B", "C"] {
        let found = attempt(&named(name).model, &target, json!({})).unwrap();
        assert_close(found.histories.l2_coverage.unwrap().to_f64(), 1.36 * sum(0.9 * 1.36) / sum(0.9), 1e-9);
        assert_close(found.histories.coverage.to_f64(), 1.6f64.powi(6), 1e-9);
        let noise = 100.0 * (32.0 * (10.0 + 40f64.ln()) / 1e5).sqrt();
        assert_close(found.histories.bound.to_f64(), 1.6f64.powi(3) * 10.0 * noise.sqrt(), 1e-9);
        assert_eq!(found.histories.bound.basis, Basis::AtMost);
        assert_eq!(constant(&found, "L_pi").to_f64(), 0.0);
        // One ball holds every belief, so only the action's own ratio is left.
        let one_ball = found.abstractions.last().unwrap().coverage;
        let sampled = one_ball.basis == Basis::AtLeast;
        assert_close(one_ball.to_f64(), 1.6, if sampled { 0.02 } else { 1e-9 });
        assert_eq!(says(&found, "only a lower bound"), sampled);
    }
    let long = attempt(
        &named("B").model,
        &json!({ "kind": "table", "rules": [], "otherwise": [1, 0] }),
        json!({ "horizon": 1000 }),
    );
    assert_close(long.unwrap().histories.coverage.log10.unwrap(), 1000.0 * 2f64.log10(), 1e-6);
}

/// Splitting each state of a ring in two changes no belief about its block, but leaves the methods for two states.
#[test]
fn the_general_method_agrees_with_the_one_for_two_states() {
    let [two, four] = [2, 4].map(|states| {
        let ring =
            json!({ "name": "ring", "blocks": 2, "states": states, "mixing": [0.4, 0.2], "accuracy": 0.8 });
        let ring = preset(&parse(ring)).unwrap();
        attempt(&ring.model, &ring.target, json!({ "horizon": 5 })).unwrap()
    });
    for (name, tolerance) in [("L_pi", 1e-9), ("L_V", 0.25), ("L_Q", 0.25), ("L_E", 0.05), ("lambda", 1e-3)] {
        assert_close(constant(&four, name).to_f64() / constant(&two, name).to_f64(), 1.0, tolerance);
    }
    let ratio = |pick: fn(&Guarantees) -> Quantity| pick(&four).to_f64() / pick(&two).to_f64();
    assert_close(ratio(|found| found.histories.l2_bound.unwrap()), 1.0, 1e-3);
    assert_close(
        ratio(|found| found.abstractions.iter().find(|each| each.epsilon == 0.03125).unwrap().bound),
        1.0,
        0.1,
    );
    let eighth = two.abstractions.iter().find(|each| each.epsilon == 0.125).unwrap();
    assert_close(eighth.certificate.unwrap().to_f64(), 0.215, 0.011);
    assert!(says(&four, "certificate is computed only for two states") && !says(&two, "certificate"));
}

#[test]
fn a_target_that_breaks_assumption_1_gets_the_reason_and_the_bound_on_histories() {
    let remembers = on_preset("A", json!({}));
    let vectors = json!([{ "action": 0, "values": [1, 0] }, { "action": 1, "values": [0, 1] }]);
    let greedy = json!({ "kind": "alphaVectors", "vectors": vectors });
    let jumps = attempt(&named("B").model, &greedy, json!({ "horizon": 30 })).unwrap();
    for (found, reason) in [(remembers, "its own memory"), (jumps, "switches abruptly")] {
        assert!(found.abstractions.is_empty() && found.best.is_none() && says(&found, reason));
        assert_eq!(constant(&found, "L_pi").basis, Basis::Infinite);
        assert!(found.histories.bound.to_f64().is_finite());
    }
    // Its Boltzmann form is the ring's own softmax.
    let soft =
        attempt(&named("B").model, &json!({ "kind": "boltzmann", "policy": greedy, "beta": 2 }), json!({}))
            .unwrap();
    assert_eq!(soft.abstractions, on_preset("B", json!({})).abstractions);
}

/// The ratios are those of the independent table for this model, at step 6.
#[test]
fn theorem_10_costs_a_memoryless_target_nothing() {
    let found = on_preset("A", json!({ "theorem": 10 }));
    let best = &found.abstractions[found.best.unwrap()];
    assert_eq!((best.size, best.epsilon, best.abstraction_error.to_f64()), (Some(1), 0.0, 0.0));
    assert_close(best.coverage.to_f64().powi(2), 6.537561, 1e-5);
    assert_eq!(found.histories.bound.basis, Basis::Infinite);
    assert_eq!(on_preset("A", json!({ "theorem": 9 })).best, None);
}

#[test]
fn every_theorem_answers_for_models_of_other_shapes() {
    let mut models: Vec<_> =
        ["tiger", "maze", "tree", "lock"].map(named).map(|each| (each.model, each.target)).into();
    let one_state = "discount: 0.5\nvalues: reward\nstates: 1\nactions: 2\nobservations: 1\nT: * identity\nO: * uniform\nR: 0 : * : * : * 1\n";
    models.push((read_model(one_state).unwrap(), Default::default()));
    for ((model, target), theorem) in
        models.iter().flat_map(|model| [7, 9, 10].map(|theorem| (model, theorem)))
    {
        let never_explores = json!({ "kind": "alphaVectors", "vectors": [{ "action": 0, "values": vec![0; model.states().len()] }] });
        for behavior in [json!({ "kind": "uniform" }), never_explores] {
            let discount = (theorem == 7).then_some(0.9);
            let changes =
                json!({ "theorem": theorem, "discount": discount, "behavior": behavior, "budget": 2e5 });
            let found = attempt(model, target, changes).unwrap();
            for each in found.abstractions.iter().chain([&found.histories]) {
                assert!(
                    each.bound.to_f64() > 0.0 && each.bound.to_f64() >= each.abstraction_error.to_f64(),
                    "{each:?}"
                );
            }
            assert!(found.constants.iter().all(|constant| constant.value.to_f64() >= 0.0));
        }
    }
}

#[test]
fn a_request_that_no_theorem_fits_names_its_remedy() {
    let machine = named("machine");
    for (changes, remedy) in [
        (json!({}), "needs a discount below 1"),
        (json!({ "theorem": 3 }), "Give 7, 9 or 10"),
        (json!({ "theorem": 10, "discount": 0.9 }), "Leave discount out"),
        (json!({ "discount": -1 }), "discount is -1"),
        (json!({ "discount": 0.9, "samples": 0 }), "samples is 0"),
        (json!({ "discount": 0.9, "horizon": 0 }), "horizon is 0"),
    ] {
        let message = attempt(&machine.model, &machine.target, changes).unwrap_err().message;
        assert!(message.contains(remedy), "{message}");
    }
}
