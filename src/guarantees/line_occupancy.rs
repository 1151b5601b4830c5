//! Coverage on covers far finer than the general methods can afford, for two states and policies that act on beliefs.
//!
//! The line of beliefs is cut into narrow cells. Each keeps the summed state vector of the histories in it, so that merging
//! them biases no later belief.

use super::kernels::kernels;
use crate::coverage::Comparison;
use crate::error::Result;
use crate::model::{Filter, to_dense};
use crate::runtime::Progress;
use wide::f64x2;

/// A mass under the target, and under the behaviour policy.
type Pair = f64x2;
/// One for each state.
type Masses = [Pair; 2];
/// K[a, o](s, s′) for two observations, which are handled together.
type TwoKernels = [[Masses; 2]; 2];

const NOTHING: Masses = [Pair::ZERO; 2];
/// Second moments are not binned afterwards, so a coarse grid is enough for them.
const MOMENT_CELLS: usize = 1 << 10;

/// Coverage of (bin, action) pairs under the discounted occupancies.
#[derive(Clone, Copy)]
pub struct BinnedCoverage {
    pub bins: usize,
    /// max d_e/d_b.
    pub linf: f64,
    /// Σ d_e²/d_b.
    pub l2: f64,
}

/// Two weightings of all histories, pushed forward one step at a time.
struct Propagation {
    /// By action.
    kernels: Vec<Vec<TwoKernels>>,
    /// What each action multiplies the two weights by: by cell, then action.
    factors: Vec<Pair>,
    masses: Vec<Masses>,
    next: Vec<Masses>,
}

/// Adds the masses of two observations to the cells of their beliefs. One division serves both.
#[inline(always)]
fn add_to_cells(cells: &mut [Masses], outcomes: [Masses; 2]) {
    /// Adding this leaves a whole number in the low bits. A cast would do, but is slow in wasm.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let of_state = |state: usize| {
        let (one, other) = (outcomes[0][state].to_array(), outcomes[1][state].to_array());
        Pair::from([one[0], other[0]]) + Pair::from([one[1], other[1]])
    };
    let (first, second, last) = (of_state(0), of_state(1), cells.len() - 1);
    let position = (first / (first + second) * cells.len() as f64 - 0.5).max(Pair::ZERO);
    for (index, outcome) in (position + ROUNDER).to_array().into_iter().zip(outcomes) {
        let cell = &mut cells[last.min(index.to_bits() as u32 as usize)];
        *cell = [cell[0] + outcome[0], cell[1] + outcome[1]];
    }
}

#[inline(always)]
fn is_empty(masses: &[Pair]) -> bool {
    masses.iter().fold(Pair::ZERO, |sum, mass| sum + *mass).reduce_add() == 0.0
}

impl Propagation {
    /// `factor` turns an action's probabilities under the target and the behaviour policy into its two factors.
    fn new(comparison: &Comparison, cells: usize, factor: fn(f64, f64) -> [f64; 2]) -> Self {
        let model = comparison.model;
        let mut masses = vec![NOTHING; cells];
        for (_, probability, belief) in Filter::new(model).starts() {
            let dense = to_dense(&belief, 2);
            add_to_cells(&mut masses, [[0, 1].map(|state| Pair::splat(probability * dense[state])), NOTHING]);
        }
        let [mut target, mut behavior] = [0; 2].map(|_| vec![0.0; model.actions().len()]);
        let mut factors = Vec::with_capacity(cells * target.len());
        let middles = (0..cells)
            .map(|cell| (cell as f64 + 0.5) / cells as f64)
            .map(|first| [(0, first), (1, 1.0 - first)]);
        [comparison.target, comparison.behavior].iter().for_each(|policy| policy.prepare_at(middles.clone()));
        for belief in middles {
            comparison.target.act_at(&belief, &mut target);
            comparison.behavior.act_at(&belief, &mut behavior);
            factors.extend(target.iter().zip(&behavior).map(|(&e, &b)| Pair::from(factor(e, b))));
        }
        let in_twos = |kernels: &Vec<_>| {
            let widen = |kernel: Option<&[[f64; 2]; 2]>| {
                kernel.map_or([NOTHING; 2], |k| k.map(|row| row.map(Pair::splat)))
            };
            kernels.chunks(2).map(|two| [widen(two.first()), widen(two.get(1))]).collect()
        };
        Self {
            kernels: kernels(model).iter().map(in_twos).collect(),
            factors,
            masses,
            next: vec![NOTHING; cells],
        }
    }

    /// Moves on one step, and adds `weight` times the mass of each (cell, action) to `visits`.
    // A browser optimises a function between calls, so this one must stay out of the long loop.
    #[inline(never)]
    fn step(&mut self, weight: f64, visits: &mut [Pair]) {
        let actions = self.kernels.len();
        let by_cell = self.factors.chunks_exact(actions).zip(visits.chunks_exact_mut(actions));
        for (held, (factors, visits)) in self.masses.iter_mut().zip(by_cell) {
            if is_empty(held) {
                continue;
            }
            let held = std::mem::take(held);
            for ((factor, visits), kernels) in factors.iter().zip(visits).zip(&self.kernels) {
                let (x, y) = (held[0] * *factor, held[1] * *factor);
                *visits += weight * (x + y);
                let moved = |[first, second]: &[Masses; 2]| {
                    [x * first[0] + y * second[0], x * first[1] + y * second[1]]
                };
                kernels.iter().for_each(|two| add_to_cells(&mut self.next, [moved(&two[0]), moved(&two[1])]));
            }
        }
        std::mem::swap(&mut self.masses, &mut self.next);
    }
}

/// ln E_b[ρ_h²] for h from 1 to the horizon, where ρ_h is the product of the first h importance ratios. It is the total
/// mass under the weights π_e²/π_b. The behaviour policy must allow all that the target does.
pub fn ln_second_moments(comparison: &Comparison, horizon: usize) -> Vec<f64> {
    let tilted = |e: f64, b: f64| [if b > 0.0 { (e * e / b).min(1e200) } else { 0.0 }, 0.0];
    let mut propagation = Propagation::new(comparison, MOMENT_CELLS, tilted);
    let (mut unused, mut ln_moment) = (vec![Pair::ZERO; propagation.factors.len()], 0.0);
    let next = |_| {
        propagation.step(0.0, &mut unused);
        let growth: f64 = propagation.masses.iter().flatten().map(|mass| mass.reduce_add()).sum();
        propagation.masses.iter_mut().flatten().for_each(|mass| *mass *= Pair::splat(1.0 / growth));
        ln_moment += libm::log(growth);
        ln_moment
    };
    (0..horizon).map(next).collect()
}

/// Both policies' discounted occupancies of each cell and action.
pub struct LineOccupancy {
    actions: usize,
    visits: Vec<Pair>,
}

impl LineOccupancy {
    pub fn new(comparison: &Comparison, horizon: usize, cells: usize, progress: Progress) -> Result<Self> {
        let mut propagation = Propagation::new(comparison, cells, |e, b| [e, b]);
        let (mut visits, mut weight) = (vec![Pair::ZERO; propagation.factors.len()], 1.0);
        for step in 0..horizon {
            progress.tick(step, horizon)?;
            propagation.step(weight, &mut visits);
            weight *= comparison.model.discount();
        }
        Ok(Self { actions: propagation.kernels.len(), visits })
    }

    /// The smallest cover by runs of `width` cells. Its L1 radius is `width` over the number of cells.
    pub fn cover(&self, width: usize) -> BinnedCoverage {
        let (mut rest, mut total) = (&self.visits[..], 0.0);
        let mut found = BinnedCoverage { bins: 0, linf: 0.0, l2: 0.0 };
        while let Some(first) = rest.chunks_exact(self.actions).position(|cell| !is_empty(cell)) {
            let (bin, from) = (width * self.actions, &rest[first * self.actions..]);
            let (bin, after) = from.split_at(bin.min(from.len()));
            (found.bins, rest) = (found.bins + 1, after);
            for action in 0..self.actions {
                let sum =
                    bin[action..].iter().step_by(self.actions).fold(Pair::ZERO, |sum, mass| sum + *mass);
                let [target, behavior] = sum.to_array();
                if target > 0.0 {
                    found.linf = found.linf.max(target / behavior);
                    found.l2 += target / behavior * target;
                    total += target;
                }
            }
        }
        BinnedCoverage { l2: found.l2 / total, ..found }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abstraction::{Abstraction, Bins};
    use crate::presets::preset_named;
    use crate::runtime::{Budget, Progress};
    use crate::simulation::{Reachable, compile_on};

    #[test]
    fn one_bin_and_a_bin_for_each_belief_agree_with_enumeration() {
        let (ring, horizon, budget) = (preset_named("B").unwrap(), 4, Budget::new(1e7));
        let [target, behavior] =
            [&ring.target, &ring.behavior].map(|policy| compile_on(&ring.model, policy, 1).unwrap());
        let comparison =
            Comparison { model: &ring.model, target: &*target, behavior: &*behavior, seed: 1, budget };
        let (line, reachable) = (
            LineOccupancy::new(&comparison, horizon, 1 << 17, Progress::none()).unwrap(),
            Reachable::by_any_policy(&ring.model, horizon, 1, budget),
        );
        let net = |epsilon| reachable.as_ref().unwrap().net(epsilon);
        for (width, epsilon) in [(1 << 17, 2.0), (1, 1e-9)] {
            let source = crate::abstraction::CoverSource { states: 2, net: &net };
            let mut bins = Bins::new(&Abstraction::cover(epsilon), Some(source)).unwrap();
            let exact =
                comparison.ratios(&mut bins, &[horizon], Progress::none()).unwrap()[0].1.bellman.to_f64();
            let BinnedCoverage { bins: count, linf: found, .. } = line.cover(width);
            assert!(
                count == bins.count() && (found / exact - 1.0).abs() < 1e-4,
                "{count} bins: {found} against {exact}"
            );
        }
    }
}
