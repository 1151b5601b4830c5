//! The tests of whether the log, the target and the model describe the same thing, and of what the log is missing.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::words::{count, listed, percent};
use crate::ope::input::{EvaluationInput, PreparedLog, RuleMatches};
use crate::ope::thresholds::SLIGHT;

/// None unless the target has no rule for some rows, or they may have fallen to its default through a misspelt rule.
pub fn unmatched_rows(matches: &RuleMatches, rows: usize) -> Option<Check> {
    let (level, default) = match matches.has_default {
        true if !matches.has_unknown_label => return None,
        true => (Weak, "so its default applies there"),
        false => {
            (Unsupported, "so it doesn't say what to do there. Add rules for them, or a default (otherwise)")
        }
    };
    let share = matches.otherwise as f64 / rows as f64;
    Check::of(CheckCode::UnmatchedRows, share, &[level.above(0.0)]).if_failed(|| {
        let unmatched = match &matches.unmatched[..] {
            [] => String::new(),
            rules => format!(" Check the spelling of the rules that match no row: {}.", listed(rules)),
        };
        let (rows, share) = (count(matches.otherwise, "row"), percent(share));
        format!("No rule of the target matches {rows} ({share}), {default}.{unmatched}")
    })
}

/// None unless the model rules out some rows. A target that acts on beliefs is not defined there.
pub fn impossible_rows(input: &EvaluationInput) -> Option<Check> {
    let (impossible, level) =
        (input.impossible_rows(), if input.target.uses_beliefs() { Unsupported } else { Weak });
    Check::of(CheckCode::ImpossibleRows, impossible as f64 / input.log.rows() as f64, &[level.above(0.0)])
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

/// None unless episodes are lost.
pub fn censoring(prepared: &PreparedLog) -> Option<Check> {
    let (weights, log) = (prepared.censoring.as_ref()?, prepared.log);
    let lost = log.spans().filter(|rows| weights[rows.end - 1] == 0.0).count();
    let share = lost as f64 / log.episodes() as f64;
    Some(Check::of(CheckCode::Censoring, share, &[Weak.above(SLIGHT)]).saying(format!(
        "The outcome is missing or incomplete for {} ({}). Episodes with similar covariates and histories stand in for them, which assumes that they are missing at random.",
        count(lost, "episode"),
        percent(share)
    )))
}

/// None unless the reader left episodes out.
pub fn left_out(prepared: &PreparedLog) -> Option<Check> {
    let share = Some(prepared.log.left_out).filter(|&share| share > 0.0)?;
    Some(Check::of(CheckCode::LeftOut, share, &[Weak.above(SLIGHT)]).saying(format!(
        "Of the file's episodes, {} were left out. The answer is for the others, and is biased if the action affected which were left out.",
        percent(share)
    )))
}
