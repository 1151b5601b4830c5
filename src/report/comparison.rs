//! What the comparison of several targets says.

use super::blocks::{Block, Findings, Intervals, Lead, Row};
use super::digits::Digits;
use super::summary;
use crate::numeric::words::quoted;
use crate::ope::{Check, ComparedTarget, Comparison, Contrast, Level};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// With more pairs than this, only those of the highest estimate are shown.
const MOST_CONTRASTS: usize = 10;

pub fn findings(result: &Comparison) -> Findings {
    let digits = Digits::for_intervals(result.level, result.targets.iter().map(|target| target.interval));
    let values = values(result, digits);
    let mut figures = summary::table(&values);
    if is_comparable(result) {
        figures.push(format!("The logging policy earned {}.", digits.quantity(result.behavior_value)));
    }
    figures.extend(result.confounding.as_ref().map(|confounding| confounding.text.clone()));
    figures.push(format!("Estimator: {}.", result.label));
    let mut details = vec![
        Block::Paragraph(format!("The estimator is {}. {}", result.label, result.why)),
        Block::Intervals(values),
    ];
    details.extend(contrasts(result, digits).map(Block::Intervals));
    details.extend(result.confounding.as_ref().map(|confounding| Block::Paragraph(confounding.text.clone())));
    let assumptions = grouped(result, |target| Vec::from_iter(target.assumption.clone()));
    Findings {
        title: "Which policy is best?",
        lead: lead(result, digits),
        details,
        figures,
        checks: checks(result),
        advice: result.advice.iter().map(|advice| advice.text.clone()).collect(),
        warnings: result.warnings.clone(),
        assumptions: [assumptions, result.assumptions.clone()].concat(),
    }
}

/// Whether the estimates sum over the same steps as the logging policy's return.
fn is_comparable(result: &Comparison) -> bool {
    result.targets.iter().any(|target| target.difference.is_some())
}

fn names<'a>(targets: impl IntoIterator<Item = &'a ComparedTarget>) -> String {
    targets.into_iter().map(|target| quoted(&target.name)).collect::<Vec<_>>().join(", ")
}

/// The target with the highest estimate that can be quoted.
fn highest(result: &Comparison) -> Option<&ComparedTarget> {
    let values = result.targets.iter().filter_map(|target| Some((target, target.value?.to_f64())));
    values.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(target, _)| target)
}

fn lead(result: &Comparison, digits: Digits) -> Lead {
    let mut answer = vec![result.conclusion.clone()];
    answer.extend(highest(result).and_then(|target| {
        let estimate = digits.estimate(target.value?, target.interval);
        let has_rival = result.targets.iter().filter(|other| other.value.is_some()).count() > 1;
        let rank = if has_rival { "highest" } else { "only" };
        Some(format!("The {rank} estimate is that of {}: {estimate}.", quoted(&target.name)))
    }));
    Lead::new(answer, &result.verdict, &result.trust)
}

/// Each thing once, with the targets that it is said of, unless that is all of them.
fn by_target<T: Eq + std::hash::Hash>(
    result: &Comparison,
    of: impl Fn(&ComparedTarget) -> Vec<T>,
) -> Vec<(T, String)> {
    let mut groups = IndexMap::<T, Vec<&ComparedTarget>, FxBuildHasher>::default();
    for target in &result.targets {
        of(target).into_iter().for_each(|item| groups.entry(item).or_default().push(target));
    }
    let prefix = |targets: Vec<&ComparedTarget>| {
        if targets.len() >= result.targets.len() { String::new() } else { format!("{}: ", names(targets)) }
    };
    groups.into_iter().map(|(item, targets)| (item, prefix(targets))).collect()
}

fn grouped(result: &Comparison, of: impl Fn(&ComparedTarget) -> Vec<String>) -> Vec<String> {
    by_target(result, of).into_iter().map(|(text, prefix)| prefix + &text).collect()
}

fn values(result: &Comparison, digits: Digits) -> Intervals {
    let row = |target: &ComparedTarget| {
        let stands_out = result.best.contains(&target.name);
        Row {
            label: target.name.clone(),
            note: format!(
                "{}{}",
                target.verdict.level.word(),
                if stands_out { "" } else { "; beaten by another" }
            ),
            value: target.value,
            interval: target.interval,
            stands_out,
        }
    };
    let logged = result.behavior_value;
    let mut caption = "Each policy's value. Those in bold can't be ruled out as the best.".to_owned();
    if is_comparable(result) {
        caption +=
            &format!(" The dashed line is the logging policy's mean return, {}.", digits.quantity(logged));
    }
    Intervals {
        caption,
        heading: "Policy",
        rows: result.targets.iter().map(row).collect(),
        reference: is_comparable(result).then(|| logged.to_f64()),
        digits,
    }
}

fn contrasts(result: &Comparison, digits: Digits) -> Option<Intervals> {
    let has_value =
        |name: &String| result.targets.iter().any(|target| target.name == *name && target.value.is_some());
    let mut pairs: Vec<&Contrast> =
        result.contrasts.iter().filter(|pair| has_value(&pair.first) && has_value(&pair.second)).collect();
    let mut caption = "The differences. Their intervals are simultaneous: they are meant to hold all at once. Those in bold exclude 0, the dashed line.".to_owned();
    if pairs.len() > MOST_CONTRASTS {
        let leader = &highest(result)?.name;
        pairs.retain(|pair| [&pair.first, &pair.second].contains(&leader));
        caption += " Only the pairs with the highest estimate are shown.";
    }
    let row = |pair: &Contrast| Row {
        label: format!("{} minus {}", quoted(&pair.first), quoted(&pair.second)),
        value: pair.value,
        interval: pair.interval,
        stands_out: pair.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0),
        ..Row::default()
    };
    let rows: Vec<Row> = pairs.into_iter().map(row).collect();
    (!rows.is_empty()).then_some(Intervals { caption, heading: "Pair", rows, reference: Some(0.0), digits })
}

/// Each finding once, the worst first.
fn checks(result: &Comparison) -> Vec<Block> {
    let all = || result.targets.iter().flat_map(|target| &target.checks);
    let texts = by_target(result, |target| target.checks.iter().map(|check| check.text.clone()).collect());
    let check = |(text, prefix): (String, String)| {
        all().find(|check| check.text == text).map(|check| Check { text: prefix + &text, ..check.clone() })
    };
    let mut checks: Vec<Check> = texts.into_iter().filter_map(check).collect();
    checks.sort_by_key(|check| std::cmp::Reverse(check.level));
    // With many targets, the findings that passed would run to pages.
    checks.retain(|check| check.level > Level::Supported || result.targets.len() <= MOST_CONTRASTS);
    vec![Block::Checks(checks)]
}
