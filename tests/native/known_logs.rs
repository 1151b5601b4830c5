//! Estimators that assume something, on logs whose true values are known.

use crate::log_cases::{cases, read, table};
use crate::support::{assert_close, parse, public_data};
use beliefcover::{Log, Progress, Quantity, evaluate};
use serde_json::{Value, json};
use std::path::Path;

fn estimates(log: &Log, case: &Value, target: &Value, estimators: Value) -> Vec<Quantity> {
    let request = json!({ "target": target, "discount": case["discount"], "estimators": estimators });
    let found = evaluate(log, None, &parse(request), Progress::none()).unwrap().estimates;
    found.iter().map(|estimate| estimate.value.unwrap()).collect()
}

#[test]
fn every_estimator_allows_for_episodes_that_end_early() {
    let (folder, name) = (Path::new("tests/cases/logs"), "unequal_lengths.csv");
    let case = &cases(folder)[name];
    let estimators = json!([
        { "kind": "fqe", "abstraction": { "kind": "history" } }, { "kind": "fqe", "abstraction": { "kind": "window", "length": 1 } },
        { "kind": "marginalizedIs" }, { "kind": "windowedIs", "window": 2 }, { "kind": "fdvf", "window": 1 },
    ]);
    for found in estimates(&read(folder, name), case, &table(case).unwrap(), estimators) {
        assert_close(found.to_f64(), case["true_value"].as_f64().unwrap(), 1e-9);
    }
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn simulated_public_logs_give_nearly_their_true_values() {
    let folder = public_data("logs");
    // The behaviour's own value is off by more than 0.2.
    for name in ["sim_equal_length.csv", "sim_unequal_length.csv"] {
        let case = &cases(&folder)[name];
        let estimators =
            json!([{ "kind": "fdvf" }, { "kind": "fqe" }, { "kind": "doublyRobust", "weighted": true }]);
        for found in estimates(&read(&folder, name), case, &table(case).unwrap(), estimators) {
            assert_close(found.to_f64(), case["true_value"]["target"].as_f64().unwrap(), 0.2);
        }
    }
}
