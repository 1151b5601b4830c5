//! Expectation–maximisation (Baum–Welch) on a batch of episodes, and where it starts.

use super::gaussian::Marginal;
use super::measurements::{Batch, Measurements};
use super::parameters::{Counts, Parameters, Seen};
use crate::error::Result;
use crate::numeric::Rng;
use crate::numeric::vector::{add_scaled, dot, times, transposed_times};
use crate::runtime::Progress;
use nalgebra::DMatrix;
use std::ops::Range;

/// A start averages its signal over this many steps on each side, and is this sure of the state that the average suggests.
const REACH: usize = 2;
const CONFIDENCE: f64 = 0.9;

pub struct Training<'a> {
    measurements: &'a Measurements<'a>,
    pub batch: Batch,
    moments: Vec<f64>,
}

/// Writes the probability of each next state, from those of this one.
#[inline]
pub fn advance(model: &Parameters, action: usize, filtered: &[f64], out: &mut [f64]) {
    let moves = model.transitions.context(action).chunks_exact(model.states);
    out.iter_mut().zip(moves).for_each(|(out, moves)| *out = dot(moves, filtered));
}

/// The log-likelihood of a sequence, less its common term. For each step, `trace` gets the filtered state, and then the
/// row's likelihood in each state over its likelihood given the past.
fn forward(
    model: &Parameters,
    batch: &Batch,
    marginals: &[Marginal],
    rows: Range<usize>,
    trace: &mut Vec<f64>,
) -> f64 {
    let (states, mut predicted) = (model.states, model.initial.clone());
    trace.resize(2 * states * rows.len(), 0.0);
    let (mut ln, mut product) = (0.0, 1.0);
    for (row, step) in rows.zip(trace.chunks_exact_mut(2 * states)) {
        let (filtered, likelihoods) = step.split_at_mut(states);
        ln += model.likelihoods(batch, marginals, row, Seen::Both, likelihoods);
        let total = dot(&predicted, likelihoods);
        let inverse = 1.0 / total;
        for ((filtered, likelihood), predicted) in filtered.iter_mut().zip(likelihoods).zip(&predicted) {
            *likelihood *= inverse;
            *filtered = predicted * *likelihood;
        }
        advance(model, batch.actions[row], filtered, &mut predicted);
        // One logarithm serves many steps.
        product *= total;
        if product < 1e-100 {
            (ln, product) = (ln + libm::log(product), 1.0);
        }
    }
    ln + libm::log(product)
}

/// The log-likelihood of each sequence of a batch.
pub fn log_likelihoods(model: &Parameters, batch: &Batch) -> Vec<f64> {
    let (marginals, mut trace) = (model.gaussians.marginals(batch), Vec::new());
    let of_sequence = |rows: &Range<usize>| {
        forward(model, batch, &marginals, rows.clone(), &mut trace)
            + model.gaussians.common_term(batch, &marginals, rows.clone())
    };
    batch.spans.iter().map(of_sequence).collect()
}

impl<'a> Training<'a> {
    pub fn new(measurements: &'a Measurements<'a>, spans: impl IntoIterator<Item = Range<usize>>) -> Self {
        let batch = measurements.batch(spans);
        Self { measurements, moments: batch.second_moments(), batch }
    }

    pub fn log_likelihood(&self, model: &Parameters) -> f64 {
        log_likelihoods(model, &self.batch).iter().sum()
    }

    /// One round of EM. `visit` gets each row of the batch, with the probability of each state there.
    pub fn round(&self, model: &Parameters, mut visit: impl FnMut(usize, &[f64])) -> Parameters {
        let (batch, states, marginals) = (&self.batch, model.states, model.gaussians.marginals(&self.batch));
        let (mut counts, mut trace) = (Counts::new(self.measurements, batch, states), Vec::new());
        let [mut later, mut onward, mut smoothed] = [(); 3].map(|()| vec![0.0; states]);
        for rows in &batch.spans {
            forward(model, batch, &marginals, rows.clone(), &mut trace);
            later.fill(1.0);
            for (row, step) in rows.clone().zip(trace.chunks_exact(2 * states)).rev() {
                let (filtered, likelihoods) = step.split_at(states);
                if row + 1 < rows.end {
                    let action = batch.actions[row];
                    counts.add_transition(action, filtered, &onward);
                    transposed_times(model.transitions.context(action), &onward, &mut later);
                }
                for (state, later) in later.iter().enumerate() {
                    (smoothed[state], onward[state]) = (filtered[state] * later, likelihoods[state] * later);
                }
                counts.add_emissions(batch, row, &smoothed);
                visit(row, &smoothed);
            }
            add_scaled(&mut counts.initial, 1.0, &smoothed);
        }
        // Every expected count of a transition has its probability as a factor.
        let transitions = counts.transitions.numbers.iter_mut().zip(&model.transitions.numbers);
        transitions.for_each(|(count, probability)| *count *= probability);
        counts.parameters(self.measurements, batch, &self.moments)
    }

    /// Runs EM for at most so many rounds, or until no transition probability moves by more than `tolerance` in one.
    pub fn improve(
        &self,
        mut model: Parameters,
        (rounds, tolerance): (usize, f64),
        progress: Progress,
    ) -> Result<Parameters> {
        for round in 0..rounds {
            progress.tick(round, rounds)?;
            let next = self.round(&model, |_, _| {});
            let mut moves = next.transitions.numbers.iter().zip(&model.transitions.numbers);
            let is_settled = moves.all(|(new, old)| (new - old).abs() < tolerance);
            model = next;
            if is_settled {
                break;
            }
        }
        Ok(model)
    }

    /// Something that may follow the hidden state: first the reward, then the numeric columns' first principal component,
    /// and otherwise a random number for each cell of each table.
    pub fn signal(&self, index: usize, rng: &mut Rng) -> Vec<f64> {
        let (batch, columns) = (&self.batch, &self.measurements.categorical);
        if index == 0 && batch.rewards.is_empty() {
            return batch.rows.iter().map(|&row| self.measurements.log.reward[row]).collect();
        }
        if index == 0 {
            return batch.rewards.clone();
        }
        if index == 1 && batch.width > 0 {
            let eigen = DMatrix::from_row_slice(batch.width, batch.width, &self.moments).symmetric_eigen();
            return times(&batch.scores, eigen.eigenvectors.column(eigen.eigenvalues.imax()).as_slice());
        }
        let mut signal = vec![0.0; batch.rows()];
        // Every other start leaves the results out, since they may say more of the action than of the state.
        let used = if index % 2 == 1 { batch.before_acting } else { columns.len() };
        for (at, column) in columns[..used].iter().enumerate() {
            let numbers =
                Vec::from_iter((0..column.contexts * column.labels.len()).map(|_| rng.uniform() - 0.5));
            for (sum, &cell) in signal.iter_mut().zip(batch.cells.iter().skip(at).step_by(columns.len())) {
                *sum += numbers.get(cell as usize).unwrap_or(&0.0);
            }
        }
        signal
    }

    /// Takes the states to be the quantiles of a moving average of one signal.
    pub fn start(&self, states: usize, signal: &[f64]) -> Parameters {
        let batch = &self.batch;
        let average = |rows: &Range<usize>, row: usize| {
            let near = &signal[row.saturating_sub(REACH).max(rows.start)..rows.end.min(row + REACH + 1)];
            near.iter().sum::<f64>() / near.len() as f64
        };
        let averages: Vec<f64> =
            batch.spans.iter().flat_map(|rows| rows.clone().map(|row| average(rows, row))).collect();
        // Ties are split between states, so that each has its share of the rows.
        let (mut order, mut state_of) = ((0..batch.rows()).collect::<Vec<_>>(), vec![0; batch.rows()]);
        order.sort_by(|&a, &b| averages[a].total_cmp(&averages[b]));
        order.iter().enumerate().for_each(|(rank, &row)| state_of[row] = rank * states / order.len());
        let mut counts = Counts::new(self.measurements, batch, states);
        let [mut before, mut now] = [(); 2].map(|()| vec![0.0; states]);
        for rows in &batch.spans {
            for row in rows.clone() {
                now.fill((1.0 - CONFIDENCE) / states as f64);
                now[state_of[row]] += CONFIDENCE;
                counts.add_emissions(batch, row, &now);
                match row == rows.start {
                    true => add_scaled(&mut counts.initial, 1.0, &now),
                    false => counts.add_transition(batch.actions[row - 1], &before, &now),
                }
                std::mem::swap(&mut before, &mut now);
            }
        }
        counts.parameters(self.measurements, batch, &self.moments)
    }
}
