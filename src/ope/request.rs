//! What `evaluate` and `compare` are asked.

use super::estimators::list::Estimator;
use super::input::prepared_log::PreparedLog;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::Policy;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::borrow::Cow;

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
    /// coarse on a log of over 200,000 rows. Long episodes get the ladder of memory if the log has covariates, or if
    /// nothing else earns an interval.
    #[serde(default)]
    pub estimators: Option<Vec<Estimator>>,
    /// Counts only this many steps of each episode. The default is all of them.
    #[serde(default)]
    pub horizon: Option<u32>,
    /// Whether to estimate the behaviour policy's probabilities from the logged actions, in place of any that the log holds.
    /// A log that has covariates and no probabilities has them estimated anyway.
    #[serde(default)]
    pub estimate_behavior: bool,
    /// The seed of the resamples and the folds.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The number of states in the hidden Markov model that gives linear FQE its beliefs. The default is chosen on held-out episodes.
    #[serde(default)]
    pub hidden_states: Option<u32>,
}

impl EvaluateRequest {
    /// With the usual estimators, on every step of the log.
    pub fn new(target: Policy, discount: f64) -> Self {
        Self {
            target,
            discount,
            estimators: None,
            horizon: None,
            estimate_behavior: false,
            seed: None,
            hidden_states: None,
        }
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

    /// Sets the number of hidden states.
    pub fn with_hidden_states(self, states: u32) -> Self {
        Self { hidden_states: Some(states), ..self }
    }

    pub(super) fn shortened<'a>(&self, log: &'a Log) -> Result<Cow<'a, Log>> {
        let steps = self.horizon.map(limits::horizon).transpose()?.filter(|&steps| steps < log.horizon());
        Ok(steps.map_or(Cow::Borrowed(log), |steps| Cow::Owned(log.first_steps(steps))))
    }

    pub(super) fn prepare<'a>(&self, log: &'a Log, model: Option<&'a Model>) -> Result<PreparedLog<'a>> {
        let mut prepared = PreparedLog::new(log, model)?;
        prepared.seed = self.seed.unwrap_or(DEFAULT_SEED);
        prepared.estimates_propensities |= self.estimate_behavior;
        prepared.hidden_states = self.hidden_states;
        Ok(prepared)
    }
}

/// What [`compare`](crate::compare) should estimate.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CompareRequest {
    /// The policies, each under its name.
    #[serde(deserialize_with = "named_policies")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, Policy>"))]
    pub targets: Vec<(String, Policy)>,
    /// The discount γ.
    pub discount: f64,
    /// The default is the first that gives every target an interval, in the order of `evaluate`'s headline.
    #[serde(default)]
    pub estimator: Option<Estimator>,
    /// As in [`EvaluateRequest`].
    #[serde(default)]
    pub horizon: Option<u32>,
    /// As in [`EvaluateRequest`].
    #[serde(default)]
    pub estimate_behavior: bool,
    /// As in [`EvaluateRequest`].
    #[serde(default)]
    pub seed: Option<u32>,
    /// As in [`EvaluateRequest`].
    #[serde(default)]
    pub hidden_states: Option<u32>,
}

/// Reads a map in its own order.
fn named_policies<'de, D: Deserializer<'de>>(
    field: D,
) -> std::result::Result<Vec<(String, Policy)>, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, Policy)>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object with a policy under each name")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    field.deserialize_map(Entries)
}

impl CompareRequest {
    /// With the estimator chosen from the data, on every step of the log.
    pub fn new<N: Into<String>>(targets: impl IntoIterator<Item = (N, Policy)>, discount: f64) -> Self {
        let targets = targets.into_iter().map(|(name, policy)| (name.into(), policy)).collect();
        Self {
            targets,
            discount,
            estimator: None,
            horizon: None,
            estimate_behavior: false,
            seed: None,
            hidden_states: None,
        }
    }

    /// Uses this estimator for every target.
    pub fn with_estimator(self, estimator: Estimator) -> Self {
        Self { estimator: Some(estimator), ..self }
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

    /// Sets the number of hidden states.
    pub fn with_hidden_states(self, states: u32) -> Self {
        Self { hidden_states: Some(states), ..self }
    }

    /// Puts the targets in the order of these names. The bindings need it, since a JSON value sorts its keys.
    #[doc(hidden)]
    pub fn in_order(mut self, names: &[String]) -> Self {
        self.targets.sort_by_key(|target| names.iter().position(|name| *name == target.0));
        self
    }

    /// What it shares with a request to evaluate one target.
    pub(super) fn settings(&self) -> EvaluateRequest {
        let Self { discount, horizon, estimate_behavior, seed, hidden_states, .. } = *self;
        EvaluateRequest {
            horizon,
            estimate_behavior,
            seed,
            hidden_states,
            ..EvaluateRequest::new(Policy::default(), discount)
        }
    }
}
