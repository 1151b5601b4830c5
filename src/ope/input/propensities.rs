//! Estimates the behaviour policy's probabilities, for a log that lacks them.

use super::abstract_states::AbstractStates;
use super::prepared_log::PreparedLog;
use crate::abstraction::Abstraction;
use crate::error::Result;

const LONGEST_WINDOW: usize = 6;

/// How often each logged action was taken after its window.
pub struct Frequencies {
    pub of_row: Vec<f64>,
    pub window: u32,
}

/// Lengthens the window for as long as the Bayesian information criterion improves.
pub fn estimate_behavior(prepared: &PreparedLog) -> Result<Frequencies> {
    let (mut best, mut best_score) = on_window(prepared, 1)?;
    for window in 2..=LONGEST_WINDOW.min(prepared.horizon) as u32 {
        match on_window(prepared, window) {
            Ok((longer, score)) if score > best_score => (best, best_score) = (longer, score),
            _ => break,
        }
    }
    Ok(best)
}

fn on_window(prepared: &PreparedLog, window: u32) -> Result<(Frequencies, f64)> {
    let keys = AbstractStates::new(prepared, Some(&Abstraction::Window { length: window }))?;
    let (cells, mut visits) = (keys.cells(prepared), vec![0.0; keys.count]);
    cells.iter().for_each(|&((key, _), count)| visits[key as usize] += f64::from(count));
    let share = |&((key, _), count): &((u32, u32), u32)| f64::from(count) / visits[key as usize];
    let likelihood: f64 = cells.iter().map(|cell| f64::from(cell.1) * libm::log(share(cell))).sum();
    let parameters = keys.count as f64 * (prepared.log.actions().len() - 1) as f64;
    let of_row =
        keys.of_row.iter().enumerate().map(|(row, &key)| {
            share(&cells[cells.partition_point(|cell| cell.0 < (key, prepared.action(row)))])
        });
    let score = likelihood - parameters / 2.0 * libm::log(prepared.log.rows() as f64);
    Ok((Frequencies { of_row: of_row.collect(), window }, score))
}
