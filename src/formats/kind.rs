//! Tells a file's format by its content.

use super::json::Node;
use super::text::{content_lines, whole};

#[derive(Clone, Copy, Debug, PartialEq)]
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

impl FileKind {
    pub fn is_policy(self) -> bool {
        !matches!(self, Self::Empty | Self::Cassandra | Self::Pomdpx | Self::JsonModel)
    }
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
