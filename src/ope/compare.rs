//! Which of several policies is best, by one estimator and on the same episodes.

use super::analyse::{Answers, Fitted, Lineup, analyse};
use super::estimators::Estimator;
use super::explain::{Confounding, advise, assumptions, warnings};
use super::inference::{Difference, Direction, critical_value};
use super::request::{CompareRequest, EvaluateRequest};
use super::result::{ComparedTarget, Comparison, Contrast, Estimate};
use super::{sentences, short_episodes};
use crate::error::{Error, Result};
use crate::limits;
use crate::log::Log;
use crate::model::{Model, NameIndex};
use crate::numeric::words::quoted;
use crate::policy::{Policy, with_functions};
use crate::runtime::Progress;

/// Estimates the value of several policies, and says which can't be ruled out as the best.
///
/// ```
/// use beliefcover::{CompareRequest, Policy, PresetRequest, Progress, SimulateRequest, compare, preset, simulate};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let log = simulate(&wear.model, &SimulateRequest::new(wear.behavior, 2000, 3), Progress::none())?;
/// let request = CompareRequest::new([("careful", wear.target), ("random", Policy::Uniform {})], 1.0);
/// assert_eq!(compare(&log, None, &request, Progress::none())?.contrasts.len(), 1);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn compare(
    log: &Log,
    model: Option<&Model>,
    request: &CompareRequest,
    progress: Progress,
) -> Result<Comparison> {
    let log = &*log.spelt_for(model);
    let targets = request.targets_on(log);
    limits::TARGETS.check(targets.len() as u64)?;
    let names: Vec<String> = targets.iter().map(|target| target.0.clone()).collect();
    if let Some(name) = NameIndex::new(&names, "target").repeated() {
        return Err(Error::request(format!("Two targets are named {}. Rename one.", quoted(name))));
    }
    let (settings, estimator) =
        (request.settings(), request.estimator.clone().unwrap_or(Estimator::Pooled {}));
    let lineup = Lineup {
        targets: targets.iter().map(|(name, policy)| (Some(name.as_str()), policy)).collect(),
        estimators: &|_| vec![(estimator.clone(), None)],
    };
    let result = with_functions(|| {
        analyse((log, model), &settings, lineup, progress, |fitted, all| {
            conclude(fitted, &all, &names, &settings)
        })
    })?;
    short_episodes::check(log, &result.contrasts, quoted, |cut| {
        Ok(compare(cut, model, request, progress.part(1.0, 1.0))?.contrasts)
    })?;
    Ok(result)
}

fn conclude(
    fitted: &Fitted,
    all: &[Answers],
    names: &[String],
    settings: &EvaluateRequest,
) -> Result<Comparison> {
    let estimates: Vec<&Estimate> = all.iter().map(|answers| &answers.estimates[0].0).collect();
    let scores = |index: usize| all[index].estimates[0].1.as_ref();
    let judged: Vec<_> = (0..all.len()).filter_map(scores).map(|guarded| &guarded.scores).collect();
    let z = critical_value(&judged, settings.level(), settings.seed());
    let gap = |first: usize, second: usize| Some(Difference::between(scores(first)?, scores(second)?, z));
    let (mut contrasts, mut is_beaten) = (Vec::new(), vec![false; all.len()]);
    for first in 0..all.len() {
        for second in first + 1..all.len() {
            let gap = gap(first, second).filter(|gap| gap.interval.is_some());
            is_beaten[first] |= gap.as_ref().is_some_and(|gap| gap.direction == Direction::Worse);
            is_beaten[second] |= gap.as_ref().is_some_and(|gap| gap.direction == Direction::Better);
            let (value, interval) = (gap.as_ref().map(|gap| gap.value), gap.and_then(|gap| gap.interval));
            let [first, second] = [first, second].map(|at| names[at].clone());
            contrasts.push(Contrast { first, second, value, interval });
        }
    }
    let targets: Vec<ComparedTarget> = names.iter().zip(&estimates).map(compared).collect();
    let best: Vec<String> =
        names.iter().zip(is_beaten).filter(|one| !one.1).map(|one| one.0.clone()).collect();

    let mut ranked: Vec<(usize, f64)> =
        (0..all.len()).filter_map(|index| Some((index, scores(index)?.scores.value))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let leaders = ranked.first().zip(ranked.get(1)).map(|(first, second)| [first.0, second.0]);
    let lead = leaders.and_then(|[first, second]| gap(first, second));
    let confounding = leaders.zip(lead.as_ref()).map(|(pair, lead)| {
        Confounding::new(fitted.summary, pair.map(|index| Some(&all[index].input)), lead)
    });
    let confounding = confounding.transpose()?.flatten();

    let weakest = (0..all.len()).rev().max_by_key(|&index| estimates[index].verdict.level).unwrap_or(0);
    let (verdict, has_assumption) =
        (sentences::worst_verdict(&targets), targets.iter().any(|one| one.assumption.is_some()));
    let mut assumptions = assumptions(&all[0].input);
    assumptions.push("The highest of several estimates tends to be too high. The intervals of the differences allow for that, and each target's own interval does not.".into());
    let is_one_label = estimates.iter().all(|other| other.label == estimates[0].label);
    let pooled_most = estimates.iter().find(|one| one.assumption.is_some()).unwrap_or(&estimates[0]);
    let with_checks: Vec<_> =
        estimates.iter().zip(all).map(|(estimate, answers)| (*estimate, &answers.checks)).collect();
    Ok(Comparison {
        conclusion: sentences::best_of(&targets, &best),
        trust: sentences::trust_in_several(&targets, verdict.level, has_assumption),
        level: settings.level(),
        sensitivity: confounding.as_ref().and_then(|confounding| confounding.robustness_value),
        confounding,
        estimator: estimates[0].estimator.clone(),
        label: if is_one_label { estimates[0].label.clone() } else { pooled_most.name.clone() },
        why: sentences::why(&with_checks, fitted.prepared.log.episodes()),
        behavior_value: fitted.behavior.scores.estimate(),
        plan: fitted.plan.clone(),
        assumptions,
        advice: advise(&all[weakest].input, &all[weakest].checks, scores(weakest).is_some(), lead.as_ref()),
        warnings: all_warnings(fitted, all, names),
        targets,
        contrasts,
        best,
        verdict,
    })
}

fn compared((name, estimate): (&String, &&Estimate)) -> ComparedTarget {
    ComparedTarget {
        name: name.clone(),
        value: estimate.interval.and(estimate.value),
        interval: estimate.interval,
        verdict: estimate.verdict.clone(),
        checks: estimate.checks.clone(),
        difference: estimate.interval.and(estimate.difference.clone()),
        assumption: estimate.interval.and(estimate.assumption.clone()),
    }
}

fn all_warnings(fitted: &Fitted, all: &[Answers], names: &[String]) -> Vec<String> {
    let mut found = fitted.warnings();
    for (name, Answers { input, checks, .. }) in names.iter().zip(all) {
        found.extend(
            warnings::of_target(input, checks).iter().map(|text| format!("{}: {text}", quoted(name))),
        );
    }
    if all.iter().any(|one| matches!(one.input.policy, Policy::Column { .. } | Policy::Columns { .. })) {
        found.push("A target that was learned on these same episodes will look better than it is. If one was, judge it on others.".into());
    }
    found
}
