//! Logs whose answers were worked out in 60-digit arithmetic, read with every column guessed.

use crate::support::{assert_close, parse, public_data};
use beliefcover::{Evaluation, Level, Log, LogOptions, Progress, Quantity, evaluate, read_log};
use serde_json::{Map, Value, json};
use std::path::Path;

pub const FOLDER: &str = "tests/cases/logs";

pub fn cases(folder: &Path) -> Map<String, Value> {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    expected.get("cases").unwrap_or(&expected["logs"]).as_object().unwrap().clone()
}

pub fn read(folder: &Path, name: &str) -> Log {
    read_log(std::fs::read(folder.join(name)).unwrap(), &LogOptions::default(), Progress::none()).unwrap()
}

pub fn table(case: &Value) -> Option<Value> {
    let rules = case["target_table"].as_object()?.iter();
    let rules: Vec<_> = rules.map(|(seen, row)| json!({ "window": [seen], "probabilities": row })).collect();
    Some(json!({ "kind": "table", "rules": rules }))
}

fn column(name: &str) -> Value {
    json!({ "kind": "column", "name": name })
}

/// The four forms of importance sampling, checked against a case's exact figures to one part in 10⁹.
#[track_caller]
fn check(log: &Log, target: &Value, discount: &Value, exact: &Value) -> Evaluation {
    let four = ["is", "wis", "pdis", "wpdis"].map(|kind| json!({ "kind": kind }));
    let request = parse(json!({ "target": target, "discount": discount, "estimators": four }));
    let found = evaluate(log, None, &request, Progress::none()).unwrap();
    let log10 = |quantity: Option<Quantity>| quantity.filter(|found| found.sign == 1).unwrap().log10.unwrap();
    let estimates = found.estimates.iter().map(|estimate| log10(estimate.value));
    let figures = ["IS", "SNIS", "PDIS", "SNPDIS"].into_iter().zip(estimates).chain([
        ("behaviour_value", log10(Some(found.behavior_value))),
        ("mean_weight", log10(found.diagnostics.mean_weight)),
        ("ess", found.diagnostics.effective_sample_size.unwrap().log10()),
    ]);
    for (name, found) in figures {
        // A number too large for a double is given as text.
        let expected = match exact[name].as_str().and_then(|text| text.split_once("e+")) {
            Some((digits, power)) => digits.parse::<f64>().unwrap().log10() + power.parse::<f64>().unwrap(),
            None => exact[name].as_f64().unwrap().log10(),
        };
        assert!((found - expected).abs() < 4e-10, "{name} is 10^{found}, not 10^{expected}");
    }
    found
}

/// Checks the target as a column, and as a table where the case has one.
fn check_case(folder: &Path, name: &str) -> (Log, Evaluation) {
    let (case, log) = (&cases(folder)[name], read(folder, name));
    let found = check(&log, &column("target_prob"), &case["discount"], &case["exact"]);
    if let Some(table) = table(case) {
        assert_eq!(check(&log, &table, &case["discount"], &case["exact"]).verdict.level, found.verdict.level);
    }
    (log, found)
}

#[test]
fn weights_past_the_range_of_a_double_give_finite_ratios_and_no_nan() {
    let (log, found) = check_case(FOLDER.as_ref(), "long_episodes.csv");
    let in_range: Vec<bool> =
        found.estimates.iter().map(|estimate| estimate.value.unwrap().value.is_some()).collect();
    assert_eq!(in_range, [false, true, false, true]);
    assert!(!format!("{found:?}").contains("NaN"));
    let same = &cases(FOLDER.as_ref())["long_episodes.csv"]["with_target_same"]["exact"];
    check(&log, &column("target_same"), &json!(1), same);
}

#[test]
fn episodes_that_have_ended_stay_in_every_denominator() {
    check_case(FOLDER.as_ref(), "unequal_lengths.csv");
}

#[test]
fn shuffled_rows_with_long_ids_are_put_in_order_and_that_is_said() {
    let (log, _) = check_case(FOLDER.as_ref(), "unsorted_rows.csv");
    assert_eq!((log.episodes(), log.horizon(), log.rows()), (4, 12, 48));
    assert_eq!(log.warnings(), ["The rows were grouped by episode and sorted by \"step\"."]);
}

#[test]
fn a_probability_of_zero_is_refused_by_place_unless_its_episode_is_left_out() {
    let (folder, name) = (Path::new(FOLDER), "zero_propensity.csv");
    let (case, file) = (&cases(folder)[name], std::fs::read(folder.join(name)).unwrap());
    let error = read_log(&file, &LogOptions::default(), Progress::none()).unwrap_err();
    assert_eq!(error.line, Some(5));
    assert!(
        ["\"behaviour_prob\"", "episode 1", "step 1"].iter().all(|part| error.message.contains(part)),
        "{error}"
    );

    let log = read_log(&file, &LogOptions::default().with_drop_invalid(true), Progress::none()).unwrap();
    assert!(log.warnings()[0].contains("left out 1 of the 3 episodes"));
    check(&log, &column("target_prob"), &case["discount"], &case["if_episode_1_is_dropped"]);
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn public_logs_get_their_exact_values_and_the_verdict_that_they_deserve() {
    let folder = public_data("logs");
    let cases = cases(&folder);
    assert_eq!(cases.len(), 5);
    for (name, case) in &cases {
        let (_, found) = check_case(&folder, name);
        let expected = match name.as_str() {
            "sim_equal_length.csv" | "sim_unequal_length.csv" => Level::Supported,
            "sim_few_long.csv" => Level::Unsupported,
            // A few dozen clicks carry each of the real logs.
            _ => Level::Weak,
        };
        assert_eq!(found.log_verdict.level, expected, "{name}");
        assert_eq!(found.headline.is_none(), expected == Level::Unsupported);
        // Every interval that is given holds the truth, or is near the rate that the target had when it was run.
        let measured = &case["on_policy_reference"];
        let truth = case["true_value"]["target"].as_f64().or(measured["value"].as_f64()).unwrap();
        let slack = 2.0 * measured["standard_error"].as_f64().unwrap_or(0.0);
        for [low, high] in found.estimates.iter().filter_map(|estimate| estimate.interval) {
            assert_close(truth, (low + high) / 2.0, (high - low) / 2.0 + slack);
        }
    }
}
