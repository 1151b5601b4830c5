//! Guesses the column of availability, but only where the log's propensities would be wrong without it.

use super::Guesser;
use super::propensities::is_action;
use crate::log::labels::Labels;
use crate::log::names::AVAILABLE;
use crate::log::number::{is_missing_label, parse_flag};
use crate::log::options::{NumberOrColumn, TreatmentProbability, set};
use crate::numeric::words::quoted;

/// The action that means no treatment: the one named 0, or else the commonest where a treatment was not `available`.
pub fn untreated_action<'a>(
    actions: &'a Labels,
    available: &[Option<bool>],
    treatment: Option<&str>,
) -> Option<&'a str> {
    let mut forced = vec![0_usize; actions.distinct()];
    for (&action, _) in actions.codes.iter().zip(available).filter(|row| *row.1 == Some(false)) {
        forced[action as usize] += 1;
    }
    let candidates = actions.texts().zip(forced).filter(|(name, _)| {
        !is_missing_label(name) && treatment.is_none_or(|treatment| !is_action(name, treatment))
    });
    candidates
        .max_by_key(|&(name, rows)| (is_action(name, "0"), rows, std::cmp::Reverse(name)))
        .map(|best| best.0)
}

impl Guesser<'_> {
    /// Takes a column with a name such as `avail`, if it is 0 in some rows and those all have one action.
    /// The guesses about propensities then rest on the other rows.
    pub(super) fn propose_availability(&mut self) {
        if self.given.available.is_some() {
            return;
        }
        let candidates = self.candidates(&[AVAILABLE]);
        let Some((column, action)) = candidates.first().zip(self.column(&self.roles.action)) else { return };
        let flags = column.to_labels().map(|text| parse_flag(text).filter(|_| !text.is_empty()));
        let actions = action.choices(self.decimal);
        let untreated = untreated_action(&actions, &flags, None);
        let steps = || {
            actions
                .codes
                .iter()
                .map(|&code| actions.text(code))
                .zip(&flags)
                .filter(|row| !is_missing_label(row.0))
        };
        let fits = steps()
            .all(|(action, flag)| *flag == Some(true) || (flag.is_some() && Some(action) == untreated));
        if fits
            && flags.len() == self.table.rows
            && flags.contains(&Some(false))
            && flags.contains(&Some(true))
        {
            self.roles.available = Some(Some(column.name.clone()));
        } else if flags.contains(&Some(false)) && set(&self.given.treatment_probability).is_some() {
            self.warnings.push(format!(
                "{} was not taken as availability, because it is 0 or unreadable in rows that were treated. \
                If it does say where a treatment could be given, name it as available to see those rows.",
                quoted(&column.name)
            ));
        }
    }

    /// Keeps the proposed column only if the propensities don't already say that its rows had no choice.
    pub(super) fn confirm_availability(&mut self) {
        let Some(column) = self.column(&self.roles.available).filter(|_| self.given.available.is_none())
        else {
            return;
        };
        let logarithm =
            set(&self.roles.behavior_log_probability).map(|name| NumberOrColumn::Column(name.clone()));
        let treatment = set(&self.roles.treatment_probability).map(TreatmentProbability::column);
        let logged = set(&self.roles.behavior_probability).map(|given| (given, 1.0));
        let name = quoted(&column.name);
        let Some((given, certain)) = logged.or(treatment.or(logarithm.as_ref()).map(|given| (given, 0.0)))
        else {
            self.roles.available = None;
            return self.warnings.push(format!(
                "{name} was not used. If it says where a treatment could be given, name it as available."
            ));
        };
        let mends = match given {
            NumberOrColumn::Number(number) => *number != certain,
            NumberOrColumn::ByAction(_) => true,
            NumberOrColumn::Column(given) => self.table.column(given).is_some_and(|given| {
                let numbers = given.to_numbers(self.decimal);
                numbers.iter().zip(column.flags()).any(|(&p, flag)| flag == Some(false) && p != certain)
            }),
        };
        match mends {
            true => self.warnings.push(format!(
                "{name} was taken as availability: where it is 0, neither the logger nor any target treats."
            )),
            false => self.roles.available = None,
        }
    }
}
