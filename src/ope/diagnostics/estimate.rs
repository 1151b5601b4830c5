//! One estimator's answer, as `evaluate` returns it.

use super::check::{Check, Level, Verdict};
use crate::ope::estimators::list::Estimator;
use crate::ope::estimators::method::EstimatorDetails;
use crate::ope::inference::bootstrap::Replicates;
use crate::ope::inference::contrasts::Contender;
use crate::ope::inference::interval::Precision;
use crate::ope::input::needs::Need;
use crate::quantity::Quantity;
use serde::Serialize;

/// One estimator's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Estimate {
    /// The estimator, as it was asked for.
    pub estimator: Estimator,
    /// Its `name` and its `setting` together.
    pub label: String,
    /// Its name in words, such as "FQE".
    pub name: &'static str,
    /// The window or the radius that it used, in words, such as "window 3".
    pub setting: Option<String>,
    /// What it can't run without.
    pub needs: Vec<Need>,
    /// The estimate, unless the estimator can't run.
    pub value: Option<Quantity>,
    /// A 95% interval, unless it can't be trusted. Beyond `noise`, it allows for any bias from a forgotten past that the
    /// log can't rule out.
    pub interval: Option<[f64; 2]>,
    /// The 95% range of sampling noise alone. It stays where only a sign of bias withholds `interval`.
    pub noise: Option<[f64; 2]>,
    /// How far it lies above the behaviour policy's value, unless the two sum over different steps.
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
}

/// The target's value less the behaviour policy's, both taken from the same resamples.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Difference {
    /// The estimate.
    pub value: Quantity,
    /// A 95% interval, unless the estimate's own is withheld.
    pub interval: Option<[f64; 2]>,
    /// What the interval shows.
    pub direction: Direction,
}

/// How the target compares with the behaviour policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Direction {
    /// The whole interval lies above 0.
    Better,
    /// The whole interval lies below 0.
    Worse,
    /// The interval holds 0, or there is none.
    Unclear,
    /// The target gives every logged action the behaviour policy's own probability.
    Same,
}

/// An estimate, with what its interval was made from.
pub struct Answer {
    pub estimate: Estimate,
    pub(super) replicates: Option<Replicates>,
    /// Another estimate that the interval also holds, to allow for a bias that the log can't rule out.
    pub(super) alternative: Option<Replicates>,
    pub(super) precision: Precision,
}

impl Answer {
    pub fn unavailable(estimator: &Estimator, why: String) -> Self {
        let verdict = Verdict { level: Level::Unsupported, reasons: vec![why.clone()] };
        let estimate = Estimate {
            verdict,
            unavailable: Some(why),
            ..Estimate::new(estimator, EstimatorDetails::default())
        };
        Self { estimate, replicates: None, alternative: None, precision: Precision::default() }
    }

    /// None if it has no interval.
    pub fn contender(&self) -> Option<Contender<'_>> {
        let replicates = self.estimate.interval.and(self.replicates.as_ref())?;
        Some(Contender { replicates, alternative: self.alternative.as_ref(), precision: self.precision })
    }
}

impl Estimate {
    /// With no value yet.
    pub(super) fn new(estimator: &Estimator, details: EstimatorDetails) -> Self {
        let definition = estimator.definition();
        let (name, setting) = (definition.name(), definition.setting(&details));
        Self {
            estimator: estimator.clone(),
            label: setting.as_ref().map_or(name.into(), |setting| format!("{name}, {setting}")),
            name,
            setting,
            needs: definition.needs(),
            value: None,
            interval: None,
            noise: None,
            difference: None,
            verdict: Verdict { level: Level::Unsupported, reasons: Vec::new() },
            checks: Vec::new(),
            assumption: None,
            unavailable: None,
            details,
        }
    }
}
