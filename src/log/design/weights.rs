//! Whom a row stands for: a count of identical episodes, or a share of the population.

use super::reading::{Reading, first_rows, table_row};
use crate::error::{Error, Result};
use crate::limits;
use crate::log::column::{Column, key_of};
use crate::log::kinds::Kind;
use crate::log::names::{COUNT, COUNTED, MAYBE_WEIGHT, PERIOD, has_word, is_among, plain};
use crate::log::options::{EpisodeOutcome, set};
use crate::log::{Log, invalid};
use crate::numeric::Sample;
use crate::numeric::words::{number, quoted};
use rustc_hash::FxHashSet;
use serde_json::json;

/// Rows that count this many on average are groups, and not one person's visits.
const LARGE_GROUP: usize = 30;
/// A table with more rows than this is no summary.
const MOST_TOTALS: usize = 50_000;

/// Vowpal Wabbit's `pdrop` is the probability that an event like this one was not logged.
pub fn is_drop_rate(column: &Column) -> bool {
    plain(&column.name) == "pdrop"
}

pub fn apply(mut log: Log, reading: &Reading) -> Result<Log> {
    ask_about_counts(&log, reading)?;
    ask_about_weights(&log, reading)?;
    let mut copies = vec![1; log.episodes()];
    if let Some(column) = &reading.weight {
        let mut weights = of_episodes(&log, column, reading)?;
        if is_drop_rate(column) {
            weights.iter_mut().for_each(|rate| *rate = if rate.is_nan() { 1.0 } else { 1.0 / (1.0 - *rate) });
        }
        copies.iter_mut().zip(&weights).for_each(|(copies, &weight)| *copies = usize::from(weight > 0.0));
        log.weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
    }
    if let Some(column) = &reading.count {
        let counts = of_episodes(&log, column, reading)?;
        let rows: f64 = log.spans().zip(&counts).map(|(rows, count)| rows.len() as f64 * count).sum();
        limits::ROWS
            .check(rows as u64)
            .map_err(|error| error.within(&format!("Column {}", quoted(&column.name))))?;
        copies.iter_mut().zip(counts).for_each(|(copies, count)| *copies *= count as usize);
    }
    let has_successes = reading.options().outcome == Some(EpisodeOutcome::Successes);
    if has_successes {
        check_successes(&log, &copies, reading)?;
    }
    if copies.iter().all(|&copies| copies == 1) {
        return Ok(log);
    }
    let episodes: Vec<usize> = copies
        .iter()
        .enumerate()
        .flat_map(|(episode, &copies)| std::iter::repeat_n(episode, copies))
        .collect();
    if episodes.is_empty() {
        return Err(invalid("Every row has a count or a weight of 0. Give some that are above 0."));
    }
    if reading.count.is_some() {
        // Copies of one id would be one episode again, if the log were written.
        log.episode_ids = Default::default();
    }
    let mut log = log.rearranged(&episodes, &|_| usize::MAX);
    if has_successes {
        let places = copies.iter().flat_map(|&copies| 0..copies);
        for (reward, place) in log.reward.iter_mut().zip(places) {
            *reward = if (place as f64) < reward.abs() { reward.signum() } else { 0.0 };
        }
    }
    Ok(log)
}

/// A cost is a negative reward.
fn is_successes(reward: f64, count: f64) -> bool {
    reward.fract() == 0.0 && reward.abs() <= count
}

fn check_successes(log: &Log, counts: &[usize], reading: &Reading) -> Result<()> {
    if reading.count.is_none() || log.horizon() > 1 {
        return Err(Error::request(
            "outcome is successes, which needs the role count and episodes of one step.",
        ));
    }
    let Some(row) = (0..log.rows()).find(|&row| !is_successes(log.reward[row], counts[row] as f64)) else {
        return Ok(());
    };
    let message = format!(
        "Column {} counts successes. Give a whole number, up to the row's count.",
        quoted(&reading.reward.name)
    );
    Err(reading.source.error_at(table_row(log, row), message))
}

/// A column's one number for each episode.
fn of_episodes(log: &Log, column: &Column, reading: &Reading) -> Result<Vec<f64>> {
    let numbers = column.to_numbers(reading.decimal);
    for rows in log.spans() {
        let first = column.key(table_row(log, rows.start));
        if let Some(row) = rows.map(|row| table_row(log, row)).find(|&row| column.key(row) != first) {
            let message = format!(
                "Column {} changes within an episode. Give all of an episode's rows one value.",
                quoted(&column.name)
            );
            return Err(reading.source.error_at(row, message));
        }
    }
    Ok(first_rows(log).into_iter().map(|row| numbers[row]).collect())
}

/// Whether each day or segment has just one row for each arm, as in a dashboard's totals.
fn has_a_row_for_each_arm(log: &Log, reading: &Reading, rows: &[usize]) -> bool {
    let labels = reading.unused.iter().chain(&reading.covariates).map(|column| &**column);
    let is_label = |column: &&Column| {
        Kind::of(column, reading.decimal) != Kind::Numbers || has_word(&column.name, &[PERIOD])
    };
    let labels: Vec<&Column> = labels.filter(is_label).chain(reading.time.as_deref()).collect();
    let (mut groups, mut cells) = (FxHashSet::default(), FxHashSet::default());
    let is_new = |(&row, action): (&usize, &u32)| {
        groups.insert(key_of(&labels, row));
        cells.insert((key_of(&labels, row), *action))
    };
    rows.iter().zip(&log.action).all(is_new) && groups.len() * log.actions().len() == rows.len()
}

/// A table that was grouped has a column of counts, and no two rows that are alike in the others.
fn ask_about_counts(log: &Log, reading: &Reading) -> Result<()> {
    if reading.options().columns.count.is_some()
        || log.joins_visits
        || (log.horizon() > 1 && !reading.is_wide)
    {
        return Ok(());
    }
    let rows = first_rows(log);
    let is_summary =
        log.horizon() == 1 && rows.len() <= MOST_TOTALS && has_a_row_for_each_arm(log, reading, &rows);
    let is_named = |column: &Column| has_word(&column.name, &[COUNT, COUNTED]);
    for column in reading.open(&reading.unused).into_iter().filter(|column| is_summary || is_named(column)) {
        let numbers = column.to_numbers(reading.decimal);
        let counts = || rows.iter().map(|&row| numbers[row]);
        if !counts().all(|count| count >= 0.0 && count.fract() == 0.0) || counts().all(|count| count <= 1.0) {
            continue;
        }
        let others =
            reading.unused.iter().chain(&reading.covariates).chain(&reading.time).map(|other| &**other);
        let others: Vec<&Column> = others.filter(|other| other.name != column.name).collect();
        let distinct = |with_rewards: bool| {
            let key = |(span, &row): (std::ops::Range<usize>, &usize)| {
                let reward =
                    if with_rewards { log.reward[span.clone()].iter().sum::<f64>().to_bits() } else { 0 };
                (key_of(&others, row), log.observation[span.start], &log.action[span], reward)
            };
            log.spans().zip(&rows).map(key).collect::<FxHashSet<_>>().len()
        };
        // A name such as `n_visits` may be a measurement, unless rows come in sets that differ only in the outcome.
        let come_in_sets = || {
            let outcomes = log.reward.iter().map(|reward| reward.to_bits()).collect::<FxHashSet<_>>().len();
            distinct(true) == rows.len()
                && 4 * distinct(false) <= 3 * rows.len()
                && 2 * outcomes <= rows.len()
        };
        let is_anonymous = set(&log.roles.episode).is_none() || reading.is_wide;
        let may_be_successes = is_anonymous
            && log.horizon() == 1
            && counts().sum::<f64>() >= (LARGE_GROUP * rows.len()) as f64
            && log.reward.iter().any(|reward| reward.abs() > 1.0)
            && log.reward.iter().zip(counts()).all(|(&reward, count)| is_successes(reward, count));
        let is_grouped = may_be_successes
            || (is_anonymous && is_among(&column.name, &[COUNT]))
            || (is_named(column) && come_in_sets());
        if is_grouped {
            let cause = format!(
                "Column {} may count the episodes that each row stands for, {} in all. Does it?",
                quoted(&column.name),
                number(counts().sum())
            );
            let mut choices = vec![
                ("Yes: it is a count".into(), json!({ "columns": { "count": column.name } })),
                ("No: each row is one episode".into(), reading.asker.ignoring(&[&column.name])),
            ];
            if may_be_successes {
                let label =
                    format!("Yes, and {} counts the successes among them", quoted(&reading.reward.name));
                choices.insert(
                    0,
                    (label, json!({ "columns": { "count": column.name }, "outcome": "successes" })),
                );
            }
            return reading.asker.ask("count", cause, choices);
        }
    }
    Ok(())
}

/// A column called `weight` is more often a body's. Those vary by a fifth or so, which as sampling weights would change little.
fn ask_about_weights(log: &Log, reading: &Reading) -> Result<()> {
    if reading.options().columns.weight.is_some() || reading.weight.is_some() {
        return Ok(());
    }
    for column in
        reading.open(&reading.unused).into_iter().filter(|column| has_word(&column.name, &[MAYBE_WEIGHT]))
    {
        let Ok(weights) = of_episodes(log, column, reading) else { continue };
        let mean = Sample::new(&weights).mean;
        let variance = weights.iter().map(|weight| (weight - mean) * (weight - mean)).sum::<f64>()
            / weights.len() as f64;
        if weights.iter().all(|&weight| weight >= 0.0) && variance.sqrt() > mean / 3.0 {
            let cause = format!("Column {} may hold sampling weights. Does it?", quoted(&column.name));
            let choices = vec![
                ("Yes: weight each row by it".into(), json!({ "columns": { "weight": column.name } })),
                ("No: it is a measurement".into(), reading.asker.ignoring(&[&column.name])),
            ];
            return reading.asker.ask("weight", cause, choices);
        }
    }
    Ok(())
}
