//! What the target would do at each row of a log.

use super::prepared_log::PreparedLog;
use super::target_names::TargetNames;
use crate::abstraction::Bins;
use crate::error::{Error, Result};
use crate::limits::TARGET_PROBABILITIES;
use crate::log::Log;
use crate::model::{NameIndex, Window};
use crate::policy::{CompiledPolicy, Memory, Policy, View};

/// Columns are often rounded to a few decimals.
const COLUMN_TOLERANCE: f64 = 1e-3;

pub enum Target<'a> {
    /// The probability of the logged action alone.
    Logged(&'a [f64]),
    /// For each action its column, or none if the target never takes it.
    Columns(Vec<Option<&'a [f64]>>),
    /// Distributions over `actions` actions, end to end. Rows with the same window share one.
    Table { actions: usize, probabilities: Vec<f64>, of_row: Vec<u32>, uses_beliefs: bool },
}

impl<'a> Target<'a> {
    pub fn new(prepared: &PreparedLog<'a>, target_names: &TargetNames, policy: &Policy) -> Result<Self> {
        let actions = &target_names.actions;
        match policy {
            Policy::Column { name } => prepared.log.column(name).map(Self::Logged),
            Policy::Columns { names } => {
                let (index, mut columns) = (NameIndex::new(actions, "action"), vec![None; actions.len()]);
                for (action, name) in names {
                    columns[index.require(action)? as usize] = Some(prepared.log.column(name)?);
                }
                check_sums(prepared.log, &columns.iter().flatten().copied().collect::<Vec<_>>())?;
                Ok(Self::Columns(columns))
            }
            _ => Self::of_policy(prepared, &*target_names.compile(prepared, policy)?, actions.len()),
        }
    }

    fn of_policy(prepared: &PreparedLog, policy: &dyn CompiledPolicy, actions: usize) -> Result<Self> {
        let (log, memory, mut probabilities) = (prepared.log, policy.memory_needed(), Vec::new());
        let of_row = if memory.belief || memory.memory > 0 {
            probabilities.resize(TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?, 0.0);
            let mut cursor = prepared.cursor(&[policy], Memory::default());
            for rows in log.spans() {
                for row in rows.clone() {
                    cursor.enter(row, rows.start);
                    cursor.tracker.act(
                        0,
                        &cursor.agent_state,
                        &mut probabilities[row * actions..][..actions],
                    );
                }
            }
            (0..log.rows() as u32).collect()
        } else {
            index_windows(prepared, memory.window, &mut |window| {
                let known = probabilities.len();
                probabilities.resize(TARGET_PROBABILITIES.check((known + actions) as u64)?, 0.0);
                policy.act(View { window, belief: &[], memory: &[] }, &mut probabilities[known..]);
                Ok(())
            })?
        };
        Ok(Self::Table { actions, probabilities, of_row, uses_beliefs: memory.belief })
    }

    /// Whether the probabilities of the actions that were not taken are known too.
    #[inline]
    pub fn is_complete(&self) -> bool {
        !matches!(self, Self::Logged(_))
    }

    pub fn uses_beliefs(&self) -> bool {
        matches!(self, Self::Table { uses_beliefs: true, .. })
    }

    /// Unless the target is complete, `action` must be the logged one.
    #[inline(always)]
    pub fn probability(&self, row: usize, action: u32) -> f64 {
        match self {
            Self::Logged(column) => column[row],
            Self::Columns(columns) => columns[action as usize].map_or(0.0, |column| column[row]),
            Self::Table { actions, probabilities, of_row, .. } => {
                probabilities[of_row[row] as usize * actions + action as usize]
            }
        }
    }
}

/// For each row, the index of its window of `length` observations. Each distinct window is visited once, in that order.
pub fn index_windows(
    prepared: &PreparedLog,
    length: usize,
    visit: &mut dyn FnMut(&Window) -> Result<()>,
) -> Result<Vec<u32>> {
    let mut window = Window::default();
    if length == 0 {
        return visit(&window).map(|()| vec![0; prepared.log.rows()]);
    }
    let (mut windows, mut visited) = (Bins::window(length), 0);
    let mut of_row = Vec::with_capacity(prepared.log.rows());
    for rows in prepared.log.spans() {
        windows.check_room(rows.len())?;
        let mut before = None;
        for row in rows.clone() {
            let index = windows.next(before, prepared.observation(row), &[]);
            if index == visited {
                let first = rows.start.max((row + 1).saturating_sub(length));
                window.start(prepared.observation(first), length);
                (first..row)
                    .for_each(|at| window.push(prepared.action(at), prepared.observation(at + 1), length));
                visit(&window)?;
                visited += 1;
            }
            of_row.push(index);
            before = Some((index, prepared.action(row)));
        }
    }
    Ok(of_row)
}

fn check_sums(log: &Log, columns: &[&[f64]]) -> Result<()> {
    let sum = |row: usize| columns.iter().fold(0.0, |sum, column| sum + column[row]);
    let Some(row) = (0..log.rows()).find(|&row| (sum(row) - 1.0).abs() > COLUMN_TOLERANCE) else {
        return Ok(());
    };
    let episode = log.starts.partition_point(|&start| start as usize <= row);
    let step = row + 1 - log.starts[episode - 1] as usize;
    Err(Error::policy(format!(
        "The columns sum to {:.6} at step {step} of episode {episode}, counting from 1. Name a column for each action that the target takes.",
        sum(row)
    )))
}
