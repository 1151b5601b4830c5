//! Fits a model from several starts, and chooses its number of states on held-out episodes.

use super::em::{Training, log_likelihoods};
use super::measurements::Measurements;
use super::parameters::Parameters;
use crate::error::Result;
use crate::log::Log;
use crate::numeric::{Rng, Sample};
use crate::quantity::Quantity;
use crate::runtime::Progress;
use std::ops::Range;

/// One episode in this many is held out.
pub const FOLD: usize = 5;
/// The search ends after this many sizes in a row bring no gain.
pub const PATIENCE: usize = 2;
/// A further state must raise the held-out log-likelihood by two standard errors, and by this much: a Bayes factor of 150.
const LEAST_GAIN: f64 = 5.0;
/// Only the first steps of a longer episode are fitted.
const LONGEST_SEQUENCE: usize = 1_000;

/// How hard to try.
pub struct Effort {
    pub most_states: usize,
    /// The number of starts, and the rounds of EM after which one of them is chosen.
    pub starts: (usize, usize),
    /// The most rounds for that one, and the change in a probability under which it has converged.
    pub rounds: (usize, f64),
    /// The rows that the search sees, and that the chosen model is then refitted on.
    pub rows: [usize; 2],
}

pub struct Fitted<'a> {
    pub model: Parameters,
    /// What it was last fitted on.
    pub training: Training<'a>,
    /// For 1, 2, … states, the log-likelihood of a held-out row. Empty if the number was not chosen.
    pub held_out: Vec<Quantity>,
}

/// A log's episodes in a random order.
pub fn shuffled(log: &Log, rng: &mut Rng) -> Vec<Range<usize>> {
    let mut spans: Vec<_> =
        log.spans().map(|rows| rows.start..rows.end.min(rows.start + LONGEST_SEQUENCE)).collect();
    rng.shuffle(&mut spans);
    spans
}

/// As many of the episodes as hold about this many rows, and enough to hold some out.
pub fn first_rows(episodes: &[Range<usize>], rows: usize) -> &[Range<usize>] {
    let mut total = 0;
    let fitting = episodes.iter().take_while(|span| {
        total += span.len();
        total <= rows
    });
    &episodes[..fitting.count().max(2 * FOLD).min(episodes.len())]
}

impl Effort {
    /// With too few episodes to hold any out, there is one state unless their number is given.
    pub fn fit<'a>(
        &self,
        (measurements, episodes): (&'a Measurements<'a>, &[Range<usize>]),
        states: Option<usize>,
        rng: &mut Rng,
        progress: Progress,
    ) -> Result<Fitted<'a>> {
        let (sample, part) = (first_rows(episodes, self.rows[0]), progress.part(0.0, 0.8));
        let (model, held_out) = match states.or((sample.len() < FOLD).then_some(1)) {
            Some(states) => {
                let training = Training::new(measurements, sample.to_vec());
                (self.best_start(&training, states, rng, part)?, Vec::new())
            }
            None => self.choose_states(measurements, sample, rng, part)?,
        };
        let training = Training::new(measurements, first_rows(episodes, self.rows[1]).to_vec());
        let model =
            training.improve(model, (self.rounds.0 / 4 + 10, self.rounds.1), progress.part(0.8, 1.0))?;
        Ok(Fitted { model, training, held_out })
    }

    fn choose_states(
        &self,
        measurements: &Measurements,
        sample: &[Range<usize>],
        rng: &mut Rng,
        progress: Progress,
    ) -> Result<(Parameters, Vec<Quantity>)> {
        let (held_out, rest) = sample.split_at(sample.len() / FOLD);
        let (held_out, training) =
            (measurements.batch(held_out.to_vec()), Training::new(measurements, rest.to_vec()));
        let mut attempt = |states: usize| {
            // The number of sizes is not known in advance, so each takes a share of the progress that is left.
            let [from, to] =
                [states - 1, states].map(|done| 1.0 - libm::pow(0.7, done.saturating_sub(1) as f64));
            let model = self.best_start(&training, states, rng, progress.part(from, to))?;
            Result::Ok((log_likelihoods(&model, &held_out), model))
        };
        let by_row = |scores: &[f64]| Quantity::estimate(scores.iter().sum::<f64>() / held_out.rows() as f64);
        let mut best = attempt(1)?;
        let mut tried = vec![by_row(&best.0)];
        while tried.len() < self.most_states.min(best.1.states + PATIENCE) {
            let next = attempt(tried.len() + 1)?;
            tried.push(by_row(&next.0));
            let gains: Vec<f64> = next.0.iter().zip(&best.0).map(|(new, old)| new - old).collect();
            let (gain, count) = (Sample::new(&gains), gains.len() as f64);
            if count * gain.mean > (2.0 * count * gain.standard_error()).max(LEAST_GAIN) {
                best = next;
            }
        }
        Ok((best.1, tried))
    }

    fn best_start(
        &self,
        training: &Training,
        states: usize,
        rng: &mut Rng,
        progress: Progress,
    ) -> Result<Parameters> {
        let (count, rounds) = self.starts;
        let mut attempt = |index: usize| {
            let start = training.start(states, &training.signal(index, rng));
            let part = progress.part(0.0, 0.4).share(index, count);
            let model = training.improve(start, (rounds, self.rounds.1), part)?;
            Result::Ok((training.log_likelihood(&model), model))
        };
        let mut best = attempt(0)?;
        for index in (1..count).filter(|_| states > 1) {
            let other = attempt(index)?;
            if other.0 > best.0 {
                best = other;
            }
        }
        training.improve(best.1, self.rounds, progress.part(0.4, 1.0))
    }
}
