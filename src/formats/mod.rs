//! Readers and writers of files. A format is told by its content, never by a name.

mod axis;
mod cassandra;
mod distributions;
mod foreign;
mod json;
mod kind;
mod log;
mod model;
mod policy;
mod pomdpx;
mod rewards;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod text;
mod xml;

pub use kind::{FileInspection, inspect_file};
use kind::{FileKind, kind_of};
pub use log::{LogPreview, preview_log, read_log, read_log_with_rows, write_log};
#[cfg(target_arch = "wasm32")]
pub use log::{preview_table, read_log_from};
pub use model::{ModelFormat, WriteModelRequest, read_model, write_model};
pub use policy::{PolicyFormat, WritePolicyRequest, read_policy, write_policy};

/// The text of a file, and what its format could not hold.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Written {
    /// The file's content.
    pub text: String,
    /// Each loss, in a sentence.
    pub warnings: Vec<String>,
    /// For a log with roles that are never guessed, such as covariates: the options with which it reads back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<crate::log::LogOptions>,
}

impl Written {
    fn new(text: String, warnings: Vec<String>) -> Self {
        Self { text, warnings, options: None }
    }
}
