//! Turns a stream of bytes into one whose ASCII is ASCII and whose lines end in a line feed.
//!
//! UTF-8 and Latin-1 both pass unchanged, since only names need telling apart, and those are decoded one by one.

use super::syntax;
use crate::error::{Error, ErrorCode, Result};
use std::borrow::Cow;

/// Files that are often brought in place of text, by their first bytes.
const BINARY: [(&[u8], &str); 8] = [
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"PK\x03\x04", "a workbook or a zip archive. Save the sheet as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV"),
    (b"PAR1", "a Parquet file. Save it as CSV"),
    (b"\x89HDF", "an HDF5 file. Save its arrays as the columns of a CSV"),
    (b"\x93NUMPY", "a NumPy array. Save it as CSV, with a header"),
    (b"%PDF", "a PDF. Give the log as CSV or JSON Lines"),
    (b"\xff\xfe\0\0", "in UTF-32. Save it as UTF-8"),
];

#[derive(Clone)]
pub struct Decoder {
    /// The place of the high byte in each unit of UTF-16.
    high_byte: Option<usize>,
    /// Bytes of the byte-order mark that are still to be passed over.
    mark: usize,
    /// The part of a UTF-16 character that ended the last chunk.
    pending: Vec<u8>,
    carriage_returns_only: bool,
}

impl Decoder {
    pub fn detect(head: &[u8]) -> Result<Self> {
        if let Some((_, what)) = BINARY.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::new(ErrorCode::Unsupported, format!("This file is {what}.")));
        }
        let (high_byte, mark) = match head {
            [0xef, 0xbb, 0xbf, ..] => (None, 3),
            [0xff, 0xfe, ..] => (Some(1), 2),
            [0xfe, 0xff, ..] => (Some(0), 2),
            [1..=0xff, 0, 1..=0xff, 0, ..] => (Some(1), 0),
            [0, 1..=0xff, 0, 1..=0xff, ..] => (Some(0), 0),
            _ => (None, 0),
        };
        let fresh = || Self { high_byte, mark, pending: Vec::new(), carriage_returns_only: false };
        let text = fresh().decode(head);
        if text.iter().take(1024).any(|&byte| byte == 0) {
            return Err(syntax("This file is not text. Give the log as CSV, TSV or JSON Lines."));
        }
        let count = |end: u8| text.iter().filter(|&&byte| byte == end).count();
        let doubled = text.windows(3).any(|three| three == b"\r\r\n");
        Ok(Self { carriage_returns_only: !doubled && count(b'\r') > 2 * count(b'\n'), ..fresh() })
    }

    pub fn decode<'a>(&mut self, chunk: &'a [u8]) -> Cow<'a, [u8]> {
        let skipped = self.mark.min(chunk.len());
        self.mark -= skipped;
        let chunk = &chunk[skipped..];
        let mut text = match self.high_byte {
            Some(high) => Cow::Owned(self.transcode(chunk, high)),
            None => Cow::Borrowed(chunk),
        };
        if self.carriage_returns_only {
            text.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        text
    }

    fn transcode(&mut self, chunk: &[u8], high: usize) -> Vec<u8> {
        self.pending.extend_from_slice(chunk);
        let mut whole = self.pending.len() & !1;
        if whole > 0 && self.pending[whole - 2 + high] & 0xfc == 0xd8 {
            whole -= 2;
        }
        let units = self.pending[..whole]
            .chunks_exact(2)
            .map(|pair| u16::from_be_bytes([pair[high], pair[1 - high]]));
        let text: String =
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        self.pending.drain(..whole);
        text.into_bytes()
    }
}
