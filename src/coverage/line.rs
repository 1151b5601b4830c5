//! Bellman coverage on covers far finer than the general methods can afford, for two states and policies that act on beliefs.

use super::comparison::Comparison;
use crate::model::{Filter, Window};
use crate::planning::on_line;
use crate::policy::View;

/// A mass under the target, and under the behaviour policy.
type Pair = [f64; 2];

/// Both policies' discounted occupancies of narrow cells of the line of beliefs, and of each action there.
pub struct LineOccupancy {
    actions: usize,
    /// By cell, then action.
    visits: Vec<Pair>,
}

impl LineOccupancy {
    /// Each cell keeps the true state vector of the histories in it, so that merging them biases no later belief.
    pub fn new(comparison: &Comparison, horizon: usize, cells: usize) -> Self {
        let (model, actions) = (comparison.model, comparison.model.actions().len());
        let (mut chances, mut row) = (vec![[0.0; 2]; cells * actions], vec![0.0; actions]);
        for (cell, chances) in chances.chunks_exact_mut(actions).enumerate() {
            let belief = on_line((cell as f64 + 0.5) / cells as f64);
            for (side, actor) in [comparison.target, comparison.behavior].into_iter().enumerate() {
                actor.act(View { window: &Window::default(), belief: &belief, memory: &[] }, &mut row);
                chances.iter_mut().zip(&row).for_each(|(pair, &chance)| pair[side] = chance);
            }
        }
        // K[a, o](s, s′).
        let kernel = |action: u32, seen: u32| {
            [0, 1].map(|from| {
                [0, 1].map(|to| {
                    model.transition(action).get(from, to) * model.emission(action).get(to as usize, seen)
                })
            })
        };
        let kernels: Vec<Vec<_>> = (0..actions as u32)
            .map(|action| (0..model.observations().len() as u32).map(|seen| kernel(action, seen)).collect())
            .collect();
        // By cell, then policy, then state.
        let (mut law, mut next) = (vec![[[0.0; 2]; 2]; cells], vec![[[0.0; 2]; 2]; cells]);
        let put = |law: &mut [[Pair; 2]], mass: [Pair; 2]| {
            let (first, second) = (mass[0][0] + mass[1][0], mass[0][1] + mass[1][1]);
            let held = &mut law[((first / (first + second) * cells as f64) as usize).min(cells - 1)];
            (0..2)
                .for_each(|side| held[side] = [held[side][0] + mass[side][0], held[side][1] + mass[side][1]]);
        };
        for (_, probability, belief) in Filter::new(model).starts() {
            let dense = crate::model::to_dense(&belief, 2);
            put(&mut law, [[probability * dense[0], probability * dense[1]]; 2]);
        }
        let (mut visits, mut weight) = (vec![[0.0; 2]; cells * actions], 1.0);
        for _ in 0..horizon {
            for (cell, held) in law.iter_mut().enumerate().filter(|(_, held)| **held != [[0.0; 2]; 2]) {
                for (action, kernels) in kernels.iter().enumerate() {
                    let place = cell * actions + action;
                    let mass = [0, 1].map(|side| held[side].map(|mass| mass * chances[place][side]));
                    (0..2).for_each(|side| visits[place][side] += weight * (mass[side][0] + mass[side][1]));
                    for [from_first, from_second] in kernels {
                        put(
                            &mut next,
                            mass.map(|[x, y]| [0, 1].map(|to| x * from_first[to] + y * from_second[to])),
                        );
                    }
                }
                *held = [[0.0; 2]; 2];
            }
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
