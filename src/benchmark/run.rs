//! One run: a simulated log, and an estimator's answer on it.

use crate::error::{Error, ErrorCode, Result};
use crate::log::Log;
use crate::model::Model;
use crate::ope::{Estimator, EvaluateRequest, EvaluationInput, PreparedLog, evaluate};
use crate::policy::{Policy, with_functions};
use crate::runtime::Progress;
use crate::simulation::{SimulateRequest, simulate};
use serde::{Deserialize, Serialize};

/// Which log to draw. A run's log with fewer episodes is the beginning of its log with more.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogRequest {
    /// Its seed is the whole benchmark's.
    pub simulation: SimulateRequest,
    /// The run, from 0.
    pub run: u32,
    /// Second samples are drawn if one of these needs them.
    pub estimators: Vec<Estimator>,
}

impl LogRequest {
    /// The seed of this run's log.
    pub fn seed(&self) -> u32 {
        self.simulation.seed.unwrap_or(crate::numeric::DEFAULT_SEED).wrapping_mul(1000).wrapping_add(self.run)
    }
}

/// The log that every estimator sees in one run.
pub fn benchmark_log(model: &Model, request: &LogRequest, progress: Progress) -> Result<Log> {
    let needs_two =
        request.estimators.iter().any(|estimator| matches!(estimator, Estimator::DoubleSampling(_)));
    let simulation = request.simulation.clone().with_seed(request.seed());
    simulate(model, &simulation.with_double_sample(needs_two || request.simulation.double_sample), progress)
}

/// An estimator that lacks something gives the reason in place of an answer. Any other error is the caller's.
pub fn unless_unavailable<T>(answer: Result<T>, unavailable: impl FnOnce(String) -> T) -> Result<T> {
    answer.or_else(|error| match error.code {
        ErrorCode::Unsupported | ErrorCode::Limit => Ok(unavailable(error.message)),
        _ => Err(error),
    })
}

/// What to estimate, and how.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EstimateRequest {
    /// The policy to evaluate.
    pub target: Policy,
    /// The discount γ.
    pub discount: f64,
    /// The estimator.
    pub estimator: Estimator,
    /// Whether to run the checks and give an interval, as `evaluate` does.
    pub intervals: bool,
}

/// An estimator's answer on one log.
#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    /// The estimate.
    pub value: Option<f64>,
    /// Its interval, if that was asked for and can be trusted.
    pub interval: Option<[f64; 2]>,
    /// Why there is no value.
    pub unavailable: Option<String>,
}

/// Runs one estimator, with no interval or check unless those are asked for.
pub fn benchmark_estimate(
    model: &Model,
    log: &Log,
    request: &EstimateRequest,
    progress: Progress,
) -> Result<Answer> {
    let EstimateRequest { target, discount, estimator, intervals } = request;
    if estimator.is_infinite() {
        return Err(Error::request(
            "The truth is a sum over the horizon. Leave out the estimator's infinite.",
        ));
    }
    // These two are made of the regressions that only `evaluate` fits.
    if *intervals || matches!(estimator, Estimator::Pooled {} | Estimator::LinearFqe { .. }) {
        let request = EvaluateRequest::new(target.clone(), *discount).with_estimators([estimator.clone()]);
        let found = evaluate(log, Some(model), &request, progress)?.estimates.swap_remove(0);
        let value = found.value.and_then(|value| value.value);
        let unavailable = value.is_none().then(|| found.verdict.reasons.join(" "));
        return Ok(Answer { value, interval: found.interval.filter(|_| *intervals), unavailable });
    }
    with_functions(|| {
        let prepared = PreparedLog::new(log, Some(model))?;
        let input = EvaluationInput::new(&prepared, target, *discount)?;
        let answer = estimator.fit(&input, progress).map(|fit| fit.value.value);
        unless_unavailable(answer.map(|value| Answer { value, ..Answer::default() }), |why| Answer {
            unavailable: Some(why),
            ..Answer::default()
        })
    })
}
