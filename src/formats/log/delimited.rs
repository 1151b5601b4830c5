//! Reads the rows of CSV and its relatives.
//!
//! The csv crate parses a file from its first quotation mark on. Lines before that are split here, because with the crate
//! alone the benchmark's file takes about 1.9 times as long as pandas does, and the target is 1.5.

use super::blocks::Blocks;
use super::dialect::{Dialect, csv_reader, push_field};
use super::{Rows, never_closed, syntax};
use crate::error::{Error, Result};
use crate::log::{Column, Table, is_number};
use crate::numeric::words::count;
use csv::{Reader, StringRecord};
use std::io::{self, Read};
use wide::u8x16;

/// A longer row is a quotation mark that was never closed.
const LONGEST_ROW: usize = 1 << 22;
/// Lines without quotation marks are split about this many bytes at a time.
const SPLIT_BYTES: usize = 1 << 14;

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

impl Stream<'_> {
    fn refill(&mut self) {
        match self.blocks.next() {
            Some(Ok(block)) => {
                // The parser may have stopped within a character.
                let kept = self.text.floor_char_boundary(self.start);
                self.text.replace_range(..kept, "");
                self.text += &block;
                self.start -= kept;
            }
            Some(Err(fault)) => self.fault = Some(fault),
            None => {}
        }
    }

    /// The next few whole lines, if they hold no quotation mark.
    fn unquoted_lines(&mut self) -> Option<&str> {
        if self.text.len() - self.start < SPLIT_BYTES {
            self.refill();
        }
        let rest = &self.text[self.start..];
        let lines = &rest[..=rest[..rest.floor_char_boundary(SPLIT_BYTES)].rfind('\n')?];
        (!lines.contains('"')).then(|| {
            self.start += lines.len();
            lines
        })
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.text.len() && self.allowance > 0 {
            self.refill();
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
    /// Whether the parser has taken over.
    parsing: bool,
    /// The lines and the bytes that were split before that.
    lines_split: u32,
    bytes_split: usize,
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
            parsing: false,
            lines_split: 0,
            bytes_split: 0,
            header: Header { dialect, width, repeated: false, has_stray_quotes: false },
        }
    }

    fn split_lines(&mut self, table: &mut Table) -> Result<()> {
        let Some(text) = self.reader.get_mut().unquoted_lines() else {
            self.parsing = true;
            return Ok(());
        };
        let (separator, mut row, mut start) = (self.header.dialect.separator, Vec::new(), 0);
        // A mask of the fields' ends in each 16 bytes, found with SIMD.
        for (offset, chunk) in (0..).step_by(16).zip(text.as_bytes().chunks(16)) {
            let padded = |_| std::array::from_fn(|index| chunk.get(index).copied().unwrap_or(b'"'));
            let chunk = u8x16::from_array(chunk.try_into().unwrap_or_else(padded));
            let mut ends =
                (chunk.simd_eq(u8x16::splat(separator)) | chunk.simd_eq(u8x16::splat(b'\n'))).to_bitmask();
            while ends != 0 {
                let end = offset + ends.trailing_zeros() as usize;
                push_field(&mut row, &text[start..end], separator);
                if text.as_bytes()[end] == b'\n' {
                    self.lines_split += 1;
                    self.header.add(&row, self.lines_split, table)?;
                    row.clear();
                }
                (start, ends) = (end + 1, ends & (ends - 1));
            }
        }
        self.bytes_split += text.len();
        Ok(())
    }

    fn parse_record(&mut self, table: &mut Table) -> Result<bool> {
        // The text is UTF-8 and rows may have any width, so the parser has nothing to refuse.
        let found = self.reader.read_record(&mut self.record).unwrap_or(false);
        let next_line = self.lines_split + self.reader.position().line() as u32;
        let stream = self.reader.get_mut();
        stream.allowance = LONGEST_ROW;
        if stream.ended {
            // The text ends in a line feed, so only an open quotation mark lets a row run to its end.
            let swallowed = self.record.as_slice().matches('\n').count() as u32;
            let unclosed = found.then(|| never_closed("A row or a quotation mark", next_line - swallowed));
            return stream.fault.take().or(unclosed).map_or(Ok(false), Err);
        }
        if self.record.as_slice().contains('\n')
            && self.header.add_swallowed(&self.record, next_line, table)?
        {
            return Ok(true);
        }
        let mut row = Vec::with_capacity(self.record.len());
        self.record.iter().for_each(|field| push_field(&mut row, field, self.header.dialect.separator));
        self.header.add(&row, next_line - 1, table).map(|()| true)
    }
}

impl Rows for DelimitedRows<'_> {
    fn read(&mut self, table: &mut Table) -> Result<bool> {
        let more =
            if self.parsing { self.parse_record(table)? } else { self.split_lines(table).map(|()| true)? };
        self.reader.get_mut().fault.take().map_or(Ok(more), Err)
    }

    fn position(&self) -> usize {
        self.bytes_split + self.reader.position().byte() as usize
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
