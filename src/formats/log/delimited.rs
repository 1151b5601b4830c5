//! Reads the rows of CSV and its relatives.

use super::blocks::Blocks;
use super::dialect::{Dialect, csv_reader, push_field};
use super::{Rows, never_closed, syntax};
use crate::error::{Error, Result};
use crate::log::{Column, Table, is_number};
use crate::numeric::words::count;
use csv::{Reader, StringRecord};
use std::io::{self, Read};

/// A longer row is a quotation mark that was never closed.
const LONGEST_ROW: usize = 1 << 22;

/// The text that has not been parsed yet.
struct Stream<'a> {
    blocks: Blocks<'a>,
    text: String,
    start: usize,
    /// The bytes that the present row may still take.
    allowance: usize,
    ended: bool,
    fault: Option<Error>,
}

impl Read for Stream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.text.len() && self.allowance > 0 {
            match self.blocks.next() {
                Some(Ok(block)) => (self.text, self.start) = (block, 0),
                Some(Err(fault)) => self.fault = Some(fault),
                None => {}
            }
        }
        let count = (&self.text.as_bytes()[self.start..]).read(out)?;
        self.start += count;
        self.allowance = self.allowance.saturating_sub(count);
        self.ended = count == 0;
        Ok(count)
    }
}

pub struct DelimitedRows<'a> {
    reader: Reader<Stream<'a>>,
    record: StringRecord,
    /// Empty, and kept for its memory.
    fields: Vec<&'static str>,
    header: Header,
}

impl<'a> DelimitedRows<'a> {
    pub fn new(blocks: Blocks<'a>, mut dialect: Dialect, table: &mut Table) -> Self {
        let name = |(name, number): (&String, usize)| {
            if name.is_empty() { format!("column {number}") } else { name.clone() }
        };
        table.columns = dialect.names.iter().zip(1..).map(name).map(Column::new).collect();
        table.source.separator = Some(dialect.separator.into());
        table.source.header_line = Some(dialect.header_line.max(1));
        table.source.warnings.append(&mut dialect.warnings);
        let stream = Stream {
            blocks,
            text: String::new(),
            start: 0,
            allowance: LONGEST_ROW,
            ended: false,
            fault: None,
        };
        let width = dialect
            .names
            .iter()
            .rposition(|name| !name.is_empty())
            .map_or(dialect.names.len(), |last| last + 1);
        Self {
            reader: csv_reader(dialect.separator, stream),
            record: StringRecord::new(),
            fields: Vec::new(),
            header: Header { dialect, width, repeated: false, has_stray_quotes: false },
        }
    }
}

impl Rows for DelimitedRows<'_> {
    fn read(&mut self, table: &mut Table) -> Result<bool> {
        let line = self.reader.position().line() as u32;
        // The text is UTF-8 and rows may have any width, so the parser has nothing to refuse.
        let found = self.reader.read_record(&mut self.record).unwrap_or(false);
        let next_line = self.reader.position().line() as u32;
        let stream = self.reader.get_mut();
        stream.allowance = LONGEST_ROW;
        if stream.ended {
            // The text ends in a line feed, so only an open quotation mark lets a row run to its end.
            let swallowed = self.record.as_slice().matches('\n').count() as u32;
            let unclosed = found.then(|| never_closed("A row or a quotation mark", next_line - swallowed));
            return stream.fault.take().or(unclosed).map_or(Ok(false), Err);
        }
        if next_line > line + 1
            && self.record.as_slice().contains('\n')
            && self.header.add_swallowed(&self.record, next_line, table)?
        {
            return Ok(true);
        }
        let mut row: Vec<&str> = std::mem::take(&mut self.fields);
        self.record.iter().for_each(|field| push_field(&mut row, field, self.header.dialect.separator));
        self.header.add(&row, next_line - 1, table)?;
        row.clear();
        self.fields = row.into_iter().map(|_| "").collect();
        Ok(true)
    }

    fn position(&self) -> usize {
        self.reader.position().byte() as usize
    }
}

/// Tells the rows of data from whatever else stands among them, by the header.
struct Header {
    dialect: Dialect,
    /// The fields that a row must have: up to the last that the header names.
    width: usize,
    repeated: bool,
    has_stray_quotes: bool,
}

impl Header {
    fn add(&mut self, row: &[&str], line: u32, table: &mut Table) -> Result<()> {
        let (names, last) = (&self.dialect.names, self.width - 1);
        // Nearly every row passes this quick test, which no comment, rule or header does.
        let is_plain = row.len() == names.len()
            && !row[0].starts_with('#')
            && row[last] != names[last]
            && row.iter().any(|field| field.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric));
        if line <= self.dialect.header_line || !(is_plain || self.is_data(row, table)) {
            return Ok(());
        }
        for (index, column) in table.columns.iter_mut().enumerate() {
            column.push(row.get(index).copied().unwrap_or_default());
        }
        table.end_row(Some(line))
    }

    /// A stray quotation mark makes one cell of every line up to the next. If those lines are rows, adds them and returns true.
    #[cold]
    fn add_swallowed(&mut self, record: &StringRecord, next_line: u32, table: &mut Table) -> Result<bool> {
        let separator = self.dialect.separator;
        let text = record.iter().collect::<Vec<_>>().join(char::from(separator).encode_utf8(&mut [0; 4]));
        let fields = |line| {
            let mut row = Vec::new();
            str::split(line, char::from(separator)).for_each(|field| push_field(&mut row, field, separator));
            row
        };
        let lines: Vec<Vec<&str>> = text.split('\n').map(fields).collect();
        let first_line = next_line - lines.len() as u32;
        // A line of prose may have a row's commas by chance, but not its numbers in their places too.
        let numeric: Vec<usize> = (0..lines[0].len()).filter(|&index| is_number(lines[0][index])).collect();
        let is_row = |row: &&Vec<&str>| {
            row.len() == self.dialect.names.len()
                && (numeric.is_empty()
                    || numeric.iter().any(|&index| row.get(index).is_some_and(|field| is_number(field))))
        };
        let rows = lines[1..].iter().filter(is_row).count();
        let filled = lines[1..].iter().filter(|row| row.iter().any(|field| !field.is_empty())).count();
        if first_line <= self.dialect.header_line || 2 * rows <= filled || (numeric.is_empty() && rows < 2) {
            return Ok(false);
        }
        if rows < filled || lines[0].len() != self.dialect.names.len() {
            return Err(syntax(format!(
                "A quotation mark here makes one cell of all the rows down to line {}. Remove it, or close it on this line.",
                next_line - 1
            ))
            .at_line(first_line));
        }
        if !std::mem::replace(&mut self.has_stray_quotes, true) {
            let warning = format!(
                "Quotation marks that are not closed on their line, as on line {first_line}, were passed over."
            );
            table.source.warnings.push(warning);
        }
        lines.iter().zip(first_line..).try_for_each(|(row, line)| self.add(row, line, table)).map(|()| true)
    }

    /// False for blank rows, comments, rules under a header, and the headers of files that were joined.
    /// Notes a row of data that has too many or too few fields.
    #[cold]
    fn is_data(&mut self, row: &[&str], table: &mut Table) -> bool {
        let names = &self.dialect.names;
        let filled = row.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        // Compared from the right, since the header may lack the first field or begin with `#`.
        let mut pairs = row[..filled].iter().rev().zip(names[..self.width].iter().rev());
        if filled >= 2
            && filled + 1 >= self.width
            && pairs.all(|(field, name)| {
                field.trim_start_matches(['#', ' ']) == name.trim_start_matches(['#', ' '])
            })
        {
            if !std::mem::replace(&mut self.repeated, true) {
                let warning =
                    "The header is repeated further down, as in files that were joined. It was passed over.";
                table.source.warnings.push(warning.into());
            }
            return false;
        }
        let is_rule = row.iter().all(|field| field.bytes().all(|byte| b"-=:+` ".contains(&byte)));
        let like_data =
            filled >= self.width || (row.len() == names.len() && row.iter().any(|field| is_number(field)));
        if is_rule || (row[0].starts_with('#') && !like_data) {
            return false;
        }
        let remedy = match row.len() {
            _ if filled > names.len() => {
                "Put quotes around any field that holds the separator, such as a decimal comma."
            }
            found if found < self.width => "Complete the row, or remove it.",
            _ => return true,
        };
        if table.source.malformed.is_empty() {
            let (found, expected) = (count(row.len(), "field"), names.len());
            table.source.malformed_because =
                format!("This row has {found}, and the header has {expected}. {remedy}");
        }
        table.source.malformed.push(table.rows as u32);
        true
    }
}
