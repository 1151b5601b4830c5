//! What the core computes for the workbench alone, and the gallery's RockSample.

use crate::support::{assert_close, named, parse, public_data};
use beliefcover::internal::{Subject, column_table, logged_table, model_view};
use beliefcover::{Log, Model, Policy, Progress, preset, read_log, read_model, solve, value};
use serde_json::{Value, json};

fn log_of(header: &str, rows: impl Iterator<Item = String>) -> Log {
    let text = rows.fold(format!("{header}\n"), |text, row| text + &row + "\n");
    read_log(text.as_bytes(), &Default::default(), Progress::none()).unwrap()
}

#[test]
fn a_table_has_a_row_for_every_observation_and_no_default() {
    // The logger takes b with probability 1/4, but the log holds each action once for each observation.
    let rows =
        (0..200).map(|i| format!("o{},{},1,{},{}", i / 2, ["a", "b"][i % 2], [0.75, 0.25][i % 2], i % 2));
    let log = log_of("obs,action,reward,behavior_prob,target_prob", rows);
    for (table, row) in [(logged_table(&log), [0.75, 0.25]), (column_table(&log, "target_prob"), [0.0, 1.0])]
    {
        let table = json!(table.unwrap());
        let rules = table["rules"].as_array().unwrap();
        assert_eq!((rules.len(), &table["otherwise"]), (100, &Value::Null));
        assert!(rules.iter().all(|rule| rule["probabilities"] == json!(row)));
    }
}

#[test]
fn a_column_that_varies_within_an_observation_is_no_table() {
    let rows = ["x,a,1,0.5", "x,a,1,0.6", "x,a,1,0.5", "x,b,1,0.5"].map(String::from);
    let log = log_of("obs,action,reward,behavior_prob", rows.into_iter());
    assert_eq!(column_table(&log, "behavior_prob"), None);
    assert_eq!(json!(logged_table(&log))["rules"][0]["probabilities"], json!([0.75, 0.25]));
}

fn theorem_1(model: &Model, target: Policy) -> Value {
    let subject = Subject { model: Some(model), target: Some(target), ..Subject::default() };
    serde_json::from_str(&model_view("stability", json!({}), subject, Progress::none()).unwrap()).unwrap()
}

#[test]
fn theorem_1_is_checked_on_a_solution_where_the_target_has_no_values() {
    // Opening a door gains or loses 110, over a distance of 2.
    let tiger = theorem_1(&named("tiger").model, Policy::Uniform {});
    assert_close(tiger["steepest"].as_f64().unwrap(), 55.0, 1e-6);
    assert_eq!(tiger["solved"], true);

    let machine = named("machine");
    let found = theorem_1(&machine.model, machine.target);
    assert_eq!(
        (machine.model.discount(), &found["discount"], &found["holds"]),
        (1.0, &json!(0.95), &json!(true))
    );
}

fn rock_sample(size: u32, rocks: u32) -> Model {
    preset(&parse(json!({ "name": "rockSample", "size": size, "rocks": rocks }))).unwrap().model
}

fn worth(model: &Model, policy: Value) -> f64 {
    value(model, &parse(json!({ "policy": policy })), Progress::none()).unwrap().to_f64()
}

#[test]
fn rock_sample_has_its_published_values() {
    let solution = solve(&rock_sample(4, 4), &Default::default(), Progress::none()).unwrap();
    assert!(17.915 < solution.lower && solution.upper < 17.93, "{} to {}", solution.lower, solution.upper);
    assert_close(worth(&rock_sample(7, 8), json!({ "kind": "uniform" })), -74.670_963_5, 1e-5);
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn rock_sample_agrees_with_the_public_file() {
    let corpus = public_data("corpus");
    let public = read_model(std::fs::read(corpus.join("sarsop/RockSample_7_8.pomdpx")).unwrap()).unwrap();
    let ours = rock_sample(7, 8);
    let names = [("north", "amn"), ("east", "ame"), ("south", "ams"), ("west", "amw"), ("sample", "as")];
    let mixed = |weights: [f64; 5], name: fn((&'static str, &'static str)) -> &'static str| {
        let row: serde_json::Map<_, _> = names
            .into_iter()
            .zip(weights)
            .map(|(pair, weight)| (name(pair).to_owned(), json!(weight)))
            .collect();
        json!({ "kind": "table", "rules": [], "otherwise": row })
    };
    for weights in [[0.1, 0.4, 0.3, 0.1, 0.1], [0.4, 0.3, 0.05, 0.2, 0.05]] {
        assert_close(
            worth(&ours, mixed(weights, |pair| pair.0)),
            worth(&public, mixed(weights, |pair| pair.1)),
            1e-6,
        );
    }
}
