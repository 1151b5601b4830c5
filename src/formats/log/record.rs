//! One row of a file, whatever its format.

use super::syntax;
use crate::error::{Error, Result};
use crate::numeric::words;

/// A longer row is a quotation mark or a brace that was never closed.
pub const LONGEST_RECORD: usize = 1 << 22;

/// Fields in a row, each `gap` bytes after the one before.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    pub ends: &'a [usize],
    pub gap: usize,
    pub line: u32,
}

/// Takes each record of a file in turn.
pub type Sink<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    /// A field as it was written. One past the end is empty.
    #[inline(always)]
    pub fn raw(self, place: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(place) else { return &[] };
        &self.bytes[place.checked_sub(1).map_or(0, |before| self.ends[before] + self.gap)..end]
    }

    /// A field without the space around it.
    #[inline(always)]
    pub fn field(self, place: usize) -> &'a [u8] {
        match self.raw(place) {
            field @ ([b'('..=b'~'] | [b'('..=b'~', .., b'('..=b'~']) => field,
            field => trim(field),
        }
    }

    /// The number of fields up to the last that holds anything.
    pub fn filled(self) -> usize {
        (0..self.len()).rfind(|&place| !self.field(place).is_empty()).map_or(0, |place| place + 1)
    }

    pub fn texts(self) -> Vec<String> {
        (0..self.len()).map(|place| decode_field(self.field(place))).collect()
    }
}

/// Removes spaces, invisible characters, and the quotes that a space before them hid from the splitter.
fn trim(mut field: &[u8]) -> &[u8] {
    let spaced = field.starts_with(b" ");
    loop {
        let length = field.len();
        field = field.trim_ascii();
        for invisible in ["\u{a0}", "\u{200b}", "\u{feff}"].map(str::as_bytes) {
            field = field.strip_prefix(invisible).unwrap_or(field);
            field = field.strip_suffix(invisible).unwrap_or(field);
        }
        if field.len() == length {
            break;
        }
    }
    match field {
        [b'"', inner @ .., b'"'] if spaced => inner,
        // The apostrophe that keeps a spreadsheet from running the text.
        [b'\'', b'=' | b'+' | b'-' | b'@', ..] => &field[1..],
        _ => field,
    }
}

/// A field, short enough for a message.
pub fn quoted(field: &[u8]) -> String {
    if field.is_empty() { "blank".to_owned() } else { words::quoted(&decode_field(field)) }
}

/// A field's text, from UTF-8 or else from Latin-1 as Windows extends it.
pub fn decode_field(field: &[u8]) -> String {
    const WINDOWS: &str = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
    let character = |&byte: &u8| {
        byte.checked_sub(0x80).and_then(|high| WINDOWS.chars().nth(high.into())).unwrap_or(byte.into())
    };
    str::from_utf8(field).map_or_else(|_| field.iter().map(character).collect(), str::to_owned)
}

pub fn never_closed(what: &str, line: u32) -> Error {
    syntax(format!(
        "{what} that opens here is never closed. Close it, or remove the row if the file was cut short."
    ))
    .at_line(line)
}
