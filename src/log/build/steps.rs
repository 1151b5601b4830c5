//! Puts the rows of each episode in order, and checks that no step is repeated or missing.

use super::grouping::Grouping;
use super::roles::INVALID;
use super::rows::Rows;
use crate::error::Result;
use crate::log::column::Column;
use crate::log::labels::{Labels, sort_indices};
use crate::log::time::{ORDER_REMEDY, Times};
use crate::numeric::words::quoted;

const TIME_REMEDY: &str = "Give a number on every row, or on every row a time such as 2024-03-01 09:05.";

pub fn check_readable(rows: &mut Rows, column: &Column, times: &Times) {
    for (row, _) in times.readings[0].iter().enumerate().filter(|row| row.1.is_nan()) {
        rows.refuse(column, row, TIME_REMEDY);
    }
}

/// Returns whether any row moved. Without `ids`, the episodes are runs of rows, which stay as they are.
pub fn order(
    rows: &mut Rows,
    grouping: &mut Grouping,
    column: &Column,
    times: &Times,
    ids: Option<&Labels>,
) -> Result<bool> {
    let in_order = ids.map_or(Some(0), |ids| times.reading_in_order(ids));
    let steps = &times.readings[in_order.unwrap_or(0)];
    if in_order.is_none() {
        for pair in grouping.starts.windows(2) {
            let episode = &mut grouping.rows[pair[0] as usize..pair[1] as usize];
            sort_indices(episode, &|a, b| steps[a].total_cmp(&steps[b]));
        }
        let mut pairs = grouping.episodes().flat_map(|episode| episode.windows(2));
        let differs = |pair: &&[u32]| {
            times.readings.iter().any(|other| other[pair[0] as usize] > other[pair[1] as usize])
        };
        if let Some(pair) = pairs.find(differs) {
            return Err(rows.fault(column, pair[0] as usize, ORDER_REMEDY));
        }
    }
    check(rows, grouping, &quoted(&column.name), steps, times.numeric);
    Ok(in_order.is_none())
}

/// Refuses a step that is repeated, and, where the steps are a count, one that is missing.
fn check(rows: &mut Rows, grouping: &Grouping, name: &str, steps: &[f64], numeric: bool) {
    let step = |row: u32| steps[row as usize];
    let pairs = || grouping.episodes().flat_map(|episode| episode.windows(2));
    let rising_by = |rise: f64| pairs().filter(|pair| step(pair[1]) - step(pair[0]) == rise).count();
    if rows.position.step_is_time {
        if rising_by(0.0) > 0 {
            rows.source
                .warnings
                .push(format!("Some rows of one episode have the same {name}. They keep the file's order."));
        }
        return;
    }
    let all = grouping.rows.len() - grouping.len();
    let whole = numeric && steps.iter().all(|&step| step == (step as i32) as f64 || step.is_nan());
    let counts = whole && (2 * rising_by(1.0) >= all || name.eq_ignore_ascii_case("\"step\""));
    if !counts && all > 0 {
        rows.source
            .warnings
            .push(format!("{name} doesn't count in ones, so it was taken as a time that orders the rows."));
    }
    let origin = steps.iter().fold(f64::INFINITY, |least, &step| if step < least { step } else { least });
    let from_origin = grouping.episodes().filter(|episode| step(episode[0]) == origin).count();
    let shared_origin = counts && 2 * from_origin > grouping.len();
    for episode in grouping.episodes() {
        let mut last = if shared_origin { origin } else { step(episode[0]) } - 1.0;
        for (index, &row) in episode.iter().enumerate() {
            let repeated = index > 0 && step(row) == last;
            if !repeated && (!counts || step(row) == last + 1.0) {
                last = step(row);
                continue;
            }
            // An episode with an unreadable step has its fault already.
            if episode.iter().all(|&row| rows.flags[row as usize] & INVALID == 0) {
                rows.reject(row as usize, |rows| {
                    let fault = match repeated {
                        true => format!(
                            "repeats the step on {}. Remove one of the rows, or check which column names the episode.",
                            rows.source.name_of(episode[index - 1] as usize)
                        ),
                        false => format!(
                            "is {}, and step {} is missing. Add that row, or read the column as a time if it may skip.",
                            step(row),
                            last + 1.0
                        ),
                    };
                    format!("In {}, column {name} {fault}", rows.episode_of(row as usize))
                });
            }
            break;
        }
    }
}
