//! Chooses, for each horizon, the best method that the budget allows: exact, or sampled.

use super::comparison::{Comparison, CoverageCoefficients, needs};
use super::{exact, paths, sampled};
use crate::abstraction::Bins;
use crate::error::Result;
use crate::policy::Memory;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;

impl CoverageCoefficients {
    fn rows(&mut self) -> [&mut Quantity; 3] {
        [&mut self.bellman, &mut self.l2, &mut self.linf]
    }
}

impl Comparison<'_> {
    /// The ratios on histories and on `bins`, at each of some horizons, which rise from at least 1.
    pub fn ratios(
        &self,
        bins: &mut Bins,
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Vec<(CoverageCoefficients, CoverageCoefficients)>> {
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
    ) -> Result<Vec<Vec<(CoverageCoefficients, CoverageCoefficients)>>> {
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
                binned.extend(sampled::ratios(self, bins, rest, part)?);
            }
        }
        progress.report(1.0)?;
        let both = |binned: Vec<CoverageCoefficients>| {
            history.iter().zip(binned).map(|(&history, binned)| reconciled(history, binned)).collect()
        };
        Ok(binned.into_iter().map(both).collect())
    }

    /// The ratios on histories alone.
    pub fn on_histories(&self, horizons: &[usize], progress: Progress) -> Result<Vec<CoverageCoefficients>> {
        let (known, _) = exact::ratios(self, &mut [], horizons, progress.part(0.0, 0.4))?;
        self.extend_on_histories(known, horizons, progress.part(0.4, 1.0))
    }

    fn extend_on_histories(
        &self,
        mut known: Vec<CoverageCoefficients>,
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Vec<CoverageCoefficients>> {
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
}

fn ratios_of_one() -> CoverageCoefficients {
    let one = Quantity::exact(1.0);
    CoverageCoefficients::new(one, one, one)
}

fn at_least(figure: Quantity, floor: Quantity) -> Quantity {
    if floor.ln() > figure.ln() + 1e-12 { floor.labelled(figure.basis) } else { figure }
}

/// Binning can't raise a ratio (Theorems 4 and 5), so an approximation that says otherwise is corrected.
fn reconciled(
    mut history: CoverageCoefficients,
    mut binned: CoverageCoefficients,
) -> (CoverageCoefficients, CoverageCoefficients) {
    // The mean square is the target's mean of the ratio, so it bounds the largest ratio from below.
    binned.linf = at_least(binned.linf, binned.l2);
    for (history, binned) in history.rows().into_iter().zip(binned.rows()) {
        match (history.basis, binned.basis) {
            (_, Basis::Infinite) => *history = Quantity::INFINITE,
            (Basis::Exact, Basis::Estimate | Basis::AtLeast) if binned.ln() > history.ln() => {
                *binned = Quantity { basis: binned.basis, standard_error: binned.standard_error, ..*history };
            }
            (Basis::AtLeast | Basis::Estimate, Basis::Exact | Basis::AtLeast) => {
                *history = at_least(*history, *binned)
            }
            _ => {}
        }
    }
    (history, binned)
}
