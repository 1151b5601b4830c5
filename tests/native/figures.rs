//! The numbers behind the article's figures.

use crate::support::{assert_close, parse};
use beliefcover::internal::{Subject, figure};
use beliefcover::{Basis, Model, Progress, Quantity, read_model};
use serde_json::{Value, json};

fn drawn(name: &str, opening: Value, changes: Value, model: Option<&Model>) -> Value {
    let mut settings = opening;
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let subject = Subject { model, ..Subject::default() };
    serde_json::from_str(&figure(name, settings, subject, Progress::none()).unwrap()).unwrap()
}

fn table_1(changes: Value, model: Option<&Model>) -> Value {
    let opening = json!({
        "model": "A", "target": "usual", "exploration": 1, "horizon": 20, "windowLength": 2, "epsilon": 0.2,
        "samples": 1000, "seed": 1,
    });
    drawn("table-1", opening, changes, model)
}

#[track_caller]
fn assert_exact(figure: &Value, expected: f64) {
    assert_eq!(figure["basis"], "exact");
    assert_close(figure["value"].as_f64().unwrap(), expected, 1e-6 * expected);
}

fn number(figure: &Value) -> f64 {
    parse::<Quantity>(figure.clone()).to_f64()
}

#[test]
fn table_1_opens_on_closed_forms() {
    let table = table_1(json!({}), None);
    // Each step's ratio is at most 0.8/0.5, and its mean square is (0.8² + 0.2²)/0.5.
    assert_exact(&table["bellman"]["history"]["last"], 1.6f64.powi(20));
    assert_exact(&table["l2"]["history"]["last"], 1.36f64.powi(19));
    assert_exact(&table["linf"]["history"]["growth"], 1.6);
    assert_exact(&table["linf"]["binned"]["last"], 1.904941);
    assert_exact(&table["linf"]["binned"]["growth"], 1.0);
    assert_exact(&table["histories"], 2.0 * 4f64.powi(19));
    assert_exact(&table["worstCase"][1], 16.0);
    assert_eq!(table["linf"]["lifted"], Value::Null);
    // Corollary 1 as printed, with R_max = 1, γ = 0.9, L_Q = 10, ln |F| = 10 and δ = 0.05.
    let noise = (32.0 / (1000.0 * 1e-4) * (10.0 + 40f64.ln())).sqrt();
    assert_exact(&table["corollaryEpsilon"], noise / (80.0 * (1.9 * 10.0 + 10.0)));
}

#[test]
fn a_thousand_steps_leave_the_discounted_cover_where_a_hundred_did() {
    let [short, long] = [100, 1000].map(|horizon| table_1(json!({ "horizon": horizon }), None));
    assert_close(long["linf"]["history"]["last"]["log10"].as_f64().unwrap(), 999.0 * 1.6f64.log10(), 1e-8);
    assert_close(
        number(&long["bellman"]["binned"]["last"]),
        number(&short["bellman"]["binned"]["last"]),
        0.03,
    );
}

#[test]
fn data_from_the_target_itself_covers_it_perfectly() {
    let table = table_1(json!({ "exploration": 0, "target": "reactive", "model": "C" }), None);
    for row in ["l2", "linf"] {
        assert_exact(&table[row]["history"]["last"], 1.0);
        assert_exact(&table[row]["binned"]["last"], 1.0);
    }
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn public_models_fill_table_1_with_finite_ratios() {
    let folder = crate::support::public_data("corpus/gym-pomdps");
    for name in ["tiger.original", "4x3", "hallway.original"] {
        let model = read_model(std::fs::read(folder.join(format!("{name}.pomdp"))).unwrap()).unwrap();
        let table = table_1(json!({}), Some(&model));
        for row in ["bellman", "l2", "linf"] {
            let [history, binned] =
                ["history", "binned"].map(|side| parse::<Quantity>(table[row][side]["last"].clone()));
            assert_ne!(history.basis, Basis::Infinite, "{name} {row}");
            assert!(1.1 < binned.to_f64() && binned.to_f64() < history.to_f64(), "{name} {row}: {binned:?}");
        }
    }
}

#[test]
fn the_opening_figure_draws_every_history_in_a_ball() {
    let data =
        drawn("histories", json!({ "model": "C", "horizon": 4, "epsilon": 0.1, "seed": 1 }), json!({}), None);
    assert_exact(&data["histories"], 648.0);
    assert_exact(&data["balls"], 78.0);
    let held: u64 = data["bins"].as_array().unwrap().iter().map(|bin| bin["drawn"].as_u64().unwrap()).sum();
    assert_eq!(held, 648);
}

#[test]
fn opposite_growls_cancel() {
    let data = drawn("belief-update", json!({ "history": [0, 0, 0, 0, 0, 1, 9, 9] }), json!({}), None);
    assert_exact(&data["states"][0]["path"][2], 0.85 * 0.85 / (0.85 * 0.85 + 0.15 * 0.15));
    assert_eq!((data["sameAs"].as_u64(), data["taken"].as_array().unwrap().len()), (Some(1), 3));
}

#[test]
fn a_history_ends_at_an_observation_that_the_model_lacks() {
    for observation in [2, 3, 99] {
        let data = drawn("belief-update", json!({ "history": [0, 0, 0, observation] }), json!({}), None);
        assert_eq!(data["taken"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_ring_s_cover_depends_on_its_blocks_and_not_on_its_states() {
    let opening =
        json!({ "blocks": 3, "horizon": 20, "epsilon": 0.1, "beta": 2, "accuracy": 0.6, "seed": 1 });
    let rings = drawn("example-1-rings", opening.clone(), json!({}), None);
    rings["byStates"].as_array().unwrap().iter().for_each(|point| assert_exact(&point["y"], 78.0));
    for blocks in [2, 3] {
        let dimension =
            number(&drawn("example-1", opening.clone(), json!({ "blocks": blocks }), None)["dimension"]);
        assert_close(dimension, f64::from(blocks) - 1.2, 0.25);
    }
}

#[test]
fn a_leaky_policy_s_windows_cost_what_enumeration_says() {
    let opening = json!({ "mixing": 0.4, "keep": 0.3, "epsilon": 0.01, "beta": 2, "accuracy": 0.8, "horizon": 20, "seed": 1 });
    let data = drawn("example-2", opening, json!({}), None);
    for (place, expected) in [1.218, 1.921, 3.311, 5.806, 10.217].into_iter().enumerate() {
        assert_close(number(&data["coverage"][place]["y"]), expected, 6e-4);
    }
    assert_close(number(&data["rate"]), 0.27, 0.01);
}

#[test]
fn nothing_compresses_the_tree() {
    let data = drawn(
        "limits",
        json!({ "depth": 6, "samples": 1e8, "lockLength": 20, "windowLength": 1 }),
        json!({}),
        None,
    );
    assert_exact(&data["treeBalls"][5]["y"], 63.0);
    (0..2).for_each(|side| assert_exact(&data["treeCoverage"][side], 16.777216));
    assert_eq!(data["sampleChosen"], data["sampleBeliefs"]);
}
