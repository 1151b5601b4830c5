//! A prepared log together with one target and a discount. Every estimator starts here.

use super::fitted_values::FittedValues;
use super::needs::{Need, needs};
use super::prepared_log::PreparedLog;
use super::returns::{logged_returns, range};
use super::target::Target;
use super::target_names::TargetNames;
use crate::error::{Result, in_range};
use crate::model::discounted_steps;
use crate::numeric::Scaled;
use crate::ope::thresholds::NEGLIGIBLE;
use crate::policy::Policy;
use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

/// Dividing by a smaller propensity could overflow.
const LEAST_PROPENSITY: f64 = 1e-200;

pub struct EvaluationInput<'a> {
    prepared: &'a PreparedLog<'a>,
    /// The target, with its labels spelled as the log or the model spells them.
    pub policy: Policy,
    pub target_names: TargetNames,
    pub target: Target<'a>,
    pub discount: f64,
    /// Whether the ratios divide by estimates.
    pub has_estimated_propensities: bool,
    /// The target's Q, if it is the user's own or has been regressed on the covariates.
    pub fitted_values: Option<FittedValues>,
    /// The discounted return of each episode.
    pub returns: Vec<f64>,
    /// The least and the greatest reward in the log. An episode that has ended earns 0.
    pub reward_range: [f64; 2],
    /// π_b of each logged action. Empty if it was neither logged nor estimated.
    pub propensities: Cow<'a, [f64]>,
    pub(super) whole_weights: OnceLock<(Vec<Scaled>, Vec<[Scaled; 2]>)>,
}

impl<'a> Deref for EvaluationInput<'a> {
    type Target = PreparedLog<'a>;

    fn deref(&self) -> &PreparedLog<'a> {
        self.prepared
    }
}

impl<'a> EvaluationInput<'a> {
    pub fn new(prepared: &'a PreparedLog<'a>, target: &Policy, discount: f64) -> Result<Self> {
        in_range("discount", discount, 0.0, 1.0)?;
        let mut policy = target.clone();
        let mut target_names = TargetNames::match_to_log(prepared, &mut policy);
        let target = Target::new(prepared, &target_names, &policy).map_err(|error| error.within("target"))?;
        let log = prepared.log;
        let estimated = prepared.behavior.as_ref().and_then(|all| match policy.is_tilted() {
            // A tilt of estimates must be divided by those same estimates.
            true => all.estimated.as_deref().map(Cow::Borrowed),
            false => prepared.estimates_propensities.then(|| all.rescaled(prepared))?.map(Cow::Owned),
        });
        if estimated.is_some() && !prepared.estimates_propensities {
            let text = "The log does not give the logger's probability of every action, so the target tilts estimates of them.";
            target_names.warnings.push(text.into());
        }
        let logged = log.behavior_probability.as_deref().unwrap_or_default();
        let after_the_end = log.terminated.contains(&true).then_some(0.0);
        let second = log.second_samples.iter().flat_map(|second| &second.reward);
        Ok(Self {
            prepared,
            fitted_values: None,
            policy,
            target_names,
            target,
            discount,
            has_estimated_propensities: estimated.is_some(),
            returns: logged_returns(log, discount),
            reward_range: range(log.reward.iter().chain(second).copied().chain(after_the_end)),
            propensities: estimated.unwrap_or(logged.into()),
            whole_weights: OnceLock::new(),
        })
    }

    /// Writes the target's probability of each of the log's actions. Any mass on other actions goes to the first, and the
    /// verdict reports it.
    pub fn distribution(&self, row: usize, out: &mut [f64]) {
        let actions = out.iter_mut().zip(&self.names.action_of);
        actions.for_each(|(out, &action)| *out = self.target.probability(row, action));
        out[0] += 1.0 - out.iter().sum::<f64>();
    }

    /// π_e of the logged action.
    #[inline]
    pub fn probability(&self, row: usize) -> f64 {
        self.target.probability(row, self.action(row))
    }

    /// μ = π_e/π_b of the logged action.
    #[inline]
    pub fn ratio(&self, row: usize) -> f64 {
        self.probability(row) / self.propensities[row]
    }

    pub fn require(&self, need: Need) -> Result<()> {
        let met = match need {
            Need::Propensities if !self.propensities.iter().all(|&p| p >= LEAST_PROPENSITY) => {
                return Err(needs("behaviour probabilities of at least 1e-200. Check that column"));
            }
            Need::Propensities => !self.propensities.is_empty(),
            Need::TargetDistribution => self.target.is_complete(),
            Need::TargetPolicy => !self.policy.reads_rows() && self.log.available.is_none(),
            Need::Model => self.model.is_some(),
            Need::SecondSamples => self.log.second_samples.is_some(),
        };
        if met { Ok(()) } else { Err(need.unmet()) }
    }

    /// The number of steps that the discount leaves worth counting.
    pub fn counted_steps(&self) -> usize {
        let is_negligible = |&step: &usize| libm::pow(self.discount, step as f64) <= NEGLIGIBLE;
        (1..self.horizon).find(is_negligible).unwrap_or(self.horizon)
    }

    /// The returns of earning the least and the greatest reward at every step.
    pub fn value_range(&self, infinite: bool) -> [f64; 2] {
        let steps = match infinite {
            true => 1.0 / (1.0 - self.discount),
            false => discounted_steps(self.discount, self.horizon),
        };
        self.reward_range.map(|reward| reward * steps)
    }
}
