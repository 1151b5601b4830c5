//! Columns of equal length, as a reader fills them row by row, and where in a file each row came from.

use super::column::Column;
use super::invalid;
use super::names::is_known_name;
use super::number::{Decimal, UNDECODABLE};
use crate::error::{Error, Result};
use crate::limits;
use crate::numeric::words::{count, quoted};

/// Keys past this many are passed over.
pub const MOST_COLUMNS: usize = 1024;

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    pub source: Source,
    /// Set when the table is narrowed, since numbers are read with it from then on.
    pub(super) decimal: Option<Decimal>,
    /// Once the table is narrowed, the names that the caller gave to roles.
    pub(super) wanted: Option<Vec<String>>,
    /// The column that comes next if a row's keys are in the usual order.
    next_column: usize,
    /// The first key that appeared after the table was narrowed, with its row, and the number of such keys.
    late_keys: Option<(usize, usize, usize)>,
}

/// What a reader knows of a table besides its values.
#[derive(Default)]
pub struct Source {
    /// The character between fields, which hints at the decimal mark.
    pub separator: Option<char>,
    pub header_line: Option<u32>,
    /// The first row of each line, where a line holds many rows.
    pub batches: Vec<u32>,
    /// The rows that are known to be invalid, such as those with too many fields, and what is wrong with the first.
    pub malformed: Vec<u32>,
    pub malformed_because: String,
    pub warnings: Vec<String>,
    /// Whether the log should remember which row of the table each of its own was.
    pub keeps_rows: bool,
    /// For each row, a hash of its values in the columns that are discarded. Empty if none is.
    pub(super) digests: Vec<u32>,
    /// Whether some columns were not read at all, so that rows which seem alike may not be.
    pub(super) has_unread: bool,
    /// (row, line) wherever a row is not on the line after the one before. Empty if there is no file.
    lines: Vec<(u32, u32)>,
    /// If the rows were made from those of a wide table, the one that each came from.
    origins: Vec<u32>,
}

impl Source {
    /// The source of a table whose rows repeat these of this one, in rising order.
    pub(super) fn repeated(self, origins: Vec<u32>) -> Self {
        let first = |&row: &u32| origins.partition_point(|&origin| origin < row) as u32;
        Self { malformed: self.malformed.iter().map(first).collect(), batches: Vec::new(), origins, ..self }
    }

    /// Marks a row as malformed. The earliest such row stands first, and only it needs a reason.
    pub(super) fn add_fault(&mut self, row: usize, because: String) {
        self.malformed.push(row as u32);
        if self.malformed.len() == 1 || (row as u32) < self.malformed[0] {
            let last = self.malformed.len() - 1;
            self.malformed.swap(0, last);
            self.malformed_because = because;
        }
    }

    pub(super) fn origin(&self, row: usize) -> usize {
        self.origins.get(row).map_or(row, |&origin| origin as usize)
    }

    /// What tells a row from another that is the same in every column that is held.
    pub(super) fn digest(&self, row: usize) -> u32 {
        self.digests.get(self.origin(row)).copied().unwrap_or(0)
    }

    fn line(&self, row: usize) -> Option<u32> {
        let row = self.origin(row);
        let run = self.lines.partition_point(|run| run.0 as usize <= row).checked_sub(1)?;
        Some(self.lines[run].1 + (row as u32 - self.lines[run].0))
    }

    /// "line 5" of a file, or "row 4 (index 3)" of arrays.
    pub(super) fn name_of(&self, row: usize) -> String {
        self.line(row).map_or_else(
            || format!("row {} (index {})", self.origin(row) + 1, self.origin(row)),
            |line| format!("line {line}"),
        )
    }

    pub(super) fn error_at(&self, row: usize, message: String) -> Error {
        match self.line(row) {
            Some(line) => invalid(message).at_line(line),
            None => invalid(message).within(&format!("In {}", self.name_of(row))),
        }
    }
}

impl Table {
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let read = || columns.iter().filter(|column| !column.discarded);
        let (first, rows) = read().next().map_or(("", 0), |first| (&first.name, first.len()));
        if let Some(other) = read().find(|column| column.len() != rows) {
            let (first, name, length) = (quoted(first), quoted(&other.name), count(other.len(), "value"));
            return Err(invalid(format!(
                "Column {name} has {length}, and {first} has {rows}. Give every column one value for each step."
            )));
        }
        let source = Source { has_unread: read().count() < columns.len(), ..Source::default() };
        Ok(Self { columns, rows: limits::ROWS.check(rows as u64)?, source, ..Self::default() })
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The column for a key of the present row, ready for its value. A new key adds a column, blank in earlier rows.
    pub fn column_for(&mut self, key: &str) -> Option<&mut Column> {
        let (count, next) = (self.columns.len(), self.next_column);
        let index =
            (next..count).chain(0..next).find(|&index| self.columns[index].name == key).unwrap_or(count);
        if index == count {
            if count == MOST_COLUMNS {
                return None;
            }
            let needed =
                is_known_name(key) || self.wanted.iter().flatten().any(|name| name.eq_ignore_ascii_case(key));
            self.columns.push(Column::new(key));
            self.columns[index].discarded = self.wanted.is_some() && !needed;
            if self.wanted.is_some() {
                self.late_keys.get_or_insert((index, self.rows, 0)).2 += 1;
            }
        }
        self.next_column = index + 1;
        self.columns[index].resize(self.rows);
        Some(&mut self.columns[index])
    }

    /// Ends a row that was given by keys. The columns that it left out are blank.
    pub fn end_keyed_row(&mut self, line: Option<u32>) -> Result<()> {
        self.columns.iter_mut().for_each(|column| column.resize(self.rows + 1));
        self.next_column = 0;
        self.end_row(line)
    }

    /// Ends a row that gave a value to every column.
    #[inline]
    pub fn end_row(&mut self, line: Option<u32>) -> Result<()> {
        let row = self.rows as u32;
        if !self.source.digests.is_empty() {
            self.source
                .digests
                .push(joined(self.columns.iter_mut().map(|column| std::mem::take(&mut column.digest))));
        }
        if let Some(line) = line
            && self.source.lines.last().is_none_or(|run| run.1 + (row - run.0) != line)
        {
            self.source.lines.push((row, line));
        }
        self.rows = limits::ROWS.check(self.rows as u64 + 1)?;
        Ok(())
    }

    /// Refuses a label of these columns that could not be decoded, since it may then seem to be another.
    pub(super) fn check_decoded(&self, names: &[&str]) -> Result<()> {
        for column in self.columns.iter().filter(|column| names.contains(&column.name.as_str())) {
            let Some(text) = column.texts().find(|text| text.contains(UNDECODABLE)) else { continue };
            let row = (0..column.len()).find(|&row| column.text(row) == text).unwrap_or(0);
            let message = format!(
                "Column {} is not in the encoding of the earlier rows, as when files are joined. Save the file as UTF-8.",
                quoted(&column.name)
            );
            return Err(self.source.error_at(row, message));
        }
        Ok(())
    }

    pub(super) fn late_key_warning(&self) -> Option<String> {
        let (index, row, count) = self.late_keys?;
        let (name, place) = (quoted(&self.columns[index].name), self.source.name_of(row));
        let others = if count > 1 {
            format!(", and {} more keys appear later still", count - 1)
        } else {
            String::new()
        };
        let fate = match self.columns[index].discarded {
            true => "It was not read. To use it, name it in columns.",
            false => "It is blank in the rows before.",
        };
        Some(format!("The key {name} first appears on {place}{others}. {fate}"))
    }
}

/// One hash from those of a row's columns. Blank ones at its end add nothing.
pub(super) fn joined(digests: impl Iterator<Item = u32>) -> u32 {
    digests.zip(0..).fold(0, |sum, (digest, index)| sum.wrapping_add(digest.wrapping_mul(2 * index + 1)))
}
