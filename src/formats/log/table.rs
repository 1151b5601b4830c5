//! Gathers records into columns, in the order of the file, checking each value.

use super::guess::plain;
use super::invalid;
use super::labels::Labels;
use super::layout::Layout;
use super::number::{Decimal, Unreadable, parse_flag, parse_number};
use super::observations::Observed;
use super::options::{LogColumns, LogOptions, NumberOrColumn};
use super::record::{Record, quoted};
use super::roles::{Behavior, Roles};
use super::time::parse_time;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::LARGEST_REWARD;

/// Single precision can round a certainty to just above 1.
const ROUNDING: f64 = 1e-6;
/// Columns without a role are kept until they hold this many numbers in all.
const SPARE_CELLS: usize = 25_000_000;

pub const TERMINATED: u8 = 1;
pub const TRUNCATED: u8 = 2;
pub const DONE: u8 = 4;
pub const FIRST: u8 = 8;
/// The row has a fault, and its episode is to be left out.
pub const FAULTY: u8 = 16;

/// A column that a target may name.
pub struct Spare {
    pub place: usize,
    /// Its numbers, for as long as they are all probabilities.
    pub values: Result<Vec<f64>>,
}

pub struct Table {
    pub roles: Roles,
    pub names: Vec<String>,
    header_line: u32,
    decimal: Decimal,
    pub drop_invalid: bool,
    pub episode_ids: Labels,
    pub episode: Vec<u32>,
    pub step: Vec<f64>,
    /// Whether any step was written as a date.
    pub dated: bool,
    pub observed: Vec<Observed>,
    pub action_names: Labels,
    pub action: Vec<u32>,
    pub reward: Vec<f64>,
    pub behavior: Vec<f64>,
    pub spares: Vec<Spare>,
    pub flags: Vec<u8>,
    /// (row, line) wherever a row is not on the line after the one before.
    lines: Vec<(u32, u32)>,
    next_line: u32,
    /// The first fault that was passed over.
    pub fault: Option<Error>,
    pub repeated_headers: usize,
}

impl Table {
    /// `capacity` is the number of rows expected.
    pub fn new(layout: &Layout, columns: &LogColumns, options: &LogOptions, capacity: usize) -> Result<Self> {
        let roles = Roles::new(layout, columns)?;
        let decimal = roles.decimal(layout, options.decimal)?;
        let room = |needed: bool| if needed { capacity } else { 0 };
        let observed = roles.observed.iter().zip(columns.observed());
        let constant = matches!(columns.behavior_probability, Some(Some(NumberOrColumn::Number(_))));
        Ok(Self {
            names: layout.names.clone(),
            header_line: layout.header_line,
            decimal,
            drop_invalid: options.drop_invalid,
            episode_ids: Labels::new(),
            episode: Vec::with_capacity(room(roles.episode.is_some())),
            step: Vec::with_capacity(room(roles.step.is_some())),
            dated: false,
            observed: observed
                .map(|(&place, column)| Observed::new(place, column, capacity))
                .collect::<Result<_>>()?,
            action_names: Labels::new(),
            action: Vec::with_capacity(capacity),
            reward: Vec::with_capacity(capacity),
            behavior: Vec::with_capacity(room(roles.behavior.is_some() && !constant)),
            spares: spares(layout, &roles, decimal, capacity),
            flags: Vec::with_capacity(capacity),
            lines: Vec::new(),
            next_line: 0,
            fault: None,
            repeated_headers: 0,
            roles,
        })
    }

    pub fn line(&self, row: usize) -> u32 {
        let (first, line) = self.lines[self.lines.partition_point(|run| run.0 as usize <= row) - 1];
        line + (row as u32 - first)
    }

    pub fn take(&mut self, record: Record) -> Result<()> {
        // Whatever is not a step lacks a numeric reward, so steps pay nothing for the tests that tell them apart.
        let reward = parse_number(record.field(self.roles.reward), self.decimal);
        let regular = reward.is_ok() && record.len() == self.names.len();
        if record.line <= self.header_line || (!regular && self.is_not_a_step(record)) {
            return Ok(());
        }
        if record.line != self.next_line {
            self.lines.push((self.action.len() as u32, record.line));
        }
        self.next_line = record.line + 1;
        self.flags.push(0);
        if let Some(place) = self.roles.episode {
            self.episode.push(self.episode_ids.intern(record.field(place)));
        }
        if !regular {
            self.check_width(record)?;
        }
        self.take_position(record)?;
        self.take_choice(record)?;
        match reward {
            Ok(reward) if reward.abs() <= LARGEST_REWARD => {}
            Ok(_) => self.refuse(record, self.roles.reward, "Give a reward below 1e100 in size.")?,
            Err(why) => self.refuse(
                record,
                self.roles.reward,
                remedy(why, "Give the reward as a number, or 0 for none."),
            )?,
        }
        self.reward.push(reward.unwrap_or(0.0));
        self.take_spares(record)?;
        if self.action.len().is_multiple_of(1024) { self.check_size() } else { Ok(()) }
    }

    pub fn check_size(&self) -> Result<()> {
        limits::ROWS.check(self.action.len() as u64)?;
        limits::ACTIONS.check(self.action_names.len() as u64).map_err(|mut error| {
            error.message += " Actions must be a few distinct choices, not measurements.";
            error.within(&format!("Column \"{}\"", self.names[self.roles.action]))
        })?;
        self.observed.iter().try_for_each(Observed::check_size)
    }

    /// Blank rows, comments, rules under a header, and the headers of files that were joined.
    fn is_not_a_step(&mut self, record: Record) -> bool {
        let is_header = |place: usize| record.field(place) == self.names[place].as_bytes();
        if is_header(self.roles.reward) && is_header(self.roles.action) {
            self.repeated_headers += 1;
            return true;
        }
        let is_rule =
            (0..record.len()).flat_map(|place| record.raw(place)).all(|byte| b"-=:+` \t\x1a".contains(byte));
        is_rule
            || record.filled() == 0
            || (record.field(0).starts_with(b"#") && record.filled() < self.roles.width)
    }

    fn check_width(&mut self, record: Record) -> Result<()> {
        let (found, expected) = (record.len(), self.names.len());
        let remedy = if record.filled() > expected {
            "Put quotes around any field that holds the separator, such as a decimal comma."
        } else if found < self.roles.width {
            "Complete the row, or remove it."
        } else {
            return Ok(());
        };
        let fields = if found == 1 { "field" } else { "fields" };
        let message = format!("This row has {found} {fields}, and the header has {expected}. {remedy}");
        self.reject(invalid(message).at_line(record.line))
    }

    /// The episode, the step and the flags.
    #[inline]
    fn take_position(&mut self, record: Record) -> Result<()> {
        if let Some(place) = self.roles.episode.filter(|&place| record.field(place).is_empty()) {
            self.refuse(record, place, "Give every row its episode's id.")?;
        }
        if let Some(place) = self.roles.step {
            let field = record.field(place);
            let step = parse_number(field, self.decimal)
                .ok()
                .or_else(|| parse_time(field).inspect(|_| self.dated = true));
            self.step.push(step.unwrap_or(0.0));
            if step.is_none() {
                self.refuse(
                    record,
                    place,
                    "Give a number, or a time that begins with the year: 2024-03-01 09:05.",
                )?;
            }
        }
        for index in 0..self.roles.flags.len() {
            let (place, flag) = self.roles.flags[index];
            match parse_flag(record.field(place)) {
                Some(false) => {}
                Some(true) => self.flags[self.action.len()] |= flag,
                None => self.refuse(record, place, "Give true or false, or 1 or 0.")?,
            }
        }
        Ok(())
    }

    /// The observation, the action and its probability.
    #[inline]
    fn take_choice(&mut self, record: Record) -> Result<()> {
        for index in 0..self.observed.len() {
            let place = self.observed[index].place;
            if let Err(why) = self.observed[index].push(record.field(place), self.decimal) {
                self.refuse(
                    record,
                    place,
                    remedy(why, "Give a number, or don't put this column into bins."),
                )?;
            }
        }
        let action = record.field(self.roles.action);
        self.action.push(self.action_names.intern(action));
        if matches!(action, b"" | b"NA" | b"N/A" | b"#N/A" | b"NaN" | b"nan" | b"NULL") {
            self.refuse(record, self.roles.action, "Give the action that was taken.")?;
        }
        let (place, logarithm) = match self.roles.behavior {
            Some(Behavior::Column(place)) => (place, false),
            Some(Behavior::Logarithm(place)) => (place, true),
            Some(Behavior::Constant(_)) | None => return Ok(()),
        };
        let probability =
            parse_number(record.field(place), self.decimal).map(|n| if logarithm { libm::exp(n) } else { n });
        self.behavior.push(probability.map_or(1.0, at_most_one));
        let remedy = match probability {
            Ok(probability) if probability > 0.0 && probability <= 1.0 + ROUNDING => return Ok(()),
            Ok(0.0) => {
                "An action that was taken can't have had probability 0. Correct it, or leave out the episode."
            }
            Ok(_) if logarithm => "Give the logarithm of a probability, which is at most 0.",
            Ok(..0.0) => {
                "Give a probability above 0 and at most 1, or read this column as a log-probability."
            }
            Ok(_) => "Give a probability above 0 and at most 1.",
            Err(why) => remedy(why, "Give the probability of the logged action, or leave out the episode."),
        };
        self.refuse(record, place, remedy)
    }

    #[inline]
    fn take_spares(&mut self, record: Record) -> Result<()> {
        const REMEDY: &str = "A target's column must hold probabilities, from 0 to 1.";
        for index in 0..self.spares.len() {
            let Spare { place, values: Ok(values) } = &mut self.spares[index] else { continue };
            let place = *place;
            let probability = parse_number(record.field(place), self.decimal).ok();
            let probability = probability.filter(|probability| (0.0..=1.0 + ROUNDING).contains(probability));
            values.push(probability.map_or(0.0, at_most_one));
            if probability.is_none() && self.roles.target == Some(place) {
                self.refuse(record, place, REMEDY)?;
            } else if probability.is_none() && self.flags[self.flags.len() - 1] & FAULTY == 0 {
                self.spares[index].values = Err(self.fault_in(record, place, REMEDY));
            }
        }
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, record: Record, place: usize, remedy: &str) -> Result<()> {
        let error = self.fault_in(record, place, remedy);
        self.reject(error)
    }

    fn reject(&mut self, error: Error) -> Result<()> {
        self.reject_row(self.flags.len() - 1, error)
    }

    /// Refuses the file, or if faulty episodes are to be left out, marks the row.
    pub fn reject_row(&mut self, row: usize, error: Error) -> Result<()> {
        if !self.drop_invalid {
            return Err(error);
        }
        self.flags[row] |= FAULTY;
        self.fault.get_or_insert(error);
        Ok(())
    }

    fn fault_in(&self, record: Record, place: usize, remedy: &str) -> Error {
        let mut message = format!("Column \"{}\" is {}", self.names[place], quoted(record.field(place)));
        for (word, role) in [(" in episode", self.roles.episode), (" at step", self.roles.step)] {
            if let Some(other) = role.filter(|&other| other != place && !record.field(other).is_empty()) {
                message += &format!("{word} {}", quoted(record.field(other)).trim_matches('"'));
            }
        }
        invalid(format!("{message}. {remedy}")).at_line(record.line)
    }
}

/// `f64::min` is a call in wasm.
#[inline]
fn at_most_one(probability: f64) -> f64 {
    if probability < 1.0 { probability } else { 1.0 }
}

fn remedy(why: Unreadable, otherwise: &str) -> &str {
    match why {
        Unreadable::Ambiguous => {
            "That comma may be a decimal mark or may divide thousands. Say which the decimal mark is."
        }
        Unreadable::NotANumber => otherwise,
    }
}

/// The target's column and those without a role, the likeliest first.
fn spares(layout: &Layout, roles: &Roles, decimal: Decimal, capacity: usize) -> Vec<Spare> {
    let is_likely = |&place: &usize| {
        ["target", "prob", "pi"].iter().any(|part| plain(&layout.names[place]).contains(part))
    };
    let free = (0..roles.width).filter(|place| !roles.taken.contains(place));
    let (likely, others): (Vec<usize>, Vec<usize>) = free.partition(is_likely);
    let mut room = (SPARE_CELLS / capacity.max(1)).max(1);
    let spare = |place: usize| {
        let in_range =
            |value: &str| parse_number(value.as_bytes(), decimal).is_ok_and(|p| (0.0..=1.0).contains(&p));
        let values = if roles.target != Some(place) && !layout.values(place).all(in_range) {
            // It will be dropped at its first other value, with the line.
            Ok(Vec::new())
        } else if room > 0 {
            room -= 1;
            Ok(Vec::with_capacity(capacity))
        } else {
            let name = &layout.names[place];
            Err(Error::policy(format!(
                "The column \"{name}\" was not kept, to save memory. Read the log with it as the target probability."
            )))
        };
        Spare { place, values }
    };
    roles.target.into_iter().chain(likely).chain(others).map(spare).collect()
}
