//! The specification tests of an estimator that forgets part of the past, and the bias that they can't rule out.
//!
//! For any fitted Q with temporal-difference errors δ, the target's value is V₁ + Σ_h γ^h E[ρ_h δ_h]. The product ρ_h is
//! too noisy to use, so it is expanded to first order in the earlier ratios: ρ_h ≈ μ_h (1 + Σ_{t<h} (μ_t − 1)). If the
//! abstract state is Markov, δ has mean 0 whatever came before, and the earlier ratios add nothing. If not, they add the
//! effect of each action on the whole remaining return. Only the interactions of several actions are missed.

use super::check::Outcome::NoInterval;
use super::check::{Check, CheckCode};
use super::hidden_states::{EXTRAPOLATION, rare_state};
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::learning::is_fitted;
use crate::numeric::words::number;
use crate::numeric::{Sample, effective_count, skew_corrected_score};
use crate::ope::estimators::definition::Assumption;
use crate::ope::estimators::fqe::Fqe;
use crate::ope::estimators::method::EstimatorDetails;
use crate::ope::inference::bootstrap::{Bootstrap, Replicates};
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::fitted_values::Residuals;
use crate::ope::input::returns::{step_means, weighted_sums};

/// In standard errors. Where the past has any effect, its interactions may be far larger, so the Markov test is strict.
const MARKOV_TEST: f64 = 2.2;
/// The fewest episodes that the variance of its statistic may rest on, and the share that is enough in a small log.
const TELLING_EPISODES: f64 = 3.0;
const TELLING_SHARE: f64 = 0.1;
const DISTANCE_TEST: f64 = 3.0;
/// Where an estimator can be right while Q is wrong, the interactions are allowed this share of the first-order effect.
const INTERACTIONS: f64 = 0.5;
/// Rewards are delayed if the episodes' last rows hold this share of the variance that the abstraction leaves.
const DELAYED: f64 = 0.9;

pub struct Specification<'a> {
    pub input: &'a EvaluationInput<'a>,
    pub propensities: &'a [f64],
    pub assumption: &'a Assumption,
    pub details: &'a EstimatorDetails,
}

impl Specification<'_> {
    /// The first-order estimate, with a Q on `states`; and the tests that `estimate` fails.
    pub fn test(
        &self,
        estimate: &Replicates,
        states: AbstractStates,
        bootstrap: &Bootstrap,
    ) -> Result<(Replicates, Vec<Check>)> {
        let (input, log) = (self.input, self.input.log);
        let state_of_row = self.assumption.unconfounded.then(|| states.of_row.clone());
        let fqe = input.target.is_complete().then(|| Fqe::new(input, states)).transpose()?;
        let Residuals { of_row, baselines } = match &fqe {
            Some(fqe) => fqe.cross_fit()?.residuals(input, input.discount),
            None => Residuals { of_row: log.reward.clone(), baselines: vec![0.0; log.episodes()] },
        };
        let past_effect = Sample::new(&self.expand(&of_row, 0.0, 1)).mean;
        let first_order = self.first_order(&of_row, &baselines, bootstrap);

        let mut checks = Vec::new();
        if self.assumption.forgets {
            let unexplained = match state_of_row {
                Some(states) => of_row
                    .iter()
                    .zip(input.means_in_pairs(&states, &of_row))
                    .map(|(term, mean)| term - mean)
                    .collect(),
                None => log.reward.clone(),
            };
            checks.extend(
                self.markov_test(&unexplained, MARKOV_TEST).or_else(|| self.delayed_rewards(&unexplained)),
            );
        }
        let shares_assumption = self.assumption.forgets && self.assumption.unconfounded && fqe.is_some();
        let interactions = if shares_assumption { 0.0 } else { INTERACTIONS * past_effect.abs() };
        checks.extend(distance_test(estimate, &first_order, interactions));
        checks.extend(fqe.and_then(|fqe| self.rare_fitted_state(&fqe)));
        Ok((first_order, checks))
    }

    /// The same for linear FQE, whose own residuals serve. Returns an estimate that its interval must also hold.
    ///
    /// On long episodes with covariates the first-order estimate is too noisy for that, so only each step's own ratio
    /// corrects the estimate. The fading averages have already allowed for earlier actions, so the Markov test is milder.
    pub fn test_linear(
        &self,
        estimate: &Replicates,
        residuals: &Residuals,
        bootstrap: &Bootstrap,
    ) -> (Replicates, Vec<Check>) {
        let (input, errors) = (self.input, &residuals.of_row);
        let first_order = self.first_order(errors, &residuals.baselines, bootstrap);
        let is_mild = input.has_covariates() && !input.is_staged();
        let mut checks = Vec::from_iter(distance_test(estimate, &first_order, 0.0));
        if self.assumption.forgets {
            checks.extend(self.markov_test(errors, if is_mild { DISTANCE_TEST } else { MARKOV_TEST }));
        }
        if !input.is_staged() {
            checks.extend(self.delayed_rewards(&input.log.reward));
        }
        if !is_mild {
            return (first_order, checks);
        }
        let correction = |rows: std::ops::Range<usize>| {
            rows.rfold(0.0, |later, row| (self.ratio(row) - 1.0) * errors[row] + input.discount * later)
        };
        (estimate.plus(&bootstrap.of_mean(&input.log.spans().map(correction).collect::<Vec<_>>())), checks)
    }

    fn first_order(&self, errors: &[f64], baselines: &[f64], bootstrap: &Bootstrap) -> Replicates {
        let mut sums = self.expand(errors, 1.0, 1);
        sums.iter_mut().zip(baselines).for_each(|(sum, baseline)| *sum += baseline);
        bootstrap.of_mean(&sums)
    }

    fn ratio(&self, row: usize) -> f64 {
        self.input.probability(row) / self.propensities[row]
    }

    /// Each step's mean term when its own action is the target's. Taking it off the terms removes most of their noise.
    fn control_variates(&self, terms: &[f64]) -> Vec<f64> {
        let logged = step_means(self.input, terms);
        let rows = self.input.log.spans().flat_map(|rows| rows.zip(&logged));
        let shifts: Vec<f64> =
            rows.map(|(row, mean)| (self.ratio(row) - 1.0) * (terms[row] - mean)).collect();
        logged.iter().zip(step_means(self.input, &shifts)).map(|(mean, shift)| mean + shift).collect()
    }

    /// For each episode, the discounted sum of terms weighted by μ_h (`own` + Σ (μ_t − 1)), over the t at least `lag`
    /// before h. With `own` = 0, this is the effect of those earlier actions alone.
    fn expand(&self, terms: &[f64], own: f64, lag: usize) -> Vec<f64> {
        let (input, means, mut earlier) = (self.input, self.control_variates(terms), 0.0);
        let ratio =
            |episode: usize, step: usize| input.rows(episode).nth(step).map_or(1.0, |row| self.ratio(row));
        let sums = weighted_sums(input, input.discount, terms, &means, |episode, step| {
            earlier = step.checked_sub(lag).map_or(0.0, |old| earlier + ratio(episode, old) - 1.0);
            ratio(episode, step) * (own + earlier)
        });
        // Those sums hold the control variates with a weight of 1, and the weights here average `own`.
        let surplus = (1.0 - own) * means.iter().rfold(0.0, |later, mean| mean + input.discount * later);
        sums.into_iter().map(|sum| sum - surplus).collect()
    }

    /// Whether the actions that the estimator forgets predict what it leaves unexplained, at any later step.
    fn markov_test(&self, unexplained: &[f64], threshold: f64) -> Option<Check> {
        let [low, high] = self.input.reward_range();
        // With no state to carry them, effects that haven't faded by the middle of a window are unlikely to stop at its edge.
        let window = self.details.window().unwrap_or(1);
        let lag = if self.assumption.unconfounded { window } else { window.div_ceil(2) };
        let rounding = 1e-9 * low.abs().max(high.abs());
        let effects = self.expand(unexplained, 0.0, lag).into_iter();
        let effects =
            self.input.sum_by_unit(effects.map(|effect| if effect.abs() > rounding { effect } else { 0.0 }));
        let score = skew_corrected_score(&effects);
        let rejected = Check::of(CheckCode::Markov, score.abs(), &[NoInterval.above(threshold)]).if_failed(|| {
            let sign = match self.details.window() {
                Some(_) if lag < window => "actions from the older half of its window, or before its window, still predict the remaining return",
                Some(_) => "actions from before its window still predict the remaining return",
                None => "earlier actions predict a part of the remaining return that it leaves unexplained",
            };
            format!("It is probably biased, so there is no interval: {sign}.")
        });
        rejected.or_else(|| test_power(&effects))
    }

    /// One outcome at the end of an episode may depend on any of its actions, and gives the Markov test little power.
    fn delayed_rewards(&self, unexplained: &[f64]) -> Option<Check> {
        let (log, means) = (self.input.log, step_means(self.input, unexplained));
        let is_fitted = self.details.memory.is_some() || self.input.model.is_some_and(is_fitted);
        let remembered = self.details.window().or(is_fitted.then_some(1))?;
        let (mut last, mut all) = (0.0, 0.0);
        for rows in log.spans() {
            let squares =
                unexplained[rows].iter().zip(&means).map(|(term, mean)| (term - mean) * (term - mean));
            all += squares.clone().sum::<f64>();
            last += squares.skip(remembered).last().unwrap_or(0.0);
        }
        Check::of(CheckCode::DelayedRewards, last / all, &[NoInterval.above(DELAYED)]).if_failed(|| {
            "It is probably biased, so there is no interval: rewards come at the end of an episode, and may depend on actions that it has forgotten.".into()
        })
    }

    fn rare_fitted_state(&self, fqe: &Fqe) -> Option<Check> {
        let model = self.input.model.filter(|model| is_fitted(model))?;
        let Some(Abstraction::Cover { centers: Some(centers), .. }) = &fqe.details.abstraction else {
            return None;
        };
        rare_state(model.states(), centers, &fqe.shares_of_steps(), EXTRAPOLATION)
    }
}

/// A failure that comes only after a long run shows in one or two episodes of a small log, too few to reject anything.
fn test_power(effects: &[f64]) -> Option<Check> {
    let mean = Sample::new(effects).mean;
    let telling = effective_count(effects.iter().map(|effect| (effect - mean) * (effect - mean)));
    (telling > 0.0).then_some(())?;
    let least = TELLING_EPISODES.min(TELLING_SHARE * effects.len() as f64);
    Check::of(CheckCode::MarkovPower, telling, &[NoInterval.below(least)]).if_failed(|| {
        "The evidence on whether forgotten actions matter rests on one or two episodes, so its assumption can't be tested, and there is no interval.".into()
    })
}

/// Also catches a system that changes from step to step, since the first-order estimate pools no steps.
fn distance_test(estimate: &Replicates, first_order: &Replicates, interactions: f64) -> Option<Check> {
    let gap = estimate.minus(first_order);
    let allowed = gap.margin(DISTANCE_TEST, estimate.estimate)? + interactions;
    Check::of(CheckCode::Specification, gap.estimate.abs(), &[NoInterval.above(allowed)]).if_failed(|| {
        format!(
            "It is probably biased, so there is no interval: allowing for the step and for earlier actions moves the estimate by about {}.",
            number(gap.estimate.abs())
        )
    })
}
