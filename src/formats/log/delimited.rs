//! Reads the rows of CSV and its relatives.

use super::blocks::Blocks;
use super::dialect::{Dialect, csv_reader, fields};
use super::{Rows, never_closed, trim};
use crate::error::{Error, Result};
use crate::log::{Column, Table, is_number};
use crate::numeric::words::count;
use csv::{Reader, StringRecord};
use std::io::{self, Cursor, Read};

/// A longer row is a quotation mark that was never closed.
const LONGEST_ROW: usize = 1 << 22;

/// The blocks of a file, as the parser takes them.
struct Stream<'a> {
    blocks: Blocks<'a>,
    block: Cursor<String>,
    /// The bytes that the present row may still take.
    allowance: usize,
    ended: bool,
    fault: Option<Error>,
}

impl Read for Stream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut count = self.block.read(out)?;
        if count == 0 && self.allowance > 0 {
            match self.blocks.next() {
                Some(Ok(block)) => self.block = Cursor::new(block),
                Some(Err(fault)) => self.fault = Some(fault),
                None => {}
            }
            count = self.block.read(out)?;
        }
        self.allowance = self.allowance.saturating_sub(count);
        self.ended = count == 0;
        Ok(count)
    }
}

pub struct DelimitedRows<'a> {
    reader: Reader<Stream<'a>>,
    record: StringRecord,
    dialect: Dialect,
    /// The fields that a row must have: up to the last that the header names.
    width: usize,
    header_repeated: bool,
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
        let stream =
            Stream { blocks, block: Cursor::default(), allowance: LONGEST_ROW, ended: false, fault: None };
        Self {
            reader: csv_reader(dialect.separator, stream),
            record: StringRecord::new(),
            width: dialect
                .names
                .iter()
                .rposition(|name| !name.is_empty())
                .map_or(dialect.names.len(), |last| last + 1),
            dialect,
            header_repeated: false,
        }
    }

    /// Tells data from blank rows, comments, rules under a header, and the headers of files that were joined.
    /// Notes a row of data that has too many or too few fields.
    #[cold]
    fn is_data(&mut self, table: &mut Table) -> bool {
        let (row, names): (Vec<&str>, _) =
            (fields(&self.record, self.dialect.separator).collect(), &self.dialect.names);
        let filled = row.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        let mut pairs = row[..filled].iter().rev().zip(names[..self.width].iter().rev());
        if filled >= 2
            && filled + 1 >= self.width
            && pairs.all(|(field, name)| field.trim_start_matches(['#', ' ']) == name)
        {
            if !std::mem::replace(&mut self.header_repeated, true) {
                let warning =
                    "The header is repeated further down, as in files that were joined. It was passed over.";
                table.source.warnings.push(warning.into());
            }
            return false;
        }
        let is_rule = row.iter().all(|field| field.bytes().all(|byte| b"-=:+` ".contains(&byte)));
        if is_rule
            || (row[0].starts_with('#')
                && filled < self.width
                && (row.len() != names.len() || !row.iter().any(|field| is_number(field))))
        {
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

    /// Whether a row is surely data: it has the header's width, a digit, and no sign of a comment or a header.
    #[inline]
    fn is_plain(&self) -> bool {
        let (text, names) = (self.record.as_slice(), &self.dialect.names);
        self.record.len() == names.len()
            && self.dialect.separator != b' '
            && !text.starts_with('#')
            && text.bytes().any(|byte| byte.is_ascii_digit())
            && self
                .record
                .get(self.width - 1)
                .is_some_and(|last| trim(last) != names[self.width - 1] || last.is_empty())
    }
}

impl Rows for DelimitedRows<'_> {
    fn read(&mut self, table: &mut Table) -> Result<bool> {
        // The text is UTF-8 and rows may have any width, so the parser has nothing to refuse.
        let found = self.reader.read_record(&mut self.record).unwrap_or(false);
        let (next_line, stream) = (self.reader.position().line() as u32, self.reader.get_mut());
        stream.allowance = LONGEST_ROW;
        if stream.ended {
            // The text ends in a line feed, so only an open quotation mark lets a row run to its end.
            let swallowed = self.record.as_slice().matches('\n').count() as u32;
            let unclosed = found.then(|| never_closed("A row or a quotation mark", next_line - swallowed));
            return stream.fault.take().or(unclosed).map_or(Ok(false), Err);
        }
        if next_line - 1 > self.dialect.header_line && (self.is_plain() || self.is_data(table)) {
            let mut fields = fields(&self.record, self.dialect.separator);
            table.columns.iter_mut().for_each(|column| column.push(fields.next().unwrap_or_default()));
            table.end_row(Some(next_line - 1))?;
        }
        Ok(true)
    }

    fn position(&self) -> usize {
        self.reader.position().byte() as usize
    }
}
