//! The parameters of the model, the counts that they are estimated from, and the likelihood of one row.

use super::measurements::{Batch, Measurements, NO_SYMBOL};
use crate::numeric::vector::{add_outer, add_scaled, dot, normalize, times};
use nalgebra::DMatrix;
use std::f64::consts::TAU;

/// The weight of each prior, in rows of data.
const PRIOR: f64 = 1.0;
/// Added to each variance, in normal scores, so that duplicated columns leave the covariance invertible.
const LEAST_VARIANCE: f64 = 0.01;

/// Where a table has a number for each state, the state varies fastest.
pub struct Parameters {
    pub states: usize,
    pub initial: Vec<f64>,
    /// By action, and then by the state that is left.
    pub transitions: Vec<f64>,
    /// For each state, the mean score of each numeric column.
    pub means: Vec<Vec<f64>>,
    /// One for all states.
    covariance: DMatrix<f64>,
    /// For each categorical column, the logarithm of each label's probability.
    symbols: Vec<Vec<f64>>,
    /// By action: the reward's mean score, or else the logarithm of each level's probability.
    rewards: Vec<f64>,
    reward_variance: f64,
    reward_levels: usize,
}

/// Expected counts and sums, laid out as the parameters are.
pub struct Counts {
    states: usize,
    pub initial: Vec<f64>,
    pub transitions: Vec<f64>,
    /// By state, the sum of the scores; and by pattern, the rows.
    scores: Vec<f64>,
    by_pattern: Vec<f64>,
    symbols: Vec<Vec<f64>>,
    /// By action: the rows and their sum of reward scores, or else the rows at each level.
    rewards: Vec<f64>,
    reward_levels: usize,
}

/// The Gaussian of one pattern of known columns: its log-density is slope·x + offset for the state, less ½ xᵀ precision x.
pub struct Marginal {
    slopes: Vec<f64>,
    offsets: Vec<f64>,
    precision: Vec<f64>,
}

impl Counts {
    pub fn new(measurements: &Measurements, batch: &Batch, states: usize) -> Self {
        let (actions, reward_levels) = (measurements.log.actions().len(), measurements.reward_levels.len());
        let zeros = |rows: usize| vec![0.0; rows * states];
        Self {
            states,
            initial: zeros(1),
            transitions: zeros(actions * states),
            scores: zeros(measurements.numeric.len()),
            by_pattern: zeros(batch.patterns.len()),
            symbols: measurements.categorical.iter().map(|column| zeros(column.labels.len())).collect(),
            rewards: zeros(actions * if reward_levels > 0 { reward_levels } else { 2 }),
            reward_levels,
        }
    }

    /// Counts what a row emitted, given the probability of each state there.
    #[inline]
    pub fn add_emissions(&mut self, batch: &Batch, row: usize, posterior: &[f64]) {
        let (states, width, columns) = (self.states, self.scores.len() / self.states, self.symbols.len());
        if width > 0 {
            add_outer(&mut self.scores, 1.0, posterior, &batch.scores[row * width..][..width]);
        }
        add_scaled(&mut self.by_pattern[batch.pattern[row] as usize * states..], 1.0, posterior);
        for (counts, &symbol) in self.symbols.iter_mut().zip(&batch.symbols[row * columns..]) {
            if symbol != NO_SYMBOL {
                add_scaled(&mut counts[usize::from(symbol) * states..], 1.0, posterior);
            }
        }
        let (action, reward) = (batch.actions[row], batch.rewards[row]);
        match self.reward_levels {
            0 => add_outer(&mut self.rewards[2 * action * states..], 1.0, &[1.0, reward], posterior),
            levels => {
                add_scaled(&mut self.rewards[(action * levels + reward as usize) * states..], 1.0, posterior)
            }
        }
    }

    /// EM's M step. `moments` are the batch's second moments, from which the covariance follows with no pass over the rows.
    pub fn parameters(mut self, batch: &Batch, moments: &[f64]) -> Parameters {
        let (states, width) = (self.states, self.scores.len() / self.states);
        self.initial.iter_mut().for_each(|count| *count += PRIOR / states as f64);
        normalize(&mut self.initial);
        // Each action's transitions are shrunk towards those of all actions.
        let mut pooled = vec![PRIOR / states as f64; states * states];
        self.transitions
            .chunks_exact(states * states)
            .for_each(|of_action| add_scaled(&mut pooled, 1.0, of_action));
        pooled.chunks_exact_mut(states).for_each(|row| _ = normalize(row));
        for (row, pooled) in
            self.transitions.chunks_exact_mut(states).zip(pooled.chunks_exact(states).cycle())
        {
            add_scaled(row, PRIOR, pooled);
            normalize(row);
        }

        let (mut known, mut shares) = (vec![vec![PRIOR; width]; states], vec![0.0; states]);
        for (pattern, rows) in batch.patterns.iter().zip(self.by_pattern.chunks_exact(states)) {
            add_scaled(&mut shares, 1.0 / batch.rows() as f64, rows);
            known
                .iter_mut()
                .zip(rows)
                .for_each(|(known, rows)| pattern.iter().for_each(|&column| known[column] += rows));
        }
        let mean = |state: usize| {
            self.scores[state * width..].iter().zip(&known[state]).map(|(sum, rows)| sum / rows).collect()
        };
        let means: Vec<Vec<f64>> = (0..states).map(mean).collect();
        let mut within = moments.to_vec();
        means
            .iter()
            .zip(&shares)
            .filter(|_| width > 0)
            .for_each(|(mean, share)| add_outer(&mut within, -share, mean, mean));

        self.symbols.iter_mut().for_each(|counts| to_log_probabilities(counts, states));
        let (rewards, reward_variance) = self.reward_parameters(batch);
        Parameters {
            states,
            covariance: positive_definite(DMatrix::from_row_slice(width, width, &within)),
            initial: self.initial,
            transitions: self.transitions,
            means,
            symbols: self.symbols,
            rewards,
            reward_variance,
            reward_levels: self.reward_levels,
        }
    }

    fn reward_parameters(&self, batch: &Batch) -> (Vec<f64>, f64) {
        let states = self.states;
        if self.reward_levels > 0 {
            let mut rewards = self.rewards.clone();
            rewards
                .chunks_exact_mut(self.reward_levels * states)
                .for_each(|counts| to_log_probabilities(counts, states));
            return (rewards, 1.0);
        }
        let (mut means, mut squares) = (Vec::new(), dot(&batch.rewards, &batch.rewards));
        for (rows, sums) in self.rewards.chunks_exact(2 * states).map(|of_action| of_action.split_at(states))
        {
            for (rows, sum) in rows.iter().zip(sums) {
                means.push(sum / (rows + PRIOR));
                squares -= sum * sum / (rows + PRIOR);
            }
        }
        (means, squares.max(0.0) / batch.rows() as f64 + LEAST_VARIANCE)
    }
}

/// Turns each state's counts of some labels into logarithms of probabilities.
fn to_log_probabilities(counts: &mut [f64], states: usize) {
    let prior = PRIOR * states as f64 / counts.len() as f64;
    for state in 0..states {
        let total = PRIOR + counts[state..].iter().step_by(states).sum::<f64>();
        counts[state..]
            .iter_mut()
            .step_by(states)
            .for_each(|count| *count = libm::log((*count + prior) / total));
    }
}

/// Moments that are taken over different rows need not make a covariance, so its diagonal is raised until they do.
fn positive_definite(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let raised = |by: f64| &matrix + DMatrix::from_diagonal_element(matrix.nrows(), matrix.nrows(), by);
    let mut amounts = std::iter::successors(Some(LEAST_VARIANCE), |amount| Some(2.0 * amount)).take(40);
    raised(amounts.find(|amount| raised(amount / 2.0).cholesky().is_some()).unwrap_or(1.0))
}

impl Parameters {
    /// A missing value is left out of the likelihood, so each pattern of known columns has a Gaussian of its own.
    pub fn marginals(&self, batch: &Batch) -> Vec<Marginal> {
        let width = self.covariance.nrows();
        let marginal = |known: &Vec<usize>| {
            let (mut precision, mut constant) = (vec![0.0; width * width], 0.0);
            let part =
                DMatrix::from_fn(known.len(), known.len(), |i, j| self.covariance[(known[i], known[j])]);
            if let Some(factor) = part.cholesky() {
                let inverse = factor.inverse();
                for (i, &row) in known.iter().enumerate() {
                    constant -= libm::log(factor.l_dirty()[(i, i)] * TAU.sqrt());
                    known
                        .iter()
                        .enumerate()
                        .for_each(|(j, &column)| precision[row * width + column] = inverse[(i, j)]);
                }
            }
            let slope = |mean: &Vec<f64>| if width > 0 { times(&precision, mean) } else { Vec::new() };
            let slopes: Vec<Vec<f64>> = self.means.iter().map(slope).collect();
            let offsets =
                slopes.iter().zip(&self.means).map(|(slope, mean)| constant - dot(slope, mean) / 2.0);
            Marginal { offsets: offsets.collect(), slopes: slopes.concat(), precision }
        };
        batch.patterns.iter().map(marginal).collect()
    }

    /// Writes the log-likelihood in each state of what a row shows before its action, less [`Self::common_term`].
    #[inline]
    pub fn before_acting(&self, batch: &Batch, marginals: &[Marginal], row: usize, out: &mut [f64]) {
        let (width, marginal) = (self.covariance.nrows(), &marginals[batch.pattern[row] as usize]);
        let scores = &batch.scores[row * width..][..width];
        for (state, (out, offset)) in out.iter_mut().zip(&marginal.offsets).enumerate() {
            *out = offset + dot(scores, &marginal.slopes[state * width..]);
        }
        for (table, &symbol) in self.symbols.iter().zip(&batch.symbols[row * self.symbols.len()..]) {
            if symbol != NO_SYMBOL {
                add_scaled(out, 1.0, &table[usize::from(symbol) * self.states..]);
            }
        }
    }

    /// Adds the log-likelihood of a row's reward in each state.
    #[inline]
    pub fn add_reward(&self, batch: &Batch, row: usize, out: &mut [f64]) {
        let (action, reward) = (batch.actions[row], batch.rewards[row]);
        if self.reward_levels > 0 {
            return add_scaled(
                out,
                1.0,
                &self.rewards[(action * self.reward_levels + reward as usize) * self.states..],
            );
        }
        let scale = -0.5 / self.reward_variance;
        let means = &self.rewards[action * self.states..];
        out.iter_mut().zip(means).for_each(|(out, mean)| *out += scale * (reward - mean) * (reward - mean));
    }

    /// The part of some rows' log-likelihood that is the same in every state, which EM has no need of.
    pub fn common_term(&self, batch: &Batch, marginals: &[Marginal], rows: std::ops::Range<usize>) -> f64 {
        let width = self.covariance.nrows();
        let of_reward = if self.reward_levels > 0 { 0.0 } else { libm::log(TAU * self.reward_variance) };
        let of_row = |row: usize| {
            let (scores, precision) =
                (&batch.scores[row * width..][..width], &marginals[batch.pattern[row] as usize].precision);
            of_reward
                + (0..width)
                    .map(|index| scores[index] * dot(&precision[index * width..], scores))
                    .sum::<f64>()
        };
        -rows.map(of_row).sum::<f64>() / 2.0
    }

    /// The transitions after an action, by the state that is left.
    #[inline]
    pub fn after(&self, action: usize) -> &[f64] {
        &self.transitions[action * self.states * self.states..][..self.states * self.states]
    }
}
