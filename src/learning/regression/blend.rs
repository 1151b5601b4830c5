//! The regression and the classifier that the estimators use: every learner that the rows allow, stacked.

use super::Predictor;
use super::cells::Cells;
use super::examples::{Examples, Row};
use super::logistic::Logistic;
use super::loss::{Loss, Problem, probability};
use super::ridge::Ridge;
use super::splines::Splines;
use super::stack::Stack;
use super::tree::Binned;
use crate::error::Result;
use crate::numeric::vector::normalize;
use crate::numeric::{Rng, Sample};
use crate::runtime::{Progress, each_in_parallel, in_parallel};

/// With fewer rows, a curve or a tree only adds noise. A class needs a quarter as many.
const ROWS_FOR_CURVES: usize = 150;
const ROWS_FOR_LINES: usize = 10;
/// Trees tell this many of the commonest labels apart. With more labels there are no curves, which would take too long.
const MOST_LABELS: usize = 12;
/// Each action's mean residual is added back, shrunk by this many rows so that no row predicts itself.
const INTERCEPT_PRIOR: f64 = 20.0;
/// A rare class is calibrated against this many other rows for each of its own.
const OTHER_ROWS: usize = 20;
const TREE_STREAM: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Learners {
    All,
    /// No trees, for speed.
    Smooth,
    /// No lines or curves, for a caller that fits its own.
    Trees,
}

/// The learners other than trees.
struct Smooth(Vec<Box<dyn Predictor>>);

impl Smooth {
    /// Without outcomes, they predict the labels.
    fn fit(
        examples: &Examples,
        outcomes: Option<&[f64]>,
        learners: Learners,
        progress: Progress,
    ) -> Result<Self> {
        let has_lines =
            learners != Learners::Trees && examples.has_features() && examples.len() >= ROWS_FOR_LINES;
        let curves = (has_lines && examples.len() >= ROWS_FOR_CURVES && examples.labels <= MOST_LABELS)
            .then(|| Splines::new(examples));
        let fit = |splines, progress: Progress| -> Result<Box<dyn Predictor>> {
            Ok(match outcomes {
                Some(outcomes) => Box::new(Ridge::fit(examples, outcomes, splines, progress)?),
                None => Box::new(Logistic::fit(examples, splines, progress)?),
            })
        };
        let bases = has_lines.then(Splines::default).into_iter().chain(curves.flatten());
        let mut all = in_parallel(bases, progress, fit)?;
        if examples.has_keys() {
            all.push(Box::new(Cells::fit(examples, outcomes)));
        }
        Ok(Self(all))
    }

    /// For each learner, its held-out predictions for each example: of every label, or only of the one that was `taken`.
    fn held_out(&self, examples: &Examples, taken: bool) -> Vec<Vec<f64>> {
        each_in_parallel(&self.0, |learner| {
            let (mut all, mut out) = (Vec::new(), vec![0.0; examples.labels]);
            for (row, &label) in examples.rows().zip(&examples.label_of) {
                let wanted = if taken { label as usize..label as usize + 1 } else { 0..examples.labels };
                learner.predict(row, &mut out[..wanted.end]);
                all.extend_from_slice(&out[wanted]);
            }
            all
        })
    }

    /// Visits each label, with what each learner predicts for it.
    fn each(&self, row: Row, labels: usize, mut visit: impl FnMut(usize, &[f64])) {
        let mut all = vec![0.0; self.0.len() * (labels + 1)];
        let (of_label, by_learner) = all.split_at_mut(self.0.len());
        self.0.iter().zip(by_learner.chunks_exact_mut(labels)).for_each(|(one, out)| one.predict(row, out));
        for label in 0..labels {
            let predictions = by_learner.iter().skip(label).step_by(labels);
            of_label.iter_mut().zip(predictions).for_each(|(out, &prediction)| *out = prediction);
            visit(label, of_label);
        }
    }
}

/// The trees' columns. None if no trees are to be grown.
fn binned(examples: &Examples, learners: Learners) -> Option<Vec<Binned>> {
    let is_worthwhile =
        learners != Learners::Smooth && examples.has_features() && examples.len() >= ROWS_FOR_CURVES;
    is_worthwhile.then(|| each_in_parallel(1..examples.width, |column| Binned::new(&examples.column(column))))
}

/// Predicts an outcome under each action.
pub struct Regression {
    smooth: Smooth,
    stack: Stack,
    /// The actions that the trees have a column for.
    indicated: Vec<u32>,
    intercepts: Vec<f64>,
    /// The outcomes are learned in units of this, about their mean.
    scale: f64,
}

impl Regression {
    /// There must be an example.
    pub fn fit(
        examples: &Examples,
        outcomes: &[f64],
        learners: Learners,
        seed: u32,
        progress: Progress,
    ) -> Result<Self> {
        let Sample { mean, variance, .. } = Sample::new(outcomes);
        let scale = Some(variance.sqrt()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let outcomes: Vec<f64> = outcomes.iter().map(|outcome| (outcome - mean) / scale).collect();
        let smooth = Smooth::fit(examples, Some(&outcomes), learners, progress.part(0.0, 0.3))?;
        let held_out = smooth.held_out(examples, true);
        let common = examples.commonest(MOST_LABELS);
        let indicated: Vec<u32> = common[usize::from(common.len() <= 2)..].iter().map(|one| one.0).collect();
        let mut columns = binned(examples, learners);
        if let Some(columns) = &mut columns {
            let indicator =
                |&action: &u32| examples.label_of.iter().map(move |&taken| (taken == action).into());
            columns
                .extend(indicated.iter().map(|action| Binned::new(&indicator(action).collect::<Vec<_>>())));
        }
        let (rng, problem) = (
            Rng::stream(seed, TREE_STREAM),
            Problem { outcomes: &outcomes, weights: &examples.weights, loss: Loss::Squared },
        );
        let (stack, fitted) =
            Stack::fit(examples, problem, held_out, columns.as_deref(), rng, progress.part(0.3, 1.0))?;
        let mut sums = vec![[INTERCEPT_PRIOR, 0.0]; examples.labels];
        for (index, (&action, weight)) in examples.label_of.iter().zip(&examples.weights).enumerate() {
            let sums = &mut sums[action as usize];
            *sums = [sums[0] + weight, sums[1] + weight * (outcomes[index] - fitted[index])];
        }
        let intercepts = sums.iter().map(|[rows, residuals]| mean + scale * residuals / rows).collect();
        Ok(Self { smooth, stack, indicated, intercepts, scale })
    }
}

impl Predictor for Regression {
    fn predict(&self, row: Row, out: &mut [f64]) {
        let (mut inputs, first) = (row.features[1..].to_vec(), row.features.len() - 1);
        inputs.resize(first + self.indicated.len() + 1, 0.0);
        self.smooth.each(row, out.len(), |action, smooth| {
            let indicators = inputs[first..].iter_mut().zip(&self.indicated);
            indicators.for_each(|(input, &indicated)| *input = f64::from(indicated as usize == action));
            out[action] =
                self.intercepts[action] + self.scale * self.stack.predict(smooth, &mut inputs, row.fold);
        });
    }
}

/// Predicts the probability of each class. Each is stacked against the rest, which also recalibrates it.
pub struct Classifier {
    smooth: Smooth,
    /// None for a class that never occurs, and for the commoner of just two.
    stacks: Vec<Option<Stack>>,
    /// The class that takes what the others leave, if there are at most two.
    remainder: Option<usize>,
}

impl Classifier {
    /// There must be an example.
    pub fn fit(examples: &Examples, learners: Learners, seed: u32, progress: Progress) -> Result<Self> {
        let (classes, mut stacks) = (examples.commonest(usize::MAX), Vec::new());
        let remainder = (classes.len() <= 2).then_some(classes[0].0 as usize);
        stacks.resize_with(examples.labels, || None);
        if classes.len() == 1 {
            return Ok(Self { smooth: Smooth(Vec::new()), stacks, remainder });
        }
        let smooth = Smooth::fit(examples, None, learners, progress.part(0.0, 0.4))?;
        let stacked = &classes[remainder.iter().len()..];
        let has_trees = |rows: usize| {
            4 * rows >= ROWS_FOR_CURVES
                && (classes.len() <= MOST_LABELS || MOST_LABELS * rows >= examples.len())
        };
        let columns = has_trees(stacked[0].1).then(|| binned(examples, learners)).flatten();
        let (held_out, mut rng) = (smooth.held_out(examples, false), Rng::stream(seed, TREE_STREAM));
        let jobs = stacked.iter().map(|&class| (class, rng.fork()));
        let fitted = in_parallel(jobs, progress.part(0.4, 1.0), |((class, rows), rng), progress| {
            let columns = columns.as_deref().filter(|_| has_trees(rows));
            // Without trees, a rare class needs few of the other rows, and each stands for those that are skipped.
            let stride = if columns.is_some() { 1 } else { (examples.len() / (OTHER_ROWS * rows)).max(1) };
            let is_own = |&row: &usize| examples.label_of[row] == class;
            let kept: Vec<usize> =
                (0..examples.len()).filter(|row| is_own(row) || row % stride == 0).collect();
            let weight = |row: &usize| examples.weights[*row] * if is_own(row) { 1.0 } else { stride as f64 };
            let outcomes: Vec<f64> = kept.iter().map(|row| is_own(row).into()).collect();
            let of_learner =
                |all: &Vec<f64>| kept.iter().map(|row| all[row * examples.labels + class as usize]).collect();
            let problem = Problem {
                outcomes: &outcomes,
                weights: &kept.iter().map(weight).collect::<Vec<_>>(),
                loss: Loss::Logistic,
            };
            Stack::fit(examples, problem, held_out.iter().map(of_learner).collect(), columns, rng, progress)
                .map(|found| found.0)
        })?;
        stacked.iter().zip(fitted).for_each(|(class, stack)| stacks[class.0 as usize] = Some(stack));
        Ok(Self { smooth, stacks, remainder })
    }

    pub fn probabilities(&self, row: Row, out: &mut [f64]) {
        let mut inputs = [&row.features[1..], &[0.0]].concat();
        self.smooth.each(row, out.len(), |class, smooth| {
            let stack = self.stacks[class].as_ref();
            out[class] = stack.map_or(0.0, |stack| probability(stack.predict(smooth, &mut inputs, row.fold)));
        });
        match self.remainder {
            Some(class) => out[class] = 1.0 - out.iter().sum::<f64>(),
            None => _ = normalize(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two uniform features, and whether the first is within a band and the second above a cut-off.
    fn banded(label: impl Fn(bool, &mut Rng) -> u32) -> (Examples, Vec<bool>) {
        let (mut examples, mut rng) = (Examples::new(3, 5, 3), Rng::new(1));
        let inside = (0..3000).map(|index| {
            let features = [1.0, rng.uniform(), rng.uniform()];
            let is_inside = (0.3..0.6).contains(&features[1]) && features[2] > 0.4;
            examples.push(
                Row { features: &features, key: 0, fold: index % 5 },
                label(is_inside, &mut rng),
                1.0,
            );
            is_inside
        });
        let inside = inside.collect();
        (examples, inside)
    }

    const PROBES: [([f64; 3], bool); 3] =
        [([1.0, 0.45, 0.7], true), ([1.0, 0.45, 0.2], false), ([1.0, 0.8, 0.7], false)];

    #[test]
    fn the_regression_sees_a_band_that_one_action_alone_pays_in() {
        let (examples, inside) = banded(|_, rng| rng.below(3) as u32);
        let paid = inside.iter().zip(&examples.label_of).map(|(&inside, &action)| inside && action == 2);
        let outcomes: Vec<f64> = paid.map(|is_paid| 100.0 + 10.0 * f64::from(is_paid)).collect();
        let fitted = Regression::fit(&examples, &outcomes, Learners::All, 1, Progress::none()).unwrap();
        for (features, is_inside) in PROBES {
            let mut found = [0.0; 3];
            fitted.predict(Row { features: &features, key: 0, fold: 0 }, &mut found);
            let expected = [100.0, 100.0, 100.0 + 10.0 * f64::from(is_inside)];
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.5), "{found:?}");
        }
    }

    #[test]
    fn the_classifier_sees_a_band_among_three_classes() {
        let shares = |is_inside| if is_inside { [0.1, 0.1, 0.8] } else { [0.6, 0.3, 0.1] };
        let (examples, _) = banded(|is_inside, rng| rng.choose(shares(is_inside)) as u32);
        let fitted = Classifier::fit(&examples, Learners::All, 1, Progress::none()).unwrap();
        for (features, is_inside) in PROBES {
            let mut found = [0.0; 3];
            fitted.probabilities(Row { features: &features, key: 0, fold: 0 }, &mut found);
            assert!(found.iter().zip(shares(is_inside)).all(|(a, b)| (a - b).abs() < 0.1), "{found:?}");
        }
    }
}
