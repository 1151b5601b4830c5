//! Off-policy evaluation: estimates of a target's value from a log, and the verdict on them.

mod input;

mod estimators;

mod inference;

mod diagnostics;

mod evaluate;
mod evaluation;
#[cfg(test)]
mod tests;

pub use diagnostics::{
    Advice, Check, Diagnostics, HeaviestEpisode, Level, Remedy, StepWeights, Unlogged, UnloggedPlace, Verdict,
};
pub use estimators::bellman::{BellmanOptions, Features};
pub use estimators::fdvf::FdvfOptions;
pub use estimators::list::Estimator;
pub use estimators::method::{EstimatorDetails, Fit};
pub use evaluate::{EvaluateRequest, evaluate};
pub use evaluation::{Difference, Estimate, Evaluation, Headline};
pub use input::evaluation_input::EvaluationInput;
#[cfg(target_arch = "wasm32")]
pub use input::logged_beliefs::follow_log;
pub use input::logged_beliefs::{LoggedBeliefs, LoggedBeliefsRequest, logged_beliefs};
