//! A table of distributions by action and state, written in any order, with wildcards. The last write wins.
//!
//! Writes are kept as they came and resolved row by row, so that the size is known before anything large is allocated.

use super::axis::{Axis, Pick};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Entry, ROW_TOLERANCE, SparseMatrix};
use crate::numeric::words::quoted;
use crate::runtime::make_room;

/// The whole of a row.
pub enum Row {
    Constant(f64),
    Entries(Vec<Entry>),
    /// 1 in the column of the row's own state.
    Identity,
}

/// What was written to one pattern of rows, each with its number in the order of writing.
#[derive(Default)]
struct Writes {
    row: Option<(u32, Row)>,
    /// Written after `row`.
    cells: Vec<(u32, Entry)>,
    /// The order and position of the last write.
    last: (u32, u32),
}

pub struct Distributions {
    columns: usize,
    /// For every state and then for each, the writes in order of action. A hash map would miss the cache at each row.
    writes: Vec<Vec<(Pick, Writes)>>,
    order: u32,
    held: u64,
}

/// The writes that decide one row.
#[derive(Clone, Copy)]
struct Deciding<'a> {
    row: &'a Row,
    cells: [&'a [(u32, Entry)]; 4],
    position: Option<u32>,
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

fn slot(state: Pick) -> usize {
    state.map_or(0, |state| state as usize + 1)
}

impl Distributions {
    pub fn new(columns: usize) -> Self {
        Self { columns, writes: Vec::new(), order: 0, held: 0 }
    }

    pub fn uniform(&self) -> Row {
        Row::Constant(1.0 / self.columns as f64)
    }

    fn begin(&mut self, rows: (Pick, Pick), size: usize, position: u32) -> Result<(u32, &mut Writes)> {
        self.held += size.max(1) as u64;
        limits::ENTRIES.check(self.held)?;
        make_room();
        self.order += 1;
        self.writes.resize_with(self.writes.len().max(slot(rows.1) + 1), Vec::new);
        let of_state = &mut self.writes[slot(rows.1)];
        let index = of_state.binary_search_by_key(&rows.0, |writes| writes.0).unwrap_or_else(|index| {
            // Most states have few patterns, and there may be a million states.
            if of_state.len() == of_state.capacity() {
                of_state.reserve_exact(1 + of_state.len() / 2);
            }
            of_state.insert(index, (rows.0, Writes::default()));
            index
        });
        let writes = &mut of_state[index].1;
        writes.last = (self.order, position);
        Ok((self.order, writes))
    }

    /// `rows` is an action and a state. `position` is the write's line or offset in the file.
    pub fn set_row(&mut self, rows: (Pick, Pick), row: Row, position: u32) -> Result<()> {
        let size = if let Row::Entries(entries) = &row { entries.len() } else { 1 };
        let (order, writes) = self.begin(rows, size, position)?;
        writes.row = Some((order, row));
        writes.cells.clear();
        Ok(())
    }

    pub fn set_cell(&mut self, rows: (Pick, Pick), column: Pick, p: f64, position: u32) -> Result<()> {
        let Some(column) = column else { return self.set_row(rows, Row::Constant(p), position) };
        let (order, writes) = self.begin(rows, 1, position)?;
        writes.cells.push((order, (column, p)));
        Ok(())
    }

    fn written(&self, (action, state): (Pick, Pick)) -> Option<&Writes> {
        let of_state = self.writes.get(slot(state))?;
        Some(&of_state[of_state.binary_search_by_key(&action, |writes| writes.0).ok()?].1)
    }

    fn deciding(&self, action: u32, state: u32) -> Deciding<'_> {
        let (action, state) = (Some(action), Some(state));
        let found =
            [(None, None), (action, None), (None, state), (action, state)].map(|rows| self.written(rows));
        let rows = found.iter().flatten().filter_map(|writes| writes.row.as_ref());
        let (since, row) =
            rows.max_by_key(|row| row.0).map_or((0, &Row::Constant(0.0)), |row| (row.0, &row.1));
        let cells = found.map(|writes| {
            writes.map_or(&[][..], |writes| {
                &writes.cells[writes.cells.partition_point(|cell| cell.0 < since)..]
            })
        });
        Deciding {
            row,
            cells,
            position: found.iter().flatten().map(|writes| writes.last).max().map(|last| last.1),
        }
    }

    /// Refuses a table with too many entries, without building it.
    pub fn check_size(&self, actions: usize, states: usize) -> Result<()> {
        limits::ENTRIES.check(actions as u64 * states as u64)?;
        let (mut total, mut largest) = (0, (0, None));
        let is_named = |state| self.writes.get(slot(Some(state))).is_some_and(|writes| !writes.is_empty());
        for action in 0..actions as u32 {
            // The states that no write names are all alike, and may be millions.
            let unnamed = self.deciding(action, states as u32);
            for state in 0..states as u32 {
                let Deciding { row, cells, position } =
                    if is_named(state) { self.deciding(action, state) } else { unnamed };
                let whole = match row {
                    Row::Constant(p) => usize::from(*p != 0.0) * self.columns,
                    Row::Entries(entries) => entries.len(),
                    Row::Identity => 1,
                };
                let size = whole + cells.iter().map(|cells| cells.len()).sum::<usize>();
                if size == 0 {
                    // Building stops at this row, with a better message.
                    return Ok(());
                }
                total += size as u64;
                largest = largest.max((size, position));
                if total > limits::ENTRIES.most {
                    // The rows left are taken to be like those counted.
                    let counted = u64::from(action) * states as u64 + u64::from(state) + 1;
                    let all = (total / counted * (actions * states) as u64).max(total);
                    return limits::ENTRIES
                        .check(all)
                        .map(drop)
                        .map_err(|error| Error { line: largest.1, ..error });
                }
            }
        }
        Ok(())
    }

    /// One matrix for each action, or a single one without `actions`. An error's line is the position of the row's last write.
    pub fn build(&self, name: &str, actions: Option<&Axis>, states: &Axis) -> Result<Vec<SparseMatrix>> {
        let count = actions.map_or(1, Axis::len);
        self.check_size(count, states.len())?;
        let (mut tables, mut writes) = (vec![SparseMatrix::default(); count], Vec::new());
        for (action, table) in (0..).zip(&mut tables) {
            for state in 0..states.len() as u32 {
                let Deciding { row, cells, position } = self.deciding(action, state);
                writes.clear();
                match *row {
                    Row::Constant(0.0) => {}
                    Row::Constant(p) => {
                        writes.extend((0..self.columns as u32).map(|column| (0, (column, p))))
                    }
                    Row::Entries(ref entries) => writes.extend(entries.iter().map(|&entry| (0, entry))),
                    Row::Identity => writes.push((0, (state, 1.0))),
                }
                writes.extend(cells.into_iter().flatten());
                writes.sort_unstable_by_key(|&(order, (column, _))| (column, order));
                table.push_row(writes.chunk_by(|a, b| a.1.0 == b.1.0).map(|same| same[same.len() - 1].1));
                let whose = || {
                    let action =
                        actions.map(|axis| format!("action {} and ", quoted(&axis.name(action as usize))));
                    format!(
                        "{name} for {}state {}",
                        action.unwrap_or_default(),
                        quoted(&states.name(state as usize))
                    )
                };
                if position.is_none() {
                    return Err(Error::model(format!("Nothing gives {}. Add that row.", whose())));
                }
                let sum = table.row(state as usize).iter().map(|entry| entry.1).sum();
                sums_to_one(sum, whose).map_err(|error| Error { line: position, ..error })?;
            }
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
