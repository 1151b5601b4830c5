//! Off-policy estimators and what they share; the verdict on them; and fitting a model to a log.
//!
//! `evaluate` makes a `Replay` of the log, `list` turns each `Estimator` into a `Method` on it, and `verdict` judges the result.

mod behavior;
mod bellman;
mod bootstrap;
mod doubly_robust;
mod evaluate;
mod evaluation;
mod fdvf;
mod fitting;
mod fqe;
mod importance;
mod importance_error;
mod keys;
mod list;
mod logged_beliefs;
mod marginalized;
mod method;
mod replay;
mod target;
#[cfg(test)]
mod tests;
mod trail;
mod verdict;
mod vocabulary;
mod weights;

pub use bellman::{BellmanOptions, Features};
pub use evaluate::{EvaluateRequest, evaluate};
pub use evaluation::{Difference, Estimate, Evaluation, Headline};
pub use fdvf::FdvfOptions;
pub use fitting::{FitReport, FitRequest, fit_and_report, fit_model};
pub use importance_error::ImportanceError;
pub use list::Estimator;
#[cfg(target_arch = "wasm32")]
pub use logged_beliefs::follow_log;
pub use logged_beliefs::{LoggedBeliefs, LoggedBeliefsRequest, logged_beliefs};
pub use method::{EstimatorDetails, Fit};
pub use replay::Replay;
pub use verdict::{
    Advice, Check, Diagnostics, HeaviestEpisode, Level, Remedy, StepWeights, Unlogged, UnloggedPlace, Verdict,
};
