//! Off-policy evaluation: estimates of a target's value from a log, and the verdict on them.

// Each of these imports only from those above it.
mod input;

mod estimators;

mod inference;

mod diagnostics;

mod request;

mod plan;

mod evaluate;

#[cfg(test)]
mod tests;

pub use diagnostics::{
    Advice, Check, CheckCode, Diagnostics, Difference, Direction, Estimate, Headline, HeaviestEpisode, Level,
    Remedy, StepWeights, Threshold, Unlogged, UnloggedPlace, Verdict,
};
pub use estimators::bellman::{BellmanOptions, Features};
pub use estimators::fdvf::FdvfOptions;
pub use estimators::list::Estimator;
pub use estimators::method::{EstimatorDetails, Fit};
pub use evaluate::{Evaluation, evaluate};
pub use input::evaluation_input::EvaluationInput;
#[cfg(target_arch = "wasm32")]
pub use input::logged_beliefs::follow_log;
pub use input::logged_beliefs::{
    LoggedBeliefs, LoggedBeliefsRequest, fill_beliefs, logged_belief_count, logged_beliefs,
};
pub use input::needs::Need;
pub use input::prepared_log::PreparedLog;
pub use input::rule_matches::RuleMatches;
pub use plan::{EvaluationPlan, plan_evaluation};
pub use request::EvaluateRequest;
