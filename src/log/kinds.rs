//! Tells from its values whether a covariate holds numbers, dates or categories.

use super::column::Column;
use super::number::{Decimal, Unreadable, is_missing_number, parse_number, truth};
use super::time::{date_readings, is_date};
use std::borrow::Cow;

/// Whether a column of text holds dates is told from this many of its values.
const SAMPLED_DATES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// True and false count as 1 and 0.
    Numbers,
    /// Read as seconds since 1970.
    Dates,
    Categories,
}

/// How many of a column's rows hold each sort of value. The others are missing.
#[derive(Default)]
pub struct Census {
    pub numbers: usize,
    /// True or false.
    pub truths: usize,
    pub words: usize,
}

/// Unlike a reward, a covariate has no number in "F" or "no", which are as likely to be categories.
pub fn is_numeral(text: &str, decimal: Decimal) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && parse_number(text, decimal) != Err(Unreadable::NotANumber)
}

/// Whether a whole number is written as codes are, like 02134.
pub fn is_padded(text: &str) -> bool {
    text.len() > 2 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A text up to its first letter or degree sign, and the rest.
fn split_unit(text: &str) -> (&str, &str) {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic() || c == '°').unwrap_or(text.len()));
    (number.trim_end(), unit)
}

/// The unit, such as kg, if every value is a number with that one after it.
pub fn unit(column: &Column, decimal: Decimal) -> Option<&str> {
    let mut texts = column.texts().filter(|text| !is_missing_number(text)).peekable();
    let first = *texts.peek().filter(|text| !is_date(text) && !is_numeral(text, decimal))?;
    let (_, unit) = split_unit(first);
    let is_alike =
        |(number, own): (&str, &str)| is_numeral(number, decimal) && own.eq_ignore_ascii_case(unit);
    texts.map(split_unit).all(is_alike).then_some(unit)
}

impl Census {
    pub fn of(column: &Column, decimal: Decimal) -> Self {
        let mut census = Self { numbers: column.rows_held_as_numbers(), ..Self::default() };
        let has_unit = unit(column, decimal).is_some();
        column.for_each_text(|text, rows| match text {
            _ if is_missing_number(text) => {}
            _ if truth(text).is_some() => census.truths += rows,
            _ if has_unit || is_numeral(text, decimal) => census.numbers += rows,
            _ => census.words += rows,
        });
        census
    }
}

impl Kind {
    /// The kind of most of the rows. The others are then faults, unless it is categories.
    pub fn of(column: &Column, decimal: Decimal) -> Self {
        let Census { numbers, truths, words } = Census::of(column, decimal);
        if words == 0 || (numbers > 0 && numbers + truths >= words) {
            return Self::Numbers;
        }
        let (mut sampled, mut dates) = (0, 0);
        column.for_each_text(|text, _| {
            if sampled < SAMPLED_DATES && !is_missing_number(text) {
                (sampled, dates) = (sampled + 1, dates + usize::from(is_date(text)));
            }
        });
        if 2 * dates > sampled { Self::Dates } else { Self::Categories }
    }
}

/// Each row's number, or NaN if it has none. True and false are numbers only where the others are all 0 or 1.
pub fn numbers(column: &Column, decimal: Decimal) -> Cow<'_, [f64]> {
    if unit(column, decimal).is_some() {
        return column
            .to_labels()
            .map(|text| parse_number(split_unit(text).0, decimal).unwrap_or(f64::NAN))
            .into();
    }
    let Census { truths, words, .. } = Census::of(column, decimal);
    if truths + words == 0 {
        return column.to_numbers(decimal);
    }
    let mut numbers = column.to_numbers(decimal).into_owned();
    let worded: Vec<usize> =
        (0..numbers.len()).filter(|&row| !is_numeral(&column.text(row), decimal)).collect();
    worded.iter().for_each(|&row| numbers[row] = f64::NAN);
    if numbers.iter().all(|&number| number == 0.0 || number == 1.0 || number.is_nan()) {
        worded.into_iter().for_each(|row| numbers[row] = truth(&column.text(row)).unwrap_or(f64::NAN));
    }
    numbers.into()
}

/// Each row's seconds since 1970, or NaN. Dates such as 01/02/2024 give a second reading, with the day first.
pub fn dates(column: &Column) -> Vec<Vec<f64>> {
    date_readings(&column.to_labels())
}

/// Whether the first rows of a covariate show that the rest can be held as numbers, with no loss.
pub fn is_measurement(column: &Column, decimal: Decimal) -> bool {
    let Census { numbers, truths, words } = Census::of(column, decimal);
    truths == 0 && numbers >= words && !column.texts().any(is_padded) && unit(column, decimal).is_none()
}
