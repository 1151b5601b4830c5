//! The push-forward of both policies' occupancies on to bins, and its ratios.

use super::comparison::{Comparison, CoverageCoefficients, needs};
use crate::abstraction::Bins;
use crate::model::Model;
use crate::numeric::Scaled;
use crate::occupancy::Grid;
use crate::quantity::{Basis, Quantity};

/// The widest grid on which ratios still mean something, as an L1 diameter.
const WIDEST_GRID: f64 = 0.05;

/// Mass under the target, and under the behaviour policy.
type Pair = [Scaled; 2];

pub struct Occupancy {
    actions: usize,
    discount: f64,
    /// γ^(h−1) at the current step.
    weight: Scaled,
    /// Discounted sums over the steps so far, by key and then action.
    by_action: Vec<Pair>,
    /// ((key, state), mass) at the current step, with repeats.
    by_state: Vec<((u32, u32), Pair)>,
}

fn sum(first: Pair, second: Pair) -> Pair {
    [first[0] + second[0], first[1] + second[1]]
}

/// Σ d_e²/d_b and max d_e/d_b.
fn moments(cells: impl Iterator<Item = Pair>) -> [Quantity; 2] {
    let (mut l2, mut linf) = (Scaled::ZERO, Scaled::ZERO);
    for [target, behavior] in cells.filter(|pair| !pair[0].is_zero()) {
        if behavior.is_zero() {
            return [Quantity::INFINITE; 2];
        }
        l2 += target * target / behavior;
        linf = linf.max(target / behavior);
    }
    [l2.quantity(Basis::Exact), linf.quantity(Basis::Exact)]
}

impl Occupancy {
    pub fn new(model: &Model) -> Self {
        let (actions, discount) = (model.actions().len(), model.discount());
        Self { actions, discount, weight: Scaled::ONE, by_action: Vec::new(), by_state: Vec::new() }
    }

    pub fn add_action(&mut self, key: u32, action: u32, mass: Pair) {
        let cell = key as usize * self.actions + action as usize;
        if cell >= self.by_action.len() {
            self.by_action.resize(cell + 1, [Scaled::ZERO; 2]);
        }
        self.by_action[cell] = sum(self.by_action[cell], mass.map(|mass| mass * self.weight));
    }

    pub fn add_state(&mut self, key: u32, state: u32, mass: Pair) {
        self.by_state.push(((key, state), mass));
    }

    pub fn next_step(&mut self) {
        self.weight = self.weight * self.discount;
        self.by_state.clear();
    }

    pub fn ratios(&mut self) -> CoverageCoefficients {
        self.by_state.sort_by_cached_key(|cell| cell.0);
        let runs = self.by_state.chunk_by(|a, b| a.0 == b.0);
        let [l2, linf] = moments(runs.map(|run| run.iter().map(|cell| cell.1).fold([Scaled::ZERO; 2], sum)));
        let [squares, bellman] = moments(self.by_action.iter().copied());
        let total = self.by_action.iter().fold(Scaled::ZERO, |total, pair| total + pair[0]);
        CoverageCoefficients {
            bellman_l2: Some(squares.over(total.quantity(Basis::Exact))),
            ..CoverageCoefficients::new(bellman, l2, linf)
        }
    }
}

impl Comparison<'_> {
    /// An estimate of d_e/d_b for each bin at one step, or none for a bin that the behaviour policy is never in then.
    /// None if the model needs too many nodes.
    pub fn ratio_of_each_bin(&self, bins: &mut Bins, step: usize) -> Option<Vec<Option<Quantity>>> {
        let widest =
            bins.centers().map_or(WIDEST_GRID, |centers| WIDEST_GRID.min(centers.separation() / 2.0));
        let mut grid = Grid::new(self.model, self.tracker(needs(bins)), step, widest, self.budget)?;
        if !(1..step).all(|_| grid.advance()) {
            return None;
        }
        let keys: Vec<_> = grid
            .nodes
            .iter()
            .map(|node| bins.key(&node.agent_state.window, &node.agent_state.belief))
            .collect();
        let mut masses = vec![[0.0; 2]; bins.count()];
        for (node, key) in grid.nodes.iter().zip(keys) {
            for pair in &node.mass {
                (0..2).for_each(|policy| masses[key as usize][policy] += pair[policy]);
            }
        }
        let ratio =
            |[target, behavior]: [f64; 2]| (behavior > 0.0).then(|| Quantity::estimate(target / behavior));
        Some(masses.into_iter().map(ratio).collect())
    }
}
