//! Beliefs for a log with measurements.
//!
//! Numeric columns are Gaussian in their normal scores, and text is categorical. The reward depends on the state and the
//! action, and earlier rewards are part of the filter.

use super::em::{Training, advance};
use super::measurements::Measurements;
use super::parameters::{Parameters, Seen};
use super::profile::{StateProfile, Tally};
use super::search::{Effort, FOLD, Fitted, first_rows, shuffled};
use crate::error::{Error, Result};
use crate::learning::features::Feature;
use crate::limits;
use crate::log::Log;
use crate::numeric::Rng;
use crate::numeric::vector::normalize;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use std::ops::Range;

const SAMPLE_STREAM: u32 = 7;
const ROWS_FITTED: usize = 20_000;
/// The beliefs are only features of a regression, so a rough fit serves.
const EFFORT: Effort =
    Effort { most_states: 8, starts: (2, 5), rounds: (20, 2e-3), rows: [10_000, ROWS_FITTED] };
/// The multiplications allowed for the patterns of missing values in one round.
const PATTERN_WORK: usize = 10_000_000;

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
        let (rng, states) = (&mut Rng::stream(seed, SAMPLE_STREAM), states.map(checked).transpose()?);
        let sample = sample(&measurements, rng);
        let Fitted { model, held_out, .. } =
            EFFORT.fit((&measurements, &sample), states, rng, progress.part(0.0, 0.8))?;
        let (mut beliefs, tallies) = filter(&measurements, &model, progress.part(0.8, 1.0))?;
        let mut order: Vec<usize> = (0..model.states).collect();
        order.sort_by(|&a, &b| tallies[b].mean_reward().total_cmp(&tallies[a].mean_reward()));
        let profile = |(rank, &state): (usize, &usize)| {
            tallies[state].profile(&measurements, rank, &model.gaussians.means[state])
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
    let start = training.start(checked(states)?, &training.signal(0, &mut Rng::new(0)));
    Ok(training.log_likelihood(&(0..rounds).fold(start, |model, _| training.round(&model, |_, _| {}))))
}

/// The rows to fit on, in a random order of episodes. Each pattern of missing values costs a matrix inverse in each
/// round, so a log with many is sampled more thinly.
fn sample(measurements: &Measurements, rng: &mut Rng) -> Vec<Range<usize>> {
    let mut spans = first_rows(&shuffled(measurements.log, rng), ROWS_FITTED).to_vec();
    let inverse_work = (measurements.numeric.len() + 8).pow(3);
    while spans.len() > 4 * FOLD
        && measurements.batch(spans.iter().cloned()).patterns.len() > PATTERN_WORK / inverse_work
    {
        spans.truncate(spans.len() * 2 / 3);
    }
    spans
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
    let batch_rows = (ROWS_FITTED * 100 / (measurements.numeric.len() + 10).pow(2)).max(100);
    for first in (0..log.rows()).step_by(batch_rows) {
        progress.report(first as f64 / log.rows() as f64)?;
        let batch = measurements.batch(std::iter::once(first..log.rows().min(first + batch_rows)));
        let marginals = model.gaussians.marginals(&batch);
        let update = |belief: &mut [f64], evidence: &mut [f64], index: usize, seen: Seen| {
            model.likelihoods(&batch, &marginals, index, seen, evidence);
            belief.iter_mut().zip(&*evidence).for_each(|(share, likelihood)| *share *= likelihood);
            normalize(belief);
        };
        for (index, row) in (first..first + batch.rows()).enumerate() {
            if starts.next_if(|&&start| start as usize == row).is_some() {
                belief.copy_from_slice(&model.initial);
            }
            update(&mut belief, &mut evidence, index, Seen::Before);
            beliefs.iter_mut().zip(&belief).for_each(|(of_state, &share)| of_state[row] = share as f32);
            update(&mut belief, &mut evidence, index, Seen::After);
            tallies.iter_mut().zip(&belief).for_each(|(tally, &share)| tally.add(measurements, row, share));
            advance(model, batch.actions[index], &belief, &mut evidence);
            belief.copy_from_slice(&evidence);
        }
    }
    Ok((beliefs, tallies))
}
