//! The place in each row of every column that has a role.

use super::invalid;
use super::layout::Layout;
use super::number::Decimal;
use super::options::{LogColumns, NumberOrColumn};
use super::table::{DONE, FIRST, TERMINATED, TRUNCATED};
use crate::error::{Error, Result};
use crate::model::Reference;

#[derive(Clone, Copy)]
pub enum Behavior {
    Column(usize),
    Logarithm(usize),
    Constant(f64),
}

pub struct Roles {
    pub episode: Option<usize>,
    pub step: Option<usize>,
    /// Whether `step` only orders the rows.
    pub step_is_time: bool,
    pub observed: Vec<usize>,
    pub action: usize,
    pub reward: usize,
    pub behavior: Option<Behavior>,
    pub target: Option<usize>,
    /// Each column of flags, with the bit that it sets.
    pub flags: Vec<(usize, u8)>,
    pub taken: Vec<usize>,
    /// The fields that a row must have: up to the last that the header names.
    pub width: usize,
}

impl Roles {
    pub fn new(layout: &Layout, columns: &LogColumns) -> Result<Self> {
        let names = &layout.names;
        let at_header = |error: Error| error.at_line(layout.header_line.max(1));
        let place = |name: &str| {
            let place = Reference::from(name).resolve(names, "column").map_err(at_header)? as usize;
            if names[place + 1..].iter().any(|other| other == name) {
                return Err(at_header(invalid(format!(
                    "Two columns are named \"{name}\". Rename one of them."
                ))));
            }
            Ok(place)
        };
        let optional =
            |role: &Option<Option<String>>| role.iter().flatten().next().map(|name| place(name)).transpose();
        let required = |role: &Option<Option<String>>, what: &str| {
            optional(role)?.ok_or_else(|| {
                let shown =
                    names[..names.len().min(12)].join(", ") + if names.len() > 12 { ", …" } else { "" };
                let listed = names.iter().any(|name| name.starts_with(what) && name.ends_with(".1"));
                at_header(invalid(match listed {
                    true => format!(
                        "Each row holds a list of {what}s. Give one row for each step, with one {what}."
                    ),
                    false => format!("No column is known to hold the {what}. Say which does: {shown}."),
                }))
            })
        };
        let taken = columns.named().into_iter().map(place).collect::<Result<_>>()?;
        let (step, time) = (optional(&columns.step)?, optional(&columns.time)?);
        if step.is_some() && time.is_some() {
            return Err(Error::request("columns has both step and time. Give one of the two."));
        }
        let logarithm = optional(&columns.behavior_log_probability)?;
        let behavior = match columns.behavior_probability.iter().flatten().next() {
            None => logarithm.map(Behavior::Logarithm),
            Some(_) if logarithm.is_some() => {
                return Err(Error::request(
                    "columns has both behaviorProbability and behaviorLogProbability. Give one of the two.",
                ));
            }
            Some(NumberOrColumn::Column(name)) => Some(Behavior::Column(place(name)?)),
            Some(&NumberOrColumn::Number(p)) if p > 0.0 && p <= 1.0 => Some(Behavior::Constant(p)),
            Some(NumberOrColumn::Number(p)) => {
                return Err(Error::request(format!(
                    "The behaviour probability is {p}. Give a number above 0 and at most 1."
                )));
            }
        };
        let mut flags = Vec::new();
        for (role, flag) in [
            (&columns.terminated, TERMINATED),
            (&columns.truncated, TRUNCATED),
            (&columns.done, DONE),
            (&columns.first, FIRST),
        ] {
            flags.extend(optional(role)?.map(|place| (place, flag)));
        }
        let is_named = |place: usize| names[place] != format!("column {}", place + 1);
        Ok(Self {
            episode: optional(&columns.episode)?,
            step: step.or(time),
            step_is_time: time.is_some(),
            observed: columns.observed().iter().map(|column| place(column.name())).collect::<Result<_>>()?,
            action: required(&columns.action, "action")?,
            reward: required(&columns.reward, "reward")?,
            behavior,
            target: optional(&columns.target_probability)?,
            flags,
            taken,
            width: (0..names.len()).rposition(is_named).map_or(names.len(), |last| last + 1),
        })
    }

    pub fn flag_column(&self, flags: u8) -> Option<usize> {
        self.flags.iter().find(|column| column.1 & flags != 0).map(|column| column.0)
    }

    /// The decimal mark that was given, or else the one that the first rows show.
    pub fn decimal(&self, layout: &Layout, given: Option<char>) -> Result<Decimal> {
        match given {
            Some('.') => Ok(Decimal::Point),
            Some(',') => Ok(Decimal::Comma),
            Some(other) => Err(Error::request(format!("decimal is {other:?}. Give \".\" or \",\"."))),
            None => {
                let numeric =
                    self.taken.iter().filter(|&&place| Some(place) != self.episode && place != self.action);
                Ok(Decimal::shown_by(&mut numeric.flat_map(|&place| layout.values(place))))
            }
        }
    }
}
