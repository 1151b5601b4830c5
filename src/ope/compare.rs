//! Compares several targets on one log, by one estimator and on the same resamples.

use super::diagnostics::{
    Advice, Answer, Check, Difference, Estimate, Level, Overlap, Runner, Verdict, advise, assumptions,
    bias_signs,
};
use super::estimators::list::Estimator;
use super::inference::bootstrap::Bootstrap;
use super::inference::contrasts::{contrast_interval, critical_value};
use super::input::evaluation_input::EvaluationInput;
use super::plan::comparison_candidates;
use super::request::CompareRequest;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::words::{listed, quoted};
use crate::policy::Policy;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::Serialize;

/// Which of several policies is best, and whether the log can tell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    /// The estimator that was used for all of them.
    pub estimator: Estimator,
    /// Its name in words.
    pub label: String,
    /// Why it was used.
    pub why: String,
    /// In the order asked.
    pub targets: Vec<ComparedTarget>,
    /// One for each pair.
    pub contrasts: Vec<Contrast>,
    /// The targets that no other is shown to beat.
    pub best: Vec<String>,
    /// The mean discounted return of the logged episodes, with censoring allowed for.
    pub behavior_value: Quantity,
    /// What every estimate assumes.
    pub assumptions: Vec<String>,
    /// What would give a firmer answer for the least supported target.
    pub advice: Vec<Advice>,
    /// What was doubtful in the targets, and which of them the log can't judge.
    pub warnings: Vec<String>,
}

/// One target's estimate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ComparedTarget {
    /// The name that it was given.
    pub name: String,
    /// The estimate, unless the estimator can't run.
    pub value: Option<Quantity>,
    /// A 95% interval for this target alone, unless it can't be trusted.
    pub interval: Option<[f64; 2]>,
    /// How far the estimate can be trusted.
    pub verdict: Verdict,
    /// The tests behind that verdict.
    pub checks: Vec<Check>,
    /// Its distance from the behaviour policy's value.
    pub difference: Option<Difference>,
    /// What the estimator assumes beyond the comparison's `assumptions`.
    pub assumption: Option<String>,
}

/// The value of one target less that of another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Contrast {
    /// The earlier target's name.
    pub first: String,
    /// The later one's.
    pub second: String,
    /// The first's value less the second's, if both have one.
    pub value: Option<Quantity>,
    /// With probability 95%, the intervals of all the contrasts hold at once. None unless both targets have an interval.
    pub interval: Option<[f64; 2]>,
}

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
    if request.targets.is_empty() {
        return Err(Error::request("targets is empty. Give each policy under a name."));
    }
    limits::TARGETS.check(request.targets.len() as u64)?;
    let names: Vec<String> = request.targets.iter().map(|target| target.0.clone()).collect();
    if let Some(name) = crate::model::NameIndex::new(&names, "target").repeated() {
        return Err(Error::request(format!("Two targets are named {}. Rename one.", quoted(name))));
    }
    let settings = request.settings();
    let log = &*log.spelt_for(model);
    let log = settings.shortened(log)?;
    let prepared = settings.prepare(&log, model)?;
    let input = |(name, policy): &(String, Policy)| {
        EvaluationInput::new(&prepared, policy, request.discount).map_err(|error| error.within(&quoted(name)))
    };
    let inputs = request.targets.iter().map(input).collect::<Result<Vec<_>>>()?;
    let overlap = |(index, input)| {
        progress.report(0.2 * index as f64 / inputs.len() as f64).and_then(|()| Overlap::new(input))
    };
    let overlaps = inputs.iter().enumerate().map(overlap).collect::<Result<Vec<_>>>()?;
    let bootstrap = Bootstrap::new(&prepared);
    let mut runners: Vec<Runner> = inputs
        .iter()
        .zip(&overlaps)
        .map(|(input, overlap)| Runner::new(input, overlap, &bootstrap))
        .collect();
    let candidates = match &request.estimator {
        Some(estimator) => vec![estimator.clone()],
        None => comparison_candidates(&inputs[0], overlaps.iter().all(Overlap::has_ample_weights)),
    };
    let answers = best_answers(&mut runners, &candidates, progress.part(0.2, 1.0))?;
    progress.report(1.0)?;

    let contrasts = contrasts(&names, &answers);
    let weakest = (0..answers.len())
        .max_by_key(|&index| {
            (answers[index].estimate.verdict.level, answers[index].estimate.interval.is_none())
        })
        .unwrap_or(0);
    let estimate = &answers[0].estimate;
    let mut assumptions = assumptions(&inputs[0]);
    assumptions.push("The best of several estimates is flattered by chance. The contrasts' intervals allow for that, and each target's own does not.".into());
    Ok(Comparison {
        estimator: estimate.estimator.clone(),
        label: if answers.iter().all(|other| other.estimate.label == estimate.label) {
            estimate.label.clone()
        } else {
            estimate.name.into()
        },
        why: why(&answers, request.estimator.is_some()),
        best: names
            .iter()
            .filter(|name| !contrasts.iter().any(|contrast| contrast.loser() == Some(name)))
            .cloned()
            .collect(),
        behavior_value: inputs[0].behavior_value(),
        assumptions,
        advice: advise(
            &inputs[weakest],
            &overlaps[weakest],
            Some(&Estimate { difference: None, ..answers[weakest].estimate.clone() }),
        ),
        warnings: warnings(&names, &inputs, &overlaps, &answers),
        targets: names.into_iter().zip(answers).map(ComparedTarget::new).collect(),
        contrasts,
    })
}

/// The answers of the first candidate that gives every target an interval, or else of the one that comes nearest.
fn best_answers(runners: &mut [Runner], candidates: &[Estimator], progress: Progress) -> Result<Vec<Answer>> {
    let faults = |answers: &[Answer]| {
        let count = |has: &dyn Fn(&Answer) -> bool| answers.iter().filter(|answer| has(answer)).count();
        [
            count(&|answer| answer.estimate.interval.is_none()),
            count(&|answer| answer.estimate.verdict.level == Level::Unsupported),
            count(&|answer| answer.estimate.value.is_none()),
            count(&|answer| bias_signs(&answer.estimate).contains(&true)),
        ]
    };
    let mut best = Vec::new();
    for (tried, estimator) in (0..).zip(candidates) {
        // The number of candidates that will run is not known, so each takes a share of the progress that is left.
        let [from, to] = [tried, tried + 1].map(|done| 1.0 - libm::pow(0.4, f64::from(done)));
        let (part, count) = (progress.part(from, to), runners.len() as f64);
        let answer = |(index, runner): (u32, &mut Runner)| {
            runner
                .answer(estimator, part.part(f64::from(index) / count, f64::from(index + 1) / count))
                .map_err(|error| error.within("estimator"))
        };
        let answers = (0..).zip(runners.iter_mut()).map(answer).collect::<Result<Vec<_>>>()?;
        if best.is_empty() || faults(&answers) < faults(&best) {
            best = answers;
        }
        if faults(&best) == [0; 4] {
            break;
        }
    }
    Ok(best)
}

fn contrasts(names: &[String], answers: &[Answer]) -> Vec<Contrast> {
    let critical_value = critical_value(&answers.iter().filter_map(Answer::contender).collect::<Vec<_>>());
    let contrast = |first: usize, second: usize| {
        let pair = answers[first].contender().zip(answers[second].contender());
        let interval = pair.and_then(|(first, second)| contrast_interval(first, second, critical_value));
        let error =
            pair.and_then(|(first, second)| first.replicates.minus(second.replicates).standard_error());
        let gap = answers[first]
            .estimate
            .value
            .zip(answers[second].estimate.value)
            .map(|(a, b)| a.to_f64() - b.to_f64());
        let value = gap
            .filter(|gap| gap.is_finite())
            .map(|gap| Quantity::estimate(gap).with_standard_error(error.unwrap_or(f64::NAN)));
        Contrast { first: names[first].clone(), second: names[second].clone(), value, interval }
    };
    let pairs =
        (0..names.len()).flat_map(|first| (first + 1..names.len()).map(move |second| (first, second)));
    pairs.map(|(first, second)| contrast(first, second)).collect()
}

fn why(answers: &[Answer], was_asked_for: bool) -> String {
    let estimate = &answers[0].estimate;
    let reason = match (was_asked_for, &estimate.assumption) {
        (true, _) => "It is the estimator that was asked for.",
        (false, None) if answers.iter().all(|answer| answer.estimate.verdict.level == Level::Supported) => {
            "The log supports importance sampling for every target, and that assumes nothing about memory."
        }
        (false, None) if answers.iter().all(|answer| answer.estimate.interval.is_some()) => {
            "The log supports importance sampling for some targets only weakly, but that assumes nothing about memory."
        }
        (false, None) => {
            "It assumes nothing about memory, and no other estimator gives more of the targets an interval."
        }
        (false, Some(_)) => {
            "Importance sampling is unreliable for some of the targets, so these estimates need an assumption."
        }
    };
    estimate.assumption.iter().fold(reason.into(), |reason, assumption| format!("{reason} {assumption}"))
}

fn warnings(
    names: &[String],
    inputs: &[EvaluationInput],
    overlaps: &[Overlap],
    answers: &[Answer],
) -> Vec<String> {
    let mut warnings = inputs[0].log_warnings();
    for ((name, input), overlap) in names.iter().zip(inputs).zip(overlaps) {
        warnings.extend(
            overlap.target_warnings(input).iter().map(|warning| format!("{}: {warning}", quoted(name))),
        );
    }
    let unjudged = names.iter().zip(answers).filter(|(_, answer)| answer.estimate.interval.is_none());
    let unjudged: Vec<String> = unjudged.map(|(name, _)| quoted(name)).collect();
    if !unjudged.is_empty() {
        warnings.push(format!(
            "There is no interval for {}. A target without one can't be ruled out as the best, whatever its estimate.",
            listed(&unjudged)
        ));
    }
    if inputs.iter().any(|input| matches!(input.policy, Policy::Column { .. } | Policy::Columns { .. })) {
        warnings.push("If a target was learned on this log, it will look better than it is. Split the log, and judge it on the other episodes.".into());
    }
    warnings
}

impl ComparedTarget {
    fn new((name, Answer { estimate, .. }): (String, Answer)) -> Self {
        Self {
            name,
            value: estimate.value,
            interval: estimate.interval,
            verdict: estimate.verdict,
            checks: estimate.checks,
            difference: estimate.difference,
            assumption: estimate.assumption,
        }
    }
}

impl Contrast {
    /// The target that the interval shows to be worse.
    fn loser(&self) -> Option<&String> {
        match self.interval? {
            [low, _] if low > 0.0 => Some(&self.second),
            [_, high] if high < 0.0 => Some(&self.first),
            _ => None,
        }
    }
}
