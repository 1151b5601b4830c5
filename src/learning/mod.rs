//! What is learned from a log: hidden Markov models, and regressions.

mod discrete;
pub mod features;
mod logistic;
mod mixed;
mod normal_scores;
mod ridge;
mod selection;

pub use discrete::{FitReport, FitRequest, fit_and_report, fit_model, is_fitted};
pub use logistic::Logistic;
pub use mixed::{ColumnProfile, FittedBeliefs, StateProfile, em_rounds};
pub use normal_scores::spread_indices;
pub use ridge::{Gram, Ridge};
pub use selection::Selection;
