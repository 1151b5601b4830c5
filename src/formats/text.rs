//! Text from the bytes of a file, and the small things that every reader of text needs.

use super::foreign::{refuse_binary, refuse_text};
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::numeric::words::quoted;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::borrow::Cow;

/// An encoding is told from this many bytes, from the first that is not ASCII.
const EVIDENCE: usize = 1 << 15;

/// The text of a whole file. Every line then ends in `\n`.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    refuse_binary(&bytes[..bytes.len().min(256)])?;
    // A byte-order mark overrides the guess.
    let text = with_line_feeds(encoding_of(bytes, true).unwrap_or(UTF_8).decode(bytes).0);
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

/// The likeliest encoding of bytes that have no byte-order mark. None if they are all ASCII.
pub fn encoding_of(bytes: &[u8], ends_file: bool) -> Option<&'static Encoding> {
    let first = Some(Encoding::ascii_valid_up_to(bytes)).filter(|&first| first < bytes.len())?;
    let (mut detector, end) =
        (EncodingDetector::new(Iso2022JpDetection::Deny), bytes.len().min(first + EVIDENCE));
    detector.feed(&bytes[..end], ends_file && end == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Allow);
    // The detector goes by words. In a table of numbers it takes £, µ and a no-break space before € for other scripts' letters.
    let has_words = bytes[first..end].windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    Some(if guess == UTF_8 || has_words { guess } else { WINDOWS_1252 })
}

/// The same text, with each line ending in `\n`.
pub fn with_line_feeds(text: Cow<str>) -> Cow<str> {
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
