//! How far apart two histories can leave the belief, or a policy, when their last T observations agree
//! (Assumptions 6 and 7).

use crate::model::{Belief, Entry, Filter, Model, l1};
use crate::policy::{CompiledPolicy, Policy, softmax_lipschitz};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Budget;
use crate::simulation::{Interner, Reachable, Signature};

/// The most reachable beliefs that the lower bound starts from, and the most states that the upper bound does.
const WITNESSES: usize = 8;
const MOST_STATES: usize = 128;

/// ε(T), the largest diameter of a window's bin, for T from 1.
pub struct Forgetting {
    /// From filtering each window from reachable beliefs.
    pub lower: Vec<Quantity>,
    /// From filtering each window from every state, whose hull holds every belief at any horizon. Longer windows than
    /// the budget can list are bounded by how the shorter ones contract.
    pub upper: Vec<Quantity>,
}

impl Forgetting {
    pub fn new(model: &Model, reachable: &Reachable, longest: usize, budget: Budget) -> Self {
        let lower = widest_found(model, &extremes(reachable), longest, budget.share(0.4));
        let listed = if model.states().len() <= MOST_STATES {
            every_window(model, longest, budget.share(0.6))
        } else {
            Vec::new()
        };
        let labelled = |diameters: Vec<f64>, basis| {
            diameters.into_iter().map(|each| Quantity::new(each, basis)).collect()
        };
        Self {
            lower: labelled(lower, Basis::AtLeast),
            upper: labelled(extended(listed, longest), Basis::AtMost),
        }
    }
}

/// L1 diameters for every length, from the L1 and Hilbert diameters of the first few. By Birkhoff's theorem, steps whose
/// own Hilbert diameter is Δ shrink any other by tanh(Δ/4), and beliefs within Δ are within 2 tanh(Δ/4) in L1.
fn extended(mut known: Vec<[f64; 2]>, longest: usize) -> Vec<f64> {
    while known.len() < longest {
        let splits =
            known.iter().zip(known.iter().rev()).map(|(first, rest)| first[1] * libm::tanh(rest[1] / 4.0));
        let hilbert = splits.fold(f64::INFINITY, f64::min);
        let shorter = known.last().map_or(2.0, |last| last[0]);
        known.push([shorter.min(2.0 * libm::tanh(hilbert / 4.0)), hilbert]);
    }
    known.into_iter().map(|[l1, _]| l1).collect()
}

/// Hilbert's projective distance.
fn hilbert(first: &[Entry], second: &[Entry]) -> f64 {
    if !first.iter().map(|entry| entry.0).eq(second.iter().map(|entry| entry.0)) {
        return f64::INFINITY;
    }
    let ratios = first.iter().zip(second).map(|(a, b)| a.1 / b.1);
    libm::log(ratios.clone().fold(0.0, f64::max) / ratios.fold(f64::INFINITY, f64::min))
}

/// A few reachable beliefs that lie far apart, by farthest-point selection.
fn extremes(reachable: &Reachable) -> Vec<Belief> {
    let mut gaps: Vec<f64> =
        reachable.beliefs.iter().map(|belief| l1(belief, reachable.beliefs.row(0))).collect();
    let mut chosen: Vec<Belief> = Vec::new();
    while chosen.len() < WITNESSES.min(2 * reachable.dimension - 2).max(1) {
        let farthest = (0..gaps.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0);
        let pick = reachable.beliefs.row(farthest);
        for (gap, belief) in gaps.iter_mut().zip(reachable.beliefs.iter()) {
            // The first belief only seeds the search.
            *gap = if chosen.is_empty() { l1(belief, pick) } else { gap.min(l1(belief, pick)) };
        }
        chosen.push(pick.to_vec());
    }
    chosen
}

/// The beliefs that one window can end in, and their diameter.
struct Bundle {
    beliefs: Vec<Belief>,
    diameter: f64,
}

/// Builds the bundles of one length of window, merging those that are the same.
#[derive(Default)]
struct Layer {
    bundles: Vec<Bundle>,
    known: Interner,
}

impl Layer {
    /// Groups beliefs by the observation that led to them. Returns the work done.
    fn add(&mut self, mut branches: Vec<(u32, f64, Belief)>) -> usize {
        let order = |a: &[Entry], b: &[Entry]| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal);
        branches.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| order(&a.2, &b.2)));
        branches.dedup_by(|a, b| a.0 == b.0 && a.2 == b.2);
        let mut work = 40 * branches.len();
        for group in branches.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let mut signature = Signature::default();
            group.iter().for_each(|branch| _ = signature.word(branch.2.len() as u64).belief(&branch.2));
            if self.known.intern(&signature).1 {
                let beliefs: Vec<Belief> =
                    group.iter_mut().map(|branch| std::mem::take(&mut branch.2)).collect();
                let mut diameter: f64 = 0.0;
                for (index, first) in beliefs.iter().enumerate() {
                    if diameter < 2.0 - 1e-12 {
                        diameter =
                            beliefs[..index].iter().map(|second| l1(first, second)).fold(diameter, f64::max);
                        work += index * first.len();
                    }
                }
                self.bundles.push(Bundle { beliefs, diameter: diameter.min(2.0) });
            }
        }
        work
    }
}

impl Layer {
    /// Windows of one observation, after these beliefs. A window doesn't show the action before it, nor whether the
    /// episode began there.
    fn first(filter: &mut Filter, actions: u32, before: &[Belief], budget: &mut Budget) -> Self {
        let mut branches = filter.starts();
        for belief in before {
            branches.extend((0..actions).flat_map(|action| filter.successors(belief, action)));
        }
        let mut layer = Self::default();
        budget.spend(layer.add(branches));
        layer.sorted()
    }

    /// Windows that are one step longer. The widest are extended first, until only `floor` is left of the budget.
    /// Also tells whether all were.
    fn next(&self, filter: &mut Filter, actions: u32, budget: &mut Budget, floor: f64) -> (Self, bool) {
        let mut layer = Self::default();
        for (index, bundle) in self.bundles.iter().enumerate() {
            if index > 0 && budget.left() <= floor {
                return (layer.sorted(), false);
            }
            for action in 0..actions {
                let branches =
                    bundle.beliefs.iter().flat_map(|belief| filter.successors(belief, action)).collect();
                budget.spend(layer.add(branches) + std::mem::take(&mut filter.work));
            }
        }
        (layer.sorted(), true)
    }

    fn sorted(mut self) -> Self {
        self.bundles.sort_by_cached_key(|bundle| std::cmp::Reverse(bundle.diameter.abs().to_bits()));
        self
    }

    fn diameter(&self) -> f64 {
        self.bundles.first().map_or(0.0, |widest| widest.diameter)
    }

    fn hilbert_diameter(&self) -> f64 {
        let mut widest: f64 = 0.0;
        for Bundle { beliefs, .. } in &self.bundles {
            for (index, first) in beliefs.iter().enumerate() {
                if widest.is_finite() {
                    widest =
                        beliefs[..index].iter().map(|second| hilbert(first, second)).fold(widest, f64::max);
                }
            }
        }
        widest
    }
}

/// For each length, the widest bundle that a search finds from these beliefs before the window.
fn widest_found(model: &Model, before: &[Belief], longest: usize, mut budget: Budget) -> Vec<f64> {
    let (mut filter, actions) = (Filter::new(model), model.actions().len() as u32);
    let mut layer = Layer::first(&mut filter, actions, before, &mut budget);
    let mut found = vec![layer.diameter()];
    while found.len() < longest {
        let floor = budget.left() * (1.0 - 1.0 / (longest - found.len()) as f64);
        layer = layer.next(&mut filter, actions, &mut budget, floor).0;
        found.push(layer.diameter());
    }
    found
}

/// The L1 and Hilbert diameters from every state, for each length whose windows can all be listed.
fn every_window(model: &Model, longest: usize, mut budget: Budget) -> Vec<[f64; 2]> {
    let (mut filter, actions) = (Filter::new(model), model.actions().len() as u32);
    let corners: Vec<Belief> = (0..model.states().len() as u32).map(|state| vec![(state, 1.0)]).collect();
    let (mut layer, mut complete) = (Layer::first(&mut filter, actions, &corners, &mut budget), true);
    let mut found = Vec::new();
    while complete {
        found.push([layer.diameter(), layer.hilbert_diameter()]);
        if found.len() == longest {
            break;
        }
        (layer, complete) = layer.next(&mut filter, actions, &mut budget, 0.0);
    }
    found
}

/// An upper bound on how far apart the policy's distributions can be within one window's bin, where beliefs can be
/// `belief_diameter` apart.
pub fn policy_diameter(
    policy: &Policy,
    compiled: &dyn CompiledPolicy,
    length: usize,
    belief_diameter: Quantity,
) -> Quantity {
    match policy {
        _ if compiled.memory_needed().fits_window(length) => Quantity::exact(0.0),
        Policy::Softmax { weights, beta } => {
            let bound = softmax_lipschitz(weights, *beta) * belief_diameter.to_f64();
            Quantity::new(bound.min(2.0), Basis::rising_with([Basis::AtMost, belief_diameter.basis]))
        }
        Policy::Leaky { weights, keep, beta } => {
            // The average of older observations lies in the hull of the one-hot vectors and zero, and is scaled by keep^T.
            let with_zero: Vec<_> = weights.iter().map(|row| [row.as_slice(), &[0.0]].concat()).collect();
            let reach = softmax_lipschitz(&with_zero, *beta) * libm::pow(*keep, length as f64);
            Quantity::new(2.0 * libm::tanh(reach), Basis::AtMost)
        }
        _ => match compiled.measured_slope().map(|slope| slope * belief_diameter.to_f64()) {
            Some(moved) if moved < 2.0 => Quantity::estimate(moved),
            _ => Quantity::new(2.0, Basis::AtMost),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::presets::preset_named;

    fn forgetting(name: &str, longest: usize) -> Forgetting {
        let (model, budget) = (preset_named(name).unwrap().model, Budget::new(4e7));
        Forgetting::new(&model, &Reachable::by_any_policy(&model, 12, 1, budget).unwrap(), longest, budget)
    }

    #[test]
    fn the_symmetric_ring_forgets_at_its_independently_computed_rate() {
        let found = forgetting("A", 16);
        for (length, (truth, bound)) in
            [(0.720139, 0.882353), (0.417968, 0.496552), (0.209717, 0.252617), (0.114208, 0.136470)]
                .iter()
                .enumerate()
        {
            assert!((found.lower[length].to_f64() - truth).abs() < 2e-4, "{:?}", found.lower);
            assert!((found.upper[length].to_f64() - bound).abs() < 1e-6);
            assert_eq!(found.upper[length].basis, Basis::AtMost);
        }
        let needed = |diameters: &[Quantity]| {
            [1e-1, 1e-2, 1e-3, 1e-4]
                .map(|epsilon| 1 + diameters.partition_point(|found| found.to_f64() > epsilon))
        };
        assert_eq!(needed(&found.lower), [5, 8, 12, 16]);
        // At T = 8 the bound is 0.0107, just too wide.
        assert_eq!(needed(&found.upper), [5, 9, 12, 16]);
    }

    #[test]
    fn tiger_never_forgets() {
        let found = forgetting("tiger", 6);
        assert!(found.upper.iter().all(|bound| bound.to_f64() == 2.0));
        assert!(found.lower.iter().all(|bound| bound.to_f64() > 1.99));
    }
}
