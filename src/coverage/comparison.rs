//! A target against a behaviour policy: chooses, for each horizon, the best method that the budget allows.

use super::fdvf::FdvfRatio;
use super::{exact, occupancy, paths, sampled};
use crate::abstraction::Bins;
use crate::error::Result;
use crate::model::Model;
use crate::numeric::Rng;
use crate::occupancy::FINITE_MEMORY_ALLOWANCE;
use crate::policy::{CompiledPolicy, Memory, Tracker};
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::Episode;
use serde::Serialize;

/// One side of Table 1. With μ = π_e/π_b, on histories these are moments of the product of μ; on an abstraction they
/// compare the two policies' occupancies, summed over each bin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Ratios {
    /// The largest ratio of discounted occupancies of a key and an action, up to the horizon.
    pub bellman: Quantity,
    /// The mean square of the ratio of occupancies of a state and a key, at the horizon.
    pub l2: Quantity,
    /// The largest of those ratios.
    pub linf: Quantity,
    /// The ratio that governs future-dependent value functions, if it was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fdvf: Option<FdvfRatio>,
}

impl Ratios {
    pub(super) fn new(bellman: Quantity, l2: Quantity, linf: Quantity) -> Self {
        Self { bellman, l2, linf, fdvf: None }
    }

    fn rows(&mut self) -> [&mut Quantity; 3] {
        [&mut self.bellman, &mut self.l2, &mut self.linf]
    }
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
    /// The ratios on histories and on `bins`, at each of some horizons, which rise from at least 1.
    pub fn ratios(
        &self,
        bins: &mut Bins,
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Vec<(Ratios, Ratios)>> {
        if matches!(bins, Bins::History(_)) {
            return Ok(self
                .on_histories(horizons, progress)?
                .into_iter()
                .map(|ratios| (ratios, ratios))
                .collect());
        }
        Ok(self.ratios_on_each(std::slice::from_mut(bins), horizons, progress)?.swap_remove(0))
    }

    /// The same for several covers, which share the work on histories.
    pub fn ratios_on_each(
        &self,
        abstractions: &mut [Bins],
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Vec<Vec<(Ratios, Ratios)>>> {
        let (mut history, mut binned) = exact::ratios(self, abstractions, horizons, progress.part(0.0, 0.2))?;
        let (rest, count) = (&horizons[history.len()..], abstractions.len() as f64);
        if !rest.is_empty() {
            // A pass that need not track the abstraction may stay exact for more steps.
            let alone = self.tracker(Memory::default()).memory_needed();
            history = if abstractions.iter().all(|bins| self.tracker(needs(bins)).memory_needed() == alone) {
                self.extend_on_histories(history, horizons, progress.part(0.2, 0.5))?
            } else {
                self.on_histories(horizons, progress.part(0.2, 0.5))?
            };
            for (index, (bins, binned)) in abstractions.iter_mut().zip(&mut binned).enumerate() {
                let part = progress.part(0.5, 1.0).part(index as f64 / count, (index + 1) as f64 / count);
                binned.extend(match occupancy::on_grid(self, bins, rest) {
                    Some(ratios) => ratios,
                    None => sampled::ratios(self, bins, rest, part)?,
                });
            }
        }
        progress.report(1.0)?;
        let both = |binned: Vec<Ratios>| {
            history.iter().zip(binned).map(|(&history, binned)| reconciled(history, binned)).collect()
        };
        Ok(binned.into_iter().map(both).collect())
    }

    /// The ratios on histories alone.
    pub fn on_histories(&self, horizons: &[usize], progress: Progress) -> Result<Vec<Ratios>> {
        let (known, _) = exact::ratios(self, &mut [], horizons, progress.part(0.0, 0.4))?;
        self.extend_on_histories(known, horizons, progress.part(0.4, 1.0))
    }

    fn extend_on_histories(
        &self,
        mut known: Vec<Ratios>,
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Vec<Ratios>> {
        if known.len() < horizons.len() {
            let before = known.last().copied();
            for mut ratios in paths::ratios(self, &horizons[known.len()..], progress)? {
                // A coefficient on histories never falls as the horizon grows.
                for (row, floor) in ratios.rows().into_iter().zip(before.unwrap_or(ratios_of_one()).rows()) {
                    *row = at_least(*row, *floor);
                }
                known.push(ratios);
            }
        }
        progress.report(1.0)?;
        Ok(known)
    }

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

fn ratios_of_one() -> Ratios {
    let one = Quantity::exact(1.0);
    Ratios::new(one, one, one)
}

fn at_least(figure: Quantity, floor: Quantity) -> Quantity {
    if floor.ln() > figure.ln() { floor.labelled(figure.basis) } else { figure }
}

/// Binning can't raise a ratio (Theorems 4 and 5), so an approximation that says otherwise is corrected.
fn reconciled(mut history: Ratios, mut binned: Ratios) -> (Ratios, Ratios) {
    // The mean square is the target's mean of the ratio, so it bounds the largest ratio from below.
    if binned.linf.basis == Basis::AtLeast && matches!(binned.l2.basis, Basis::AtLeast | Basis::Exact) {
        binned.linf = at_least(binned.linf, binned.l2);
    }
    for (history, binned) in history.rows().into_iter().zip(binned.rows()) {
        match (history.basis, binned.basis) {
            (_, Basis::Infinite) => *history = Quantity::INFINITE,
            (Basis::Exact, Basis::Estimate | Basis::AtLeast) if binned.ln() > history.ln() => {
                *binned = history.labelled(binned.basis);
            }
            (Basis::AtLeast | Basis::Estimate, Basis::Exact | Basis::AtLeast) => {
                *history = at_least(*history, *binned)
            }
            _ => {}
        }
    }
    (history, binned)
}
