//! Splits CSV and its relatives into records, a chunk at a time.

use super::record::{LONGEST_RECORD, Record, Sink, never_closed};
use crate::error::Result;
use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use wide::u8x16;

pub struct Delimited {
    reader: Box<Reader>,
    separator: u8,
    /// Whether the reader has just ended a record.
    between: bool,
    /// Runs of spaces align columns, and so count as one separator.
    aligned: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How much of `bytes` and of `ends` the unfinished record fills.
    filled: (usize, usize),
}

impl Delimited {
    pub fn new(separator: u8) -> Self {
        Self {
            reader: Box::new(ReaderBuilder::new().delimiter(separator).build()),
            separator,
            between: false,
            aligned: separator == b' ',
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            filled: (0, 0),
        }
    }

    pub fn feed(&mut self, mut text: &[u8], sink: Sink) -> Result<()> {
        while !text.is_empty() {
            if self.between
                && !self.aligned
                && let Some(read) = self.plain_line(text, sink)?
            {
                text = &text[read..];
                continue;
            }
            let (bytes, ends) = self.filled;
            let (result, read, more_bytes, more_ends) =
                self.reader.read_record(text, &mut self.bytes[bytes..], &mut self.ends[ends..]);
            self.filled = (bytes + more_bytes, ends + more_ends);
            self.between = result == ReadRecordResult::Record;
            match result {
                ReadRecordResult::Record => {
                    let line = self.reader.line() as u32 - u32::from(text[..read].ends_with(b"\n"));
                    self.emit(line, sink)?;
                }
                _ if self.filled.0 + self.filled.1 > LONGEST_RECORD => return self.refuse(),
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
            text = &text[read..];
        }
        Ok(())
    }

    /// Takes the next line where it lies, 16 bytes at a time, if it is whole and has no quotes. Returns its length.
    #[inline(never)]
    fn plain_line(&mut self, text: &[u8], sink: Sink) -> Result<Option<usize>> {
        let mut fields = 0;
        for (place, &block) in text[..text.len().min(LONGEST_RECORD)].as_chunks().0.iter().enumerate() {
            let is = |byte| u8x16::from_array(block).simd_eq(u8x16::splat(byte));
            let stops = (is(b'\n') | is(b'\r') | is(b'"')).to_bitmask();
            let mut separators = is(self.separator).to_bitmask() & !stops & stops.wrapping_sub(1);
            if self.ends.len() < fields + 17 {
                self.ends.resize(2 * self.ends.len(), 0);
            }
            while separators != 0 {
                self.ends[fields] = 16 * place + separators.trailing_zeros() as usize;
                fields += 1;
                separators &= separators - 1;
            }
            if stops == 0 {
                continue;
            }
            let end = 16 * place + stops.trailing_zeros() as usize;
            let read = match text[end..] {
                [b'\n', ..] => end + 1,
                [b'\r', b'\n', ..] => end + 2,
                _ => break,
            };
            let line = self.reader.line();
            self.reader.set_line(line + 1);
            self.ends[fields] = end;
            if end > 0 {
                sink(Record { bytes: &text[..end], ends: &self.ends[..=fields], gap: 1, line: line as u32 })?;
            }
            return Ok(Some(read));
        }
        Ok(None)
    }

    pub fn finish(&mut self, sink: Sink) -> Result<()> {
        // A line feed ends the last record, unless a quotation mark is still open.
        self.feed(b"\n", sink)?;
        if self.filled == (0, 0) { Ok(()) } else { self.refuse() }
    }

    fn emit(&mut self, line: u32, sink: Sink) -> Result<()> {
        let (bytes, mut ends) = std::mem::take(&mut self.filled);
        if self.aligned {
            let all = std::mem::take(&mut ends);
            for place in 0..all {
                if self.ends[place] > self.ends[..ends].last().copied().unwrap_or(0) {
                    self.ends[ends] = self.ends[place];
                    ends += 1;
                }
            }
        }
        sink(Record { bytes: &self.bytes[..bytes], ends: &self.ends[..ends], gap: 0, line })
    }

    fn refuse(&self) -> Result<()> {
        let swallowed = self.bytes[..self.filled.0].iter().filter(|&&byte| byte == b'\n').count();
        Err(never_closed("A row or a quotation mark", self.reader.line() as u32 - swallowed as u32))
    }
}
