//! A table of means or of frequencies, for a category with too many values to be features.

use super::Predictor;
use super::examples::{Examples, Row};
use super::loss::log_odds;
use rustc_hash::FxHashMap;

/// A cell is shrunk towards its key, and a key towards all rows, by this many rows.
const PRIOR: f64 = 3.0;
/// In place of a key or a label.
const ANY: u32 = u32::MAX;

pub struct Cells {
    /// By (key, label) and then by fold, the rows and the sum of their outcomes.
    sums: FxHashMap<(u32, u32), Vec<[f64; 2]>>,
    has_outcomes: bool,
}

impl Cells {
    /// With outcomes, whose mean should be 0, it predicts those. Without, it predicts the labels.
    pub fn fit(examples: &Examples, outcomes: Option<&[f64]>) -> Self {
        let mut sums = FxHashMap::default();
        for (index, row) in examples.rows().enumerate() {
            let (label, weight) = (examples.label_of[index], examples.weights[index]);
            for cell in [(row.key, label), (row.key, ANY), (ANY, label), (ANY, ANY)] {
                let sums = &mut sums.entry(cell).or_insert_with(|| vec![[0.0; 2]; examples.folds])[row.fold];
                *sums = [sums[0] + weight, sums[1] + weight * outcomes.map_or(0.0, |all| all[index])];
            }
        }
        Self { sums, has_outcomes: outcomes.is_some() }
    }
}

impl Predictor for Cells {
    fn predict(&self, row: Row, out: &mut [f64]) {
        let sums = |key: u32, label: u32| {
            let folds = self.sums.get(&(key, label)).into_iter().flatten().enumerate();
            let others = folds.filter(|fold| fold.0 != row.fold);
            others.fold([0.0; 2], |all, (_, one)| [all[0] + one[0], all[1] + one[1]])
        };
        let (all, of_key) = (sums(ANY, ANY), sums(row.key, ANY));
        for (label, out) in (0..).zip(out) {
            let (of_label, cell) = (sums(ANY, label), sums(row.key, label));
            *out = match self.has_outcomes {
                true => {
                    let guess = of_key[1] / (of_key[0] + PRIOR) + of_label[1] / (of_label[0] + PRIOR);
                    (cell[1] + PRIOR * guess) / (cell[0] + PRIOR)
                }
                false => log_odds((cell[0] + PRIOR * of_label[0] / all[0].max(1.0)) / (of_key[0] + PRIOR)),
            };
        }
    }
}
