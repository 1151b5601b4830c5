//! A spreadsheet's last row of totals, which would otherwise be read as one more person.

use super::column::Column;
use super::names::has_word;
use super::number::Decimal;
use super::table::Table;
use crate::numeric::words::listed;

/// Two columns that each add up so many numbers are no coincidence.
const SUMMANDS: usize = 5;
/// The cells and their total are rounded separately.
const ROUNDING: f64 = 1e-3;

/// How many numbers other than 0 the column's last one is the sum of, if it is, and is larger than each.
fn summands(column: &Column, last: usize, decimal: Decimal) -> Option<usize> {
    // One cell spares reading a whole column of text.
    if column.at([Some(last)].into_iter()).to_numbers(decimal)[0].is_nan() {
        return None;
    }
    let numbers = column.to_numbers(decimal);
    let (total, mut above) = (numbers[last], numbers[..last].iter().filter(|number| number.abs() > 0.0));
    let (sum, count) = above.try_fold((0.0, 0), |(sum, count), number| {
        (number.abs() < total.abs()).then_some((sum + number, count + 1))
    })?;
    (count > 1 && (sum - total).abs() <= ROUNDING * total.abs()).then_some(count)
}

impl Table {
    /// Marks the last row as faulty if it adds up the others. The `ids` never add up, and are slow to read as numbers.
    pub(super) fn mark_totals(&mut self, ids: Option<&String>, decimal: Decimal) {
        let Some(last) = self.rows.checked_sub(1) else { return };
        let held = || self.columns.iter().filter(|column| column.len() == self.rows);
        let (names, counts): (Vec<_>, Vec<_>) = (held().filter(|column| Some(&column.name) != ids))
            .filter_map(|column| Some((column.name.clone(), summands(column, last, decimal)?)))
            .unzip();
        let says_so = || held().any(|column| has_word(&column.text(last), &["total totals sum overall all"]));
        if counts.iter().filter(|&&count| count >= SUMMANDS).count() > 1 || (!names.is_empty() && says_so()) {
            let because = format!("This row adds up the others in {}. Delete it.", listed(&names));
            self.source.add_fault(last, because);
        }
    }
}
