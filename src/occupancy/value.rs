//! A policy's true value: exact if the budget allows, and otherwise a labelled estimate.

use super::chain::{Chain, zero_if_cancelled};
use super::grid::Grid;
use super::propagation::Propagation;
use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::model::{Model, effective_horizon};
use crate::numeric::Sample;
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{Memory, Policy, Tracker};
use crate::quantity::Quantity;
use crate::runtime::MOST_CELLS;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Episode, compile_on};
use serde::Deserialize;

/// An estimate of the infinite sum stops at the step where γᵗ has fallen to this.
const NEGLIGIBLE: f64 = 1e-7;
const WIDEST_GRID: f64 = 0.04;
const LEAST_EPISODES: usize = 20;
/// A finite-memory policy has finitely many agent states, so it may spend this multiple of the budget on an exact answer.
pub const FINITE_MEMORY_ALLOWANCE: f64 = 10.0;

/// The arguments of [`value`].
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ValueRequest {
    /// The policy to evaluate.
    pub policy: Policy,
    /// The number of steps; without it, the infinite discounted sum.
    #[serde(default)]
    pub horizon: Option<u32>,
    /// A discount to use in place of the model's.
    #[serde(default)]
    pub discount: Option<f64>,
    /// The seed of the sample, if one is needed.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The work allowed, in table entries touched.
    #[serde(default)]
    pub budget: Option<f64>,
}

impl ValueRequest {
    /// With the model's discount, and the default seed and budget.
    pub fn new(policy: Policy, horizon: Option<u32>) -> Self {
        Self { policy, horizon, discount: None, seed: None, budget: None }
    }

    /// Sets a discount to use in place of the model's.
    #[must_use]
    pub fn with_discount(self, discount: f64) -> Self {
        Self { discount: Some(discount), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets the work allowed, in table entries touched.
    #[must_use]
    pub fn with_budget(self, budget: f64) -> Self {
        Self { budget: Some(budget), ..self }
    }
}

/// The expected discounted sum of rewards, J(π).
///
/// ```
/// use beliefcover::{Basis, PresetRequest, Progress, ValueRequest, preset, value};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let request = ValueRequest::new(wear.target, Some(20));
/// let result = value(&wear.model, &request, Progress::none())?;
/// assert_eq!(result.basis, Basis::Exact);
/// assert!((result.to_f64() - 12.45564).abs() < 1e-5);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn value(model: &Model, request: &ValueRequest, progress: Progress) -> Result<Quantity> {
    let discount = in_range("discount", request.discount.unwrap_or(model.discount()), 0.0, 1.0)?;
    let horizon = request.horizon.map(limits::horizon).transpose()?;
    if horizon.is_none() && discount == 1.0 {
        return Err(Error::request(
            "With a discount of 1 the sum may never end. Give a horizon, or a smaller discount.",
        ));
    }
    let budget = Budget::requested(request.budget)?;
    let compiled = compile_on(model, &request.policy, horizon.unwrap_or_else(|| effective_horizon(discount)))
        .map_err(|error| error.within("policy"))?;
    let tracker = Tracker::new(Some(model), &[&*compiled], Memory::default());
    let mut allowance =
        budget.share(if tracker.memory_needed().is_finite() { FINITE_MEMORY_ALLOWANCE } else { 0.4 });
    let exact = match horizon {
        Some(steps) => {
            by_propagation(model, tracker.clone(), steps, discount, &mut allowance, progress.part(0.0, 0.4))?
        }
        None => Chain::new(model, tracker.clone(), &mut allowance)
            .and_then(|chain| chain.value(discount, &mut allowance)),
    };
    let result = match exact {
        Some(result) => Quantity::exact(result),
        None => {
            let effective_steps = libm::ceil(libm::log(NEGLIGIBLE) / libm::log(discount)).abs().max(1.0);
            let steps = horizon.map_or(effective_steps, |steps| effective_steps.min(steps as f64));
            let steps =
                limits::HORIZON.check(steps as u64).map_err(|error| error.within("Without a horizon"))?;
            let seed = request.seed.unwrap_or(DEFAULT_SEED);
            match by_grid(model, tracker.clone(), steps, discount, budget.share(0.6)) {
                Some(result) => Quantity::estimate(result),
                None => by_sampling(model, tracker, steps, discount, seed, budget, progress.part(0.4, 1.0))?,
            }
        }
    };
    progress.report(1.0)?;
    Ok(result)
}

fn by_propagation(
    model: &Model,
    tracker: Tracker,
    steps: usize,
    discount: f64,
    budget: &mut Budget,
    progress: Progress,
) -> Result<Option<f64>> {
    let mut propagation = Propagation::<f64>::new(model, tracker);
    let (mut sum, mut magnitude, mut weight) = (0.0, 0.0, 1.0);
    for step in 1..=steps {
        progress.tick(step, steps)?;
        for &(node, state, mass) in propagation.nodes().flatten() {
            let rewards = (0..)
                .zip(model.rewards(state))
                .map(|(action, r)| propagation.automaton.probabilities(node, action)[0] * r);
            sum += weight * mass * rewards.clone().sum::<f64>();
            magnitude += weight * mass * rewards.map(f64::abs).sum::<f64>();
        }
        weight *= discount;
        if step < steps && !propagation.advance(steps - step, budget) {
            return Ok(None);
        }
    }
    Ok(Some(zero_if_cancelled(sum, magnitude)))
}

fn by_grid(model: &Model, tracker: Tracker, steps: usize, discount: f64, budget: Budget) -> Option<f64> {
    let mut grid = Grid::new(model, tracker, steps, WIDEST_GRID, budget)?;
    let (mut sum, mut weight) = (0.0, 1.0);
    for step in 1..=steps {
        for node in &grid.nodes {
            for (state, mass) in (0..).zip(&node.mass) {
                let rewards = node
                    .probabilities
                    .iter()
                    .zip(model.rewards(state))
                    .map(|(probability, r)| probability[0] * r);
                sum += weight * mass[0] * rewards.sum::<f64>();
            }
        }
        weight *= discount;
        (step == steps || grid.advance()).then_some(())?;
    }
    Some(sum)
}

/// Monte Carlo, with each reward replaced by its expectation over the action, and over the belief if the policy tracks one.
fn by_sampling(
    model: &Model,
    mut tracker: Tracker,
    steps: usize,
    discount: f64,
    seed: u32,
    mut budget: Budget,
    progress: Progress,
) -> Result<Quantity> {
    let total = budget.left();
    let mut rng = Rng::stream(seed, 3);
    let mut probabilities = vec![0.0; model.actions().len()];
    let mut episode = Episode::default();
    let mut returns = Vec::new();
    while (budget.left() > 0.0 && returns.len() < MOST_CELLS) || returns.len() < LEAST_EPISODES {
        if returns.len().is_multiple_of(64) {
            progress.report(1.0 - budget.left() / total)?;
        }
        episode.restart(model, &mut tracker, &mut rng);
        let (mut sum, mut weight) = (0.0, 1.0);
        for _ in 0..steps {
            tracker.act(0, &episode.agent_state, &mut probabilities);
            let known = [(episode.state, 1.0)];
            let belief =
                if tracker.memory_needed().belief { &episode.agent_state.belief[..] } else { &known };
            for &(state, mass) in belief {
                sum += weight
                    * mass
                    * probabilities.iter().zip(model.rewards(state)).map(|(p, r)| p * r).sum::<f64>();
            }
            weight *= discount;
            let action = rng.choose(probabilities.iter().copied()) as u32;
            episode.step(model, &mut tracker, action, &mut rng);
            budget.spend(tracker.take_work());
        }
        returns.push(sum);
    }
    Ok(Sample::new(&returns).estimate())
}
