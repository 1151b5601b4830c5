//! Models in and out, in whichever format.

use super::text::decode;
use super::{FileKind, Written, cassandra, json, kind_of, pomdpx};
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::model::Model;
use serde::Deserialize;

/// Reads a `.pomdp`, MDP, POMDPX or JSON model. The format is told by the content.
///
/// ```
/// let text = "discount: 0.9  states: dry wet  actions: wait  observations: sun rain
///             T: wait identity  O: wait 0.8 0.2 0.3 0.7  R: wait : dry : * : * 1";
/// assert_eq!(beliefcover::read_model(text)?.states(), ["dry", "wet"]);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn read_model(source: impl AsRef<[u8]>) -> Result<Model> {
    let text = decode(source.as_ref())?;
    match kind_of(&text) {
        FileKind::Empty => {
            Err(Error::new(ErrorCode::Syntax, "The file is empty. Give a .pomdp, POMDPX or JSON model."))
        }
        FileKind::Cassandra => cassandra::read(&text),
        FileKind::Pomdpx => pomdpx::read(&text),
        FileKind::JsonModel => json::read(&text),
        _ => Err(Error::model("This is a policy, not a model. Give the model first, and then its policy.")),
    }
}

/// A format that models can be written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ModelFormat {
    /// The project's own, which loses nothing.
    #[default]
    Json,
    /// Cassandra's, which most solvers read.
    Pomdp,
}

/// How to write a model.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WriteModelRequest {
    /// The default is JSON.
    #[serde(default)]
    pub format: ModelFormat,
}

/// Writes a model, and says what the format could not hold.
pub fn write_model(model: &Model, request: &WriteModelRequest) -> Result<Written> {
    // Rows that share storage in memory are spelled out in a file.
    let tables = (0..model.actions().len() as u32)
        .flat_map(|action| [model.transition(action), model.emission(action)]);
    limits::WRITTEN_ENTRIES.check(tables.flat_map(|table| table.iter()).map(|row| row.len() as u64).sum())?;
    Ok(match request.format {
        ModelFormat::Json => Written::new(json::write(model), Vec::new()),
        ModelFormat::Pomdp => cassandra::write(model),
    })
}
