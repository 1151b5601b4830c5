//! What a log says of one policy.

use super::analyse::{Answers, Fitted, Lineup, analyse};
use super::checks::Verdict;
use super::defaults::default_estimators;
use super::estimators::Estimator;
use super::explain::{
    Confounding, HiddenStates, ImmediateEffect, PerStep, Rung, advise, assumptions, warnings,
};
use super::input::PreparedLog;
use super::request::EvaluateRequest;
use super::result::{Evaluation, Headline};
use super::{sentences, short_episodes};
use crate::error::Result;
use crate::log::Log;
use crate::model::Model;
use crate::policy::with_functions;
use crate::runtime::Progress;

/// Estimates a policy's value from a log, and says whether the log can tell. The model, if there is one, turns histories
/// into beliefs.
///
/// ```
/// use beliefcover::{EvaluateRequest, Level, PresetRequest, Progress, SimulateRequest, evaluate, preset, simulate};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let run = SimulateRequest::new(wear.behavior, 2000, 20);
/// let log = simulate(&wear.model, &run, Progress::none())?;
///
/// // Over 20 steps the weights must be pooled, which takes an assumption. Over 3 they need not be.
/// let request = EvaluateRequest::new(wear.target, 1.0);
/// assert_eq!(evaluate(&log, None, &request, Progress::none())?.verdict.level, Level::Weak);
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
    let estimators = &|prepared: &PreparedLog| match &request.estimators {
        Some(named) => named.iter().map(|estimator| (estimator.clone(), None)).collect(),
        None => default_estimators(prepared),
    };
    let targets = vec![(None, &request.target)];
    let result = with_functions(|| {
        analyse((log, model), request, Lineup { targets, estimators }, progress, |fitted, mut answers| {
            conclude(fitted, answers.swap_remove(0), request.level())
        })
    })?;
    short_episodes::check(log, &result.contrasts(), str::to_owned, |cut| {
        let answer =
            result.headline.as_ref().map(|headline| vec![result.estimates[headline.index].estimator.clone()]);
        let request = EvaluateRequest { estimators: answer, ..request.clone() };
        Ok(evaluate(cut, model, &request, progress.part(1.0, 1.0))?.contrasts())
    })?;
    Ok(result)
}

fn conclude(fitted: &Fitted, answers: Answers, level: f64) -> Result<Evaluation> {
    let Answers { input, checks, ladder, estimates } = answers;
    // The default estimator answers if it was run. Otherwise the order is the caller's, and never that of the widths, which
    // would favour an interval that is narrow by luck.
    let rank = |&index: &usize| {
        let estimate = &estimates[index].0;
        (estimate.estimator != Estimator::Pooled {}, estimate.verdict.level, estimate.assumption.is_some())
    };
    let first = (0..estimates.len()).min_by_key(rank);
    let index = first.filter(|&index| estimates[index].0.interval.is_some());
    let answer = index.map(|index| &estimates[index].0);
    let none = || Verdict::unsupported("No estimator was asked for.".into());
    let verdict = first.map_or_else(none, |index| estimates[index].0.verdict.clone());
    let (difference, behavior_value) =
        (answer.and_then(|one| one.difference.clone()), fitted.behavior.scores.estimate());
    let (log_checks, has_assumption) = (checks.all(), answer.is_some_and(|one| one.assumption.is_some()));
    let confounding =
        difference.as_ref().map(|gap| Confounding::new(fitted.summary, [Some(&input), None], gap));
    let confounding = confounding.transpose()?.flatten();
    let default = estimates.iter().find(|one| one.0.estimator == Estimator::Pooled {});
    let is_pooled = default.is_some() && checks.allows_an_interval() && !fitted.plan.by_step;
    let pooled = default.map(|one| &one.0).filter(|one| one.interval.is_some());
    let mut ladder = Rung::all(&ladder, pooled.is_some(), &fitted.behavior, (fitted.z, input.log.episodes()));
    ladder
        .extend(pooled.and_then(|one| Rung::blend(&ladder, one.value, one.interval, one.difference.clone())));
    Ok(Evaluation {
        value: answer.and_then(|answer| answer.value),
        interval: answer.and_then(|answer| answer.interval),
        conclusion: sentences::against_logger(answer, verdict.level),
        trust: sentences::trust(verdict.level, has_assumption),
        level,
        sensitivity: confounding.as_ref().and_then(|confounding| confounding.robustness_value),
        confounding,
        log_verdict: Verdict::of(&log_checks),
        headline: index.zip(answer).map(|(index, answer)| Headline {
            index,
            why: sentences::why(&[(answer, &checks)], input.log.episodes()),
            difference: difference.clone(),
        }),
        advice: advise(&input, &checks, answer.is_some(), difference.as_ref()),
        assumptions: assumptions(&input),
        warnings: [fitted.warnings(), warnings::of_target(&input, &checks)].concat(),
        ladder,
        per_step: answer.and_then(|answer| {
            PerStep::new(&input, (answer.value?, answer.interval), difference.as_ref()?, behavior_value)
        }),
        immediate_effect: is_pooled.then(|| ImmediateEffect::new(&input, fitted.summary, fitted.z)).flatten(),
        hidden_states: fitted.memories.fitted.as_ref().and_then(|beliefs| HiddenStates::new(&input, beliefs)),
        estimates: estimates.into_iter().map(|(estimate, _)| estimate).collect(),
        plan: fitted.plan.clone(),
        checks: log_checks,
        diagnostics: checks.diagnostics,
        rules: checks.rules,
        difference,
        verdict,
        behavior_value,
    })
}
