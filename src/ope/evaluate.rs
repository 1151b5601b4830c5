//! Judges a log, and runs estimators on it.

use super::diagnostics::{
    Advice, Check, Diagnostics, Estimate, Headline, Overlap, Runner, Verdict, advise, assumptions, headline,
};
use super::input::evaluation_input::EvaluationInput;
use super::input::prepared_log::PreparedLog;
use super::input::rule_matches::RuleMatches;
use super::plan::default_estimators;
use super::request::EvaluateRequest;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::{DEFAULT_SEED, Sample};
use crate::quantity::Quantity;
use crate::runtime::Progress;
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
    /// The mean discounted return of the logged episodes, with censoring allowed for.
    pub behavior_value: Quantity,
    /// The figures behind the verdict.
    pub diagnostics: Diagnostics,
    /// What every estimate assumes.
    pub assumptions: Vec<String>,
    /// What would give a firmer answer.
    pub advice: Vec<Advice>,
    /// What was doubtful in matching the target and the model to the log. The log's own warnings are not repeated.
    pub warnings: Vec<String>,
    /// The rows that each rule matched, if the target is a table.
    pub rules: Option<RuleMatches>,
}

/// Says whether a log can tell a policy's value, and estimates it. The model, if there is one, turns histories into beliefs.
///
/// ```
/// use beliefcover::{EvaluateRequest, Level, PresetRequest, Progress, SimulateRequest, evaluate, preset, simulate};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let run = SimulateRequest::new(wear.behavior, 2000, 20);
/// let log = simulate(&wear.model, &run, Progress::none())?;
///
/// let request = EvaluateRequest::new(wear.target, 1.0);
/// assert_eq!(evaluate(&log, None, &request, Progress::none())?.verdict.level, Level::Unsupported);
/// let request = request.with_horizon(3);
/// assert_eq!(evaluate(&log, None, &request, Progress::none())?.verdict.level, Level::Supported);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn evaluate(
    log: &Log,
    model: Option<&Model>,
    request: &EvaluateRequest,
    progress: Progress,
) -> Result<Evaluation> {
    let horizon = request.horizon.map(limits::horizon).transpose()?;
    let shortened = horizon.filter(|&steps| steps < log.horizon()).map(|steps| log.first_steps(steps));
    let log = shortened.as_ref().unwrap_or(log);
    let mut prepared = PreparedLog::new(log, model)?;
    prepared.seed = request.seed.unwrap_or(DEFAULT_SEED);
    prepared.estimates_propensities = request.estimate_behavior;
    evaluate_input(&EvaluationInput::new(&prepared, &request.target, request.discount)?, request, progress)
}

fn evaluate_input(
    input: &EvaluationInput,
    request: &EvaluateRequest,
    progress: Progress,
) -> Result<Evaluation> {
    let estimators = request.estimators.clone().unwrap_or_else(|| default_estimators(input));
    limits::ESTIMATORS.check(estimators.len() as u64)?;
    let overlap = Overlap::new(input)?;
    let (mut runner, mut answers) = (Runner::new(input, &overlap), Vec::new());
    for (index, estimator) in estimators.iter().enumerate() {
        let [from, to] = [index + 1, index + 2].map(|done| done as f64 / (estimators.len() + 2) as f64);
        progress.report(from)?;
        let within = |error: Error| error.within(&format!("estimators[{index}]"));
        answers.push(runner.answer(estimator, progress.part(from, to)).map_err(within)?);
    }
    let headline = headline(input, &overlap, &answers, &runner.bootstrap.of_mean(&overlap.behavior_returns));
    let mut warnings =
        [&input.names.warnings[..], &input.names.ambiguities, &input.target_names.warnings].concat();
    warnings.extend(overlap.rules.as_ref().and_then(|rules| rules.warning(input.log.observations())));
    progress.report(1.0)?;
    Ok(Evaluation {
        verdict: overlap.verdict(),
        advice: advise(input, &overlap, headline.as_ref()),
        assumptions: assumptions(input),
        behavior_value: behavior_value(input, &overlap.behavior_returns),
        estimates: answers.into_iter().map(|answer| answer.estimate).collect(),
        headline,
        warnings,
        checks: overlap.checks,
        diagnostics: overlap.diagnostics,
        rules: overlap.rules,
    })
}

/// The mean return, with a standard error that allows for clusters.
fn behavior_value(prepared: &PreparedLog, returns: &[f64]) -> Quantity {
    let mean = Sample::new(returns).mean;
    let by_unit = Sample::new(&prepared.sum_by_unit(returns.iter().map(|value| value - mean)));
    Quantity::estimate(mean)
        .with_standard_error(by_unit.standard_error() * prepared.units as f64 / returns.len() as f64)
}
