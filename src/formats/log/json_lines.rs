//! Splits JSON Lines, or one array of objects, into records. `{"obs": {"x": 1}}` fills the column `obs.x`.

use super::record::decode_field;
use super::record::{LONGEST_RECORD, Record, Sink, never_closed};
use super::syntax;
use crate::error::Result;
use crate::limits;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// Keys past this many are passed over.
const MOST_COLUMNS: usize = 1024;

#[derive(Default)]
pub struct JsonLines {
    row: Row,
    /// The text of the object being read.
    object: Vec<u8>,
    depth: u64,
    in_string: bool,
    escaped: bool,
    in_comment: bool,
    lines_passed: u32,
    first_line: u32,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// The values of one object, by column.
#[derive(Default)]
struct Row {
    names: Vec<String>,
    /// Whether a key that is not among the names becomes one.
    open: bool,
    values: Vec<String>,
    path: String,
    /// The column that comes next if this object's keys are in the usual order.
    expected: usize,
}

impl JsonLines {
    /// Reads these columns, or with none given, discovers them.
    pub fn new(names: Vec<String>) -> Self {
        let values = vec![String::new(); names.len()];
        Self { row: Row { open: names.is_empty(), names, values, ..Row::default() }, ..Self::default() }
    }

    pub fn into_names(self) -> Vec<String> {
        self.row.names
    }

    pub fn feed(&mut self, text: &[u8], sink: Sink) -> Result<()> {
        let mut start = 0;
        for (place, &byte) in text.iter().enumerate() {
            self.lines_passed += u32::from(byte == b'\n');
            if self.depth == 0 {
                start = place;
                self.between_objects(byte)?;
            } else if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
            } else if byte == b'"' {
                self.in_string = true;
            } else if matches!(byte, b'{' | b'[') {
                self.depth += 1;
                limits::NESTING.check(self.depth).map_err(|error| error.at_line(self.first_line))?;
            } else if matches!(byte, b'}' | b']') {
                self.depth -= 1;
                if self.depth == 0 {
                    self.object.extend_from_slice(&text[start..=place]);
                    self.emit(sink)?;
                }
            }
        }
        if self.depth > 0 {
            self.object.extend_from_slice(&text[start..]);
        }
        if self.object.len() > LONGEST_RECORD { self.finish() } else { Ok(()) }
    }

    pub fn finish(&self) -> Result<()> {
        if self.depth == 0 { Ok(()) } else { Err(never_closed("The object", self.first_line)) }
    }

    fn between_objects(&mut self, byte: u8) -> Result<()> {
        match byte {
            _ if self.in_comment => self.in_comment = byte != b'\n',
            b'#' | b'/' => self.in_comment = true,
            b'{' => (self.depth, self.first_line) = (1, self.lines_passed + 1),
            b'[' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n' | 0x1a | 0x1e => {}
            _ => {
                let message = "This is not a JSON object. Give one object for each step, such as {\"action\": 1, \"reward\": 0}.";
                return Err(syntax(message).at_line(self.lines_passed + 1));
            }
        }
        Ok(())
    }

    fn emit(&mut self, sink: Sink) -> Result<()> {
        let text = str::from_utf8(&self.object)
            .map_or_else(|_| Cow::Owned(decode_field(&self.object)), Cow::Borrowed);
        self.row.values.iter_mut().for_each(String::clear);
        self.row.expected = 0;
        let mut read = self.row.take(&text);
        if read.is_err() && (text.contains("NaN") || text.contains("Infinity")) {
            // Python writes these, though JSON has no such words.
            self.row.path.clear();
            read = self
                .row
                .take(&text.replace("NaN", "null").replace("-Infinity", "null").replace("Infinity", "null"));
        }
        read.map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            syntax(format!("This is not valid JSON: {cause}. Correct the row, or remove it."))
                .at_line(self.first_line + error.line().saturating_sub(1) as u32)
        })?;
        self.object.clear();
        self.bytes.clear();
        self.ends.clear();
        for value in &self.row.values {
            self.bytes.extend_from_slice(value.as_bytes());
            self.ends.push(self.bytes.len());
        }
        sink(Record { bytes: &self.bytes, ends: &self.ends, gap: 0, line: self.first_line })
    }
}

impl Row {
    /// Takes the value at the current path. Numbers stay as written, since long ids collide as doubles.
    fn take(&mut self, json: &str) -> serde_json::Result<()> {
        if json.starts_with(['{', '[']) {
            return serde_json::Deserializer::from_str(json).deserialize_any(self);
        }
        if let Some(column) = self.column() {
            self.values[column].clear();
            self.values[column].push_str(&if json == "null" { Cow::Borrowed("") } else { unquote(json)? });
        }
        Ok(())
    }

    fn take_within(&mut self, key: &str, value: &RawValue) -> serde_json::Result<()> {
        let length = self.path.len();
        if length > 0 {
            self.path.push('.');
        }
        self.path.push_str(key);
        self.take(value.get())?;
        self.path.truncate(length);
        Ok(())
    }

    fn column(&mut self) -> Option<usize> {
        let known =
            (self.expected..self.names.len()).chain(0..self.expected).find(|&c| self.names[c] == self.path);
        let column = known.or_else(|| {
            (self.open && self.names.len() < MOST_COLUMNS).then(|| {
                self.names.push(self.path.clone());
                self.values.push(String::new());
                self.names.len() - 1
            })
        })?;
        self.expected = column + 1;
        Some(column)
    }
}

fn unquote(json: &str) -> serde_json::Result<Cow<'_, str>> {
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str::<String>(json).map(Cow::Owned),
        inner => Ok(Cow::Borrowed(inner.unwrap_or(json))),
    }
}

impl<'de> Visitor<'de> for &mut Row {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            unquote(key.get())
                .and_then(|key| self.take_within(&key, value))
                .map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        let mut place = 0;
        while let Some(value) = items.next_element::<&RawValue>()? {
            if place < MOST_COLUMNS {
                self.take_within(&place.to_string(), value).map_err(serde::de::Error::custom)?;
            }
            place += 1;
        }
        Ok(())
    }
}
