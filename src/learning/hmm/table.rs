//! One conditional distribution of a hidden Markov model, or its expected counts.

/// Keeps every outcome possible, so that no held-out or later episode is ruled out.
const FLOOR: f64 = 1e-3;

/// P(outcome | context, state), where a context is usually an action. A cell is a context and an outcome, with the
/// outcome varying faster.
#[derive(Clone)]
pub struct Table {
    outcomes: usize,
    states: usize,
    pub numbers: Vec<f64>,
}

impl Table {
    pub fn zeros(contexts: usize, outcomes: usize, states: usize) -> Self {
        Self { outcomes, states, numbers: vec![0.0; contexts * outcomes * states] }
    }

    /// One number for each state.
    #[inline]
    pub fn cell(&self, cell: usize) -> &[f64] {
        &self.numbers[cell * self.states..][..self.states]
    }

    #[inline]
    pub fn cell_mut(&mut self, cell: usize) -> &mut [f64] {
        &mut self.numbers[cell * self.states..][..self.states]
    }

    pub fn at(&self, context: usize, outcome: usize) -> &[f64] {
        self.cell(context * self.outcomes + outcome)
    }

    /// A context's cells, end to end.
    #[inline]
    pub fn context(&self, context: usize) -> &[f64] {
        &self.numbers[context * self.outcomes * self.states..][..self.outcomes * self.states]
    }

    /// Turns counts into probabilities. The table pooled over contexts is a Dirichlet prior for each, worth `prior` rows.
    pub fn normalize(&mut self, prior: f64) {
        let (block, floor) = (self.outcomes * self.states, FLOOR / self.outcomes as f64);
        let mut pooled = vec![floor; block];
        for counts in self.numbers.chunks_exact(block) {
            pooled.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        normalize_columns(&mut pooled, self.states);
        for counts in self.numbers.chunks_exact_mut(block) {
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
