//! Expectation–maximisation (Baum–Welch) on a batch of episodes, and where it starts.

use super::measurements::{Batch, Measurements, NO_SYMBOL};
use super::parameters::{Counts, Marginal, Parameters};
use crate::error::Result;
use crate::numeric::vector::{add_outer, dot, exponentiate, normalize, times, transposed_times};
use crate::runtime::Progress;
use std::ops::Range;

/// EM has converged when no transition probability or mean score moves by more than this in a round.
const CONVERGED: f64 = 1e-3;
/// A start is judged after this many rounds.
const TRIAL_ROUNDS: usize = 6;
/// A start averages its signal over this many steps on each side, and is this sure of the state that the average suggests.
const REACH: usize = 2;
const CONFIDENCE: f64 = 0.9;

pub struct Training<'a> {
    measurements: &'a Measurements<'a>,
    batch: Batch,
    moments: Vec<f64>,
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
        model.before_acting(batch, marginals, row, likelihoods);
        model.add_reward(batch, row, likelihoods);
        ln += exponentiate(likelihoods);
        let total = dot(&predicted, likelihoods);
        for ((filtered, likelihood), predicted) in filtered.iter_mut().zip(likelihoods).zip(&predicted) {
            *likelihood /= total;
            *filtered = predicted * *likelihood;
        }
        transposed_times(model.after(batch.actions[row]), filtered, &mut predicted);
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
    let (marginals, mut trace) = (model.marginals(batch), Vec::new());
    let of_sequence = |rows: &Range<usize>| {
        forward(model, batch, &marginals, rows.clone(), &mut trace)
            + model.common_term(batch, &marginals, rows.clone())
    };
    batch.spans.iter().map(of_sequence).collect()
}

impl<'a> Training<'a> {
    pub fn new(measurements: &'a Measurements<'a>, spans: impl IntoIterator<Item = Range<usize>>) -> Self {
        let batch = measurements.batch(spans);
        Self { measurements, moments: batch.second_moments(measurements.numeric.len()), batch }
    }

    pub fn log_likelihood(&self, model: &Parameters) -> f64 {
        log_likelihoods(model, &self.batch).iter().sum()
    }

    /// One round of EM.
    pub fn round(&self, model: &Parameters) -> Parameters {
        let (batch, states, marginals) = (&self.batch, model.states, model.marginals(&self.batch));
        let (mut counts, mut trace) = (Counts::new(self.measurements, batch, states), Vec::new());
        let [mut later, mut onward, mut smoothed] = [(); 3].map(|()| vec![0.0; states]);
        for rows in &batch.spans {
            forward(model, batch, &marginals, rows.clone(), &mut trace);
            later.fill(1.0);
            for (row, step) in rows.clone().zip(trace.chunks_exact(2 * states)).rev() {
                let (filtered, likelihoods) = step.split_at(states);
                if row + 1 < rows.end {
                    let action = batch.actions[row];
                    add_outer(&mut counts.transitions[action * states * states..], 1.0, filtered, &onward);
                    let moves = model.after(action).chunks_exact(states);
                    later.iter_mut().zip(moves).for_each(|(later, moves)| *later = dot(moves, &onward));
                }
                for (state, later) in later.iter().enumerate() {
                    (smoothed[state], onward[state]) = (filtered[state] * later, likelihoods[state] * later);
                }
                counts.add_emissions(batch, row, &smoothed);
            }
            counts.initial.iter_mut().zip(&smoothed).for_each(|(count, share)| *count += share);
        }
        // Every expected count of a transition has its probability as a factor.
        counts
            .transitions
            .iter_mut()
            .zip(&model.transitions)
            .for_each(|(count, probability)| *count *= probability);
        counts.parameters(batch, &self.moments)
    }

    /// Runs EM until it converges, or for at most so many rounds.
    pub fn improve(&self, mut model: Parameters, rounds: usize, progress: Progress) -> Result<Parameters> {
        for round in 0..rounds {
            progress.tick(round, rounds)?;
            let next = self.round(&model);
            let numbers = |model: &Parameters| [model.transitions.clone(), model.means.concat()].concat();
            let settled =
                numbers(&next).iter().zip(numbers(&model)).all(|(new, old)| (new - old).abs() < CONVERGED);
            model = next;
            if settled {
                break;
            }
        }
        Ok(model)
    }

    /// The better of two starts: from the rewards, and from the other measurements.
    pub fn best_start(&self, states: usize) -> Result<Parameters> {
        let tried = |signal: &[f64]| self.improve(self.start(states, signal), TRIAL_ROUNDS, Progress::none());
        let from_rewards = self.start_from_rewards(states);
        let Some(signal) = self.main_measurement().filter(|_| states > 1) else { return Ok(from_rewards) };
        let (first, second) = (self.improve(from_rewards, TRIAL_ROUNDS, Progress::none())?, tried(&signal)?);
        Ok(if self.log_likelihood(&second) > self.log_likelihood(&first) { second } else { first })
    }

    pub fn start_from_rewards(&self, states: usize) -> Parameters {
        self.start(states, &self.batch.rewards)
    }

    /// Each row's first principal component, or else its label in the first categorical column.
    fn main_measurement(&self) -> Option<Vec<f64>> {
        let (width, columns) = (self.measurements.numeric.len(), self.measurements.categorical.len());
        if width == 0 {
            let label = |symbols: &[u8]| if symbols[0] == NO_SYMBOL { 0.0 } else { f64::from(symbols[0]) };
            return (columns > 0).then(|| self.batch.symbols.chunks_exact(columns).map(label).collect());
        }
        let mut direction: Vec<f64> = (1..=width).map(|index| 1.0 / index as f64).collect();
        for _ in 0..20 {
            direction = times(&self.moments, &direction);
            let length = dot(&direction, &direction).sqrt().max(f64::MIN_POSITIVE);
            direction.iter_mut().for_each(|part| *part /= length);
        }
        Some(times(&self.batch.scores, &direction))
    }

    /// Takes the states to be the quantiles of a moving average of one signal.
    fn start(&self, states: usize, signal: &[f64]) -> Parameters {
        let batch = &self.batch;
        let averages: Vec<f64> = (batch.spans.iter())
            .flat_map(|rows| {
                rows.clone().map(|row| {
                    let near =
                        &signal[row.saturating_sub(REACH).max(rows.start)..rows.end.min(row + REACH + 1)];
                    near.iter().sum::<f64>() / near.len() as f64
                })
            })
            .collect();
        let mut sorted = averages.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let edges: Vec<f64> = (1..states).map(|state| sorted[state * sorted.len() / states]).collect();
        let mut counts = Counts::new(self.measurements, batch, states);
        let [mut before, mut now] = [(); 2].map(|()| vec![0.0; states]);
        for rows in &batch.spans {
            for row in rows.clone() {
                now.fill((1.0 - CONFIDENCE) / states as f64);
                now[edges.partition_point(|&edge| edge < averages[row])] += CONFIDENCE;
                normalize(&mut now);
                counts.add_emissions(batch, row, &now);
                match row == rows.start {
                    true => add_outer(&mut counts.initial, 1.0, &[1.0], &now),
                    false => add_outer(
                        &mut counts.transitions[batch.actions[row - 1] * states * states..],
                        1.0,
                        &before,
                        &now,
                    ),
                }
                std::mem::swap(&mut before, &mut now);
            }
        }
        counts.parameters(batch, &self.moments)
    }
}
