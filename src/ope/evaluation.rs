//! What [`evaluate`](super::evaluate) returns.

use super::diagnostics::{Advice, Check, Diagnostics, Verdict};
use super::estimators::list::Estimator;
use super::estimators::method::EstimatorDetails;
use crate::quantity::Quantity;
use serde::Serialize;

/// Whether a log can say what a policy is worth, and what it says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evaluation {
    /// Whether the log can answer with no assumption about memory. It doesn't depend on which estimators were asked for.
    pub verdict: Verdict,
    /// Each test behind the verdict, passed or not.
    pub checks: Vec<Check>,
    /// The estimate to quote, unless none can be trusted.
    pub headline: Option<Headline>,
    /// In the order asked.
    pub estimates: Vec<Estimate>,
    /// The mean discounted return of the logged episodes.
    pub behavior_value: Quantity,
    /// The figures behind the verdict.
    pub diagnostics: Diagnostics,
    /// What every estimate takes for granted.
    pub assumptions: Vec<String>,
    /// What would give a firmer answer.
    pub advice: Vec<Advice>,
}

/// One estimator's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Estimate {
    /// The estimator, as it was asked for.
    pub estimator: Estimator,
    /// Its name in words, with the window or radius that it used.
    pub label: String,
    /// The estimate, unless the estimator can't run.
    pub value: Option<Quantity>,
    /// A 95% interval, unless it can't be trusted.
    pub interval: Option<[f64; 2]>,
    /// The 95% range of sampling noise. It equals `interval`, but stays where only a known bias withholds that.
    pub noise: Option<[f64; 2]>,
    /// This estimator's own standing.
    pub verdict: Verdict,
    /// What this estimator assumes beyond the evaluation's `assumptions`. Its interval holds only if that does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assumption: Option<String>,
    /// What the estimator needs, if it can't run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    /// What the estimator chose, and how well the data supports it.
    pub details: EstimatorDetails,
}

/// The estimate to quote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Headline {
    /// Its place in `estimates`.
    pub index: usize,
    /// Why it was chosen.
    pub why: String,
    /// How far it lies above the behaviour policy's value, unless the two sum over different steps.
    pub difference: Option<Difference>,
}

/// The target's value less the behaviour policy's, both taken from the same resamples.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Difference {
    /// The estimate.
    pub value: Quantity,
    /// A 95% interval, unless the headline's is withheld.
    pub interval: Option<[f64; 2]>,
}
