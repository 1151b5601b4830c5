//! Reads the rows in which no treatment could be given, as a micro-randomised trial has them.

use super::roles::{CLOSING, Form, Propensities, UNAVAILABLE};
use super::rows::Rows;
use crate::log::column::Column;
use crate::log::guess::{is_action, untreated_action};
use crate::log::number::parse_flag;
use crate::numeric::words::quoted;

/// Marks the unavailable rows, refuses those that were treated, and returns the name of the action that they must have.
pub fn check(
    rows: &mut Rows,
    column: &Column,
    action: &Column,
    propensities: Option<&Propensities>,
) -> Option<String> {
    let flags = column.to_labels().map(|text| parse_flag(text).filter(|_| !text.is_empty()));
    let actions = action.choices(rows.decimal);
    let treatment = match propensities {
        Some(Propensities { form: Form::Treatment(treatment), .. }) => Some(treatment.as_str()),
        _ => None,
    };
    let untreated = untreated_action(&actions, &flags, treatment);
    let treated = actions.map(|name| untreated.is_none_or(|untreated| !is_action(name, untreated)));
    for (row, flag) in flags.into_iter().enumerate() {
        match flag {
            _ if rows.flags[row] & CLOSING != 0 => {}
            None => rows.refuse(column, row, "Give 1 where a treatment could be given, and 0 where not."),
            Some(true) => {}
            Some(false) => {
                rows.flags[row] |= UNAVAILABLE;
                if treated[row] {
                    rows.reject(row, |rows| {
                        let remedy = format!(
                            "No treatment can be given there, but the action is {}. Correct one of the two, or leave out the episode.",
                            quoted(&action.text(row))
                        );
                        rows.describe(column, row, &remedy)
                    });
                }
            }
        }
    }
    untreated.map(str::to_owned)
}
