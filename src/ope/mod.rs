//! Off-policy evaluation: estimates of a target's value from a log, and the verdict on them.

// Each of these imports only from those above it.
mod input;

mod estimators;

mod inference;

mod diagnostics;

mod request;

mod plan;

mod evaluate;

mod compare;

#[cfg(test)]
mod tests;

pub use compare::{ComparedTarget, Comparison, Contrast, compare};
pub use diagnostics::{
    Advice, BeliefBall, BeliefCover, Check, CheckCode, Diagnostics, Difference, Direction, EpisodeBeliefs,
    Estimate, Headline, HeaviestEpisode, HiddenStates, ImmediateEffect, Level, PerStep, PropensityHistogram,
    PropensityHistograms, Remedy, Rung, StepWeights, Threshold, Unlogged, UnloggedPlace, Verdict,
};
pub use estimators::bellman::{BellmanOptions, Features};
pub use estimators::fdvf::FdvfOptions;
pub use estimators::list::Estimator;
pub use estimators::method::{EstimatorDetails, Fit};
pub use evaluate::{Evaluation, evaluate};
pub use input::action_probabilities::{ActionProbabilities, action_probabilities};
pub use input::evaluation_input::EvaluationInput;
#[cfg(target_arch = "wasm32")]
pub use input::logged_beliefs::follow_log;
pub use input::logged_beliefs::{
    LoggedBeliefs, LoggedBeliefsRequest, fill_beliefs, logged_belief_count, logged_beliefs,
};
pub use input::memory::MemoryLevel;
pub use input::needs::Need;
pub use input::prepared_log::PreparedLog;
pub use input::rule_matches::{RuleMatches, count_rules};
pub use plan::{EvaluationPlan, plan_evaluation};
pub use request::{CompareRequest, EvaluateRequest};
