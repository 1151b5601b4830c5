//! Judges a log, and runs estimators on it.

use super::diagnostics::{
    Advice, Answer, Check, Diagnostics, Estimate, Headline, HiddenStates, ImmediateEffect, Overlap, PerStep,
    Rung, Runner, Verdict, advise, assumptions, headline, ladder,
};
use super::estimators::list::Estimator;
use super::inference::bootstrap::Bootstrap;
use super::input::evaluation_input::EvaluationInput;
use super::input::memory::MemoryLevel;
use super::input::rule_matches::RuleMatches;
use super::plan::{default_estimators, last_resort, too_costly};
use super::request::EvaluateRequest;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::model::Model;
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
    /// The rows that each rule matched, if the target is a table or has rules.
    pub rules: Option<RuleMatches>,
    /// How the answer moves as effects are allowed to last longer. Empty unless linear FQE ran on long episodes.
    pub ladder: Vec<Rung>,
    /// The headline for each step, if episodes are few and long.
    pub per_step: Option<PerStep>,
    /// What the treatment adds to its own step's reward, for two actions and long episodes with covariates or a ladder.
    pub immediate_effect: Option<ImmediateEffect>,
    /// The model behind the beliefs, if one was fitted.
    pub hidden_states: Option<HiddenStates>,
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
    let log = &*log.spelt_for(model);
    let log = request.shortened(log)?;
    let prepared = request.prepare(&log, model)?;
    let input = &EvaluationInput::new(&prepared, &request.target, request.discount)?;
    let (overlap, bootstrap) = (Overlap::new(input)?, Bootstrap::new(input));
    let mut runner = Runner::new(input, &overlap, &bootstrap);
    let (estimators, further) = match &request.estimators {
        Some(estimators) => (estimators.clone(), Vec::new()),
        None => (default_estimators(input), last_resort(input)),
    };
    let split = if further.is_empty() { 1.0 } else { 0.6 };
    let skips =
        &|estimator: &Estimator| request.estimators.is_none().then(|| too_costly(input, estimator))?;
    let mut answers = run_all(&mut runner, &estimators, skips, progress.part(0.05, split))?;
    if overlap.allows_any_interval() && answers.iter().all(|answer| answer.estimate.interval.is_none()) {
        answers.extend(run_all(&mut runner, &further, skips, progress.part(split, 1.0))?);
    }
    let (headline, behavior_value) = (headline(input, &overlap, &answers), input.behavior_value());
    let ladder = ladder(input, &answers, &runner.behavior);
    let wants_effect = input.has_covariates() || !ladder.is_empty();
    let evaluation = Evaluation {
        verdict: overlap.verdict(),
        advice: advise(input, &overlap, headline.as_ref().map(|headline| &answers[headline.index].estimate)),
        assumptions: assumptions(input),
        per_step: headline
            .as_ref()
            .and_then(|headline| PerStep::new(input, &answers[headline.index].estimate, behavior_value)),
        immediate_effect: wants_effect.then(|| ImmediateEffect::new(input, &overlap, &bootstrap)).flatten(),
        hidden_states: HiddenStates::new(input),
        warnings: [input.log_warnings(), overlap.target_warnings(input)].concat(),
        estimates: answers.into_iter().map(|answer| answer.estimate).collect(),
        behavior_value,
        headline,
        ladder,
        checks: overlap.checks,
        diagnostics: overlap.diagnostics,
        rules: overlap.rules,
    };
    progress.report(1.0).map(|()| evaluation)
}

/// `skips` gives the reason for not running an estimator.
fn run_all(
    runner: &mut Runner,
    estimators: &[Estimator],
    skips: &dyn Fn(&Estimator) -> Option<String>,
    progress: Progress,
) -> Result<Vec<Answer>> {
    limits::ESTIMATORS.check(estimators.len() as u64)?;
    // Fitting beliefs takes about as long as all the rest.
    let fits_beliefs = Estimator::linear_fqe(Some(MemoryLevel::Beliefs));
    let share =
        |estimator: &Estimator| if *estimator == fits_beliefs { estimators.len() as f64 } else { 1.0 };
    let (total, mut done) = (estimators.iter().map(share).sum::<f64>(), 0.0);
    let answer = |(index, estimator): (usize, &Estimator)| {
        let part = progress.part(done / total, (done + share(estimator)) / total);
        done += share(estimator);
        part.report(0.0)?;
        match skips(estimator) {
            Some(why) => Ok(Answer::unavailable(estimator, why)),
            None => {
                runner.answer(estimator, part).map_err(|error| error.within(&format!("estimators[{index}]")))
            }
        }
    };
    estimators.iter().enumerate().map(answer).collect()
}
