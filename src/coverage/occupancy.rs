//! The push-forward of both policies' occupancies on to bins, and its ratios.

use super::comparison::{Comparison, Ratios, needs};
use crate::abstraction::Bins;
use crate::model::Model;
use crate::numeric::Scaled;
use crate::numeric::sort_by;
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
fn moments(cells: impl Iterator<Item = Pair>, basis: Basis) -> [Quantity; 2] {
    let (mut l2, mut linf) = (Scaled::ZERO, Scaled::ZERO);
    for [target, behavior] in cells.filter(|pair| !pair[0].is_zero()) {
        if behavior.is_zero() {
            return [Quantity::INFINITE; 2];
        }
        l2 += target * target / behavior;
        linf = linf.max(target / behavior);
    }
    [l2.quantity(basis), linf.quantity(basis)]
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

    pub fn ratios(&mut self, basis: Basis) -> Ratios {
        sort_by(&mut self.by_state, |a, b| a.0.cmp(&b.0));
        let runs = self.by_state.chunk_by(|a, b| a.0 == b.0);
        let [l2, linf] =
            moments(runs.map(|run| run.iter().map(|cell| cell.1).fold([Scaled::ZERO; 2], sum)), basis);
        Ratios::new(moments(self.by_action.iter().copied(), basis)[1], l2, linf)
    }
}

/// A grid fine enough to tell the bins apart, for this many steps. None if the model needs too many nodes.
fn grid_for<'a>(comparison: &Comparison<'a>, bins: &Bins, steps: usize) -> Option<Grid<'a>> {
    let widest = bins.centers().map_or(WIDEST_GRID, |centers| WIDEST_GRID.min(centers.separation() / 2.0));
    Grid::new(comparison.model, comparison.tracker(needs(bins)), steps, widest, comparison.budget)
}

impl Comparison<'_> {
    /// An estimate of d_e/d_b for each bin at one step, or none for a bin that the behaviour policy is never in then.
    /// None if the model needs too many nodes.
    pub fn ratio_of_each_bin(&self, bins: &mut Bins, step: usize) -> Option<Vec<Option<Quantity>>> {
        let mut grid = grid_for(self, bins, step)?;
        (1..step).all(|_| grid.advance()).then_some(())?;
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

/// Estimates from a shared grid that is binned only when it is read. None if the model needs too many nodes.
pub fn on_grid(comparison: &Comparison, bins: &mut Bins, horizons: &[usize]) -> Option<Vec<Ratios>> {
    let last = *horizons.last()?;
    let mut grid = grid_for(comparison, bins, last)?;
    let mut occupancy = Occupancy::new(comparison.model);
    let mut found = Vec::new();
    for step in 1..=last {
        let wanted = horizons[found.len()] == step;
        for node in &grid.nodes {
            let key = bins.key(&node.agent_state.window, &node.agent_state.belief);
            let total = [0, 1].map(|policy| node.mass.iter().map(|pair| pair[policy]).sum::<f64>());
            for (action, probabilities) in (0..).zip(&node.probabilities) {
                occupancy.add_action(
                    key,
                    action,
                    [0, 1].map(|policy| Scaled::new(total[policy] * probabilities[policy])),
                );
            }
            if wanted {
                (0..)
                    .zip(&node.mass)
                    .for_each(|(state, mass)| occupancy.add_state(key, state, mass.map(Scaled::new)));
            }
        }
        if wanted {
            let ratios = occupancy.ratios(Basis::Estimate);
            // An infinite ratio may come from a denominator that merging or underflow made zero, so it is not reported.
            (ratios.bellman.basis == Basis::Estimate && ratios.linf.basis == Basis::Estimate).then_some(())?;
            found.push(ratios);
        }
        occupancy.next_step();
        (step == last || grid.advance()).then_some(())?;
    }
    Some(found)
}
