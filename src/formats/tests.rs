//! Reads public model files and hard cases, and compares figures that other parsers agree on.

use super::read_model;
use crate::model::{Filter, Model, UpdateRequest, dot, update_belief};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn json(path: PathBuf) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[track_caller]
fn assert_numbers(found: &[f64], expected: &Value, file: &str) {
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    assert_eq!(found.len(), expected.len(), "{file}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= 1e-8 * expected.abs().max(1.0),
            "{file}: {found} against {expected}"
        );
    }
}

/// The value of drawing every action from `actions`, by pushing the distribution of the state forward.
fn blind_value(model: &Model, actions: &[u32]) -> f64 {
    let steps = if model.discount() == 1.0 { 20 } else { (-26.0 / model.discount().ln()) as usize + 1 };
    let (mut distribution, mut value) = (model.initial(), 0.0);
    for _ in 0..steps {
        let mut next = vec![0.0; distribution.len()];
        for (state, mass) in distribution.iter().enumerate().filter(|entry| *entry.1 > 1e-18) {
            let mass = mass / actions.len() as f64;
            for &action in actions {
                value += mass * model.rewards(state as u32)[action as usize];
                for &(to, p) in model.transition(action).row(state) {
                    next[to as usize] += model.discount() * mass * p;
                }
            }
        }
        distribution = next;
    }
    value
}

/// `sensed` counts the observations apart from the fully observed variables, which come slowest in an index.
fn assert_fingerprint(model: &Model, expected: &Value, sensed: usize, file: &str) {
    let actions: Vec<u32> = (0..model.actions().len() as u32).collect();
    assert_numbers(&[blind_value(model, &actions)], &Value::from([expected["uniform_value"].clone()]), file);
    if let Some(values) = expected.get("always_action_values") {
        let found: Vec<_> = actions.iter().map(|&action| blind_value(model, &[action])).collect();
        assert_numbers(&found, values, file);
    }
    if sensed == 0 {
        return assert_eq!(model.observations(), model.states(), "{file}");
    }
    let mut distribution = vec![0.0; sensed];
    for (observation, p, _) in Filter::new(model).successors(model.initial_belief(), 0) {
        distribution[observation as usize % sensed] += p;
    }
    assert_numbers(&distribution, &expected["obs_after_action0"], file);
    let index: Vec<_> = (0..model.observations().len()).map(|symbol| (symbol % sensed) as f64).collect();
    let mean_index = |&action: &u32| {
        model.emission(action).iter().map(|row| dot(row, &index)).sum::<f64>() / model.states().len() as f64
    };
    assert_numbers(&actions.iter().map(mean_index).collect::<Vec<_>>(), &expected["mean_obs_index"], file);
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn every_public_model_has_its_fingerprint_or_is_refused_for_its_reason() {
    let data =
        std::env::var_os("BELIEFCOVER_DATA").expect("BELIEFCOVER_DATA names the folder of public files");
    let corpus = Path::new(&data).join("corpus");
    for entry in json(corpus.join("expected.json"))["models"].as_array().unwrap() {
        let file = entry["file"].as_str().unwrap();
        let result = read_model(std::fs::read(corpus.join(file)).unwrap());
        if let Some(reason) = entry["reason"].as_str() {
            let error = result.expect_err(file);
            let cause =
                reason.split_once("sums to ").map_or("OO:".to_owned(), |(_, sum)| format!("sum to {sum}."));
            assert!(error.message.contains(&cause) && error.line.is_some(), "{file}: {error}");
            continue;
        }
        let model = result.unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(
            !model.warnings().is_empty(),
            entry["status"] == "nonstandard",
            "{file}: {:?}",
            model.warnings()
        );
        assert_eq!(entry["states"], model.states().len(), "{file}");
        assert_eq!(entry["discount"], model.discount(), "{file}");
        let expected = entry.get("fingerprint_normalised").unwrap_or(&entry["fingerprint"]);
        assert_fingerprint(&model, expected, entry["observations"].as_u64().unwrap() as usize, file);
    }
}

#[test]
fn every_hard_case_has_its_outcome() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/models");
    for case in json(folder.join("expected.json"))["cases"].as_array().unwrap() {
        let file = case["file"].as_str().unwrap();
        let result = read_model(std::fs::read(folder.join(file)).unwrap());
        if case["outcome"] == "error" {
            let error = result.expect_err(file);
            assert!(case.get("line").is_none_or(|line| *line == error.line.unwrap()), "{error}");
            assert!(error.message.contains(case["message_mentions"][0].as_str().unwrap()), "{error}");
            continue;
        }
        let model = result.unwrap();
        assert_fingerprint(&model, &case["fingerprint"], model.observations().len(), file);
        for history in case["histories"].as_array().into_iter().flatten() {
            let mut belief = model.initial();
            for step in history.as_array().unwrap() {
                let [action, observation] =
                    ["action", "observation"].map(|key| (step[key].as_u64().unwrap() as u32).into());
                let update = update_belief(&model, &UpdateRequest { belief, action, observation }).unwrap();
                assert_eq!(step["probability"], update.probability);
                assert_eq!(step["belief"], Value::from(update.belief.clone()));
                belief = update.belief.unwrap_or_default();
            }
        }
    }
}
