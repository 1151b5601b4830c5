//! Decides from the first rows of a large file what to keep of the rest, so that memory holds only what the log needs.

use super::column::digest;
use super::guess::{Guess, guess};
use super::kinds::is_measurement;
use super::names::is_probability_like;
use super::number::{is_missing, is_probability};
use super::options::LogOptions;
use super::table::{Table, joined};
use crate::error::Result;

/// Columns without a role are kept until they hold this many numbers in all, or as much in text.
const SPARE_CELLS: usize = 25_000_000;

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
