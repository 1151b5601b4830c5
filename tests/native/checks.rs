//! For each check, a log that trips it.

use crate::support::{named, parse, window};
use crate::verdicts::{everywhere, judged, simulated, written};
use beliefcover::diagnostics::CheckCode;
use beliefcover::{
    Estimator, EvaluateRequest, Evaluation, Level, Log, Model, Policy, Progress, read_log, read_model,
};
use serde_json::{Value, json};

/// A number from 0 to 1 that looks random, for each row and each use.
pub fn chance(row: usize, stream: u64) -> f64 {
    let mix = |x: u64| (x ^ (x >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mix(mix(mix(row as u64 + 1) ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15))) >> 11) as f64
        / (1u64 << 53) as f64
}

fn coin(row: usize) -> u8 {
    u8::from(chance(row, 1) < 0.5)
}

pub fn read(header: &str, rows: usize, options: Value, row: impl Fn(usize) -> String) -> Log {
    let file = (0..rows).fold(header.to_owned(), |file, index| file + "\n" + &row(index));
    read_log(file.as_bytes(), &parse(options), Progress::none()).unwrap()
}

/// A fair coin between actions 0 and 1, with one more column.
fn trial(rows: usize, column: &str, options: Value, cell: impl Fn(usize) -> String) -> Log {
    let header = format!("action,reward,pscore,{column}");
    read(&header, rows, options, |i| format!("{},{:.3},0.5,{}", coin(i), chance(i, 2), cell(i)))
}

fn default_for(target: Policy) -> EvaluateRequest {
    EvaluateRequest::new(target, 1.0).with_estimators([Estimator::Pooled {}])
}

fn always_one(log: &Log) -> Evaluation {
    judged(log, None, default_for(everywhere(&[("1", 1.0)])))
}

#[track_caller]
fn assert_trips(found: &Evaluation, code: CheckCode, level: Level) {
    let checks = &found.estimates[0].checks;
    assert!(checks.iter().any(|check| check.code == code && check.level == level), "{checks:#?}");
    assert_eq!(found.verdict.level, level, "{checks:#?}");
    assert_eq!([found.value.is_some(), found.interval.is_some()], [level < Level::Unsupported; 2]);
}

#[test]
fn too_few_episodes_clusters_or_events() {
    let plain = |rows| trial(rows, "note", json!({}), |_| "x".into());
    assert_eq!(always_one(&plain(1000)).verdict.level, Level::Supported);
    assert_trips(&always_one(&plain(100)), CheckCode::EffectiveSampleSize, Level::Weak);
    assert_trips(&always_one(&plain(10)), CheckCode::EffectiveSampleSize, Level::Unsupported);
    for (sites, level) in [(12, Level::Weak), (3, Level::Unsupported)] {
        let log =
            trial(1000, "site", json!({ "columns": { "cluster": "site" } }), |i| (i % sites).to_string());
        assert_trips(&always_one(&log), CheckCode::Clusters, level);
    }
    let rare =
        written("action,reward,pscore", 2000, |i| format!("{},{},0.5", coin(i), u8::from(i % 200 == 0)));
    assert_trips(&always_one(&rare), CheckCode::RareRewards, Level::Weak);
}

#[test]
fn probabilities_that_do_not_fit_the_actions() {
    let log = written("action,reward,pscore", 2000, |i| format!("{},{},0.5", u8::from(i % 5 == 0), i % 7));
    assert_trips(&always_one(&log), CheckCode::ActionFrequencies, Level::Unsupported);
    let log = trial(2000, "target_prob", json!({}), |_| "0.7".into());
    let found = judged(&log, None, default_for(Policy::Column { name: "target_prob".into() }));
    assert_trips(&found, CheckCode::MeanWeight, Level::Unsupported);
}

#[test]
fn a_target_that_goes_where_the_logger_does_not() {
    let log = written("obs,action,reward,pscore", 1000, |i| match i % 2 {
        0 => format!("night,0,{},1", i % 3),
        _ => format!("day,{},{},0.5", coin(i), i % 3),
    });
    assert_trips(&always_one(&log), CheckCode::UnloggedActions, Level::Unsupported);
    let log = read("action,reward,age", 2000, json!({ "columns": { "covariates": ["age"] } }), |i| {
        let age = 100.0 * chance(i, 3);
        format!("{},{:.3},{age:.2}", coin(i) * u8::from(age < 60.0), chance(i, 2))
    });
    assert_trips(&always_one(&log), CheckCode::Positivity, Level::Unsupported);
}

#[test]
fn probabilities_that_must_be_estimated() {
    let with_towns = |towns: usize| {
        read("action,reward,town", 3000, json!({ "columns": { "covariates": ["town"] } }), |i| {
            format!("{},{:.3},t{}", coin(i), chance(i, 2), i % towns)
        })
    };
    assert_trips(&always_one(&with_towns(4)), CheckCode::EstimatedPropensities, Level::Weak);
    assert_trips(&always_one(&with_towns(300)), CheckCode::IgnoredCovariates, Level::Unsupported);
}

#[test]
fn episodes_that_are_lost_or_left_out() {
    let log = written("episode,action,reward,pscore,truncated", 3000, |i| {
        let (episode, is_short) = if i < 600 { (i, true) } else { (300 + i / 2, false) };
        format!("{episode},{},{:.3},0.5,{}", coin(i), chance(i, 2), u8::from(is_short))
    });
    assert_trips(&always_one(&log), CheckCode::Censoring, Level::Weak);
    let log = read("action,reward,pscore", 1000, json!({ "dropInvalid": true }), |i| {
        format!("{},{:.3},{}", coin(i), chance(i, 2), if i % 10 == 0 { 0.0 } else { 0.5 })
    });
    assert_trips(&always_one(&log), CheckCode::LeftOut, Level::Weak);
}

#[test]
fn a_target_or_a_model_that_does_not_fit_the_log() {
    let log = trial(1000, "obs", json!({}), |i| ["dry", "wet"][i % 2].into());
    let target = json!({ "kind": "table", "rules": [{ "window": ["dry"], "probabilities": { "1": 1 } }] });
    let partial = judged(&log, None, default_for(parse(target)));
    assert_trips(&partial, CheckCode::UnmatchedRows, Level::Unsupported);
    assert!(partial.value.is_none());

    let model = |actions: &str| -> Model {
        let names = format!("discount: 1 states: 2 actions: {actions} observations: dry wet");
        read_model(format!("{names} T: * identity O: * identity")).unwrap()
    };
    let log = |seen: [&str; 3], action: &dyn Fn(usize) -> String| {
        written("episode,obs,action,reward", 900, |i| {
            format!("{},{},{},{}", i / 3, seen[i % 3], action(i), i % 7)
        })
    };
    let changing = log(["none", "dry", "wet"], &|_| "stay".into());
    let found = judged(&changing, Some(&model("stay")), default_for(Policy::Uniform {}));
    assert_trips(&found, CheckCode::ImpossibleRows, Level::Weak);
    let numbered = log(["none", "dry", "dry"], &|_| "1".into());
    let found = judged(&numbered, Some(&model("stay go")), default_for(everywhere(&[("go", 1.0)])));
    assert_trips(&found, CheckCode::AmbiguousLabels, Level::Weak);
}

#[test]
fn an_assumption_about_memory_and_an_estimate_that_it_biases() {
    let (target, log) = (named("wear").target, simulated("wear", 1000, 20, 1));
    assert_trips(&judged(&log, None, default_for(target.clone())), CheckCode::Assumption, Level::Weak);
    let request = default_for(target).with_estimators([Estimator::fqe(Some(window(1)))]);
    assert_trips(&judged(&log, None, request), CheckCode::Agreement, Level::Unsupported);
}

#[test]
fn a_target_that_goes_far_from_a_small_log() {
    // A level rises by each dose and fades slowly. The logger seldom doses, and the target always does.
    let dose = |row: usize| u8::from(chance(row, 1) < 0.2);
    let log = read(
        "episode,level,action,reward,pscore",
        1600,
        json!({ "columns": { "covariates": ["level"] } }),
        |i| {
            let level = (i - i % 20..i).fold(0.0, |level, row| 0.9 * level + f64::from(dose(row)));
            let (reward, propensity) = (level + chance(i, 2), [0.8, 0.2][usize::from(dose(i))]);
            format!("{},{level:.3},{},{reward:.3},{propensity}", i / 20, dose(i))
        },
    );
    assert_trips(&always_one(&log), CheckCode::LongerMemory, Level::Unsupported);
}

#[test]
fn an_estimate_that_no_policy_could_earn() {
    let log =
        written("action,reward,pscore", 400, |i| format!("{},{},0.5", u8::from(i % 20 < 11), 100 + i % 2));
    let request = default_for(everywhere(&[("1", 1.0)])).with_estimators([Estimator::Is {}]);
    assert_trips(&judged(&log, None, request), CheckCode::PossibleReturns, Level::Unsupported);
}
