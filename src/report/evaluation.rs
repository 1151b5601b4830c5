//! What the evaluation of one target says.

use super::blocks::{Block, Findings, Intervals, Lead, Row};
use super::digits::Digits;
use super::request::not_of;
use crate::error::Result;
use crate::numeric::words::{listed, number, quoted};
use crate::ope::{Direction, Estimate, Evaluation, Rung};

pub fn findings(result: &Evaluation) -> Result<Findings> {
    let chosen =
        result.headline.as_ref().map(|headline| result.estimates.get(headline.index).zip(Some(headline)));
    let chosen = chosen.map(|chosen| chosen.ok_or_else(|| not_of("evaluate"))).transpose()?;
    let digits = Digits::for_intervals(result.level, [result.interval]);
    let mut figures = Vec::from_iter(per_step(result));
    figures.extend(immediate_effect(result));
    figures.extend(result.confounding.as_ref().map(|confounding| confounding.text.clone()));
    let mut details: Vec<Block> = figures.iter().cloned().map(Block::Paragraph).collect();
    if let Some((estimate, headline)) = chosen {
        details.push(Block::Paragraph(format!("The estimator is {}. {}", estimate.label, headline.why)));
        figures.push(format!("Estimator: {}.", estimate.label));
    }
    details.extend(ladder(result).map(Block::Intervals));
    details.extend(chosen.map(|(estimate, _)| Block::Intervals(estimates(result, estimate, digits))));
    let assumption = chosen.and_then(|(estimate, _)| estimate.assumption.clone());
    Ok(Findings {
        title: "What is the policy worth?",
        lead: Lead::new(answer(result, digits), &result.verdict, &result.trust),
        details,
        figures,
        checks: checks(result, chosen.map(|chosen| chosen.0)),
        advice: result.advice.iter().map(|advice| advice.text.clone()).collect(),
        warnings: result.warnings.clone(),
        assumptions: assumption.into_iter().chain(result.assumptions.clone()).collect(),
    })
}

fn answer(result: &Evaluation, digits: Digits) -> Vec<String> {
    let value = result
        .value
        .map(|value| format!("The target's estimated value is {}.", digits.estimate(value, result.interval)));
    let gap = result.difference.as_ref().filter(|gap| gap.direction != Direction::Same).map(|gap| {
        let logged = digits.quantity(result.behavior_value);
        format!(
            "The logging policy earned {logged}, so the difference is {}.",
            digits.estimate(gap.value, gap.interval)
        )
    });
    std::iter::once(result.conclusion.clone()).chain(value).chain(gap).collect()
}

fn per_step(result: &Evaluation) -> Option<String> {
    let step = result.per_step.as_ref()?;
    let digits = Digits::for_intervals(result.level, [step.interval]);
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
        Digits::for_intervals(result.level, [effect.interval]).estimate(effect.value, effect.interval)
    ))
}

/// The answer, and then the other estimates of the same sum. Those that can't be trusted are only named.
fn estimates(result: &Evaluation, chosen: &Estimate, digits: Digits) -> Intervals {
    let row = |estimate: &Estimate| Row {
        label: estimate.label.clone(),
        note: estimate.verdict.level.word().into(),
        value: estimate.value,
        interval: estimate.interval,
        stands_out: std::ptr::eq(estimate, chosen),
    };
    let is_comparable = chosen.difference.is_some();
    let others = result.estimates.iter().filter(|estimate| !std::ptr::eq(*estimate, chosen));
    let (trusted, untrusted): (Vec<_>, Vec<_>) = others.partition(|estimate| estimate.interval.is_some());
    let shown = trusted.into_iter().filter(|estimate| estimate.difference.is_some() == is_comparable);
    let rows: Vec<Row> = std::iter::once(chosen).chain(shown).map(row).collect();
    let mut caption =
        if rows.len() > 1 { "The answer, in bold, beside the other estimates." } else { "The answer." }
            .to_owned();
    if is_comparable {
        caption += " The dashed line is the logging policy's mean return.";
    }
    if !untrusted.is_empty() {
        let labels: Vec<String> = untrusted.iter().map(|estimate| quoted(&estimate.label)).collect();
        caption += &format!(" Left out, as unsupported or unable to run: {}.", listed(&labels));
    }
    Intervals {
        caption,
        heading: "Estimator",
        rows,
        reference: is_comparable.then(|| result.behavior_value.to_f64()),
        digits,
    }
}

fn ladder(result: &Evaluation) -> Option<Intervals> {
    let row = |rung: &Rung| Row {
        label: rung.kept.map_or(rung.name.clone(), |kept| format!("{} (λ = {kept})", rung.name)),
        note: match rung.kept {
            Some(_) => {
                format!("effective sample size {} at one step", number(rung.effective_sample_size.round()))
            }
            None => String::new(),
        },
        value: rung.value,
        interval: rung.interval,
        stands_out: rung.chosen,
    };
    (!result.ladder.is_empty()).then(|| Intervals {
        caption: "Does the estimate hold as less is assumed? First the regression remembers more, and then importance weights correct it, looking ever further back. A row in bold is the answer. The others' intervals show sampling noise alone. The dashed line is the logging policy's mean return.".into(),
        heading: "Estimate from",
        rows: result.ladder.iter().map(row).collect(),
        reference: Some(result.behavior_value.to_f64()),
        digits: Digits::for_intervals(result.level, result.ladder.iter().map(|rung| rung.interval)),
    })
}

/// Those of the quoted estimate, and then any others of the log.
fn checks(result: &Evaluation, headline: Option<&Estimate>) -> Vec<Block> {
    let own = headline.map_or(&[][..], |estimate| &estimate.checks);
    let others: Vec<_> = result.checks.iter().filter(|check| !own.contains(check)).cloned().collect();
    if own.is_empty() || others.is_empty() {
        return vec![Block::Checks([own, &others].concat())];
    }
    vec![
        Block::Paragraph("The checks of the answer:".into()),
        Block::Checks(own.to_vec()),
        Block::Paragraph(
            "For comparison, those of plain importance sampling, which is not the answer:".into(),
        ),
        Block::Checks(others),
    ]
}
