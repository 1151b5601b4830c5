//! Fitted Q evaluation with a Q that is linear in features ⊗ action.
//!
//! With x for a row's features and action, and e′ for the next row's features under the policy, the weights at step h are
//! w_h = β + γ G⁻¹ (Σ x e′ᵀ) w_{h+1}, where β regresses the reward. Long episodes pool their steps, and stages don't.

use super::fitted_values::FittedValues;
use super::needs::needs;
use super::prepared_log::PreparedLog;
use crate::error::Result;
use crate::learning::features::Regressors;
use crate::learning::{Gram, Ridge};
use crate::limits::{MOMENTS, WEIGHTS};
use crate::numeric::vector::{add_outer, add_scaled, dot, times, transposed_times};
use crate::runtime::Progress;

/// The most multiplications in one fit, which is about half a minute.
const MOST_WORK: f64 = 3e10;

/// What to fit Q for.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub prepared: &'a PreparedLog<'a>,
    pub regressors: &'a Regressors<'a>,
    /// Writes the policy's probability of each of the log's actions at a row.
    pub policy: &'a dyn Fn(usize, &mut [f64]),
    pub discount: f64,
}

/// The regressions of one stage, or of all steps.
struct Stage {
    /// On all rows, and on those whose successor is known.
    all: Ridge,
    onward: Ridge,
    rewards: Vec<f64>,
    /// Σ x e′ᵀ. Empty if nothing follows.
    successors: Vec<f64>,
}

pub struct LinearQ<'a> {
    question: Question<'a>,
    stages: Vec<Stage>,
    /// For each step.
    weights: Vec<Vec<f64>>,
}

/// One row, as a regression sees it.
struct Transition<'t> {
    row: usize,
    step: usize,
    stage: usize,
    action: usize,
    features: &'t [f64],
    /// The row's features under the policy.
    expected: &'t [f64],
    /// The next row's. They are 0 after an episode's own end, and unknown where the log cuts it off.
    next: Option<&'t [f64]>,
}

impl Question<'_> {
    fn size(&self) -> usize {
        self.prepared.log.actions().len() * self.regressors.width()
    }

    fn looks_ahead(&self) -> bool {
        self.prepared.horizon > 1 && self.discount > 0.0
    }

    pub fn check_size(&self) -> Result<()> {
        let (size, width, prepared) = (self.size() as u64, self.regressors.width() as u64, self.prepared);
        MOMENTS.check(size * (width * 8).max(prepared.horizon as u64))?;
        let ahead = if self.looks_ahead() { WEIGHTS.check(size)? as f64 } else { 0.0 };
        let work = prepared.log.rows() as f64 * width as f64 * (ahead + width as f64)
            + prepared.horizon as f64 * ahead * ahead;
        if work > MOST_WORK {
            Err(needs("too much work to fit. Use fewer covariates or fewer rows"))
        } else {
            Ok(())
        }
    }

    /// Visits the rows of the episodes that are `included`, each from its last row to its first.
    fn walk(
        &self,
        included: &dyn Fn(usize) -> bool,
        progress: Progress,
        visit: &mut dyn FnMut(usize, Transition),
    ) -> Result<()> {
        let (prepared, log, last_stage) = (self.prepared, self.prepared.log, self.prepared.stages() - 1);
        let (mut features, mut probabilities) =
            (vec![0.0; self.regressors.width()], vec![0.0; log.actions().len()]);
        let [mut expected, mut next] = [(); 2].map(|()| vec![0.0; self.size()]);
        for (episode, rows) in log.spans().enumerate() {
            progress.tick(episode, log.episodes())?;
            if !included(episode) {
                continue;
            }
            next.fill(0.0);
            for (step, row) in rows.clone().enumerate().rev() {
                self.regressors.write(row, &mut features);
                (self.policy)(row, &mut probabilities);
                expected.fill(0.0);
                add_outer(&mut expected, 1.0, &probabilities, &features);
                // An end at the horizon says nothing of how often episodes end.
                let is_known = row + 1 < rows.end || (log.terminated[episode] && step + 1 < prepared.horizon);
                let (stage, action) = (step.min(last_stage), log.action[row] as usize);
                let known = (is_known && self.looks_ahead()).then_some(&next[..]);
                visit(
                    episode,
                    Transition {
                        row,
                        step,
                        stage,
                        action,
                        features: &features,
                        expected: &expected,
                        next: known,
                    },
                );
                std::mem::swap(&mut expected, &mut next);
            }
        }
        Ok(())
    }

    /// Q and V at each row, fitted on the folds that the row is not in.
    pub fn cross_fit(self) -> Result<FittedValues> {
        let (prepared, folds) = (self.prepared, self.prepared.regression_folds());
        prepared.require_folds()?;
        let mut fitted = FittedValues::zeros(prepared.log.rows());
        for fold in 0..folds {
            let is_in = |episode| prepared.fold_of(episode, folds) == fold;
            LinearQ::new(self, &|episode| !is_in(episode), Progress::none())?.predict(&is_in, &mut fitted)?;
        }
        Ok(fitted)
    }
}

impl<'a> LinearQ<'a> {
    pub fn new(question: Question<'a>, included: &dyn Fn(usize) -> bool, progress: Progress) -> Result<Self> {
        question.check_size()?;
        let (prepared, width, size) = (question.prepared, question.regressors.width(), question.size());
        let (actions, count) = (size / width, prepared.stages());
        let successors = vec![0.0; if question.looks_ahead() { size * size } else { 0 }];
        let mut sums =
            vec![(0, [(); 2].map(|()| Gram::new(actions, width)), vec![0.0; size], successors); count];
        question.walk(included, progress, &mut |_,
                                                 Transition {
                                                     row, stage, action, features, next, ..
                                                 }| {
            let (rows, [last, onward], rewards, successors) = &mut sums[stage];
            let weight = prepared.transition_weight(row);
            *rows += 1;
            add_scaled(&mut rewards[action * width..], weight * prepared.log.reward[row], features);
            match next {
                Some(next) => {
                    onward.add(action, weight, features);
                    add_outer(&mut successors[action * width * size..], weight, features, next);
                }
                None => last.add(action, weight, features),
            }
        })?;
        let stages = sums.into_iter().map(|(rows, [last, onward], rewards, successors)| {
            let penalty = Ridge::penalty(actions, width, rows.max(1));
            let all = Ridge::new(&last.plus(&onward), penalty)?;
            Some(Stage {
                rewards: all.solve(&rewards),
                all,
                onward: Ridge::new(&onward, penalty)?,
                successors,
            })
        });
        let unstable = || needs("a regression that stays finite. Use fewer covariates, or a discount");
        let stages: Vec<Stage> = stages.collect::<Option<_>>().ok_or_else(unstable)?;
        let mut weights = vec![vec![0.0; size]; prepared.horizon + 1];
        for step in (0..prepared.horizon).rev() {
            let stage = &stages[step.min(count - 1)];
            weights[step].clone_from(&stage.rewards);
            if question.looks_ahead() {
                let later = stage.onward.solve(&times(&stage.successors, &weights[step + 1]));
                add_scaled(&mut weights[step], question.discount, &later);
            }
        }
        let is_finite = weights[0].iter().all(|weight| weight.is_finite());
        is_finite.then_some(Self { question, stages, weights }).ok_or_else(unstable)
    }

    /// Writes Q of the logged action, and V, at the rows of these episodes.
    pub fn predict(&self, included: &dyn Fn(usize) -> bool, fitted: &mut FittedValues) -> Result<()> {
        self.question.walk(
            included,
            Progress::none(),
            &mut |_, Transition { row, step, action, features, expected, .. }| {
                fitted.of_action[row] = dot(features, &self.weights[step][action * features.len()..]);
                fitted.of_history[row] = dot(expected, &self.weights[step]);
            },
        )
    }

    /// For each episode, the estimate plus the episode's influence on it, through its first row and through every
    /// regression. Their mean is the estimate, and resampling them is the bootstrap of the whole fit, to first order.
    /// It must have been fitted on all episodes.
    pub fn influences(&self, progress: Progress) -> Result<Vec<f64>> {
        let (prepared, width, size) =
            (self.question.prepared, self.question.regressors.width(), self.question.size());
        let episodes = prepared.log.episodes();
        let (mut first_values, mut start) = (vec![0.0; episodes], vec![0.0; size]);
        let (mut features, mut probabilities) = (vec![0.0; width], vec![0.0; size / width]);
        for (value, rows) in first_values.iter_mut().zip(prepared.log.spans()) {
            self.question.regressors.write(rows.start, &mut features);
            (self.question.policy)(rows.start, &mut probabilities);
            *value = dot(&probabilities, &times(&self.weights[0], &features));
            add_outer(&mut start, 1.0, &probabilities, &features);
        }
        let (sensitivities, mut influences, mut projected) =
            (self.sensitivities(start), vec![0.0; episodes], vec![0.0; size]);
        self.question.walk(
            &|_| true,
            progress,
            &mut |episode, Transition { row, stage, action, features, next, .. }| {
                let (Sensitivity { to_rewards, to_next, to_fitted }, first) =
                    (&sensitivities[stage], action * width);
                let error = prepared.log.reward[row] - dot(features, &self.stages[stage].rewards[first..]);
                let mut influence = dot(features, &to_rewards[first..]) * error;
                if let Some(next) = next {
                    transposed_times(&to_next[first * size..], features, &mut projected);
                    influence += dot(&projected, next);
                    transposed_times(&to_fitted[first * width..], features, &mut projected[..width]);
                    influence -= dot(&projected, features);
                }
                influences[episode] += prepared.transition_weight(row) * influence;
            },
        )?;
        // The penalty leaves them a small mean, which is no part of the estimate.
        let mean = influences.iter().sum::<f64>() / episodes as f64;
        Ok(first_values.iter().zip(influences).map(|(value, influence)| value + influence - mean).collect())
    }

    /// Pushes the sum of the first rows' expected features forward through the fitted transitions.
    fn sensitivities(&self, mut occupancy: Vec<f64>) -> Vec<Sensitivity> {
        let (width, size) = (self.question.regressors.width(), self.question.size());
        let zeros = |stage: &Stage| Sensitivity {
            to_rewards: vec![0.0; size],
            to_next: vec![0.0; stage.successors.len()],
            to_fitted: vec![0.0; size * width],
        };
        let mut all: Vec<Sensitivity> = self.stages.iter().map(zeros).collect();
        for (step, weights) in self.weights.windows(2).enumerate() {
            let index = step.min(self.stages.len() - 1);
            let (stage, sums, discount) = (&self.stages[index], &mut all[index], self.question.discount);
            add_scaled(&mut sums.to_rewards, 1.0, &stage.all.solve(&occupancy));
            if !self.question.looks_ahead() {
                break;
            }
            let (ratio, mut later) = (stage.onward.solve(&occupancy), weights[0].clone());
            add_scaled(&mut later, -1.0, &stage.rewards);
            add_outer(&mut sums.to_next, discount, &ratio, &weights[1]);
            for ((block, ratio), later) in sums
                .to_fitted
                .chunks_exact_mut(width * width)
                .zip(ratio.chunks_exact(width))
                .zip(later.chunks_exact(width))
            {
                add_outer(block, 1.0, ratio, later);
            }
            transposed_times(&stage.successors, &ratio, &mut occupancy);
            occupancy.iter_mut().for_each(|part| *part *= discount);
        }
        all
    }
}

/// How the estimate moves with one row of a stage: by (x·to_rewards)(r − x·β) + xᵀ to_next e′ − xᵀ to_fitted x.
struct Sensitivity {
    to_rewards: Vec<f64>,
    to_next: Vec<f64>,
    /// A square block for each action.
    to_fitted: Vec<f64>,
}
