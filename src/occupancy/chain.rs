//! The infinite discounted value, as a linear system on pairs of an agent state and a hidden state.

use super::automaton::Automaton;
use crate::model::{Entry, Filter, Model, SparseMatrix, dot};
use crate::policy::Tracker;
use crate::runtime::Budget;
use crate::runtime::{MOST_CELLS, MOST_WORDS};
use nalgebra::{DMatrix, DVector};
use rustc_hash::FxHashMap;

/// Up to this many unknowns, elimination is quicker than iteration, at any discount.
const DENSE_CELLS: usize = 200;
/// Iteration stops when the bounds on the value are this close, relative to the rewards.
const TOLERANCE: f64 = 1e-11;

/// A sum whose terms cancel leaves only rounding error, which must not be shown as an exact value. `magnitude` is the sum
/// of the terms' absolute values, so that a value which is truly tiny is kept.
pub fn zero_if_cancelled(sum: f64, magnitude: f64) -> f64 {
    if sum.abs() <= 1e-13 * magnitude { 0.0 } else { sum }
}

/// The Markov chain that a policy and a model make together.
pub struct Chain {
    start: Vec<Entry>,
    transition: SparseMatrix,
    reward: Vec<f64>,
    /// The expected absolute reward.
    magnitude: Vec<f64>,
}

/// The chain's states: pairs of a node of the automaton and a hidden state.
#[derive(Default)]
struct ChainStates {
    list: Vec<(u32, u32)>,
    indices: FxHashMap<(u32, u32), u32>,
}

impl ChainStates {
    fn index_of(&mut self, node: u32, state: u32) -> u32 {
        *self.indices.entry((node, state)).or_insert_with(|| {
            self.list.push((node, state));
            self.list.len() as u32 - 1
        })
    }
}

impl Chain {
    /// None if the policy's agent states can't all be listed within the budget.
    pub fn new(model: &Model, tracker: Tracker, budget: &mut Budget) -> Option<Self> {
        let mut automaton = Automaton::new(model, tracker);
        let mut cells = ChainStates::default();
        let mut chain = Self {
            start: Vec::new(),
            transition: SparseMatrix::default(),
            reward: Vec::new(),
            magnitude: Vec::new(),
        };
        for (observation, probability, belief) in Filter::new(model).starts() {
            let node = automaton.start(observation);
            chain.start.extend(
                belief.iter().map(|&(state, mass)| (cells.index_of(node, state), probability * mass)),
            );
        }
        let mut row: Vec<Entry> = Vec::new();
        while let Some(&(node, state)) = cells.list.get(chain.reward.len()) {
            row.clear();
            automaton.settle(node);
            let (mut reward, mut magnitude) = (0.0, 0.0);
            for (action, &action_reward) in (0..).zip(model.rewards(state)) {
                let [propensity, _] = automaton.probabilities(node, action);
                if propensity == 0.0 {
                    continue;
                }
                reward += propensity * action_reward;
                magnitude += propensity * action_reward.abs();
                let afterstate = automaton.act(node, action);
                for &(next, p) in model.transition(action).row(state as usize) {
                    for &(observation, q) in model.emission(action).row(next as usize) {
                        row.push((
                            cells.index_of(automaton.observe(afterstate, observation), next),
                            propensity * p * q,
                        ));
                    }
                }
            }
            let full = cells.list.len() > MOST_CELLS
                || 2 * chain.transition.stored() > MOST_WORDS
                || automaton.is_full();
            if !budget.spend(10 * row.len() + automaton.take_work()) || full {
                return None;
            }
            chain.transition.push_sums(&mut row);
            chain.reward.push(reward);
            chain.magnitude.push(magnitude);
        }
        Some(chain)
    }

    /// Solves V = r + γPV, for γ < 1.
    pub fn value(&self, discount: f64, budget: &mut Budget) -> Option<f64> {
        let count = self.reward.len();
        if count <= DENSE_CELLS {
            let cell = |i: usize, j: usize| f64::from(i == j) - discount * self.transition.get(i, j as u32);
            let system = DMatrix::from_fn(count, count, cell).lu();
            let solve = |reward| {
                Some(dot(&self.start, system.solve(&DVector::from_column_slice(reward))?.as_slice()))
            };
            return Some(zero_if_cancelled(solve(&self.reward)?, solve(&self.magnitude)?));
        }
        let scale = self.magnitude.iter().copied().fold(0.0, f64::max);
        let (mut term, mut next) = (self.reward.clone(), vec![0.0; count]);
        let (mut sum, mut weight) = (0.0, 1.0);
        while budget.spend(self.transition.stored() / 2 + count) {
            // Every later term Pᵏr lies within the range of this one.
            let (low, high) =
                term.iter().fold((term[0], term[0]), |(low, high), &x| (x.min(low), x.max(high)));
            let tail = weight / (1.0 - discount);
            if tail * (high - low) <= TOLERANCE * scale {
                // The iteration can't tell a smaller value from 0.
                let value = sum + tail * (low + high) / 2.0;
                return Some(if value.abs() <= TOLERANCE * scale { 0.0 } else { value });
            }
            sum += weight * dot(&self.start, &term);
            weight *= discount;
            self.transition.apply(&term, &mut next);
            std::mem::swap(&mut term, &mut next);
        }
        None
    }
}
