//! What the target would do at each row of a log.

use super::prepared_log::Trail;
use crate::abstraction::Bins;
use crate::error::{Error, Result};
use crate::limits::TARGET_PROBABILITIES;
use crate::log::Log;
use crate::model::{NameIndex, Window};
use crate::policy::{Actor, Policy, Recall, View};

/// Columns are often rounded to a few decimals.
const COLUMN_TOLERANCE: f64 = 1e-3;

pub enum Target<'a> {
    /// The probability of the logged action alone.
    Logged(&'a [f64]),
    /// For each action its column, or none if the target never takes it.
    Columns(Vec<Option<&'a [f64]>>),
    /// Distributions over `actions` actions, end to end. Rows with the same window share one.
    Table { actions: usize, chances: Vec<f64>, of_row: Vec<u32> },
}

impl<'a> Target<'a> {
    pub fn new(trail: &Trail<'a>, policy: &Policy) -> Result<Self> {
        match policy {
            Policy::Column { name } => trail.log.column(name).map(Self::Logged),
            Policy::Columns { names } => {
                let actions = NameIndex::new(&trail.names.actions, "action");
                let mut columns = vec![None; trail.names.actions.len()];
                for (action, name) in names {
                    columns[actions.require(action)? as usize] = Some(trail.log.column(name)?);
                }
                check_sums(trail.log, &columns.iter().flatten().copied().collect::<Vec<_>>())?;
                Ok(Self::Columns(columns))
            }
            _ => Self::of_actor(trail, &*trail.actor(policy)?),
        }
    }

    fn of_actor(trail: &Trail, actor: &dyn Actor) -> Result<Self> {
        let (log, actions, recall) = (trail.log, trail.names.actions.len(), actor.recall());
        let (mut chances, mut of_row) = (Vec::new(), Vec::with_capacity(log.rows()));
        if recall.belief || recall.memory > 0 {
            chances.resize(TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?, 0.0);
            let mut walker = trail.walker(&[actor], Recall::default());
            for rows in log.spans() {
                for row in rows.clone() {
                    walker.enter(row, rows.start);
                    walker.tracker.act(0, &walker.context, &mut chances[row * actions..][..actions]);
                }
            }
            of_row.extend(0..log.rows() as u32);
            return Ok(Self::Table { actions, chances, of_row });
        }
        let length = recall.window.max(1);
        let (mut windows, mut window) = (Bins::window(length), Window::default());
        for rows in log.spans() {
            windows.check_room(rows.len())?;
            let mut before = None;
            for row in rows.clone() {
                let key = windows.next(before, trail.observation(row), &[]);
                let known = chances.len();
                if key as usize * actions == known {
                    let first = rows.start.max((row + 1).saturating_sub(length));
                    window.start(trail.observation(first), length);
                    (first..row)
                        .for_each(|at| window.push(trail.action(at), trail.observation(at + 1), length));
                    chances.resize(TARGET_PROBABILITIES.check((known + actions) as u64)?, 0.0);
                    actor.act(View { window: &window, belief: &[], memory: &[] }, &mut chances[known..]);
                }
                of_row.push(key);
                before = Some((key, trail.action(row)));
            }
        }
        Ok(Self::Table { actions, chances, of_row })
    }

    /// Whether the probabilities of the actions that were not taken are known too.
    #[inline]
    pub fn is_complete(&self) -> bool {
        !matches!(self, Self::Logged(_))
    }

    /// Unless the target is complete, `action` must be the logged one.
    #[inline(always)]
    pub fn chance(&self, row: usize, action: u32) -> f64 {
        match self {
            Self::Logged(column) => column[row],
            Self::Columns(columns) => columns[action as usize].map_or(0.0, |column| column[row]),
            Self::Table { actions, chances, of_row } => {
                chances[of_row[row] as usize * actions + action as usize]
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
