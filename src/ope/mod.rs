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
pub use estimators::{BellmanOptions, Estimator, EstimatorDetails, FdvfOptions, Features, Fit, Rows};
pub use evaluate::evaluate;
pub use explain::{
    Advice, BeliefBall, BeliefCover, Benchmark, BiasBound, Confounding, EpisodeBeliefs, HiddenStates,
    ImmediateEffect, PerStep, Remedy, Rung,
};
pub use inference::{Difference, Direction};
#[cfg(target_arch = "wasm32")]
pub use input::follow_log;
pub use input::{
    EvaluationInput, LoggedBeliefs, LoggedBeliefsRequest, Need, PreparedLog, RuleMatches, count_rules,
    fill_beliefs, logged_belief_count, logged_beliefs,
};
pub use nuisance::MemoryLevel;
pub use plan::Plan;
pub use request::{CompareRequest, EvaluateRequest};
pub use result::{ComparedTarget, Comparison, Contrast, Estimate, Evaluation, Headline};
