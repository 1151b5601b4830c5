//! What a Rust caller can build without JSON.

use crate::support::{named, parse};
use beliefcover::policies::{AlphaVector, GraphNode, Rule};
use beliefcover::{
    Error, ErrorCode, Estimator, Evaluation, Log, Model, ModelArrays, Policy, Probabilities, Progress,
    SimulateRequest, simulate,
};
use serde_json::json;

#[test]
fn a_constructor_gives_what_the_shortest_json_does() {
    let rule = Rule::new(vec!["a".into()], Probabilities::InOrder(vec![1.0]));
    for (built, written) in [
        (
            Policy::alpha_vectors(vec![AlphaVector::new("go", vec![1.0])]),
            json!({ "kind": "alphaVectors", "vectors": [{ "action": "go", "values": [1] }] }),
        ),
        (
            Policy::graph(vec![GraphNode::new(0, vec![None])], 0),
            json!({ "kind": "graph", "nodes": [{ "action": 0, "next": [null] }], "start": 0 }),
        ),
        (
            Policy::Table { rules: vec![rule], otherwise: None },
            json!({ "kind": "table", "rules": [{ "window": ["a"], "probabilities": [1] }] }),
        ),
    ] {
        assert_eq!(built, parse(written));
    }
    for (built, kind) in [
        (Estimator::windowed_is(None), "windowedIs"),
        (Estimator::fqe(None), "fqe"),
        (Estimator::doubly_robust(None), "doublyRobust"),
        (Estimator::marginalized_is(None), "marginalizedIs"),
    ] {
        assert_eq!(built, parse(json!({ "kind": kind })));
    }
    let drawn = |request| simulate(&named("wear").model, &request, Progress::none()).unwrap();
    assert_eq!(
        drawn(SimulateRequest::new(Policy::Uniform {}, 3, 5)),
        drawn(parse(json!({ "policy": { "kind": "uniform" }, "episodes": 3, "horizon": 5 })))
    );
}

#[test]
fn a_model_read_back_as_arrays_makes_the_same_model() {
    for name in ["tiger", "wear", "C", "maintenance"] {
        let model = named(name).model;
        let arrays = model.to_arrays().unwrap();
        for (action, state) in
            (0..arrays.actions.len()).flat_map(|a| (0..arrays.states.len()).map(move |s| (a, s)))
        {
            let sparse = |row: &[f64]| {
                (0..).zip(row.iter().copied()).filter(|entry| entry.1 > 0.0).collect::<Vec<_>>()
            };
            assert_eq!(
                model.transition_row(action, state).unwrap(),
                sparse(&arrays.transition[action][state])
            );
            assert_eq!(model.emission_row(action, state).unwrap(), sparse(&arrays.emission[action][state]));
            assert_eq!(
                model.first_emission_row(state).map(<[_]>::to_vec),
                arrays.first_emission.as_ref().map(|rows| sparse(&rows[state]))
            );
            assert_eq!(model.reward(state, action), Some(arrays.reward[state][action]));
        }
        assert_eq!(Model::from_arrays(arrays.clone()).unwrap().to_arrays().unwrap(), arrays, "{name}");
    }
}

#[test]
fn arrays_that_are_no_model_are_refused_with_their_place() {
    type Damage = fn(&mut ModelArrays);
    let damages: [(Damage, &str); 8] = [
        (|arrays| arrays.transition[0][0] = vec![1.0], "transition[0][0] has 1 items. Give 2"),
        (|arrays| arrays.emission[2].truncate(1), "emission for action \"open-right\" has 1 items"),
        (|arrays| arrays.emission[0][1][0] = f64::NAN, "state \"tiger-right\": NaN is not a probability"),
        (|arrays| arrays.transition[1][0][0] = 0.4, "sum to 0.900000"),
        (|arrays| arrays.reward = vec![vec![0.0; 2]; 3], "reward has 3 items. Give 2: one for each state"),
        (|arrays| arrays.reward[1].push(0.0), "reward[1] has 4 items"),
        (|arrays| arrays.initial.clear(), "initial has 0 items"),
        (
            |arrays| {
                *arrays = ModelArrays::new(&[[[0.0; 0]; 0]; 0], &[[[0.0; 0]; 0]; 0], &[[0.0; 0]; 0], 0.9)
            },
            "no states",
        ),
    ];
    for (damage, words) in damages {
        let mut arrays = named("tiger").model.to_arrays().unwrap();
        damage(&mut arrays);
        let error = Model::from_arrays(arrays).unwrap_err();
        assert!(error.code == ErrorCode::InvalidModel && error.message.contains(words), "{error}");
    }
}

#[test]
fn a_report_of_typed_results_holds_their_study() {
    use beliefcover::logs::SplitPart;
    use beliefcover::{CompareRequest, LogOptions, ReportRequest, SplitRequest, compare, report};
    let run = SimulateRequest::new(Policy::Uniform {}, 200, 2);
    let log = simulate(&named("wear").model, &run, Progress::none()).unwrap();
    let request =
        CompareRequest::new([("z", Policy::Uniform {}), ("a", Policy::Uniform {})], 0.5).with_seed(4);
    let result = compare(&log, None, &request, Progress::none()).unwrap();
    let given = ReportRequest::of_comparison(&request, &result)
        .with_file("wear.csv", LogOptions::default())
        .with_split(&SplitRequest::default().with_seed(2), SplitPart::HeldOut);
    let html = report(&log, None, &given).unwrap().html;
    let study = html.split_once("<pre>").unwrap().1.split_once("</pre>").unwrap().0.replace("&quot;", "\"");
    let uniform = json!({ "kind": "uniform" });
    let expected = json!({
        "version": 1,
        "call": "compare",
        "log": { "path": "wear.csv", "split": { "seed": 2, "part": "heldOut" } },
        "request": { "targets": { "z": uniform, "a": uniform }, "discount": 0.5, "seed": 4 },
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&study).unwrap(), expected);
    assert!(study.find("\"z\"") < study.find("\"a\""));
}

/// A cache in a `RefCell` would take this away unnoticed.
#[test]
fn models_logs_and_results_can_be_shared_between_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Model, Log, Policy, Evaluation, Error)>();
}
