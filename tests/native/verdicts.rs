//! Verdicts, intervals and advice, on logs that are built to have one fault each.

use crate::support::{assert_close, named, window};
use beliefcover::diagnostics::{CheckCode, Remedy};
use beliefcover::estimates::{BellmanOptions, Features};
use beliefcover::policies::Rule;
use beliefcover::{
    Abstraction, Estimator, EvaluateRequest, Evaluation, Level, Log, LogColumns, LogOptions, Model, Policy,
    Probabilities, Progress, SimulateRequest, ValueRequest, evaluate, read_log, simulate, value,
};

pub const AUTOMATIC_COVER: Abstraction = Abstraction::Cover { centers: None, epsilon: None };

pub fn simulated(name: &str, episodes: u32, horizon: u32, seed: u32) -> Log {
    let preset = named(name);
    let request = SimulateRequest::new(preset.behavior, episodes, horizon).with_seed(seed);
    simulate(&preset.model, &request, Progress::none()).unwrap()
}

pub fn true_value(name: &str, horizon: u32) -> f64 {
    let preset = named(name);
    let request = ValueRequest::new(preset.target, Some(horizon)).with_discount(1.0);
    value(&preset.model, &request, Progress::none()).unwrap().to_f64()
}

/// With a discount of 1, and weighted per-decision IS alone.
pub fn wpdis(target: &Policy) -> EvaluateRequest {
    EvaluateRequest::new(target.clone(), 1.0).with_estimators([Estimator::Wpdis {}])
}

pub fn judged(log: &Log, model: Option<&Model>, request: EvaluateRequest) -> Evaluation {
    evaluate(log, model, &request, Progress::none()).unwrap()
}

const UNIFORM: Policy = Policy::Uniform {};

fn by_name(probabilities: &[(&str, f64)]) -> Probabilities {
    Probabilities::ByName(probabilities.iter().map(|&(action, p)| (action.to_owned(), p)).collect())
}

pub fn everywhere(probabilities: &[(&str, f64)]) -> Policy {
    Policy::Table { rules: Vec::new(), otherwise: Some(by_name(probabilities)) }
}

/// A target for wear, by its probability of pushing after a smooth sound and after the other.
fn pushing(smooth: f64, other: f64) -> Policy {
    let row = |push: f64| by_name(&[("push", push), ("tend", 1.0 - push)]);
    Policy::Table { rules: vec![Rule::new(vec!["smooth".into()], row(smooth))], otherwise: Some(row(other)) }
}

pub fn lstd(features: Features, infinite: bool) -> Estimator {
    let mut options = BellmanOptions::default();
    (options.features, options.infinite) = (Some(features), Some(infinite));
    Estimator::Lstd(options)
}

pub fn written(header: &str, rows: usize, row: impl Fn(usize) -> String) -> Log {
    let file = (0..rows).fold(header.to_owned(), |file, index| file + "\n" + &row(index));
    read_log(file.as_bytes(), &LogOptions::default(), Progress::none()).unwrap()
}

fn says(reasons: &[String], words: &str) -> bool {
    reasons.iter().any(|reason| reason.contains(words))
}

fn column() -> EvaluateRequest {
    wpdis(&Policy::Column { name: "target_prob".into() })
}

#[test]
fn a_mean_weight_far_from_one_is_never_supported_however_large_the_effective_sample() {
    use Level::*;
    for (weight, level) in
        [(0.3, Unsupported), (0.9, Unsupported), (1.0, Supported), (1.3, Unsupported), (3.0, Unsupported)]
    {
        let log = written("action,reward,pscore,target_prob", 5000, |i| {
            format!("{},{},0.25,{}", i % 4, i % 7, weight / 4.0)
        });
        let found = judged(&log, None, column());
        assert_close(found.diagnostics.effective_sample_size.unwrap(), 5000.0, 1e-6);
        assert_eq!(found.verdict.level, level, "{weight}");
        assert_eq!(found.estimates[0].interval.is_some(), level == Supported);
    }
}

#[test]
fn an_interval_for_the_loggers_own_policy_is_the_textbook_one() {
    for episodes in [400, 30_000] {
        let log = simulated("machine", episodes, 3, 1);
        let found = judged(&log, None, wpdis(&UNIFORM));
        let ([low, high], mean) = (found.estimates[0].interval.unwrap(), found.behavior_value);
        assert_close((high - low) / 2.0 / mean.standard_error.unwrap(), 1.96, 0.25);
        // Paired, a policy differs from itself by nothing at all.
        let [low, high] = found.headline.unwrap().difference.unwrap().interval.unwrap();
        assert!(low.abs() < 1e-9 && high.abs() < 1e-9);
    }
}

#[test]
fn supported_intervals_hold_the_truth_and_the_true_difference() {
    let (wear, truth) = (named("wear"), true_value("wear", 3));
    let logger = value(&wear.model, &ValueRequest::new(wear.behavior.clone(), Some(3)), Progress::none());
    let (gain, mut held) = (truth - logger.unwrap().to_f64(), [0, 0]);
    for seed in 0..100 {
        let found = judged(&simulated("wear", 1500, 3, seed), None, wpdis(&wear.target).with_seed(seed));
        assert_eq!(found.verdict.level, Level::Supported);
        let intervals = [found.estimates[0].interval, found.headline.unwrap().difference.unwrap().interval];
        for ((held, interval), truth) in held.iter_mut().zip(intervals).zip([truth, gain]) {
            *held += usize::from(interval.is_some_and(|[low, high]| low <= truth && truth <= high));
        }
    }
    assert!(held.iter().all(|held| (90..100).contains(held)), "{held:?}");
}

#[test]
fn actions_that_were_never_logged_are_named_with_their_place() {
    // After "night" the logger always waits, and the target calls 60% of the time.
    let log = written("obs,action,reward,pscore,target_prob", 1000, |i| match i % 4 {
        0 | 1 => format!("night,wait,{},1,0.4", i % 3),
        2 => format!("day,wait,{},0.5,0.4", i % 3),
        _ => format!("day,call,{},0.5,0.6", i % 3),
    });
    let table = everywhere(&[("wait", 0.4), ("call", 0.6)]);
    for (request, words) in
        [(wpdis(&table), "\"call\" after \"night\" (60%"), (column(), "\"call\" after \"night\" (60%")]
    {
        let found = judged(&log, None, request);
        assert_close(found.diagnostics.unlogged.mass.unwrap().to_f64(), 0.3, 1e-9);
        assert_eq!(found.verdict.level, Level::Unsupported);
        assert!(says(&found.verdict.reasons, words), "{:?}", found.verdict);
        assert_eq!(found.advice[0].remedy, Remedy::OtherLogging);
    }
    let stranger = everywhere(&[("wait", 0.5), ("visit", 0.5)]);
    let found = judged(&log, None, EvaluateRequest::new(stranger, 1.0));
    assert!(says(&found.verdict.reasons, "\"visit\", which is logged nowhere") && found.headline.is_none());
}

#[test]
fn observations_seen_once_are_not_taken_for_missing_actions() {
    let log = written("obs,action,reward,pscore", 1000, |i| format!("user{i},{},{},0.25", i % 4, i % 7));
    assert_eq!(judged(&log, None, wpdis(&UNIFORM)).verdict.level, Level::Supported);
}

#[test]
fn rare_rewards_are_weak_and_none_at_all_have_no_interval() {
    for (every, level, interval) in
        [(10, Level::Supported, true), (200, Level::Weak, true), (9999, Level::Unsupported, false)]
    {
        let log = written("action,click,pscore,target_prob", 2000, |i| {
            format!("{},{},0.5,0.5", i % 2, u8::from(i % every == every - 1))
        });
        let found = judged(&log, None, column());
        assert_eq!((found.verdict.level, found.estimates[0].interval.is_some()), (level, interval));
    }
}

/// A blend of the ladder's rungs would miss in half of these logs.
#[test]
fn a_few_events_in_long_episodes_are_not_trusted_to_test_the_ladder() {
    let request = EvaluateRequest::new(named("tree").target, 1.0).with_estimators([Estimator::Pooled {}]);
    let found = (1..=60).map(|seed| judged(&simulated("tree", 50, 10, seed), None, request.clone()));
    let found: Vec<Evaluation> = found.filter(|one| one.interval.is_some()).collect();
    for one in found.iter().filter(|one| one.diagnostics.effective_events < 5.0) {
        let chosen = Vec::from_iter(one.ladder.iter().filter(|rung| rung.chosen));
        assert!(chosen.len() == 1 && chosen[0].name != "their blend", "{chosen:?}");
    }
    let (intervals, truth) =
        (Vec::from_iter(found.iter().filter_map(|one| one.interval)), true_value("tree", 10));
    let missed = intervals.iter().filter(|&&[low, high]| !(low..=high).contains(&truth)).count();
    assert!(intervals.len() >= 20 && 10 * missed <= intervals.len(), "{missed} of {}", intervals.len());
}

#[test]
fn following_the_advice_makes_a_log_supported() {
    let (wear, log) = (named("wear"), simulated("wear", 1000, 9, 1));
    let found = judged(&log, None, wpdis(&wear.target));
    assert_ne!(found.verdict.level, Level::Supported);
    let amount =
        |remedy| found.advice.iter().find(|one| one.remedy == remedy).unwrap().amount.unwrap().to_f64();
    let level = |log: &Log, request| judged(log, None, request).verdict.level;

    let horizon = amount(Remedy::ShorterHorizon) as u32;
    let shorter = judged(&log, None, wpdis(&wear.target).with_horizon(horizon));
    assert_eq!(shorter.verdict.level, Level::Supported);
    assert_close(shorter.estimates[0].value.unwrap().to_f64(), true_value("wear", horizon), 0.2);

    let blend = |push: f64| 0.5 + amount(Remedy::NearerTarget) * (push - 0.5);
    assert_eq!(level(&log, wpdis(&pushing(blend(0.2), blend(0.05)))), Level::Supported);

    let more = simulated("wear", amount(Remedy::MoreEpisodes) as u32, 9, 1);
    assert_eq!(level(&more, wpdis(&wear.target)), Level::Supported);
}

#[test]
fn a_cover_rescues_a_long_log_and_a_window_that_is_too_short_loses_its_interval() {
    let (wear, log) = (named("wear"), simulated("wear", 1000, 20, 1));
    let estimators =
        [Estimator::Wpdis {}, Estimator::fqe(Some(window(1))), Estimator::fqe(Some(AUTOMATIC_COVER))];
    let found = judged(&log, Some(&wear.model), wpdis(&wear.target).with_estimators(estimators));
    let [weighted, window, cover] = &found.estimates[..] else { panic!() };
    assert_eq!([found.log_verdict.level, weighted.verdict.level], [Level::Unsupported; 2]);
    assert!(weighted.interval.is_none() && weighted.value.unwrap().standard_error.is_none());
    assert!(
        window.interval.is_none()
            && window.noise.is_some()
            && window.checks.iter().any(|check| check.code == CheckCode::Agreement)
    );
    assert!(cover.verdict.level == Level::Weak && cover.assumption.is_some());
    let [low, high] = cover.interval.unwrap();
    assert!((low..high).contains(&true_value("wear", 20)));
    assert_eq!(found.headline.unwrap().index, 2);
}

#[test]
fn an_infinite_sum_is_not_compared_with_sums_over_the_logged_steps() {
    let machine = named("machine");
    let request = EvaluateRequest::new(UNIFORM, 0.9).with_estimators([lstd(Features::Linear, true)]);
    let found = judged(&simulated("machine", 2000, 4, 1), Some(&machine.model), request);
    let truth = value(&machine.model, &ValueRequest::new(UNIFORM, None).with_discount(0.9), Progress::none());
    let [low, high] = found.estimates[0].interval.expect("the log has nothing against it");
    assert!((low..high).contains(&truth.unwrap().to_f64()), "{low} to {high}");
    assert_eq!(found.headline.unwrap().difference, None);
}

#[test]
fn a_model_that_rules_out_the_log_is_reported_whatever_the_features() {
    let model = "discount: 1 states: 2 actions: stay observations: dry wet T: stay identity O: stay identity";
    let model = beliefcover::read_model(model).unwrap();
    let log = written("episode,obs,action,reward", 300, |i| {
        format!("{},{},stay,{}", i / 3, ["none", "dry", "wet"][i % 3], i % 2)
    });
    for features in [Features::Tents, Features::Linear] {
        let found = judged(&log, Some(&model), wpdis(&UNIFORM).with_estimators([lstd(features, false)]));
        assert_eq!(found.verdict.level, Level::Weak);
        assert!(
            says(&found.estimates[0].verdict.reasons, "rules out what was seen in 100 rows"),
            "{features:?}"
        );
    }
}

#[test]
fn a_reward_that_comes_only_at_the_end_refutes_pooling_the_steps() {
    let log = written("episode,action,reward,pscore", 3000, |i| {
        format!("{},{},{},0.5", i / 6, i * i / 7 % 2, (i % 6 / 5) * (i % 5))
    });
    let found = judged(&log, None, wpdis(&UNIFORM).with_estimators([Estimator::fqe(Some(window(1)))]));
    assert!(
        found.estimates[0].interval.is_none()
            && says(&found.estimates[0].verdict.reasons, "from the default estimate")
    );
}

#[test]
fn missing_behaviour_probabilities_are_estimated_and_that_is_said() {
    let file = beliefcover::write_log(&simulated("wear", 3000, 3, 1)).unwrap().text;
    let options = LogOptions::default().with_columns(LogColumns::default().without_behavior_probability());
    let log = read_log(file.as_bytes(), &options, Progress::none()).unwrap();
    let found = judged(&log, None, EvaluateRequest::new(pushing(0.2, 0.05), 1.0));
    assert!(found.verdict.level == Level::Weak && says(&found.verdict.reasons, "are estimated from"));
    assert_close(found.value.unwrap().to_f64(), true_value("wear", 3), 0.1);
}

#[test]
fn a_steep_discount_leaves_per_decision_estimates_an_interval_where_whole_episodes_have_none() {
    let request = EvaluateRequest::new(named("wear").target, 0.3)
        .with_estimators([Estimator::Wis {}, Estimator::Wpdis {}]);
    let found = judged(&simulated("wear", 2000, 30, 1), None, request);
    assert!(found.estimates[0].interval.is_none() && found.estimates[1].interval.is_some());
}

#[test]
fn a_higher_level_widens_the_interval_as_the_normal_table_says() {
    let log = simulated("machine", 3000, 2, 1);
    let [narrow, wide] = [0.8, 0.99].map(|level| {
        let [low, high] = judged(&log, None, wpdis(&UNIFORM).with_level(level)).interval.unwrap();
        high - low
    });
    assert_close(wide / narrow, 2.5758 / 1.2816, 0.01);
}

#[test]
fn the_smallest_and_strangest_logs_get_a_verdict_and_no_nan() {
    let never = everywhere(&[("other", 1.0)]);
    for (rows, propensity, reward) in
        [(1, 1.0, 0.0), (2, 1e-199, 1e100), (60, 1e-150, -1e100), (400, 0.5, 1e-300)]
    {
        let log = written("episode,action,reward,pscore", rows, |i| {
            format!("{},{},{:e},{propensity:e}", i / 3, i % 2, reward * (i % 2) as f64)
        });
        for target in [&UNIFORM, &never] {
            let found = judged(&log, None, EvaluateRequest::new(target.clone(), 1.0));
            let text = format!("{found:?}");
            assert!(
                !found.verdict.reasons.is_empty() && !text.contains("NaN") && !text.contains("(inf"),
                "{text}"
            );
        }
    }
}
