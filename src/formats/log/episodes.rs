//! Groups a table's rows into episodes, orders and checks their steps, and makes the log.

use super::invalid;
use super::labels::{Labels, sort_indices, sort_names};
use super::observations::{combine, drop_unused};
use super::record::quoted;
use super::roles::Behavior;
use super::table::{DONE, FAULTY, FIRST, TERMINATED, TRUNCATED, Table};
use crate::error::Result;
use crate::limits;
use crate::log::{Log, Texts};
use std::mem::take;

const ENDS: u8 = TERMINATED | TRUNCATED | DONE;

/// The table's rows, episode by episode.
struct Grouping {
    rows: Vec<u32>,
    /// Where each episode begins in `rows`, and then their number.
    starts: Vec<u32>,
}

impl Grouping {
    fn episodes(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|pair| &self.rows[pair[0] as usize..pair[1] as usize])
    }
}

pub fn assemble(mut table: Table, mut warnings: Vec<String>) -> Result<Log> {
    table.check_size()?;
    if table.action.is_empty() {
        return Err(invalid("The file has a header and no rows. Give one row for each step."));
    }
    if table.repeated_headers > 0 {
        warnings.push(
            "The header is repeated further down, as in files that were joined. It was passed over.".into(),
        );
    }
    let ids = std::mem::replace(&mut table.episode_ids, Labels::new()).into_texts();
    let mut grouping = match table.roles.episode {
        Some(_) => by_id(&table, &ids, &mut warnings)?,
        None => by_boundaries(&table, &mut warnings),
    };
    check_steps(&mut table, &grouping, &ids, &mut warnings)?;
    check_ends(&mut table, &grouping, &ids)?;
    if let Some(fault) = &table.fault {
        let before = grouping.starts.len() - 1;
        grouping = without_faulty(&table, &grouping);
        let dropped = before + 1 - grouping.starts.len();
        if dropped == before {
            return Err(fault.clone().within("Every episode has a fault, such as this"));
        }
        warnings
            .push(format!("Faults left out {dropped} of the {before} episodes. The first is this. {fault}"));
    }
    let horizon = grouping.episodes().map(<[u32]>::len).max().unwrap_or(0);
    limits::HORIZON.check(horizon as u64).map_err(|mut error| {
        error.message += " Check which column names the episode.";
        error
    })?;
    let terminated = grouping.episodes().map(|rows| is_terminated(&table, rows, horizon)).collect();
    let mut episode_ids = Texts::default();
    if !table.episode.is_empty() {
        grouping
            .episodes()
            .for_each(|rows| episode_ids.push(ids.get(table.episode[rows[0] as usize] as usize)));
    }
    drop((ids, take(&mut table.episode), take(&mut table.step)));
    into_log(
        table,
        &grouping.rows,
        Log { starts: grouping.starts, terminated, episode_ids, warnings, ..Log::blank() },
    )
}

/// Episodes go in order of id, so that shuffling a file changes no result.
fn by_id(table: &Table, ids: &Texts, warnings: &mut Vec<String>) -> Result<Grouping> {
    if let Some(id) = (0..ids.len()).find(|&id| is_rounded(ids.get(id))) {
        let row = table.episode.iter().position(|&episode| episode as usize == id).unwrap_or(0);
        return Err(invalid(format!(
            "The episode id {} has lost digits, as long ids do in a spreadsheet. Export the ids again, as text.",
            quoted(ids.get(id))
        ))
        .at_line(table.line(row)));
    }
    let mut order: Vec<u32> = (0..ids.len() as u32).collect();
    sort_indices(&mut order, &|a, b| (ids.get(a).len(), ids.get(a)).cmp(&(ids.get(b).len(), ids.get(b))));
    // Each episode's length, and then where its next row goes.
    let mut next = vec![0; ids.len()];
    table.episode.iter().for_each(|&episode| next[episode as usize] += 1);
    let mut starts = Vec::with_capacity(ids.len() + 1);
    starts.push(0);
    for episode in order {
        let start = starts[starts.len() - 1];
        starts.push(start + std::mem::replace(&mut next[episode as usize], start));
    }
    let mut rows = vec![0; table.episode.len()];
    for (row, &episode) in (0..).zip(&table.episode) {
        rows[next[episode as usize] as usize] = row;
        next[episode as usize] += 1;
    }
    let mut moved = false;
    for pair in starts.windows(2) {
        let rows = &mut rows[pair[0] as usize..pair[1] as usize];
        moved |= (rows[rows.len() - 1] - rows[0]) as usize >= rows.len();
        if !table.step.is_empty() && !rows.is_sorted_by_key(|&row| table.step[row as usize]) {
            sort_indices(rows, &|a, b| table.step[a].total_cmp(&table.step[b]));
            moved = true;
        }
    }
    if moved {
        warnings.push(match table.roles.step {
            Some(step) => {
                format!("The rows were grouped by episode and sorted by \"{}\".", table.names[step])
            }
            None => "The rows were grouped by episode. With no column of steps, each keeps the file's order."
                .into(),
        });
    }
    Ok(Grouping { rows, starts })
}

/// Whether an id is like 8.96749E+17.
fn is_rounded(id: &[u8]) -> bool {
    let [_, b'.', .., b'E', b'+', tens @ b'1'..=b'9', units @ b'0'..=b'9'] = *id else { return false };
    usize::from(10 * (tens - b'0') + units - b'0') > id.len() - 6
}

fn by_boundaries(table: &Table, warnings: &mut Vec<String>) -> Grouping {
    let Table { flags, step, .. } = table;
    let flagged = flags.iter().any(|flag| flag & (ENDS | FIRST) != 0);
    let restarts = |row: usize| step.get(row).is_some_and(|&now| now <= step[row - 1]);
    let counts = !table.roles.step_is_time
        && step.first().is_some_and(|&first| first == 0.0 || first == 1.0)
        && (1..step.len()).any(|row| step[row] == step[0]);
    let begins = |row: usize| {
        flags[row - 1] & ENDS != 0 || flags[row] & FIRST != 0 || if counts { restarts(row) } else { !flagged }
    };
    let inner = (1..flags.len()).filter(|&row| begins(row));
    let starts = [0].into_iter().chain(inner).chain([flags.len()]).map(|row| row as u32).collect();
    warnings.push(match (flagged, counts) {
        (true, _) => "No column names the episode, so the flags divide the rows into episodes.".into(),
        (_, true) => "No column names the episode, so one begins wherever the step starts again.".into(),
        _ => "No column names the episode, so each row is an episode of one step.".into(),
    });
    Grouping { rows: (0..flags.len() as u32).collect(), starts }
}

fn episode_of(table: &Table, ids: &Texts, row: u32) -> String {
    table.episode.get(row as usize).map_or("this episode".to_owned(), |&id| {
        format!("episode {}", quoted(ids.get(id as usize)).trim_matches('"'))
    })
}

/// Refuses a step that is repeated, and, where the steps are a count, one that is missing.
fn check_steps(
    table: &mut Table,
    grouping: &Grouping,
    ids: &Texts,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let Some(column) = table.roles.step else { return Ok(()) };
    let (steps, name) = (take(&mut table.step), table.names[column].clone());
    let step = |row: u32| steps[row as usize];
    let pairs = || grouping.episodes().flat_map(|rows| rows.windows(2));
    let rising_by = |rise: f64| pairs().filter(|pair| step(pair[1]) - step(pair[0]) == rise).count();
    if table.roles.step_is_time {
        if rising_by(0.0) > 0 {
            warnings.push(format!(
                "Some rows of one episode have the same \"{name}\". They keep the file's order."
            ));
        }
        return Ok(());
    }
    let (all, by_one) = (grouping.rows.len() + 1 - grouping.starts.len(), rising_by(1.0));
    let whole = !table.dated && steps.iter().all(|&step| step == (step as i32) as f64);
    let counts = whole && (2 * by_one >= all || name.eq_ignore_ascii_case("step"));
    if !counts && all > 0 {
        warnings.push(format!(
            "\"{name}\" doesn't count in ones, so it was taken as a time that orders the rows."
        ));
    }
    let origin = steps.iter().copied().fold(f64::INFINITY, f64::min);
    let from_origin = grouping.episodes().filter(|rows| step(rows[0]) == origin).count();
    let shared_origin = counts && 2 * from_origin >= grouping.starts.len();
    for rows in grouping.episodes() {
        let mut before = (if shared_origin { origin - 1.0 } else { step(rows[0]) - 1.0 }, None);
        for &row in rows {
            let (last, last_row) = std::mem::replace(&mut before, (step(row), Some(row)));
            let fault = match last_row {
                Some(other) if step(row) == last => format!(
                    "repeats the step on line {}. Remove one of the rows, or check which column names the episode.",
                    table.line(other as usize)
                ),
                _ if counts && step(row) != last + 1.0 => format!(
                    "is {}, and step {} is missing. Add that row, or read the column as a time if it may skip.",
                    step(row),
                    last + 1.0
                ),
                _ => continue,
            };
            let message = format!("In {}, column \"{name}\" {fault}", episode_of(table, ids, row));
            table.reject_row(row as usize, invalid(message).at_line(table.line(row as usize)))?;
            break;
        }
    }
    Ok(())
}

/// Refuses an episode that goes on after its end.
fn check_ends(table: &mut Table, grouping: &Grouping, ids: &Texts) -> Result<()> {
    if table.roles.flags.is_empty() {
        return Ok(());
    }
    for pair in grouping.episodes().flat_map(|rows| rows.windows(2)) {
        let ended = table.flags[pair[0] as usize] & ENDS;
        let begun = table.flags[pair[1] as usize] & FIRST;
        if let Some(column) = table.roles.flag_column(ended | begun) {
            let row = pair[usize::from(ended == 0)] as usize;
            let message = format!(
                "Column \"{}\" marks a boundary in the middle of {}. Remove the rows past it, or give no episode column, so that the flags divide the rows.",
                table.names[column],
                episode_of(table, ids, pair[0])
            );
            table.reject_row(row, invalid(message).at_line(table.line(row)))?;
        }
    }
    Ok(())
}

fn without_faulty(table: &Table, grouping: &Grouping) -> Grouping {
    let mut kept = Grouping { rows: Vec::new(), starts: vec![0] };
    for rows in
        grouping.episodes().filter(|rows| rows.iter().all(|&row| table.flags[row as usize] & FAULTY == 0))
    {
        kept.rows.extend(rows);
        kept.starts.push(kept.rows.len() as u32);
    }
    kept
}

fn is_terminated(table: &Table, rows: &[u32], horizon: usize) -> bool {
    let flags = table.flags[rows[rows.len() - 1] as usize];
    let has = |flag: u8| table.roles.flag_column(flag).is_some();
    if has(TERMINATED) {
        flags & TERMINATED != 0
    } else if has(DONE) && flags & DONE == 0 {
        false
    } else if has(TRUNCATED) {
        flags & TRUNCATED == 0
    } else {
        rows.len() < horizon
    }
}

/// Moves the columns into the log one at a time, so that only one is ever held twice.
fn into_log(table: Table, order: &[u32], mut log: Log) -> Result<Log> {
    let rows = table.action.len();
    let unmoved = order.len() == rows && order.is_sorted();
    fn arrange<T: Copy>(mut column: Vec<T>, order: Option<&[u32]>) -> Vec<T> {
        column.shrink_to_fit();
        order.map(|order| order.iter().map(|&row| column[row as usize]).collect()).unwrap_or(column)
    }
    let moves = (!unmoved).then_some(order);
    let (names, observation) = combine(table.observed, rows, &mut log.warnings)?;
    (log.observation_names, log.observation) = (names, arrange(observation, moves));
    drop_unused(&mut log.observation_names, &mut log.observation);
    log.action = arrange(table.action, moves);
    log.action_names = sort_names(table.action_names.names(), &mut log.action);
    log.reward = arrange(table.reward, moves);
    log.behavior_probability = table.roles.behavior.map(|behavior| match behavior {
        Behavior::Constant(probability) => vec![probability; order.len()],
        Behavior::Column(_) | Behavior::Logarithm(_) => arrange(table.behavior, moves),
    });
    if let Some(Behavior::Column(place)) = table.roles.behavior {
        log.behavior_column = Some(table.names[place].clone());
    }
    for spare in table.spares {
        let name = table.names[spare.place].clone();
        match spare.values {
            Ok(values) => log.columns.push((name, arrange(values, moves))),
            Err(why) => log.unkept_columns.push((name, why)),
        }
    }
    for (what, names) in [("actions", &log.action_names), ("observations", &log.observation_names)] {
        log.warnings.extend(nearly_alike(names).map(|(first, second)| {
            format!(
                "\"{first}\" and \"{second}\" count as different {what}. Spell them alike if they are one."
            )
        }));
    }
    Ok(log)
}

/// Two names that differ only in case, in a final full stop, or in how an accent or a wide letter is encoded.
fn nearly_alike(names: &[String]) -> Option<(&String, &String)> {
    const ACCENTED: char = 'À';
    let fold = |name: &str| {
        let mut folded = String::new();
        for letter in name.trim_end_matches('.').chars() {
            match letter {
                '\u{300}'..='\u{36f}' => {
                    folded.pop();
                    folded.push(ACCENTED);
                }
                'À'..='ɏ' => folded.push(ACCENTED),
                '！'..='～' => folded.push(((letter as u32 - 0xfee0) as u8).to_ascii_lowercase().into()),
                _ => folded.push(letter.to_ascii_lowercase()),
            }
        }
        folded
    };
    let mut folded = Labels::new();
    names.iter().enumerate().find_map(|(place, name)| {
        let first = folded.intern(fold(name).as_bytes()) as usize;
        (first != place).then(|| (&names[first], name))
    })
}
