//! Multinomial logistic regression with a ridge penalty, fitted by L-BFGS.

use super::Predictor;
use super::examples::{Examples, Row};
use super::loss::log_odds;
use super::ridge::Gram;
use super::splines::Splines;
use crate::error::Result;
use crate::numeric::vector::{add_combination, add_scaled, dot, dots, exponentiate, normalize, times};
use crate::runtime::{Progress, in_parallel};
use std::array::from_fn;

const MOST_STEPS: usize = 60;
/// The fit has converged when a step promises to gain less log-likelihood than this for each weight. Sampling error
/// is worth 0.5.
const CONVERGED: f64 = 0.005;
/// The preconditioner is made from about this many rows, and as many again for every ten classes.
const ROWS_FOR_CURVATURE: usize = 2000;

pub struct Logistic {
    splines: Splines,
    /// The classes that occur, the commonest first. That one has weights of 0.
    classes: Vec<usize>,
    /// For each fold and each other class, a weight for each feature.
    weights: Vec<Vec<f64>>,
}

/// The penalised negative log-likelihood.
struct Loss<'a> {
    /// Each row's features, the index of its class among those that occur, and its weight.
    rows: Vec<(&'a [f64], usize, f64)>,
    width: usize,
    penalty: f64,
}

struct Point {
    weights: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
}

/// The probability of each class, with the first as the reference.
#[inline]
fn softmax(weights: &[f64], features: &[f64], out: &mut [f64]) {
    out[0] = 0.0;
    let scores = out[1..].iter_mut().zip(weights.chunks_exact(features.len()));
    scores.for_each(|(score, weights)| *score = dot(weights, features));
    exponentiate(out);
    normalize(out);
}

impl Loss<'_> {
    fn at(&self, weights: Vec<f64>) -> Point {
        let mut gradient: Vec<f64> = weights.iter().map(|weight| self.penalty * weight).collect();
        gradient.iter_mut().step_by(self.width).for_each(|of_constant| *of_constant = 0.0);
        let mut loss = dot(&gradient, &weights) / 2.0;
        let mut probabilities = [(); 4].map(|()| vec![0.0; 1 + weights.len() / self.width]);
        // Four rows share each pass through the weights. The last may be repeats, with a weight of 0.
        for rows in self.rows.chunks(4) {
            let rows: [_; 4] = from_fn(|at| rows.get(at).copied().unwrap_or((rows[0].0, 0, 0.0)));
            let features = rows.map(|row| row.0);
            for (class, weights) in (1..).zip(weights.chunks_exact(self.width)) {
                probabilities
                    .iter_mut()
                    .zip(dots(weights, features))
                    .for_each(|(all, score)| all[class] = score);
            }
            for (probabilities, (_, label, weight)) in probabilities.iter_mut().zip(rows) {
                probabilities[0] = 0.0;
                exponentiate(probabilities);
                normalize(probabilities);
                loss -= weight * libm::log(probabilities[label].max(1e-150));
                probabilities[label] -= 1.0;
            }
            for (class, gradient) in (1..).zip(gradient.chunks_exact_mut(self.width)) {
                add_combination(gradient, from_fn(|at| rows[at].2 * probabilities[at][class]), features);
            }
        }
        Point { weights, loss, gradient }
    }

    /// The first point along a direction, halving the step each time, at which the loss has fallen enough.
    fn descend(&self, from: &Point, direction: &[f64]) -> Option<Point> {
        let promised = dot(direction, &from.gradient);
        std::iter::successors(Some(1.0), |step| Some(step / 2.0)).take(20).find_map(|step| {
            let mut weights = from.weights.clone();
            add_scaled(&mut weights, -step, direction);
            Some(self.at(weights)).filter(|next| next.loss <= from.loss - 1e-4 * step * promised)
        })
    }

    /// `inverse` is about (XᵀX + 4λI)⁻¹, and `shares` holds each class's frequency.
    fn minimize(&self, inverse: &[f64], shares: &[f64], progress: Progress) -> Result<Vec<f64>> {
        let width = self.width;
        let mut weights = vec![0.0; (shares.len() - 1) * width];
        for (constant, share) in weights.iter_mut().step_by(width).zip(&shares[1..]) {
            *constant = libm::log(share / shares[0]);
        }
        // The exact inverse curvature where each class has its overall frequency: (diag(p) − ppᵀ)⁻¹ ⊗ (XᵀX)⁻¹.
        let precondition = |gradient: &[f64]| {
            let mut common = vec![0.0; width];
            gradient.chunks_exact(width).for_each(|part| add_scaled(&mut common, 1.0 / shares[0], part));
            let by_class = gradient.chunks_exact(width).zip(&shares[1..]).flat_map(|(part, share)| {
                let mut scaled = common.clone();
                add_scaled(&mut scaled, 1.0 / share, part);
                times(inverse, &scaled)
            });
            by_class.collect::<Vec<f64>>()
        };
        let (mut point, mut history) = (self.at(weights), Vec::new());
        for step in 0..MOST_STEPS {
            progress.report(step as f64 / MOST_STEPS as f64)?;
            let direction = quasi_newton(&point.gradient, &history, &precondition);
            let promising = dot(&direction, &point.gradient) > 2.0 * CONVERGED * direction.len() as f64;
            let Some(next) = promising.then(|| self.descend(&point, &direction)).flatten() else { break };
            let minus =
                |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(a, b)| a - b).collect::<Vec<_>>();
            history.push([minus(&next.weights, &point.weights), minus(&next.gradient, &point.gradient)]);
            point = next;
        }
        Ok(point.weights)
    }
}

impl Logistic {
    pub fn fit(examples: &Examples, splines: Splines, progress: Progress) -> Result<Self> {
        let (width, count) = (examples.width + splines.len(), examples.len());
        let (skip, mut features) = (examples.stride(width), Vec::new());
        examples.rows().step_by(skip).for_each(|row| features.extend(splines.expand(row.features)));
        let (common, mut index_of) = (examples.commonest(usize::MAX), vec![0; examples.labels]);
        common.iter().enumerate().for_each(|(index, class)| index_of[class.0 as usize] = index);
        let shares: Vec<f64> = common.iter().map(|class| class.1 as f64 / count as f64).collect();
        // A priori, all the features together move the log odds by about 2.
        let penalty = (examples.width as f64 / 4.0).max(1.0);
        let (mut gram, stride) =
            (Gram::new(width), count / skip / (ROWS_FOR_CURVATURE * (1 + common.len() / 10)) + 1);
        let weight = stride as f64 * (1.0 - 1.0 / examples.folds as f64);
        features.chunks_exact(width).step_by(stride).for_each(|row| gram.add(weight, row));
        let inverse = gram.inverse(4.0 * penalty).unwrap_or_else(|| vec![0.0; width * width]);
        let without = |fold: usize, progress: Progress| {
            let rows = (0..count)
                .step_by(skip)
                .filter(|&row| usize::from(examples.fold_of[row]) != fold)
                .map(|row| {
                    let label = index_of[examples.label_of[row] as usize];
                    (&features[row / skip * width..][..width], label, examples.weights[row])
                });
            Loss { rows: rows.collect(), width, penalty }.minimize(&inverse, &shares, progress)
        };
        let weights = in_parallel(0..examples.folds, progress, without)?;
        Ok(Self { splines, classes: common.iter().map(|class| class.0 as usize).collect(), weights })
    }
}

impl Predictor for Logistic {
    fn predict(&self, row: Row, out: &mut [f64]) {
        let mut probabilities = vec![0.0; self.classes.len()];
        softmax(&self.weights[row.fold], &self.splines.expand(row.features), &mut probabilities);
        self.classes.iter().zip(probabilities).for_each(|(&class, p)| out[class] = log_odds(p));
    }
}

/// Nocedal's two-loop recursion. `history` holds each earlier step, and the change in the gradient over it.
fn quasi_newton(
    gradient: &[f64],
    history: &[[Vec<f64>; 2]],
    precondition: &dyn Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let Some(([step, change], earlier)) = history.split_last() else { return precondition(gradient) };
    let (curvature, mut rest) = (dot(step, change), gradient.to_vec());
    let along = dot(step, gradient) / curvature;
    add_scaled(&mut rest, -along, change);
    let mut direction = quasi_newton(&rest, earlier, precondition);
    let correction = along - dot(change, &direction) / curvature;
    add_scaled(&mut direction, correction, step);
    direction
}

#[test]
fn it_recovers_the_frequencies_of_two_groups() {
    // The classes 1, 3 and 4 in these proportions; 0 and 2 never occur.
    let groups = [(-1.0, [600, 300, 100]), (1.0, [100, 200, 700])];
    let mut examples = Examples::new(2, 2, 5);
    for (x, counts) in groups {
        for (class, count) in [1, 3, 4].into_iter().zip(counts) {
            (0..2 * count)
                .for_each(|n| examples.push(Row { features: &[1.0, x], key: 0, fold: n % 2 }, class, 1.0));
        }
    }
    let (model, mut found) =
        (Logistic::fit(&examples, Splines::default(), Progress::none()).unwrap(), [0.0; 5]);
    for (x, counts) in groups {
        model.predict(Row { features: &[1.0, x], key: 0, fold: 0 }, &mut found);
        for (class, count) in [1, 3, 4].into_iter().zip(counts) {
            assert!((super::loss::probability(found[class]) - count as f64 / 1000.0).abs() < 0.005);
        }
    }
}
