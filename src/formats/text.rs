//! Text from the bytes of a file, and the small things that every reader of text needs.

use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use std::borrow::Cow;

/// Decodes UTF-8, UTF-16 or Latin-1, without a byte-order mark. Every line then ends in `\n`, perhaps after `\r`.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    let text = match bytes {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
            return Err(Error::new(ErrorCode::Syntax, "The file is compressed. Unpack it first."));
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => rest.iter().map(|&byte| char::from(byte)).collect(),
        },
    };
    if text.contains('\0') {
        return Err(Error::new(ErrorCode::Syntax, "The file is not text. Give a plain-text file."));
    }
    if text.split('\r').skip(1).all(|rest| rest.starts_with('\n')) {
        return Ok(text);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").into())
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|found| found.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The line, counted from 1, that holds this byte.
pub fn line_at(text: &str, offset: usize) -> u32 {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32
}

/// The lines that hold more than space and a `#` comment, trimmed and numbered from 1.
pub fn content_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let content = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(content).filter(|(_, content)| !content.is_empty())
}

pub fn syntax(line: u32, message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Syntax, message).at_line(line)
}

/// A finite number. Rust's own parser would also take "inf" and "NaN".
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A run of digits. One too long for 64 bits saturates, and so meets a limit.
pub fn whole(word: &str) -> Option<u64> {
    let digits = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    digits.then(|| word.parse().unwrap_or(u64::MAX))
}

/// The shortest text that reads back as the same double, in a form that the solvers' parsers take too.
pub fn decimal(value: f64) -> String {
    let text = serde_json::to_string(&(value + 0.0)).unwrap_or_default();
    match text.split_once('e') {
        Some((mantissa, exponent)) if !mantissa.contains('.') => format!("{mantissa}.0e{exponent}"),
        _ => text,
    }
}

/// What a reader accepted although the format doesn't allow it. Each is said once, with its first line.
#[derive(Default)]
pub struct Warnings(Vec<(u32, &'static str)>);

impl Warnings {
    pub fn add(&mut self, line: u32, message: &'static str) {
        if self.0.iter().all(|known| known.1 != message) {
            self.0.push((line, message));
        }
    }

    pub fn into_list(self) -> Vec<String> {
        self.0.iter().map(|(line, message)| format!("Line {line}: {message}")).collect()
    }
}
