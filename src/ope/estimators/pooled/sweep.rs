//! Doubly robust scores for several rungs at once, in one pass through the steps.
//!
//! ψ = V₁ + Σ_t γ^(t−1) w_t δ_t, where w_t = μ_t [λ w_{t−1} + (1 − λ) E(w_{t−1} | x_t)], normalised to a mean of 1 at each step.

use crate::error::Result;
use crate::learning::regression::Gram;
use crate::numeric::vector::{add_outer, add_scaled, transposed_times};
use crate::ope::inference::{Scores, effective_units, extremes};
use crate::ope::input::{FittedValues, Place};
use crate::ope::nuisance::{LinearQ, MemoryLevel, Targeting};
use crate::ope::thresholds::LEAST_EPISODES;
use crate::runtime::Progress;
use std::array::from_fn;

/// The penalty of the regression of the weights, in rows for each feature.
const POOLING_PENALTY: f64 = 2.0;
/// That regression is fitted on about this many episodes.
const EPISODES_POOLED: usize = 4000;

#[derive(Clone)]
pub struct Rung {
    /// λ. None where no ratio is used, which is fitted Q evaluation.
    pub kept: Option<f64>,
    /// That of its Q, if that is linear.
    pub memory: Option<MemoryLevel>,
    pub scores: Scores,
    /// E w², on average over the steps: the paper's L2 coverage, on the summary.
    pub coverage: f64,
    /// How many equally weighted episodes the weights are worth, over all their steps.
    pub episodes: f64,
    /// Each row's weight, if rows are kept.
    pub weights: Option<Vec<f64>>,
    /// Whether it alone is the answer.
    pub is_chosen: bool,
}

impl Rung {
    /// Whether its weights leave enough episodes for its standard error to mean something.
    pub fn is_usable(&self) -> bool {
        self.episodes >= LEAST_EPISODES
    }
}

/// One step's mean weight before normalising, and its weighted mean error.
type Step<const N: usize> = ([f64; N], [f64; N]);

struct Sweep<'a, const N: usize> {
    targeting: &'a Targeting<'a>,
    kept: [Option<f64>; N],
    /// For each episode, its weight times its sampling weight; the part of its score so far; and its weights so far.
    weights: Vec<[f64; N]>,
    terms: Vec<[f64; N]>,
    shares: Vec<[f64; N]>,
    /// Σw and Σw² of the episodes that have ended, which keep their weights.
    ended: [[f64; N]; 2],
}

/// With `q`, weights are pooled over its features, and the scores include each episode's influence on it. Without, the
/// `values` must have been cross-fitted, and every λ must be 1.
pub fn sweep<const N: usize>(
    targeting: &Targeting,
    (values, q): (&FittedValues, Option<&LinearQ>),
    kept: [Option<f64>; N],
    progress: Progress,
) -> Result<[Rung; N]> {
    let (prepared, discount, episodes) =
        (targeting.prepared, targeting.discount, targeting.prepared.log.episodes());
    let first = |episode| prepared.sampling_weight(episode) * values.of_history[prepared.rows(episode).start];
    let start = (0..episodes).map(first).sum::<f64>() / episodes as f64;
    let mut all = Sweep {
        targeting,
        kept,
        weights: (0..episodes).map(|episode| [prepared.sampling_weight(episode); N]).collect(),
        terms: (0..episodes)
            .map(|episode| [first(episode) - prepared.sampling_weight(episode) * start; N])
            .collect(),
        shares: vec![[0.0; N]; episodes],
        ended: [[0.0; N]; 2],
    };
    let (mut estimates, mut coverage, mut errors) = ([start; N], [0.0; N], vec![0.0; episodes]);
    let (mut derivatives, mut steps) = (q.map_or(Vec::new(), |q| vec![q.derivative(); N]), Vec::new());
    let (mut scale, mut counted) = (1.0, 0.0);
    let mut by_row = prepared.keeps_rows.then(|| vec![[0.0; N]; prepared.log.rows()]);
    for step in 0..prepared.horizon {
        progress.part(0.0, 0.7).tick(step, prepared.horizon)?;
        let running: Vec<Place> = prepared.at_step(step).collect();
        let [before, after] = all.reweigh(&running, q, step);
        let means = all.normalize(&running);
        if let Some(by_row) = &mut by_row {
            running.iter().for_each(|&(episode, row)| by_row[row] = all.weights[episode]);
        }
        for (lane, derivative) in derivatives.iter_mut().enumerate() {
            let gaps = before.iter().zip(&after).skip(lane).step_by(N);
            let direct: Vec<f64> =
                gaps.map(|(before, after)| scale * (before - after / means[lane])).collect();
            q.inspect(|q| q.carry(step, &direct, derivative));
        }
        let step_errors: Vec<f64> =
            running.iter().map(|&place| values.error(prepared, discount, place)).collect();
        let (corrections, squares) = all.score(&running, &step_errors, scale);
        for (&(episode, row), error) in running.iter().zip(step_errors) {
            errors[episode] += scale * prepared.censoring_weight(row).min(1.0) * error;
        }
        add_scaled(&mut estimates, scale, &corrections);
        add_scaled(&mut coverage, scale, &squares);
        steps.push((means, corrections));
        (counted, scale) = (counted + scale, scale * discount);
    }
    all.finish(&steps);
    if let Some(q) = q {
        let add = &mut |episode: usize, lane: usize, moved| all.terms[episode][lane] += moved;
        q.influences(&derivatives, progress.part(0.7, 1.0), add)?;
    }
    let extremes = extremes(prepared, &errors);
    Ok(from_fn(|lane| {
        let terms = prepared.sum_by_unit(all.terms.iter().map(|terms| terms[lane] / episodes as f64));
        let shares = || all.shares.iter().map(|shares| shares[lane]);
        // Where no episode is left with any weight, the later steps are a guess.
        let is_whole = f64::from(steps.iter().all(|step| step.0[lane] < f64::MAX));
        let scores = Scores::new(estimates[lane], terms, is_whole * effective_units(prepared, shares()));
        Rung {
            kept: kept[lane],
            memory: None,
            is_chosen: false,
            weights: by_row.as_ref().map(|all| all.iter().map(|weights| weights[lane]).collect()),
            scores: scores.with_extremes(extremes, prepared.units),
            coverage: coverage[lane] / counted,
            episodes: is_whole * crate::numeric::effective_count(shares()),
        }
    }))
}

impl<const N: usize> Sweep<'_, N> {
    /// The slopes of E(w | x) at a step, by feature and then by lane.
    fn pooling(&self, running: &[Place], q: &LinearQ) -> Option<Vec<f64>> {
        let (prepared, width) = (self.targeting.prepared, q.regressors.width());
        let units = (prepared.units as f64 * EPISODES_POOLED as f64 / running.len() as f64) as usize;
        let (mut gram, mut sums, mut features) = (Gram::new(width), vec![0.0; width * N], vec![0.0; width]);
        for &(episode, row) in running.iter().filter(|place| prepared.unit(place.0) <= units) {
            q.regressors.write(row, &mut features);
            gram.add(prepared.sampling_weight(episode), &features);
            add_outer(&mut sums, 1.0, &features, &self.weights[episode]);
        }
        gram.solve(POOLING_PENALTY * width as f64, &sums)
    }

    /// Moves the weights on to a step. Returns Σ w_{t−1} e and Σ w_t φ, by feature and then by lane, from the episodes that
    /// Q was fitted on.
    fn reweigh(&mut self, running: &[Place], q: Option<&LinearQ>, step: usize) -> [Vec<f64>; 2] {
        let prepared = self.targeting.prepared;
        let pools = step > 0 && self.kept.iter().any(|kept| kept.is_some_and(|kept| kept < 1.0));
        let slopes = q.filter(|_| pools).and_then(|q| self.pooling(running, q));
        let mut features = q.map(|q| (q, q.row_features()));
        let [mut before, mut after] = [(); 2].map(|()| vec![0.0; N * q.map_or(0, LinearQ::size)]);
        for &(episode, row) in running {
            let weights = &mut self.weights[episode];
            let mut pooled = *weights;
            let count = q.map_or(0.0, |q| q.stands_for(episode));
            if let Some((q, features)) = &mut features {
                if count > 0.0 {
                    q.write(row, features);
                    add_outer(&mut before, count, &features.expected, weights);
                } else if slopes.is_some() {
                    q.regressors.write(row, &mut features.taken);
                }
                if let Some(slopes) = &slopes {
                    transposed_times(slopes, &features.taken, &mut pooled);
                    pooled = pooled.map(|weight| prepared.sampling_weight(episode) * weight.max(0.0));
                }
            }
            for ((weight, pooled), kept) in weights.iter_mut().zip(pooled).zip(self.kept) {
                let ratio = self.targeting.ratios[row];
                *weight = prepared.censoring_weight(row)
                    * kept.map_or(*weight, |kept| ratio * (kept * *weight + (1.0 - kept) * pooled));
            }
            if let Some((_, features)) = features.as_ref().filter(|_| count > 0.0) {
                add_outer(&mut after, count, &features.taken, weights);
            }
        }
        [before, after]
    }

    /// Divides the weights by their mean, and returns that; or the largest number, if they have none.
    fn normalize(&mut self, running: &[Place]) -> [f64; N] {
        let mut sums = self.ended[0];
        running.iter().for_each(|place| add_scaled(&mut sums, 1.0, &self.weights[place.0]));
        let means = sums.map(|sum| Some(sum / self.weights.len() as f64).filter(|mean| mean.is_normal()));
        let means = means.map(|mean| mean.unwrap_or(f64::MAX));
        let divided = |weights: [f64; N]| from_fn(|lane| weights[lane].min(f64::MAX) / means[lane]);
        running.iter().for_each(|place| self.weights[place.0] = divided(self.weights[place.0]));
        self.ended = [divided(self.ended[0]), divided(divided(self.ended[1]))];
        means
    }

    /// Adds a step's errors to the scores. Returns their weighted mean, and E w².
    fn score(&mut self, running: &[Place], errors: &[f64], scale: f64) -> ([f64; N], [f64; N]) {
        let (prepared, count) = (self.targeting.prepared, self.weights.len() as f64);
        let (mut means, mut squares) = ([0.0; N], self.ended[1]);
        for (place, error) in running.iter().zip(errors) {
            add_scaled(&mut means, error / count, &self.weights[place.0]);
        }
        for (&(episode, row), error) in running.iter().zip(errors) {
            let has_ended = f64::from(prepared.is_last((episode, row)));
            for (lane, weight) in self.weights[episode].into_iter().enumerate() {
                // A heavy episode pulls the mean towards itself, which hides its own error.
                let leverage = (1.0 - weight / count).max(0.05);
                self.terms[episode][lane] += scale * weight * (error - means[lane]) / leverage.sqrt();
                self.shares[episode][lane] += scale * weight;
                squares[lane] += weight * weight;
                self.ended[0][lane] += has_ended * weight;
                self.ended[1][lane] += has_ended * weight * weight;
            }
        }
        (means, squares.map(|sum| sum / count))
    }

    /// Adds the steps after each episode's end, at which its error is 0.
    fn finish(&mut self, steps: &[Step<N>]) {
        let (prepared, discount) = (self.targeting.prepared, self.targeting.discount);
        // From each step on, Σγ^t (mean error, 1) for each unit of weight that an episode ends with.
        let mut later = vec![[[0.0; 2]; N]; steps.len() + 1];
        for (step, (means, errors)) in steps.iter().enumerate().rev() {
            let scale = libm::pow(discount, step as f64);
            later[step] = from_fn(|lane| {
                let [error, share] = later[step + 1][lane];
                [scale * errors[lane] + error, scale + share]
                    .map(|sum| (sum / means[lane]).clamp(-1e200, 1e200))
            });
        }
        for (episode, weights) in self.weights.iter().enumerate() {
            for (lane, [error, share]) in later[prepared.rows(episode).len()].into_iter().enumerate() {
                self.terms[episode][lane] -= weights[lane] * error;
                self.shares[episode][lane] += weights[lane] * share;
            }
        }
    }
}
