//! Tells a file's format by its content.

use super::json::Node;
use super::text::{content_lines, decode, whole};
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

/// What is none of the others is taken for a `.pomdp` file, whose reader then says what is wrong.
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
        _ if first.split_whitespace().take(2).all(|word| whole(word).is_some()) => FileKind::Graph,
        _ => FileKind::Cassandra,
    }
}
