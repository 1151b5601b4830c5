//! What `evaluate` and `compare` are asked.

use super::estimators::Estimator;
use crate::error::{Result, in_range};
use crate::limits;
use crate::log::Log;
use crate::numeric::{DEFAULT_SEED, normal};
use crate::policy::{Policy, Probabilities};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer};
use std::borrow::Cow;

/// What [`evaluate`](crate::evaluate) should estimate.
#[apply(request!)]
pub struct EvaluateRequest {
    /// The policy to evaluate.
    pub target: Policy,
    /// The discount γ.
    pub discount: f64,
    /// The estimators to run. The default is `pooled`, which gives the answer, and one of each other family that suits the log.
    #[serde(default)]
    #[setters(skip)]
    pub estimators: Option<Vec<Estimator>>,
    /// Counts only this many steps of each episode. The default is all of them.
    #[serde(default)]
    pub horizon: Option<u32>,
    /// Whether to estimate the behaviour policy's probabilities from the logged actions, in place of any that the log holds.
    /// A log that holds none has them estimated anyway.
    #[serde(default)]
    pub estimate_behavior: bool,
    /// The seed of the folds and the fits.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The number of states in the hidden Markov model that summarises long episodes. The default is chosen on held-out episodes.
    #[serde(default)]
    pub hidden_states: Option<u32>,
    /// The probability with which an interval is meant to hold. The default is 0.95.
    #[serde(default)]
    pub level: Option<f64>,
    /// Whether each estimate keeps each row's weight and fitted Q.
    #[serde(default)]
    pub keep_rows: bool,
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
            level: None,
            keep_rows: false,
        }
    }

    /// Runs these estimators in place of the default list.
    pub fn with_estimators(self, estimators: impl IntoIterator<Item = Estimator>) -> Self {
        Self { estimators: Some(estimators.into_iter().collect()), ..self }
    }

    pub(super) fn seed(&self) -> u32 {
        self.seed.unwrap_or(DEFAULT_SEED)
    }

    pub(super) fn level(&self) -> f64 {
        self.level.unwrap_or(0.95)
    }

    pub(super) fn shortened<'a>(&self, log: &'a Log) -> Result<Cow<'a, Log>> {
        let steps = self.horizon.map(limits::horizon).transpose()?.filter(|&steps| steps < log.horizon());
        Ok(steps.map_or(Cow::Borrowed(log), |steps| Cow::Owned(log.first_steps(steps))))
    }

    /// How many standard errors an interval spans on each side, in a large sample.
    pub(super) fn standard_errors(&self) -> Result<f64> {
        Ok(normal::quantile((1.0 + in_range("level", self.level(), 0.5, 0.999)?) / 2.0))
    }
}

/// What [`compare`](crate::compare) should estimate.
#[apply(request!)]
pub struct CompareRequest {
    /// The policies, each under its name. With none, they are the log's actions, each taken always.
    #[serde(default, deserialize_with = "named_policies")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, Policy>"))]
    pub targets: Vec<(String, Policy)>,
    /// The discount γ.
    pub discount: f64,
    /// The one to use for every target. The default is `pooled`.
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
    /// As in [`EvaluateRequest`].
    #[serde(default)]
    pub level: Option<f64>,
}

/// Reads a map in its own order.
fn named_policies<'de, D: Deserializer<'de>>(
    field: D,
) -> std::result::Result<Vec<(String, Policy)>, D::Error> {
    Ok(IndexMap::<_, _, FxBuildHasher>::deserialize(field)?.into_iter().collect())
}

impl CompareRequest {
    /// With the default estimator, on every step of the log.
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
            level: None,
        }
    }

    /// The targets, or else each of a log's actions, taken always.
    pub(crate) fn targets_on(&self, log: &Log) -> Cow<'_, [(String, Policy)]> {
        let always = |action: &String| {
            let otherwise = Some(Probabilities::ByName([(action.clone(), 1.0)].into()));
            (action.clone(), Policy::Rules { rules: Vec::new(), otherwise })
        };
        if self.targets.is_empty() {
            log.actions().iter().map(always).collect()
        } else {
            self.targets[..].into()
        }
    }

    /// The same settings, with no target of its own.
    pub(super) fn settings(&self) -> EvaluateRequest {
        let Self { discount, horizon, estimate_behavior, seed, hidden_states, level, .. } = *self;
        let one = EvaluateRequest::new(Policy::default(), discount);
        EvaluateRequest { horizon, estimate_behavior, seed, hidden_states, level, ..one }
    }
}
