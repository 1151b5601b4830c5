//! What a Rust caller can build without JSON.

use crate::support::{named, parse};
use beliefcover::{
    AlphaVector, Error, Estimator, Evaluation, GraphNode, Log, Model, Policy, Probabilities, Progress, Rule,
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
        (Estimator::truncated_is(None), "truncatedIs"),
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

/// A cache in a `RefCell` would take this away unnoticed.
#[test]
fn models_logs_and_results_can_be_shared_between_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Model, Log, Policy, Evaluation, Error)>();
}
