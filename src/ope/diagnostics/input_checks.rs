//! The tests of whether the log, the target and the model describe the same thing. They apply to every estimator.

use super::check::Outcome::{NoInterval, Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::words::{count, listed, percent};
use crate::ope::input::prepared_log::PreparedLog;
use crate::ope::input::rule_matches::RuleMatches;

/// None unless rows fell to a default that the user didn't give, or may have fallen to it through a misspelt rule.
pub fn unmatched_rows(matches: &RuleMatches, rows: usize) -> Option<Check> {
    let (threshold, default) = match matches.has_default {
        true if !matches.has_unknown_label => return None,
        true => (Weak, "so its default applies there"),
        false => (
            if matches.unmatched.is_empty() { Weak } else { NoInterval },
            "and it has no default, so it is taken to act uniformly there. Add rules for them, or `otherwise`",
        ),
    };
    let share = matches.otherwise as f64 / rows as f64;
    Check::of(CheckCode::UnmatchedRows, share, &[threshold.above(0.0)]).if_failed(|| {
        let unmatched = match &matches.unmatched[..] {
            [] => String::new(),
            rules => format!(" Check the spelling of the rules that match no row: {}.", listed(rules)),
        };
        format!(
            "No rule of the target matches {} ({}), {default}.{unmatched}",
            count(matches.otherwise, "row"),
            percent(share)
        )
    })
}

/// None unless the model rules out some rows. That spoils any estimate that `uses_beliefs`.
pub fn impossible_rows(prepared: &PreparedLog, uses_beliefs: bool) -> Option<Check> {
    let impossible = prepared.impossible_rows();
    let thresholds =
        if uses_beliefs { &[NoInterval.above(0.0), Unsupported.above(0.01)][..] } else { &[Weak.above(0.0)] };
    Check::of(CheckCode::ImpossibleRows, impossible as f64 / prepared.log.rows() as f64, thresholds)
        .if_failed(|| {
            format!(
                "The model rules out what was seen in {} of the log. Check that both use the same labels.",
                count(impossible, "row")
            )
        })
}

pub fn ambiguous_labels(prepared: &PreparedLog) -> impl Iterator<Item = Check> {
    prepared.names.ambiguities.iter().map(|text| Check::finding(CheckCode::AmbiguousLabels, Weak, text))
}

pub fn censoring(prepared: &PreparedLog) -> Vec<Check> {
    let Some(censoring) = &prepared.censoring else { return Vec::new() };
    let share = censoring.episodes as f64 / prepared.log.episodes() as f64;
    let amount = Check::of(CheckCode::Censoring, share, &[Weak.above(0.05)]).saying(format!(
        "The log cuts off {} ({}) before step {}. The episodes that go on stand in for them, which assumes that they are alike.",
        count(censoring.episodes, "episode"),
        percent(share),
        prepared.horizon
    ));
    let informative =
        Check::of(CheckCode::InformativeCensoring, censoring.dependence_on_rewards, &[NoInterval.above(3.0)]).if_failed(|| {
            "Whether an episode is cut off depends on its earlier rewards, so those that go on are not like those that don't, and there is no interval. If the cut episodes really ended, mark them as terminated.".into()
        });
    std::iter::once(amount).chain(informative).collect()
}
