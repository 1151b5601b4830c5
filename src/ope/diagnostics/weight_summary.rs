//! Summaries of the importance weights, which the verdict rests on.

use super::pareto::pareto_shape;
use super::positivity::PropensityHistograms;
use super::unlogged::Unlogged;
use crate::numeric::{Scaled, effective_count};
use crate::ope::input::weights::{Weights, effective_size};
use crate::quantity::{Basis, Quantity};
use serde::Serialize;

/// The state of the importance weights ρ. Without behaviour probabilities there are none, and these are null or empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostics {
    /// (Σρ)² / Σρ² at the last step: how many of the target's own episodes the log is worth.
    pub effective_sample_size: Option<f64>,
    /// The mean of ρ at the last step. Its expectation is 1.
    pub mean_weight: Option<Quantity>,
    /// The same two at each step.
    pub by_step: Vec<StepWeights>,
    /// The episode with the largest weight, unless all are 0.
    pub heaviest_episode: Option<HeaviestEpisode>,
    /// The Pareto shape of the largest weights, if they have a tail. Above 0.7, means converge too slowly to be trusted.
    pub tail_shape: Option<f64>,
    /// How many episodes the spread of the weighted returns rests on. It is small where rewards are rare.
    pub telling_episodes: Option<f64>,
    /// What the target does that the log never does.
    pub unlogged: Unlogged,
    /// How the behaviour probabilities are spread, in a log with covariates and at most 12 actions.
    pub propensities: Option<PropensityHistograms>,
}

/// The weights at one step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StepWeights {
    /// (Σρ)² / Σρ².
    pub effective_sample_size: f64,
    /// The mean of ρ.
    pub mean_weight: Quantity,
}

/// The episode with the largest weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct HeaviestEpisode {
    /// Its id in the file, or else its index from 0.
    pub episode: String,
    /// Its share of all the weight.
    pub share: f64,
}

pub fn by_step(weights: &Weights) -> Vec<StepWeights> {
    let episodes = Scaled::new(weights.ratios.input.log.episodes() as f64);
    let step = |sums: [Scaled; 2]| StepWeights {
        effective_sample_size: effective_size(sums),
        mean_weight: (sums[0] / episodes).quantity(Basis::Exact),
    };
    weights.sums_by_step().into_iter().map(step).collect()
}

/// Each episode's weight at the horizon, as a share of the largest.
pub fn last_weights(weights: &Weights) -> Vec<f64> {
    let input = weights.ratios.input;
    (0..input.log.episodes())
        .map(|episode| weights.relative(input.horizon - 1, weights.last(episode)))
        .collect()
}

impl Diagnostics {
    pub(super) fn add_weights(&mut self, weights: &Weights, mut last: Vec<f64>) {
        let (input, total) = (weights.ratios.input, last.iter().sum::<f64>());
        let heaviest =
            (0..last.len()).fold(0, |best, next| if last[next] > last[best] { next } else { best });
        self.heaviest_episode = (total > 0.0).then(|| HeaviestEpisode {
            episode: input.log.episode_name(heaviest),
            share: last[heaviest] / total,
        });
        self.by_step = by_step(weights);
        self.effective_sample_size = self.by_step.last().map(|step| step.effective_sample_size);
        self.mean_weight = self.by_step.last().map(|step| step.mean_weight);
        self.telling_episodes = Some(telling_episodes(input.returns(), |episode| last[episode]));
        self.tail_shape = pareto_shape(&mut last);
    }
}

/// The effective sample size of w·|G − median|, the median being over the episodes that have any weight w.
pub fn telling_episodes(returns: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let weighed = || (0..returns.len()).filter(|&episode| weight(episode) > 0.0);
    let mut ordered: Vec<f64> = weighed().map(|episode| returns[episode]).collect();
    let middle = ordered.len() / 2;
    if ordered.is_empty() {
        return 0.0;
    }
    let median = *ordered.select_nth_unstable_by(middle, f64::total_cmp).1;
    effective_count(weighed().map(|episode| weight(episode) * (returns[episode] - median).abs()))
}
