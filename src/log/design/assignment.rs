//! Whether each episode was assigned once, and has a row for each visit; or had a decision at every row.

use super::evidence::{CLEAR_SURPRISE, SEVERAL, surprise_of_action};
use super::reading::{Reading, first_rows, table_row};
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::labels::sort_many;
use crate::log::number::{Decimal, is_missing, is_missing_label};
use crate::log::options::{Assigned, set};
use crate::log::time::Times;
use crate::numeric::words::{count, number};
use serde_json::json;
use std::ops::Range;

/// The actions with each episode's on all its rows, if the file gives it on one row and the outcome on others, as REDCap does.
pub fn with_arm_on_every_row(
    action: &Column,
    reward: &Column,
    episode: &Column,
    decimal: Decimal,
) -> Option<Column> {
    let blank = action.to_labels().map(is_missing_label);
    let outcomes_alone = (0..blank.len()).filter(|&row| blank[row] && !is_missing(&reward.text(row)));
    if outcomes_alone.take(SEVERAL).count() < SEVERAL {
        return None;
    }
    let ids = episode.unified(decimal);
    let mut given = vec![None; ids.distinct()];
    for row in (0..blank.len()).filter(|&row| !blank[row]) {
        if given[ids.codes[row] as usize].replace(row).is_some() {
            return None;
        }
    }
    Some(action.at(ids.codes.iter().map(|&id| given[id as usize])))
}

pub fn is_once(log: &Log, reading: &Reading) -> Result<bool> {
    if log.horizon() == 1 {
        return Ok(false);
    }
    if let Some(assigned) = reading.options().assigned {
        return Ok(assigned == Assigned::Once);
    }
    let keeps = |values: &[f64], rows: Range<usize>| values[rows].windows(2).all(|pair| pair[0] == pair[1]);
    let keeps_arm = |rows: &Range<usize>| log.action[rows.clone()].windows(2).all(|pair| pair[0] == pair[1]);
    let repeating = || log.spans().filter(|rows| rows.len() > 1);
    let has_one_arm = log.spans().all(|rows| log.action[rows.start] == log.action[0]);
    let has_new_odds = log
        .behavior_probabilities()
        .is_some_and(|all| !repeating().filter(keeps_arm).all(|rows| keeps(all, rows)));
    let has_steps = set(&log.roles.step).is_some() || log.roles.has_end_flags();
    let switching = repeating().filter(|rows| !keeps_arm(rows)).count();
    if has_one_arm || has_new_odds || (has_steps && switching > 0) {
        return Ok(false);
    }
    let surprise = surprise_of_action(log);
    let staying: f64 = repeating().filter(keeps_arm).flat_map(|rows| rows.skip(1)).map(surprise).sum();
    let few_repeat = !has_steps && SEVERAL * repeating().count() <= log.episodes();
    if switching == 0 {
        return Ok(few_repeat || staying > CLEAR_SURPRISE);
    }
    if few_repeat
        || (SEVERAL * switching <= repeating().count() && staying > CLEAR_SURPRISE * switching as f64)
    {
        let cause = format!(
            "{} of the {} have rows in more than one arm, and the others keep to one. Was each assigned once?",
            number(switching as f64),
            count(log.episodes(), log.unit())
        );
        let choices = vec![
            ("Yes: count each in its first arm".into(), json!({ "assigned": "once" })),
            (
                "No: each row is a decision of its own".into(),
                json!({ "columns": { "episode": null, "cluster": log.roles.episode } }),
            ),
            ("No: their rows are steps in a sequence".into(), json!({ "assigned": "eachStep" })),
        ];
        reading.asker.ask("assignment", cause, choices)?;
    }
    Ok(false)
}

/// Makes each episode one step: its first, with the total of its rewards. That of an episode that was cut off is not known.
pub fn one_decision_each(mut log: Log, reading: &Reading) -> Result<Log> {
    let horizon = log.horizon();
    let is_cut: Vec<bool> =
        log.spans().zip(&log.terminated).map(|(rows, ended)| !ended && rows.len() < horizon).collect();
    let some_end_early = log.spans().zip(&log.terminated).any(|(rows, &ended)| ended && rows.len() < horizon);
    if some_end_early && is_cut.contains(&true) {
        // Those that end early are cut off less often, so they can't stand in for the others' totals. The steps stay, and
        // after the first their action was certain.
        for row in log.starts.windows(2).flat_map(|pair| pair[0] as usize + 1..pair[1] as usize) {
            log.behavior_probability.iter_mut().for_each(|all| all[row] = 1.0);
        }
        return Ok(log);
    }
    for (rows, is_cut) in log.spans().zip(is_cut).collect::<Vec<_>>() {
        log.reward[rows.start] = if is_cut { f64::NAN } else { log.reward[rows.clone()].iter().sum() };
    }
    // As in any log of one step, episodes go in order of time, or else in the file's. In a shuffled file the first of many
    // visits comes early, so an arbitrary one gives the place.
    let places: Vec<usize> = log
        .spans()
        .enumerate()
        .map(|(episode, rows)| table_row(&log, rows.start + episode % rows.len()))
        .collect();
    let firsts = first_rows(&log);
    let times = reading.time.as_ref().map(|column| Times::new(column, None, reading.decimal));
    let clock = times.as_ref().filter(|times| !times.undated).and_then(Times::settled);
    let when = |episode: usize| clock.map_or(0.0, |times| times[firsts[episode]]);
    let mut order: Vec<u32> = (0..log.episodes() as u32).collect();
    sort_many(
        &mut order,
        &|a, b| when(a).total_cmp(&when(b)).then(places[a].cmp(&places[b])),
        reading.asker.progress,
    )?;
    let order = Vec::from_iter(order.into_iter().map(|episode| episode as usize));
    let mut single = log.rearranged(&order, &|_| 1);
    single.terminated.fill(false);
    single.joins_visits = true;
    single.warnings.push(format!(
        "Each {} was taken to be assigned once, so its rows are one step, and a discount or a horizon has no effect.",
        log.unit()
    ));
    Ok(single)
}
