//! What `evaluate` and `compare` return. The report reads these same types back from JSON.

use super::checks::{Check, Diagnostics, Verdict};
use super::estimators::{Estimator, EstimatorDetails, Rows};
use super::explain::{Advice, Confounding, HiddenStates, ImmediateEffect, PerStep, Rung};
use super::inference::Difference;
use super::input::{Need, RuleMatches};
use super::plan::Plan;
use crate::quantity::Quantity;

/// What a log says of one policy.
#[apply(data!)]
pub struct Evaluation {
    /// The policy's estimated value. There is none without an interval.
    pub value: Option<Quantity>,
    /// Its interval, unless the log can't tell.
    pub interval: Option<[f64; 2]>,
    /// How far it lies above the logging policy's value, unless the two sum over different steps.
    pub difference: Option<Difference>,
    /// How far that answer can be trusted.
    pub verdict: Verdict,
    /// The answer, in a sentence.
    pub conclusion: String,
    /// What the verdict means, in a sentence.
    pub trust: String,
    /// The probability with which each interval is meant to hold.
    pub level: f64,
    /// With estimated propensities and one step, the robustness value of `difference`: the share of what is left unexplained,
    /// of both the reward and the weights, that a hidden confounder would have to explain to bring it to 0.
    pub sensitivity: Option<Quantity>,
    /// More on that, or why there is none. None if the propensities were logged.
    pub confounding: Option<Confounding>,
    /// Whether the log can answer with no assumption about memory. It doesn't depend on which estimators were asked for.
    pub log_verdict: Verdict,
    /// Each test behind `log_verdict`, passed or not.
    pub checks: Vec<Check>,
    /// Which of the estimates is the answer. None if none has an interval.
    pub headline: Option<Headline>,
    /// In the order asked.
    pub estimates: Vec<Estimate>,
    /// The logging policy's mean discounted return, with censoring allowed for.
    pub behavior_value: Quantity,
    /// What was decided about the log before anything was fitted.
    pub plan: Plan,
    /// The figures behind `log_verdict`.
    pub diagnostics: Diagnostics,
    /// What every estimate assumes.
    pub assumptions: Vec<String>,
    /// What would give a firmer answer.
    pub advice: Vec<Advice>,
    /// What was doubtful in matching the target and the model to the log. The log's own warnings are not repeated.
    pub warnings: Vec<String>,
    /// The rows that each rule matched, if the target is a table or has rules.
    pub rules: Option<RuleMatches>,
    /// The default estimate as ever less of each history is pooled. Empty if there was no need to pool.
    pub ladder: Vec<Rung>,
    /// The answer for each step, if episodes are few and long.
    pub per_step: Option<PerStep>,
    /// What the treatment adds to its own step's reward, for two actions and long episodes.
    pub immediate_effect: Option<ImmediateEffect>,
    /// The model behind the beliefs, if one was fitted.
    pub hidden_states: Option<HiddenStates>,
}

/// The estimate that is the answer.
#[apply(data!)]
pub struct Headline {
    /// Its index in `estimates`.
    pub index: usize,
    /// Why it was chosen.
    pub why: String,
    /// How far it lies above the logging policy's value, unless the two sum over different steps.
    pub difference: Option<Difference>,
}

/// One estimator's answer.
#[apply(data!)]
pub struct Estimate {
    /// The estimator, as it was asked for.
    pub estimator: Estimator,
    /// Its `name` and its `setting` together.
    pub label: String,
    /// Its name in words, such as "FQE".
    pub name: String,
    /// The window or the radius that it used, in words, such as "window 3".
    pub setting: Option<String>,
    /// What it can't run without.
    pub needs: Vec<Need>,
    /// What the estimator gives, however unreliable; none if it can't run. The default one gives none without an interval.
    pub value: Option<Quantity>,
    /// Its interval, unless it can't be trusted. Beyond `noise`, it allows for a bias that the log can't rule out.
    pub interval: Option<[f64; 2]>,
    /// The range of sampling noise alone. It stays where only a sign of bias withholds `interval`.
    pub noise: Option<[f64; 2]>,
    /// How far it lies above the logging policy's value, unless the two sum over different steps.
    pub difference: Option<Difference>,
    /// How far this estimate can be trusted.
    pub verdict: Verdict,
    /// The tests behind that verdict.
    pub checks: Vec<Check>,
    /// What this estimator assumes beyond the evaluation's `assumptions`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assumption: Option<String>,
    /// What the estimator needs, if it can't run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    /// What the estimator chose, and how well the data supports it.
    pub details: EstimatorDetails,
    /// Each row's weight and fitted Q, if `keepRows` asked for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
}

/// Which of several policies is best, and whether the log can tell.
#[apply(data!)]
pub struct Comparison {
    /// In the order asked.
    pub targets: Vec<ComparedTarget>,
    /// One for each pair.
    pub contrasts: Vec<Contrast>,
    /// The targets that no other is shown to beat.
    pub best: Vec<String>,
    /// The worst of the targets' verdicts.
    pub verdict: Verdict,
    /// The answer, in a sentence or two.
    pub conclusion: String,
    /// What the verdict means, in a sentence.
    pub trust: String,
    /// The probability with which each target's interval, and all the contrasts' at once, are meant to hold.
    pub level: f64,
    /// As in [`Evaluation`], for the difference between the two highest estimates.
    pub sensitivity: Option<Quantity>,
    /// Likewise.
    pub confounding: Option<Confounding>,
    /// The estimator that was used for all of them.
    pub estimator: Estimator,
    /// Its name in words.
    pub label: String,
    /// Why it was used.
    pub why: String,
    /// The logging policy's mean discounted return, with censoring allowed for.
    pub behavior_value: Quantity,
    /// What was decided about the log before anything was fitted.
    pub plan: Plan,
    /// What every estimate assumes.
    pub assumptions: Vec<String>,
    /// What would give a firmer answer for the least supported target.
    pub advice: Vec<Advice>,
    /// What was doubtful in the targets.
    pub warnings: Vec<String>,
}

/// One target's estimate.
#[apply(data!)]
pub struct ComparedTarget {
    /// The name that it was given.
    pub name: String,
    /// The estimate. There is none without an interval.
    pub value: Option<Quantity>,
    /// An interval for this target alone, unless the log can't tell.
    pub interval: Option<[f64; 2]>,
    /// How far the estimate can be trusted.
    pub verdict: Verdict,
    /// The tests behind that verdict.
    pub checks: Vec<Check>,
    /// Its distance from the logging policy's value.
    pub difference: Option<Difference>,
    /// What the estimator assumes beyond the comparison's `assumptions`.
    pub assumption: Option<String>,
}

/// The value of one target less that of another.
#[apply(data!)]
pub struct Contrast {
    /// The earlier target's name.
    pub first: String,
    /// The later one's.
    pub second: String,
    /// The first's value less the second's, if both have one.
    pub value: Option<Quantity>,
    /// The intervals of all the contrasts are meant to hold at once.
    pub interval: Option<[f64; 2]>,
}
