//! Gaussian emissions: the numeric columns' normal scores, with one covariance for all states, and the reward's, with a
//! mean for each action and state.

use super::measurements::Batch;
use crate::numeric::vector::{add_outer, add_scaled, dot, times};
use nalgebra::DMatrix;
use std::f64::consts::TAU;

/// The weight of each mean's prior of 0, in rows of data.
const PRIOR: f64 = 1.0;
/// Added to each variance, in normal scores, so that duplicated columns leave the covariance invertible.
const LEAST_VARIANCE: f64 = 0.01;

#[derive(Clone)]
pub struct Gaussians {
    /// For each state, the mean score of each numeric column.
    pub means: Vec<Vec<f64>>,
    covariance: DMatrix<f64>,
    /// By action and then by state.
    rewards: Vec<f64>,
    reward_variance: f64,
}

/// Expected sums. Where there is one for each state, the state varies fastest.
pub struct GaussianSums {
    states: usize,
    /// By state, the sum of the scores; and by pattern, the rows.
    scores: Vec<f64>,
    by_pattern: Vec<f64>,
    /// By action, the rows and their sum of reward scores.
    rewards: Vec<f64>,
}

/// The Gaussian of one pattern of known columns: its log-density is slope·x + offset for the state, less ½ xᵀ precision x.
pub struct Marginal {
    slopes: Vec<f64>,
    offsets: Vec<f64>,
    precision: Vec<f64>,
}

impl GaussianSums {
    pub fn new(batch: &Batch, actions: usize, states: usize) -> Self {
        let zeros = |rows: usize| vec![0.0; rows * states];
        let (scores, by_pattern) = (zeros(batch.width), zeros(batch.patterns.len()));
        Self { states, scores, by_pattern, rewards: zeros(2 * actions) }
    }

    #[inline]
    pub fn add(&mut self, batch: &Batch, row: usize, posterior: &[f64]) {
        if batch.width > 0 {
            add_outer(&mut self.scores, 1.0, posterior, batch.scores(row));
            add_scaled(&mut self.by_pattern[batch.pattern[row] as usize * self.states..], 1.0, posterior);
        }
        if let Some(&reward) = batch.rewards.get(row) {
            let of_action = &mut self.rewards[2 * batch.actions[row] * self.states..];
            add_outer(of_action, 1.0, &[1.0, reward], posterior);
        }
    }

    /// `moments` are the batch's second moments, from which the covariance follows with no pass over the rows.
    pub fn parameters(self, batch: &Batch, moments: &[f64]) -> Gaussians {
        let (states, width) = (self.states, batch.width);
        let (mut known, mut shares) = (vec![vec![PRIOR; width]; states], vec![0.0; states]);
        for (pattern, rows) in batch.patterns.iter().zip(self.by_pattern.chunks_exact(states)) {
            add_scaled(&mut shares, 1.0 / batch.rows() as f64, rows);
            for (known, rows) in known.iter_mut().zip(rows) {
                pattern.iter().for_each(|&column| known[column] += rows);
            }
        }
        let mean = |state: usize| {
            self.scores[state * width..].iter().zip(&known[state]).map(|(sum, rows)| sum / rows).collect()
        };
        let means: Vec<Vec<f64>> = (0..states).map(mean).collect();
        let mut within = moments.to_vec();
        for (mean, share) in means.iter().zip(&shares).filter(|_| width > 0) {
            add_outer(&mut within, -share, mean, mean);
        }
        let (mut rewards, mut squares) = (Vec::new(), dot(&batch.rewards, &batch.rewards));
        for of_action in self.rewards.chunks_exact(2 * states) {
            for (rows, sum) in of_action.iter().zip(&of_action[states..]) {
                rewards.push(sum / (rows + PRIOR));
                squares -= sum * sum / (rows + PRIOR);
            }
        }
        let covariance = positive_definite(DMatrix::from_row_slice(width, width, &within));
        let reward_variance = squares.max(0.0) / batch.rows() as f64 + LEAST_VARIANCE;
        Gaussians { means, covariance, rewards, reward_variance }
    }
}

/// Moments that are taken over different rows need not make a covariance, so its diagonal is raised until they do.
fn positive_definite(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let raised = |by: f64| &matrix + DMatrix::from_diagonal_element(matrix.nrows(), matrix.nrows(), by);
    let mut amounts = std::iter::successors(Some(LEAST_VARIANCE), |amount| Some(2.0 * amount)).take(40);
    raised(amounts.find(|amount| raised(amount / 2.0).cholesky().is_some()).unwrap_or(1.0))
}

impl Gaussians {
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
                    (0..known.len()).for_each(|j| precision[row * width + known[j]] = inverse[(i, j)]);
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

    /// Writes the log-likelihood in each state of a row's numeric columns, less [`Self::common_term`].
    #[inline]
    pub fn of_columns(&self, batch: &Batch, marginals: &[Marginal], row: usize, out: &mut [f64]) {
        let marginal = &marginals[batch.pattern[row] as usize];
        for (state, (out, offset)) in out.iter_mut().zip(&marginal.offsets).enumerate() {
            *out = offset + dot(batch.scores(row), &marginal.slopes[state * batch.width..]);
        }
    }

    /// Adds that of its reward, if that is Gaussian.
    #[inline]
    pub fn add_reward(&self, batch: &Batch, row: usize, out: &mut [f64]) {
        let Some(reward) = batch.rewards.get(row) else { return };
        let (scale, means) = (-0.5 / self.reward_variance, &self.rewards[batch.actions[row] * out.len()..]);
        out.iter_mut().zip(means).for_each(|(out, mean)| *out += scale * (reward - mean) * (reward - mean));
    }

    /// The part of some rows' log-likelihood that is the same in every state, which EM has no need of.
    pub fn common_term(&self, batch: &Batch, marginals: &[Marginal], rows: std::ops::Range<usize>) -> f64 {
        let of_reward = if batch.rewards.is_empty() { 0.0 } else { libm::log(TAU * self.reward_variance) };
        let of_row = |row: usize| {
            let (scores, precision) = (batch.scores(row), &marginals[batch.pattern[row] as usize].precision);
            let terms = (0..batch.width).map(|at| scores[at] * dot(&precision[at * batch.width..], scores));
            of_reward + terms.sum::<f64>()
        };
        -rows.map(of_row).sum::<f64>() / 2.0
    }
}
