//! A JSON value that is still text, so that it costs no memory and knows its line.

use crate::error::{Error, ErrorCode, Result};
use crate::formats::text::{json_fault, line_at, number, syntax};
use crate::limits;
use crate::numeric::words::quoted;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    file: &'a str,
    pub raw: &'a str,
}

/// The fields of an object.
pub struct Fields<'a> {
    object: Node<'a>,
    fields: BTreeMap<String, &'a RawValue>,
}

fn check_nesting(file: &str) -> Result<()> {
    let (mut depth, mut in_text, mut bytes) = (0u64, false, file.bytes().enumerate());
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' => _ = bytes.next(),
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            b'[' | b'{' if !in_text => {
                depth += 1;
                limits::NESTING.check(depth).map_err(|error| error.at_line(line_at(file, index)))?;
            }
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Node<'a> {
    pub fn parse(file: &'a str) -> Result<Self> {
        check_nesting(file)?;
        match serde_json::from_str::<&RawValue>(file) {
            Ok(root) => Ok(Self { file, raw: root.get() }),
            Err(error) => {
                let message =
                    format!("{}, at column {}. Correct it there.", json_fault(&error), error.column());
                Err(syntax(error.line().max(1) as u32, message))
            }
        }
    }

    /// The offset of the value's first byte in the file.
    pub fn offset(self) -> u32 {
        (self.raw.as_ptr().addr() - self.file.as_ptr().addr()) as u32
    }

    /// Gives an error this value's line, unless it has one.
    pub fn locate(self, error: Error) -> Error {
        Error { line: error.line.or_else(|| Some(line_at(self.file, self.offset() as usize))), ..error }
    }

    pub fn expected(self, what: &str) -> Error {
        let found = quoted(self.raw.lines().next().unwrap_or_default().trim_matches('"'));
        syntax(line_at(self.file, self.offset() as usize), format!("Expected {what}, found {found}."))
    }

    pub fn number(self) -> Result<f64> {
        number(self.raw).ok_or_else(|| self.expected("a number, without quotation marks"))
    }

    pub fn text(self) -> Option<String> {
        self.raw.starts_with('"').then(|| serde_json::from_str(self.raw).ok()).flatten()
    }

    pub fn items(self) -> Result<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.raw).map_err(|_| self.expected("an array"))?;
        Ok(items.into_iter().map(|item| Self { raw: item.get(), ..self }).collect())
    }

    pub fn fields(self) -> Result<Fields<'a>> {
        let fields = serde_json::from_str(self.raw).map_err(|_| self.expected("an object"))?;
        Ok(Fields { object: self, fields })
    }
}

impl<'a> Fields<'a> {
    /// A field that is null counts as missing.
    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.fields
            .get(name)
            .map(|value| Node { raw: value.get(), ..self.object })
            .filter(|node| node.raw != "null")
    }

    pub fn require(&self, name: &str) -> Result<Node<'a>> {
        self.get(name).ok_or_else(|| {
            self.object.locate(Error::model(format!("The field \"{name}\" is missing. Add it.")))
        })
    }

    pub fn require_version(&self, known: u32) -> Result<()> {
        let version = self.require("version")?;
        if version.number()? == f64::from(known) {
            return Ok(());
        }
        let message = format!(
            "This file has version {}, and only {known} can be read. Use a later beliefcover.",
            version.raw
        );
        Err(version.locate(Error::new(ErrorCode::Unsupported, message)))
    }

    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        let Some((name, value)) = self.fields.iter().find(|field| !known.contains(&field.0.as_str())) else {
            return Ok(());
        };
        let message = format!("There is no field {} here. Use: {}.", quoted(name), known.join(", "));
        Err(Node { raw: value.get(), ..self.object }.locate(Error::model(message)))
    }
}
