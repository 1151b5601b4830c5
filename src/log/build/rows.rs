//! Checks each row's values, and keeps track of the rows that are invalid.

use super::roles::{CLOSING, Form, INVALID, Position, Propensities, UNAVAILABLE};
use crate::error::{Error, Result};
use crate::log::column::Column;
use crate::log::design::is_drop_rate;
use crate::log::guess::is_action;
use crate::log::number::{
    Decimal, UNRECORDED, Unreadable, is_missing, is_missing_label, is_missing_number, is_probability,
    parse_number,
};
use crate::log::options::ObservationColumn;
use crate::log::table::Source;
use crate::model::LARGEST_REWARD;
use crate::numeric::words::quoted;

pub const TARGET_REMEDY: &str = "A target's column must hold probabilities, from 0 to 1.";
pub const ACTION_REMEDY: &str = "Give the action that was taken.";
const IMPOSSIBLE: &str =
    "An action that was taken can't have had probability 0. Correct it, or leave out the episode.";

pub struct Rows {
    pub source: Source,
    pub position: Position,
    pub decimal: Decimal,
    pub flags: Vec<u8>,
    /// The earliest invalid row, and what is wrong with it.
    pub first_fault: Option<(usize, Error)>,
    drop_invalid: bool,
}

impl Rows {
    pub fn new(
        source: Source,
        count: usize,
        position: Position,
        decimal: Decimal,
        drop_invalid: bool,
    ) -> Self {
        let mut rows =
            Self { source, position, decimal, flags: vec![0; count], first_fault: None, drop_invalid };
        for row in std::mem::take(&mut rows.source.malformed) {
            rows.reject(row as usize, |rows| rows.source.malformed_because.clone());
        }
        rows
    }

    /// Marks a row as invalid. Only the earliest needs a message.
    pub fn reject(&mut self, row: usize, message: impl FnOnce(&Self) -> String) {
        self.flags[row] |= INVALID;
        if self.first_fault.as_ref().is_none_or(|first| row < first.0) {
            self.first_fault = Some((row, self.source.error_at(row, message(self))));
        }
    }

    #[cold]
    pub fn refuse(&mut self, column: &Column, row: usize, remedy: &str) {
        self.reject(row, |rows| rows.describe(column, row, remedy));
    }

    /// Refuses the log at its first invalid row, unless such episodes are to be left out.
    pub fn stop_at_fault(&self) -> Result<()> {
        self.first_fault.iter().filter(|_| !self.drop_invalid).try_for_each(|fault| Err(fault.1.clone()))
    }

    pub fn fault(&self, column: &Column, row: usize, remedy: &str) -> Error {
        self.source.error_at(row, self.describe(column, row, remedy))
    }

    /// "episode 7", for a message about a row.
    pub fn episode_of(&self, row: usize) -> String {
        let name = |ids: &Column| format!("episode {}", quoted(&ids.text(row)).trim_matches('"'));
        self.position.episode.as_deref().map_or("this episode".to_owned(), name)
    }

    pub fn describe(&self, column: &Column, row: usize, remedy: &str) -> String {
        let (text, mut message) = (column.text(row), column.cell(row));
        for (words, other) in [(" in episode", &self.position.episode), (" at step", &self.position.step)] {
            if let Some(other) =
                other.as_ref().filter(|other| other.name != column.name && !other.text(row).is_empty())
            {
                message += &format!("{words} {}", quoted(&other.text(row)).trim_matches('"'));
            }
        }
        match parse_number(&text, self.decimal) {
            Err(Unreadable::Ambiguous) => format!(
                "{message}. Its {} may be a decimal mark or may separate thousands. Say which the decimal mark is.",
                if text.contains(',') { "comma" } else { "point" }
            ),
            _ => format!("{message}. {remedy}"),
        }
    }

    /// Refuses each step for which `remedy(row, its number)` gives one. A row without a number has NaN.
    fn check(&mut self, column: &Column, remedy: impl Fn(usize, f64) -> Option<&'static str>) {
        self.check_numbers(column, &column.to_numbers(self.decimal), remedy);
    }

    /// The same for the rows in which there was a choice of action.
    fn check_available(&mut self, column: &Column, remedy: impl Fn(usize, f64) -> Option<&'static str>) {
        for (row, &number) in column.to_numbers(self.decimal).iter().enumerate() {
            if let Some(remedy) =
                remedy(row, number).filter(|_| self.flags[row] & (CLOSING | UNAVAILABLE) == 0)
            {
                self.refuse(column, row, remedy);
            }
        }
    }

    pub fn check_numbers(
        &mut self,
        column: &Column,
        numbers: &[f64],
        remedy: impl Fn(usize, f64) -> Option<&'static str>,
    ) {
        for (row, &number) in numbers.iter().enumerate() {
            if let Some(remedy) = remedy(row, number).filter(|_| self.flags[row] & CLOSING == 0) {
                self.refuse(column, row, remedy);
            }
        }
    }

    /// Reads the flags. A row with neither action nor reward is marked as closing its episode, and may lack flags too.
    pub fn read_flags(&mut self, action: &Column, reward: &Column) {
        let missing = action.to_labels().map(is_missing_label);
        let actionless = || (0..missing.len()).filter(|&row| missing[row]);
        actionless().filter(|&row| is_missing(&reward.text(row))).for_each(|row| self.flags[row] |= CLOSING);
        for (column, bits) in std::mem::take(&mut self.position.flags) {
            // Only the name is needed from here on, and the values' memory is used again.
            self.position.flags.push((Column::new(&column.name).into(), bits));
            for (row, flag) in column.flags().into_iter().enumerate() {
                match flag {
                    Some(flag) => self.flags[row] |= bits * u8::from(flag),
                    None if self.flags[row] & CLOSING != 0 => {}
                    None => self.refuse(&column, row, "Give true or false, or 1 or 0."),
                }
            }
        }
        for row in actionless() {
            if self.flags[row] & CLOSING == 0 {
                self.refuse(action, row, ACTION_REMEDY);
            }
        }
    }

    pub fn check_propensities(&mut self, action: &Column, propensities: Option<&Propensities>) {
        if let Some(Propensities { column, constant, form }) = propensities {
            let treated = match form {
                Form::Treatment(treatment) => {
                    action.choices(self.decimal).map(|name| is_action(name, treatment))
                }
                _ => Vec::new(),
            };
            match (column, form) {
                (Some(column), Form::Logged) => self.check_available(column, |_, p| logged_remedy(p)),
                (Some(column), Form::Logarithm) => {
                    self.check_available(column, |_, log| match libm::exp(log) {
                        p if p > 1.0 && !is_probability(p) => {
                            Some("Give the logarithm of a probability, which is at most 0.")
                        }
                        p => logged_remedy(p),
                    })
                }
                (Some(column), Form::Treatment(_)) => self.check_available(column, |row, p| match p {
                    _ if !is_probability(p) => Some("Give the probability of the treatment, from 0 to 1."),
                    _ if (treated[row] && p == 0.0) || (!treated[row] && p >= 1.0) => Some(IMPOSSIBLE),
                    _ => None,
                }),
                (None, Form::Treatment(_)) if *constant == 1.0 => {
                    self.check_available(action, |row, _| (!treated[row]).then_some(IMPOSSIBLE))
                }
                _ => {}
            }
        }
    }

    /// A missing reward is left for the study's design to explain, unless `is_fault` of how many there are.
    pub fn check_rewards(&mut self, column: &Column, is_fault: impl Fn(usize) -> bool) {
        let rewards = column.to_numbers(self.decimal);
        let is_step = |row: &usize| self.flags[*row] & CLOSING == 0;
        let unread = (0..rewards.len()).filter(|&row| rewards[row].is_nan()).filter(is_step);
        let refuses_blanks = is_fault(unread.filter(|&row| column.text(row) != UNRECORDED).count());
        self.check_numbers(column, &rewards, |row, reward| match reward.abs() {
            size if size <= LARGEST_REWARD => None,
            size if size.is_nan() => {
                let text = column.text(row);
                (text != UNRECORDED && (refuses_blanks || !is_missing_number(&text))).then_some(
                    "Give it as a number. If this means that it was not recorded, list it in missing.",
                )
            }
            _ => Some("Give a number below 1e100 in size."),
        });
    }

    pub fn check_count(&mut self, column: &Column) {
        self.check(column, |_, count| {
            (count < 0.0 || count.fract() != 0.0).then_some("Give a count, as a whole number from 0 up.")
        });
    }

    pub fn check_weight(&mut self, column: &Column) {
        let is_rate = is_drop_rate(column);
        self.check(column, |_, weight| match is_rate {
            true => (!weight.is_nan() && !(0.0..1.0).contains(&weight))
                .then_some("Give a probability from 0 to below 1."),
            false => (!(0.0..=LARGEST_REWARD).contains(&weight)).then_some("Give a weight of 0 or more."),
        });
    }

    pub fn check_observation(&mut self, column: &Column, how: &ObservationColumn) {
        if !matches!(how, ObservationColumn::Labels(_)) {
            let remedy = "Give a number, or don't put this column into bins.";
            self.check(column, |row, number| {
                (number.is_nan() && !is_missing(&column.text(row))).then_some(remedy)
            });
        }
    }

    pub fn check_target(&mut self, column: &Column) {
        self.check_available(column, |_, p| (!is_probability(p)).then_some(TARGET_REMEDY));
    }
}

#[inline]
fn logged_remedy(probability: f64) -> Option<&'static str> {
    Some(match probability {
        0.0 => IMPOSSIBLE,
        _ if is_probability(probability) => return None,
        ..0.0 => "Give a probability above 0 and at most 1, or read this column as a log-probability.",
        1.0.. => "Give a probability above 0 and at most 1.",
        _ => "Give the probability of the logged action, or leave out the episode.",
    })
}
