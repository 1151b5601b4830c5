//! The boundary with JavaScript. It converts values and calls the core, and computes nothing itself.

mod beliefs;
mod columns;
mod convert;
mod episodes;
mod evaluation;
mod files;
mod handles;
mod host;
mod logs;
mod page;

pub use host::solve;

/// The functions that JavaScript calls, for tests/wasm/exports.rs.
pub mod exports {
    pub use super::{beliefs::*, episodes::*, evaluation::*, files::*, logs::*, page::*};
}
