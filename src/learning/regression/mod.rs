//! Cross-fitted regressions: ridge, logistic, tables and boosted trees, and their blend.
//!
//! `fit` gives a value, which predicts a row from the folds that the row is not in.

mod blend;
mod cells;
mod examples;
mod logistic;
mod loss;
mod ridge;
mod splines;
mod stack;
mod tree;
mod trees;

pub use blend::{Classifier, Learners, Regression};
pub use examples::{Examples, Row};
pub use loss::log_odds;
pub use ridge::Gram;
pub use splines::Hinge;

/// Trees tell this many of the commonest labels apart. With more labels there are no curves, which would take too long.
const MOST_LABELS: usize = 12;

/// A fitted regression.
pub trait Predictor: Send + Sync {
    /// Writes a number for each label: the outcome under each action, or the log odds of each class.
    fn predict(&self, row: Row, out: &mut [f64]);
}
