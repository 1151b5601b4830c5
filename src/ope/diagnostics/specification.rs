//! Tests whether what an abstraction forgets predicts the remaining return, and measures the bias that would follow.
//!
//! For any fitted Q with temporal-difference errors δ, the target's value is V₁ + Σ_h γ^h E[ρ_h δ_h]. The product ρ_h is
//! too noisy to use, so it is expanded to first order in the earlier ratios: ρ_h ≈ μ_h (1 + Σ_{t<h} (μ_t − 1)). If the
//! abstract state is Markov, δ has mean 0 whatever came before, and this estimate agrees with the abstraction's own. If
//! not, it holds the effect of each earlier action on every later reward, and misses only their interactions.

use super::check::{Check, CheckCode, Outcome};
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::numeric::Sample;
use crate::numeric::words::number;
use crate::ope::estimators::definition::Assumption;
use crate::ope::estimators::fqe::Fqe;
use crate::ope::inference::bootstrap::{Bootstrap, Replicates};
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::fitted_values::Residuals;
use crate::ope::input::returns::{step_means, weighted_sums};

/// In standard errors of the paired difference.
const SIGNIFICANT: f64 = 3.0;
/// Where an estimator can be right while Q is wrong, the interactions are allowed this share of the first-order effect.
const INTERACTIONS: f64 = 0.5;

/// The first-order estimate of the target's value.
#[derive(Clone)]
pub struct FirstOrder {
    pub replicates: Replicates,
    /// The part of it that comes from the earlier ratios.
    past_effect: f64,
    /// Whether it was built on a fitted Q, and not on the rewards themselves.
    fitted: bool,
}

impl FirstOrder {
    pub fn new(
        input: &EvaluationInput,
        propensities: &[f64],
        states: AbstractStates,
        bootstrap: &Bootstrap,
    ) -> Result<Self> {
        let fitted = input.target.is_complete();
        let Residuals { of_row, baselines } = match fitted {
            true => Fqe::new(input, states)?.cross_fit()?.residuals(input),
            false => {
                Residuals { of_row: input.log.reward.clone(), baselines: vec![0.0; input.log.episodes()] }
            }
        };
        let means = step_means(input, &of_row);
        let ratio = |episode, step| {
            input.rows(episode).nth(step).map_or(1.0, |row| input.probability(row) / propensities[row])
        };
        let without_past = weighted_sums(input, input.discount, &of_row, &means, ratio);
        let mut earlier = 0.0;
        let mut with_past = weighted_sums(input, input.discount, &of_row, &means, |episode, step| {
            let (ratio, before) = (ratio(episode, step), if step == 0 { 0.0 } else { earlier });
            earlier = before + ratio - 1.0;
            ratio * (1.0 + before)
        });
        let past_effect = Sample::new(&with_past).mean - Sample::new(&without_past).mean;
        with_past.iter_mut().zip(baselines).for_each(|(sum, baseline)| *sum += baseline);
        Ok(Self { replicates: bootstrap.of_mean(&with_past), past_effect, fitted })
    }

    /// None unless an estimate lies further from this one than its assumption allows.
    pub fn test(
        &self,
        estimate: &Replicates,
        assumption: &Assumption,
        abstraction: Option<&Abstraction>,
    ) -> Option<Check> {
        let gap = estimate.minus(&self.replicates);
        let interactions =
            if assumption.markov && self.fitted { 0.0 } else { INTERACTIONS * self.past_effect.abs() };
        let allowed = gap.margin(SIGNIFICANT, estimate.estimate)? + interactions;
        Check::of(CheckCode::Specification, gap.estimate.abs(), &[Outcome::NoInterval.above(allowed)]).if_failed(|| {
            let sign = match abstraction {
                _ if 2.0 * self.past_effect.abs() < gap.estimate.abs() => "rewards change from step to step in a way that it doesn't capture",
                Some(Abstraction::Window { .. }) => "actions from before its window still predict the remaining return",
                _ => "earlier actions predict the remaining return in a way that it doesn't capture",
            };
            let shift = number(gap.estimate.abs());
            format!("It is probably biased, so there is no interval: {sign}. Allowing for that moves the estimate by about {shift}.")
        })
    }
}
