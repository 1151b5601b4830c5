//! What is learned from a log: hidden Markov models, and regressions.

pub mod features;
mod hmm;
mod normal_scores;
pub mod regression;

pub use hmm::{
    ColumnProfile, FitReport, FitRequest, FittedBeliefs, StateProfile, em_rounds, fit_and_report, fit_model,
};
pub use normal_scores::spread_indices;
