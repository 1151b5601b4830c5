//! Tables on the last observation, drawn from a log, for a user to start editing from. They never have a default row.

use super::Log;
use crate::model::ROW_TOLERANCE;
use crate::policy::{Policy, Probabilities, Rule};

/// A larger table is too slow to edit in a page.
const MOST_CELLS: usize = 50_000;
const MOST_ROWS: usize = 2000;
const MOST_ACTIONS: usize = 500;
const ROUNDING: f64 = 1e-9;

/// The most rows that a table of this log may have. None if it has too many actions for a table.
fn most_rows(log: &Log) -> Option<usize> {
    let actions = log.actions().len().max(1);
    (actions <= MOST_ACTIONS).then(|| (MOST_CELLS / actions).min(MOST_ROWS))
}

/// What the logger did after each observation, or after the commonest if there are too many. A row holds the logged
/// propensities where those determine it, and otherwise the actions' frequencies, to three decimals.
pub fn logged_table(log: &Log) -> Option<Policy> {
    let mut visits = vec![0_u32; log.observations().len()];
    log.observation.iter().for_each(|&seen| visits[seen as usize] += 1);
    let mut listed: Vec<usize> = (0..visits.len()).filter(|&seen| visits[seen] > 0).collect();
    listed.sort_by_key(|&seen| std::cmp::Reverse(visits[seen]));
    listed.truncate(most_rows(log)?);
    listed.sort_unstable();

    let mut counts = vec![vec![0.0; log.actions().len()]; listed.len()];
    for (&seen, &action) in log.observation.iter().zip(&log.action) {
        if let Ok(index) = listed.binary_search(&(seen as usize)) {
            counts[index][action as usize] += 1.0;
        }
    }
    let recorded = match &log.behavior_probability {
        Some(propensities) => rows_of_column(log, &listed, propensities),
        None => vec![None; listed.len()],
    };
    let rows =
        recorded.into_iter().zip(&counts).map(|(row, counts)| row.unwrap_or_else(|| thousandths(counts)));
    Some(table(log, &listed, rows))
}

/// Rounds the running sum, so that the shares still sum to 1.
fn thousandths(counts: &[f64]) -> Vec<f64> {
    let (total, mut sum) = (counts.iter().sum::<f64>(), 0.0);
    let rounded = |sum: f64| libm::round(1000.0 * sum / total);
    let share = |count: &f64| {
        sum += count;
        (rounded(sum) - rounded(sum - count)) / 1000.0
    };
    counts.iter().map(share).collect()
}

/// The table that a column of probabilities amounts to, if the column determines the row of every observation.
pub fn column_table(log: &Log, name: &str) -> Option<Policy> {
    let (column, observations) = (log.column(name).ok()?, log.observations().len());
    if observations > most_rows(log)? {
        return None;
    }
    let listed: Vec<usize> = (0..observations).collect();
    let rows: Vec<_> = rows_of_column(log, &listed, column).into_iter().collect::<Option<_>>()?;
    Some(table(log, &listed, rows))
}

/// For each listed observation, the distribution over actions that a column gives it. There is one only if the column
/// has one value for each action there, and the logged actions account for all of the probability.
fn rows_of_column(log: &Log, listed: &[usize], column: &[f64]) -> Vec<Option<Vec<f64>>> {
    let mut rows = vec![Some(vec![None; log.actions().len()]); listed.len()];
    for ((&seen, &action), &probability) in log.observation.iter().zip(&log.action).zip(column) {
        let Ok(index) = listed.binary_search(&(seen as usize)) else { continue };
        let first = rows[index].as_mut().map(|row| *row[action as usize].get_or_insert(probability));
        if first.is_some_and(|first| (first - probability).abs() > ROUNDING) {
            rows[index] = None;
        }
    }
    let complete = |row: Vec<Option<f64>>| {
        let row: Vec<f64> = row.iter().map(|probability| probability.unwrap_or(0.0)).collect();
        ((row.iter().sum::<f64>() - 1.0).abs() <= ROW_TOLERANCE / 2.0).then_some(row)
    };
    rows.into_iter().map(|row| row.and_then(complete)).collect()
}

fn table(log: &Log, listed: &[usize], rows: impl IntoIterator<Item = Vec<f64>>) -> Policy {
    let rule = |(&seen, row): (&usize, Vec<f64>)| Rule {
        window: vec![log.observations()[seen].clone()],
        probabilities: Probabilities::InOrder(row),
    };
    Policy::Table { rules: listed.iter().zip(rows).map(rule).collect(), otherwise: None }
}
