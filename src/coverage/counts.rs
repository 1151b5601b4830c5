//! How many histories there are, and how many balls cover their beliefs.

use crate::abstraction::Centers;
use crate::error::Result;
use crate::model::{Belief, Filter, Model};
use crate::numeric::Scaled;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Budget;
use crate::simulation::{Interner, Reachable, Signature};
use serde::Serialize;

/// A net stops growing when its centres times the states reach this, which takes 100 MB.
const MOST_CELLS: usize = 50_000_000;

/// The sets of states that histories leave possible. Histories with the same set have the same continuations.
struct Supports<'m> {
    model: &'m Model,
    filter: Filter<'m>,
    /// Each set, as a belief whose entries are all 1, with the indices of its successor sets once those are known.
    sets: Vec<(Belief, Option<Vec<u32>>)>,
    known: Interner,
}

impl Supports<'_> {
    fn intern(&mut self, mut belief: Belief) -> u32 {
        belief.iter_mut().for_each(|entry| entry.1 = 1.0);
        let (set, fresh) = self.known.intern(Signature::default().belief(&belief));
        self.filter.work += 60 + 3 * belief.len();
        if fresh {
            self.sets.push((belief, None));
        }
        set
    }

    fn step(&mut self, counts: &[Scaled], budget: &mut Budget) -> Option<Vec<Scaled>> {
        let mut next = Vec::new();
        for (set, &count) in counts.iter().enumerate().filter(|(_, count)| !count.is_zero()) {
            let children = self.sets[set].1.take().unwrap_or_else(|| {
                let actions = 0..self.model.actions().len() as u32;
                let branches: Vec<_> =
                    actions.flat_map(|action| self.filter.successors(&self.sets[set].0, action)).collect();
                branches.into_iter().map(|branch| self.intern(branch.2)).collect()
            });
            next.resize(self.sets.len(), Scaled::ZERO);
            children.iter().for_each(|&child| next[child as usize] += count);
            if !budget.spend(children.len() + std::mem::take(&mut self.filter.work)) {
                return None;
            }
            self.sets[set].1 = Some(children);
        }
        budget.spend(next.len()).then_some(next)
    }
}

/// The number of possible histories at each step from 1 to `horizon`. Past the budget, an upper bound.
pub fn history_counts(model: &Model, horizon: usize, mut budget: Budget) -> Vec<Quantity> {
    let mut supports =
        Supports { model, filter: Filter::new(model), sets: Vec::new(), known: Interner::default() };
    let mut counts = Vec::new();
    for (.., belief) in supports.filter.starts() {
        let set = supports.intern(belief);
        counts.resize(supports.sets.len(), Scaled::ZERO);
        counts[set as usize] += Scaled::ONE;
    }
    let branching = model.actions().len() as f64 * model.observations().len() as f64;
    let (mut layer, mut total) = (Some(counts), Scaled::ZERO);
    let count_at = |step: usize| {
        if step > 0 {
            layer = layer.take().and_then(|counts| supports.step(&counts, &mut budget));
        }
        total = layer
            .as_ref()
            .map_or(total * branching, |counts| counts.iter().fold(Scaled::ZERO, |sum, &count| sum + count));
        total.quantity(if layer.is_some() { Basis::Exact } else { Basis::AtMost })
    };
    (0..horizon).map(count_at).collect()
}

/// A greedy ε-net of the reachable beliefs. Its size is not the covering number: see [`CoveringNumber`].
pub struct Net {
    /// In order of the step at which each was first needed.
    pub centers: Centers,
    /// The net's size up to each step from 1 to the horizon. A net of only some of the beliefs, because they were sampled
    /// or the budget ran out, can be extended to a net of all, so its size is "at least".
    pub sizes: Vec<Quantity>,
    /// The step at which the budget ran out, if it did. Later sizes only repeat that step's.
    pub cut_at: Option<usize>,
}

impl Net {
    pub fn within(reachable: &Reachable, epsilon: f64, mut budget: Budget) -> Result<Self> {
        let mut net = Self { centers: Centers::new(reachable.dimension), sizes: Vec::new(), cut_at: None };
        let mut beliefs = reachable.beliefs.iter().zip(&reachable.steps).peekable();
        for step in 1..=reachable.horizon {
            while let Some((belief, _)) =
                beliefs.next_if(|(_, first)| net.cut_at.is_none() && **first as usize <= step)
            {
                if !net.centers.covers(belief, epsilon) {
                    net.centers.push(belief)?;
                }
                let affordable = budget.spend(net.centers.search_work(belief))
                    && net.centers.len() < MOST_CELLS / reachable.dimension;
                net.cut_at = (!affordable).then_some(step);
            }
            let exact = net.cut_at.is_none() && step <= reachable.enumerated;
            net.sizes.push(Quantity::new(
                net.centers.len() as f64,
                if exact { Basis::Exact } else { Basis::AtLeast },
            ));
        }
        Ok(net)
    }

    /// At the horizon.
    pub fn size(&self) -> Quantity {
        self.sizes[self.sizes.len() - 1]
    }
}

/// A [`Net`]'s centres and sizes.
pub fn cover_within(reachable: &Reachable, epsilon: f64, budget: Budget) -> Result<(Centers, Vec<Quantity>)> {
    Net::within(reachable, epsilon, budget).map(|net| (net.centers, net.sizes))
}

/// A [`Net`]'s size at the horizon.
pub fn cover_size(reachable: &Reachable, epsilon: f64, budget: Budget) -> Result<Quantity> {
    Ok(Net::within(reachable, epsilon, budget)?.size())
}

/// The margin keeps rounding from parting beliefs that are just 2ε apart.
pub fn packing_radius(epsilon: f64) -> f64 {
    2.0 * epsilon + 1e-12
}

/// What is known of N(ε), the fewest balls that hold every reachable belief.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CoveringNumber {
    /// N(ε) from below: no ball holds two beliefs that are more than 2ε apart.
    packing: Quantity,
    /// The size of the greedy net. Where that is exact, it bounds N(ε) from above.
    greedy: Quantity,
}

impl CoveringNumber {
    pub fn new(reachable: &Reachable, epsilon: f64, greedy: Quantity, budget: Budget) -> Result<Self> {
        let packing = cover_size(reachable, packing_radius(epsilon), budget)?.labelled(Basis::AtLeast);
        Ok(Self { packing, greedy })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::presets::preset_named;

    #[test]
    fn only_possible_histories_are_counted() {
        let counts =
            |name: &str, work: f64| history_counts(&preset_named(name).unwrap().model, 7, Budget::new(work));
        assert_eq!(counts("C", 1e6)[6], Quantity::exact(3.0 * 6f64.powi(6)));
        assert_eq!(counts("tree", 1e6)[6], Quantity::exact(64.0));
        assert_eq!(counts("tree", 1.0)[2], Quantity::new(126.0 * 126.0, Basis::AtMost));
    }
}
