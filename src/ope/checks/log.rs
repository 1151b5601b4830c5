//! What a log and a target show before any estimator runs.

use super::check::{Check, CheckCode, Level};
use super::positivity::{PropensityHistograms, positivity};
use super::unlogged::Unlogged;
use super::{input, propensities, sample_size};
use crate::error::Result;
use crate::numeric::Scaled;
use crate::ope::inference::effective_units;
use crate::ope::input::{
    EvaluationInput, Need, RuleMatches, Weights, effective_size, least_effective_size, possible_returns,
};
use crate::ope::thresholds::LEAST_EPISODES;
use crate::quantity::{Basis, Quantity};

/// The state of the importance weights ρ, which are products of ratios with no pooling.
#[apply(data!)]
#[derive(Default)]
pub struct Diagnostics {
    /// (Σρ)² / Σρ² at the last step: how many of the target's own episodes the log is worth.
    pub effective_sample_size: Option<f64>,
    /// The mean of ρ at the last step. Its expectation is 1.
    pub mean_weight: Option<Quantity>,
    /// The same two at each step.
    pub by_step: Vec<StepWeights>,
    /// The effective number of episodes whose return differs from the median. It is small where rewards are rare.
    pub effective_events: f64,
    /// What the target does that the log never does.
    pub unlogged: Unlogged,
    /// How the behaviour probabilities are spread, in a log with covariates and at most 12 actions.
    pub propensities: Option<PropensityHistograms>,
}

/// The weights at one step.
#[apply(data!)]
#[derive(Copy)]
pub struct StepWeights {
    /// (Σρ)² / Σρ².
    pub effective_sample_size: f64,
    /// The mean of ρ.
    pub mean_weight: Quantity,
}

pub struct LogChecks {
    pub diagnostics: Diagnostics,
    pub rules: Option<RuleMatches>,
    /// The tests that no assumption about memory can get round.
    pub shared: Vec<Check>,
    /// The least effective sample size of whole histories, and any fault in their mean weight.
    pub effective_size: f64,
    pub(super) mean_product: Option<Check>,
    /// The effective number of independent units.
    pub clusters: f64,
    pub possible_returns: [f64; 2],
    episodes: usize,
}

impl LogChecks {
    /// `pooled` is the covariate with the most rows in categories that the regressions can't tell apart.
    pub fn new(input: &EvaluationInput, pooled: Option<&(String, f64)>) -> Result<Self> {
        let (log, rules) = (input.log, RuleMatches::new(input)?);
        input.require(Need::Propensities)?;
        let (unlogged, unlogged_check) = Unlogged::find(input);
        let mut shared = vec![unlogged_check];
        shared.extend(rules.iter().filter_map(|rules| input::unmatched_rows(rules, log.rows())));
        shared.extend(positivity(input));
        if input.has_estimated_propensities {
            shared.extend(pooled.and_then(propensities::pooled_categories));
            shared.push(propensities::estimated(input));
        } else {
            shared.extend(propensities::action_frequencies(input));
        }
        // A mean weight that is wrong for a reason already given needs no second one.
        if Level::worst(&shared) < Level::Unsupported {
            shared.push(propensities::mean_ratio(input));
        }
        shared.extend(input::ambiguous_labels(input).chain(input::impossible_rows(input)));
        shared.extend(input::censoring(input).into_iter().chain(input::left_out(input)));
        let mean_ratio = |(episode, rows): (usize, std::ops::Range<usize>)| {
            input.sampling_weight(episode) / rows.len() as f64 * rows.map(|row| input.ratio(row)).sum::<f64>()
        };
        let mean_ratios = || log.spans().enumerate().map(mean_ratio);
        let effective_events = sample_size::effective_events(&input.returns, mean_ratios());
        shared.extend(sample_size::rare_rewards(effective_events, log.episodes()));
        let clusters = effective_units(input, mean_ratios());
        shared.extend(sample_size::clusters(input, clusters));

        let step = |sums: [Scaled; 2]| StepWeights {
            effective_sample_size: effective_size(sums),
            mean_weight: (sums[0] / Scaled::new(log.episodes() as f64)).quantity(Basis::Exact),
        };
        let (sums, counted) = (Weights::whole(input).sums, input.counted_steps());
        let last = step(sums[input.horizon - 1]);
        let StepWeights { effective_sample_size, mean_weight } = step(sums[counted - 1]);
        let mean_product = propensities::mean_product(input, mean_weight.to_f64(), effective_sample_size);
        Ok(Self {
            effective_size: least_effective_size(&sums[..counted]),
            mean_product: mean_product
                .filter(|_| input.horizon > 1 && Level::worst(&shared) < Level::Unsupported),
            diagnostics: Diagnostics {
                effective_sample_size: Some(last.effective_sample_size),
                mean_weight: Some(last.mean_weight),
                by_step: sums.into_iter().map(step).collect(),
                effective_events,
                unlogged,
                propensities: PropensityHistograms::new(input),
            },
            rules,
            shared,
            clusters,
            possible_returns: possible_returns(log, input.discount),
            episodes: log.episodes(),
        })
    }

    /// The tests of an estimate that weighs whole histories, and rests on so many effective episodes.
    pub(super) fn of_histories(&self, size: f64) -> impl Iterator<Item = Check> {
        std::iter::once(sample_size::effective_sample_size(size, self.episodes, false))
            .chain(self.mean_product.clone())
    }

    /// The tests of whether the log can answer with no assumption about memory.
    pub fn all(&self) -> Vec<Check> {
        self.of_histories(self.effective_size).chain(self.shared.iter().cloned()).collect()
    }

    /// How far the weights of whole histories can be trusted, whatever else is amiss.
    pub fn level_of_weights(&self) -> Level {
        Level::worst(&self.of_histories(self.effective_size).collect::<Vec<_>>())
    }

    pub fn allows_an_interval(&self) -> bool {
        Level::worst(&self.shared) < Level::Unsupported && self.episodes as f64 >= LEAST_EPISODES
    }

    pub fn failed(&self, code: CheckCode) -> bool {
        self.shared.iter().any(|check| check.code == code && check.fails())
    }
}
