//! Estimates on logs whose answers were worked out in 60-digit arithmetic.

use crate::support::{assert_close, parse, public_data};
use beliefcover::{Log, Progress, Quantity, evaluate, read_log};
use serde_json::{Value, json};
use std::path::Path;

fn read(folder: &Path, name: &str, case: &Value) -> Log {
    let roles = ["episode", "step", "observation", "action", "reward"].map(|role| (role, role));
    let renamed = [("behaviorProbability", "behaviour_prob"), ("terminated", "terminal")];
    let columns: serde_json::Map<_, _> = (roles.iter().chain(&renamed))
        .filter_map(|&(role, theirs)| Some((role.to_owned(), case["columns"].get(theirs)?.clone())))
        .collect();
    let source = std::fs::read(folder.join(name)).unwrap();
    read_log(&source, &parse(json!({ "columns": columns })), Progress::none()).unwrap()
}

fn cases(folder: &Path, key: &str) -> serde_json::Map<String, Value> {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    expected[key].as_object().unwrap().clone()
}

fn table(case: &Value) -> Option<Value> {
    let rules = case["target_table"]
        .as_object()?
        .iter()
        .map(|(seen, row)| json!({ "window": [seen], "probabilities": row }));
    Some(json!({ "kind": "table", "rules": rules.collect::<Vec<_>>() }))
}

fn estimates(log: &Log, case: &Value, target: &Value, estimators: Value) -> Vec<Quantity> {
    let request = json!({ "target": target, "discount": case["discount"], "estimators": estimators });
    let found = evaluate(log, None, &parse(request), Progress::none()).unwrap().estimates;
    found.iter().map(|estimate| estimate.value.unwrap()).collect()
}

/// Checks the target as a column, and as a table where there is one. Returns the number of logs.
fn check_importance_sampling(folder: &Path, key: &str) -> usize {
    let mut cases = cases(folder, key);
    cases.retain(|_, case| !case["exact"].is_null());
    for (name, case) in &cases {
        let (log, column) =
            (read(folder, name, case), json!({ "kind": "column", "name": case["columns"]["target_prob"] }));
        for target in [Some(column), table(case)].iter().flatten() {
            let four = ["is", "wis", "pdis", "wpdis"].map(|kind| json!({ "kind": kind }));
            for (found, theirs) in
                estimates(&log, case, target, json!(four)).iter().zip(["IS", "SNIS", "PDIS", "SNPDIS"])
            {
                // A number too large for a double is given as text.
                let log10 = match case["exact"][theirs].as_str().and_then(|text| text.split_once("e+")) {
                    Some((digits, power)) => {
                        digits.parse::<f64>().unwrap().log10() + power.parse::<f64>().unwrap()
                    }
                    None => case["exact"][theirs].as_f64().unwrap().log10(),
                };
                assert!(
                    found.sign == 1 && (found.log10.unwrap() - log10).abs() < 4e-10,
                    "{name}, {theirs}: {found:?}"
                );
            }
        }
    }
    cases.len()
}

#[test]
fn importance_sampling_is_exact_on_logs_that_overflow_end_early_or_are_shuffled() {
    assert_eq!(check_importance_sampling(Path::new("tests/cases/logs"), "cases"), 3);
}

#[test]
fn every_estimator_allows_for_episodes_that_end_early() {
    let (folder, name) = (Path::new("tests/cases/logs"), "unequal_lengths.csv");
    let case = &cases(folder, "cases")[name];
    let estimators = json!([
        { "kind": "fqe", "abstraction": { "kind": "history" } }, { "kind": "fqe", "abstraction": { "kind": "window", "length": 1 } },
        { "kind": "marginalizedIs" }, { "kind": "truncatedIs", "window": 2 }, { "kind": "fdvf", "window": 1 },
    ]);
    for found in estimates(&read(folder, name, case), case, &table(case).unwrap(), estimators) {
        assert_close(found.to_f64(), case["true_value"].as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn public_logs_give_their_known_estimates() {
    let Some(folder) = public_data("logs") else { return };
    assert_eq!(check_importance_sampling(&folder, "logs"), 5);
    // These two were simulated, so their true values are known. The behaviour's own value is off by more than 0.2.
    for name in ["sim_equal_length.csv", "sim_unequal_length.csv"] {
        let case = &cases(&folder, "logs")[name];
        let estimators =
            json!([{ "kind": "fdvf" }, { "kind": "fqe" }, { "kind": "doublyRobust", "weighted": true }]);
        for found in estimates(&read(&folder, name, case), case, &table(case).unwrap(), estimators) {
            assert_close(found.to_f64(), case["true_value"]["target"].as_f64().unwrap(), 0.2);
        }
    }
}
