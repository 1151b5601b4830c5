//! Small files in the forms that other tools write. The values are from NumPy and SARSOP.

use super::*;
use crate::support::{assert_close, parse, public_data};
use beliefcover::{Policy, ValueRequest, evaluate, read_model, read_policy, value};
use serde_json::{Value, json};
use std::path::Path;

fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new("tests/cases/exports").join(name)).unwrap()
}

/// Per-decision IS, and FQE on the last observation.
fn estimates(log: &Log, otherwise: &Value) -> Vec<f64> {
    let estimators =
        json!([{ "kind": "pdis" }, { "kind": "fqe", "abstraction": { "kind": "window", "length": 1 } }]);
    let target = json!({ "kind": "table", "rules": [], "otherwise": otherwise });
    let request = parse(json!({ "target": target, "discount": 1, "estimators": estimators }));
    let found = evaluate(log, None, &request, Progress::none()).unwrap().estimates;
    found.iter().map(|estimate| estimate.value.map_or(f64::NAN, |value| value.to_f64())).collect()
}

#[test]
fn one_log_has_one_value_whichever_tool_wrote_it() {
    for name in [
        "excel-clock.csv",
        "excel-us-date.csv",
        "final-observation-row.csv",
        "minari-episodes.jsonl",
        "pandas-boxed-scalars.csv",
        "pandas-default.json",
        "pandas-timedelta.csv",
        "r-na-obs.csv",
        "r-write-table.txt",
        "rllib-batches.json",
    ] {
        let log = read(file(name));
        assert_eq!(lengths(&log), [4, 4, 1, 4, 3, 4, 3, 1], "{name}");
        assert_close(estimates(&log, &json!([0.3, 0.7]))[0], 9.867619599, 1e-8);
    }
}

#[test]
fn labels_and_ids_are_kept_whole() {
    assert_eq!(read(file("merge.csv")).actions().len(), 4);
    let log = read(file("nan.jsonl"));
    assert_eq!([log.observations(), log.actions()].concat(), ["Infinity", "NaNny"]);
    assert_eq!(read(file("comma-label.csv")).rewards(), [1.25, 2.5]);
    let log = read(file("latin1.csv"));
    assert_eq!([0, 1].map(|episode| log.episode_name(episode)), ["José", "Josè"]);
    assert_eq!(lengths(&read(file("float-ids.csv"))), [2, 2]);
    assert_warns(&read(file("r-na-obs.csv")), &["\"obs\" is missing (NA)"]);
    assert_eq!(refusal(file("r-na-id.csv")).line, Some(22));
    let dropping = LogOptions::default().with_drop_invalid(true);
    assert_eq!(try_read(file("r-na-id.csv"), dropping).unwrap().rows(), 20);
}

#[test]
fn models_and_policies_that_the_solvers_take_are_read() {
    let worth = |model: &_, policy| {
        value(model, &ValueRequest::new(policy, None), Progress::none()).unwrap().to_f64()
    };
    for (name, expected) in [
        ("julia-header.pomdpx", 8.1640625),
        ("ampersand.pomdpx", 8.1640625),
        ("no-observations.pomdpx", 9.50629937),
    ] {
        assert_close(worth(&read_model(file(name)).unwrap(), Policy::Uniform {}), expected, 1e-7);
    }
    let pump = read_model(file("pump.pomdp")).unwrap();
    for alpha in [
        file("labels.alpha"),
        file("one-line.alpha"),
        b"run 11 0\nfix -10 -11".into(),
        b"0 22 11\n1 1 0".into(),
    ] {
        assert_close(worth(&pump, read_policy(&pump, &[alpha]).unwrap()), 6.486486486, 1e-7);
    }
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn the_larger_exports_have_their_values() {
    let folder = public_data("cases/exports");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let cases = expected["cases"].as_array().unwrap().iter();
    for case in cases.filter(|case| {
        case["request"].is_object() && case["right"].is_object() && case["file"] != "vw-cb.txt"
    }) {
        let log = read(std::fs::read(folder.join(case["file"].as_str().unwrap())).unwrap());
        let values = estimates(&log, &case["request"]["target"]["otherwise"]);
        let found = json!({
            "episodes": log.episodes(), "rows": log.rows(), "horizon": log.horizon(),
            "observations": log.observations().len(), "pdis": values[0], "fqe": values[1],
        });
        for (name, right) in case["right"].as_object().unwrap() {
            assert!(
                (found[name].as_f64().unwrap() - right.as_f64().unwrap()).abs() < 1e-7,
                "{name} of {case}: {found}"
            );
        }
    }
}
