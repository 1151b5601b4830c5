//! The estimators as `evaluate` offers them.

use crate::support::{assert_close, named, parse};
use beliefcover::estimates::Estimate;
use beliefcover::{ErrorCode, Log, Preset, Progress, Result, evaluate, simulate};
use serde_json::{Value, json};

fn uniform(preset: &Preset, episodes: u32, horizon: u32, seed: u32) -> Log {
    let request = json!({ "policy": preset.behavior, "episodes": episodes, "horizon": horizon, "seed": seed, "doubleSample": true });
    simulate(&preset.model, &parse(request), Progress::none()).unwrap()
}

fn attempt(preset: &Preset, log: &Log, discount: f64, estimator: &Value) -> Result<Estimate> {
    let request = json!({ "target": preset.target, "discount": discount, "estimators": [estimator] });
    Ok(evaluate(log, Some(&preset.model), &parse(request), Progress::none())?.estimates.remove(0))
}

#[test]
fn the_papers_estimators_find_the_value_with_no_settings() {
    let machine = named("machine");
    let log = uniform(&machine, 1000, 4, 1);
    for kind in ["doubleSampling", "lstd", "fdvf"] {
        let found = attempt(&machine, &log, 1.0, &json!({ "kind": kind })).unwrap();
        assert_close(found.value.unwrap().to_f64(), 2.32303, 0.15);
        assert!(found.details.abstraction.is_some() && found.interval.is_some(), "{found:?}");
    }
}

#[test]
fn an_estimator_that_cannot_run_says_what_it_needs() {
    let source =
        b"episode,observation,action,reward,chance\n1,a,x,1,0.5\n1,b,y,0,0.5\n2,a,y,1,0.5\n2,a,z,0,0.5\n";
    let needs = |behavior: Value, target: Value, estimator: Value, what: &str| {
        let options = parse(json!({ "columns": { "behaviorProbability": behavior } }));
        let log = beliefcover::read_log(source, &options, Progress::none()).unwrap();
        let request = parse(json!({ "target": target, "discount": 1, "estimators": [estimator] }));
        let found = evaluate(&log, None, &request, Progress::none()).unwrap().estimates.remove(0);
        assert!(found.value.is_none() && found.unavailable.as_ref().unwrap().contains(what), "{found:?}");
    };
    let (uniform, column) =
        (|| json!({ "kind": "uniform" }), || json!({ "kind": "column", "name": "chance" }));
    needs(json!(0.5), uniform(), json!({ "kind": "doubleSampling" }), "second, independent outcome");
    needs(json!(0.5), uniform(), json!({ "kind": "lstd" }), "a model");
    needs(json!(0.5), uniform(), json!({ "kind": "fqe", "abstraction": { "kind": "cover" } }), "a model");
    needs(json!(0.5), column(), json!({ "kind": "fqe" }), "every action");
    needs(json!(0.5), column(), json!({ "kind": "fdvf", "truncated": true }), "any history");
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let machine = named("machine");
    let log = uniform(&machine, 5, 5, 1);
    for (estimator, word) in [
        (json!({ "kind": "fdvf", "window": 0 }), "window"),
        (json!({ "kind": "fdvf", "future": 0 }), "future"),
        (json!({ "kind": "fdvf", "shrinkage": -1 }), "shrinkage"),
        (json!({ "kind": "doubleSampling", "epsilon": -1 }), "epsilon"),
        (json!({ "kind": "doubleSampling", "penalty": -1 }), "penalty"),
        (json!({ "kind": "lstd", "infinite": true }), "discount"),
    ] {
        let error = attempt(&machine, &log, 1.0, &estimator).unwrap_err();
        assert!(error.code == ErrorCode::InvalidRequest && error.message.contains(word), "{error}");
    }
    let misspelt = serde_json::from_value::<beliefcover::Estimator>(json!({ "kind": "fdvf", "windw": 2 }));
    assert!(misspelt.unwrap_err().to_string().contains("windw"));
}
