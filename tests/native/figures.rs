//! The numbers behind the article's figures.

use crate::support::{assert_close, named, parse};
use beliefcover::internal::{Subject, figure};
use beliefcover::{
    Basis, Model, Policy, Preset, PresetRequest, Progress, Quantity, preset, reachable_beliefs, read_model,
};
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

fn belief_update(changes: Value) -> Value {
    drawn("belief-update", json!({ "model": "tiger", "history": [], "goal": [] }), changes, None)
}

fn example_1(part: &str, changes: Value) -> Value {
    let opening = json!({ "blocks": 3, "horizon": 5, "epsilon": 0.1, "beta": 2, "accuracy": 0.6, "seed": 1 });
    drawn(part, opening, changes, None)
}

fn example_2(part: &str, changes: Value) -> Value {
    let opening = json!({ "model": "ring", "mixing": 0.4, "keep": 0.3, "epsilon": 0.01, "beta": 2, "accuracy": 0.8, "horizon": 20, "seed": 1 });
    drawn(part, opening, changes, None)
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
fn table_1_matches_closed_forms() {
    let table = table_1(json!({}), None);
    // Each step's ratio is at most 0.8/0.5, and its mean square is (0.8² + 0.2²)/0.5.
    assert_exact(&table["bellman"]["history"]["last"], 1.6f64.powi(20));
    assert_exact(&table["l2"]["history"]["last"], 1.36f64.powi(19));
    assert_exact(&table["linf"]["history"]["trend"]["growth"]["factor"], 1.6);
    assert_exact(&table["linf"]["binned"]["last"], 1.904941);
    assert_exact(&table["linf"]["binned"]["trend"]["growth"]["factor"], 1.0);
    assert_exact(&table["histories"], 2.0 * 4f64.powi(19));
    assert_exact(&table["worstCase"][1], 16.0);
    assert_eq!(table["linf"]["lifted"], Value::Null);
    // Corollary 1 as printed, with R_max = 1, γ = 0.9, L_Q = 10, ln |F| = 10 and δ = 0.05.
    let noise = (32.0 / (1000.0 * 1e-4) * (10.0 + 40f64.ln())).sqrt();
    assert_exact(&table["corollaryEpsilon"], noise / (80.0 * (1.9 * 10.0 + 10.0)));
}

#[test]
fn a_memoryless_target_is_compared_with_the_window_that_it_needs() {
    let table = table_1(json!({}), None);
    assert_eq!(table["baseline"]["window"], 1);
    assert_exact(&table["baseline"]["linf"], 1.216);
    assert_close(number(&table["baseline"]["fdvf"]["ratio"]), 2.557, 1e-3);
    assert_close(number(&table["fdvf"][1]["ratio"]), 7.739, 5e-3);
    assert_eq!(table["oneHot"], false);
    assert_eq!(table_1(json!({ "model": "workshop-2" }), None)["baseline"], Value::Null);
}

#[test]
fn the_locks_coverage_is_never_called_level() {
    let table = table_1(json!({ "model": "lock", "horizon": 1000, "windowLength": 1 }), None);
    assert_eq!(table["bellman"]["binned"]["trend"]["kind"], "rising");
    assert_eq!(table["linf"]["binned"]["trend"]["kind"], "exponential");
    assert_eq!(table["oneHot"], true);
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
    assert_exact(&data["histories"][3], 648.0);
    assert_exact(&data["balls"][3], 78.0);
    let held: u64 = data["bins"].as_array().unwrap().iter().map(|bin| bin["drawn"].as_u64().unwrap()).sum();
    assert_eq!(held, 648);
}

#[test]
fn opposite_growls_cancel() {
    let data = belief_update(json!({ "history": [0, 0, 0, 0, 0, 1, 9, 9] }));
    assert_exact(&data["states"][0]["path"][2], 0.85 * 0.85 / (0.85 * 0.85 + 0.15 * 0.15));
    assert_eq!((data["sameAs"].as_u64(), data["taken"].as_array().unwrap().len()), (Some(1), 3));
}

#[test]
fn a_history_ends_at_an_observation_that_the_model_lacks() {
    for observation in [2, 3, 99] {
        let data = belief_update(json!({ "history": [0, 0, 0, observation] }));
        assert_eq!(data["taken"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn the_way_that_is_offered_reaches_the_goal_by_another_history() {
    let goal = json!([1, 0, 0, 1, 0, 1]);
    let after = |history: &Value| {
        belief_update(json!({ "model": "workshop", "goal": goal, "history": history }))["goal"].clone()
    };
    let opening = after(&json!([]));
    assert_eq!(opening["reached"], false);
    assert_eq!(after(&opening["solution"])["reached"], true);
    assert_eq!(after(&goal)["reached"], false);
}

#[test]
fn weights_after_h_actions_are_table_1s_at_the_next_step() {
    let weights = json!({ "model": "A", "horizon": 20, "lean": 0.8, "episodes": 20, "seed": 1, "pool": false, "epsilon": 0.4 });
    let (data, table) = (drawn("weights", weights, json!({}), None), table_1(json!({ "horizon": 21 }), None));
    assert_exact(&data["largest"], number(&table["linf"]["history"]["last"]));
    assert_exact(&data["secondMoment"], number(&table["l2"]["history"]["last"]));
}

#[test]
fn a_balls_weight_is_the_mean_weight_of_its_episodes() {
    // Two steps keep the weights light enough for a sample's mean to be a fair check.
    let opening = json!({ "model": "workshop", "horizon": 2, "lean": 0.8, "episodes": 1000, "pool": true, "epsilon": 0.5 });
    let data = drawn("weights", opening.clone(), json!({ "seed": 1 }), None);
    let mut checked = 0;
    for ball in data["pool"]["balls"].as_array().unwrap() {
        let members: Vec<usize> = parse(ball["members"].clone());
        if members.len() >= 50 {
            let total: f64 = members.iter().map(|&index| number(&data["episodes"][index]["weight"])).sum();
            // The weights' standard deviation is under 1, so this is three standard errors.
            assert_close(
                total / members.len() as f64,
                number(&ball["weight"]),
                3.0 / (members.len() as f64).sqrt(),
            );
            checked += 1;
        }
    }
    assert!(checked >= 4);
    let long =
        drawn("weights", opening, json!({ "seed": 1, "horizon": 60, "episodes": 100, "epsilon": 0.3 }), None);
    assert!(
        long["spread"][60]["carriers"].as_u64() < Some(10)
            && long["pool"]["spread"]["carriers"].as_u64() > Some(60)
    );
}

#[test]
fn a_ring_s_cover_depends_on_its_blocks_and_not_on_its_states() {
    let rings = example_1("example-1-rings", json!({}));
    rings["byStates"].as_array().unwrap().iter().for_each(|point| assert_exact(&point["y"], 78.0));
    assert_close(number(&rings["boundByStates"][1]["y"]), 900f64.powi(3), 1.0);
    // An independent first-fit cover gave these slopes.
    let slopes = example_1("example-1-slopes", json!({}));
    for (index, expected) in [0.99, 1.79, 2.30].into_iter().enumerate() {
        assert_close(number(&slopes[index]["dimension"]), expected, 0.15);
    }
}

#[test]
fn coverage_on_the_ring_is_no_power_of_the_cover() {
    let data = example_1("example-1", json!({}));
    assert!(
        number(&data["exponents"][0]) < 0.1 && number(&data["exponents"][1]) > 0.5,
        "{}",
        data["exponents"]
    );
    let short = example_1("example-1", json!({ "horizon": 2 }));
    for slope in short["exponents"].as_array().unwrap().iter().map(number) {
        assert!(slope == 0.0 || slope > 1e-6, "{slope}");
    }
}

#[test]
fn example_2_has_two_rates_unless_beliefs_are_one_hot() {
    let data = example_2("example-2", json!({}));
    let expected = [(1.218, 2.56), (1.921, 7.76), (3.311, 37.3), (5.806, 210.0), (10.217, 1223.0)];
    for (index, (linf, ratio)) in expected.into_iter().enumerate() {
        assert_close(number(&data["coverage"][index]["y"]), linf, 6e-4);
        assert_close(number(&data["ratio"][index]["y"]), ratio, 0.003 * ratio);
    }
    let [by_linf, by_ratio] = [0, 1].map(|index| &data["races"][index]);
    assert_close(number(&by_linf["growth"]["factor"]), 1.76, 0.005);
    assert_close(number(&by_linf["rate"]), 0.27, 0.01);
    assert_close(number(&by_ratio["growth"]["factor"]), 34.0, 0.5);
    assert_eq!((&by_ratio["outcome"], &by_ratio["rate"]), (&json!("coverage"), &Value::Null));

    // At one and the same step, the ratio's square is L∞.
    let one_hot = example_2("example-2", json!({ "model": "one-hot", "horizon": 8 }));
    for index in 0..5 {
        assert_exact(&one_hot["coverage"][index]["y"], number(&one_hot["ratio"][index]["y"]).powi(2));
    }
    assert_exact(&one_hot["races"][1]["speed"], number(&one_hot["races"][0]["speed"]));
}

#[test]
fn opposite_pasts_leave_the_policy_within_its_bound() {
    for (model, window) in [("workshop", 1), ("ring", 4), ("one-hot", 7)] {
        let tapes = json!({ "model": model, "firstTape": vec![0; 12], "secondTape": vec![1; 12], "windowLength": window });
        let data = example_2("example-2-tapes", tapes);
        // The fading average of a run of n equal observations is 1 − kⁿ.
        let (recent, all) = (1.0 - 0.3f64.powi(window), 1.0 - 0.3f64.powi(12));
        let first_action = |lead: f64| 1.0 / (1.0 + (-2.0 * lead).exp());
        let gap = 2.0 * (first_action(all) - first_action(2.0 * recent - all));
        assert_exact(&data["policyGaps"][11], gap);
        assert!(gap <= number(&data["policyBound"]));
    }
}

#[test]
fn nothing_compresses_the_tree() {
    let opening = json!({ "depth": 6, "model": "C", "samples": 1e8, "lockLength": 20, "windowLength": 1, "tigerWindow": 6 });
    let data = drawn("limits", opening.clone(), json!({}), None);
    assert_exact(&data["tree"]["balls"], 63.0);
    (0..2).for_each(|side| assert_exact(&data["tree"]["coverage"][side], 16.777216));
    assert_eq!(data["sample"]["balls"], data["sample"]["beliefs"]);
    (0..2).for_each(|index| assert_eq!(data["tiger"]["ratios"][index]["ratio"]["basis"], "infinite"));
    let helps = |data: &Value| ["tree", "sample", "lock", "tiger"].map(|case| data[case]["helps"] == true);
    assert_eq!(helps(&data), [false; 4]);
    let gentlest = json!({ "depth": 2, "samples": 1, "lockLength": 2, "tigerWindow": 12 });
    assert_eq!(helps(&drawn("limits", opening, gentlest, None)), [false, true, false, false]);
}

#[test]
fn table_1_brackets_the_covering_number() {
    let model = preset(&PresetRequest::Workshop { states: Some(2) }).unwrap().model;
    for (horizon, epsilon) in [(3, 0.1), (5, 0.2), (5, 0.05), (4, 0.5)] {
        let request = parse(json!({ "policy": { "kind": "uniform" }, "horizon": horizon }));
        let listed = reachable_beliefs(&model, &request, Progress::none()).unwrap().beliefs;
        let mut line: Vec<f64> = listed.into_iter().step_by(2).collect();
        line.sort_by(f64::total_cmp);
        // On a line, a sweep from the left is the best cover. A ball of radius ε spans ε in one coordinate.
        let (mut fewest, mut reach) = (0.0, -1.0);
        for point in line {
            if point > reach {
                (fewest, reach) = (fewest + 1.0, point + epsilon);
            }
        }
        let balls =
            &table_1(json!({ "model": "workshop-2", "horizon": horizon, "epsilon": epsilon }), None)["balls"];
        assert_eq!([&balls["packing"]["basis"], &balls["greedy"]["basis"]], ["atLeast", "exact"]);
        assert!(
            (number(&balls["packing"])..=number(&balls["greedy"])).contains(&fewest),
            "{fewest}: {balls}"
        );
        assert!(2.0 * number(&balls["packing"]) >= fewest, "{fewest}: {balls}");
    }
}

#[test]
fn a_slope_of_example_1_is_that_of_the_curve_beside_it() {
    let mut given = 0;
    for (blocks, horizon) in (2..=5).flat_map(|blocks| [2, 3, 4].map(|horizon| (blocks, horizon))) {
        let slopes = example_1("example-1-slopes", json!({ "blocks": blocks, "horizon": horizon }));
        let slope = &slopes[blocks - 2];
        let (true, Some(curve)) = (!slope["dimension"].is_null(), slope["curve"].as_array()) else {
            continue;
        };
        let logs = |point: &Value| [point["x"].as_f64().unwrap().ln(), number(&point["y"]).ln()];
        let [first, last] = [&curve[0], &curve[curve.len() - 1]].map(logs);
        let drawn = (last[1] - first[1]) / (last[0] - first[0]);
        assert_close((number(&slope["dimension"]) / drawn).ln(), 0.0, 2f64.ln());
        given += 1;
    }
    assert!(given >= 4);
}

#[test]
fn the_prices_that_work_average_to_each_states_value() {
    // Running keeps a good machine good with probability 0.91, and mends a worn one with 0.01.
    let lead = 1.0 / (1.0 - 0.9 * (0.91 - 0.01));
    let worn = 0.9 * 0.01 * lead / (1.0 - 0.9);
    for (accuracy, spread) in [(0.75, 0.25), (0.6, 0.1), (1.0, 1.0)] {
        let settings = json!({ "accuracy": accuracy, "prices": [6, 1], "solve": false, "spread": spread });
        let [guessed, solved] =
            [false, true].map(|solve| drawn("fdvf", settings.clone(), json!({ "solve": solve }), None));
        assert_exact(&guessed["states"][0]["average"], 6.0 * accuracy + 1.0 - accuracy);
        assert_eq!([&guessed["states"][0]["landed"], &solved["states"][0]["landed"]], [false, true]);
        for (state, value) in [worn + lead, worn].into_iter().enumerate() {
            assert_exact(&solved["states"][state]["value"], value);
            assert_exact(&solved["states"][state]["average"], value);
        }
        assert_close(
            number(&solved["solution"][0]) - number(&solved["solution"][1]),
            lead / (2.0 * accuracy - 1.0),
            1e-9,
        );
        // Errors of e and −e in the two states leave an error of e·spread in each mixture.
        assert_exact(&solved["ratio"], 1.0 / spread);
    }
}

/// The largest distances between two beliefs, and two choices of a softmax, whose histories of `steps` steps end alike.
fn diameters_by_brute_force(model: &Model, target: &Policy, steps: usize, window: usize) -> [f64; 2] {
    let Policy::Softmax { weights, beta } = target else { panic!("the target is no softmax") };
    let (states, mut layer) = (model.states().len(), vec![(Vec::new(), model.initial())]);
    for _ in 0..steps {
        let mut next = Vec::new();
        for (history, belief) in &layer {
            for (action, seen) in
                (0..model.actions().len()).flat_map(|a| (0..model.observations().len()).map(move |o| (a, o)))
            {
                let mut after = vec![0.0; states];
                for (from, &(to, p)) in (0..states)
                    .flat_map(|s| model.transition_row(action, s).unwrap().iter().map(move |e| (s, e)))
                {
                    let emitted = model
                        .emission_row(action, to as usize)
                        .unwrap()
                        .iter()
                        .find(|e| e.0 as usize == seen);
                    after[to as usize] += belief[from] * p * emitted.map_or(0.0, |e| e.1);
                }
                let total: f64 = after.iter().sum();
                if total > 0.0 {
                    next.push((
                        [history.as_slice(), &[action, seen]].concat(),
                        after.iter().map(|p| p / total).collect(),
                    ));
                }
            }
        }
        layer = next;
    }
    let choice = |belief: &[f64]| {
        let odds =
            weights.iter().map(|row| (beta * row.iter().zip(belief).map(|(w, p)| w * p).sum::<f64>()).exp());
        odds.clone().map(|each| each / odds.clone().sum::<f64>()).collect::<Vec<_>>()
    };
    let l1 = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let mut bins = std::collections::BTreeMap::<&[usize], Vec<&[f64]>>::new();
    layer.iter().for_each(|(history, belief)| {
        bins.entry(&history[2 * (steps - window) + 1..]).or_default().push(belief)
    });
    let pairs = bins.values().flat_map(|bin| bin.iter().flat_map(move |a| bin.iter().map(move |b| (a, b))));
    pairs.fold([0.0; 2], |[beliefs, choices], (a, b)| {
        [l1(a, b).max(beliefs), l1(&choice(a), &choice(b)).max(choices)]
    })
}

#[test]
fn forgetting_is_bounded_from_the_side_that_it_says_at_any_budget() {
    let settings = json!({ "mixing": 0.4, "keep": 0.3, "epsilon": 0.01, "beta": 2, "accuracy": 0.8, "horizon": 2, "seed": 1 });
    for (name, steps) in [("maintenance", 5), ("B", 8), ("workshop", 6)] {
        let Preset { model, target, .. } = named(name);
        let truths: Vec<_> = (steps - 2..steps)
            .map(|window| (window, diameters_by_brute_force(&model, &target, steps, window)))
            .collect();
        for effort in [0.0002, 0.01, 1.0] {
            let subject = Subject {
                model: Some(&model),
                target: Some(target.clone()),
                effort: Some(effort),
                ..Subject::default()
            };
            let data: Value = serde_json::from_str(
                &figure("example-2", settings.clone(), subject, Progress::none()).unwrap(),
            )
            .unwrap();
            for (side, curve) in ["upper", "policy"].into_iter().enumerate() {
                assert!(
                    data[curve].as_array().unwrap().iter().all(|point| point["y"]["basis"] == "atMost"),
                    "{name}"
                );
                truths.iter().for_each(|(window, truth)| {
                    assert!(truth[side] <= number(&data[curve][window - 1]["y"]) + 1e-12, "{name}")
                });
            }
            (0..16).for_each(|at| {
                assert!(number(&data["lower"][at]["y"]) <= number(&data["upper"][at]["y"]) + 1e-12, "{name}")
            });
        }
    }
}
