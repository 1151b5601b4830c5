//! Both policies' sampled masses in each cell, from independent runs, and the ratios that they support.

use crate::numeric::Sample;
use crate::quantity::{Basis, Quantity};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::ops::Range;

/// Independent runs, whose spread gives the standard error.
pub const RUNS: usize = 8;
/// Ratios are only lower bounds once this share of the target's mass is in cells that too few runs reached.
const UNRESOLVED: f64 = 0.2;

/// By run, and then by policy.
type Masses = [[f64; 2]; RUNS];

#[derive(Default)]
pub struct Tally(IndexMap<(u32, u32), Masses, FxBuildHasher>);

fn total(masses: &Masses) -> [f64; 2] {
    [0, 1].map(|policy| masses.iter().map(|run| run[policy]).sum())
}

/// The jackknife's standard error, from a statistic with each run left out.
fn jackknife(left_out: &[f64; RUNS]) -> f64 {
    (RUNS - 1) as f64 * Sample::new(left_out).standard_error()
}

impl Tally {
    pub fn add(&mut self, cell: (u32, u32), runs: Range<usize>, mass: [f64; 2]) {
        for held in &mut self.0.entry(cell).or_default()[runs] {
            *held = [held[0] + mass[0], held[1] + mass[1]];
        }
    }

    /// Σ d_e²/d_b and max d_e/d_b. They are exact if the runs are still `whole`, having dropped no history.
    pub fn moments(&self, whole: bool) -> [Quantity; 2] {
        let is_resolved = |masses: &&Masses| masses.iter().filter(|run| run[1] > 0.0).count() >= RUNS / 2;
        // Cells that too few runs reached are merged, which can only lower a ratio.
        let (mut rest, mut all) = (Masses::default(), 0.0);
        for masses in self.0.values() {
            all += total(masses)[0];
            for (held, run) in rest.iter_mut().zip(masses).filter(|_| !is_resolved(&masses)) {
                *held = [held[0] + run[0], held[1] + run[1]];
            }
        }
        let (mut l2, mut l2_left_out, mut linf) = (0.0, [0.0; RUNS], (0.0, 1.0, 0.0));
        for masses in self.0.values().chain([&rest]).filter(is_resolved) {
            let [target, behavior] = total(masses);
            let without = |run: usize, policy: usize| {
                masses[..run].iter().chain(&masses[run + 1..]).map(|other| other[policy]).sum::<f64>()
            };
            let ratios: [f64; RUNS] = std::array::from_fn(|run| without(run, 0) / without(run, 1));
            let (ratio, error) = (target / behavior, jackknife(&ratios));
            if !(ratio + error).is_finite() {
                continue;
            }
            l2 += ratio * target / all;
            (0..RUNS).for_each(|run| {
                l2_left_out[run] += ratios[run] * without(run, 0) / all * RUNS as f64 / (RUNS - 1) as f64
            });
            // The largest of many noisy ratios is too large, so each competes with its error taken off.
            if ratio - error > linf.0 {
                linf = (ratio - error, ratio, error);
            }
        }
        let uncovered = self.0.values().map(total).any(|[target, behavior]| target > 0.0 && behavior == 0.0);
        let figure = |value: f64, error: f64| match uncovered || total(&rest)[0] > UNRESOLVED * all {
            true => Quantity::new((value - 2.0 * error).max(1.0), Basis::AtLeast),
            false if whole => Quantity::exact(value),
            false => Quantity::estimate(value.max(1.0)).with_standard_error(error),
        };
        [figure(l2, jackknife(&l2_left_out)), figure(linf.1, linf.2)]
    }
}
