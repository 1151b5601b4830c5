//! Logs as people save them: CSV, TSV and JSON Lines, one row for each step.
//!
//! Bytes pass through `encoding`, are split into records by `delimited` or `json_lines`, and are gathered by `table`
//! under the roles that `guess` gives the columns. `episodes` then puts the rows in order. No stage holds the file.

mod delimited;
mod encoding;
mod episodes;
mod guess;
mod json_lines;
mod labels;
mod layout;
mod number;
mod observations;
mod options;
mod reader;
mod record;
mod roles;
mod table;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod time;
mod write;

pub use options::{LogColumns, LogOptions, NumberOrColumn, ObservationColumn, ObservationColumns};
#[cfg(target_arch = "wasm32")]
pub use reader::read_log_from;
pub use reader::{LogPreview, preview_log, read_log};
pub use write::write_log;

use crate::error::{Error, ErrorCode};

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidLog, message)
}

fn syntax(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Syntax, message)
}
