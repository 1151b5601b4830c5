//! What coverage means: importance weights multiply until a few episodes carry them all, and pooling evens them out.

use super::Subject;
use super::projection::{BeliefPlane, Projection};
use crate::abstraction::{Bins, check_epsilon};
use crate::coverage::Comparison;
use crate::error::{Error, Result, in_range};
use crate::model::{Belief, Model};
use crate::numeric::Rng;
use crate::policy::{AlphaVector, Memory, Policy, Tracker};
use crate::presets::{Ring, Workshop};
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::{Episode, Reachable, compile_on};
use serde::{Deserialize, Serialize};

/// The share of the total weight that the episodes which matter carry between them.
const NEARLY_ALL: f64 = 0.9;
/// The balls cover the beliefs of this many steps, which can all be listed. Later beliefs go to the nearest centre.
const COVERED_STEPS: usize = 5;
/// Work for each step of the grid that finds the balls' weights: enough for every cell of its widest triangle.
const GRID_WORK: f64 = 8e5;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum WeightsModel {
    #[serde(rename = "workshop")]
    Workshop,
    A,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsSettings {
    model: WeightsModel,
    /// The number of actions, and so of ratios in each weight.
    horizon: u32,
    /// The probability that the target takes its preferred action. The behaviour policy tosses a coin.
    lean: f64,
    episodes: u32,
    seed: u32,
    /// Whether to pool the episodes in balls, and their radius.
    pool: bool,
    epsilon: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsEpisode {
    /// Its position in the log.
    index: usize,
    /// log₁₀ of its weight, after 0, 1, … steps.
    #[serde(skip)]
    path: Vec<f64>,
    /// Its weight over the log's mean weight, after 0, 1, … steps.
    relative: Vec<f32>,
    weight: Quantity,
    share: f64,
    #[serde(skip)]
    belief: Belief,
}

/// How evenly a log's weight is spread.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct WeightsSpread {
    /// How many of the heaviest episodes it takes to carry 90% of the weight.
    carriers: usize,
    /// (Σ w)² / Σ w².
    effective_size: Quantity,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsBall {
    position: [f64; 2],
    /// d_e/d_b of the ball: the mean weight of all the histories that end in it, in this log or not.
    weight: Option<Quantity>,
    /// That weight over the mean of the log's pooled weights.
    relative: f64,
    /// The log's episodes that end in it, as indices into `episodes`.
    members: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsPool {
    plane: BeliefPlane,
    balls: Vec<WeightsBall>,
    spread: WeightsSpread,
    /// The largest weight of any ball.
    largest: Quantity,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct WeightsData {
    /// Heaviest first.
    episodes: Vec<WeightsEpisode>,
    /// After 0, 1, … steps.
    spread: Vec<WeightsSpread>,
    /// μ for the action that the target prefers, and for the other.
    factors: [Quantity; 2],
    /// The largest weight that any episode could have.
    largest: Quantity,
    /// The mean square of the weight, over all possible episodes.
    second_moment: Quantity,
    pool: Option<WeightsPool>,
}

fn spread(mut weights: Vec<f64>) -> WeightsSpread {
    weights.sort_unstable_by(f64::total_cmp);
    weights.reverse();
    let total: f64 = weights.iter().sum();
    let carried = weights.iter().scan(0.0, |sum, weight| {
        *sum += weight / total;
        Some(*sum)
    });
    WeightsSpread {
        carriers: 1 + carried.take_while(|&share| share < NEARLY_ALL - 1e-12).count(),
        effective_size: Quantity::exact(total * total / weights.iter().map(|w| w * w).sum::<f64>()),
    }
}

/// On the machine, the target prefers to run it just when it is more likely good than not.
fn model_and_target(choice: WeightsModel, lean: f64) -> Result<(Model, Policy)> {
    Ok(match choice {
        WeightsModel::A => (Ring::A.model()?, Ring::A.follow(lean)),
        WeightsModel::Workshop => {
            let model = Workshop::three_states()?;
            let preference = AlphaVector::by_action(&model, &[vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 1.0]]);
            let policy = Box::new(Policy::alpha_vectors(preference));
            (model, Policy::EpsilonGreedy { policy, epsilon: 2.0 * (1.0 - lean) })
        }
    })
}

fn simulate(comparison: &Comparison, count: usize, horizon: usize) -> Vec<WeightsEpisode> {
    let model = comparison.model;
    let mut tracker = Tracker::new(Some(model), &[comparison.target, comparison.behavior], Memory::BELIEF);
    let run = |index: usize| {
        // A stream for each episode lets a longer horizon extend the same episodes.
        let (mut rng, mut episode) = (Rng::stream(comparison.seed, index as u32), Episode::default());
        let (mut ratios, mut path, mut target, mut behavior) = (Vec::new(), vec![0.0], [0.0; 2], [0.0; 2]);
        episode.restart(model, &mut tracker, &mut rng);
        for step in 0..horizon {
            tracker.act(0, &episode.agent_state, &mut target);
            tracker.act(1, &episode.agent_state, &mut behavior);
            let action = rng.choose(behavior);
            ratios.push(target[action] / behavior[action]);
            path.push(path[step] + libm::log10(ratios[step]));
            episode.step(model, &mut tracker, action as u32, &mut rng);
        }
        let (weight, belief) = (Quantity::exact(ratios.iter().product()), episode.agent_state.belief);
        WeightsEpisode { index, path, relative: Vec::new(), weight, share: 0.0, belief }
    };
    (0..count).map(run).collect()
}

fn pool(
    comparison: &Comparison,
    episodes: &[WeightsEpisode],
    step: usize,
    epsilon: f64,
) -> Result<WeightsPool> {
    let model = comparison.model;
    let reachable =
        Reachable::by_any_policy(model, step.min(COVERED_STEPS), comparison.seed, Budget::new(5e6))?;
    let centers = reachable.net(check_epsilon(epsilon)?)?;
    let comparison = Comparison { budget: Budget::new(GRID_WORK * (step + 4) as f64), ..*comparison };
    let weights = comparison
        .ratio_of_each_bin(&mut Bins::Cover(centers.clone()), step)
        .ok_or_else(|| Error::request("These balls are too small to weigh. Give a larger epsilon."))?;
    let homes: Vec<usize> =
        episodes.iter().map(|episode| centers.nearest(&episode.belief).0 as usize).collect();
    let pooled: Vec<f64> = homes.iter().map(|&ball| weights[ball].map_or(0.0, Quantity::to_f64)).collect();
    let mean = pooled.iter().sum::<f64>() / pooled.len() as f64;
    let projection = Projection::new(model, centers.iter());
    let ball = |(ball, &weight): (usize, &Option<Quantity>)| WeightsBall {
        position: projection.position(centers.get(ball)),
        weight,
        relative: weight.map_or(0.0, |weight| weight.to_f64() / mean),
        members: (0..homes.len()).filter(|&episode| homes[episode] == ball).collect(),
    };
    let largest = weights.iter().flatten().map(|weight| weight.to_f64()).fold(0.0, f64::max);
    Ok(WeightsPool {
        balls: weights.iter().enumerate().map(ball).collect(),
        plane: projection.plane,
        spread: spread(pooled).estimated(),
        largest: Quantity::estimate(largest),
    })
}

impl WeightsSpread {
    fn estimated(self) -> Self {
        Self { effective_size: self.effective_size.labelled(Basis::Estimate), ..self }
    }
}

pub fn compute(settings: &WeightsSettings, _: &Subject, _: Progress) -> Result<WeightsData> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 100.0)? as usize;
    let count = in_range("episodes", settings.episodes.into(), 1.0, 1000.0)? as usize;
    let lean = in_range("lean", settings.lean, 0.5, 0.99)?;
    let (model, target) = model_and_target(settings.model, lean)?;
    let (target, behavior) = (compile_on(&model, &target, 1)?, compile_on(&model, &Policy::Uniform {}, 1)?);
    let (seed, budget) = (settings.seed, Budget::new(0.0));
    let comparison = Comparison { model: &model, target: &*target, behavior: &*behavior, seed, budget };
    let mut episodes = simulate(&comparison, count, horizon);
    episodes.sort_by(|a, b| b.path[horizon].total_cmp(&a.path[horizon]));
    let mut spreads = Vec::new();
    for step in 0..=horizon {
        let weights: Vec<f64> = episodes.iter().map(|episode| libm::exp10(episode.path[step])).collect();
        let total: f64 = weights.iter().sum();
        for (episode, weight) in episodes.iter_mut().zip(&weights) {
            episode.share = weight / total;
            episode.relative.push((episode.share * count as f64) as f32);
        }
        spreads.push(spread(weights));
    }
    // Whatever the history, a fair coin picks between the same two ratios, so both moments have closed forms.
    let factors = [2.0 * lean, 2.0 * (1.0 - lean)];
    let power = |base: f64, steps: usize| Quantity::exact(libm::pow(base, steps as f64));
    Ok(WeightsData {
        // After h actions a history is at step h + 1.
        pool: settings
            .pool
            .then(|| pool(&comparison, &episodes, horizon + 1, settings.epsilon))
            .transpose()?,
        episodes,
        spread: spreads,
        factors: factors.map(Quantity::exact),
        largest: power(factors[0], horizon),
        second_moment: power((factors[0] * factors[0] + factors[1] * factors[1]) / 2.0, horizon),
    })
}
