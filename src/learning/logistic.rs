//! Multinomial logistic regression with a ridge penalty, fitted by L-BFGS.

use super::ridge::Gram;
use crate::numeric::vector::{add_scaled, dot, exponentiate, normalize, times};

const MOST_STEPS: usize = 60;
/// The fit has converged when a step promises to gain less log-likelihood than this, which is far below its sampling error.
const CONVERGED: f64 = 1e-3;
/// The preconditioner is made from about this many rows.
const ROWS_FOR_CURVATURE: usize = 5000;

pub struct Logistic {
    /// The classes that occur. The first has weights of 0.
    classes: Vec<usize>,
    /// For each other class, a weight for each feature.
    weights: Vec<f64>,
}

/// The penalised negative log-likelihood.
struct Loss<'a> {
    features: &'a [f64],
    width: usize,
    /// For each row, the index of its class among those that occur.
    labels: Vec<usize>,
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
        let (mut loss, mut product) = (dot(&gradient, &weights) / 2.0, 1.0);
        let mut probabilities = vec![0.0; 1 + weights.len() / self.width];
        for (features, &label) in self.features.chunks_exact(self.width).zip(&self.labels) {
            softmax(&weights, features, &mut probabilities);
            // One logarithm serves many rows.
            product *= probabilities[label].max(1e-150);
            if product < 1e-150 {
                (loss, product) = (loss - libm::log(product), 1.0);
            }
            probabilities[label] -= 1.0;
            let by_class = gradient.chunks_exact_mut(self.width).zip(&probabilities[1..]);
            by_class.for_each(|(gradient, &error)| add_scaled(gradient, error, features));
        }
        Point { weights, loss: loss - libm::log(product), gradient }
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
}

impl Logistic {
    /// `features` is row-major, and each row begins with a constant. There must be a row.
    pub fn fit(features: &[f64], width: usize, labels: &[usize]) -> Self {
        let mut classes = labels.to_vec();
        classes.sort_unstable();
        classes.dedup();
        let labels: Vec<usize> = labels.iter().map(|label| classes.partition_point(|c| c < label)).collect();
        let mut counts = vec![0.0; classes.len()];
        labels.iter().for_each(|&label| counts[label] += 1.0);
        // A priori, all the features together move the log odds by about 2.
        let loss = Loss { features, width, labels, penalty: (width as f64 / 4.0).max(1.0) };
        let mut weights = vec![0.0; (classes.len() - 1) * width];
        for (constant, count) in weights.iter_mut().step_by(width).zip(&counts[1..]) {
            *constant = libm::log(count / counts[0]);
        }
        let (mut point, inverse) = (loss.at(weights), inverse_gram(&loss));
        // The exact inverse curvature where each class has its overall frequency: (diag(p) − ppᵀ)⁻¹ ⊗ (XᵀX)⁻¹.
        let precondition = |gradient: &[f64]| {
            let (rows, mut common) = (loss.labels.len() as f64, vec![0.0; width]);
            gradient.chunks_exact(width).for_each(|part| add_scaled(&mut common, rows / counts[0], part));
            let by_class = gradient.chunks_exact(width).zip(&counts[1..]).flat_map(|(part, count)| {
                let mut scaled = common.clone();
                add_scaled(&mut scaled, rows / count, part);
                times(&inverse, &scaled)
            });
            by_class.collect::<Vec<f64>>()
        };
        let mut history = Vec::new();
        for _ in 0..MOST_STEPS {
            let direction = quasi_newton(&point.gradient, &history, &precondition);
            let promising = dot(&direction, &point.gradient) > 2.0 * CONVERGED;
            let Some(next) = promising.then(|| loss.descend(&point, &direction)).flatten() else { break };
            let minus =
                |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(a, b)| a - b).collect::<Vec<_>>();
            history.push([minus(&next.weights, &point.weights), minus(&next.gradient, &point.gradient)]);
            point = next;
        }
        Self { classes, weights: point.weights }
    }

    /// Writes the probability of each class. `out` is indexed by the labels that were given.
    #[inline]
    pub fn predict(&self, features: &[f64], out: &mut [f64]) {
        softmax(&self.weights, features, &mut out[..self.classes.len()]);
        out[self.classes.len()..].fill(0.0);
        self.classes.iter().enumerate().rev().for_each(|(index, &class)| out.swap(index, class));
    }
}

/// About (XᵀX + 4λI)⁻¹.
fn inverse_gram(loss: &Loss) -> Vec<f64> {
    let (mut gram, stride) = (Gram::new(1, loss.width), loss.labels.len() / ROWS_FOR_CURVATURE + 1);
    loss.features.chunks_exact(loss.width).step_by(stride).for_each(|row| gram.add(0, stride as f64, row));
    let inverse = gram.inverses(4.0 * loss.penalty).and_then(|mut inverses| inverses.pop());
    inverse.map_or_else(|| vec![0.0; loss.width * loss.width], |inverse| inverse.as_slice().to_vec())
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
    let (mut features, mut labels) = (Vec::new(), Vec::new());
    for (x, counts) in groups {
        for (class, count) in [1, 3, 4].into_iter().zip(counts) {
            features.extend([1.0, x].repeat(count));
            labels.extend([class].repeat(count));
        }
    }
    let (model, mut found) = (Logistic::fit(&features, 2, &labels), [0.0; 5]);
    for (x, [a, b, c]) in groups {
        model.predict(&[1.0, x], &mut found);
        assert!(
            found.iter().zip([0, a, 0, b, c]).all(|(p, count)| (p - count as f64 / 1000.0).abs() < 0.005)
        );
    }
}
