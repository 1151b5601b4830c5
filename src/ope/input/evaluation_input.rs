//! A prepared log together with one target and a discount. Every estimator starts here.

use super::fitted_values::Residuals;
use super::needs::Need;
use super::prepared_log::PreparedLog;
use super::returns::{logged_returns, range, uncensored_returns};
use super::target::Target;
use super::target_names::TargetNames;
use crate::error::{Result, in_range};
use crate::model::discounted_steps;
use crate::numeric::{Sample, Scaled};
use crate::policy::Policy;
use crate::quantity::Quantity;
use crate::runtime::WHOLE_CORE;
use std::cell::OnceCell;
use std::ops::{Deref, Range};

pub struct EvaluationInput<'a> {
    prepared: &'a PreparedLog<'a>,
    /// The target, with its labels spelled as the log or the model spells them.
    pub policy: Policy,
    pub target_names: TargetNames,
    pub target: Target<'a>,
    pub discount: f64,
    products: OnceCell<Products>,
    returns: OnceCell<Vec<f64>>,
    uncensored_returns: OnceCell<Vec<f64>>,
    reward_range: OnceCell<[f64; 2]>,
    /// One for each rung of the ladder of memory, since each is tested against another.
    pub(super) linear_fits: [OnceCell<Result<LinearFit>>; 4],
}

/// What linear FQE found.
pub struct LinearFit {
    /// For each episode, a number whose mean is the estimate, and whose spread gives its standard error.
    pub influences: Vec<f64>,
    pub residuals: Residuals,
    /// The number of weights in Q.
    pub weights: usize,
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
        if WHOLE_CORE
            && matches!(policy.unsoftened(), Policy::Tilted { .. })
            && !prepared.behavior()?.is_exact
        {
            let text = "The log does not give the logger's probability of every action, so the target tilts estimates of them.";
            target_names.warnings.push(text.into());
        }
        Ok(Self {
            prepared,
            policy,
            target_names,
            target,
            discount,
            products: OnceCell::new(),
            returns: OnceCell::new(),
            uncensored_returns: OnceCell::new(),
            reward_range: OnceCell::new(),
            linear_fits: Default::default(),
        })
    }

    /// π_e of the logged action.
    #[inline]
    pub fn probability(&self, row: usize) -> f64 {
        self.target.probability(row, self.action(row))
    }

    pub fn ratios(&self) -> Result<ImportanceRatios<'_>> {
        Ok(ImportanceRatios { input: self, propensities: self.propensities()?, products: &self.products })
    }

    pub fn require(&self, need: Need) -> Result<()> {
        let met = match need {
            Need::Propensities => return self.propensities().map(drop),
            Need::TargetDistribution => self.target.is_complete(),
            Need::TargetPolicy => !self.policy.reads_rows() && self.log.available.is_none(),
            Need::Model => self.model.is_some(),
            Need::SecondSamples => self.log.second_samples.is_some(),
        };
        if met { Ok(()) } else { Err(need.unmet()) }
    }

    /// The least and the greatest reward in the log. An episode that has ended earns 0.
    pub fn reward_range(&self) -> [f64; 2] {
        *self.reward_range.get_or_init(|| {
            let after_the_end = self.log.terminated.contains(&true).then_some(0.0);
            let second = self.log.second_samples.iter().flat_map(|second| &second.reward);
            range(self.log.reward.iter().chain(second).copied().chain(after_the_end))
        })
    }

    /// The returns of earning the least and the greatest reward at every step.
    pub fn value_range(&self, infinite: bool) -> [f64; 2] {
        let steps = match infinite {
            true => 1.0 / (1.0 - self.discount),
            false => discounted_steps(self.discount, self.horizon),
        };
        self.reward_range().map(|reward| reward * steps)
    }

    /// The discounted return of each episode.
    pub fn returns(&self) -> &[f64] {
        self.returns.get_or_init(|| logged_returns(self.log, self.discount))
    }

    /// For each episode, a number whose mean is the behaviour policy's value.
    pub fn behavior_returns(&self) -> &[f64] {
        match self.censoring {
            Some(_) => self.uncensored_returns.get_or_init(|| uncensored_returns(self, self.discount)),
            None => self.returns(),
        }
    }

    /// Their mean, with a standard error that allows for clusters.
    pub fn behavior_value(&self) -> Quantity {
        let returns = self.behavior_returns();
        let mean = Sample::new(returns).mean;
        let by_unit = Sample::new(&self.sum_by_unit(returns.iter().map(|value| value - mean)));
        Quantity::estimate(mean)
            .with_standard_error(by_unit.standard_error() * self.units as f64 / returns.len() as f64)
    }
}

/// The weights that hold all of their ratios. Most estimators and tests read them, so the input keeps them.
pub struct Products {
    /// For each step, the largest weight.
    pub units: Vec<Scaled>,
    /// For each row, its weight as a share of the step's unit.
    pub shares: Vec<f64>,
    /// For each episode, its last weight.
    pub lasts: Vec<Scaled>,
}

/// μ = π_e/π_b of the logged actions.
#[derive(Clone, Copy)]
pub struct ImportanceRatios<'r> {
    pub input: &'r EvaluationInput<'r>,
    pub propensities: &'r [f64],
    pub(super) products: &'r OnceCell<Products>,
}

impl ImportanceRatios<'_> {
    #[inline]
    pub fn at(self, row: usize) -> f64 {
        self.of(&self.input.target, row)
    }

    /// Visits the ratio of each of these rows, with its index among them.
    #[inline]
    pub fn each(self, rows: Range<usize>, mut visit: impl FnMut(usize, f64)) {
        let (target, action_of) = (&self.input.target, &self.input.names.action_of[..]);
        let logged = self.input.log.action[rows.clone()].iter().zip(&self.propensities[rows.clone()]);
        for (index, (&action, propensity)) in logged.enumerate() {
            visit(index, target.probability(rows.start + index, action_of[action as usize]) / propensity);
        }
    }

    /// The ratio for another target than the input's own.
    #[inline(always)]
    pub fn of(self, target: &Target, row: usize) -> f64 {
        target.probability(row, self.input.action(row)) / self.propensities[row]
    }
}
