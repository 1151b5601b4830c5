//! Both policies' sampled masses in each cell, from independent runs, and the ratios that they support.

use crate::numeric::Sample;
use crate::quantity::{Basis, Quantity};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::ops::Range;

/// Independent runs, whose spread gives the standard error.
pub const RUNS: usize = 8;
/// A cell's ratio is resolved if half of the runs reached it, and it is this many times its standard error.
const RESOLVED: f64 = 3.0;
/// Ratios are only lower bounds once this share of the target's mass is in other cells.
const UNRESOLVED: f64 = 0.2;

/// By run, and then by policy.
type Masses = [[f64; 2]; RUNS];

/// For each cell, its masses, and the sum of the squares of the target's masses that were sampled.
#[derive(Default)]
pub struct Tally(IndexMap<(u32, u32), (Masses, f64), FxBuildHasher>);

fn total(masses: &Masses) -> [f64; 2] {
    [0, 1].map(|policy| masses.iter().map(|run| run[policy]).sum())
}

/// The jackknife's standard error, from a statistic with each run left out.
fn jackknife(left_out: &[f64; RUNS]) -> f64 {
    (RUNS - 1) as f64 * Sample::new(left_out).standard_error()
}

/// The totals with one run left out.
fn without(masses: &Masses, run: usize) -> [f64; 2] {
    [0, 1].map(|policy| masses[..run].iter().chain(&masses[run + 1..]).map(|other| other[policy]).sum())
}

/// A cell's ratio and its standard error, if it is resolved.
fn ratio(masses: &Masses) -> Option<(f64, f64)> {
    let reached = masses.iter().filter(|run| run[1] > 0.0).count();
    let of = |[target, behavior]: [f64; 2]| target / behavior;
    let (ratio, error) = (of(total(masses)), jackknife(&std::array::from_fn(|run| of(without(masses, run)))));
    (reached >= RUNS / 2 && ratio.is_finite() && RESOLVED * error <= ratio).then_some((ratio, error))
}

impl Tally {
    pub fn add(&mut self, cell: (u32, u32), runs: Range<usize>, mass: [f64; 2]) {
        let (masses, squares) = self.0.entry(cell).or_default();
        *squares += if runs.len() < RUNS { mass[0] * mass[0] } else { 0.0 };
        for held in &mut masses[runs] {
            *held = [held[0] + mass[0], held[1] + mass[1]];
        }
    }

    /// Σ d_e²/d_b and max d_e/d_b. They are exact if the runs are still `whole`, having dropped no history.
    pub fn moments(&self, whole: bool) -> [Quantity; 2] {
        // Cells that are not resolved are merged, which can only lower a ratio.
        let (mut rest, mut all) = (Masses::default(), 0.0);
        for (masses, _) in self.0.values() {
            all += total(masses)[0];
            if ratio(masses).is_none() {
                for (held, run) in rest.iter_mut().zip(masses) {
                    *held = [held[0] + run[0], held[1] + run[1]];
                }
            }
        }
        let (mut l2, mut l2_left_out, mut linf) = (0.0, [0.0; RUNS], (0.0, 1.0, 0.0));
        for (masses, squares) in self.0.values().chain([&(rest, 0.0)]) {
            let Some((ratio, error)) = ratio(masses) else { continue };
            l2 += ratio * total(masses)[0] / all;
            for (run, left_out) in l2_left_out.iter_mut().enumerate() {
                let [target, behavior] = without(masses, run);
                *left_out += target / behavior * target / all * RUNS as f64 / (RUNS - 1) as f64;
            }
            // Among thousands of cells, the runs agree by luck on some that few histories reach.
            let error = libm::hypot(error, 0.5 * ratio * squares.sqrt() / total(masses)[0]);
            // The largest of many noisy ratios is too large, so each competes by the low end of its interval.
            if ratio - 2.0 * error > linf.0 {
                linf = (ratio - 2.0 * error, ratio, error);
            }
        }
        let uncovered = self
            .0
            .values()
            .map(|cell| total(&cell.0))
            .any(|[target, behavior]| target > 0.0 && behavior == 0.0);
        let figure = |value: f64, error: f64| match uncovered || total(&rest)[0] > UNRESOLVED * all {
            true => Quantity::new((value - 2.0 * error).max(1.0), Basis::AtLeast),
            false if whole => Quantity::exact(value),
            false => Quantity::estimate(value.max(1.0)).with_standard_error(error),
        };
        [figure(l2, jackknife(&l2_left_out)), figure(linf.1, linf.2)]
    }
}
