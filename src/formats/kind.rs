//! Tells a file's format by its content.

use super::json::Node;
use super::text::{content_lines, decode, number, whole};
use crate::error::Result;
use serde::Serialize;

const EDITABLE_BYTES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum FileKind {
    Empty,
    Cassandra,
    Pomdpx,
    JsonModel,
    Alpha,
    Graph,
    Sarsop,
    Planes,
    JsonPolicy,
}

/// What a file holds, for a page that takes models and policies in one place.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FileInspection {
    kind: FileKind,
    /// The text, in whatever encoding it came, unless it is too long to edit.
    text: Option<String>,
}

/// Tells a file's format, and decodes it.
pub fn inspect_file(bytes: &[u8]) -> Result<FileInspection> {
    let text = decode(bytes)?;
    Ok(FileInspection {
        kind: kind_of(&text),
        text: (text.len() <= EDITABLE_BYTES).then(|| text.into_owned()),
    })
}

/// A file of no other kind is taken for a `.pomdp` file, whose reader then says what is wrong.
pub fn kind_of(text: &str) -> FileKind {
    let Some((_, first)) = content_lines(text).next() else { return FileKind::Empty };
    match first.as_bytes()[0] {
        b'<' if text.contains("<Policy") && !text.contains("<pomdpx") => FileKind::Sarsop,
        b'<' => FileKind::Pomdpx,
        b'{' if text.contains("=>") && !text.contains("\"version\"") && !text.contains("\"kind\"") => {
            FileKind::Planes
        }
        b'{' | b'[' => {
            let fields = Node::parse(text).and_then(Node::fields);
            let has = |name| match &fields {
                Ok(fields) => fields.get(name).is_some(),
                Err(_) => text.contains(&format!("\"{name}\"")),
            };
            if !has("actions") && (has("kind") || has("policy")) {
                FileKind::JsonPolicy
            } else {
                FileKind::JsonModel
            }
        }
        _ if whole(first).is_some() => FileKind::Alpha,
        _ => solver_kind(text).unwrap_or(FileKind::Cassandra),
    }
}

/// Tells a `.pg` file from an `.alpha` file that names its actions, or has each on the line of its vector.
fn solver_kind(text: &str) -> Option<FileKind> {
    let mut lines = content_lines(text).map(|line| line.1.split_whitespace().collect::<Vec<_>>());
    let (first, numeric) = (lines.next()?, |words: &[&str]| words.iter().all(|word| number(word).is_some()));
    if first.iter().any(|word| word.contains(':')) {
        return None;
    }
    let is_value = |word: &str| number(word).is_some() && whole(word).is_none();
    if first.iter().take(2).all(|word| whole(word).is_some()) {
        let has_values = content_lines(text).any(|line| line.1.split_whitespace().any(is_value));
        return Some(if has_values { FileKind::Alpha } else { FileKind::Graph });
    }
    ((first.len() > 1 && numeric(&first[1..])) || numeric(&lines.next()?)).then_some(FileKind::Alpha)
}
