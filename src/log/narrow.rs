//! Decides from the first rows of a large file what to keep of the rest, so that memory holds only what the log needs.

use super::guess::{Guess, guess};
use super::kinds::is_measurement;
use super::names::is_probability_like;
use super::number::{is_missing, is_probability};
use super::options::LogOptions;
use super::table::Table;
use crate::error::Result;

/// Columns of probabilities without a role are kept until they hold this many numbers in all.
const SPARE_CELLS: usize = 25_000_000;

impl Table {
    /// Prepares a table that holds the first rows of a large file for about `capacity` in all. Columns that can get no
    /// role and hold no probabilities are discarded from here on, and numbers are no longer kept as text.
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
            } else if 10 * probabilities > 9 * given {
                // A few other values are allowed here, since they may be in episodes that are left out.
                spares.push(column);
            } else {
                column.discarded = true;
            }
        }
        let (likely, others): (Vec<_>, Vec<_>) =
            spares.into_iter().partition(|spare| is_probability_like(&spare.name));
        for (index, spare) in likely.into_iter().chain(others).enumerate() {
            match index < (SPARE_CELLS / capacity.max(1)).max(1) {
                true => spare.hold_as_numbers(capacity, decimal, false),
                false => spare.discarded = true,
            }
        }
        self.decimal = Some(decimal);
        self.wanted = Some(options.columns.named().into_iter().map(str::to_owned).collect());
        Ok(())
    }
}
