//! What `evaluate` is asked.

use super::estimators::list::Estimator;
use crate::policy::Policy;
use serde::Deserialize;

/// What [`evaluate`](crate::evaluate) should estimate.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct EvaluateRequest {
    /// The policy to evaluate.
    pub target: Policy,
    /// The discount γ.
    pub discount: f64,
    /// The estimators to run. The default is one of each family, with windows and radii chosen from the data, and kept
    /// coarse on a log of over 200,000 rows.
    #[serde(default)]
    pub estimators: Option<Vec<Estimator>>,
    /// Counts only this many steps of each episode. The default is all of them.
    #[serde(default)]
    pub horizon: Option<u32>,
    /// Whether to estimate the behaviour policy's probabilities from the logged actions, in place of any that the log holds.
    #[serde(default)]
    pub estimate_behavior: bool,
    /// The seed of the resamples and the folds.
    #[serde(default)]
    pub seed: Option<u32>,
}

impl EvaluateRequest {
    /// With the usual estimators, on every step of the log.
    pub fn new(target: Policy, discount: f64) -> Self {
        Self { target, discount, estimators: None, horizon: None, estimate_behavior: false, seed: None }
    }

    /// Runs these estimators in place of the default list.
    pub fn with_estimators(self, estimators: impl IntoIterator<Item = Estimator>) -> Self {
        Self { estimators: Some(estimators.into_iter().collect()), ..self }
    }

    /// Counts only this many steps of each episode.
    pub fn with_horizon(self, horizon: u32) -> Self {
        Self { horizon: Some(horizon), ..self }
    }

    /// Sets whether to estimate the behaviour policy's probabilities.
    pub fn with_estimate_behavior(self, estimate_behavior: bool) -> Self {
        Self { estimate_behavior, ..self }
    }

    /// Sets the seed of the resamples and the folds.
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }
}
