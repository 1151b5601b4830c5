//! Divides rows into episodes: by their ids, or else by flags, steps or lines.

use super::roles::{CLOSING, ENDS, FIRST};
use super::rows::Rows;
use crate::error::Result;
use crate::log::labels::{Labels, sort_many};
use crate::log::time::Times;
use crate::runtime::Progress;

/// The table's rows, episode by episode.
pub struct Grouping {
    pub rows: Vec<u32>,
    /// Where each episode begins in `rows`, and then their number.
    pub starts: Vec<u32>,
}

impl Grouping {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn episodes(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|pair| &self.rows[pair[0] as usize..pair[1] as usize])
    }

    /// Keeps these rows, among which each episode must have one.
    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        let mut starts = vec![0];
        for episode in self.episodes() {
            starts
                .push(starts[starts.len() - 1] + episode.iter().filter(|&&row| is_kept(row)).count() as u32);
        }
        self.rows.retain(|&row| is_kept(row));
        self.starts = starts;
    }

    /// Keeps this many of the first rows of each episode, and drops an episode that keeps none.
    pub fn keep(&mut self, mut length: impl FnMut(&[u32]) -> usize) {
        let mut starts = vec![0];
        for pair in self.starts.windows(2) {
            let (start, end) = (pair[0] as usize, starts[starts.len() - 1]);
            let length = length(&self.rows[start..pair[1] as usize]);
            self.rows.copy_within(start..start + length, end as usize);
            starts.extend((length > 0).then_some(end + length as u32));
        }
        self.rows.truncate(starts[starts.len() - 1] as usize);
        self.starts = starts;
    }
}

/// Episodes go in order of id, so that shuffling a file changes no result. Single steps are put in order later.
pub fn by_id(ids: &Labels, progress: Progress) -> Result<Grouping> {
    let mut order: Vec<u32> = (0..ids.distinct() as u32).collect();
    let key = |code: usize| (ids.text(code as u32).len(), ids.text(code as u32));
    if ids.distinct() < ids.codes.len() {
        sort_many(&mut order, &|a, b| key(a).cmp(&key(b)), progress)?;
    }
    // Each episode's length, and then where its next row goes.
    let mut next = vec![0; ids.distinct()];
    ids.codes.iter().for_each(|&episode| next[episode as usize] += 1);
    let mut starts = Vec::with_capacity(order.len() + 1);
    starts.push(0);
    for episode in order {
        let start = starts[starts.len() - 1];
        let length = std::mem::replace(&mut next[episode as usize], start);
        starts.extend((length > 0).then_some(start + length));
    }
    let mut rows = vec![0; ids.codes.len()];
    for (row, &episode) in (0..).zip(&ids.codes) {
        rows[next[episode as usize] as usize] = row;
        next[episode as usize] += 1;
    }
    Ok(Grouping { rows, starts })
}

pub fn by_boundaries(rows: &mut Rows, times: Option<&Times>) -> Grouping {
    let (flags, batches) = (&rows.flags, &rows.source.batches);
    let flagged = flags.iter().any(|flag| flag & (ENDS | FIRST) != 0);
    // A closing row belongs to the episode that has just ended.
    let after_end = |row: usize| {
        let closed = row > 1 && flags[row - 1] & CLOSING != 0 && flags[row - 2] & ENDS != 0;
        (flags[row - 1] & ENDS != 0 && flags[row] & CLOSING == 0) || closed
    };
    let steps =
        times.filter(|times| times.numeric && !rows.position.step_is_time).map(|times| &times.readings[0]);
    let counts = steps.filter(|steps| (steps[0] == 0.0 || steps[0] == 1.0) && steps[1..].contains(&steps[0]));
    let begins_line = |row: usize| batches.binary_search(&(row as u32)).is_ok();
    let by_line = batches.len() > 1 && (1..flags.len()).all(|row| !after_end(row) || begins_line(row));
    let begins = |row: usize| match counts {
        _ if after_end(row) || flags[row] & FIRST != 0 => true,
        Some(steps) => steps[row] <= steps[row - 1],
        None if by_line => begins_line(row),
        None => !flagged,
    };
    let inner = (1..flags.len()).filter(|&row| begins(row));
    let starts = [0].into_iter().chain(inner).chain([flags.len()]).map(|row| row as u32).collect();
    let rule = match counts {
        None if by_line => Some("each line of the file is one"),
        _ if flagged => Some("the flags divide the rows into episodes"),
        _ => counts.map(|_| "one begins wherever the step starts again"),
    };
    rows.source.warnings.extend(rule.map(|rule| format!("No column names the episode, so {rule}.")));
    Grouping { rows: (0..rows.flags.len() as u32).collect(), starts }
}
