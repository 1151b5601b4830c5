//! Fitted Q evaluation with a Q that is linear in a summary of the history, and each episode's influence on it.
//!
//! With φ for a row's features and action, and e′ for the next row's under the target, the weights at step t are
//! w_t = G⁻¹ Σ φ (r + γ e′·w_{t+1}). In long episodes all steps are pooled but the last, whose reward may be a final payment.

use super::memory::Design;
use super::summary::SHORT_EPISODES;
use super::targeting::Targeting;
use crate::error::Result;
use crate::learning::features::{Regressors, by_frequency};
use crate::learning::regression::Gram;
use crate::limits::MOMENTS;
use crate::numeric::vector::{add_outer, add_scaled, dot, times, transposed_times};
use crate::ope::input::{FittedValues, needs};
use crate::runtime::{Progress, each_in_parallel};

/// With more weights than this, or than a tenth of the rows, the actions differ only in their intercepts.
const MOST_WEIGHTS: usize = 300;
/// A large log is fitted on a sample that takes about this many multiplications, or else on this many rows.
const WORK: f64 = 1.5e9;
const FEWEST_ROWS: f64 = 50_000.0;
const ROWS_AT_ONCE: usize = 50_000;
/// For the influences, the pooled steps are taken in this many blocks.
const BLOCKS: usize = 6;

/// The sums of the pooled steps, or of one.
struct Stage {
    rows: f64,
    gram: Gram,
    /// (G + λI)⁻¹.
    inverse: Vec<f64>,
    rewards: Vec<f64>,
    /// Σ φ e′ᵀ.
    successors: Vec<f64>,
}

pub struct LinearQ<'a> {
    pub targeting: &'a Targeting<'a>,
    pub regressors: Regressors<'a>,
    /// How many of the first features have a slope for each of `actions`. The commonest action has none of its own.
    by_action: usize,
    actions: Vec<usize>,
    /// It is fitted on the units before this one.
    units: usize,
    stages: Vec<Stage>,
    /// For each step, and then zeros.
    weights: Vec<Vec<f64>>,
}

/// One row's features, with its own action and under the target.
pub struct RowFeatures {
    pub taken: Vec<f64>,
    pub expected: Vec<f64>,
    probabilities: Vec<f64>,
}

/// Follows the derivative of one estimate with respect to Q forward through the steps.
#[derive(Clone)]
pub struct Derivative {
    carried: Vec<f64>,
    /// For each block of steps, the derivative with respect to Σ φ (r + γ e′·w).
    by_block: Vec<Vec<f64>>,
}

impl<'a> LinearQ<'a> {
    pub fn fit(
        targeting: &'a Targeting<'a>,
        Design { regressors, by_action, .. }: Design<'a>,
        progress: Progress,
    ) -> Result<Self> {
        let (prepared, width) = (targeting.prepared, regressors.width());
        let common = by_frequency(&prepared.log.action).into_iter().skip(1).map(|action| action.0 as usize);
        let actions: Vec<usize> = common.filter(|_| targeting.by_action).collect();
        let is_small = width + actions.len() * by_action <= MOST_WEIGHTS.min(prepared.log.rows() / 10);
        let by_action = if is_small { by_action } else { 1 };
        let size = width + actions.len() * by_action;
        MOMENTS.check(size as u64 * (size * 8).max(prepared.horizon) as u64)?;
        let share = (WORK / (size * size) as f64).max(FEWEST_ROWS) / prepared.log.rows() as f64;
        let units = ((share * prepared.units as f64) as usize).max(100);
        let mut q = Self {
            targeting,
            regressors,
            by_action,
            actions,
            units,
            stages: Vec::new(),
            weights: Vec::new(),
        };
        let stage = |_| Stage {
            rows: 0.0,
            gram: Gram::new(size),
            inverse: Vec::new(),
            rewards: vec![0.0; size],
            successors: vec![0.0; size * size],
        };
        let mut stages: Vec<Stage> = (0..=q.stage(prepared.horizon - 1)).map(stage).collect();
        q.walk(progress, &mut |_, step, weight, reward, taken, next| {
            let stage = &mut stages[q.stage(step)];
            stage.rows += weight;
            stage.gram.add(weight, taken);
            add_scaled(&mut stage.rewards, weight * reward, taken);
            add_outer(&mut stage.successors, weight, taken, next);
        })?;
        let unstable = || needs("a regression that stays finite. Use fewer covariates, or a discount");
        for stage in &mut stages {
            // A penalty that grows with the number of weights for each row, and fades as the data grows.
            let penalty = ((size * width) as f64 / stage.rows.max(1.0)).max(1e-3);
            stage.inverse = stage.gram.inverse(penalty).ok_or_else(unstable)?;
        }
        let mut weights = vec![vec![0.0; size]; prepared.horizon + 1];
        for step in (0..prepared.horizon).rev() {
            let stage = &stages[q.stage(step)];
            let mut sums = stage.rewards.clone();
            add_scaled(&mut sums, targeting.discount, &times(&stage.successors, &weights[step + 1]));
            weights[step] = times(&stage.inverse, &sums);
        }
        if !weights[0].iter().all(|weight| weight.abs() < 1e150) {
            return Err(unstable());
        }
        (q.stages, q.weights) = (stages, weights);
        Ok(q)
    }

    pub fn size(&self) -> usize {
        self.regressors.width() + self.actions.len() * self.by_action
    }

    fn stage(&self, step: usize) -> usize {
        let horizon = self.targeting.prepared.horizon;
        if horizon <= SHORT_EPISODES { step } else { usize::from(step + 1 == horizon) }
    }

    /// How many of the log's episodes this one stands for in the fit. It is 0 outside the sample.
    pub fn stands_for(&self, episode: usize) -> f64 {
        let prepared = self.targeting.prepared;
        f64::from(prepared.unit(episode) < self.units) * (prepared.units as f64 / self.units as f64).max(1.0)
    }

    /// The last step is a block of its own.
    fn block(&self, step: usize) -> usize {
        let pooled = self.targeting.prepared.horizon - 1;
        if pooled <= BLOCKS { step } else { step * BLOCKS / pooled }
    }

    pub fn row_features(&self) -> RowFeatures {
        let probabilities = vec![0.0; self.targeting.prepared.log.actions().len()];
        RowFeatures { taken: vec![0.0; self.size()], expected: vec![0.0; self.size()], probabilities }
    }

    pub fn write(&self, row: usize, out: &mut RowFeatures) {
        let width = self.regressors.width();
        self.regressors.write(row, &mut out.taken[..width]);
        out.expected[..width].copy_from_slice(&out.taken[..width]);
        let Some(target) = self.targeting.target.filter(|_| self.targeting.by_action) else { return };
        target.distribution(row, &mut out.probabilities);
        for (block, &action) in self.actions.iter().enumerate() {
            let (first, is_taken) =
                (width + block * self.by_action, target.log.action[row] as usize == action);
            for index in 0..self.by_action {
                out.taken[first + index] = f64::from(is_taken) * out.taken[index];
                out.expected[first + index] = out.probabilities[action] * out.taken[index];
            }
        }
    }

    /// Visits each fitted row's episode, step, weight, reward, φ and e′.
    fn walk(&self, progress: Progress, visit: &mut Visitor) -> Result<()> {
        let Targeting { prepared, ratios, by_action, .. } = self.targeting;
        let (mut features, mut next) = (self.row_features(), vec![0.0; self.size()]);
        for episode in (0..prepared.log.episodes()).filter(|&episode| prepared.unit(episode) < self.units) {
            progress.tick(episode, prepared.log.episodes())?;
            next.fill(0.0);
            for (step, row) in prepared.rows(episode).enumerate().rev() {
                self.write(row, &mut features);
                // A V can't tell the actions apart, so the ratios must turn the logger's into the target's.
                let ratio = if *by_action { 1.0 } else { ratios[row] };
                let weight = prepared.sampling_weight(episode) * prepared.censoring_weight(row) * ratio;
                if weight > 0.0 {
                    visit(episode, step, weight, prepared.log.reward[row], &features.taken, &next);
                }
                std::mem::swap(&mut features.expected, &mut next);
            }
        }
        Ok(())
    }

    pub fn values(&self) -> FittedValues {
        let log = self.targeting.prepared.log;
        let mut fitted = FittedValues::zeros(log.rows());
        let parts = fitted.of_action.chunks_mut(ROWS_AT_ONCE).zip(fitted.of_history.chunks_mut(ROWS_AT_ONCE));
        each_in_parallel((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, (of_action, of_history))| {
            let (mut features, mut episode) =
                (self.row_features(), log.starts.partition_point(|&start| start as usize <= first) - 1);
            for (row, (of_action, of_history)) in (first..).zip(of_action.iter_mut().zip(of_history)) {
                episode += usize::from(row == log.span(episode).end);
                let weights = &self.weights[row - log.span(episode).start];
                self.write(row, &mut features);
                (*of_action, *of_history) = (dot(&features.taken, weights), dot(&features.expected, weights));
            }
        });
        fitted
    }

    pub fn derivative(&self) -> Derivative {
        let blocks = self.block(self.targeting.prepared.horizon - 1) + 1;
        Derivative { carried: vec![0.0; self.size()], by_block: vec![vec![0.0; self.size()]; blocks] }
    }

    /// Call it for each step in turn. `direct` is the derivative with respect to that step's weights, the others being fixed.
    pub fn carry(&self, step: usize, direct: &[f64], derivative: &mut Derivative) {
        let stage = &self.stages[self.stage(step)];
        add_scaled(&mut derivative.carried, 1.0, direct);
        let solved = times(&stage.inverse, &derivative.carried);
        add_scaled(&mut derivative.by_block[self.block(step)], 1.0, &solved);
        transposed_times(&stage.successors, &solved, &mut derivative.carried);
        derivative.carried.iter_mut().for_each(|part| *part *= self.targeting.discount);
    }

    /// Gives `add` each episode, an estimate's index, and a part of how far that episode moved it through Q.
    pub fn influences(
        &self,
        derivatives: &[Derivative],
        progress: Progress,
        add: &mut dyn FnMut(usize, usize, f64),
    ) -> Result<()> {
        let (horizon, size) = (self.targeting.prepared.horizon, self.size());
        // For each block: its stage, its number of steps, and the sums of their weights and of the next steps'.
        let mut blocks = vec![(0, 0.0, vec![0.0; size], vec![0.0; size]); self.block(horizon - 1) + 1];
        for step in 0..horizon {
            let (stage, steps, now, later) = &mut blocks[self.block(step)];
            (*stage, *steps) = (self.stage(step), *steps + 1.0);
            add_scaled(now, 1.0, &self.weights[step]);
            add_scaled(later, self.targeting.discount, &self.weights[step + 1]);
        }
        let (mut sums, mut current) = (vec![vec![0.0; size]; blocks.len()], 0);
        let mut flush = |episode: usize, sums: &mut [Vec<f64>]| {
            for (index, derivative) in derivatives.iter().enumerate() {
                add(episode, index, sums.iter().zip(&derivative.by_block).map(|(a, b)| dot(a, b)).sum());
            }
            sums.iter_mut().for_each(|sums| sums.fill(0.0));
        };
        // Residuals are smaller than errors, by the weights that were fitted to them.
        let inflation = |stage: &Stage| (1.0 - (size as f64 / stage.rows).min(0.5)).sqrt().recip();
        let inflation: Vec<f64> = self.stages.iter().map(inflation).collect();
        self.walk(progress, &mut |episode, step, weight, reward, taken, next| {
            if episode != current {
                flush(std::mem::replace(&mut current, episode), &mut sums);
            }
            let own = blocks.iter().zip(&mut sums).filter(|(block, _)| block.0 == self.stage(step));
            for ((stage, steps, now, later), sums) in own {
                let error = reward + (dot(next, later) - dot(taken, now)) / steps;
                add_scaled(sums, weight * inflation[*stage] * error, taken);
            }
        })?;
        flush(current, &mut sums);
        Ok(())
    }

    /// How far the target's mean state lies from the log's, in standard deviations: Mahalanobis's distance, on the first
    /// `features`.
    pub fn shift(&self, features: usize) -> f64 {
        let (prepared, rows) =
            (self.targeting.prepared, self.stages.iter().map(|stage| stage.rows).sum::<f64>());
        let (mut row, mut derivative) = (self.row_features(), self.derivative());
        for (episode, first) in prepared.at_step(0).filter(|place| self.stands_for(place.0) > 0.0) {
            self.write(first, &mut row);
            add_scaled(&mut derivative.carried, prepared.sampling_weight(episode), &row.expected);
        }
        let mut mean = vec![0.0; features];
        for step in 0..prepared.horizon {
            add_scaled(&mut mean, 1.0, &derivative.carried);
            self.carry(step, &[], &mut derivative);
        }
        let gram = Gram::leading(self.stages.iter().map(|stage| &stage.gram), features);
        let Some(inverse) = gram.inverse(1e-3 * rows) else { return 0.0 };
        let square = rows * dot(&mean, &times(&inverse, &mean)) / (mean[0] * mean[0]);
        (square - 1.0).max(0.0).sqrt()
    }
}

type Visitor<'v> = dyn FnMut(usize, usize, f64, f64, &[f64], &[f64]) + 'v;
