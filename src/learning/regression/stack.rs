//! Stacking (Wolpert; Breiman): one prediction from several, with the weights that do best on held-out rows.

use super::examples::Examples;
use super::loss::{Loss, Problem, log_odds};
use super::tree::Binned;
use super::trees::Trees;
use crate::error::Result;
use crate::numeric::vector::{add_outer, add_scaled, dot};
use crate::numeric::{Rng, standard_score};
use crate::runtime::{Progress, each_in_parallel, in_parallel};

/// A weight above 1 recalibrates a learner that was shrunk too far.
const LARGEST_WEIGHT: f64 = 2.0;

/// Whether some held-out gains add up to more than chance would make them.
pub fn is_signal(gains: impl Iterator<Item = f64>) -> bool {
    standard_score(&gains.collect::<Vec<_>>()) > 3.0
}

/// What a smooth learner predicts for every example, as it was fitted without one fold, or else without the example's own.
pub type Predictions<'a> = &'a (dyn Fn(usize, Option<usize>) -> Vec<f64> + Sync);

pub struct Stack {
    /// Of a constant, each smooth learner, and each set of trees.
    weights: Vec<f64>,
    /// Each with the smooth learner that it adds to, if any.
    trees: Vec<(Trees, Option<usize>)>,
}

impl Stack {
    /// Blends so many smooth `learners`. Given `columns`, trees are grown on those too: alone, and on what the best smooth
    /// learner leaves. Also returns the held-out predictions of the best blend.
    pub fn fit(
        examples: &Examples,
        problem: Problem,
        (learners, predictions): (usize, Predictions),
        columns: Option<&[Binned]>,
        mut rng: Rng,
        progress: Progress,
    ) -> Result<(Self, Vec<f64>)> {
        let Problem { outcomes, weights, loss } = problem;
        let mean = dot(outcomes, weights) / weights.iter().sum::<f64>();
        let constant = if loss == Loss::Logistic { log_odds(mean) } else { mean };
        let mut smooth = each_in_parallel(0..learners, |learner| predictions(learner, None));
        let errors = smooth.iter().map(|scores| problem.total(scores)).enumerate();
        let best = errors.min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        let bases = std::iter::once(None).chain(best.map(Some)).filter(|_| columns.is_some());
        let grown = in_parallel(bases.map(|base| (base, rng.fork())), progress, |(base, rng), progress| {
            // Trees that mended one fold's smooth fit would add its noise to another's, so each fold starts from its own.
            let start = |fold| {
                base.map_or_else(|| vec![constant; outcomes.len()], |base| predictions(base, Some(fold)))
            };
            let of_base = base.map(|base| Binned::new(&smooth[base]));
            let columns: Vec<&Binned> = columns.into_iter().flatten().chain(&of_base).collect();
            let (grown, mut scores) = Trees::fit(examples, &columns, problem, &start, rng, progress)?;
            scores.iter_mut().filter(|_| base.is_none()).for_each(|score| *score -= constant);
            Ok(((grown, base), scores))
        })?;
        let (trees, added): (Vec<_>, Vec<_>) = grown.into_iter().unzip();
        smooth.extend(added);
        smooth.insert(0, vec![1.0; outcomes.len()]);
        let (mut weights, scores) = best_weights(problem, &smooth, constant);
        // Calibration shrinks a noisy fit, which leaves that share of the confounding in the weights as a bias that no
        // interval shows. Noise does show. So a fit that is more than chance keeps its whole scale.
        let gains =
            || outcomes.iter().zip(&scores).map(|(outcome, score)| (outcome - mean) * (score - constant));
        let total: f64 = weights[1..].iter().sum();
        if loss == Loss::Logistic && total < 1.0 && is_signal(gains()) {
            weights.iter_mut().for_each(|weight| *weight /= total);
            weights[0] += constant * (1.0 - 1.0 / total);
        }
        Ok((Self { weights, trees }, scores))
    }

    /// Adds these shares of each smooth learner's departure from a constant.
    pub fn fixed(constant: f64, shares: &[f64]) -> Self {
        let rest = 1.0 - shares.iter().sum::<f64>();
        Self { weights: [&[rest * constant], shares].concat(), trees: Vec::new() }
    }

    /// `inputs` has a value for each of the trees' columns, and room for one more.
    pub fn predict(&self, smooth: &[f64], inputs: &mut [f64], fold: usize) -> f64 {
        let trees = self.trees.iter().zip(&self.weights[1 + smooth.len()..]).filter(|pair| *pair.1 > 0.0);
        trees.fold(self.weights[0] + dot(smooth, &self.weights[1..]), |sum, ((trees, base), weight)| {
            let start = base.map_or(0.0, |base| smooth[base]);
            inputs[inputs.len() - 1] = start;
            sum + weight * (start + trees.predict(inputs, fold))
        })
    }
}

/// Newton's method, with each step found by coordinate descent within the bounds. The first part is the constant.
fn best_weights(problem: Problem, parts: &[Vec<f64>], constant: f64) -> (Vec<f64>, Vec<f64>) {
    let (size, Problem { outcomes, loss, .. }) = (parts.len(), problem);
    let (mut weights, mut scores, mut row) =
        (vec![0.0; size], vec![constant; outcomes.len()], vec![0.0; size]);
    weights[0] = constant;
    for _ in 0..if loss == Loss::Logistic { 7 } else { 1 } {
        let (mut descent, mut curvature) = (vec![0.0; size], vec![0.0; size * size]);
        for (index, &score) in scores.iter().enumerate() {
            row.iter_mut().zip(parts).for_each(|(value, part)| *value = part[index]);
            let [first, second] = problem.derivatives(index, score);
            add_scaled(&mut descent, first, &row);
            add_outer(&mut curvature, second, &row, &row);
        }
        // The constant is free, so it is solved for, and the others are taken about their means.
        let total = curvature[0].max(1e-9);
        let centered = |i: usize, j: usize| curvature[i * size + j] - curvature[i] * curvature[j] / total;
        let mut step = vec![0.0; size];
        for part in (1..size).cycle().take(300 * (size - 1)) {
            let done: f64 = (1..size).map(|other| centered(part, other) * step[other]).sum();
            let left = descent[part] - curvature[part] * descent[0] / total - done;
            let moved = weights[part] + step[part] + left / (centered(part, part) + 1e-6);
            step[part] = moved.clamp(0.0, LARGEST_WEIGHT) - weights[part];
        }
        step[0] = (descent[0] - dot(&curvature[..size], &step)) / total;
        add_scaled(&mut weights, 1.0, &step);
        parts.iter().zip(&step).for_each(|(part, &step)| add_scaled(&mut scores, step, part));
    }
    (weights, scores)
}
