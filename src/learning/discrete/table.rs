//! One conditional distribution of a hidden Markov model, or its expected counts.

use crate::numeric::Rng;

/// Keeps every outcome possible, so that no held-out or later episode is ruled out.
const FLOOR: f64 = 1e-3;

/// P(outcome | action, state), with the state varying fastest.
#[derive(Clone)]
pub struct Table {
    outcomes: usize,
    states: usize,
    cells: Vec<f64>,
}

impl Table {
    pub fn zeros(actions: usize, outcomes: usize, states: usize) -> Self {
        Self { outcomes, states, cells: vec![0.0; actions * outcomes * states] }
    }

    /// One number for each state.
    #[inline]
    pub fn at(&self, action: usize, outcome: usize) -> &[f64] {
        &self.cells[(action * self.outcomes + outcome) * self.states..][..self.states]
    }

    #[inline]
    pub fn at_mut(&mut self, action: usize, outcome: usize) -> &mut [f64] {
        &mut self.cells[(action * self.outcomes + outcome) * self.states..][..self.states]
    }

    #[inline]
    pub fn add(&mut self, action: usize, outcome: usize, by_state: &[f64]) {
        self.at_mut(action, outcome).iter_mut().zip(by_state).for_each(|(count, more)| *count += more);
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Multiplies each (outcome, state) by a random factor, the same for every action, to tell the states apart.
    pub fn scatter(&mut self, rng: &mut Rng) {
        let block = self.outcomes * self.states;
        let factors: Vec<f64> = (0..block).map(|_| 0.02 + rng.uniform() * rng.uniform()).collect();
        self.cells.iter_mut().zip(factors.iter().cycle()).for_each(|(cell, factor)| *cell *= factor);
    }

    /// Turns counts into probabilities. The table pooled over actions is a Dirichlet prior, worth `prior` rows, for each action.
    pub fn normalize(&mut self, prior: f64) {
        let (block, floor) = (self.outcomes * self.states, FLOOR / self.outcomes as f64);
        let mut pooled = vec![floor; block];
        for counts in self.cells.chunks_exact(block) {
            pooled.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        normalize_columns(&mut pooled, self.states);
        for counts in self.cells.chunks_exact_mut(block) {
            counts.iter_mut().zip(&pooled).for_each(|(count, pooled)| *count += prior * pooled);
            normalize_columns(counts, self.states);
        }
    }
}

fn normalize_columns(block: &mut [f64], states: usize) {
    for state in 0..states {
        let total: f64 = block[state..].iter().step_by(states).sum();
        block[state..].iter_mut().step_by(states).for_each(|cell| *cell /= total);
    }
}
