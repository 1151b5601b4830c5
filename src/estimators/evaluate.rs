//! Runs estimators on a log.

use super::list::Estimator;
use super::method::EstimatorDetails;
use super::replay::Replay;
use super::weights::Weights;
use crate::data::Log;
use crate::error::{ErrorCode, Result};
use crate::model::Model;
use crate::policy::Policy;
use crate::quantity::{Basis, Quantity};
use crate::scaled::Scaled;
use crate::work::Progress;
use serde::{Deserialize, Serialize};

/// What [`evaluate`] should estimate.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    /// The policy to evaluate.
    pub target: Policy,
    /// The discount γ.
    pub discount: f64,
    /// The estimators to run. The default is the four forms of importance sampling.
    #[serde(default)]
    pub estimators: Option<Vec<Estimator>>,
    /// The seed of the resamples.
    #[serde(default)]
    pub seed: Option<u32>,
}

/// One estimator's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Estimate {
    /// The estimator, as it was asked for.
    pub estimator: Estimator,
    /// The estimate, unless the estimator can't run.
    pub value: Option<Quantity>,
    /// A 95% interval, unless it is withheld.
    pub interval: Option<[f64; 2]>,
    /// What the estimator needs, if it can't run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    /// What the estimator chose, and how well the data supports it.
    pub details: EstimatorDetails,
}

/// The state of the importance weights at the horizon.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostics {
    /// (Σρ)² / Σρ².
    pub effective_sample_size: Option<f64>,
    /// The mean of ρ, whose expectation is 1.
    pub mean_weight: Option<Quantity>,
}

/// The result of [`evaluate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Evaluation {
    /// In the order asked.
    pub estimates: Vec<Estimate>,
    /// The state of the importance weights.
    pub diagnostics: Diagnostics,
}

/// Estimates a policy's value from a log. The model, if there is one, turns histories into beliefs.
pub fn evaluate(
    log: &Log,
    model: Option<&Model>,
    request: &EvaluateRequest,
    progress: Progress,
) -> Result<Evaluation> {
    let replay = Replay::new(log, model, &request.target, request.discount)?;
    let standard = [Estimator::Is {}, Estimator::Wis {}, Estimator::Pdis {}, Estimator::Wpdis {}];
    let estimators = request.estimators.as_deref().unwrap_or(&standard);
    let mut estimates = Vec::new();
    for (place, estimator) in estimators.iter().enumerate() {
        let [from, to] = [place, place + 1].map(|done| done as f64 / estimators.len() as f64);
        let (value, details, unavailable) = match estimator.fit(&replay, progress.part(from, to)) {
            Ok(fit) => (Some(fit.value), fit.details, None),
            Err(error) if matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit) => {
                (None, EstimatorDetails::default(), Some(error.message))
            }
            Err(error) => return Err(error.within(&format!("estimators[{place}]"))),
        };
        estimates.push(Estimate {
            estimator: estimator.clone(),
            value,
            interval: None,
            unavailable,
            details,
        });
    }
    let sums = replay.ratios().ok().and_then(|ratios| Weights::new(ratios, None).sums_by_step().pop());
    let diagnostics = Diagnostics {
        effective_sample_size: sums.map(super::weights::effective_size),
        mean_weight: sums.map(|[sum, _]| (sum / Scaled::new(log.episodes() as f64)).quantity(Basis::Exact)),
    };
    progress.report(1.0);
    Ok(Evaluation { estimates, diagnostics })
}
