//! Makes a log's episodes from checked rows: their order, their ends and their clusters.

use super::grouping::{Grouping, by_boundaries, by_id};
use super::roles::{CLOSING, DONE, ENDS, FIRST, INVALID, TERMINATED, TRUNCATED};
use super::rows::{ACTION_REMEDY, Rows};
use super::steps;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::covariates::{Kept, Values};
use crate::log::design::Copies;
use crate::log::ids::{episode_ids, is_rounded};
use crate::log::labels::sort_many;
use crate::log::number::is_missing;
use crate::log::time::{Times, ranks};
use crate::numeric::words::{count, quoted};

pub struct Episodes {
    /// The table's row for each of the log's rows.
    pub order: Vec<u32>,
    /// A log with its episodes, and no rows yet.
    pub log: Log,
}

pub fn group(rows: &mut Rows, action: &Column, copies: &Copies) -> Result<Episodes> {
    let (position, asker) = (&rows.position, copies.asker);
    let [episode, cluster, step, date] =
        [&position.episode, &position.cluster, &position.step, &position.date].map(Clone::clone);
    let times = step.as_ref().map(|step| Times::new(step, date.as_deref(), rows.decimal));
    let steps = step.as_deref().zip(times.as_ref());
    steps.inspect(|(column, times)| steps::check_readable(rows, column, times));
    asker.go_on()?;
    let ids = episode.as_ref().map(|episode| {
        check_ids(rows, episode);
        let (ids, within_clusters) = episode_ids(episode, cluster.as_deref(), rows.decimal);
        if let Some(cluster) = cluster.as_ref().filter(|_| within_clusters) {
            let (episode, cluster) = (quoted(&episode.name), quoted(&cluster.name));
            rows.source.warnings.push(format!(
                "One {episode} occurs with more than one {cluster}, so each pair of the two is an episode."
            ));
        }
        ids
    });
    rows.stop_at_fault()?;

    let mut grouping = match &ids {
        Some(ids) => by_id(ids, asker.progress)?,
        None => by_boundaries(rows, times.as_ref()),
    };
    if ids.is_some() {
        leave_out_copies(rows, &mut grouping, copies, times.as_ref())?;
    }
    let mut moved = grouping
        .episodes()
        .any(|episode| (episode[episode.len() - 1] - episode[0]) as usize >= episode.len());
    if let Some((column, times)) = steps {
        moved |= steps::order(rows, &mut grouping, column, times, ids.as_deref())?;
    }
    if let Some(step) = step.as_ref().filter(|_| moved) {
        rows.source
            .warnings
            .push(format!("The rows were grouped by episode and sorted by {}.", quoted(&step.name)));
    }
    asker.go_on()?;
    remove_closing_rows(rows, &mut grouping, action);
    check_ends(rows, &grouping);
    rows.stop_at_fault()?;
    let before = grouping.len();
    leave_out_invalid(rows, &mut grouping)?;

    let horizon = grouping.episodes().map(<[u32]>::len).max().unwrap_or(0);
    limits::HORIZON.check(horizon as u64).map_err(|mut error| {
        error.message += " Check which column names the episode.";
        error
    })?;
    let clock =
        times.as_ref().filter(|_| horizon == 1 && rows.position.step_is_time).and_then(Times::settled);
    if horizon == 1 {
        // Single steps are in order of time, or else in the file's order.
        let time = |row: usize| clock.map_or(0.0, |times| times[row]);
        sort_many(&mut grouping.rows, &|a, b| time(a).total_cmp(&time(b)), asker.progress)?;
    }
    let mut log = Log { left_out: 1.0 - grouping.len() as f64 / before as f64, ..Log::blank() };
    log.times = clock.map(|times| ranks(grouping.rows.iter().map(|&row| times[row as usize])));
    let known = rows.position.flags.iter().fold(0, |known, column| known | column.1);
    let terminated = |episode: &[u32]| {
        is_terminated(rows.flags[episode[episode.len() - 1] as usize], known, episode.len() < horizon)
    };
    log.terminated = grouping.episodes().map(terminated).collect();
    if let Some(ids) = ids {
        log.episode_ids =
            grouping.episodes().map(|episode| ids.text(ids.codes[episode[0] as usize])).collect();
    }
    asker.go_on()?;
    cluster.inspect(|cluster| fill_clusters(&mut log, rows, &grouping, cluster));
    log.kept.push(kept_steps(steps, &grouping));
    log.starts = grouping.starts;
    Ok(Episodes { order: grouping.rows, log })
}

/// The file's steps or times if they are numbers, and otherwise "step", from 0.
fn kept_steps(steps: Option<(&Column, &Times)>, grouping: &Grouping) -> (String, Kept) {
    let Some((column, times)) = steps.filter(|steps| steps.1.numeric) else {
        return ("step".to_owned(), Kept::CountFrom(0.0));
    };
    let step = |row: &u32| times.readings[0][*row as usize];
    let first = grouping.rows.first().map_or(0.0, step);
    let counts =
        |episode: &[u32]| episode.iter().enumerate().all(|(index, row)| step(row) == first + index as f64);
    let kept = match grouping.episodes().all(counts) {
        true => Kept::CountFrom(first),
        false => Kept::OfRow(Values::Numbers(grouping.rows.iter().map(step).collect())),
    };
    (column.name.clone(), kept)
}

fn check_ids(rows: &mut Rows, episode: &Column) {
    let faults = episode.to_labels().map(|id| (is_missing(id), is_rounded(id)));
    for (row, fault) in faults.into_iter().enumerate() {
        match fault {
            (true, _) => rows.refuse(episode, row, "Give every row its episode's id."),
            (_, true) => rows.refuse(
                episode,
                row,
                "This id has lost digits, as long ids do when they are held as numbers. Give the ids as text.",
            ),
            _ => {}
        }
    }
}

fn leave_out_copies(
    rows: &mut Rows,
    grouping: &mut Grouping,
    copies: &Copies,
    times: Option<&Times>,
) -> Result<()> {
    let rises = |episode: &[u32]| {
        times.is_some_and(|times| {
            episode.is_sorted_by(|&a, &b| times.readings[0][a as usize] < times.readings[0][b as usize])
        })
    };
    let has_steps = times.is_some() && !rows.position.step_is_time;
    let mut found =
        copies.find(grouping.episodes().filter(|episode| !rises(episode)), has_steps, &rows.source)?;
    if !found.is_empty() {
        found.sort_unstable();
        grouping.retain(|row| found.binary_search(&row).is_err());
        rows.source.warnings.push(format!(
            "Exact copies of another row were counted once: {} in all.",
            count(found.len(), "row")
        ));
    }
    Ok(())
}

/// A closing row is no step. Its flags go to the step before it.
fn remove_closing_rows(rows: &mut Rows, grouping: &mut Grouping, action: &Column) {
    if rows.flags.iter().all(|flag| flag & CLOSING == 0) {
        return;
    }
    let mut removed = 0;
    grouping.keep(|episode| {
        let mut length = episode.len();
        if let [.., before, last] = *episode
            && rows.flags[last as usize] & CLOSING != 0
        {
            rows.flags[before as usize] |= rows.flags[last as usize] & (ENDS | INVALID);
            (length, removed) = (length - 1, removed + 1);
        }
        for &row in &episode[..length] {
            if rows.flags[row as usize] & CLOSING != 0 {
                let remedy =
                    format!("{ACTION_REMEDY} Only a row after an episode's last step may go without one.");
                rows.refuse(action, row as usize, &remedy);
            }
        }
        length
    });
    if removed > 0 {
        rows.source.warnings.push(format!(
            "The last row of {} holds only the final observation, so it was not counted as a step.",
            count(removed, "episode")
        ));
    }
}

/// Refuses an episode that goes on after its end.
fn check_ends(rows: &mut Rows, grouping: &Grouping) {
    for pair in grouping.episodes().flat_map(|episode| episode.windows(2)) {
        let (ended, begun) = (rows.flags[pair[0] as usize] & ENDS, rows.flags[pair[1] as usize] & FIRST);
        if ended | begun != 0 {
            let row = pair[usize::from(ended == 0)] as usize;
            rows.reject(row, |rows| {
                let column = rows.position.flags.iter().find(|column| column.1 & (ended | begun) != 0);
                format!(
                    "Column {} marks a boundary in the middle of {}. \
                    Remove the rows past it, or give no episode column, so that the flags divide the rows.",
                    quoted(column.map_or("", |column| &column.0.name)),
                    rows.episode_of(row)
                )
            });
        }
    }
}

fn leave_out_invalid(rows: &mut Rows, grouping: &mut Grouping) -> Result<()> {
    let Some((row, fault)) = &rows.first_fault else { return Ok(()) };
    let before = grouping.len();
    let is_valid = |episode: &[u32]| episode.iter().all(|&row| rows.flags[row as usize] & INVALID == 0);
    grouping.keep(|episode| if is_valid(episode) { episode.len() } else { 0 });
    if grouping.len() == 0 {
        return Err(fault.clone().within("Every episode has a fault, such as this"));
    }
    let dropped = before - grouping.len();
    // The fault's own message names an episode and quotes a cell, and a warning may be passed on in a report.
    let place = rows.source.name_of(*row);
    rows.source.warnings.push(format!(
        "Faults left out {dropped} of the {before} episodes. The first is on {place}: keep faulty episodes to see what it is."
    ));
    Ok(())
}

/// Whether an episode ended by itself. `known` holds the flags that the log has a column for.
fn is_terminated(flags: u8, known: u8, shorter_than_longest: bool) -> bool {
    if known & TERMINATED != 0 {
        flags & TERMINATED != 0
    } else if known & DONE != 0 && flags & DONE == 0 {
        false
    } else if known & TRUNCATED != 0 {
        flags & TRUNCATED == 0
    } else {
        shorter_than_longest
    }
}

/// An episode without a cluster is alone in one of its own.
fn fill_clusters(log: &mut Log, rows: &mut Rows, grouping: &Grouping, column: &Column) {
    let episodes = grouping.episodes().map(|episode| episode.iter().map(|&row| row as usize));
    log.cluster_by(&column.unified(rows.decimal), episodes);
    if let Some(clusters) = log.clusters.as_ref().map(|_| log.cluster_ids.len()) {
        rows.source.warnings.push(format!(
            "Episodes that share {} may be dependent, so the intervals treat them as one cluster: {} in {}.",
            quoted(&column.name),
            count(grouping.len(), "episode"),
            count(clusters, "cluster")
        ));
    }
}
