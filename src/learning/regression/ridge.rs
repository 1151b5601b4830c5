//! Ridge regression: slopes that all actions share, and then each action's departure from them. Each of the two
//! penalties is chosen on the held-out folds.

use super::Predictor;
use super::examples::{Examples, Row};
use super::splines::Splines;
use crate::error::Result;
use crate::numeric::vector::{add_scaled, dot};
use crate::runtime::{Progress, each_in_parallel, in_parallel};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

/// In rows. They are tried in this order, for as long as the held-out error falls.
const PENALTIES: [f64; 11] = [1e12, 1e5, 2e4, 4e3, 800.0, 160.0, 30.0, 6.0, 1.0, 0.1, 1e-3];
/// The rarer actions share one model, so that the sums take no more than this many numbers.
const MOST_SUMS: usize = 4_000_000;

/// Σ w x xᵀ.
#[derive(Clone)]
pub struct Gram {
    width: usize,
    /// Row-major, with only the lower triangle kept up to date.
    sums: Vec<f64>,
}

impl Gram {
    pub fn new(width: usize) -> Self {
        Self { width, sums: vec![0.0; width * width] }
    }

    #[inline]
    pub fn add(&mut self, weight: f64, features: &[f64]) {
        for (index, (row, &feature)) in self.sums.chunks_exact_mut(self.width).zip(features).enumerate() {
            if feature != 0.0 {
                add_scaled(&mut row[..=index], weight * feature, features);
            }
        }
    }

    /// The sum of several, on their first features alone.
    pub fn leading<'g>(parts: impl Iterator<Item = &'g Self>, width: usize) -> Self {
        let mut all = Self::new(width);
        for part in parts {
            let rows = all.sums.chunks_exact_mut(width).zip(part.sums.chunks_exact(part.width));
            rows.for_each(|(sums, row)| add_scaled(sums, 1.0, row));
        }
        all
    }

    fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.width, self.width, |i, j| self.sums[i.max(j) * self.width + i.min(j)])
    }

    /// The factor of G + λI, where the constant is all but free of the penalty. None if the sums are not finite.
    fn factor(&self, penalty: f64) -> Option<Cholesky<f64, Dyn>> {
        let mut matrix = self.matrix();
        (0..self.width).for_each(|index| matrix[(index, index)] += if index > 0 { penalty } else { 1e-9 });
        matrix.cholesky()
    }

    pub fn inverse(&self, penalty: f64) -> Option<Vec<f64>> {
        Some(self.factor(penalty)?.inverse().as_slice().to_vec())
    }

    /// The ridge weights for several outcomes. They and `sums`, which holds Σ w x y, have a row for each feature.
    pub fn solve(&self, penalty: f64, sums: &[f64]) -> Option<Vec<f64>> {
        let sums = DMatrix::from_row_slice(self.width, sums.len() / self.width, sums);
        Some(self.factor(penalty)?.solve(&sums).transpose().as_slice().to_vec())
    }
}

/// Σ w x xᵀ and Σ w x y over some rows.
#[derive(Clone)]
struct Moments(DMatrix<f64>, DVector<f64>);

impl Moments {
    fn rows(&self) -> f64 {
        self.0[(0, 0)].max(1e-6)
    }

    /// About the rows' own means, which leaves the constant's entries 0.
    fn centered(&self) -> Self {
        let sums = self.0.column(0);
        Self(&self.0 - sums * sums.transpose() / self.rows(), &self.1 - sums * (self.1[0] / self.rows()))
    }

    fn solve(&self, penalty: f64) -> DVector<f64> {
        let size = self.1.len();
        let factor = (&self.0 + DMatrix::from_diagonal_element(size, size, penalty)).cholesky();
        factor.map_or_else(|| DVector::zeros(size), |factor| factor.solve(&self.1))
    }

    /// Adds the intercept that leaves these rows' residuals a mean of 0.
    fn with_intercept(&self, mut slopes: DVector<f64>) -> DVector<f64> {
        slopes[0] += (self.1[0] - self.0.column(0).dot(&slopes)) / self.rows();
        slopes
    }

    /// The squared error, less Σ w y².
    fn error(&self, weights: &DVector<f64>) -> f64 {
        weights.dot(&(&self.0 * weights)) - 2.0 * weights.dot(&self.1)
    }
}

/// For each fold, the weights of each model.
type Weights = Vec<Vec<DVector<f64>>>;

pub struct Ridge {
    splines: Splines,
    model_of: Vec<usize>,
    weights: Weights,
}

impl Ridge {
    /// The outcomes should have a mean of about 0.
    pub fn fit(examples: &Examples, outcomes: &[f64], splines: Splines, progress: Progress) -> Result<Self> {
        let width = examples.width + splines.len();
        let common = examples.commonest((MOST_SUMS / (examples.folds * width * width)).max(2));
        let mut model_of = vec![common.len() - 1; examples.labels];
        common.iter().enumerate().for_each(|(model, label)| model_of[label.0 as usize] = model);

        let held_out: Vec<Vec<Moments>> = in_parallel(0..examples.folds, progress, |fold, progress| {
            let mut sums = vec![(Gram::new(width), vec![0.0; width]); common.len()];
            for (index, row) in examples.rows().enumerate() {
                progress.tick(index, examples.len())?;
                if row.fold == fold && index % examples.stride(width) == 0 {
                    let (gram, products) = &mut sums[model_of[examples.label_of[index] as usize]];
                    let features = splines.expand(row.features);
                    gram.add(examples.weights[index], &features);
                    add_scaled(products, examples.weights[index] * outcomes[index], &features);
                }
            }
            Ok(sums.into_iter().map(|(gram, products)| Moments(gram.matrix(), products.into())).collect())
        })?;
        let others = |fold: usize, model: usize| {
            let others = held_out.iter().enumerate().filter(|other| other.0 != fold);
            total(width, others.map(|(_, other)| &other[model]))
        };
        let training: Vec<Vec<Moments>> = (0..examples.folds)
            .map(|fold| (0..common.len()).map(|model| others(fold, model)).collect())
            .collect();
        let centered: Vec<Vec<Moments>> =
            training.iter().map(|fold| fold.iter().map(Moments::centered).collect()).collect();

        let pooled: Vec<Moments> = centered.iter().map(|fold| total(width, fold.iter())).collect();
        let shared = best_penalty(&held_out, |fold, penalty| {
            let slopes = pooled[fold].solve(penalty);
            training[fold].iter().map(|own| own.with_intercept(slopes.clone())).collect()
        });
        let weights = best_penalty(&held_out, |fold, penalty| {
            let models = centered[fold].iter().zip(&training[fold]).zip(&shared[fold]);
            let own = models.map(|((Moments(gram, products), own), shared)| {
                own.with_intercept(shared + Moments(gram.clone(), products - gram * shared).solve(penalty))
            });
            own.collect()
        });
        Ok(Self { splines, model_of, weights })
    }

    /// Gives every fold the mean of their weights.
    pub fn shared(self) -> Self {
        let folds = self.weights.len();
        let sum = |model: usize| self.weights.iter().map(|fold| &fold[model]).sum::<DVector<f64>>();
        let means = (0..self.weights[0].len()).map(|model| sum(model) / folds as f64).collect();
        Self { weights: vec![means; folds], ..self }
    }
}

fn total<'m>(width: usize, parts: impl Iterator<Item = &'m Moments>) -> Moments {
    let zeros = Moments(DMatrix::zeros(width, width), DVector::zeros(width));
    parts.fold(zeros, |sum, part| Moments(sum.0 + &part.0, sum.1 + &part.1))
}

fn best_penalty(held_out: &[Vec<Moments>], fit: impl Fn(usize, f64) -> Vec<DVector<f64>> + Sync) -> Weights {
    let attempt = |penalty: f64| {
        let weights: Weights = each_in_parallel(0..held_out.len(), |fold| fit(fold, penalty));
        let errors = held_out.iter().flatten().zip(weights.iter().flatten());
        (errors.map(|(moments, weights)| moments.error(weights)).sum::<f64>(), weights)
    };
    let mut best = attempt(PENALTIES[0]);
    for next in PENALTIES[1..].iter().map(|&penalty| attempt(penalty)) {
        if next.0 >= best.0 {
            break;
        }
        best = next;
    }
    best.1
}

impl Predictor for Ridge {
    fn predict(&self, row: Row, out: &mut [f64]) {
        let features = self.splines.expand(row.features);
        for (out, &model) in out.iter_mut().zip(&self.model_of) {
            *out = dot(&features, self.weights[row.fold][model].as_slice());
        }
    }
}

#[test]
fn it_recovers_each_actions_line_beside_a_repeated_feature() {
    let (mut examples, mut outcomes) = (Examples::new(3, 2, 2), Vec::new());
    for (action, [intercept, slope]) in (0..).zip([[1.0, 2.0], [5.0, -1.0]]) {
        for (index, x) in (-20..=20).map(f64::from).enumerate() {
            examples.push(Row { features: &[1.0, x, x], key: 0, fold: index % 2 }, action, 1.0);
            outcomes.push(intercept + slope * x);
        }
    }
    let (ridge, mut found) =
        (Ridge::fit(&examples, &outcomes, Splines::default(), Progress::none()).unwrap(), [0.0; 2]);
    ridge.predict(Row { features: &[1.0, 3.0, 3.0], key: 0, fold: 0 }, &mut found);
    assert!((found[0] - 7.0).abs() < 1e-3 && (found[1] - 2.0).abs() < 1e-3, "{found:?}");
}
