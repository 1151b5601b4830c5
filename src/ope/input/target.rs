//! What the target would do at each row of a log.

use super::column_rules::AppliedRules;
use super::needs::Need;
use super::prepared_log::{Place, PreparedLog};
use super::target_names::TargetNames;
use crate::abstraction::Bins;
use crate::error::{Error, Result, in_range};
use crate::limits::TARGET_PROBABILITIES;
use crate::log::Log;
use crate::model::{NameIndex, Window};
use crate::numeric::vector::normalize;
use crate::numeric::words::count;
use crate::policy::{AgentState, ColumnRule, CompiledPolicy, Memory, Policy, Probabilities, View};
use rustc_hash::{FxHashMap, FxHasher};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hasher;

/// Columns are often rounded to a few decimals.
const COLUMN_TOLERANCE: f64 = 1e-3;

pub enum Target<'a> {
    /// The probability of the logged action alone.
    Logged(Cow<'a, [f64]>),
    /// For each action its column, or none if the target never takes it.
    Columns(Vec<Option<&'a [f64]>>),
    /// Distributions over `actions` actions, end to end. Rows may share one.
    Table { actions: usize, probabilities: Vec<f64>, of_row: Vec<u32>, uses_beliefs: bool },
}

impl<'a> Target<'a> {
    pub fn new(prepared: &PreparedLog<'a>, target_names: &TargetNames, policy: &Policy) -> Result<Self> {
        Self::as_stated(prepared, target_names, policy)?.completed(prepared, target_names.actions.len())
    }

    fn as_stated(prepared: &PreparedLog<'a>, target_names: &TargetNames, policy: &Policy) -> Result<Self> {
        let actions = &target_names.actions;
        match policy {
            Policy::Column { name } => Ok(Self::Logged(prepared.log.column(name)?.into())),
            Policy::Rules { rules, otherwise } => {
                Self::of_rules(prepared.log, actions, rules, otherwise.as_ref())
            }
            Policy::Tilted { odds } => Self::tilted(prepared, actions, odds),
            Policy::EpsilonGreedy { policy, epsilon } if policy.reads_rows() => {
                let inner = Self::as_stated(prepared, target_names, policy)?;
                let epsilon = in_range("epsilon", *epsilon, 0.0, 1.0)?;
                let softened = |row, action| {
                    (1.0 - epsilon) * inner.probability(row, action) + epsilon / actions.len() as f64
                };
                match inner.is_complete() {
                    true => Self::by_cell(prepared.log, actions.len(), &softened),
                    false => Ok(Self::Logged((0..prepared.log.rows()).map(|row| softened(row, 0)).collect())),
                }
            }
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

    /// `write` is given each row, with zeros to replace by its probabilities.
    fn by_row(log: &Log, actions: usize, write: &dyn Fn(usize, &mut [f64])) -> Result<Self> {
        let mut probabilities = vec![0.0; TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?];
        probabilities.chunks_exact_mut(actions).enumerate().for_each(|(row, out)| write(row, out));
        Ok(Self::Table {
            actions,
            probabilities,
            of_row: (0..log.rows() as u32).collect(),
            uses_beliefs: false,
        })
    }

    fn by_cell(log: &Log, actions: usize, probability: &dyn Fn(usize, u32) -> f64) -> Result<Self> {
        Self::by_row(log, actions, &|row, out| {
            (0..).zip(out).for_each(|(at, out)| *out = probability(row, at))
        })
    }

    /// Forces the untreated action where no treatment is available. With two actions, one's probability gives the other's.
    fn completed(self, prepared: &PreparedLog, actions: usize) -> Result<Self> {
        let log = prepared.log;
        let mut target = match self {
            Self::Logged(column) if actions == 2 => Self::by_cell(log, actions, &|row, action| {
                if action == prepared.action(row) { column[row] } else { 1.0 - column[row] }
            })?,
            Self::Columns(_) if log.available.is_some() => {
                Self::by_cell(log, actions, &|row, action| self.probability(row, action))?
            }
            _ => self,
        };
        let Some(available) = &log.available else { return Ok(target) };
        let forced = (0..log.rows()).filter(|&row| !available.of_row[row]);
        match &mut target {
            Self::Table { probabilities, of_row, .. } => {
                forced.for_each(|row| of_row[row] = (probabilities.len() / actions) as u32);
                let untreated = prepared.names.action_of[available.untreated as usize];
                probabilities.extend((0..actions as u32).map(|action| f64::from(action == untreated)));
            }
            Self::Logged(column) => forced.for_each(|row| column.to_mut()[row] = 1.0),
            Self::Columns(_) => {}
        }
        Ok(target)
    }

    fn of_rules(
        log: &Log,
        names: &[String],
        rules: &[ColumnRule],
        otherwise: Option<&Probabilities>,
    ) -> Result<Self> {
        let (index, actions, mut probabilities) = (NameIndex::new(names, "action"), names.len(), Vec::new());
        let resolve = |given: &Probabilities, place: &str| {
            given.resolve(&index, actions).map_err(|error| error.within(place))
        };
        for (number, rule) in rules.iter().enumerate() {
            probabilities.extend(resolve(&rule.probabilities, &format!("rules[{number}]"))?);
        }
        let default = otherwise.map(|given| resolve(given, "otherwise")).transpose()?;
        probabilities.extend(default.unwrap_or_else(|| vec![1.0 / actions as f64; actions]));
        let of_row = AppliedRules::new(log, rules)?.of_row;
        // A row with no choice needs no rule.
        let left =
            (0..log.rows()).filter(|&row| log.has_choice(row) && of_row[row] as usize == rules.len()).count();
        if otherwise.is_none() && left > 0 {
            return Err(Error::policy(format!(
                "No rule holds in {} of the log. Give otherwise, with the action to take there.",
                count(left, "row")
            )));
        }
        Ok(Self::Table { actions, probabilities, of_row, uses_beliefs: false })
    }

    /// Where the factors leave the logger no action, it acts as it did.
    fn tilted(prepared: &PreparedLog, names: &[String], odds: &BTreeMap<String, f64>) -> Result<Self> {
        let (known, actions) = (NameIndex::new(&prepared.names.actions, "action"), names.len());
        let behavior = prepared.behavior.as_ref().ok_or_else(|| Need::Propensities.unmet())?;
        let mut factors = vec![1.0; actions];
        for (action, &factor) in odds {
            factors[known.require(action).map_err(|error| Error::policy(error.message))? as usize] = factor;
            if !(0.0..=1e100).contains(&factor) {
                return Err(Error::policy(format!(
                    "the odds are multiplied by {factor}. Give a factor of 0 or more."
                )));
            }
        }
        Self::by_row(prepared.log, actions, &|row, out| {
            let logger = || prepared.names.action_of.iter().map(|&at| at as usize).zip(behavior.at(row));
            let is_possible = logger().any(|(at, p)| factors[at] * p > 0.0);
            logger().for_each(|(at, p)| out[at] += if is_possible { factors[at] * p } else { *p });
            normalize(out);
        })
    }

    fn of_policy(prepared: &PreparedLog, policy: &dyn CompiledPolicy, actions: usize) -> Result<Self> {
        let (log, memory, mut probabilities) = (prepared.log, policy.memory_needed(), Vec::new());
        let of_row = if memory.belief || memory.memory > 0 || policy.batch() > 1 {
            probabilities.resize(TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?, 0.0);
            act_along(prepared, policy, actions, &mut probabilities);
            (0..log.rows() as u32).collect()
        } else {
            // Many windows share few distributions, so each is kept once.
            let (mut by_hash, mut distribution) = (FxHashMap::default(), vec![0.0; actions]);
            label_windows(prepared, memory.window, &mut |window| {
                policy.act(View { window, belief: &[], memory: &[] }, &mut distribution);
                let (mut hasher, count) = (FxHasher::default(), probabilities.len() / actions);
                distribution.iter().for_each(|p| hasher.write_u64(p.to_bits()));
                let index = *by_hash.entry(hasher.finish()).or_insert(count);
                if probabilities[index * actions..].starts_with(&distribution) {
                    return Ok(index as u32);
                }
                TARGET_PROBABILITIES.check((probabilities.len() + actions) as u64)?;
                probabilities.extend_from_slice(&distribution);
                Ok(count as u32)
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

/// Writes each row's probabilities. As many episodes go side by side as the policy likes to be asked about at once.
fn act_along(prepared: &PreparedLog, policy: &dyn CompiledPolicy, actions: usize, out: &mut [f64]) {
    let (mut cursor, mut episodes) =
        (prepared.cursor(&[policy], Memory::default()), 0..prepared.log.episodes());
    let mut running: Vec<(Place, AgentState)> = Vec::new();
    while !episodes.is_empty() {
        let start = |episode| ((episode, prepared.rows(episode).start), AgentState::default());
        running.extend(episodes.by_ref().take(policy.batch()).map(start));
        while !running.is_empty() {
            for (place, agent_state) in &mut running {
                std::mem::swap(agent_state, &mut cursor.agent_state);
                cursor.enter(*place);
                std::mem::swap(agent_state, &mut cursor.agent_state);
            }
            cursor.tracker.prepare(running.iter().map(|episode| &episode.1));
            for ((_, row), agent_state) in &mut running {
                cursor.tracker.act(0, agent_state, &mut out[*row * actions..][..actions]);
                *row += 1;
            }
            running.retain(|&((episode, row), _)| row < prepared.rows(episode).end);
        }
    }
}

/// For each row, the label of its window of `length` observations. `label` is called once for each distinct window.
pub fn label_windows(
    prepared: &PreparedLog,
    length: usize,
    label: &mut dyn FnMut(&Window) -> Result<u32>,
) -> Result<Vec<u32>> {
    let (log, mut window, mut labels) = (prepared.log, Window::default(), Vec::new());
    if length == 0 {
        return Ok(vec![label(&window)?; log.rows()]);
    }
    if length == 1 {
        for &observation in &prepared.names.observation_of {
            window.start(observation, length);
            labels.push(label(&window)?);
        }
        return Ok(log.observation.iter().map(|&observation| labels[observation as usize]).collect());
    }
    let (mut windows, mut of_row) = (Bins::window(length), Vec::with_capacity(log.rows()));
    for rows in log.spans() {
        windows.check_room(rows.len())?;
        let mut before = None;
        for row in rows.clone() {
            let index = windows.next(before, prepared.observation(row), &[]);
            if index as usize == labels.len() {
                let first = rows.start.max((row + 1).saturating_sub(length));
                window.start(prepared.observation(first), length);
                (first..row)
                    .for_each(|at| window.push(prepared.action(at), prepared.observation(at + 1), length));
                labels.push(label(&window)?);
            }
            of_row.push(labels[index as usize]);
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
