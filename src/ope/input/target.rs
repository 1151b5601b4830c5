//! What the target would do at each row of a log.

use super::prepared_log::PreparedLog;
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
    Table { actions: usize, probabilities: Vec<f64>, of_row: Vec<u32> },
}

impl<'a> Target<'a> {
    pub fn new(prepared: &PreparedLog<'a>, policy: &Policy) -> Result<Self> {
        match policy {
            Policy::Column { name } => prepared.log.column(name).map(Self::Logged),
            Policy::Columns { names } => {
                let actions = NameIndex::new(&prepared.names.actions, "action");
                let mut columns = vec![None; prepared.names.actions.len()];
                for (action, name) in names {
                    columns[actions.require(action)? as usize] = Some(prepared.log.column(name)?);
                }
                check_sums(prepared.log, &columns.iter().flatten().copied().collect::<Vec<_>>())?;
                Ok(Self::Columns(columns))
            }
            _ => Self::of_policy(prepared, &*prepared.compile(policy)?),
        }
    }

    fn of_policy(prepared: &PreparedLog, compiled: &dyn CompiledPolicy) -> Result<Self> {
        let (log, actions, memory_needed) =
            (prepared.log, prepared.names.actions.len(), compiled.memory_needed());
        let (mut probabilities, mut of_row) = (Vec::new(), Vec::with_capacity(log.rows()));
        if memory_needed.belief || memory_needed.memory > 0 {
            probabilities.resize(TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?, 0.0);
            let mut cursor = prepared.cursor(&[compiled], Memory::default());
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
            of_row.extend(0..log.rows() as u32);
            return Ok(Self::Table { actions, probabilities, of_row });
        }
        let length = memory_needed.window.max(1);
        let (mut windows, mut window) = (Bins::window(length), Window::default());
        for rows in log.spans() {
            windows.check_room(rows.len())?;
            let mut before = None;
            for row in rows.clone() {
                let key = windows.next(before, prepared.observation(row), &[]);
                let known = probabilities.len();
                if key as usize * actions == known {
                    let first = rows.start.max((row + 1).saturating_sub(length));
                    window.start(prepared.observation(first), length);
                    (first..row).for_each(|at| {
                        window.push(prepared.action(at), prepared.observation(at + 1), length)
                    });
                    probabilities.resize(TARGET_PROBABILITIES.check((known + actions) as u64)?, 0.0);
                    compiled
                        .act(View { window: &window, belief: &[], memory: &[] }, &mut probabilities[known..]);
                }
                of_row.push(key);
                before = Some((key, prepared.action(row)));
            }
        }
        Ok(Self::Table { actions, probabilities, of_row })
    }

    /// Whether the probabilities of the actions that were not taken are known too.
    #[inline]
    pub fn is_complete(&self) -> bool {
        !matches!(self, Self::Logged(_))
    }

    /// Unless the target is complete, `action` must be the logged one.
    #[inline(always)]
    pub fn probability(&self, row: usize, action: u32) -> f64 {
        match self {
            Self::Logged(column) => column[row],
            Self::Columns(columns) => columns[action as usize].map_or(0.0, |column| column[row]),
            Self::Table { actions, probabilities, of_row } => {
                probabilities[of_row[row] as usize * actions + action as usize]
            }
        }
    }
}

fn check_sums(log: &Log, columns: &[&[f64]]) -> Result<()> {
    let sum = |row: usize| columns.iter().fold(0.0, |sum, column| sum + column[row]);
    match (0..log.rows()).find(|&row| (sum(row) - 1.0).abs() > COLUMN_TOLERANCE) {
        None => Ok(()),
        Some(row) => Err(Error::policy(format!(
            "The columns sum to {:.6} at {}. Name a column for each action that the target takes.",
            sum(row),
            place(log, row)
        ))),
    }
}

fn place(log: &Log, row: usize) -> String {
    let episode = log.starts.partition_point(|&start| start as usize <= row);
    format!("step {} of episode {episode}, counting from 1", row + 1 - log.starts[episode - 1] as usize)
}
