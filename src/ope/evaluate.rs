//! Judges a log, and runs estimators on it.

use super::diagnostics::{Overlap, Runner, advise, assumptions, headline};
use super::estimators::fdvf::FdvfOptions;
use super::estimators::list::Estimator;
use super::evaluation::Evaluation;
use super::inference::bootstrap::LARGE_LOG;
use super::input::evaluation_input::EvaluationInput;
use super::input::propensities::estimate_behavior;
use crate::abstraction::Abstraction;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::Policy;
use crate::runtime::Progress;
use serde::Deserialize;

const CELLS_OF_A_LARGE_LOG: f64 = 1100.0;
const RADIUS_OF_A_LARGE_LOG: f64 = 0.1;

/// What [`evaluate`] should estimate.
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
    /// The seed of the resamples.
    #[serde(default)]
    pub seed: Option<u32>,
}

impl EvaluateRequest {
    /// With the usual estimators, on every step of the log.
    pub fn new(target: Policy, discount: f64) -> Self {
        Self { target, discount, estimators: None, horizon: None, estimate_behavior: false, seed: None }
    }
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
/// let mut request = EvaluateRequest::new(wear.target, 1.0);
/// assert_eq!(evaluate(&log, None, &request, Progress::none())?.verdict.level, Level::Unsupported);
/// request.horizon = Some(3);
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
    let mut input = EvaluationInput::new(log, model, &request.target, request.discount)?;
    let frequencies = request.estimate_behavior.then(|| estimate_behavior(&input)).transpose()?;
    if let Some(frequencies) = &frequencies {
        input = input.with_behavior(&frequencies.of_row);
    }
    let estimators = request.estimators.clone().unwrap_or_else(|| usual_estimators(&input));
    limits::ESTIMATORS.check(estimators.len() as u64)?;

    let overlap = Overlap::new(&input, frequencies.as_ref().map(|estimated| estimated.window));
    let part = |index: usize| {
        let [from, to] = [index + 1, index + 2].map(|done| done as f64 / (estimators.len() + 2) as f64);
        progress.report(from)?;
        Ok::<_, Error>(progress.part(from, to))
    };
    let mut runner = Runner::new(&input, &overlap, request.seed.unwrap_or(DEFAULT_SEED));
    let mut answers = Vec::new();
    for (index, estimator) in estimators.iter().enumerate() {
        let within = |error: Error| error.within(&format!("estimators[{index}]"));
        answers.push(runner.answer(estimator, part(index)?).map_err(within)?);
    }
    let behavior = runner.bootstrap.of_mean(&overlap.returns);
    let headline = headline(&answers, &behavior, &overlap);
    let evaluation = Evaluation {
        verdict: overlap.verdict(),
        advice: advise(&input, &overlap, headline.as_ref()),
        assumptions: assumptions(&input, &overlap),
        behavior_value: overlap.behavior_value(),
        estimates: answers.into_iter().map(|answer| answer.estimate).collect(),
        headline,
        checks: overlap.checks,
        diagnostics: overlap.diagnostics,
    };
    progress.report(1.0)?;
    Ok(evaluation)
}

/// Those that can't run stay in the list, since each then says what it needs.
fn usual_estimators(input: &EvaluationInput) -> Vec<Estimator> {
    // A large log has data for windows whose tables would take minutes to resample.
    let choices = (input.names.observations.len() as f64 * input.names.actions.len() as f64).max(2.0);
    let affordable = (libm::log(CELLS_OF_A_LARGE_LOG) / libm::log(choices)) as usize;
    let window = (input.log.rows() > LARGE_LOG).then(|| affordable.clamp(1, input.horizon) as u32);
    let abstraction = || window.map(|length| Abstraction::Window { length });
    let mut list = vec![
        Estimator::Is {},
        Estimator::Wis {},
        Estimator::Pdis {},
        Estimator::Wpdis {},
        Estimator::DoublyRobust { abstraction: abstraction(), weighted: Some(true) },
        Estimator::fqe(abstraction()),
    ];
    // With one step there is no memory to shorten.
    if input.horizon > 1 {
        list.push(Estimator::truncated_is(None));
        list.push(Estimator::marginalized_is(abstraction()));
        list.push(Estimator::Fdvf(FdvfOptions { window, ..FdvfOptions::default() }));
    }
    if input.model.is_some() {
        list.push(Estimator::fqe(Some(Abstraction::Cover {
            centers: None,
            epsilon: window.and(Some(RADIUS_OF_A_LARGE_LOG)),
        })));
    }
    list
}
