//! Tables on the last observation, drawn from a log, for a user to start editing from.

use super::Log;
use crate::policy::{Policy, Probabilities, Rule};

/// A larger table is no longer something to edit by hand.
const MOST_CELLS: usize = 1000;
const MOST_ROWS: usize = 40;
const ROUNDING: f64 = 1e-9;

/// How often the log takes each action after its commonest observations, to three decimals. None if there are too many actions.
pub fn logged_table(log: &Log) -> Option<Policy> {
    let actions = log.actions().len();
    let kept = (MOST_CELLS / actions.max(1)).checked_sub(1)?.min(MOST_ROWS);
    let mut visits = vec![0_u32; log.observations().len()];
    log.observation.iter().for_each(|&seen| visits[seen as usize] += 1);
    let mut commonest = Vec::new();
    for seen in (0..visits.len()).filter(|&seen| visits[seen] > 0) {
        commonest.insert(commonest.partition_point(|&other| visits[other] >= visits[seen]), seen);
        commonest.truncate(kept);
    }
    let listed: Vec<usize> = (0..visits.len()).filter(|seen| commonest.contains(seen)).collect();
    let (mut counts, mut overall) = (vec![vec![0.0; actions]; listed.len()], vec![0.0; actions]);
    for (&seen, &action) in log.observation.iter().zip(&log.action) {
        overall[action as usize] += 1.0;
        if let Ok(index) = listed.binary_search(&(seen as usize)) {
            counts[index][action as usize] += 1.0;
        }
    }
    let rules = listed.iter().zip(&counts).map(|(&seen, counts)| rule(log, seen, thousandths(counts)));
    Some(Policy::Table {
        rules: rules.collect(),
        otherwise: Some(Probabilities::InOrder(thousandths(&overall))),
    })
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

/// The table that a column of probabilities spells out, if the column depends only on the observation and the action,
/// and if the logged actions account for all of its mass.
pub fn column_table(log: &Log, name: &str) -> Option<Policy> {
    let (column, actions, observations) =
        (log.column(name).ok()?, log.actions().len(), log.observations().len());
    if observations > MOST_ROWS || observations * actions > MOST_CELLS {
        return None;
    }
    let mut rows = vec![vec![None; actions]; observations];
    for ((&seen, &action), &probability) in log.observation.iter().zip(&log.action).zip(column) {
        if (*rows[seen as usize][action as usize].get_or_insert(probability) - probability).abs() > ROUNDING {
            return None;
        }
    }
    let complete = |(seen, row): (usize, &Vec<Option<f64>>)| {
        let row: Vec<f64> = row.iter().map(|probability| probability.unwrap_or(0.0)).collect();
        ((row.iter().sum::<f64>() - 1.0).abs() <= ROUNDING).then(|| rule(log, seen, row))
    };
    Some(Policy::Table {
        rules: rows.iter().enumerate().map(complete).collect::<Option<_>>()?,
        otherwise: None,
    })
}

fn rule(log: &Log, observation: usize, row: Vec<f64>) -> Rule {
    Rule { window: vec![log.observations()[observation].clone()], probabilities: Probabilities::InOrder(row) }
}
