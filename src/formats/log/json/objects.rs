//! The objects of a JSON log, one after another: on lines of their own, or in one array.

use crate::error::Result;
use crate::formats::log::blocks::Blocks;
use crate::formats::log::{is_remark, never_closed, syntax};
use crate::formats::text::json_fault;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// An object's keys and values, in order. Values stay as text, since long ids collide as doubles.
pub struct Object<'a>(pub Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        json.starts_with('{').then(|| serde_json::from_str(json).ok())?
    }
}

/// The text of a string, or any other value as it is written.
pub fn unquote(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str(json).map_or(inner.into(), Cow::Owned),
        inner => inner.unwrap_or(json).into(),
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        json.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((unquote(key.get()), value.get()));
        }
        Ok(self)
    }
}

pub struct Objects<'a> {
    blocks: Blocks<'a>,
    text: String,
    /// Where the unread part of `text` begins, and its line.
    start: usize,
    line: u32,
    /// The bytes of text that have been read.
    pub position: usize,
}

impl<'a> Objects<'a> {
    pub fn new(blocks: Blocks<'a>) -> Self {
        Self { blocks, text: String::new(), start: 0, line: 1, position: 0 }
    }

    /// Calls `take` with the next object and its line. None at the end of the file.
    pub fn next<T>(&mut self, take: impl FnOnce(Object, u32) -> T) -> Result<Option<T>> {
        loop {
            let unread = &self.text[self.start..];
            let between = |c: char| c.is_whitespace() || "[],\x1a\x1e\u{feff}".contains(c);
            self.advance(unread.len() - unread.trim_start_matches(between).len());
            let rest = &self.text[self.start..];
            if !rest.starts_with('{') {
                match rest.find('\n') {
                    Some(length) if is_remark(rest) => self.advance(length),
                    None if self.refill()? => {}
                    None => return Ok(None),
                    Some(_) => {
                        let message = "This is not a JSON object. Give one object for each step, such as {\"action\": 1, \"reward\": 0}.";
                        return Err(syntax(message).at_line(self.line));
                    }
                }
                continue;
            }
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
            let error = match stream.next().transpose() {
                Ok(object) => {
                    let (length, taken) =
                        (stream.byte_offset(), object.map(|object| take(object, self.line)));
                    self.advance(length);
                    return Ok(taken);
                }
                Err(error) => error,
            };
            let worth_retrying = if error.is_eof() { self.refill()? } else { self.quote_python_words() };
            if worth_retrying {
                continue;
            }
            let message = format!("{}. Correct the row, or remove it.", json_fault(&error));
            return Err(match error.is_eof() || error.column() <= 1 {
                true => never_closed("The object", self.line),
                false => syntax(message).at_line(self.line + error.line() as u32 - 1),
            });
        }
    }

    fn advance(&mut self, length: usize) {
        self.line +=
            self.text.as_bytes()[self.start..][..length].iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.start += length;
        self.position += length;
    }

    /// At least doubles the unread text, so that a long object is parsed only a few times. False at the end of the file.
    fn refill(&mut self) -> Result<bool> {
        self.text.drain(..std::mem::take(&mut self.start));
        let held = self.text.len();
        while self.text.len() <= 2 * held
            && let Some(block) = self.blocks.next()
        {
            self.text += &block?;
        }
        Ok(self.text.len() > held)
    }

    /// Python writes NaN and Infinity, which JSON lacks, so they become strings. Returns whether there were any.
    fn quote_python_words(&mut self) -> bool {
        let (mut mended, mut rest, mut in_string) = (String::new(), &self.text[self.start..], false);
        while let Some(letter) = rest.chars().next() {
            let word = ["NaN", "Infinity", "-Infinity"]
                .into_iter()
                .find(|word| !in_string && rest.starts_with(word));
            let escaped = in_string && letter == '\\' && rest[1..].starts_with(['"', '\\']);
            let (piece, after) =
                rest.split_at(word.map_or(letter.len_utf8() + usize::from(escaped), str::len));
            let quote = if word.is_some() { "\"" } else { "" };
            mended.extend([quote, piece, quote]);
            (in_string, rest) = (letter != '\n' && in_string != (letter == '"'), after);
        }
        let found = mended.len() > self.text.len() - self.start;
        (self.text, self.start) = (mended, 0);
        found
    }
}
