//! XML elements, with errors that name their line.

use super::text::{line_at, number, syntax, whole};
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::numeric::words::quoted;
use roxmltree::{Document, Node};

/// Parses the text that [`well_formed`] returned.
pub fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            let message = "The file has a DTD, which is not read. Remove its <!DOCTYPE …>.";
            Error::new(ErrorCode::Unsupported, message)
                .at_line(line_at(text, text.find("<!DOCTYPE").unwrap_or(0)))
        }
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            let message = "The file ends before its elements are closed. Check that it was copied whole.";
            syntax(line_at(text, text.trim_end().len()), message)
        }
        _ => {
            let message = error.to_string().replace(&format!(" at {}", error.pos()), "");
            syntax(error.pos().row, format!("This is not valid XML: {message}. Correct it there."))
        }
    })
}

/// The same text, on the same lines, without the faults that SARSOP's lenient parser lets pass. It removes what no reader
/// uses (the declaration, comments, a description, and the root's attributes, where POMDPs.jl writes `xmlns:=`), and escapes
/// a bare `&`. It also checks the depth of nesting, since the parser recurses.
pub fn well_formed(text: &str) -> Result<String> {
    const UNUSED: [(&str, &str); 3] = [("<!--", "-->"), ("<?", "?>"), ("<Description>", "</Description>")];
    let (mut kept, mut rest, mut depth) = (String::with_capacity(text.len()), text, 0_u64);
    while let Some(start) = rest.find(['<', '&']) {
        kept += &rest[..start];
        rest = &rest[start..];
        let through = |close: &str| rest.find(close).map(|end| end + close.len());
        let unused = UNUSED.iter().find(|pair| rest.starts_with(pair.0)).map(|pair| through(pair.1));
        let (length, replacement) = if rest.starts_with('&') {
            let is_entity = ["&#", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;"]
                .iter()
                .any(|entity| rest.starts_with(entity));
            (Some(1), (!is_entity).then(|| "&amp;".to_owned()))
        } else if let Some(length) = unused {
            (length, Some(" ".to_owned()))
        } else if rest.starts_with("<![CDATA[") {
            (through("]]>"), None)
        } else {
            let length = tag_length(rest);
            let tag = &rest[..length.unwrap_or(0)];
            let opens = !tag.starts_with("</") && !tag.starts_with("<!") && !tag.ends_with("/>");
            depth = if tag.starts_with("</") { depth.saturating_sub(1) } else { depth + u64::from(opens) };
            limits::NESTING
                .check(depth)
                .map_err(|error| error.at_line(line_at(text, text.len() - rest.len())))?;
            let name = tag.split_once(char::is_whitespace).map(|halves| halves.0);
            (
                length,
                name.filter(|name| opens && depth == 1 && !name.contains(':')).map(|name| format!("{name}>")),
            )
        };
        // What is never closed is left for the parser to report.
        let Some((piece, after)) = length.map(|length| rest.split_at(length)) else { break };
        match replacement {
            Some(replacement) => kept.extend([replacement.as_str()].into_iter().chain(piece.matches('\n'))),
            None => kept += piece,
        }
        rest = after;
    }
    Ok(kept + rest)
}

/// The length of the tag that begins the text. A `>` within quotes doesn't end it.
fn tag_length(text: &str) -> Option<usize> {
    let mut quote = None;
    let end = text.bytes().position(|byte| {
        quote = if quote.is_some() {
            quote.filter(|&open| open != byte)
        } else {
            b"\"'".contains(&byte).then_some(byte)
        };
        quote.is_none() && byte == b'>'
    });
    end.map(|end| end + 1)
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    pub fn root(document: &'a Document<'a>) -> Self {
        Self { node: document.root_element() }
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn line(self) -> u32 {
        line_at(self.node.document().input_text(), self.node.range().start)
    }

    /// Gives an error this element's line, unless it has one.
    pub fn locate(self, error: Error) -> Error {
        Error { line: error.line.or_else(|| Some(self.line())), ..error }
    }

    pub fn fault(self, message: impl Into<String>) -> Error {
        syntax(self.line(), message)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(|node| Self { node })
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

    /// The words of the element's text.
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
