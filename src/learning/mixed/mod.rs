//! Beliefs for a log with measurements, from a hidden Markov model with mixed emissions.
//!
//! Numeric columns are Gaussian in their normal scores, with one covariance for all states. Text is categorical. The reward
//! depends on the state and the action, and earlier rewards are part of the filter.

mod em;
mod measurements;
mod parameters;
mod profile;

pub use profile::{ColumnProfile, StateProfile};

use super::features::Feature;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::Log;
use crate::numeric::vector::{exponentiate, normalize, transposed_times};
use crate::numeric::{Rng, sort_by};
use crate::quantity::Quantity;
use crate::runtime::Progress;
use em::{Training, log_likelihoods};
use measurements::Measurements;
use parameters::Parameters;
use profile::Tally;
use std::ops::Range;

const SAMPLE_STREAM: u32 = 7;
/// The model is fitted on at most this many rows, and on this many of any one episode.
const ROWS_FITTED: usize = 20_000;
const LONGEST_SEQUENCE: usize = 1_000;
/// The multiplications allowed for the patterns of missing values in one round.
const PATTERN_WORK: usize = 10_000_000;
/// One episode in this many is held out.
const FOLD: usize = 4;
const MOST_STATES_TRIED: usize = 8;
/// The search ends after this many sizes in a row gain less than `LEAST_GAIN` in held-out log-likelihood.
const PATIENCE: usize = 2;
const LEAST_GAIN: f64 = 3.0;
const ROUNDS: usize = 30;

pub struct FittedBeliefs {
    /// For each state, its probability at each row, given all that was known before acting.
    pub beliefs: Vec<Feature>,
    pub profiles: Vec<StateProfile>,
    /// For 1, 2, … states, the log-likelihood of a held-out row. Empty if the number was given.
    pub held_out: Vec<Quantity>,
}

impl FittedBeliefs {
    /// Unless it is given, the number of states is chosen on held-out episodes.
    pub fn new(log: &Log, states: Option<u32>, seed: u32, progress: Progress) -> Result<Self> {
        let measurements = Measurements::new(log);
        let sample = sample(&measurements, seed);
        let training = Training::new(&measurements, sample.iter().cloned());
        let (start, held_out) = match states {
            Some(states) => (training.best_start(checked(states)?)?, Vec::new()),
            None if sample.len() < FOLD => (training.best_start(1)?, Vec::new()),
            None => choose_states(&measurements, &sample, progress.part(0.0, 0.7))?,
        };
        let model = training.improve(start, ROUNDS, progress.part(0.7, 0.8))?;
        let (mut beliefs, tallies) = filter(&measurements, &model, progress.part(0.8, 1.0))?;
        let mut order: Vec<usize> = (0..model.states).collect();
        sort_by(&mut order, |&a, &b| tallies[b].mean_reward().total_cmp(&tallies[a].mean_reward()));
        let profile = |(rank, &state): (usize, &usize)| {
            tallies[state].profile(&measurements, rank, &model.means[state])
        };
        Ok(Self {
            profiles: order.iter().enumerate().map(profile).collect(),
            beliefs: order.iter().map(|&state| std::mem::take(&mut beliefs[state])).collect(),
            held_out,
        })
    }

    pub fn at(&self, row: usize) -> Vec<f64> {
        let mut belief: Vec<f64> = self.beliefs.iter().map(|state| state[row].into()).collect();
        normalize(&mut belief);
        belief
    }
}

fn checked(states: u32) -> Result<usize> {
    match states {
        0 => Err(Error::request("hiddenStates is 0. Give at least 1, or leave it out.")),
        _ => limits::FITTED_STATES.check(states.into()),
    }
}

/// Runs exactly so many rounds of EM on a whole log, for the benchmark. Returns the log-likelihood after them.
pub fn em_rounds(log: &Log, states: u32, rounds: u32) -> Result<f64> {
    let measurements = Measurements::new(log);
    let training = Training::new(&measurements, log.spans());
    let start = training.start_from_rewards(checked(states)?);
    Ok(training.log_likelihood(&(0..rounds).fold(start, |model, _| training.round(&model))))
}

/// The rows to fit on, in a random order of episodes. Each pattern of missing values costs a matrix inverse in each
/// round, so a log with many is sampled more thinly.
fn sample(measurements: &Measurements, seed: u32) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = measurements.log.spans().collect();
    Rng::stream(seed, SAMPLE_STREAM).shuffle(&mut spans);
    spans.iter_mut().for_each(|rows| rows.end = rows.end.min(rows.start + LONGEST_SEQUENCE));
    let mut rows = 0;
    let within = spans.iter().take_while(|span| {
        rows += span.len();
        rows <= ROWS_FITTED
    });
    spans.truncate(within.count());
    let inverse_work = (measurements.numeric.len() + 8).pow(3);
    while spans.len() > 4 * FOLD
        && measurements.batch(spans.iter().cloned()).patterns.len() > PATTERN_WORK / inverse_work
    {
        spans.truncate(spans.len() * 2 / 3);
    }
    spans
}

fn choose_states(
    measurements: &Measurements,
    sample: &[Range<usize>],
    progress: Progress,
) -> Result<(Parameters, Vec<Quantity>)> {
    let (held_out, rest) = sample.split_at(sample.len() / FOLD);
    let (held_out, training) =
        (measurements.batch(held_out.iter().cloned()), Training::new(measurements, rest.iter().cloned()));
    let attempt = |states: usize| {
        let [from, to] = [states - 1, states].map(|done| done as f64 / MOST_STATES_TRIED as f64);
        let model = training.improve(training.best_start(states)?, ROUNDS, progress.part(from, to))?;
        Ok::<_, Error>((log_likelihoods(&model, &held_out).iter().sum::<f64>(), model))
    };
    let (mut best_score, mut best) = attempt(1)?;
    let mut scores = vec![best_score];
    while scores.len() < MOST_STATES_TRIED.min(best.states + PATIENCE) {
        let (score, model) = attempt(scores.len() + 1)?;
        scores.push(score);
        if score > best_score + LEAST_GAIN {
            (best_score, best) = (score, model);
        }
    }
    Ok((best, scores.into_iter().map(|score| Quantity::estimate(score / held_out.rows() as f64)).collect()))
}

/// Bayes' filter along every episode, a batch at a time.
fn filter(
    measurements: &Measurements,
    model: &Parameters,
    progress: Progress,
) -> Result<(Vec<Feature>, Vec<Tally>)> {
    let (log, states) = (measurements.log, model.states);
    let (mut beliefs, mut tallies) =
        (vec![vec![0.0; log.rows()]; states], vec![Tally::new(measurements); states]);
    let (mut starts, mut evidence) = (log.starts.iter().peekable(), vec![0.0; states]);
    let mut belief = model.initial.clone();
    let update = |belief: &mut [f64], evidence: &mut [f64]| {
        exponentiate(evidence);
        belief.iter_mut().zip(&*evidence).for_each(|(share, likelihood)| *share *= likelihood.max(1e-100));
        normalize(belief);
    };
    let batch_rows = (ROWS_FITTED * 100 / (measurements.numeric.len() + 10).pow(2)).max(100);
    for first in (0..log.rows()).step_by(batch_rows) {
        progress.report(first as f64 / log.rows() as f64)?;
        let batch = measurements.batch(std::iter::once(first..log.rows().min(first + batch_rows)));
        let marginals = model.marginals(&batch);
        for (index, row) in (first..first + batch.rows()).enumerate() {
            if starts.next_if(|&&start| start as usize == row).is_some() {
                belief.copy_from_slice(&model.initial);
            }
            model.before_acting(&batch, &marginals, index, &mut evidence);
            update(&mut belief, &mut evidence);
            beliefs.iter_mut().zip(&belief).for_each(|(of_state, &share)| of_state[row] = share as f32);
            evidence.fill(0.0);
            model.add_reward(&batch, index, &mut evidence);
            update(&mut belief, &mut evidence);
            tallies.iter_mut().zip(&belief).for_each(|(tally, &share)| tally.add(measurements, row, share));
            transposed_times(model.after(batch.actions[index]), &belief, &mut evidence);
            belief.copy_from_slice(&evidence);
        }
    }
    Ok((beliefs, tallies))
}
