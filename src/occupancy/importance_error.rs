//! The true error of plain importance sampling. Repeated runs understate it, since they miss the rare episodes that cause most of it.
//!
//! Its variance is (E_b[ρ²G²] − J²)/n, and E_b[ρ²G²] is the mean of G² under the weights π_e²/π_b.

use super::Automaton;
use crate::model::{Filter, Model};
use crate::numeric::Rng;
use crate::policy::{CompiledPolicy, Memory, Tracker};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Budget;
use crate::simulation::Episode;
use std::collections::BTreeMap;

const PARTICLES: usize = 2_000;
/// The work of adding to one pair of an agent state and a hidden state.
const CELL_WORK: usize = 40;

pub struct ImportanceError<'a> {
    pub model: &'a Model,
    pub target: &'a dyn CompiledPolicy,
    pub behavior: &'a dyn CompiledPolicy,
    pub horizon: usize,
    pub discount: f64,
}

/// π_e²/π_b.
fn tilt([target, behavior]: [f64; 2]) -> f64 {
    if target > 0.0 { target * target / behavior } else { 0.0 }
}

impl<'a> ImportanceError<'a> {
    /// The root mean square error on one episode; on n it is this over √n. None if the target takes an action that the
    /// behaviour policy never does, or if the variance is too small to tell from the noise of its own estimate.
    pub fn on_one_episode(&self, truth: Quantity, seed: u32, budget: Budget) -> Option<Quantity> {
        let (ln_square, basis) = match self.by_recursion(budget) {
            Some(ln_square) => (ln_square, truth.basis),
            None => (self.by_particles(seed), Basis::Estimate),
        };
        let ln_variance = ln_square + libm::log1p(-libm::exp(2.0 * truth.ln() - ln_square));
        ln_variance.is_finite().then(|| Quantity::from_ln(ln_variance / 2.0, basis))
    }

    fn tracker(&self) -> Tracker<'a> {
        Tracker::new(Some(self.model), &[self.target, self.behavior], Memory::default())
    }

    /// ln E_b[ρ²G²], by propagating the moments 1, G and G² for each agent state and hidden state. None if the budget runs out.
    fn by_recursion(&self, mut budget: Budget) -> Option<f64> {
        let (model, mut automaton) = (self.model, Automaton::new(self.model, self.tracker()));
        let mut cells: BTreeMap<(u32, u32), [f64; 3]> = BTreeMap::new();
        let add = |sums: &mut [f64; 3], weight: f64, more: [f64; 3]| {
            (0..3).for_each(|k| sums[k] += weight * more[k])
        };
        for (observation, probability, belief) in Filter::new(model).starts() {
            let node = automaton.start(observation);
            for (state, mass) in belief {
                add(cells.entry((node, state)).or_default(), probability * mass, [1.0, 0.0, 0.0]);
            }
        }
        let (mut ln_scale, mut discount) = (0.0, 1.0);
        for _ in 0..self.horizon {
            let scale: f64 = cells.values().map(|moments| moments[0]).sum();
            ln_scale += libm::log(scale);
            for ((node, state), [mass, first, second]) in std::mem::take(&mut cells) {
                for action in 0..model.actions().len() as u32 {
                    let weight = tilt(automaton.probabilities(node, action)) / scale;
                    if weight == 0.0 {
                        continue;
                    }
                    let afterstate = automaton.act(node, action);
                    for &(next, p) in model.transition(action).row(state as usize) {
                        for &(observation, q) in model.emission(action).row(next as usize) {
                            let reward = discount * model.outcome_reward(state, action, next, observation);
                            let moments = [
                                mass,
                                first + reward * mass,
                                second + reward * (2.0 * first + reward * mass),
                            ];
                            let cell = (automaton.observe(afterstate, observation), next);
                            add(cells.entry(cell).or_default(), weight * p * q, moments);
                            if !budget.spend(CELL_WORK + automaton.take_work()) {
                                return None;
                            }
                        }
                    }
                }
            }
            discount *= self.discount;
        }
        Some(ln_scale + libm::log(cells.values().map(|moments| moments[2]).sum()))
    }

    /// The same, from episodes that draw a ∝ π_e²/π_b and are resampled at each step in proportion to Σ_a π_e²/π_b.
    fn by_particles(&self, seed: u32) -> f64 {
        let (mut tracker, mut rng, actions) =
            (self.tracker(), Rng::stream(seed, 7), self.model.actions().len());
        let mut particles = vec![(Episode::default(), 0.0); PARTICLES];
        particles.iter_mut().for_each(|(episode, _)| episode.restart(self.model, &mut tracker, &mut rng));
        let (mut next, mut tilts, mut behavior) =
            (particles.clone(), vec![0.0; PARTICLES * actions], vec![0.0; actions]);
        let (mut ln_scale, mut discount) = (0.0, 1.0);
        for _ in 0..self.horizon {
            for ((episode, _), tilts) in particles.iter().zip(tilts.chunks_exact_mut(actions)) {
                tracker.act(0, &episode.agent_state, tilts);
                tracker.act(1, &episode.agent_state, &mut behavior);
                tilts
                    .iter_mut()
                    .zip(&behavior)
                    .for_each(|(target, &behavior)| *target = tilt([*target, behavior]));
            }
            let spacing = tilts.iter().sum::<f64>() / PARTICLES as f64;
            if !spacing.is_finite() {
                return f64::INFINITY;
            }
            ln_scale += libm::log(spacing);
            // Stratified resampling, over all pairs of a particle and an action.
            let (mut pair, mut cumulative) = (0, tilts[0]);
            for (stratum, (episode, return_so_far)) in next.iter_mut().enumerate() {
                let mark = (stratum as f64 + rng.uniform()) * spacing;
                while cumulative <= mark && pair + 1 < tilts.len() {
                    pair += 1;
                    cumulative += tilts[pair];
                }
                let (parent, before) = &particles[pair / actions];
                episode.state = parent.state;
                episode.agent_state.copy_from(&parent.agent_state);
                *return_so_far = before
                    + discount * episode.step(self.model, &mut tracker, (pair % actions) as u32, &mut rng);
            }
            std::mem::swap(&mut particles, &mut next);
            discount *= self.discount;
        }
        ln_scale
            + libm::log(
                particles.iter().map(|(_, return_so_far)| return_so_far * return_so_far).sum::<f64>()
                    / PARTICLES as f64,
            )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::presets::preset_named;
    use crate::simulation::compile_on;

    /// The error for 1,000 episodes, divided by the horizon, as in docs/evidence.md.
    fn error_on_machine(horizon: usize, truth: f64, work: f64) -> Quantity {
        let machine = preset_named("machine").unwrap();
        let [target, behavior] =
            [&machine.target, &machine.behavior].map(|policy| compile_on(&machine.model, policy, 1).unwrap());
        let error = ImportanceError {
            model: &machine.model,
            target: &*target,
            behavior: &*behavior,
            horizon,
            discount: 1.0,
        };
        let found = error.on_one_episode(Quantity::exact(truth), 1, Budget::new(work)).unwrap();
        Quantity::new(found.to_f64() / 1000f64.sqrt() / horizon as f64, found.basis)
    }

    #[test]
    fn the_recursion_and_the_particles_give_the_independently_computed_errors() {
        let exact = error_on_machine(4, 2.32303, 1e6);
        assert!(exact.basis == Basis::Exact && (exact.to_f64() - 0.060).abs() < 5e-4, "{exact:?}");
        for (horizon, truth, expected) in [(4, 2.32303, 0.060), (16, 10.4925, 1.51), (64, 43.2951, 3.7e5)] {
            let found = error_on_machine(horizon, truth, 1.0);
            assert!(
                found.basis == Basis::Estimate && (found.to_f64() / expected - 1.0).abs() < 0.1,
                "{found:?}"
            );
        }
    }
}
