//! Multinomial logistic regression with a ridge penalty, fitted by L-BFGS.

use super::examples::{Examples, Row};
use super::loss::log_odds;
use super::ridge::Gram;
use super::splines::Splines;
use super::{MOST_LABELS, Predictor};
use crate::error::Result;
use crate::numeric::vector::{add_scaled, dot, exponentiate, normalize, times};
use crate::runtime::{Progress, in_parallel};
use wide::f32x4;

const MOST_STEPS: usize = 60;
/// The fit has converged when a step promises to gain less log-likelihood than this for each weight. Sampling error
/// is worth 0.5.
const CONVERGED: f64 = 0.005;
/// The preconditioner is made from about this many rows, and as many again for every ten classes.
const ROWS_FOR_CURVATURE: usize = 2000;
/// So many rows stay in the cache, with their scores.
const BLOCK: usize = 256;
/// Log odds are held within this while fitting, so that single precision can sum their exponentials.
const FURTHEST: f32 = 30.0;

pub struct Logistic {
    splines: Splines,
    /// The classes that occur, the commonest first. That one has weights of 0.
    classes: Vec<usize>,
    /// For each fold and each other class, a weight for each feature.
    weights: Vec<Vec<f64>>,
}

/// Some rows of one fold. Sums run along them four at a time, in single precision.
struct Block {
    fold: usize,
    /// For each row, the index of its class among those that occur, and its weight.
    labels: Vec<(usize, f32)>,
    /// Filled up with zeros to a multiple of four columns.
    columns: Vec<Vec<f32x4>>,
}

/// The penalised negative log-likelihood.
struct Loss<'a> {
    blocks: Vec<&'a Block>,
    width: usize,
    penalty: f64,
}

struct Point {
    weights: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
}

impl Block {
    /// Adds these rows' part of the gradient, and returns their part of the loss.
    fn add_to(&self, weights: &[f32], gradient: &mut [f64]) -> f64 {
        let (width, length, fours) =
            (self.columns.len(), self.columns[0].len(), self.columns.as_chunks::<4>().0);
        let (mut odds, mut totals) =
            (vec![f32x4::ZERO; weights.len() / width * length], vec![f32x4::ONE; length]);
        for (odds, weights) in odds.chunks_exact_mut(length).zip(weights.chunks_exact(width)) {
            for (weights, [a, b, c, d]) in weights.as_chunks::<4>().0.iter().zip(fours) {
                let [u, v, w, x] = weights.map(f32x4::splat);
                for ((((sum, &a), &b), &c), &d) in odds.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *sum += (u * a + v * b) + (w * c + x * d);
                }
            }
            for (odds, total) in odds.iter_mut().zip(&mut totals) {
                *odds = odds.to_array().map(|score| libm::expf(score.clamp(-FURTHEST, FURTHEST))).into();
                *total += *odds;
            }
        }
        let (mut loss, mut scales) = (0.0, vec![f32x4::ZERO; length]);
        for (row, &(label, weight)) in self.labels.iter().enumerate() {
            let (total, mut reference) = (totals[row / 4].as_array()[row % 4], 1.0);
            let own = match label {
                0 => &mut reference,
                _ => &mut odds[(label - 1) * length + row / 4].as_mut_array()[row % 4],
            };
            loss += f64::from(weight * libm::logf(total / *own));
            *own -= total;
            scales[row / 4].as_mut_array()[row % 4] = weight / total;
        }
        for (errors, gradient) in odds.chunks_exact_mut(length).zip(gradient.chunks_exact_mut(width)) {
            errors.iter_mut().zip(&scales).for_each(|(error, &scale)| *error *= scale);
            for (gradient, [a, b, c, d]) in gradient.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
                let mut sums = [f32x4::ZERO; 4];
                for ((((&error, &a), &b), &c), &d) in errors.iter().zip(a).zip(b).zip(c).zip(d) {
                    sums =
                        [sums[0] + error * a, sums[1] + error * b, sums[2] + error * c, sums[3] + error * d];
                }
                add_scaled(gradient, 1.0, &sums.map(|sum| sum.to_array().iter().sum::<f32>().into()));
            }
        }
        loss
    }
}

impl Loss<'_> {
    fn at(&self, weights: Vec<f64>) -> Point {
        let mut gradient: Vec<f64> = weights.iter().map(|weight| self.penalty * weight).collect();
        gradient.iter_mut().step_by(self.width).for_each(|of_constant| *of_constant = 0.0);
        let single: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
        let penalty = dot(&gradient, &weights) / 2.0;
        let loss = self.blocks.iter().fold(penalty, |sum, block| sum + block.add_to(&single, &mut gradient));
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

    /// `inverse` is about (XᵀX + λI/p)⁻¹, and `shares` holds each class's frequency p.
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
        let (count, skip) = (examples.len(), examples.stride(examples.width + splines.len()));
        let width = (examples.width + splines.len()).next_multiple_of(4);
        let (common, mut index_of) = (examples.commonest(usize::MAX), vec![0; examples.labels]);
        common.iter().enumerate().for_each(|(index, class)| index_of[class.0 as usize] = index);
        let shares: Vec<f64> = common.iter().map(|class| class.1 as f64 / count as f64).collect();
        let (mut gram, mut blocks) = (Gram::new(width), Vec::<Block>::new());
        let stride = count / skip / (ROWS_FOR_CURVATURE * (1 + common.len() / 10)) + 1;
        for fold in 0..examples.folds {
            let rows = examples.rows().enumerate().step_by(skip).filter(|one| one.1.fold == fold);
            for rows in rows.collect::<Vec<_>>().chunks(BLOCK) {
                let mut columns = vec![vec![f32x4::ZERO; rows.len().div_ceil(4)]; width];
                for (at, (index, row)) in rows.iter().enumerate() {
                    let features = splines.expand(row.features);
                    for (column, &feature) in columns.iter_mut().zip(&features) {
                        column[at / 4].as_mut_array()[at % 4] = feature as f32;
                    }
                    if index / skip % stride == 0 {
                        gram.add(stride as f64 * (1.0 - 1.0 / examples.folds as f64), &features);
                    }
                }
                let label =
                    |row: usize| (index_of[examples.label_of[row] as usize], examples.weights[row] as f32);
                blocks.push(Block { fold, labels: rows.iter().map(|one| label(one.0)).collect(), columns });
            }
        }
        // A priori, all the features together move the log odds by about 2. With many classes, each has so few rows that
        // this would shrink its slopes, and leave that share of the confounding.
        let penalty = if common.len() > MOST_LABELS { 1.0 } else { (examples.width as f64 / 4.0).max(1.0) };
        let inverse =
            gram.inverse(penalty * common.len().max(4) as f64).unwrap_or_else(|| vec![0.0; width * width]);
        let weights = in_parallel(0..examples.folds, progress, |fold, progress| {
            let blocks = blocks.iter().filter(|block| block.fold != fold).collect();
            Loss { blocks, width, penalty }.minimize(&inverse, &shares, progress)
        })?;
        Ok(Self { splines, classes: common.iter().map(|class| class.0 as usize).collect(), weights })
    }
}

impl Predictor for Logistic {
    fn predict(&self, row: Row, out: &mut [f64]) {
        let features = self.splines.expand(row.features);
        let weights = self.weights[row.fold].chunks_exact(features.len().next_multiple_of(4));
        let mut shares: Vec<f64> =
            std::iter::once(0.0).chain(weights.map(|all| dot(all, &features))).collect();
        exponentiate(&mut shares);
        normalize(&mut shares);
        self.classes.iter().zip(shares).for_each(|(&class, share)| out[class] = log_odds(share));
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
