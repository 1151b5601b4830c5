//! Tests on simulated logs: accuracy, automatic choices, and poor data.

use crate::abstraction::Abstraction;
use crate::log::Log;
use crate::ope::{Estimator, EstimatorDetails, EvaluationInput, PreparedLog};
use crate::presets::{Preset, Ring, preset_named};
use crate::runtime::Progress;
use crate::runtime::request::decode;
use crate::simulation::simulate;
use serde_json::{Value, json};

#[derive(Debug)]
struct Found {
    value: f64,
    details: EstimatorDetails,
}

fn named(name: &str) -> Preset {
    preset_named(name).unwrap()
}

fn draw(preset: &Preset, policy: &Value, episodes: u32, horizon: u32, seed: u32) -> Log {
    let request = json!({ "policy": policy, "episodes": episodes, "horizon": horizon, "seed": seed, "doubleSample": true });
    simulate(&preset.model, &decode(request).unwrap(), Progress::none()).unwrap()
}

fn uniform(preset: &Preset, episodes: u32, horizon: u32, seed: u32) -> Log {
    draw(preset, &json!({ "kind": "uniform" }), episodes, horizon, seed)
}

fn run(preset: &Preset, log: &Log, discount: f64, estimator: Value) -> Found {
    let prepared = PreparedLog::new(log, Some(&preset.model)).unwrap();
    let input = EvaluationInput::new(&prepared, &preset.target, discount).unwrap();
    let fit = decode::<Estimator>(estimator).unwrap().fit(&input, Progress::none()).unwrap();
    Found { value: fit.value.to_f64(), details: fit.details }
}

/// The root mean square error of the infinite sum on machine, whose truth was computed independently.
fn error_on_machine(episodes: u32, mut estimator: Value) -> f64 {
    let machine = named("machine");
    estimator["infinite"] = true.into();
    let error =
        |seed| run(&machine, &uniform(&machine, episodes, 20, seed), 0.9, estimator.clone()).value - 6.435388;
    ((1..=20).map(|seed| error(seed).powi(2)).sum::<f64>() / 20.0).sqrt()
}

/// Those whose estimates are averages of rewards, or are held to the range of returns.
fn bounded_estimators() -> Vec<Value> {
    let mut all = vec![json!({ "kind": "wis" }), json!({ "kind": "wpdis" }), json!({ "kind": "windowedIs" })];
    for abstraction in
        [json!({ "kind": "history" }), json!({ "kind": "window", "length": 3 }), json!({ "kind": "cover" })]
    {
        all.extend(["fqe", "marginalizedIs"].map(|kind| json!({ "kind": kind, "abstraction": abstraction })));
    }
    for features in ["tents", "bins", "linear"] {
        for kind in ["doubleSampling", "lstd", "singleSampling"] {
            all.push(json!({ "kind": kind, "features": features, "epsilon": 0.1 }));
        }
    }
    all.extend([
        json!({ "kind": "fqe", "backoff": 20 }),
        json!({ "kind": "doubleSampling", "atCenters": true, "penalty": 1 }),
        json!({ "kind": "fdvf" }),
        json!({ "kind": "fdvf", "window": 4, "truncated": true }),
        json!({ "kind": "fdvf", "window": 2, "future": 2, "reach": 2, "pooled": false }),
        json!({ "kind": "fdvf", "window": 2, "shrinkage": 0 }),
    ]);
    all
}

/// Every estimate is a return that the rewards allow, and only FDVF without shrinkage had to be moved there.
#[track_caller]
fn assert_tame(preset: &Preset, log: &Log, [low, high]: [f64; 2]) {
    let steps = log.horizon() as f64;
    for estimator in bounded_estimators() {
        let found = run(preset, log, 1.0, estimator.clone());
        assert!((low * steps - 1e-9..=high * steps + 1e-9).contains(&found.value), "{estimator}: {found:?}");
        assert!(!found.details.clipped || estimator["shrinkage"] == 0, "{estimator}: {found:?}");
    }
    for kind in ["is", "pdis", "doublyRobust"].iter().take(1 + log.episodes()) {
        assert!(run(preset, log, 1.0, json!({ "kind": kind })).value.is_finite(), "{kind}");
    }
}

#[test]
fn ten_episodes_give_no_wild_value() {
    for (name, range) in
        [("machine", [0.0, 1.0]), ("drift", [0.0, 1.0]), ("wear", [0.0, 1.0]), ("tiger", [-100.0, 10.0])]
    {
        let preset = named(name);
        (1..=5).for_each(|seed| assert_tame(&preset, &uniform(&preset, 10, 12, seed), range));
    }
}

#[test]
fn one_episode_or_one_step_gives_no_wild_value() {
    let machine = named("machine");
    for (episodes, horizon) in [(1, 1), (1, 30), (30, 1), (2, 2)] {
        assert_tame(&machine, &uniform(&machine, episodes, horizon, 1), [0.0, 1.0]);
    }
}

#[test]
fn an_action_never_logged_gives_no_wild_value_and_is_reported() {
    let machine = named("machine");
    let log = draw(&machine, &json!({ "kind": "table", "rules": [], "otherwise": [1, 0] }), 200, 12, 1);
    assert_tame(&machine, &log, [0.0, 1.0]);
    for kind in ["fqe", "fdvf", "doubleSampling"] {
        assert!(run(&machine, &log, 1.0, json!({ "kind": kind })).details.unvisited_mass.unwrap() > 0.3);
    }
}

#[test]
fn a_singular_system_gives_no_wild_value() {
    // Every belief is the same, and the states of a block can't be told apart, so the features are collinear.
    let blind = json!({ "name": "ring", "blocks": 2, "states": 6, "mixing": 1, "accuracy": 0.5 });
    let ring = crate::preset(&decode(blind).unwrap()).unwrap();
    let log = uniform(&ring, 500, 10, 1);
    assert_tame(&ring, &log, [0.0, 1.0]);
    for estimator in
        [json!({ "kind": "doubleSampling", "features": "linear" }), json!({ "kind": "fdvf", "window": 1 })]
    {
        assert!((run(&ring, &log, 1.0, estimator).value - 5.0).abs() < 0.3);
    }
}

#[test]
fn double_sampling_finds_the_infinite_sum_where_one_sample_does_not() {
    let tents = |kind| json!({ "kind": kind, "epsilon": 0.1 });
    assert!(error_on_machine(200, tents("doubleSampling")) < 1.5 * 0.135);
    assert!(error_on_machine(2000, tents("doubleSampling")) < 1.5 * 0.047);
    assert!(error_on_machine(200, tents("singleSampling")) > 0.3);
}

#[test]
fn the_guard_lets_the_printed_loss_stand_only_on_ample_data() {
    let machine = named("machine");
    let guard = |episodes, epsilon| {
        let estimator = json!({ "kind": "doubleSampling", "epsilon": epsilon, "infinite": true });
        run(&machine, &uniform(&machine, episodes, 20, 1), 0.9, estimator).details.guard.unwrap()
    };
    assert!(guard(5, 0.05) < 1.0);
    assert_eq!(guard(2000, 0.2), 1.0);
}

#[test]
fn the_abstract_algorithm_stays_near_the_real_one() {
    let machine = named("machine");
    let log = uniform(&machine, 2000, 20, 1);
    let gap = |epsilon| {
        let [real, binned] = [false, true].map(|at_centers| {
            let estimator = json!({ "kind": "doubleSampling", "epsilon": epsilon, "features": "bins", "infinite": true, "atCenters": at_centers });
            run(&machine, &log, 0.9, estimator).value
        });
        (real - binned).abs()
    };
    assert!(gap(0.05) < 0.01 && gap(0.05) < gap(0.7), "{} and {}", gap(0.05), gap(0.7));
}

#[test]
fn the_stability_penalty_lowers_the_stability_score() {
    let machine = named("machine");
    let log = uniform(&machine, 20, 20, 1);
    for infinite in [true, false] {
        let scores = [0.0, 1.0, 100.0].map(|penalty| {
            let estimator =
                json!({ "kind": "doubleSampling", "epsilon": 0.1, "infinite": infinite, "penalty": penalty });
            run(&machine, &log, 0.9, estimator).details.stability.unwrap()
        });
        assert!(scores[0] > scores[1] && scores[1] > scores[2], "{scores:?}");
    }
}

#[test]
fn more_data_chooses_a_longer_window_and_a_finer_cover() {
    let drift = named("drift");
    let [few, many] = [20, 2000].map(|episodes| uniform(&drift, episodes, 20, 1));
    for kind in ["fqe", "fdvf", "windowedIs"] {
        let length = |log| match run(&drift, log, 1.0, json!({ "kind": kind })).details.abstraction {
            Some(Abstraction::Window { length }) => length,
            other => panic!("{other:?}"),
        };
        assert!(length(&few) < length(&many), "{kind}");
    }
    for estimator in
        [json!({ "kind": "fqe", "abstraction": { "kind": "cover" } }), json!({ "kind": "doubleSampling" })]
    {
        let radius = |log| run(&drift, log, 1.0, estimator.clone()).details.epsilon.unwrap();
        assert!(radius(&few) > radius(&many), "{estimator}");
    }
}

#[test]
fn fdvf_shrinks_harder_where_its_backups_would_diverge() {
    let ring = Ring { blocks: 6, states: 6, mixing: [0.02; 2], accuracy: 0.9 };
    let ring =
        Preset { model: ring.model().unwrap(), target: ring.softmax(10.0), behavior: Default::default() };
    let log = uniform(&ring, 10, 60, 1);
    assert!(run(&ring, &log, 1.0, json!({ "kind": "fdvf", "window": 1, "shrinkage": 10 })).details.clipped);
    let guarded = run(&ring, &log, 1.0, json!({ "kind": "fdvf", "window": 1 }));
    // The true value is about 52.6, and no return is above 60.
    assert!(guarded.details.shrinkage > Some(10.0) && (guarded.value - 52.6).abs() < 5.0, "{guarded:?}");
}

#[test]
fn double_sampling_on_bins_reports_the_coverage_that_fqe_does() {
    let machine = named("machine");
    let log = uniform(&machine, 2000, 20, 1);
    let [fqe, double] = [
        json!({ "kind": "fqe", "abstraction": { "kind": "cover", "epsilon": 0.3 } }),
        json!({ "kind": "doubleSampling", "epsilon": 0.3, "features": "bins" }),
    ]
    .map(|estimator| run(&machine, &log, 1.0, estimator).details.coverage.unwrap());
    assert!(fqe > 1.3 && (double / fqe - 1.0).abs() < 0.03, "{fqe} and {double}");
}
