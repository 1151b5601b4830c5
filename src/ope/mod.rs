//! Off-policy evaluation: estimates of a target's value from a log, and the verdict on them.

// Each of these imports only from those above it.
mod thresholds;

mod input;

mod nuisance;

mod inference;

mod estimators;

mod checks;

mod explain;

mod request;

mod plan;

mod result;

mod sentences;
mod short_episodes;

mod defaults;

mod action_probabilities;

mod analyse;

mod evaluate;

mod compare;

#[cfg(test)]
mod tests;

pub use action_probabilities::{ActionProbabilities, action_probabilities};
pub use checks::{
    Check, CheckCode, Diagnostics, Level, PropensityHistogram, PropensityHistograms, StepWeights, Threshold,
    Unlogged, UnloggedPlace, Verdict,
};
pub use compare::compare;
pub use defaults::{EvaluationPlan, plan_evaluation};
pub use estimators::bellman::{BellmanOptions, Features};
pub use estimators::fdvf::FdvfOptions;
pub use estimators::list::Estimator;
pub use estimators::method::{EstimatorDetails, Fit};
pub use estimators::rows::Rows;
pub use evaluate::evaluate;
pub use explain::{
    Advice, BeliefBall, BeliefCover, Benchmark, BiasBound, Confounding, EpisodeBeliefs, HiddenStates,
    ImmediateEffect, PerStep, Remedy, Rung,
};
pub use inference::difference::{Difference, Direction};
pub use input::evaluation_input::EvaluationInput;
#[cfg(target_arch = "wasm32")]
pub use input::logged_beliefs::follow_log;
pub use input::logged_beliefs::{
    LoggedBeliefs, LoggedBeliefsRequest, fill_beliefs, logged_belief_count, logged_beliefs,
};
pub use input::needs::Need;
pub use input::prepared_log::PreparedLog;
pub use input::rule_matches::{RuleMatches, count_rules};
pub use nuisance::memory::MemoryLevel;
pub use plan::Plan;
pub use request::{CompareRequest, EvaluateRequest};
pub use result::{ComparedTarget, Comparison, Contrast, Estimate, Evaluation, Headline};
