//! Tests on exact moments: a log of every trajectory, each counted in proportion to its probability.

use crate::log::{Log, SecondSamples};
use crate::model::{Belief, Filter, Model};
use crate::occupancy::{ValueRequest, value};
use crate::ope::{Estimator, EvaluationInput, PreparedLog};
use crate::policy::Policy;
use crate::presets::preset_named;
use crate::runtime::Progress;
use crate::runtime::request::decode;
use serde_json::{Value, json};

/// So many episodes that no prior or shrinkage matters.
const EPISODES: f64 = 1e14;

/// One row, with the expected reward given the two observations around it, and then a second sample of the same.
#[derive(Clone, Copy)]
struct Row {
    observation: u32,
    action: u32,
    outcomes: [(u32, f64); 2],
}

struct Population {
    model: Model,
    log: Log,
    counts: Vec<f64>,
    discount: f64,
}

/// Each next observation, with its probability, the next belief, and the expected reward given that it is seen.
fn outcomes(model: &Model, belief: &Belief, action: u32) -> Vec<(u32, f64, Belief, f64)> {
    let mut filter = Filter::new(model);
    let with_reward = |(observation, probability, next)| {
        let paid = belief.iter().map(|&(state, mass)| {
            let likelihood = Filter::new(model).update(&mut vec![(state, 1.0)], action, observation);
            mass * likelihood * model.rewards(state)[action as usize]
        });
        (observation, probability, next, paid.sum::<f64>() / probability)
    };
    filter.successors(belief, action).into_iter().map(with_reward).collect()
}

impl Population {
    /// Under uniform behaviour. Each reward is averaged given the history up to the next observation, which is exact for
    /// any estimator that weighs it by nothing later.
    fn new(name: &str, horizon: usize, discount: f64, doubled: bool) -> Self {
        let model = preset_named(name).unwrap().model;
        let actions = model.actions().len() as u32;
        let mut paths: Vec<_> =
            Filter::new(&model).starts().into_iter().map(|start| (Vec::new(), start)).collect();
        for _ in 0..horizon {
            let mut longer = Vec::new();
            for ((rows, (observation, probability, belief)), action) in
                paths.iter().flat_map(|path| (0..actions).map(move |action| (path, action)))
            {
                let all = outcomes(&model, belief, action);
                for (first, second) in
                    all.iter().flat_map(|first| all.iter().map(move |second| (first, second)))
                {
                    let of_second = if doubled { second.1 } else { f64::from(first.0 == second.0) };
                    let row = Row {
                        observation: *observation,
                        action,
                        outcomes: [(first.0, first.3), (second.0, second.3)],
                    };
                    let probability = probability * first.1 * of_second / f64::from(actions);
                    if probability > 0.0 {
                        longer.push(([&rows[..], &[row]].concat(), (first.0, probability, first.2.clone())));
                    }
                }
            }
            paths = longer;
        }
        // Each comes twice in a row, so that both folds of a cross-fitted estimator are the whole population.
        let paths = || paths.iter().flat_map(|path| [path; 2]);
        let rows: Vec<Row> = paths().flat_map(|path| path.0.clone()).collect();
        let log = Log {
            observation_names: model.symbols().to_vec(),
            action_names: model.actions().to_vec(),
            starts: (0..=rows.len() as u32).step_by(horizon).collect(),
            terminated: vec![false; rows.len() / horizon],
            observation: rows.iter().map(|row| row.observation).collect(),
            action: rows.iter().map(|row| row.action).collect(),
            reward: rows.iter().map(|row| row.outcomes[0].1).collect(),
            behavior_probability: Some(vec![1.0 / f64::from(actions); rows.len()]),
            second_samples: doubled.then(|| SecondSamples {
                reward: rows.iter().map(|row| row.outcomes[1].1).collect(),
                next_observation: rows.iter().map(|row| row.outcomes[1].0).collect(),
                final_observation: paths().map(|path| path.1.0).collect(),
            }),
            ..Log::blank()
        };
        let counts = paths().map(|path| EPISODES * path.1.1).collect();
        Self { model, log, counts, discount }
    }

    fn estimate(&self, target: &Policy, estimator: &Value) -> f64 {
        let mut prepared = PreparedLog::new(&self.log, Some(&self.model)).unwrap();
        // Each path has a copy in each fold.
        prepared.ranks.sort_unstable();
        let input = EvaluationInput::new(&prepared, target, self.discount).unwrap();
        let fit = decode::<Estimator>(estimator.clone()).unwrap().fit(&input, Progress::none()).unwrap();
        let mut sums = vec![0.0; fit.moments()];
        self.counts
            .iter()
            .enumerate()
            .for_each(|(episode, &count)| fit.method.add(episode, count, &mut sums));
        fit.method.solve(&sums).unwrap().to_f64()
    }

    fn truth(&self, target: &Policy, infinite: bool) -> f64 {
        let horizon = (!infinite).then_some(self.log.horizon() as u32);
        let request =
            ValueRequest { discount: Some(self.discount), ..ValueRequest::new(target.clone(), horizon) };
        let truth = value(&self.model, &request, Progress::none()).unwrap();
        assert_eq!(truth.basis, crate::Basis::Exact);
        truth.to_f64()
    }

    fn bias(&self, target: &Policy, estimator: &Value) -> f64 {
        self.estimate(target, estimator) - self.truth(target, estimator["infinite"] == true)
    }

    #[track_caller]
    fn assert_consistent(&self, target: &Policy, estimators: Value) {
        for estimator in estimators.as_array().unwrap() {
            let bias = self.bias(target, estimator);
            assert!(bias.abs() < 1e-6, "{estimator} is off by {bias}");
        }
    }
}

fn target_of(name: &str) -> Policy {
    preset_named(name).unwrap().target
}

/// Its Q is linear in the belief.
fn blind_target() -> Policy {
    decode(json!({ "kind": "table", "rules": [], "otherwise": [0.85, 0.15] })).unwrap()
}

#[test]
fn the_baselines_are_exact_where_their_keys_lose_nothing() {
    let (history, fine) = (json!({ "kind": "history" }), json!({ "kind": "cover", "epsilon": 1e-9 }));
    let window = json!({ "kind": "window", "length": 4 });
    for (name, discount) in [("machine", 1.0), ("wear", 0.9), ("tiger", 0.95)] {
        let estimators = json!([
            { "kind": "is" }, { "kind": "wis" }, { "kind": "pdis" }, { "kind": "wpdis" },
            { "kind": "windowedIs", "window": 4 }, { "kind": "windowedIs", "window": 4, "weighted": false },
            { "kind": "fqe", "abstraction": history }, { "kind": "fqe", "abstraction": window },
            { "kind": "marginalizedIs", "abstraction": history }, { "kind": "marginalizedIs", "abstraction": window },
            { "kind": "doublyRobust", "abstraction": { "kind": "window", "length": 1 } },
            { "kind": "doublyRobust", "abstraction": { "kind": "cover", "epsilon": 0.5 }, "weighted": true },
        ]);
        Population::new(name, 4, discount, false).assert_consistent(&target_of(name), estimators);
    }
    // A belief is a sufficient key for a policy that acts on it.
    for name in ["machine", "tiger"] {
        let estimators = json!([
            { "kind": "fqe", "abstraction": fine }, { "kind": "fqe", "abstraction": fine, "pooled": false },
            { "kind": "marginalizedIs", "abstraction": fine },
        ]);
        Population::new(name, 4, 0.9, false).assert_consistent(&target_of(name), estimators);
    }
}

#[test]
fn fdvf_is_exact_on_wear_where_a_short_window_is_not() {
    let (wear, target) = (Population::new("wear", 6, 1.0, false), target_of("wear"));
    let estimators = json!([
        { "kind": "fdvf", "window": 1 }, { "kind": "fdvf", "window": 2 }, { "kind": "fdvf", "window": 1, "reach": 2 },
        { "kind": "fdvf", "window": 1, "truncated": true }, { "kind": "fdvf", "window": 1, "future": 2 },
    ]);
    wear.assert_consistent(&target, estimators);
    for biased in [
        json!({ "kind": "fqe", "abstraction": { "kind": "window", "length": 1 } }),
        json!({ "kind": "fqe", "abstraction": { "kind": "window", "length": 2 } }),
        json!({ "kind": "windowedIs", "window": 1 }),
        json!({ "kind": "fdvf", "window": 1, "reach": 0 }),
    ] {
        assert!(wear.bias(&target, &biased).abs() > 0.02, "{biased}");
    }
}

#[test]
fn fdvf_is_exact_on_tiger_which_never_forgets() {
    let rules = [("hear-left", [0.6, 0.1, 0.3]), ("hear-right", [0.6, 0.3, 0.1])]
        .map(|(heard, probabilities)| json!({ "window": [heard], "probabilities": probabilities }));
    let target = decode(json!({ "kind": "table", "rules": rules, "otherwise": [0.8, 0.1, 0.1] })).unwrap();
    let estimators = json!([{ "kind": "fdvf", "window": 1 }, { "kind": "fdvf", "window": 2 }]);
    Population::new("tiger", 5, 0.95, false).assert_consistent(&target, estimators);
}

#[test]
fn truncated_fdvf_finds_the_value_of_the_lifted_target() {
    let (drift, target) = (Population::new("drift", 6, 1.0, false), target_of("drift"));
    for length in 1..=3 {
        let lifted = drift.truth(&target.lifted(crate::Abstraction::Window { length }), false);
        let found = drift.estimate(&target, &json!({ "kind": "fdvf", "window": length, "truncated": true }));
        assert!((found - lifted).abs() < 1e-6, "{found} against {lifted}");
        assert!((lifted - drift.truth(&target, false)).abs() > 1e-3);
    }
}

#[test]
fn double_sampling_and_lstd_are_exact_where_the_features_hold_q() {
    let machine = Population::new("machine", 3, 0.9, true);
    for kind in ["doubleSampling", "lstd"] {
        let on_a_fine_cover = json!([
            { "kind": kind, "epsilon": 1e-9 }, { "kind": kind, "epsilon": 1e-9, "features": "bins" },
            { "kind": kind, "epsilon": 1e-9, "atCenters": true },
        ]);
        machine.assert_consistent(&target_of("machine"), on_a_fine_cover);
        let linear = json!([{ "kind": kind, "features": "linear" }, { "kind": kind, "features": "linear", "infinite": true }]);
        machine.assert_consistent(&blind_target(), linear);
    }
}

#[test]
fn one_sample_is_biased_even_where_the_features_hold_q() {
    let single = json!({ "kind": "singleSampling", "features": "linear", "infinite": true });
    assert!(Population::new("machine", 3, 0.9, true).bias(&blind_target(), &single).abs() > 0.1);
}

/// Equation 34 equates the abstract loss with the squared Bellman error of the abstract MDP. If it were, bins could drive it
/// to 0, at LSTD's solution. But both samples restart from one true belief, so it also holds the variance within each bin.
#[test]
fn the_abstract_loss_keeps_the_variance_within_a_bin() {
    let machine = Population::new("machine", 3, 0.9, true);
    let gap = |epsilon: f64| {
        let [double, lstd] = ["doubleSampling", "lstd"].map(|kind| {
            let estimator =
                json!({ "kind": kind, "epsilon": epsilon, "features": "bins", "atCenters": true });
            machine.estimate(&target_of("machine"), &estimator)
        });
        (double - lstd).abs()
    };
    assert!(gap(0.5) > 1e-3, "{}", gap(0.5));
    assert!(gap(1e-9) < 1e-6);
}
