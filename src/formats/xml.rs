//! XML elements, with errors that name their line.

use super::text::{line_at, number, syntax, whole};
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::numeric::words::quoted;
use roxmltree::{Document, Node};

pub fn parse(text: &str) -> Result<Document<'_>> {
    check_nesting(text)?;
    let trimmed = text.trim_start();
    // XML allows nothing before its declaration, but pasted text often begins with a blank line.
    let declaration =
        if trimmed.starts_with("<?xml") { trimmed.find("?>").map_or(0, |end| end + 2) } else { 0 };
    let (skipped, body) = text.split_at(text.len() - trimmed.len() + declaration);
    Document::parse(body).map_err(|error| {
        let line = match error {
            roxmltree::Error::DtdDetected => {
                let message = "The file has a DTD, which is not read. Remove its <!DOCTYPE …>.";
                let line = line_at(text, text.find("<!DOCTYPE").unwrap_or(0));
                return Error::new(ErrorCode::Unsupported, message).at_line(line);
            }
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                let message = "The file ends before its elements are closed. Check that it was copied whole.";
                return syntax(line_at(text, text.trim_end().len()), message);
            }
            _ => error.pos().row + line_at(skipped, skipped.len()) - 1,
        };
        let message = error.to_string().replace(&format!(" at {}", error.pos()), "");
        syntax(line, format!("This is not valid XML: {message}. Correct it there."))
    })
}

/// The parser recurses, so depth is checked first. It is left to report any other fault.
fn check_nesting(text: &str) -> Result<()> {
    let (mut rest, mut depth) = (text, 0u64);
    while let Some((_, tag)) = rest.split_once('<') {
        let asides = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((open, close)) = asides.iter().find(|aside| tag.starts_with(aside.0)) {
            rest = tag[open.len()..].split_once(close).map_or("", |halves| halves.1);
            continue;
        }
        let mut quote = None;
        let Some(end) = tag.bytes().position(|byte| {
            quote = if quote.is_some() {
                quote.filter(|&open| open != byte)
            } else {
                b"\"'".contains(&byte).then_some(byte)
            };
            quote.is_none() && byte == b'>'
        }) else {
            break;
        };
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + u64::from(!tag[..end].ends_with('/'))
        };
        limits::NESTING.check(depth).map_err(|error| error.at_line(line_at(text, text.len() - tag.len())))?;
        rest = &tag[end..];
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a str,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    /// The root of the document that was parsed from `file`.
    pub fn root(document: &'a Document<'a>, file: &'a str) -> Self {
        Self { file, node: document.root_element() }
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn line(self) -> u32 {
        let skipped = self.file.len() - self.node.document().input_text().len();
        line_at(self.file, skipped + self.node.range().start)
    }

    /// Gives an error this element's line, unless it has one.
    pub fn blame(self, error: Error) -> Error {
        Error { line: error.line.or_else(|| Some(self.line())), ..error }
    }

    pub fn fault(self, message: impl Into<String>) -> Error {
        syntax(self.line(), message)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn allow_only(self, known: &[&str]) -> Result<()> {
        let Some(other) = self.children().find(|child| !known.contains(&child.name())) else { return Ok(()) };
        let (parent, found, known) = (self.name(), quoted(other.name()), known.join(", "));
        Err(other.fault(format!("<{parent}> can't hold an element {found}. Use: {known}.")))
    }

    /// The only child of this name, if there is one.
    pub fn get(self, name: &str) -> Result<Option<Self>> {
        let mut found = self.children().filter(|child| child.name() == name);
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(second.fault(format!("<{name}> is given twice. Keep one."))),
            (first, None) => Ok(first),
        }
    }

    pub fn require(self, name: &str) -> Result<Self> {
        self.get(name)?.ok_or_else(|| self.fault(format!("<{}> has no <{name}>. Add it.", self.name())))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).map(str::trim)
    }

    pub fn require_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name)
            .ok_or_else(|| self.fault(format!("<{}> has no attribute \"{name}\". Add it.", self.name())))
    }

    pub fn count_attribute(self, name: &str) -> Result<u64> {
        let text = self.require_attribute(name)?;
        whole(text).ok_or_else(|| self.fault(format!("{name} is {}. Give a whole number.", quoted(text))))
    }

    /// The words of the element's text, which comments may interrupt.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.node
            .children()
            .filter(Node::is_text)
            .filter_map(|node| node.text())
            .flat_map(str::split_whitespace)
    }

    /// The element's only word.
    pub fn word(self) -> Result<&'a str> {
        let mut words = self.words();
        match (words.next(), words.count()) {
            (Some(word), 0) => Ok(word),
            _ => Err(self.fault(format!("<{}> must hold exactly one word or number.", self.name()))),
        }
    }

    pub fn numbers(self) -> Result<Vec<f64>> {
        let refuse =
            |word| self.fault(format!("Expected a number in <{}>, found {}.", self.name(), quoted(word)));
        self.words().map(|word| number(word).ok_or_else(|| refuse(word))).collect()
    }
}
