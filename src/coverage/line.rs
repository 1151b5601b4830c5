//! Bellman coverage on covers far finer than the general methods can afford, for two states and policies that act on beliefs.

use super::comparison::Comparison;
use crate::model::{Filter, Model, to_dense};
use crate::planning::on_line;
use wide::f64x2;

/// A mass under the target, and under the behaviour policy.
type Pair = f64x2;
/// For each state.
type Masses = [Pair; 2];
/// K[a, o](s, s′), the same for both policies.
type Kernel = [Masses; 2];

/// Both policies' discounted occupancies of narrow cells of the line of beliefs, and of each action there.
pub struct LineOccupancy {
    actions: usize,
    /// By cell, then action.
    visits: Vec<[f64; 2]>,
}

/// The masses in each cell at one step.
struct Law {
    cells: Vec<Masses>,
    /// A bit for each cell that holds any. Most never do.
    held: Vec<u64>,
}

impl Law {
    fn new(cells: usize) -> Self {
        Self { cells: vec![[Pair::ZERO; 2]; cells], held: vec![0; cells.div_ceil(64)] }
    }

    #[inline]
    fn put(&mut self, masses: Masses) {
        let (first, second) = (masses[0].reduce_add(), masses[1].reduce_add());
        let cell =
            ((first / (first + second) * self.cells.len() as f64) as i32 as usize).min(self.cells.len() - 1);
        self.cells[cell] = [self.cells[cell][0] + masses[0], self.cells[cell][1] + masses[1]];
        self.held[cell / 64] |= 1 << (cell % 64);
    }

    /// Empties the cells that hold mass, in order.
    #[inline]
    fn drain(&mut self, mut visit: impl FnMut(usize, Masses)) {
        for (word, bits) in self.held.iter_mut().enumerate() {
            while *bits != 0 {
                let cell = 64 * word + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                visit(cell, std::mem::take(&mut self.cells[cell]));
            }
        }
    }
}

/// By action, then observation.
fn kernels(model: &Model) -> Vec<Vec<Kernel>> {
    let of_action = |action: u32| {
        let (moves, sensor) = (model.transition(action), model.emission(action));
        let entry = |from, to: u32, seen| Pair::splat(moves.get(from, to) * sensor.get(to as usize, seen));
        let kernel = |seen| [0, 1].map(|from| [0, 1].map(|to| entry(from, to, seen)));
        (0..model.observations().len() as u32).map(kernel).collect()
    };
    (0..model.actions().len() as u32).map(of_action).collect()
}

impl LineOccupancy {
    /// Each cell keeps the true state vector of the histories in it, so that merging them biases no later belief.
    pub fn new(comparison: &Comparison, horizon: usize, cells: usize) -> Self {
        let (model, actions) = (comparison.model, comparison.model.actions().len());
        let (kernels, mut law, mut next) = (kernels(model), Law::new(cells), Law::new(cells));
        for (_, probability, belief) in Filter::new(model).starts() {
            let dense = to_dense(&belief, 2);
            law.put([0, 1].map(|state| Pair::splat(probability * dense[state])));
        }
        // The policies are asked when a cell is first met.
        let (mut chances, mut asked) = (vec![[0.0; 2]; cells * actions], vec![false; cells]);
        let (mut visits, mut weight, mut row) = (vec![[0.0; 2]; cells * actions], 1.0, vec![0.0; actions]);
        for _ in 0..horizon {
            law.drain(|cell, held| {
                let chances = &mut chances[cell * actions..][..actions];
                if !std::mem::replace(&mut asked[cell], true) {
                    let belief = on_line((cell as f64 + 0.5) / cells as f64);
                    for (side, actor) in [comparison.target, comparison.behavior].into_iter().enumerate() {
                        actor.act_at(&belief, &mut row);
                        chances.iter_mut().zip(&row).for_each(|(pair, &chance)| pair[side] = chance);
                    }
                }
                for ((chances, visits), kernels) in
                    chances.iter().zip(&mut visits[cell * actions..]).zip(&kernels)
                {
                    let (x, y) = (held[0] * Pair::from(*chances), held[1] * Pair::from(*chances));
                    *visits = (Pair::from(*visits) + weight * (x + y)).to_array();
                    for [first, second] in kernels {
                        next.put([x * first[0] + y * second[0], x * first[1] + y * second[1]]);
                    }
                }
            });
            std::mem::swap(&mut law, &mut next);
            weight *= model.discount();
        }
        Self { actions, visits }
    }

    /// The number of bins and the Bellman coverage, for the smallest cover by runs of `width` cells. Its L1 radius is `width`
    /// over the number of cells.
    pub fn cover(&self, width: usize) -> (usize, f64) {
        let (mut rest, mut bins, mut coverage) = (&self.visits[..], 0, 0.0_f64);
        while let Some(first) = rest.iter().position(|pair| *pair != [0.0; 2]) {
            let from = &rest[first - first % self.actions..];
            let bin;
            (bin, rest) = from.split_at(from.len().min(width * self.actions));
            bins += 1;
            for action in 0..self.actions {
                let sum = |side: usize| {
                    bin[action..].iter().step_by(self.actions).map(|pair| pair[side]).sum::<f64>()
                };
                // 0/0 is skipped, as `max` passes over NaN.
                coverage = coverage.max(sum(0) / sum(1));
            }
        }
        (bins, coverage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abstraction::{Abstraction, Bins};
    use crate::data::{Reachable, actor_on};
    use crate::presets::preset_named;
    use crate::work::{Budget, Progress};

    #[test]
    fn one_bin_and_a_bin_for_each_belief_agree_with_enumeration() {
        let (ring, horizon, budget) = (preset_named("B").unwrap(), 4, Budget::new(1e7));
        let [target, behavior] =
            [&ring.target, &ring.behavior].map(|policy| actor_on(&ring.model, policy, 1).unwrap());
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
            let exact = comparison.ratios(&mut bins, &[horizon], Progress::none())[0].1.bellman.to_f64();
            let (count, found) = line.cover(width);
            assert!(
                count == bins.count() && (found / exact - 1.0).abs() < 1e-4,
                "{count} bins: {found} against {exact}"
            );
        }
    }
}
