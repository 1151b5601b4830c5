//! Text from the bytes of a file, and the small things that every reader of text needs.

use super::foreign::{refuse_binary, refuse_text};
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::numeric::words::quoted;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// The text of a whole file: UTF-8, UTF-16 or Windows-1252, which extends Latin-1. Every line then ends in `\n`.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    let text = match encoding_of(bytes)? {
        (encoding, mark) if encoding == UTF_8 => plain_text(&bytes[mark..]),
        (encoding, _) => plain_text(encoding.decode(bytes).0.as_bytes()).into_owned().into(),
    };
    refuse_text(&text)?;
    if let Some((line, first)) = content_lines(&text).next().filter(|first| first.1.starts_with(['`', '/'])) {
        let message = format!(
            "{} is a comment or a code fence that this format doesn't allow. Remove it.",
            quoted(first)
        );
        return Err(syntax(line, message));
    }
    Ok(text)
}

/// The encoding that a file's first bytes show, and the length of its byte-order mark.
pub fn encoding_of(bytes: &[u8]) -> Result<(&'static Encoding, usize)> {
    refuse_binary(&bytes[..bytes.len().min(256)])?;
    Ok(Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, _, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    }))
}

/// Text whose lines end in `\n`. A line that is not UTF-8 is Windows-1252: files that were joined can hold both.
pub fn plain_text(bytes: &[u8]) -> Cow<'_, str> {
    let utf8 = |bytes| UTF_8.decode_without_bom_handling_and_without_replacement(bytes);
    let text = utf8(bytes).unwrap_or_else(|| {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let lines =
            lines.map(|line| utf8(line).unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(line).0));
        lines.collect::<String>().into()
    });
    if !text.contains('\r') {
        return text;
    }
    let (mut lines, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some((line, after)) = rest.split_once('\r') {
        lines.extend([line, "\n"]);
        // Python's csv module on Windows ends lines with "\r\r\n".
        rest = after.strip_prefix('\n').or(after.strip_prefix("\r\n")).unwrap_or(after);
    }
    (lines + rest).into()
}

/// Why some text is not JSON, in plain words.
pub fn json_fault(error: &serde_json::Error) -> String {
    const CAUSES: [(&str, &str); 10] = [
        ("EOF", "it ends before its brackets and quotation marks are closed"),
        ("expected `,`", "a comma or a closing bracket is missing"),
        ("expected `:`", "a colon is missing"),
        ("key must", "a name in double quotation marks is missing, or a comma has nothing after it"),
        ("trailing comma", "a comma has nothing after it"),
        ("trailing characters", "more text follows its end"),
        ("number", "a number is malformed or too large"),
        ("escape", "a backslash is misplaced"),
        ("control character", "a quotation mark is not closed, or text holds a tab"),
        ("recursion", "it is nested too deeply"),
    ];
    let message = error.to_string();
    let cause = CAUSES.iter().find(|cause| message.contains(cause.0));
    let cause = cause.map_or("a value is missing, or text lacks its double quotation marks", |cause| cause.1);
    format!("This is not valid JSON: {cause}")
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

/// A run of digits. One too long for 64 bits becomes the largest, which every limit refuses.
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

/// What a reader accepted although the format doesn't allow it. Each warning is given once, with its first line.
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
