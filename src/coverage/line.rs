//! Bellman coverage on covers far finer than the general methods can afford, for policies that act on beliefs. The model has two
//! states, two actions and two observations.

use super::comparison::Comparison;
use crate::model::{Filter, Model, to_dense};
use wide::f64x2;

/// A mass under the target, and under the behaviour policy.
type Pair = f64x2;
/// For each state.
type Masses = [Pair; 2];
/// For each action.
type Choices = [Pair; 2];
/// K[a, o](s, s′) by action and observation, the same for both policies.
type Kernels = [[[Masses; 2]; 2]; 2];

const NOTHING: [Pair; 2] = [Pair::ZERO; 2];

/// Both policies' discounted occupancies of narrow cells of the line of beliefs, and of each action there.
pub struct LineOccupancy {
    visits: Vec<Choices>,
}

fn kernels(model: &Model) -> Kernels {
    [0, 1].map(|action| {
        let (moves, sensor) = (model.transition(action), model.emission(action));
        let entry = |from, to: u32, seen| Pair::splat(moves.get(from, to) * sensor.get(to as usize, seen));
        [0, 1].map(|seen| [0, 1].map(|from| [0, 1].map(|to| entry(from, to, seen))))
    })
}

/// Adds the masses of each observation to the cell of their belief. One division serves both.
#[inline(always)]
fn put(distribution: &mut [Masses], outcomes: [Masses; 2]) {
    /// Adding this leaves a whole number in the low bits. A cast would do, but is slow in wasm.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let of_state = |state: usize| {
        let (one, other) = (outcomes[0][state].to_array(), outcomes[1][state].to_array());
        Pair::from([one[0], other[0]]) + Pair::from([one[1], other[1]])
    };
    let (first, second, last) = (of_state(0), of_state(1), distribution.len() - 1);
    let indices = (first / (first + second) * distribution.len() as f64 - 0.5 + ROUNDER).to_array();
    for seen in 0..2 {
        let cell = &mut distribution[last.min(indices[seen].to_bits() as u32 as usize)];
        *cell = [cell[0] + outcomes[seen][0], cell[1] + outcomes[seen][1]];
    }
}

impl LineOccupancy {
    /// Each cell keeps the true state vector of the histories in it, so that merging them biases no later belief.
    pub fn new(comparison: &Comparison, horizon: usize, cells: usize) -> Self {
        let (model, kernels) = (comparison.model, kernels(comparison.model));
        let (mut distribution, mut next) = (vec![NOTHING; cells], vec![NOTHING; cells]);
        for (_, probability, belief) in Filter::new(model).starts() {
            let dense = to_dense(&belief, 2);
            put(&mut distribution, [[0, 1].map(|state| Pair::splat(probability * dense[state])), NOTHING]);
        }
        let ask = |cell: usize| {
            let first = (cell as f64 + 0.5) / cells as f64;
            let (belief, mut rows) = ([(0, first), (1, 1.0 - first)], [[0.0; 2]; 2]);
            comparison.target.act_at(&belief, &mut rows[0]);
            comparison.behavior.act_at(&belief, &mut rows[1]);
            [0, 1].map(|action| Pair::from([rows[0][action], rows[1][action]]))
        };
        let probabilities: Vec<Choices> = (0..cells).map(ask).collect();
        let (mut occupancy, mut weight) = (Self { visits: vec![NOTHING; cells] }, 1.0);
        for _ in 0..horizon {
            occupancy.step(&mut distribution, &mut next, &probabilities, &kernels, weight);
            std::mem::swap(&mut distribution, &mut next);
            weight *= model.discount();
        }
        occupancy
    }

    /// Counts the visits of one step, and empties its law into the next.
    // A browser optimises a function between calls, so this one must stay out of the long loop.
    #[inline(never)]
    fn step(
        &mut self,
        distribution: &mut [Masses],
        next: &mut [Masses],
        probabilities: &[Choices],
        kernels: &Kernels,
        weight: f64,
    ) {
        for ((held, probabilities), visits) in
            distribution.iter_mut().zip(probabilities).zip(&mut self.visits)
        {
            if is_empty(held) {
                continue;
            }
            let held = std::mem::take(held);
            for action in 0..2 {
                let (x, y) = (held[0] * probabilities[action], held[1] * probabilities[action]);
                visits[action] += weight * (x + y);
                let moved = |[first, second]: &[Masses; 2]| {
                    [x * first[0] + y * second[0], x * first[1] + y * second[1]]
                };
                put(next, [moved(&kernels[action][0]), moved(&kernels[action][1])]);
            }
        }
    }

    /// The number of bins and the Bellman coverage, for the smallest cover by runs of `width` cells. Its L1 radius is `width`
    /// over the number of cells.
    pub fn cover(&self, width: usize) -> (usize, f64) {
        let (mut rest, mut bins, mut coverage) = (&self.visits[..], 0, 0.0_f64);
        while let Some(first) = rest.iter().position(|visits| !is_empty(visits)) {
            let bin;
            (bin, rest) = rest[first..].split_at(width.min(rest.len() - first));
            bins += 1;
            for sums in bin.iter().fold(NOTHING, |sums, visits| [sums[0] + visits[0], sums[1] + visits[1]]) {
                let [target, behavior] = sums.to_array();
                // 0/0 is skipped, as `max` passes over NaN.
                coverage = coverage.max(target / behavior);
            }
        }
        (bins, coverage)
    }
}

#[inline(always)]
fn is_empty(masses: &[Pair; 2]) -> bool {
    (masses[0] + masses[1]).reduce_add() == 0.0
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
            LineOccupancy::new(&comparison, horizon, 1 << 17),
            Reachable::by_any_policy(&ring.model, horizon, 1, budget),
        );
        let net = |epsilon| reachable.as_ref().unwrap().net(epsilon);
        for (width, epsilon) in [(1 << 17, 2.0), (1, 1e-9)] {
            let source = crate::abstraction::CoverSource { states: 2, net: &net };
            let mut bins = Bins::new(&Abstraction::cover(epsilon), Some(source)).unwrap();
            let exact =
                comparison.ratios(&mut bins, &[horizon], Progress::none()).unwrap()[0].1.bellman.to_f64();
            let (count, found) = line.cover(width);
            assert!(
                count == bins.count() && (found / exact - 1.0).abs() < 1e-4,
                "{count} bins: {found} against {exact}"
            );
        }
    }
}
