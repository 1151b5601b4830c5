//! The regression and the classifier that the estimators use: every learner that the rows allow, stacked.

use super::cells::Cells;
use super::examples::{Examples, Row};
use super::logistic::Logistic;
use super::loss::{Loss, Problem, log_odds, probability};
use super::ridge::Ridge;
use super::splines::Splines;
use super::stack::{Stack, is_signal};
use super::tree::Binned;
use super::{MOST_LABELS, Predictor};
use crate::error::Result;
use crate::numeric::vector::normalize;
use crate::numeric::{Rng, Sample};
use crate::runtime::{Progress, each_in_parallel, in_parallel};
use std::sync::OnceLock;

/// With fewer rows, a curve or a tree only adds noise. A class needs a quarter as many.
const ROWS_FOR_CURVES: usize = 150;
const ROWS_FOR_LINES: usize = 10;
/// Each action's mean residual is added back, shrunk by this many rows so that no row predicts itself.
const INTERCEPT_PRIOR: f64 = 20.0;
/// A learner of rare classes is tested on this many held-out rows.
const ROWS_TESTED: usize = 10_000;
const TREE_STREAM: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Learners {
    All,
    /// No trees, for speed.
    Smooth,
    /// No lines or curves, for a caller that fits its own.
    Trees,
    /// No curves or trees.
    Lines,
    /// The same, with one line for all folds. So a row is predicted partly from itself.
    SharedLines,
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
        let may_bend = matches!(learners, Learners::All | Learners::Smooth) && examples.labels <= MOST_LABELS;
        let curves =
            (has_lines && may_bend && examples.len() >= ROWS_FOR_CURVES).then(|| Splines::new(examples));
        let fit = |splines, progress: Progress| -> Result<Box<dyn Predictor>> {
            Ok(match outcomes {
                Some(outcomes) => {
                    let ridge = Ridge::fit(examples, outcomes, splines, progress)?;
                    Box::new(if learners == Learners::SharedLines { ridge.shared() } else { ridge })
                }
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

    /// For each example, what one learner predicts of the labels that are `wanted` there. It was fitted without one
    /// `fold`, or else without the example's own.
    fn predictions<'w>(
        &self,
        examples: &Examples,
        (learner, fold): (usize, Option<usize>),
        wanted: impl Fn(usize) -> &'w [u32],
    ) -> Vec<f64> {
        let (mut all, mut out) = (Vec::new(), vec![0.0; examples.labels]);
        for (index, row) in examples.rows().enumerate().filter(|one| !wanted(one.0).is_empty()) {
            self.0[learner].predict(Row { fold: fold.unwrap_or(row.fold), ..row }, &mut out);
            all.extend(wanted(index).iter().map(|&label| out[label as usize]));
        }
        all
    }

    /// For each learner, 1 if it rates rows' own classes above their share, by more than chance would; and otherwise 0.
    fn signals(&self, examples: &Examples, classes: &[(u32, usize)]) -> Vec<f64> {
        let shares = classes.iter().map(|&(class, rows)| (class, rows as f64 / examples.len() as f64));
        let usual: Vec<_> = shares.map(|(class, share)| (class, (share, log_odds(share)))).collect();
        each_in_parallel(&self.0, |learner| {
            let mut out = vec![0.0; examples.labels];
            let rows = examples.rows().zip(&examples.label_of).step_by(examples.len().div_ceil(ROWS_TESTED));
            let gains = rows.map(|(row, &own)| {
                learner.predict(row, &mut out);
                let gain = |&(class, (share, odds)): &(u32, (f64, f64))| {
                    (f64::from(class == own) - share) * (out[class as usize] - odds)
                };
                usual.iter().map(gain).sum()
            });
            f64::from(is_signal(gains))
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
    let may_grow = matches!(learners, Learners::All | Learners::Trees);
    let is_worthwhile = may_grow && examples.has_features() && examples.len() >= ROWS_FOR_CURVES;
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
        let common = examples.commonest(MOST_LABELS);
        let indicated: Vec<u32> = common[usize::from(common.len() <= 2)..].iter().map(|one| one.0).collect();
        let mut columns = binned(examples, learners);
        if let Some(columns) = &mut columns {
            let indicator =
                |&action: &u32| examples.label_of.iter().map(move |&taken| (taken == action).into());
            columns
                .extend(indicated.iter().map(|action| Binned::new(&indicator(action).collect::<Vec<_>>())));
        }
        let problem = Problem { outcomes: &outcomes, weights: &examples.weights, loss: Loss::Squared };
        let of = |learner, fold| {
            smooth.predictions(examples, (learner, fold), |row| &examples.label_of[row..=row])
        };
        let (rng, part) = (Rng::stream(seed, TREE_STREAM), progress.part(0.3, 1.0));
        let (stack, fitted) =
            Stack::fit(examples, problem, (smooth.0.len(), &of), columns.as_deref(), rng, part)?;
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

/// Predicts the probability of each class. Each is stacked against the rest, but for the rare ones of many classes. Those
/// have too few rows to weigh the learners, so they take each that passes one test of them all.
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
        let (rare, stacked): (Vec<_>, Vec<_>) = (classes[remainder.iter().len()..].iter())
            .partition(|class| classes.len() > MOST_LABELS && MOST_LABELS * class.1 < examples.len());
        let signals = if rare.is_empty() { Vec::new() } else { smooth.signals(examples, &classes) };
        for (class, rows) in rare {
            stacks[class as usize] =
                Some(Stack::fixed(log_odds(rows as f64 / examples.len() as f64), &signals));
        }
        let has_trees = |class: &(u32, usize)| 4 * class.1 >= ROWS_FOR_CURVES;
        let columns = stacked.iter().any(has_trees).then(|| binned(examples, learners)).flatten();
        let labels: Vec<u32> = stacked.iter().map(|class| class.0).collect();
        // A learner predicts every class at once, so the classes share its predictions.
        let shared = vec![vec![OnceLock::new(); examples.folds + 1]; smooth.0.len()];
        let mut rng = Rng::stream(seed, TREE_STREAM);
        let jobs = stacked.iter().enumerate().map(|class| (class, rng.fork()));
        let fitted = in_parallel(jobs, progress.part(0.4, 1.0), |((at, class), rng), progress| {
            let outcomes: Vec<f64> = examples.label_of.iter().map(|&own| (own == class.0).into()).collect();
            let problem = Problem { outcomes: &outcomes, weights: &examples.weights, loss: Loss::Logistic };
            let of = |learner: usize, fold: Option<usize>| {
                let predict = || smooth.predictions(examples, (learner, fold), |_| &labels);
                let all = shared[learner][fold.unwrap_or(examples.folds)].get_or_init(predict);
                all.iter().skip(at).step_by(labels.len()).copied().collect()
            };
            let columns = columns.as_deref().filter(|_| has_trees(class));
            Ok(Stack::fit(examples, problem, (smooth.0.len(), &of), columns, rng, progress)?.0)
        })?;
        labels.iter().zip(fitted).for_each(|(&class, stack)| stacks[class as usize] = Some(stack));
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
    use crate::numeric::vector::{add_scaled, times};

    /// Two uniform features, and whether the first is within a band and the second above a cut-off.
    fn banded(label: impl Fn(bool, &mut Rng) -> u32) -> (Examples, Vec<bool>) {
        let (mut examples, mut rng) = (Examples::new(3, 5, 3), Rng::new(1));
        let inside = (0..3000).map(|index| {
            let features = [1.0, rng.uniform(), rng.uniform()];
            let is_inside = (0.3..0.6).contains(&features[1]) && features[2] > 0.4;
            let row = Row { features: &features, key: 0, fold: index % 5 };
            examples.push(row, label(is_inside, &mut rng), 1.0);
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

    /// Unweighted, the mean of the chosen class's log odds is about 0.4. A calibrated fit leaves half of that.
    #[test]
    fn weights_from_a_noisy_classifier_balance_what_the_logger_used() {
        for (classes, width, rows) in [(8, 40, 2000), (60, 40, 8000)] {
            let (mut examples, mut rng) = (Examples::new(1 + width, 2, classes), Rng::new(2));
            let mut draw =
                |count| (0..count).map(|_| 12f64.sqrt() * (rng.uniform() - 0.5)).collect::<Vec<_>>();
            let (slopes, all) = (draw(classes * width), draw(rows * width));
            let taken = all.chunks(width).enumerate().map(|(index, x)| {
                let odds: Vec<f64> =
                    times(&slopes, x).iter().map(|sum| 0.7 * sum / (width as f64).sqrt()).collect();
                let mut shares: Vec<f64> = odds.iter().map(|&odds| libm::exp(odds)).collect();
                normalize(&mut shares);
                let class = rng.choose(shares);
                let row = Row { features: &[&[1.0], x].concat(), key: 0, fold: index % 2 };
                examples.push(row, class as u32, 1.0);
                odds[class] - Sample::new(&odds).mean
            });
            let taken: Vec<f64> = taken.collect();
            let fitted = Classifier::fit(&examples, Learners::Smooth, 1, Progress::none()).unwrap();
            let (mut found, mut sums) = (vec![0.0; classes], [0.0; 2]);
            for ((row, &class), odds) in examples.rows().zip(&examples.label_of).zip(taken) {
                fitted.probabilities(row, &mut found);
                add_scaled(&mut sums, 1.0 / found[class as usize], &[odds, 1.0]);
            }
            assert!((sums[0] / sums[1]).abs() < 0.1, "{classes}: {}", sums[0] / sums[1]);
        }
    }

    #[test]
    fn a_classifier_that_leans_on_trees_keeps_a_rare_class_rare() {
        for seed in 0..8 {
            let (mut examples, mut rng) = (Examples::new(9, 5, 2), Rng::new(seed));
            for index in 0..800 {
                let features: Vec<f64> = (0..9).map(|at| if at == 0 { 1.0 } else { rng.uniform() }).collect();
                let is_taken = rng.happens(if features[1].min(features[2]) > 0.5 { 0.5 } else { 0.1 });
                examples.push(Row { features: &features, key: 0, fold: index % 5 }, is_taken.into(), 1.0);
            }
            let fitted = Classifier::fit(&examples, Learners::All, 1, Progress::none()).unwrap();
            let (mut found, mut excess) = ([0.0; 2], 0.0);
            for (row, &class) in examples.rows().zip(&examples.label_of) {
                fitted.probabilities(row, &mut found);
                excess += (found[1] - f64::from(class)) / 800.0;
            }
            assert!(excess.abs() < 0.025, "{seed}: {excess}");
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
