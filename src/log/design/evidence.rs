//! When a pattern in a file is too clear to be chance.

use crate::log::Log;

/// Minus the logarithm of a probability of one in ten thousand.
pub const CLEAR_SURPRISE: f64 = 9.2;
/// In standard errors. Chance gives about one test in 16,000 a score so far from 0.
pub const CLEAR_SCORE: f64 = 4.0;
/// Fewer episodes than this make no pattern.
pub const SEVERAL: usize = 10;

/// For each row, how surprising its action is if that was drawn afresh: by its propensity, or else by its share of all rows.
pub fn surprise_of_action(log: &Log) -> impl Fn(usize) -> f64 + '_ {
    let mut shares = vec![0.0; log.actions().len()];
    log.action.iter().for_each(|&action| shares[action as usize] += 1.0 / log.rows() as f64);
    move |row| {
        -libm::log(log.behavior_probabilities().map_or(shares[log.action[row] as usize], |all| all[row]))
    }
}

/// Pearson's test of counts, each with its expectation. `constraints` is how many of those were fitted to the counts.
pub fn are_unexpected(cells: impl Iterator<Item = (f64, f64)>, constraints: usize) -> bool {
    // One is added to each expectation, so that a cell of few rows can't decide.
    let terms: Vec<f64> =
        cells.map(|(found, expected)| (found - expected) * (found - expected) / (expected + 1.0)).collect();
    let freedom = terms.len().saturating_sub(constraints) as f64;
    // Wilson and Hilferty's normal score, whose one tail past 3.5 holds about one log in 5,000.
    let variance = 2.0 / (9.0 * freedom);
    freedom > 0.0 && libm::cbrt(terms.iter().sum::<f64>() / freedom) > 1.0 - variance + 3.5 * variance.sqrt()
}
