//! A log, replayed for one target. Every estimator starts here.

use super::prepared_log::PreparedLog;
use super::target::Target;
use super::vocabulary::Vocabulary;
use super::weights::Products;
use crate::error::{Result, in_range};
use crate::log::Log;
use crate::model::{Model, discounted_steps};
use crate::ope::estimators::method::{EstimatorDetails, finite, needs};
use crate::policy::Policy;
use crate::quantity::Quantity;
use std::cell::OnceCell;
use std::ops::{Deref, Range};

/// A smaller behaviour probability could overflow a single ratio.
const LEAST_PROBABILITY: f64 = 1e-200;

/// A [`PreparedLog`] with the target's probabilities along it.
pub struct EvaluationInput<'a> {
    prepared: PreparedLog<'a>,
    pub policy: Policy,
    pub target: Target<'a>,
    pub discount: f64,
    /// π_b of the logged action, for each row.
    behavior: Option<&'a [f64]>,
    /// Whether those are all large enough to divide by.
    divisible: OnceCell<bool>,
    products: OnceCell<Products>,
    returns: OnceCell<Vec<f64>>,
    reward_range: OnceCell<[f64; 2]>,
}

impl<'a> Deref for EvaluationInput<'a> {
    type Target = PreparedLog<'a>;

    fn deref(&self) -> &PreparedLog<'a> {
        &self.prepared
    }
}

impl<'a> EvaluationInput<'a> {
    pub fn new(log: &'a Log, model: Option<&'a Model>, policy: &Policy, discount: f64) -> Result<Self> {
        in_range("discount", discount, 0.0, 1.0)?;
        let prepared = PreparedLog::new(log, model, Vocabulary::new(log, model, policy)?);
        let target = Target::new(&prepared, policy).map_err(|error| error.within("target"))?;
        Ok(Self {
            prepared,
            policy: policy.clone(),
            target,
            discount,
            behavior: log.behavior_probability.as_deref(),
            divisible: OnceCell::new(),
            products: OnceCell::new(),
            returns: OnceCell::new(),
            reward_range: OnceCell::new(),
        })
    }

    /// Uses these behaviour probabilities, one for each row, in place of the log's.
    pub fn with_behavior(self, probabilities: &'a [f64]) -> Self {
        Self { behavior: Some(probabilities), divisible: OnceCell::new(), products: OnceCell::new(), ..self }
    }

    /// π_e of the logged action.
    #[inline]
    pub fn probability(&self, row: usize) -> f64 {
        self.target.probability(row, self.action(row))
    }

    pub fn ratios(&self) -> Result<ImportanceRatios<'_>> {
        let behavior = self.behavior.ok_or_else(|| {
            needs("the behaviour policy's probability of each logged action. Add that column, or use FQE")
        })?;
        if !self.divisible.get_or_init(|| behavior.iter().all(|&p| p >= LEAST_PROBABILITY)) {
            return Err(needs("behaviour probabilities of at least 1e-200. Check that column"));
        }
        Ok(ImportanceRatios { input: self, behavior, products: &self.products })
    }

    pub fn require_every_action(&self) -> Result<()> {
        let what = "the target's probability of every action, not only the logged one. Give a table, or a column for each action";
        if self.target.is_complete() { Ok(()) } else { Err(needs(what)) }
    }

    /// For estimators that ask what the target would do on histories that the log doesn't hold.
    pub fn require_policy(&self) -> Result<()> {
        let what = "a target that can act on any history, which a column can't. Give a table or another kind of policy";
        if matches!(self.target, Target::Table { .. }) { Ok(()) } else { Err(needs(what)) }
    }

    /// The least and the greatest reward in the log. An episode that has ended earns 0.
    pub fn reward_range(&self) -> [f64; 2] {
        *self.reward_range.get_or_init(|| {
            let ends_early = self.log.terminated.contains(&true);
            let first = if ends_early { 0.0 } else { self.log.reward[0] };
            let second = self.log.second_samples.iter().flat_map(|second| &second.reward);
            (self.log.reward.iter().chain(second))
                .fold([first; 2], |[low, high], &reward| [low.min(reward), high.max(reward)])
        })
    }

    /// The least and the greatest return that those rewards allow.
    pub fn possible_values(&self, infinite: bool) -> [f64; 2] {
        let [low, high] = self.reward_range();
        let steps = match infinite {
            true => 1.0 / (1.0 - self.discount),
            false => discounted_steps(self.discount, self.horizon),
        };
        [low * steps, high * steps]
    }

    /// Holds the solution of a linear system, which may be nearly singular, to the possible values.
    pub fn clip(&self, value: f64, infinite: bool, details: &mut EstimatorDetails) -> Option<Quantity> {
        let [low, high] = self.possible_values(infinite);
        let held = value.clamp(low, high);
        details.clipped = (held - value).abs() > 1e-6 * low.abs().max(high.abs());
        finite(held)
    }

    /// The discounted return of an episode.
    pub fn episode_return(&self, episode: usize) -> f64 {
        let sum = |rows: Range<usize>| {
            self.log.reward[rows].iter().rfold(0.0, |later, reward| reward + self.discount * later)
        };
        self.returns.get_or_init(|| self.log.spans().map(sum).collect())[episode]
    }
}

/// μ = π_e/π_b of the logged actions.
#[derive(Clone, Copy)]
pub struct ImportanceRatios<'r> {
    pub input: &'r EvaluationInput<'r>,
    behavior: &'r [f64],
    pub(super) products: &'r OnceCell<Products>,
}

impl ImportanceRatios<'_> {
    #[inline]
    pub fn at(self, row: usize) -> f64 {
        self.of(&self.input.target, row)
    }

    /// Visits the ratio of each of these rows, with its place among them.
    #[inline]
    pub fn each(self, rows: Range<usize>, mut visit: impl FnMut(usize, f64)) {
        let (target, action_of) = (&self.input.target, &self.input.names.action_of[..]);
        let logged = self.input.log.action[rows.clone()].iter().zip(&self.behavior[rows.clone()]);
        for (index, (&action, behavior)) in logged.enumerate() {
            visit(index, target.probability(rows.start + index, action_of[action as usize]) / behavior);
        }
    }

    /// π_b of the logged action.
    #[inline]
    pub fn behavior(self, row: usize) -> f64 {
        self.behavior[row]
    }

    /// For another target than the replay's own.
    #[inline(always)]
    pub fn of(self, target: &Target, row: usize) -> f64 {
        target.probability(row, self.input.action(row)) / self.behavior[row]
    }
}
