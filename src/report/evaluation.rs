//! What the evaluation of one target says.

use super::blocks::{Block, Findings, Intervals, Lead, Row};
use super::digits::Digits;
use super::results::{Difference, Direction, Estimate, Evaluation, Level, Rung, not_of};
use crate::error::Result;
use crate::numeric::words::{listed, quoted};
use crate::quantity::Quantity;

const TITLE: &str = "What is the policy worth?";

pub fn findings(result: &Evaluation) -> Result<Findings> {
    let mut figures = Vec::from_iter(per_step(result));
    figures.extend(immediate_effect(result));
    let remarks = figures.iter().cloned().map(Block::Paragraph);
    let Some(headline) = &result.headline else {
        let details = remarks.collect();
        let (lead, checks) = (no_answer(result), checks(result, None));
        return Ok(Findings { title: TITLE, lead, details, figures, checks, assumptions: Vec::new() });
    };
    let chosen = result.estimates.get(headline.index).and_then(|estimate| Some((estimate, estimate.value?)));
    let (estimate, value) = chosen.ok_or_else(|| not_of("evaluate"))?;
    let digits = Digits::for_intervals([estimate.interval]);
    let mut details: Vec<Block> = remarks.collect();
    details.push(Block::Paragraph(format!("The estimator is {}. {}", estimate.label, headline.why)));
    details.push(Block::Intervals(estimates(result, headline.index, digits)));
    details.extend(ladder(result).map(Block::Intervals));
    figures.push(format!("Estimator: {}.", estimate.label));
    Ok(Findings {
        title: TITLE,
        lead: lead(estimate, value, result.shared.behavior_value, digits),
        details,
        figures,
        checks: checks(result, Some(estimate)),
        assumptions: Vec::from_iter(estimate.assumption.clone()),
    })
}

fn lead(estimate: &Estimate, value: Quantity, logged: Quantity, digits: Digits) -> Lead {
    let level = estimate.verdict.level;
    let mut answer =
        vec![format!("The policy's estimated value is {}.", digits.estimate(value, estimate.interval))];
    answer.extend(estimate.difference.as_ref().map(|difference| against_logger(difference, logged, digits)));
    let (trust, reasons) = match level {
        Level::Supported => ("Supported: every check of this estimate passed.", Vec::new()),
        _ => ("Weak: take it as a guide.", estimate.verdict.reasons.clone()),
    };
    Lead { level, answer, trust: trust.into(), reasons }
}

fn against_logger(difference: &Difference, logged: Quantity, digits: Digits) -> String {
    let finding = match difference.direction {
        Direction::Same => return "It is the same as the logging policy.".into(),
        Direction::Better => "By this estimate, it does better than the logging policy",
        Direction::Worse => "By this estimate, it does worse than the logging policy",
        Direction::Unclear => "The log can't tell whether it does better or worse than the logging policy",
    };
    let gap = digits.estimate(difference.value, difference.interval);
    format!("{finding}, which earned {}: the difference is {gap}.", digits.quantity(logged))
}

fn no_answer(result: &Evaluation) -> Lead {
    // The log may be sound, and yet the estimators that were asked for can't use it.
    let first = result.estimates.first().filter(|_| result.verdict.level < Level::Unsupported);
    let answer = match first {
        Some(_) => "No estimator that was run can tell what the policy is worth.",
        None => "This log can't tell what the policy is worth.",
    };
    Lead {
        level: Level::Unsupported,
        answer: vec![answer.into()],
        trust: "Unsupported: no estimate can be trusted.".into(),
        reasons: first.map_or(&result.verdict, |estimate| &estimate.verdict).reasons.clone(),
    }
}

fn per_step(result: &Evaluation) -> Option<String> {
    let step = result.per_step.as_ref()?;
    let digits = Digits::for_intervals([step.interval]);
    Some(format!(
        "For each step, the estimate is {}, against the logging policy's {}.",
        digits.estimate(step.value, step.interval),
        digits.quantity(step.behavior_value)
    ))
}

fn immediate_effect(result: &Evaluation) -> Option<String> {
    let effect = result.immediate_effect.as_ref()?;
    Some(format!(
        "The immediate effect of action {} against {} is estimated at {}. That is what it adds to the reward of its own step, and leaves out every later effect.",
        quoted(&effect.action),
        quoted(&effect.versus),
        Digits::for_intervals([effect.interval]).estimate(effect.value, effect.interval)
    ))
}

/// The headline, and then the other estimates of the same sum. Those that can't be trusted are only named.
fn estimates(result: &Evaluation, headline: usize, digits: Digits) -> Intervals {
    let chosen = &result.estimates[headline];
    let row = |estimate: &Estimate| Row {
        label: estimate.label.clone(),
        note: estimate.verdict.level.word().into(),
        value: estimate.value,
        interval: estimate.interval,
        stands_out: std::ptr::eq(estimate, chosen),
    };
    let is_comparable = !chosen.is_infinite_sum();
    let (shown, hidden): (Vec<_>, Vec<_>) = (result.estimates.iter())
        .filter(|estimate| !std::ptr::eq(*estimate, chosen))
        .partition(|estimate| estimate.quotable().is_some() && estimate.is_infinite_sum() != is_comparable);
    let mut caption = "The quoted estimate, in bold, beside the others.".to_owned();
    let untrusted: Vec<String> = (hidden.iter().filter(|estimate| estimate.quotable().is_none()))
        .map(|estimate| quoted(&estimate.label))
        .collect();
    if is_comparable {
        caption += " The dashed line is the logging policy's mean return.";
    }
    if !untrusted.is_empty() {
        caption += &format!(" Left out, as unsupported or unable to run: {}.", listed(&untrusted));
    }
    Intervals {
        caption,
        heading: "Estimator",
        rows: std::iter::once(chosen).chain(shown).map(row).collect(),
        reference: is_comparable.then(|| result.shared.behavior_value.to_f64()),
        digits,
    }
}

fn ladder(result: &Evaluation) -> Option<Intervals> {
    let is_quotable = |rung: &&Rung| result.estimates.get(rung.index).and_then(Estimate::quotable).is_some();
    let rungs: Vec<&Rung> = result.ladder.iter().filter(is_quotable).collect();
    let row = |Rung { name, lasts, difference, .. }: &Rung| Row {
        label: name.clone(),
        note: format!("an effect lasts {lasts}"),
        value: Some(difference.value),
        interval: difference.interval,
        stands_out: false,
    };
    (rungs.len() > 1).then(|| Intervals {
        caption: "The ladder of memory: the policy's gain over the logging policy, as effects are allowed to last longer. These intervals show sampling noise alone, and allow for no bias. The dashed line is 0.".into(),
        heading: "Memory",
        rows: rungs.iter().copied().map(row).collect(),
        reference: Some(0.0),
        digits: Digits::for_intervals(rungs.iter().map(|rung| rung.difference.interval)),
    })
}

/// Those of the quoted estimate, and then any others of the log.
fn checks(result: &Evaluation, headline: Option<&Estimate>) -> Vec<Block> {
    let own = headline.map_or(&[][..], |estimate| &estimate.checks);
    let others: Vec<_> = result.checks.iter().filter(|check| !own.contains(check)).cloned().collect();
    let groups = [
        ("Of the quoted estimate:", own.to_vec()),
        ("Of importance sampling on this log, which needs no assumption about memory:", others),
    ];
    let groups = groups.into_iter().filter(|group| !group.1.is_empty());
    groups.flat_map(|(what, checks)| [Block::Paragraph(what.into()), Block::Checks(checks)]).collect()
}
