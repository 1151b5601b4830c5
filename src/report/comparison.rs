//! What the comparison of several targets says.

use super::blocks::{Block, Findings, Intervals, Lead, Row};
use super::digits::Digits;
use super::results::{Check, Comparison, Contrast, Estimate, Level};
use super::summary;
use crate::numeric::words::quoted;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// With more pairs than this, only those of the highest estimate are shown.
const MOST_CONTRASTS: usize = 10;
/// The checks give the rest.
const MOST_REASONS: usize = 2;

pub fn findings(result: &Comparison) -> Findings {
    let digits = Digits::for_intervals(result.targets.iter().map(|target| target.interval));
    let values = values(result, digits);
    let mut figures = summary::table(&values);
    if is_comparable(result) {
        figures.push(format!("The logging policy earned {}.", digits.quantity(result.shared.behavior_value)));
    }
    figures.push(format!("Estimator: {}.", result.label));
    let mut details = vec![
        Block::Paragraph(format!("The estimator is {}. {}", result.label, result.why)),
        Block::Intervals(values),
    ];
    details.extend(contrasts(result, digits).map(Block::Intervals));
    let assumptions = grouped(result, |target| Vec::from_iter(target.assumption.clone()));
    Findings {
        title: "Which policy is best?",
        lead: lead(result, digits),
        details,
        figures,
        checks: checks(result),
        assumptions,
    }
}

/// Whether the estimates sum over the same steps as the logging policy's return.
fn is_comparable(result: &Comparison) -> bool {
    result.targets.iter().any(|target| target.difference.is_some())
}

fn names<'a>(targets: impl IntoIterator<Item = &'a Estimate>) -> String {
    targets.into_iter().map(|target| quoted(&target.name)).collect::<Vec<_>>().join(", ")
}

/// The target with the highest estimate that can be quoted.
fn highest(result: &Comparison) -> Option<&Estimate> {
    let values = result.targets.iter().filter_map(|target| Some((target, target.quotable()?.to_f64())));
    values.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(target, _)| target)
}

fn lead(result: &Comparison, digits: Digits) -> Lead {
    let (best, beaten): (Vec<_>, Vec<_>) =
        result.targets.iter().partition(|target| result.best.contains(&target.name));
    let count = result.targets.len();
    let mut answer = vec![match (best.len(), beaten.len()) {
        (1, 0) => format!("There is only one policy, {}.", names(best)),
        (1, _) => format!(
            "{} is the best of the {count} policies: it alone is not shown to be beaten.",
            names(best)
        ),
        (_, 0) => format!("The log can't tell which of the {count} policies is best."),
        _ => format!(
            "The best is one of {}, and the log can't tell which. It rules out {}.",
            names(best),
            names(beaten)
        ),
    }];
    answer.extend(highest(result).and_then(|target| {
        let estimate = digits.estimate(target.value?, target.interval);
        let has_rival = result.targets.iter().filter(|other| other.quotable().is_some()).count() > 1;
        let rank = if has_rival { "highest" } else { "only" };
        Some(format!("The {rank} estimate is that of {}: {estimate}.", quoted(&target.name)))
    }));
    let at = |level| result.targets.iter().filter(move |target| target.verdict.level == level);
    let level = result.targets.iter().map(|target| target.verdict.level).max().unwrap_or(Level::Unsupported);
    let whom = if at(level).count() == count { String::new() } else { format!(" for {}", names(at(level))) };
    let trust = match level {
        Level::Supported => "Supported: every check of these estimates passed.".into(),
        Level::Weak => format!("Weak{whom}: take the answer as a guide."),
        Level::Unsupported => format!("Unsupported: the log gives no value that can be trusted{whom}."),
    };
    let first_reason = |target: &Estimate| {
        let has_failed = level > Level::Supported && target.verdict.level == level;
        Vec::from_iter(target.verdict.reasons.first().filter(|_| has_failed).cloned())
    };
    let mut reasons = grouped(result, first_reason);
    if reasons.len() > MOST_REASONS {
        reasons.truncate(MOST_REASONS);
        reasons.push("The report's checks give the reasons for the others.".into());
    }
    Lead { level, answer, trust, reasons }
}

/// Each thing once, with the targets that it is said of, unless that is all of them.
fn by_target<T: Eq + std::hash::Hash>(
    result: &Comparison,
    of: impl Fn(&Estimate) -> Vec<T>,
) -> Vec<(T, String)> {
    let mut groups = IndexMap::<T, Vec<&Estimate>, FxBuildHasher>::default();
    for target in &result.targets {
        of(target).into_iter().for_each(|item| groups.entry(item).or_default().push(target));
    }
    let prefix = |targets: Vec<&Estimate>| {
        if targets.len() >= result.targets.len() { String::new() } else { format!("{}: ", names(targets)) }
    };
    groups.into_iter().map(|(item, targets)| (item, prefix(targets))).collect()
}

fn grouped(result: &Comparison, of: impl Fn(&Estimate) -> Vec<String>) -> Vec<String> {
    by_target(result, of).into_iter().map(|(text, prefix)| prefix + &text).collect()
}

fn values(result: &Comparison, digits: Digits) -> Intervals {
    let row = |target: &Estimate| {
        let stands_out = result.best.contains(&target.name);
        Row {
            label: target.name.clone(),
            note: format!("{}{}", target.verdict.level.word(), if stands_out { "" } else { "; ruled out" }),
            value: target.quotable(),
            interval: target.interval,
            stands_out,
        }
    };
    let logged = result.shared.behavior_value;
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
    let has_value = |name: &String| {
        result.targets.iter().any(|target| target.name == *name && target.quotable().is_some())
    };
    let mut pairs: Vec<&Contrast> =
        result.contrasts.iter().filter(|pair| has_value(&pair.first) && has_value(&pair.second)).collect();
    let mut caption = "The differences. With probability 95%, all their intervals hold at once. Those in bold exclude 0, the dashed line.".to_owned();
    if pairs.len() > MOST_CONTRASTS {
        let leader = &highest(result)?.name;
        pairs.retain(|pair| [&pair.first, &pair.second].contains(&leader));
        caption += " Only the pairs with the highest estimate are shown.";
    }
    let row = |pair: &Contrast| Row {
        label: format!("{} less {}", quoted(&pair.first), quoted(&pair.second)),
        value: pair.value,
        interval: pair.interval,
        stands_out: pair.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0),
        ..Row::default()
    };
    let rows: Vec<Row> = pairs.into_iter().map(row).collect();
    (!rows.is_empty()).then_some(Intervals { caption, heading: "Pair", rows, reference: Some(0.0), digits })
}

/// Failed checks in full, and the names of those that passed.
fn checks(result: &Comparison) -> Vec<Block> {
    let has_failed = |check: &&Check| check.level > Level::Supported;
    let failed = by_target(result, |target| target.checks.iter().filter(has_failed).cloned().collect());
    let mut failed: Vec<Check> =
        failed.into_iter().map(|(check, prefix)| Check { text: prefix + &check.text, ..check }).collect();
    failed.sort_by_key(|check| std::cmp::Reverse(check.level));
    let passed = grouped(result, |target| {
        let passed = target.checks.iter().filter(|check| !has_failed(check));
        let names: Vec<&str> = passed.map(|check| check.name.as_str()).collect();
        Vec::from_iter((!names.is_empty()).then(|| format!("{}.", names.join("; "))))
    });
    let name = if failed.is_empty() { "All checks" } else { "Other checks" };
    let passed = passed.into_iter().map(|text| Check { name: name.into(), level: Level::Supported, text });
    vec![Block::Checks(failed.into_iter().chain(passed).collect())]
}
