//! A table of distributions by action and state, written in any order, with wildcards. The last write wins.
//!
//! Writes are kept as they came and resolved row by row, so that the size is known before anything large is allocated.

use super::axis::{Axis, Pick};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Entry, ROW_TOLERANCE, SparseMatrix};
use crate::numeric::words::quoted;
use std::ops::Range;

/// The whole of a row.
pub enum Row {
    Constant(f64),
    Entries(Vec<Entry>),
    /// 1 in the column of the row's own state.
    Identity,
}

/// Writes that followed one another to one pattern of rows.
struct Run {
    /// An action and a state.
    rows: (Pick, Pick),
    /// What the rows were reset to before the cells were written.
    reset: Option<Reset>,
    /// A span of all the cells, which are in the order of writing.
    cells: Range<u32>,
    order: u32,
    /// That of the last write.
    position: u32,
}

#[derive(Clone, Copy)]
enum Reset {
    Constant(f64),
    Identity,
}

pub struct Distributions {
    columns: usize,
    runs: Vec<Run>,
    cells: Vec<Entry>,
    held: u64,
}

/// The writes that decide one row.
struct Deciding<'a> {
    reset: Reset,
    runs: [&'a [Run]; 4],
    position: Option<u32>,
}

impl<'a> Deciding<'a> {
    /// From the runs of each pattern that matches the row. Only the first of a pattern may reset it.
    fn new(patterns: [&'a [Run]; 4]) -> Self {
        let resets =
            patterns.iter().filter_map(|runs| runs.first().and_then(|run| Some((run.order, run.reset?))));
        let (since, reset) = resets.max_by_key(|reset| reset.0).unwrap_or((0, Reset::Constant(0.0)));
        let last = patterns.iter().filter_map(|runs| runs.last()).max_by_key(|run| run.order);
        Self {
            reset,
            runs: patterns.map(|runs| &runs[runs.partition_point(|run| run.order < since)..]),
            position: last.map(|run| run.position),
        }
    }

    fn cells(&self) -> impl Iterator<Item = Range<u32>> {
        self.runs.into_iter().flatten().map(|run| run.cells.clone())
    }
}

/// Takes the first runs, for as long as they are of this pattern.
fn take<'a>(runs: &mut &'a [Run], rows: (Pick, Pick)) -> &'a [Run] {
    let (taken, rest) = runs.split_at(runs.iter().take_while(|run| run.rows == rows).count());
    *runs = rest;
    taken
}

/// Refuses a number that can't be a probability.
pub fn probability(value: f64) -> Result<f64> {
    if (0.0..=1.0 + ROW_TOLERANCE).contains(&value) {
        return Ok(value);
    }
    Err(Error::model(format!("{value} is not a probability. Give a number from 0 to 1.")))
}

/// Refuses a sum that is not 1. `whose` names the row that the probabilities belong to.
pub fn sums_to_one(sum: f64, whose: impl FnOnce() -> String) -> Result<()> {
    if (sum - 1.0).abs() <= ROW_TOLERANCE + 1e-12 {
        return Ok(());
    }
    let sum = libm::round(sum * 1e7) / 1e7 + 0.0;
    Err(Error::model(format!("The probabilities of {} sum to {sum}. Make them sum to 1.", whose())))
}

impl Distributions {
    pub fn new(columns: usize) -> Self {
        Self { columns, runs: Vec::new(), cells: Vec::new(), held: 0 }
    }

    pub fn uniform(&self) -> Row {
        Row::Constant(1.0 / self.columns as f64)
    }

    fn write(
        &mut self,
        rows: (Pick, Pick),
        reset: Option<Reset>,
        cells: &[Entry],
        position: u32,
    ) -> Result<()> {
        self.held += cells.len().max(1) as u64;
        limits::ENTRIES.check(self.held)?;
        let (start, order) = (self.cells.len() as u32, self.runs.len() as u32);
        self.cells.extend_from_slice(cells);
        let end = self.cells.len() as u32;
        match self.runs.last_mut().filter(|run| run.rows == rows && reset.is_none()) {
            Some(run) => (run.cells.end, run.position) = (end, position),
            None => self.runs.push(Run { rows, reset, cells: start..end, order, position }),
        }
        Ok(())
    }

    /// `rows` is an action and a state. `position` is the write's line or offset in the file.
    pub fn set_row(&mut self, rows: (Pick, Pick), row: Row, position: u32) -> Result<()> {
        match row {
            Row::Constant(p) => self.write(rows, Some(Reset::Constant(p)), &[], position),
            Row::Entries(entries) => self.write(rows, Some(Reset::Constant(0.0)), &entries, position),
            Row::Identity => self.write(rows, Some(Reset::Identity), &[], position),
        }
    }

    pub fn set_cell(&mut self, rows: (Pick, Pick), column: Pick, p: f64, position: u32) -> Result<()> {
        let Some(column) = column else { return self.set_row(rows, Row::Constant(p), position) };
        self.write(rows, None, &[(column, p)], position)
    }

    /// Ends the writing. Refuses a table with too many entries, without building it.
    pub fn finished(mut self, actions: usize, states: usize) -> Result<Finished> {
        limits::ENTRIES.check(actions as u64 * states as u64)?;
        // The rows are then resolved in one pass through memory, which a search for each would not be.
        self.runs.sort_by_key(|run| run.rows);
        let mut was_reset = None;
        self.runs.reverse();
        self.runs.retain(|run| {
            let is_overwritten = was_reset == Some(run.rows);
            was_reset = run.reset.map(|_| run.rows).or(was_reset);
            !is_overwritten
        });
        self.runs.reverse();
        let table = Finished { written: self, actions, states };
        table.check_size().map(|()| table)
    }
}

/// A table whose writes are sorted by pattern.
pub struct Finished {
    written: Distributions,
    actions: usize,
    states: usize,
}

impl Finished {
    /// Each row, by action and then by state.
    fn rows(&self) -> impl Iterator<Item = Deciding<'_>> {
        let runs = &self.written.runs;
        let (mut of_any_action, mut rest) = runs.split_at(runs.partition_point(|run| run.rows.0.is_none()));
        let everywhere = take(&mut of_any_action, (None, None));
        (0..self.actions as u32).map(Some).flat_map(move |action| {
            let (mut own, later) = rest.split_at(rest.partition_point(|run| run.rows.0 == action));
            let (of_action, mut shared) = (take(&mut own, (action, None)), of_any_action);
            rest = later;
            (0..self.states as u32).map(Some).map(move |state| {
                Deciding::new([
                    everywhere,
                    of_action,
                    take(&mut shared, (None, state)),
                    take(&mut own, (action, state)),
                ])
            })
        })
    }

    fn check_size(&self) -> Result<()> {
        let (mut total, mut largest) = (0, (0, None));
        for (row, counted) in self.rows().zip(1..) {
            let whole = match row.reset {
                Reset::Constant(p) => usize::from(p != 0.0) * self.written.columns,
                Reset::Identity => 1,
            };
            let size = whole + row.cells().map(|cells| cells.len()).sum::<usize>();
            if size == 0 {
                // Building stops at this row, with a better message.
                break;
            }
            total += size as u64;
            largest = largest.max((size, row.position));
            if total > limits::ENTRIES.most {
                // The rows left are taken to be like those counted.
                let all = (total / counted * (self.actions * self.states) as u64).max(total);
                return limits::ENTRIES
                    .check(all)
                    .map(drop)
                    .map_err(|error| Error { line: largest.1, ..error });
            }
        }
        Ok(())
    }

    /// One matrix for each action, or a single one without `actions`. An error's line is the position of the row's last write.
    pub fn build(self, name: &str, actions: Option<&Axis>, states: &Axis) -> Result<Vec<SparseMatrix>> {
        let (mut tables, mut writes) = (vec![SparseMatrix::default(); self.actions], Vec::new());
        for (index, row) in self.rows().enumerate() {
            let (action, state) = (index / self.states, index % self.states);
            writes.clear();
            match row.reset {
                Reset::Constant(0.0) => {}
                Reset::Constant(p) => {
                    writes.extend((0..self.written.columns as u32).map(|column| (0, (column, p))))
                }
                Reset::Identity => writes.push((0, (state as u32, 1.0))),
            }
            writes.extend(row.cells().flatten().map(|cell| (cell + 1, self.written.cells[cell as usize])));
            writes.sort_unstable_by_key(|&(order, (column, _))| (column, order));
            tables[action]
                .push_row(writes.chunk_by(|a, b| a.1.0 == b.1.0).map(|same| same[same.len() - 1].1));
            let whose = || {
                let action = actions.map(|axis| format!("action {} and ", quoted(&axis.name(action))));
                format!("{name} for {}state {}", action.unwrap_or_default(), quoted(&states.name(state)))
            };
            if row.position.is_none() {
                return Err(Error::model(format!("Nothing gives {}. Add that row.", whose())));
            }
            let sum = tables[action].row(state).iter().map(|entry| entry.1).sum();
            sums_to_one(sum, whose).map_err(|error| Error { line: row.position, ..error })?;
        }
        Ok(tables)
    }
}

/// The emissions of a model whose state is seen.
pub fn identity(states: usize) -> SparseMatrix {
    let mut matrix = SparseMatrix::default();
    (0..states as u32).for_each(|state| matrix.push_row([(state, 1.0)]));
    matrix
}
