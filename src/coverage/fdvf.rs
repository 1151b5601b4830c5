//! The ratio of Bellman residuals in Table 1's FDVF rows, for the richest linear class of value functions.
//!
//! Let τ be a history that stops before o_h, and b_τ = P(s_h | τ). The ratio's square is the largest, over bins w,
//! generalised eigenvalue of (diag d_e(·, w), Σ_{τ ∈ w} d_b(τ) b_τ b_τᵀ).

use super::comparison::{Comparison, FdvfRatio, needs};
use super::exact::{Paths, ratio};
use crate::abstraction::Bins;
use crate::model::{Belief, Filter, Model};
use crate::numeric::Scaled;
use crate::occupancy::{Automaton, Propagation};
use crate::policy::Memory;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Budget;
use nalgebra::{DMatrix, DVector};

/// A column is linearly dependent on others if projecting them out leaves less than this share of its length.
const DEPENDENT: f64 = 1e-10;

/// The hypothesis of Theorems 4 and 5 and of Proposition 1: after the first step, every history leaves one state possible,
/// even before that step's observation.
pub fn beliefs_are_one_hot(model: &Model) -> bool {
    let starts = Filter::new(model).starts();
    let mut pending: Vec<u32> = starts.iter().map(|start| start.2[0].0).collect();
    let mut seen = vec![false; model.states().len()];
    while let Some(state) = pending.pop() {
        if std::mem::replace(&mut seen[state as usize], true) {
            continue;
        }
        for action in 0..model.actions().len() as u32 {
            let &[(next, _)] = model.transition(action).row(state as usize) else { return false };
            pending.push(next);
        }
    }
    starts.iter().all(|start| start.2.len() == 1)
}

/// The histories τ that share a bin and a prediction.
struct Branch {
    bin: (u32, u32),
    prediction: Belief,
    target: Scaled,
    behavior: Scaled,
}

impl Comparison<'_> {
    /// The ratio on histories and on `bins`. A window's τ keeps T − 1 observations with the action after each; a cover's
    /// keeps the bin and the action of the step before.
    pub fn fdvf(&self, bins: &Bins, horizon: usize) -> [FdvfRatio; 2] {
        let mut earlier = match bins {
            Bins::Window(_) => Bins::window(bins.memory_needed() - 1),
            Bins::History(_) => Bins::window(0),
            Bins::Cover(_) => bins.clone(),
        };
        let mut budget = self.budget.keeping().share(0.25);
        let mut propagation =
            Propagation::<Paths>::new(self.model, self.tracker(Memory { belief: true, ..needs(&earlier) }));
        let mut layers: Vec<Vec<(u32, Paths)>> = Vec::new();
        while layers.len() + 1 < horizon && (layers.is_empty() || propagation.advance(1, &mut budget)) {
            layers.push(propagation.nodes().map(|cells| (cells[0].0, Paths::total(cells))).collect());
        }
        // At step 1 there is one τ, the empty one.
        let certain = self.model.initial_belief().len() == 1;
        let (mut squares, mut step) = ([certain.then_some(Scaled::ONE); 2], 1);
        while let Some(layer) = layers.pop() {
            if let Some(found) = self.after(&layer, &propagation.automaton, bins, &mut earlier) {
                (squares, step) = (found, layers.len() as u32 + 2);
                break;
            }
        }
        squares.map(|square| FdvfRatio { ratio: root(square), step })
    }

    /// The squared ratio on histories and on bins, at the step after this layer; an infinite one is `None`. Returns `None`
    /// if the budget does not allow it.
    fn after(
        &self,
        layer: &[(u32, Paths)],
        automaton: &Automaton,
        bins: &Bins,
        earlier: &mut Bins,
    ) -> Option<[Option<Scaled>; 2]> {
        let mut budget = self.budget.keeping().share(0.5);
        let mut filter = Filter::new(self.model);
        let (mut branches, mut on_histories) = (Vec::new(), Some(Scaled::ZERO));
        for &(node, paths) in layer {
            let agent_state = automaton.agent_state(node);
            let key = earlier.key(&agent_state.window, &agent_state.belief);
            for action in 0..self.model.actions().len() as u32 {
                let probabilities = automaton.probabilities(node, action);
                let (target, behavior) = (paths.target * probabilities[0], paths.behavior * probabilities[1]);
                let mut prediction = Belief::new();
                filter.predict(&agent_state.belief, action, &mut prediction);
                if !budget.spend(30 + std::mem::take(&mut filter.work)) {
                    return None;
                }
                if !target.is_zero() {
                    // Paths that left the data's support are missing from the second moment.
                    let covered = !(paths.square * ratio(probabilities)).is_zero();
                    let bounded = on_histories.filter(|_| prediction.len() == 1 && covered);
                    on_histories = bounded.map(|top| top.max(paths.top * ratio(probabilities)));
                }
                let bin = (key, if bins.memory_needed() == 1 { 0 } else { action });
                branches.push(Branch { bin, prediction, target, behavior });
            }
        }
        if matches!(bins, Bins::History(_)) {
            return Some([on_histories; 2]);
        }
        branches.sort_by_cached_key(|branch| branch.bin);
        let mut on_bins = Scaled::ZERO;
        for bin in branches.chunk_by(|a, b| a.bin == b.bin) {
            let Some(eigenvalue) = largest_eigenvalue(bin, &mut budget)? else { return Some([None; 2]) };
            on_bins = on_bins.max(eigenvalue);
        }
        Some([on_histories, Some(on_bins)])
    }
}

/// The ratio for one window whose older histories lead to these beliefs, and are equally likely under both policies.
pub fn fdvf_ratio_of(beliefs: Vec<Belief>) -> Quantity {
    let branch = |prediction| Branch { bin: (0, 0), prediction, target: Scaled::ONE, behavior: Scaled::ONE };
    let branches: Vec<_> = beliefs.into_iter().map(branch).collect();
    root(largest_eigenvalue(&branches, &mut Budget::new(f64::INFINITY)).flatten())
}

fn root(square: Option<Scaled>) -> Quantity {
    square.map_or(Quantity::INFINITE, |square| square.quantity(Basis::Exact).to_the(0.5))
}

/// `None` if the budget does not allow it, and `Some(None)` if the eigenvalue is infinite.
fn largest_eigenvalue(bin: &[Branch], budget: &mut Budget) -> Option<Option<Scaled>> {
    let target = bin.iter().fold(Scaled::ZERO, |sum, branch| sum + branch.target);
    let behavior = bin.iter().fold(Scaled::ZERO, |sum, branch| sum + branch.behavior);
    if target.is_zero() || behavior.is_zero() {
        return Some(target.is_zero().then_some(Scaled::ZERO));
    }
    let mut states: Vec<u32> =
        bin.iter().flat_map(|branch| &branch.prediction).map(|entry| entry.0).collect();
    states.sort_unstable();
    states.dedup();
    let column = |state: u32| states.partition_point(|&other| other < state);
    let mut occupancy = vec![0.0; states.len()];
    for branch in bin {
        let share = (branch.target / target).to_f64();
        branch.prediction.iter().for_each(|&(state, mass)| occupancy[column(state)] += share * mass);
    }
    let (mut order, reached): (Vec<_>, Vec<_>) =
        (0..states.len()).partition(|&state| occupancy[state] == 0.0);
    if reached.len() > bin.len() {
        return Some(None);
    }
    let size = states.len() as f64;
    if !budget.spend(((bin.len() as f64 + 4.0 * size) * size * size) as usize) {
        return None;
    }
    // The second matrix is FᵀF. Working on F keeps the digits that squaring would lose.
    let mut factor = DMatrix::zeros(bin.len(), states.len());
    for (row, branch) in bin.iter().enumerate() {
        let root = (branch.behavior / behavior).to_f64().sqrt();
        branch.prediction.iter().for_each(|&(state, mass)| factor[(row, column(state))] = root * mass);
    }
    let unreached = order.len();
    order.extend(&reached);
    let scale = |index: usize| occupancy[order[index]].sqrt();
    let Some(triangle) = triangular_factor(&factor, &order, unreached) else { return Some(None) };
    let scaled =
        DMatrix::from_fn(reached.len(), reached.len(), |i, j| triangle[(i, j)] / scale(unreached + j));
    let inverse = scaled.solve_upper_triangular(&DMatrix::identity(reached.len(), reached.len()));
    let eigenvalue = inverse.map(|inverse| inverse.tr_mul(&inverse)).filter(|gram| gram.sum().is_finite());
    Some(eigenvalue.map(|gram| Scaled::new(gram.symmetric_eigenvalues().max()) * target / behavior))
}

/// Gram–Schmidt on the columns in this order. Returns the triangle for those after the first `free`, unless one of
/// them depends on earlier columns. It must pass over dependent columns without reordering, which nalgebra's QR can't.
fn triangular_factor(factor: &DMatrix<f64>, order: &[usize], free: usize) -> Option<DMatrix<f64>> {
    let mut basis: Vec<DVector<f64>> = Vec::new();
    let mut triangle = DMatrix::zeros(order.len(), order.len());
    for (index, &column) in order.iter().enumerate() {
        let mut rest = factor.column(column).into_owned();
        for (earlier, unit) in basis.iter().enumerate() {
            triangle[(earlier, index)] = unit.dot(&rest);
            rest.axpy(-triangle[(earlier, index)], unit, 1.0);
        }
        triangle[(index, index)] = rest.norm();
        let independent = rest.norm() > DEPENDENT * factor.column(column).norm();
        if !independent && index >= free {
            return None;
        }
        basis.push(if independent { rest.normalize() } else { rest * 0.0 });
    }
    Some(triangle.view_range(free.., free..).into_owned())
}
