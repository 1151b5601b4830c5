//! Decides what to read of a large table, from its first rows or its header, so that memory holds only what the log needs.

use super::column::{Column, digest};
use super::guess::{Guess, guess, is_stage_name};
use super::kinds::is_measurement;
use super::names::{has_word, is_probability_like};
use super::number::{is_missing, is_probability};
use super::options::LogOptions;
use super::table::{Table, joined};
use crate::error::Result;
use crate::limits;
use serde::Deserialize;

/// Columns without a role are kept until they hold this many numbers in all, or as much in text.
const SPARE_CELLS: usize = 25_000_000;

/// A field that takes more bytes than this in a row is an embedding or prose, and no covariate.
const BULKY: f64 = 100.0;

/// A data frame or a Parquet file, before it is converted.
#[derive(Deserialize)]
pub struct TableSize {
    rows: u64,
    columns: Vec<ColumnSize>,
}

#[derive(Deserialize)]
struct ColumnSize {
    name: String,
    /// About how many it takes in a row, with 8 for a number.
    bytes: f64,
    /// Those of a struct, or else 1.
    fields: f64,
}

/// For each column, whether it may have a role, or may be a target's probabilities or show something of the study's design.
pub fn columns_worth_reading(
    TableSize { rows, columns }: TableSize,
    options: &LogOptions,
) -> Result<Vec<bool>> {
    limits::ROWS.check(rows)?;
    let header = Table::new(columns.iter().map(|column| Column::new(&column.name)).collect())?;
    let Guess { as_text, as_numbers, .. } = guess(&header, options)?;
    // A role may name a part of a column, such as `obs.0`.
    let stems = |name: &String| {
        let name = name.to_lowercase() + ".";
        Vec::from_iter(name.match_indices('.').map(|(end, _)| name[..end].to_owned()))
    };
    let needed: Vec<String> = as_text.iter().chain(&as_numbers).flat_map(stems).collect();
    let is_needed = |name: &str| {
        needed.contains(&name.to_lowercase())
            || is_stage_name(name)
            || has_word(name, &["prob probs probability probabilities pi"])
    };
    let mut wanted: Vec<bool> = columns.iter().map(|column| is_needed(&column.name)).collect();
    let mut spares: Vec<_> = columns.iter().zip(&mut wanted).filter(|spare| !*spare.1).collect();
    spares.sort_by_key(|(column, _)| (!is_probability_like(&column.name), column.bytes as u64));
    let mut room = 8.0 * SPARE_CELLS as f64;
    for (column, is_wanted) in spares.into_iter().filter(|(column, _)| column.bytes <= BULKY * column.fields)
    {
        room -= column.bytes * rows as f64;
        *is_wanted = room >= 0.0;
    }
    Ok(wanted)
}

impl Table {
    /// Prepares a table that holds the first rows of a large file for about `capacity` in all. Numbers are no longer
    /// kept as text, and the unused columns for which there is no room are discarded from here on.
    pub fn narrow(&mut self, options: &LogOptions, capacity: usize) -> Result<()> {
        let Guess { roles, decimal, as_text, as_numbers, .. } = guess(self, options)?;
        let covariates = roles.covariate_names();
        let mut spares = Vec::new();
        for column in &mut self.columns {
            let numbers = column.to_numbers(decimal);
            let given = (0..column.len()).filter(|&row| !is_missing(&column.text(row))).count();
            let is_covariate = covariates.contains(&column.name.as_str());
            let numeric = match is_covariate {
                true => is_measurement(column, decimal),
                false => 2 * numbers.iter().filter(|number| !number.is_nan()).count() >= given,
            };
            let probabilities = numbers.iter().filter(|&&number| is_probability(number)).count();
            if as_text.contains(&column.name) || (as_numbers.contains(&column.name) && !numeric) {
                column.hold_as_text(capacity);
            } else if as_numbers.contains(&column.name) {
                column.hold_as_numbers(capacity, decimal, is_covariate);
            } else {
                // A few other values are allowed here, since they may be in episodes that are left out.
                let holds_probabilities = 10 * probabilities > 9 * given;
                let rank =
                    (!(holds_probabilities && is_probability_like(&column.name)), !holds_probabilities);
                // Long ids would lose digits.
                let numeric = numeric
                    && (holds_probabilities || is_measurement(column, decimal))
                    && !numbers.iter().any(|number| number.abs() >= 1e15);
                let bytes: usize = if numeric { 0 } else { column.texts().map(|text| text.len() + 12).sum() };
                spares.push((rank, 1 + bytes / (8 * column.len().max(1)), numeric, column));
            }
        }
        spares.sort_by_key(|spare| (spare.0, spare.1));
        let mut room = (SPARE_CELLS / capacity.max(1)).max(1);
        for (rank, size, numeric, spare) in spares {
            match (room.checked_sub(size), numeric) {
                (None, _) => spare.discarded = true,
                (Some(_), true) => spare.hold_as_numbers(capacity, decimal, rank.1),
                (Some(_), false) => spare.hold_as_text(capacity),
            }
            room = room.saturating_sub(size);
        }
        if self.columns.iter().any(|column| column.discarded) {
            let of_row = |row| {
                joined(
                    self.columns
                        .iter()
                        .map(|column| if column.discarded { digest(&column.text(row)) } else { 0 }),
                )
            };
            self.source.digests = (0..self.rows).map(of_row).collect();
        }
        self.decimal = Some(decimal);
        self.wanted = Some(options.columns.named().into_iter().map(str::to_owned).collect());
        Ok(())
    }
}
