//! Runs a regression or a classifier on some of a log's rows, so that no row is predicted from its own unit.

use super::summary::MOST_CATEGORIES;
use crate::error::Result;
use crate::learning::features::Regressors;
use crate::learning::regression::{Classifier, Examples, Learners, Predictor, Regression, Row};
use crate::learning::spread_indices;
use crate::ope::input::{Place, PreparedLog};
use crate::runtime::{Progress, each_in_parallel};

/// With fewer rows there are five folds, so that each fit has most of them. With more, two are enough.
const ROWS_FOR_TWO_FOLDS: usize = 8000;
/// A fit sees as many rows as hold this many numbers, within these bounds. The fits' errors bias the answer, so
/// they must go on falling with its noise.
const CELLS_FITTED: usize = 10_000_000;
const ROWS_FITTED: [usize; 2] = [10_000, 500_000];
/// However wide the rows, it sees this many for each class.
const ROWS_FOR_A_CLASS: usize = 250;
/// Rows are predicted in parts of this many, of which a batch holds about so many numbers.
const ROWS_AT_ONCE: usize = 256;
const BATCH: usize = 200_000;

#[derive(Clone, Copy)]
pub struct CrossFit<'a> {
    pub prepared: &'a PreparedLog<'a>,
    pub regressors: &'a Regressors<'a>,
    pub learners: Learners,
}

impl CrossFit<'_> {
    /// Learns an outcome under each of `actions` actions from the `training` rows, of which there must be one. With one
    /// action, it ignores the logged ones. Then `visit` gets each of the `wanted` rows, with its predictions.
    pub fn regress(
        self,
        (training, wanted): (&[Place], &[Place]),
        (actions, outcome): (usize, &dyn Fn(Place) -> f64),
        progress: Progress,
        visit: &mut dyn FnMut(Place, &[f64]),
    ) -> Result<()> {
        let action = |(_, row): Place| if actions > 1 { self.prepared.log.action[row] } else { 0 };
        let (examples, sample) = self.examples(training, 1, actions, &action);
        let outcomes: Vec<f64> = sample.into_iter().map(outcome).collect();
        let (seed, part) = (self.prepared.seed, progress.part(0.0, 0.7));
        let fitted = Regression::fit(&examples, &outcomes, self.learners, seed, part)?;
        self.predict(&examples, wanted, progress, &|row, out| fitted.predict(row, out), visit)
    }

    /// Learns each row's class, and gives `visit` the row with the probability of each. There must be a row.
    pub fn classify(
        self,
        places: &[Place],
        (classes, class): (usize, &dyn Fn(Place) -> u32),
        progress: Progress,
        visit: &mut dyn FnMut(Place, &[f64]),
    ) -> Result<()> {
        let (examples, _) = self.examples(places, classes - 1, classes, class);
        let fitted = Classifier::fit(&examples, self.learners, self.prepared.seed, progress.part(0.0, 0.7))?;
        self.predict(&examples, places, progress, &|row, out| fitted.probabilities(row, out), visit)
    }

    fn examples(
        self,
        places: &[Place],
        outputs: usize,
        labels: usize,
        label: &dyn Fn(Place) -> u32,
    ) -> (Examples, Vec<Place>) {
        let width = self.regressors.width();
        let most = (CELLS_FITTED / (width * outputs.max(1)))
            .max(ROWS_FOR_A_CLASS * labels)
            .clamp(ROWS_FITTED[0], ROWS_FITTED[1]);
        let sample: Vec<Place> = spread_indices(places.len(), most).map(|index| places[index]).collect();
        let is_small = sample.len() < ROWS_FOR_TWO_FOLDS && self.learners != Learners::Trees;
        let (mut examples, mut features) =
            (Examples::new(width, if is_small { 5 } else { 2 }, labels), vec![0.0; width]);
        for &place in &sample {
            let row = self.row(place, examples.folds, &mut features);
            examples.push(row, label(place), self.prepared.sampling_weight(place.0));
        }
        (examples, sample)
    }

    fn row<'f>(self, (episode, row): Place, folds: usize, features: &'f mut [f64]) -> Row<'f> {
        let log = self.prepared.log;
        let has_keys = !log.binned && log.observations().len() > MOST_CATEGORIES;
        self.regressors.write(row, features);
        let key = if has_keys { log.observation[row] } else { 0 };
        Row { features, key, fold: self.prepared.unit(episode) % folds }
    }

    fn predict(
        self,
        examples: &Examples,
        places: &[Place],
        progress: Progress,
        predict: &(dyn Fn(Row, &mut [f64]) + Sync),
        visit: &mut dyn FnMut(Place, &[f64]),
    ) -> Result<()> {
        let (labels, parts) = (examples.labels, (BATCH / ROWS_AT_ONCE / examples.labels).max(16));
        let of_part = |places: &[Place]| {
            let (mut features, mut out) = (vec![0.0; examples.width], vec![0.0; labels * places.len()]);
            for (&place, out) in places.iter().zip(out.chunks_exact_mut(labels)) {
                predict(self.row(place, examples.folds, &mut features), out);
            }
            out
        };
        for (index, batch) in places.chunks(parts * ROWS_AT_ONCE).enumerate() {
            progress.part(0.7, 1.0).report((index * parts * ROWS_AT_ONCE) as f64 / places.len() as f64)?;
            let found = each_in_parallel(batch.chunks(ROWS_AT_ONCE), of_part);
            let rows = found.iter().flat_map(|part| part.chunks_exact(labels));
            batch.iter().zip(rows).for_each(|(&place, out)| visit(place, out));
        }
        Ok(())
    }
}
