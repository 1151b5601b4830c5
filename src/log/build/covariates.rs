//! Checks the covariates and the user's fitted values, and gives them to the log.

use super::rows::Rows;
use crate::error::{Error, Result};
use crate::log::column::Column;
use crate::log::covariates::{Covariate, Values};
use crate::log::guess::is_action;
use crate::log::kinds::{self, Census, Kind, is_padded};
use crate::log::number::{Decimal, is_missing_number, shows_comma};
use crate::log::spellings::coded;
use crate::log::time::{ORDER_REMEDY, spans_a_century};
use crate::model::LARGEST_REWARD;
use crate::numeric::words::{count, listed, quoted};
use std::rc::Rc;

const NUMBER_REMEDY: &str = "Most of its rows hold numbers. Give a number, or leave it blank if it is missing. \
    If its values are categories, name the column in categorical.";
const DATE_REMEDY: &str =
    "Most of its rows hold dates. Give a date such as 2024-03-01, or leave it blank if it is missing.";
const CENTURY_REMEDY: &str = "Its years have two digits and span about a century, so some may be of either. Give years of four digits.";

/// Refuses the rows that don't hold the column's kind of value, and returns that kind.
pub fn check(rows: &mut Rows, column: &Column, categorical: bool) -> Result<Kind> {
    if categorical {
        return Ok(Kind::Categories);
    }
    let (kind, decimal) = (Kind::of(column, rows.decimal), rows.decimal);
    let (numbers, remedy) = match kind {
        Kind::Categories => (Vec::new().into(), ""),
        Kind::Numbers => (kinds::numbers(column, decimal), NUMBER_REMEDY),
        Kind::Dates => {
            if spans_a_century(&column.to_labels()) {
                return Err(rows.fault(column, 0, CENTURY_REMEDY));
            }
            let mut readings = kinds::dates(column);
            let differs =
                |row: &usize| readings.iter().any(|other| (other[*row] - readings[0][*row]).abs() > 0.0);
            if let Some(row) = (0..column.len()).find(differs) {
                return Err(rows.fault(column, row, ORDER_REMEDY));
            }
            (readings.swap_remove(0).into(), DATE_REMEDY)
        }
    };
    rows.check_numbers(column, &numbers, |row, number| match number.abs() {
        size if size <= LARGEST_REWARD => None,
        size if size.is_nan() => (!is_missing_number(&column.text(row))).then_some(remedy),
        _ => Some("Give a number below 1e100 in size."),
    });
    rows.source.warnings.extend(reading_warning(column, kind, decimal));
    Ok(kind)
}

/// Says how a column was read, where someone might have meant otherwise.
fn reading_warning(column: &Column, kind: Kind, decimal: Decimal) -> Option<String> {
    let name = quoted(&column.name);
    match kind {
        Kind::Dates => {
            Some(format!("The covariate {name} holds dates, which were read as seconds since 1970."))
        }
        Kind::Numbers => {
            let has_comma = |text: &&str| decimal == Decimal::Point && shows_comma(text);
            let unit = kinds::unit(column, decimal);
            let has_unit = |text: &&str| unit.is_some_and(|unit| text.ends_with(unit));
            let example = column.texts().find(|text| is_padded(text) || has_comma(text) || has_unit(text))?;
            Some(format!(
                "The covariate {name} was read as numbers, even {}. If its values are codes, name it in categorical.",
                quoted(example)
            ))
        }
        Kind::Categories => {
            let numbers = Census::of(column, decimal).numbers;
            (numbers > 0).then(|| {
                format!(
                    "The covariate {name} holds a number in {} and text in most, so each value is a category. \
                    If it is a measurement, give numbers and blanks only.",
                    count(numbers, "row")
                )
            })
        }
    }
}

/// `order` holds the table's row for each of the log's.
pub fn covariate(
    column: &Column,
    kind: Kind,
    order: &[u32],
    decimal: Decimal,
    warnings: &mut Vec<String>,
) -> Covariate {
    let gather = |numbers: &[f64]| Values::Numbers(super::gather(numbers, order));
    let values = match kind {
        Kind::Numbers => gather(&kinds::numbers(column, decimal)),
        Kind::Dates => gather(&kinds::dates(column)[0]),
        Kind::Categories => {
            let (names, codes) = coded(column, order, decimal, warnings).0;
            Values::categories(names, codes)
        }
    };
    Covariate { name: column.name.clone(), values, known_from: None }
}

pub fn check_fitted(rows: &mut Rows, column: &Column) {
    let numbers = column.to_numbers(rows.decimal);
    rows.check_numbers(column, &numbers, |_, value| {
        (value.is_nan() || value.abs() > LARGEST_REWARD)
            .then_some("Give this action's fitted value, as a number.")
    });
}

/// The column of fitted values for each of the log's actions.
pub fn fitted_columns<'a>(
    given: &'a [(String, Rc<Column>)],
    actions: &[String],
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a Column>> {
    let column = |action: &String| {
        let exact = given.iter().find(|given| given.0 == *action);
        exact
            .or_else(|| given.iter().find(|given| is_action(action, &given.0)))
            .map(|given| &*given.1)
            .ok_or_else(|| {
                Error::request(format!(
                    "fittedValues has no column for the action {}. Give one for each of {}.",
                    quoted(action),
                    listed(actions)
                ))
            })
    };
    let columns = actions.iter().map(column).collect::<Result<_>>()?;
    for (action, _) in given.iter().filter(|given| !actions.iter().any(|action| is_action(action, &given.0)))
    {
        warnings.push(format!(
            "The fitted values of {} were not used, since no row took that action.",
            quoted(action)
        ));
    }
    Ok(columns)
}
