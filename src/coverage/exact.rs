//! Both sides of Table 1 from one exact forward pass.

use super::comparison::{Comparison, CoverageCoefficients, needs};
use super::occupancy::Occupancy;
use crate::abstraction::Bins;
use crate::error::Result;
use crate::model::Model;
use crate::numeric::Scaled;
use crate::occupancy::{Mass, Propagation};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;

/// Sums and a maximum over the paths that reach one memory and state.
#[derive(Clone, Copy)]
pub struct Paths {
    pub target: Scaled,
    pub behavior: Scaled,
    /// Σ P_b(path) (Π μ)², which is the mass under the weights π_e²/π_b.
    pub square: Scaled,
    /// max Π μ. A history is possible just when some path of states is, so no sets of states need be kept.
    pub top: Scaled,
}

/// μ, or zero where it is infinite, which callers note separately.
pub fn ratio([target, behavior]: [f64; 2]) -> Scaled {
    if behavior > 0.0 { Scaled::new(target) / Scaled::new(behavior) } else { Scaled::ZERO }
}

impl Mass for Paths {
    const WORK: usize = 3;

    fn start(probability: f64) -> Self {
        let mass = Scaled::new(probability);
        Self { target: mass, behavior: mass, square: mass, top: Scaled::ONE }
    }

    fn chosen(self, probabilities: [f64; 2]) -> Option<Self> {
        let (target, behavior, ratio) =
            (self.target * probabilities[0], self.behavior * probabilities[1], ratio(probabilities));
        let alive = !target.is_zero() || !behavior.is_zero();
        alive.then(|| Self {
            target,
            behavior,
            square: self.square * ratio * probabilities[0],
            top: self.top * ratio,
        })
    }

    fn through(self, p: f64) -> Self {
        Self { target: self.target * p, behavior: self.behavior * p, square: self.square * p, top: self.top }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            target: self.target + other.target,
            behavior: self.behavior + other.behavior,
            square: self.square + other.square,
            top: self.top.max(other.top),
        }
    }
}

impl Paths {
    /// All the paths into one node.
    pub fn total(cells: &[(u32, u32, Self)]) -> Self {
        cells[1..].iter().fold(cells[0].2, |sum, cell| sum.merged(cell.2))
    }

    /// Whether the target, having come here, takes an action that the behaviour policy never does.
    pub fn leaves_support(&self, [target, behavior]: [f64; 2]) -> bool {
        !self.target.is_zero() && target > 0.0 && behavior == 0.0
    }
}

/// What the pass accumulates for one abstraction.
struct Side<'b> {
    bins: &'b mut Bins,
    /// The key of each node, once it has been met.
    keys: Vec<Option<u32>>,
    occupancy: Occupancy,
    found: Vec<CoverageCoefficients>,
}

impl<'b> Side<'b> {
    fn new(bins: &'b mut Bins, model: &Model) -> Self {
        Self { bins, keys: Vec::new(), occupancy: Occupancy::new(model), found: Vec::new() }
    }
}

/// The ratios on histories, and on each of some abstractions that need the same memory, at as many of the horizons as
/// the budget reaches.
pub fn ratios(
    comparison: &Comparison,
    abstractions: &mut [Bins],
    horizons: &[usize],
    progress: Progress,
) -> Result<(Vec<CoverageCoefficients>, Vec<Vec<CoverageCoefficients>>)> {
    let last = horizons.last().copied().unwrap_or(0);
    let tracker = comparison.tracker(abstractions.first().map(needs).unwrap_or_default());
    let mut budget = comparison.exact_allowance(&tracker);
    let (actions, count) = (comparison.model.actions().len() as u32, abstractions.len());
    let mut propagation = Propagation::<Paths>::new(comparison.model, tracker);
    let mut sides: Vec<_> = abstractions.iter_mut().map(|bins| Side::new(bins, comparison.model)).collect();
    let (mut found, mut unbounded) = (Vec::new(), false);
    for step in 1..=last {
        progress.tick(step, last)?;
        let wanted = horizons[found.len()] == step;
        let figure = |value: Scaled, unbounded| {
            if unbounded { Quantity::INFINITE } else { value.quantity(Basis::Exact) }
        };
        let unbounded_before = unbounded;
        let (mut bellman, mut l2, mut linf) = (Scaled::ZERO, Scaled::ZERO, Scaled::ZERO);
        for cells in propagation.nodes() {
            let (node, paths) = (cells[0].0, Paths::total(cells));
            (l2, linf) = (l2 + paths.square, linf.max(paths.top));
            for action in 0..actions {
                let probabilities = propagation.automaton.probabilities(node, action);
                unbounded |= paths.leaves_support(probabilities);
                bellman = bellman.max(paths.top * ratio(probabilities));
            }
            for Side { bins, keys, occupancy, .. } in &mut sides {
                keys.resize(keys.len().max(node as usize + 1), None);
                let key = *keys[node as usize].get_or_insert_with(|| {
                    let agent_state = propagation.automaton.agent_state(node);
                    // The searches are charged at their mean, so that several abstractions get as far as one would.
                    budget.spend(
                        bins.centers().map_or(0, |centers| centers.search_work(&agent_state.belief) / count),
                    );
                    bins.key(&agent_state.window, &agent_state.belief)
                });
                for action in 0..actions {
                    let probabilities = propagation.automaton.probabilities(node, action);
                    occupancy.add_action(
                        key,
                        action,
                        [paths.target * probabilities[0], paths.behavior * probabilities[1]],
                    );
                }
                for (_, state, paths) in cells.iter().filter(|_| wanted) {
                    occupancy.add_state(key, *state, [paths.target, paths.behavior]);
                }
            }
        }
        if wanted {
            found.push(CoverageCoefficients::new(
                figure(bellman, unbounded),
                figure(l2, unbounded_before),
                figure(linf, unbounded_before),
            ));
            sides.iter_mut().for_each(|side| side.found.push(side.occupancy.ratios()));
        }
        sides.iter_mut().for_each(|side| side.occupancy.next_step());
        if step < last && !propagation.advance(last - step, &mut budget) {
            break;
        }
    }
    Ok((found, sides.into_iter().map(|side| side.found).collect()))
}
