//! The answer in words. The page, the report and the command all print these, and write none of their own.

use super::checks::{Level, LogChecks, Verdict};
use super::estimators::Estimator;
use super::inference::Direction;
use super::result::{ComparedTarget, Estimate};
use crate::numeric::words::{count, joined, number, quoted};

/// Of several targets, the verdict gives the reasons for this many.
const MOST_REASONS: usize = 3;

/// A finding, after the condition that it holds under.
fn qualified(level: Level, has_assumption: bool, finding: String) -> String {
    match (level, has_assumption) {
        (Level::Supported, _) => finding[..1].to_uppercase() + &finding[1..],
        (_, true) => format!("If the estimator's assumption holds, {finding}"),
        (_, false) => format!("On weak evidence, {finding}"),
    }
}

pub fn against_logger(answer: Option<&Estimate>, level: Level) -> String {
    let Some(answer) = answer else { return "The log can't tell what the target is worth.".into() };
    let finding = match answer.difference.as_ref().map(|difference| difference.direction) {
        None => {
            return "The value sums over an endless episode, so it can't be compared with the logging policy's return."
                .into();
        }
        Some(Direction::Same) => return "The target is the logging policy.".into(),
        Some(Direction::Unclear) => {
            return "The log can't tell whether the target is better or worse than the logging policy."
                .into();
        }
        Some(Direction::Better) => "better",
        Some(Direction::Worse) => "worse",
    };
    qualified(level, answer.assumption.is_some(), format!("the target is {finding} than the logging policy."))
}

fn names<'t>(targets: impl IntoIterator<Item = &'t ComparedTarget>, last: &str) -> String {
    joined(&Vec::from_iter(targets.into_iter().map(|target| quoted(&target.name))), last)
}

pub fn best_of(targets: &[ComparedTarget], best: &[String]) -> String {
    let (judged, unjudged): (Vec<_>, Vec<_>) = targets.iter().partition(|target| target.interval.is_some());
    let leaders: Vec<&ComparedTarget> =
        judged.iter().copied().filter(|one| best.contains(&one.name)).collect();
    let level = judged.iter().map(|target| target.verdict.level).max().unwrap_or(Level::Unsupported);
    let has_assumption = judged.iter().any(|target| target.assumption.is_some());
    let among = if unjudged.is_empty() { "these" } else { "those that it can judge" };
    let doubt = if leaders.len() > 1 { ", and can't tell which" } else { "" };
    let finding = match judged.len() {
        0 => return "The log can't tell what any of these is worth, so none can be ruled out.".into(),
        1 if unjudged.is_empty() => return format!("There is only one target, {}.", names(judged, "")),
        all if all == leaders.len() => "The log can't tell which of these is best.".into(),
        _ => {
            let finding = format!("the log shows {} to be the best of {among}{doubt}.", names(leaders, "or"));
            qualified(level, has_assumption, finding)
        }
    };
    if unjudged.is_empty() {
        return finding;
    }
    format!("{finding} It gives no estimate for {}, which may earn more.", names(unjudged, "or"))
}

pub fn trust(level: Level, has_assumption: bool) -> String {
    match (level, has_assumption) {
        (Level::Supported, _) => "Every check passed.",
        (Level::Weak, true) => "The answer rests on an assumption that the log can't confirm.",
        (Level::Weak, false) => "Treat the answer as a rough guide.",
        (Level::Unsupported, _) => "No estimate passed the checks.",
    }
    .into()
}

pub fn trust_in_several(targets: &[ComparedTarget], level: Level, has_assumption: bool) -> String {
    let worst: Vec<_> = targets.iter().filter(|target| target.verdict.level == level).collect();
    match worst.len() == targets.len() {
        true => trust(level, has_assumption),
        false => format!("That applies only to {}.", names(worst, "and")),
    }
}

/// The worst level, with each doubt once, the worst first. One that is not given for every target begins with those that it is given for.
pub fn worst_verdict(targets: &[ComparedTarget]) -> Verdict {
    let level = targets.iter().map(|target| target.verdict.level).max().unwrap_or(Level::Unsupported);
    // A winner that is named beside an unsupported rival has its own doubts too.
    let mut doubtful: Vec<_> =
        targets.iter().filter(|one| one.verdict.level >= level.min(Level::Weak)).collect();
    doubtful.sort_by_key(|target| std::cmp::Reverse(target.verdict.level));
    let worst = || doubtful.iter().copied();
    let mut reasons: Vec<String> = Vec::new();
    for reason in worst().take(MOST_REASONS).flat_map(|target| &target.verdict.reasons) {
        let given: Vec<_> = worst().filter(|target| target.verdict.reasons.contains(reason)).collect();
        let is_shared = given.len() == targets.len();
        let text = if is_shared { reason.clone() } else { format!("{}: {reason}", names(given, "and")) };
        if !reasons.contains(&text) {
            reasons.push(text);
        }
    }
    Verdict { level, reasons }
}

/// Why these estimates, one for each target, were made as they were.
pub fn why(estimates: &[(&Estimate, &LogChecks)], episodes: usize) -> String {
    if estimates.iter().any(|(estimate, _)| estimate.estimator != Estimator::Pooled {}) {
        return "It was asked for.".into();
    }
    let pooled = estimates.iter().filter(|(estimate, _)| estimate.assumption.is_some());
    let Some((estimate, checks)) = pooled.min_by(|a, b| a.1.effective_size.total_cmp(&b.1.effective_size))
    else {
        return match estimates[0].1.diagnostics.by_step.len() {
            1 => "It predicts each action's reward by regression, and corrects the errors with importance weights.".into(),
            _ => "It reweights whole episodes, so it assumes nothing about how long an action's effect lasts.".into(),
        };
    };
    let whose = if estimates.len() > 1 { "the hardest target" } else { "the target" };
    let rounded =
        |size: f64| if size < 1.5 { "1 or less".into() } else { format!("about {}", number(size.round())) };
    let coverage = estimate.details.coverage.unwrap_or(1.0).max(1.0);
    let remedy = format!(
        "So the value comes from a regression on a summary of each history, corrected by weights as far as the log allows. On that summary the coverage is {}, and the effective sample size at one step is {}.",
        number(coverage),
        rounded(episodes as f64 / coverage)
    );
    format!(
        "Reweighted whole for {whose}, the log's {} have an effective sample size of {}. {remedy}",
        count(episodes, "episode"),
        rounded(checks.effective_size)
    )
}
