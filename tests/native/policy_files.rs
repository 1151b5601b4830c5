use crate::support::{assert_close, named, parse, public_data, sample};
use beliefcover::{
    Basis, Model, Policy, Progress, read_model, read_policy, value, write_model, write_policy,
};
use serde_json::{Value, json};

fn worth(model: &Model, policy: impl serde::Serialize) -> f64 {
    let found = value(model, &parse(json!({ "policy": policy })), Progress::none()).unwrap();
    assert_eq!(found.basis, Basis::Exact);
    found.to_f64()
}

fn kiln() -> Model {
    read_model(sample("kiln.pomdp")).unwrap()
}

/// The largest α·b at the start. Vectors for different sets of states compete only among themselves.
fn claim(model: &Model, policy: &Policy) -> f64 {
    let Policy::AlphaVectors { vectors, .. } = policy else { panic!("{policy:?}") };
    let (initial, mut best) = (model.initial(), std::collections::BTreeMap::new());
    for vector in vectors {
        let state = |index: usize| vector.states.as_ref().map_or(index, |states| states[index] as usize);
        let score: f64 = vector.values.iter().enumerate().map(|(index, v)| v * initial[state(index)]).sum();
        best.entry(&vector.states).and_modify(|top| *top = score.max(*top)).or_insert(score);
    }
    best.values().sum()
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn every_public_policy_has_its_value() {
    let corpus = public_data("corpus");
    let read = |name: &Value| std::fs::read(corpus.join(name.as_str().unwrap())).unwrap();
    let expected: Value = serde_json::from_slice(&read(&json!("expected.json"))).unwrap();
    for entry in expected["policies"].as_array().unwrap() {
        let model = match &entry["model"] {
            // This one comes without its model, so any of the right size will do.
            Value::Null => read_model("states: 20 actions: 7 observations: 1 T: * identity O: * uniform"),
            name => read_model(read(name)),
        };
        let (model, number) = (model.unwrap(), |name: &str| entry[name].as_f64());
        let policy = read_policy(&model, &[read(&entry["file"])]).unwrap();
        assert_eq!(entry["vectors"], json!(policy)["vectors"].as_array().unwrap().len(), "{entry}");
        // The expected values are of the numbers as written, and the reader rescales rows that were rounded.
        let listed =
            expected["models"].as_array().unwrap().iter().find(|other| other["file"] == entry["model"]);
        let rounding = listed.map_or(0.0, |listed| listed["max_row_sum_error"].as_f64().unwrap());
        let tolerance = |value: f64| 1e-8 + rounding * value.abs() / (1.0 - model.discount());
        if let Some(expected) = number("value_at_start") {
            assert_close(claim(&model, &policy), expected, tolerance(expected));
        }
        if let Some(actions) = entry["best_actions_at_start"].as_array() {
            let request = parse(json!({ "policy": policy, "episodes": 1, "horizon": 1 }));
            let log = beliefcover::simulate(&model, &request, Progress::none()).unwrap();
            let text = beliefcover::write_log(&log).unwrap().text;
            let column = text.split(',').position(|name| name == "action").unwrap();
            let taken = text.lines().nth(1).unwrap().split(',').nth(column).unwrap();
            assert!(actions.iter().any(|action| model.actions()[action.as_u64().unwrap() as usize] == taken));
        }
        let Some(graph) = entry.get("graph").map(read) else { continue };
        let both = read_policy(&model, &[graph.clone(), read(&entry["file"])]).unwrap();
        assert_eq!(both.warnings().len(), usize::from(entry.get("horizon").is_some()), "{entry}");
        assert_eq!(matches!(both, Policy::Graph { .. }), entry.get("horizon").is_none(), "{entry}");
        if let Some(expected) = number("controller_value") {
            assert_eq!(json!(both)["start"], entry["start_node"]);
            assert_close(worth(&model, both), expected, tolerance(expected));
            assert_close(
                worth(&model, read_policy(&model, &[graph]).unwrap()),
                expected,
                tolerance(expected),
            );
        }
    }
}

#[test]
fn vectors_and_their_graph_have_the_value_worked_by_hand() {
    // V(hot) = 5 + (V(hot) + V(cold))/4 and V(cold) = V(hot)/2.
    for files in [&["kiln.alpha"][..], &["kiln.pg"], &["kiln.pg", "kiln.alpha"]] {
        let policy =
            read_policy(&kiln(), &files.iter().map(|name| sample(name)).collect::<Vec<_>>()).unwrap();
        assert!(policy.warnings().is_empty());
        assert_close(worth(&kiln(), policy), 8.0, 1e-9);
    }
}

#[test]
fn a_graph_that_is_not_worth_its_vectors_gives_way_to_them_with_a_warning() {
    let policy = read_policy(&kiln(), &[sample("kiln.alpha"), "0 0 0 0\n1 1 0 0".into()]).unwrap();
    assert!(policy.warnings()[0].contains("worth 6.6667, and its vectors claim 8.0000"), "{policy:?}");
    assert_close(worth(&kiln(), policy), 8.0, 1e-9);
}

#[test]
fn a_graph_is_still_a_controller_when_the_rewards_have_changed() {
    // Listens until one side has been heard twice more than the other.
    let (tiger, graph) = (named("tiger").model, "0 0 1 2\n1 0 3 0\n2 0 0 4\n3 2 0 0\n4 1 0 0".to_owned());
    let alone = read_policy(&tiger, &[&graph]).unwrap();
    let vectors = write_policy(&tiger, &alone, &parse(json!({ "format": "alpha" }))).unwrap().text;
    let mut arrays = tiger.to_arrays().unwrap();
    arrays.reward.iter_mut().for_each(|rewards| rewards[0] = -3.0);
    let dearer = Model::from_arrays(arrays).unwrap();

    let both = read_policy(&dearer, &[&vectors, &graph]).unwrap();
    assert!(matches!(both, Policy::Graph { start: 0, .. }) && both.warnings()[0].contains("other rewards"));
    assert_close(worth(&dearer, both), worth(&dearer, alone), 1e-9);
    let other_graph = graph.replace("1 0 3 0", "1 0 3 2");
    assert!(matches!(read_policy(&dearer, &[&vectors, &other_graph]).unwrap(), Policy::AlphaVectors { .. }));
}

#[test]
fn softening_has_its_closed_form() {
    // The state is seen, so firing with probability p when hot and q when cold gives two linear equations.
    let by_hand = |p: f64, q: f64| 5.0 * p / (1.0 - (1.0 - p / 2.0) / 2.0 - p / 4.0 * (1.0 - q) / (2.0 - q));
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    let softened = |policy: Value| worth(&kiln(), policy);
    let vectors = read_policy(&kiln(), &[sample("kiln.alpha")]).unwrap();
    let graph = read_policy(&kiln(), &[sample("kiln.pg")]).unwrap();
    let greedy = json!({ "kind": "epsilonGreedy", "policy": vectors, "epsilon": 0.2 });
    assert_close(softened(greedy), by_hand(0.9, 0.1), 1e-9);
    for policy in [vectors, graph] {
        let boltzmann = json!({ "kind": "boltzmann", "policy": policy, "beta": 0.5 });
        assert_close(softened(boltzmann), by_hand(logistic(2.0), logistic(-1.0)), 1e-7);
    }
    // Stoking has no vector here. Looking ahead values it at 4: less than firing when hot, and capped to a tie when cold.
    let lone = json!({ "kind": "alphaVectors", "vectors": [{ "action": "fire", "values": [8, 2] }] });
    let boltzmann = json!({ "kind": "boltzmann", "policy": lone, "beta": 0.5 });
    assert_close(softened(boltzmann), by_hand(logistic(2.0), 0.5), 1e-9);
}

#[test]
fn sarsop_vectors_span_the_hidden_part_in_either_form() {
    let pond = read_model(sample("pond.pomdpx")).unwrap();
    let policy = read_policy(&pond, &[sample("pond.policy")]).unwrap();
    assert_eq!(policy, read_policy(&pond, &[sample("pond-planes.policy")]).unwrap());
    assert_eq!(
        json!(policy)["vectors"][2],
        json!({ "action": "cast", "values": [0., 12., 0.], "states": [3, 4, 5] })
    );

    let written = write_policy(&pond, &policy, &parse(json!({ "format": "alpha" }))).unwrap();
    assert!(written.warnings[0].contains("only some of the states"));
    let six_steps =
        |policy: &Policy| value(&pond, &parse(json!({ "policy": policy, "horizon": 6 })), Progress::none());
    assert_eq!(six_steps(&read_policy(&pond, &[written.text]).unwrap()), six_steps(&policy));
}

#[test]
fn writing_and_reading_gives_the_same_policy_or_a_warning() {
    let model = kiln();
    let write = |policy: &Policy, format| write_policy(&model, policy, &parse(json!({ "format": format })));
    let graph = read_policy(&model, &[sample("kiln.alpha"), sample("kiln.pg")]).unwrap();
    let files = ["alpha", "pg"].map(|format| write(&graph, format).unwrap().text);
    assert_eq!(read_policy(&model, &files).unwrap(), graph);

    let softened: Policy = parse(json!({ "kind": "epsilonGreedy", "policy": graph, "epsilon": 0.1 }));
    assert_eq!(read_policy(&model, &[write(&softened, "json").unwrap().text]).unwrap(), softened);
    assert!(write(&softened, "pg").unwrap().warnings[0].contains("random choices"));
    assert!(write(&Policy::Uniform {}, "alpha").unwrap_err().message.contains("json"));
}

#[test]
fn a_policy_that_does_not_fit_is_refused_on_its_line() {
    let tiger = write_model(&named("tiger").model, &Default::default()).unwrap().text;
    for (text, line, cause) in [
        ("0\n1 2\n\n1\n1 2 3\n", Some(4), "3 numbers, and the model has 2 states"),
        ("0\n1 2\n\n7\n1 2\n", Some(4), "no action 7"),
        ("0\n1 two\n", Some(2), "\"two\""),
        ("0 0 0 1\n1 1 0 0 0\n", Some(2), "3 successors"),
        ("0 0 0 1\n1 1 0 5\n", Some(2), "finite-horizon"),
        (&sample("pond.policy"), Some(3), "2 × 3 states"),
        (&sample("pond-planes.policy").replace("=> 3,\n", "=> 4,\n"), Some(10), "Expected 4 planes"),
        ("{\"version\": 2,\n\"policy\": {\"kind\": \"uniform\"}}", Some(1), "version 2"),
        (
            "{\"kind\": \"boltzmann\", \"policy\": {\"kind\": \"uniform\"}, \"beta\": 1}",
            Some(1),
            "epsilonGreedy",
        ),
        (&tiger, None, "a model, not a policy"),
    ] {
        let error = read_policy(&kiln(), &[text]).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{error}");
    }
}
