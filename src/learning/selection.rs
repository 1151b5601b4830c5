//! Double selection (Belloni, Chernozhukov and Hansen): further features, taken if they predict the action or the reward.
//!
//! Where propensities are estimated, a confounder that acts through a curve, a threshold or a product would otherwise bias
//! both regressions of a doubly robust estimate.

use super::features::{CONTINUOUS, Feature, Regressors};
use super::logistic::Logistic;
use super::normal_scores::NormalScores;
use super::ridge::{Gram, Ridge};
use crate::numeric::normal::{density, upper_tail};
use crate::numeric::vector::{add_scaled, dot};

/// In standard errors. Hundreds of terms may be tried.
const SIGNIFICANT: f64 = 3.6;
const MOST_TERMS: usize = 8;
/// Thresholds are tried at these normal scores, and products among this many columns.
const THRESHOLDS: [f64; 5] = [-1.2, -0.6, 0.0, 0.6, 1.2];
const MULTIPLIED: usize = 24;
const CLASSES_TESTED: usize = 4;

/// A function of the columns' normal scores. Each is uncorrelated with the score itself, which keeps its test powerful.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Square(usize),
    Cube(usize),
    Above(usize, f64),
    Product(usize, usize),
    /// One of the ready-made candidates.
    Given(usize),
}

pub struct Selection<'a> {
    pub base: Regressors<'a>,
    /// The numeric columns, with NaN where missing.
    pub columns: Vec<&'a [f64]>,
    pub candidates: &'a [Feature],
    /// The rows on which terms are tested, and the action of each.
    pub rows: Vec<usize>,
    pub actions: Vec<usize>,
    /// The reward of each of those rows, if terms are to be tested against it too.
    pub rewards: Option<Vec<f64>>,
}

impl Selection<'_> {
    /// The chosen features, for all of a log's `count` rows.
    pub fn features(&self, count: usize) -> Vec<Feature> {
        let scores: Vec<NormalScores> = self.columns.iter().map(|column| NormalScores::new(column)).collect();
        let score = |column: usize, row: usize| {
            Some(scores[column].of(self.columns[column][row])).filter(|z| !z.is_nan()).unwrap_or(0.0)
        };
        let sampled: Vec<Vec<f64>> = (0..scores.len())
            .map(|column| self.rows.iter().map(|&row| score(column, row)).collect())
            .collect();
        let (mut terms, mut chosen) = (self.terms(&scores), Vec::new());
        while chosen.len() < MOST_TERMS {
            let residuals = self.residuals(&self.base.clone().with(&chosen));
            let strength = |&term: &Term| {
                let values = self.values(term, self.rows.len(), |c, at| sampled[c][at], |at| self.rows[at]);
                score_test(values, &residuals)
            };
            let best = terms.iter().map(strength).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, _)) = best.filter(|best| best.1 > SIGNIFICANT) else { break };
            let values = self.values(terms.remove(index), count, score, |row| row);
            chosen.push(values.into_iter().map(|value| value as f32).collect());
        }
        chosen
    }

    fn terms(&self, scores: &[NormalScores]) -> Vec<Term> {
        let mut terms: Vec<Term> = (0..self.candidates.len()).map(Term::Given).collect();
        for (column, scores) in scores.iter().enumerate() {
            terms.extend((scores.levels().len() > 2).then_some(Term::Square(column)));
            if scores.levels().len() >= CONTINUOUS {
                terms.push(Term::Cube(column));
                terms.extend(THRESHOLDS.map(|threshold| Term::Above(column, threshold)));
            }
            terms.extend(
                (0..column).filter(|_| column < MULTIPLIED).map(|other| Term::Product(other, column)),
            );
        }
        terms
    }

    /// A term at `count` places, each of which has a score in each column, and a row of the log.
    fn values(
        &self,
        term: Term,
        count: usize,
        score: impl Fn(usize, usize) -> f64,
        row: impl Fn(usize) -> usize,
    ) -> Vec<f64> {
        let of = |column| (0..count).map(|at| score(column, at)).collect::<Vec<_>>().into_iter();
        match term {
            Term::Square(column) => of(column).map(|z| (z * z - 1.0) / 2.0).collect(),
            Term::Cube(column) => of(column).map(|z| z * (z * z - 3.0) / 3.0).collect(),
            Term::Above(column, edge) => {
                let (mean, slope) = (upper_tail(edge), density(edge));
                of(column).map(|z| 3.0 * (f64::from(z > edge) - mean - slope * z)).collect()
            }
            Term::Product(first, second) => {
                (0..count).map(|at| score(first, at) * score(second, at)).collect()
            }
            Term::Given(index) => (0..count).map(|at| self.candidates[index][row(at)].into()).collect(),
        }
    }

    /// What the features leave unexplained of the first few actions' indicators, and of the reward.
    fn residuals(&self, regressors: &Regressors) -> Vec<Vec<f64>> {
        let (matrix, width) = (regressors.matrix(&self.rows), regressors.width());
        let rows = || matrix.chunks_exact(width).zip(&self.actions);
        let actions = self.actions.iter().max().map_or(0, |last| last + 1);
        let (model, mut probabilities) = (Logistic::fit(&matrix, width, &self.actions), vec![0.0; actions]);
        let mut residuals = vec![Vec::new(); CLASSES_TESTED.min(actions - 1)];
        for (features, &action) in rows() {
            model.predict(features, &mut probabilities);
            probabilities[action] -= 1.0;
            residuals.iter_mut().zip(&probabilities).for_each(|(residuals, &error)| residuals.push(error));
        }
        residuals.extend(self.rewards.as_ref().and_then(|rewards| {
            let (mut gram, mut sums) = (Gram::new(actions, width), vec![0.0; actions * width]);
            for ((features, &action), &reward) in rows().zip(rewards) {
                gram.add(action, 1.0, features);
                add_scaled(&mut sums[action * width..], reward, features);
            }
            let weights = Ridge::new(&gram, Ridge::penalty(actions, width, rewards.len()))?.solve(&sums);
            let fitted = rows().map(|(features, &action)| dot(features, &weights[action * width..]));
            Some(fitted.zip(rewards).map(|(fitted, reward)| reward - fitted).collect())
        }));
        residuals
    }
}

/// The most standard errors by which the covariance of a term with one list of residuals lies from 0.
fn score_test(mut values: Vec<f64>, residuals: &[Vec<f64>]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let score = |residuals: &Vec<f64>| {
        let products: Vec<f64> =
            values.iter().zip(residuals).map(|(value, residual)| value * residual).collect();
        dot(&values, residuals).abs() / dot(&products, &products).sqrt()
    };
    residuals.iter().map(score).filter(|score| score.is_finite()).fold(0.0, f64::max)
}
