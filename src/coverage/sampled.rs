//! Lower bounds on the binned ratios, from episodes of both policies.
//!
//! A plain ratio of sampled occupancies is infinite or noise. So half of the episodes rank the cells, and the other half
//! measure them in groups large enough to be measured. Merging cells can only lower a ratio: hence "at least".

use super::comparison::{Comparison, Ratios, needs};
use crate::abstraction::Bins;
use crate::error::Result;
use crate::numeric::Rng;
use crate::numeric::sort_by;
use crate::policy::Memory;
use crate::quantity::{Basis, Quantity};
use crate::runtime::MOST_CELLS;
use crate::runtime::Progress;
use crate::simulation::Episode;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// The behaviour mass of a group, and the fewest episodes' worth that it may hold.
const GROUP_MASS: f64 = 0.05;
const GROUP_EPISODES: f64 = 10.0;
const MOST_ROUNDS: usize = 20_000;
/// One for each half and policy.
pub const ROUND_EPISODES: usize = 4;

/// For each (key, state) or (key, action): its mass by half, then by policy.
#[derive(Clone, Default)]
struct Cells(IndexMap<(u32, u32), [[f64; 2]; 2], FxBuildHasher>);

impl Cells {
    fn add(&mut self, cell: (u32, u32), half: usize, policy: usize, mass: f64) {
        self.0.entry(cell).or_default()[half][policy] += mass;
    }

    fn absorb(&mut self, other: &Self) {
        for (&cell, masses) in &other.0 {
            (0..4).for_each(|index| self.add(cell, index / 2, index % 2, masses[index / 2][index % 2]));
        }
    }

    /// L2 and L∞, averaged over the two ways round. Each half has this many episodes of each policy.
    fn moments(&self, episodes: usize) -> [Quantity; 2] {
        let [first, second] = [0, 1].map(|half| self.measured_on(half, episodes as f64));
        [0, 1].map(|row| Quantity::new(((first[row] + second[row]) / 2.0).max(1.0), Basis::AtLeast))
    }

    fn measured_on(&self, half: usize, episodes: f64) -> [f64; 2] {
        let total: f64 = self.0.values().map(|masses| masses[half][1]).sum();
        let rank = |[target, behavior]: [f64; 2]| (target + total / episodes) / (behavior + total / episodes);
        let mut cells: Vec<_> =
            self.0.values().map(|masses| (rank(masses[1 - half]), masses[half])).collect();
        sort_by(&mut cells, |a, b| b.0.total_cmp(&a.0));
        let least = total * GROUP_MASS.max(GROUP_EPISODES / episodes);
        let mut groups = vec![[0.0; 2]];
        let mut left = total;
        for (_, [target, behavior]) in cells {
            // What remains joins the last group unless it can fill one of its own.
            if groups[groups.len() - 1][1] >= least && left >= least {
                groups.push([0.0; 2]);
            }
            let last = groups.len() - 1;
            groups[last] = [groups[last][0] + target, groups[last][1] + behavior];
            left -= behavior;
        }
        groups.retain(|group| group[1] > 0.0);
        // Sampling noise biases a square and a reciprocal upwards. Shifting each by one episode's mass removes that bias.
        let one = total / episodes;
        let l2 = groups
            .iter()
            .map(|[target, behavior]| target * (target - one).max(0.0) / (behavior + one) / total)
            .sum();
        [l2, groups.first().map_or(1.0, |[target, behavior]| target / (behavior + one))]
    }
}

pub fn ratios(
    comparison: &Comparison,
    bins: &mut Bins,
    horizons: &[usize],
    progress: Progress,
) -> Result<Vec<Ratios>> {
    let model = comparison.model;
    let mut tracker = comparison.tracker(Memory { belief: true, ..needs(bins) });
    let mut budget = comparison.budget;
    let mut rng = Rng::stream(comparison.seed, 5);
    // For each horizon: the states at it, and the actions since the horizon before.
    let mut tallies = vec![[Cells::default(), Cells::default()]; horizons.len()];
    let (mut episode, mut probabilities) = (Episode::default(), vec![0.0; model.actions().len()]);
    let mut rounds = 0;
    let fits = |bins: &Bins, tallies: &[[Cells; 2]]| {
        tallies.iter().flatten().map(|cells| cells.0.len()).sum::<usize>() < MOST_CELLS
            && bins.check_room(ROUND_EPISODES * horizons[horizons.len() - 1]).is_ok()
    };
    while rounds == 0 || (budget.left() > 0.0 && rounds < MOST_ROUNDS && fits(bins, &tallies)) {
        progress.report(1.0 - budget.left() / comparison.budget.left())?;
        rounds += 1;
        for (half, policy) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            episode.restart(model, &mut tracker, &mut rng);
            let (mut before, mut weight, mut stage) = (None, 1.0, 0);
            for step in 1.. {
                let belief = &episode.agent_state.belief;
                let key = bins.next(before, episode.observation, belief);
                tracker.act(policy, &episode.agent_state, &mut probabilities);
                let [states, actions] = &mut tallies[stage];
                (0..).zip(&probabilities).for_each(|(action, probability)| {
                    actions.add((key, action), half, policy, weight * probability)
                });
                let search = bins.centers().map_or(0, |centers| centers.search_work(belief));
                budget.spend(tracker.take_work() + search + 8 * probabilities.len());
                if step == horizons[stage] {
                    belief.iter().for_each(|&(state, mass)| states.add((key, state), half, policy, mass));
                    budget.spend(12 * belief.len());
                    stage += 1;
                    if stage == horizons.len() {
                        break;
                    }
                }
                let action = rng.choose(probabilities.iter().copied()) as u32;
                episode.step(model, &mut tracker, action, &mut rng);
                (before, weight) = (Some((key, action)), weight * model.discount());
            }
        }
    }
    let mut so_far = Cells::default();
    let read = |[states, actions]: &[Cells; 2]| {
        so_far.absorb(actions);
        let [l2, linf] = states.moments(rounds);
        Ratios::new(so_far.moments(rounds)[1], l2, linf)
    };
    Ok(tallies.iter().map(read).collect())
}
