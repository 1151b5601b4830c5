//! A policy's true value: exact if the budget allows, and otherwise a labelled estimate.

use super::chain::{Chain, zero_if_cancelled};
use super::grid::Grid;
use super::propagation::Propagation;
use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::model::{Model, effective_horizon};
use crate::numeric::Sample;
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{CompiledPolicy, Memory, Policy, Tracker, with_functions};
use crate::quantity::Quantity;
use crate::runtime::MOST_CELLS;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Cohort, compile_on};

/// An estimate of the infinite sum stops at the step where γᵗ has fallen to this.
const NEGLIGIBLE: f64 = 1e-7;
/// The rounding error of one step, as a share of the largest reward.
const ROUNDING: f64 = 1e-13;
const WIDEST_GRID: f64 = 0.04;
/// A grid's error is measured against grids whose cells are this many times as wide. They are not multiples of each other,
/// so that no two have the same edges.
const COARSER: [f64; 2] = [2.3, 4.9];
const LEAST_EPISODES: usize = 20;
/// A finite-memory policy has finitely many agent states, so it may spend this multiple of the budget on an exact answer.
pub const FINITE_MEMORY_ALLOWANCE: f64 = 10.0;

/// The arguments of [`value`].
#[apply(request!)]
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
}

/// The expected discounted sum of rewards, J(π). Unless it is exact, it has a standard error.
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
    with_functions(|| {
        let (valuation, compiled) = Valuation::requested(model, request)?;
        valuation.value(model, &*compiled, progress)
    })
}

/// A checked request, without its policy.
#[derive(Clone, Copy)]
pub(super) struct Valuation {
    pub horizon: Option<usize>,
    pub discount: f64,
    pub seed: u32,
    pub budget: Budget,
}

impl Valuation {
    pub fn requested<'m>(
        model: &'m Model,
        request: &ValueRequest,
    ) -> Result<(Self, Box<dyn CompiledPolicy + 'm>)> {
        let discount = in_range("discount", request.discount.unwrap_or(model.discount()), 0.0, 1.0)?;
        let horizon = request.horizon.map(limits::horizon).transpose()?;
        if horizon.is_none() && discount == 1.0 {
            return Err(Error::request(
                "With a discount of 1 the sum may never end. Give a horizon, or a smaller discount.",
            ));
        }
        let (seed, budget) = (request.seed.unwrap_or(DEFAULT_SEED), Budget::requested(request.budget)?);
        let compiled =
            compile_on(model, &request.policy, horizon.unwrap_or_else(|| effective_horizon(discount)))
                .map_err(|error| error.within("policy"))?;
        Ok((Self { horizon, discount, seed, budget }, compiled))
    }

    pub fn value(self, model: &Model, compiled: &dyn CompiledPolicy, progress: Progress) -> Result<Quantity> {
        let Self { horizon, discount, seed, budget } = self;
        let tracker = Tracker::new(Some(model), &[compiled], Memory::default());
        let mut allowance =
            budget.share(if tracker.memory_needed().is_finite() { FINITE_MEMORY_ALLOWANCE } else { 0.4 });
        let exact = match horizon {
            Some(steps) => by_propagation(
                model,
                tracker.clone(),
                steps,
                discount,
                &mut allowance,
                progress.part(0.0, 0.4),
            )?,
            None => Chain::new(model, tracker.clone(), &mut allowance)
                .and_then(|chain| chain.value(discount, &mut allowance)),
        };
        if let Some(exact) = exact {
            return progress.report(1.0).map(|()| Quantity::exact(exact));
        }
        let effective_steps = libm::ceil(libm::log(NEGLIGIBLE) / libm::log(discount)).abs().max(1.0);
        let steps = horizon.map_or(effective_steps, |steps| effective_steps.min(steps as f64));
        let steps = limits::HORIZON.check(steps as u64).map_err(|error| error.within("Without a horizon"))?;
        let (value, error) = match by_grids(model, &tracker, steps, discount, budget.share(0.6)) {
            Some(found) => found,
            None => by_sampling(model, tracker, steps, discount, seed, budget, progress.part(0.4, 1.0))?,
        };
        let (low, high) = model.reward_range();
        let left_out = if horizon == Some(steps) { 0.0 } else { NEGLIGIBLE / (1.0 - discount) };
        let error = error + low.abs().max(high.abs()) * (left_out + steps as f64 * ROUNDING);
        progress.report(1.0).map(|()| Quantity::estimate(value).with_standard_error(error))
    }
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

/// The value on the finest grid that the budget allows, and how far it lies from those on coarser grids.
fn by_grids(
    model: &Model,
    tracker: &Tracker,
    steps: usize,
    discount: f64,
    budget: Budget,
) -> Option<(f64, f64)> {
    let grid = || Grid::new(model, tracker.clone(), steps, WIDEST_GRID, budget);
    let (mut finest, mut error) = (grid()?, 0.0_f64);
    let value = on_grid(model, &mut finest, steps, discount)?;
    for factor in COARSER {
        let coarse = on_grid(model, &mut grid()?.coarsened(factor * finest.width()), steps, discount)?;
        error = error.max((coarse - value).abs());
    }
    Some((value, error))
}

fn on_grid(model: &Model, grid: &mut Grid, steps: usize, discount: f64) -> Option<f64> {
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
        if step < steps && !grid.advance() {
            return None;
        }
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
) -> Result<(f64, f64)> {
    let total = budget.left();
    let mut rng = Rng::stream(seed, 3);
    let mut probabilities = vec![0.0; model.actions().len()];
    let (mut cohort, mut returns) = (Cohort::default(), Vec::new());
    while (budget.left() > 0.0 && returns.len() < MOST_CELLS) || returns.len() < LEAST_EPISODES {
        let done = returns.len();
        if done.is_multiple_of(64) || tracker.batch() > 1 {
            progress.report(1.0 - budget.left() / total)?;
        }
        // Cohorts grow gradually, so that the last one can't overspend by much.
        cohort.restart(model, &mut tracker, [(done / 2).max(LEAST_EPISODES), steps], &mut rng);
        returns.resize(done + cohort.0.len(), 0.0);
        let mut weight = 1.0;
        for _ in 0..steps {
            cohort.prepare(&tracker);
            for ((episode, rng), sum) in cohort.0.iter_mut().zip(&mut returns[done..]) {
                tracker.act(0, &episode.agent_state, &mut probabilities);
                let known = [(episode.state, 1.0)];
                let belief =
                    if tracker.memory_needed().belief { &episode.agent_state.belief[..] } else { &known };
                for &(state, mass) in belief {
                    *sum += weight
                        * mass
                        * probabilities.iter().zip(model.rewards(state)).map(|(p, r)| p * r).sum::<f64>();
                }
                let action = rng.choose(probabilities.iter().copied()) as u32;
                episode.step(model, &mut tracker, action, rng);
            }
            weight *= discount;
            budget.spend(tracker.take_work());
        }
    }
    let sample = Sample::new(&returns);
    Ok((sample.mean, sample.standard_error()))
}
