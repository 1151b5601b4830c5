//! A split between the arms that changes with time, as in a ramp-up: by a column of times, or by the order of the rows.

use super::evidence::{CLEAR_SURPRISE, SEVERAL, are_unexpected};
use super::reading::{Reading, table_row};
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::kinds::Kind;
use crate::log::names::{PERIOD, SEGMENT, has_word, is_among, is_place_name, says_after};
use crate::log::number::is_missing;
use crate::log::time::{ORDER_REMEDY, Times, are_stamps};
use crate::numeric::words::quoted;
use serde_json::json;
use std::collections::VecDeque;

/// A period needs about this many rows to show its own split.
const ROWS_IN_A_PERIOD: usize = 20;
const MOST_STRETCHES: usize = 64;
/// The places in a stretch at which a change is looked for.
const CUTS_TRIED: usize = 500;

/// Some of a log's rows, period by period.
type Periods = Vec<Vec<usize>>;

/// The number of these rows that took each action.
pub fn totals(log: &Log, rows: &[usize]) -> Vec<f64> {
    let mut totals = vec![0.0; log.actions().len()];
    rows.iter().for_each(|&row| totals[log.action[row] as usize] += 1.0);
    totals
}

/// If the user has named strata or periods, gives each row its action's share there as its propensity, and returns true.
pub fn stratify(log: &mut Log, reading: &Reading) -> bool {
    let rows = || Vec::from_iter((0..log.rows()).filter(|&row| log.has_choice(row)));
    let periods = match &reading.strata {
        Some(column) => periods(log, &rows(), column, reading),
        None if reading.options().chronological == Some(true) => {
            stretches(log, &rows(), &|row| table_row(log, row) as f64)
        }
        None => return false,
    };
    let mut shares = vec![1.0; log.rows()];
    for rows in periods {
        let totals = totals(log, &rows);
        rows.iter().for_each(|&row| shares[row] = totals[log.action[row] as usize] / rows.len() as f64);
    }
    (log.behavior_probability, log.behavior_column) = (Some(shares), None);
    true
}

/// The rows by their label in a column or, if those are times too fine to compare, in stretches of time.
fn periods(log: &Log, rows: &[usize], column: &Column, reading: &Reading) -> Periods {
    let labels = column.unified(reading.decimal);
    let times = (labels.distinct() * ROWS_IN_A_PERIOD > rows.len())
        .then(|| Times::new(column, None, reading.decimal));
    if let Some(times) = times.as_ref().filter(|times| times.all_readable()).and_then(Times::settled) {
        return stretches(log, rows, &|row| times[table_row(log, row)]);
    }
    let mut periods = vec![Vec::new(); labels.distinct()];
    rows.iter().for_each(|&row| periods[labels.codes[table_row(log, row)] as usize].push(row));
    periods.retain(|rows| !rows.is_empty());
    periods
}

/// Cuts the rows wherever their split clearly changes, by binary segmentation. Only the order of the times matters.
fn stretches(log: &Log, rows: &[usize], time: &dyn Fn(usize) -> f64) -> Periods {
    let mut rows = rows.to_vec();
    rows.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
    let (mut open, mut steady) = (VecDeque::from([&rows[..]]), Vec::new());
    while let Some(rows) = open.pop_front() {
        match clearest_change(log, rows, time).filter(|_| open.len() + steady.len() + 1 < MOST_STRETCHES) {
            Some(cut) => open.extend([&rows[..cut], &rows[cut..]]),
            None => steady.push(rows.to_vec()),
        }
    }
    steady
}

/// Where the likelihood ratio of two splits against one is greatest, if chance can't explain that.
fn clearest_change(log: &Log, rows: &[usize], time: &dyn Fn(usize) -> f64) -> Option<usize> {
    let weigh = |count: f64| if count > 0.0 { count * libm::log(count) } else { 0.0 };
    let gain = |part: f64, all: f64| weigh(part) + weigh(all - part) - weigh(all);
    let totals = totals(log, rows);
    let freedom = totals.iter().filter(|&&total| total > 0.0).count().checked_sub(1)? as f64;
    // Laurent and Massart's bound on the tail of χ², which is loose enough to allow for the search.
    let mut most = freedom + 2.0 * (freedom * CLEAR_SURPRISE).sqrt() + 2.0 * CLEAR_SURPRISE;
    // With fewer rows for each arm on a side, the statistic runs above χ².
    let least = ROWS_IN_A_PERIOD.max(SEVERAL * (freedom as usize + 1));
    let (mut before, mut next, mut best) = (vec![0.0; totals.len()], least, None);
    for cut in 1..rows.len().saturating_sub(least) {
        before[log.action[rows[cut - 1]] as usize] += 1.0;
        if cut >= next && time(rows[cut - 1]) < time(rows[cut]) {
            next = cut + rows.len() / CUTS_TRIED;
            let by_arm: f64 = before.iter().zip(&totals).map(|(&part, &all)| gain(part, all)).sum();
            let statistic = 2.0 * (by_arm - gain(cut as f64, rows.len() as f64));
            if statistic > most {
                (most, best) = (statistic, Some(cut));
            }
        }
    }
    best
}

/// The columns that may say when a row was assigned.
fn time_columns<'a>(reading: &'a Reading) -> Vec<&'a std::rc::Rc<Column>> {
    // A flag such as `day_7_retention` is no period.
    let is_period = |column: &Column| {
        is_among(&column.name, &[PERIOD])
            || (has_word(&column.name, &[PERIOD]) && column.to_labels().distinct() > 2)
    };
    let is_dated = |column: &Column| {
        Kind::of(column, reading.decimal) == Kind::Dates || are_stamps(&column.to_numbers(reading.decimal))
    };
    let others = reading.unused.iter().chain(&reading.covariates);
    let others = others.filter(|column| !says_after(&column.name) && (is_period(column) || is_dated(column)));
    // A date that some rows lack is that of something that followed, such as a purchase.
    reading.time.iter().chain(others.filter(|column| !column.to_labels().texts().any(is_missing))).collect()
}

/// Asks if the split among these rows changes with time, or with something that no treatment could have changed.
pub fn check(log: &Log, rows: &[usize], reading: &Reading) -> Result<()> {
    let (columns, all) = (time_columns(reading), totals(log, rows));
    let is_segment = |name: &str| is_place_name(name) || is_among(name, &[SEGMENT]);
    let segments = reading.unused.iter().filter(|column| is_segment(&column.name));
    for column in reading.open(columns.iter().copied().chain(segments)) {
        reading.asker.go_on()?;
        let periods = periods(log, rows, column, reading);
        let cells = periods.iter().flat_map(|period| {
            let share = period.len() as f64 / rows.len() as f64;
            totals(log, period).into_iter().zip(&all).map(move |(found, total)| (found, share * total))
        });
        if periods.len() * SEVERAL <= rows.len()
            && are_unexpected(cells, (periods.len() + all.len()).saturating_sub(1))
        {
            let (name, part) =
                (quoted(&column.name), if is_segment(&column.name) { "group" } else { "period" });
            let cause = format!(
                "The split between the arms changes with {name}, so no one probability holds for all rows. \
                Were rows assigned at random within each {part}?"
            );
            let choices = vec![
                (
                    format!("Yes: compare the arms within each {part}"),
                    json!({ "columns": { "strata": column.name } }),
                ),
                (format!("No: {name} followed the assignment"), reading.asker.ignoring(&[&column.name])),
            ];
            return reading.asker.ask("changingSplit", cause, choices);
        }
    }
    if columns.is_empty() { check_order(log, rows, reading) } else { Ok(()) }
}

/// Estimated propensities follow the time and the covariates, so only a log that has neither can hide a ramp-up.
pub fn check_without_propensities(log: &Log, rows: &[usize], reading: &Reading) -> Result<()> {
    if let Some(column) = reading.time.as_ref().filter(|_| log.times.is_none()) {
        let times = Times::new(column, None, reading.decimal);
        let differs = |&row: &usize| {
            times.readings.iter().any(|other| (other[row] - times.readings[0][row]).abs() > 0.0)
        };
        if let Some(row) = (0..column.len()).find(differs).filter(|_| times.settled().is_none()) {
            return Err(reading.source.error_at(row, format!("{}. {ORDER_REMEDY}", column.cell(row))));
        }
    }
    // The time of a first visit may have followed the assignment, so it is not adjusted for unasked.
    if log.joins_visits && reading.time.is_some() && log.covariates.is_empty() {
        return check(log, rows, reading);
    }
    let has_nothing_else =
        log.covariates.is_empty() && log.observations().len() == 1 && time_columns(reading).is_empty();
    if has_nothing_else { check_order(log, rows, reading) } else { Ok(()) }
}

fn check_order(log: &Log, rows: &[usize], reading: &Reading) -> Result<()> {
    // In a file that is sorted by arm or by outcome, even within groups, neighbours are more alike than rows a little apart.
    let is_shuffled = |distance: &dyn Fn(usize, usize) -> f64| {
        let apart = |gap: usize| rows.windows(gap + 1).map(|rows| distance(rows[0], rows[gap])).sum::<f64>();
        2.0 * apart(1) > apart(SEVERAL)
    };
    if reading.options().chronological.is_some()
        || !is_shuffled(&|a, b| f64::from(log.action[a] != log.action[b]))
        || !is_shuffled(&|a, b| (log.reward[a] - log.reward[b]).abs())
        || clearest_change(log, rows, &|row| row as f64).is_none()
    {
        return Ok(());
    }
    let cause = "The split between the arms changes from the first rows of the file to the last, as in a ramp-up, and no \
        column gives a date. Are the rows in order of time?";
    let choices = vec![
        ("Yes: compare the arms within each period".into(), json!({ "chronological": true })),
        (
            "No: they were sorted by something that followed the assignment".into(),
            json!({ "chronological": false }),
        ),
    ];
    reading.asker.ask("changingSplit", cause.into(), choices)
}
