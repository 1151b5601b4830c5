//! What the outcome is: whether it adds up or counts once, and what a blank or a code such as −99 means.

use super::evidence::{CLEAR_SURPRISE, SEVERAL};
use super::question::Asker;
use super::reading::{Reading, table_row};
use crate::error::{Error, Result};
use crate::log::Log;
use crate::log::column::Column;
use crate::log::names::has_word;
use crate::log::number::{Decimal, UNRECORDED};
use crate::log::options::{Blank, EpisodeOutcome, LogColumns, LogOptions};
use crate::log::table::{Source, Table};
use crate::numeric::words::{count, listed, number, quoted};
use rustc_hash::FxHashSet;
use serde_json::json;

/// Marks the values that `missing` lists, in the outcomes and the covariates. Without that, asks about any that looks like a code.
pub fn mark_codes(table: &mut Table, roles: &LogColumns, decimal: Decimal, asker: Asker) -> Result<()> {
    let (outcomes, covariates) = (roles.outcome_names(), roles.covariate_names());
    for column in table.columns.iter_mut().filter(|column| column.len() == table.rows) {
        let is_outcome = outcomes.contains(&column.name.as_str());
        match &asker.options.missing {
            Some(codes) if is_outcome || covariates.contains(&column.name.as_str()) => {
                column.mark_unrecorded(&Vec::from_iter(codes.iter().map(ToString::to_string)), decimal);
            }
            // A simulator's penalty may well be −999.
            None if is_outcome && !roles.has_end_flags() => ask_about_codes(column, decimal, asker)?,
            _ => {}
        }
    }
    Ok(())
}

/// Whether a number is like −1, −9, −88, 99 or 9998.
fn looks_like_code(value: f64) -> bool {
    let like = |nines: f64| {
        (nines - 3.0..=nines).contains(&value.abs()) || [7.0, 8.0].contains(&(9.0 * value.abs() / nines))
    };
    value == -1.0
        || value.abs() >= 7.0
            && value == (value as i32) as f64
            && [9.0, 99.0, 999.0, 9999.0, 99999.0, 999999.0].into_iter().any(like)
}

fn ask_about_codes(column: &Column, decimal: Decimal, asker: Asker) -> Result<()> {
    let numbers = column.to_numbers(decimal);
    let (mut codes, mut ordinary, mut zeros, mut low, mut high) =
        (Vec::new(), 0, 0, f64::INFINITY, f64::NEG_INFINITY);
    for &value in numbers.iter().filter(|value| !value.is_nan()) {
        if !looks_like_code(value) {
            (ordinary, zeros) = (ordinary + 1, zeros + usize::from(value == 0.0));
            (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
        } else if !codes.contains(&value) {
            codes.push(value);
        }
    }
    // Beside purchases that are mostly 0, 99 is a price.
    let may_be_price = 2 * zeros > ordinary && high != 1.0;
    let has_many_values =
        || numbers.iter().map(|value| value.to_bits()).collect::<FxHashSet<_>>().len() > SEVERAL;
    let is_far = |code: f64| match code < 0.0 {
        // Among a few values, −1 is a penalty.
        true if code == -1.0 => low - code > (high - low) / 2.0 && low > 0.0 && has_many_values(),
        true => low - code > (high - low) / 2.0 || low >= 0.0,
        false => code - high > 2.0 * (high - low) && !may_be_price,
    };
    codes.retain(|&code| is_far(code));
    // A true code comes with the plainest of its kind.
    if ordinary < 2 * SEVERAL
        || low >= high
        || !codes.iter().any(|code| code.abs() % 10.0 >= 8.0 || *code == -1.0)
    {
        return Ok(());
    }
    codes.sort_by(f64::total_cmp);
    let shown = listed(&Vec::from_iter(codes.iter().map(|&code| number(code))));
    let cause = format!(
        "Column {} is {shown} in {}, and otherwise runs from {} to {}. Is that a code for a missing value?",
        quoted(&column.name),
        count(numbers.iter().filter(|value| codes.contains(value)).count(), "row"),
        number(low),
        number(high)
    );
    let codes: Vec<i32> = codes.into_iter().map(|code| code as i32).collect();
    let choices = vec![
        ("Yes: it was not recorded".into(), json!({ "missing": codes })),
        ("No: it is a real value".into(), json!({ "missing": [] })),
    ];
    asker.ask("missingCode", cause, choices)
}

/// Whether blank outcomes are faults to leave out. Leaving out many would bias the answer, so those are still asked about.
pub fn drops_blanks(blanks: usize, rows: usize, options: &LogOptions) -> bool {
    options.drop_invalid && options.blank.is_none() && (blanks < SEVERAL || 20 * blanks <= rows)
}

/// `first` is the first of so many rows of the table in which the outcome is blank.
pub fn ask_about_blanks(
    column: &Column,
    first: usize,
    rows: usize,
    source: &Source,
    asker: Asker,
) -> Result<()> {
    let cause = format!(
        "{} here, and has no value in {} in all. Does a blank mean 0, or that the outcome was not recorded?",
        column.cell(first),
        count(rows, "row")
    );
    let choices = vec![
        ("It means 0".into(), json!({ "blank": "zero" })),
        ("It was not recorded".into(), json!({ "blank": "unrecorded" })),
    ];
    let placed = |error: Error| Error { question: error.question, ..source.error_at(first, error.message) };
    asker.ask("blankOutcome", cause, choices).map_err(placed)
}

/// What it would mean if no episode's outcome ever fell.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    /// Nothing: an agent may reach a goal that pays at every step.
    Expected,
    /// That it is carried forward, if it mostly stays the same.
    Possible,
    /// That it is carried forward or is a running total, as in a trial.
    Suspect,
}

/// Whether only the last of each episode's outcomes counts, because the others are copies of it or lead up to it.
pub fn counts_once<'a>(
    episodes: impl Iterator<Item = &'a [f64]> + Clone,
    names: &str,
    growth: Growth,
    asker: Asker,
) -> Result<bool> {
    if let Some(outcome) = asker.options.outcome {
        return Ok(outcome == EpisodeOutcome::Last);
    }
    let recorded = |values: &'a [f64]| values.iter().copied().filter(|value| !value.is_nan());
    let pairs = || episodes.clone().flat_map(|values| recorded(values).zip(recorded(values).skip(1)));
    if pairs().any(|(before, after)| after.abs() < before.abs() || before * after < 0.0) {
        return Ok(false);
    }
    let stays = || pairs().filter(|&(before, after)| before != 0.0 && after == before);
    let rises = |from_zero: bool| {
        pairs().filter(|&(before, after)| after != before && (from_zero || before != 0.0)).count()
    };
    let is_repeated = rises(true) == 0;
    if stays().count() <= rises(false) || (growth == Growth::Expected && !is_repeated) {
        // Each rise would have been a fall as often as not.
        if growth == Growth::Suspect && rises(false) as f64 * std::f64::consts::LN_2 > CLEAR_SURPRISE {
            ask_if_last(
                format!("The outcome in {names} only ever rises within an episode. Is it a running total?"),
                asker,
            )?;
        }
        return Ok(false);
    }
    let mut sizes: Vec<f64> = episodes.clone().flat_map(recorded).map(f64::abs).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let share_as_large =
        |size: f64| 1.0 - sizes.partition_point(|&other| other < size) as f64 / sizes.len() as f64;
    if stays().map(|pair| -libm::log(share_as_large(pair.0.abs()))).sum::<f64>() <= CLEAR_SURPRISE {
        return Ok(false);
    }
    if is_repeated && sizes.iter().all(|&size| size == 0.0 || size == 1.0) {
        return Ok(true);
    }
    let pattern = if is_repeated {
        "is the same at every step of an episode"
    } else {
        "never falls within an episode, as if carried forward"
    };
    let cause =
        format!("The outcome in {names} {pattern}. Does it count once, or is it earned anew each time?");
    ask_if_last(cause, asker).map(|()| false)
}

fn ask_if_last(cause: String, asker: Asker) -> Result<()> {
    let choices = vec![
        ("Count only the last value".into(), json!({ "outcome": "last" })),
        ("Add them up".into(), json!({ "outcome": "total" })),
    ];
    asker.ask("repeatedOutcome", cause, choices)
}

/// Leaves NaN only where a reward was not recorded. `once` says that each episode was assigned once.
pub fn settle(log: &mut Log, reading: &Reading, once: bool) -> Result<()> {
    if reading.is_wide {
        return Ok(());
    }
    if log.horizon() > 1 {
        pay_once(log, reading, once)?;
    }
    let is_blank =
        |row: &usize| log.reward[*row].is_nan() && reading.reward.text(table_row(log, *row)) != UNRECORDED;
    let blanks: Vec<usize> = (0..log.rows()).filter(is_blank).collect();
    let Some(first) = blanks.iter().map(|&row| table_row(log, row)).min() else { return Ok(()) };
    if reading.options().blank.is_none() {
        ask_about_blanks(&reading.reward, first, blanks.len(), reading.source, reading.asker)?;
    }
    if reading.options().blank != Some(Blank::Unrecorded) {
        blanks.into_iter().for_each(|row| log.reward[row] = 0.0);
    }
    Ok(())
}

/// Where each episode has one outcome, given on one row or on all, pays it at the last.
fn pay_once(log: &mut Log, reading: &Reading, once: bool) -> Result<()> {
    let spans: Vec<_> = log.spans().collect();
    let episodes = || spans.iter().map(|rows| &log.reward[rows.clone()]);
    let is_given_once = |values: &[f64]| match once {
        true => values.iter().filter(|value| !value.is_nan()).count() <= 1,
        false => values[..values.len() - 1].iter().all(|value| value.is_nan()),
    };
    let given_once = episodes().all(is_given_once);
    let is_simulated = !once && log.roles.has_end_flags() && reading.options().outcome.is_none();
    let name = quoted(&reading.reward.name);
    let growth = match once || has_word(&reading.reward.name, &["cum cumulative running total"]) {
        true => Growth::Suspect,
        false if log.behavior_column.is_some() => Growth::Expected,
        false => Growth::Possible,
    };
    if !given_once && (is_simulated || !counts_once(episodes(), &name, growth, reading.asker)?) {
        if once && reading.has_events && reading.options().outcome.is_none() {
            ask_if_last(
                format!("The outcome in {name} was measured at several events. Does only the last count?"),
                reading.asker,
            )?;
        }
        return Ok(());
    }
    let is_repeated =
        episodes().all(|values| values.iter().filter(|value| !value.is_nan()).is_sorted_by(|a, b| a == b));
    for rows in spans {
        let (values, last) = (&mut log.reward[rows.clone()], rows.len() - 1);
        let anywhere = values.iter().copied().find(|value| is_repeated && !value.is_nan());
        let outcome = anywhere.unwrap_or(values[last]);
        values.fill(0.0);
        values[last] = outcome;
    }
    log.pays_once = true;
    Ok(())
}

/// Ends each episode at its first reward that was not recorded.
pub fn cut_at_unrecorded(log: Log) -> Log {
    if !log.reward.iter().any(|reward| reward.is_nan()) {
        return log;
    }
    let gaps: Vec<_> =
        log.spans().map(|rows| log.reward[rows].iter().position(|reward| reward.is_nan())).collect();
    let all: Vec<usize> = (0..log.episodes()).collect();
    let mut log = log.rearranged(&all, &|episode| gaps[episode].map_or(usize::MAX, |gap| gap + 1));
    log.reward.iter_mut().filter(|reward| reward.is_nan()).for_each(|reward| *reward = 0.0);
    log.terminated.iter_mut().zip(&gaps).for_each(|(ended, gap)| *ended &= gap.is_none());
    log.unrecorded = Some(gaps.iter().map(Option::is_some).collect());
    log
}
