//! A target against a behaviour policy, and the coverage coefficients that compare them.

use crate::abstraction::Bins;
use crate::model::Model;
use crate::numeric::Rng;
use crate::occupancy::FINITE_MEMORY_ALLOWANCE;
use crate::policy::{CompiledPolicy, Memory, Tracker};
use crate::quantity::Quantity;
use crate::runtime::Budget;
use crate::simulation::Episode;
use serde::Serialize;

/// One side of Table 1. With μ = π_e/π_b, on histories these are moments of the product of μ; on an abstraction they
/// compare the two policies' occupancies, summed over each bin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CoverageCoefficients {
    /// The largest ratio of discounted occupancies of a key and an action, up to the horizon.
    pub bellman: Quantity,
    /// The mean square of the ratio of occupancies of a state and a key, at the horizon.
    pub l2: Quantity,
    /// The largest of those ratios.
    pub linf: Quantity,
    /// The ratio that governs future-dependent value functions, if it was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fdvf: Option<FdvfRatio>,
    /// On an abstraction, the mean square of the ratios whose largest is `bellman`.
    #[serde(skip)]
    pub(crate) bellman_l2: Option<Quantity>,
}

impl CoverageCoefficients {
    pub(super) fn new(bellman: Quantity, l2: Quantity, linf: Quantity) -> Self {
        Self { bellman, l2, linf, fdvf: None, bellman_l2: None }
    }
}

/// The FDVF ratio at one step. It needs every history, so the step is the deepest that the budget allows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct FdvfRatio {
    /// The square root of the ratio of mean squared residuals.
    pub ratio: Quantity,
    /// The step h, from 1.
    pub step: u32,
}

#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub model: &'a Model,
    pub target: &'a dyn CompiledPolicy,
    pub behavior: &'a dyn CompiledPolicy,
    pub seed: u32,
    pub budget: Budget,
}

impl<'a> Comparison<'a> {
    /// Follows the target as policy 0 and the behaviour policy as policy 1.
    pub(super) fn tracker(&self, also: Memory) -> Tracker<'a> {
        Tracker::new(Some(self.model), &[self.target, self.behavior], also)
    }

    /// What an exact pass may spend.
    pub(super) fn exact_allowance(&self, tracker: &Tracker) -> Budget {
        self.budget.share(if tracker.memory_needed().is_finite() { FINITE_MEMORY_ALLOWANCE } else { 0.5 })
    }

    /// The mean work of one sampled step, from a short trial.
    pub(super) fn step_work(&self, tracker: &mut Tracker) -> f64 {
        const STEPS: usize = 24;
        let (mut rng, mut episode) = (Rng::stream(self.seed, 4), Episode::default());
        let mut probabilities = vec![0.0; self.model.actions().len()];
        episode.restart(self.model, tracker, &mut rng);
        for step in 0..STEPS {
            (0..2).for_each(|turn| tracker.act((step + turn) % 2, &episode.agent_state, &mut probabilities));
            episode.step(self.model, tracker, rng.choose(probabilities.iter().copied()) as u32, &mut rng);
        }
        (tracker.take_work() / STEPS) as f64
    }
}

/// What must be remembered to find a history's key.
pub(super) fn needs(bins: &Bins) -> Memory {
    Memory { window: bins.memory_needed(), belief: bins.centers().is_some(), ..Memory::default() }
}
