//! The boundary with JavaScript. It converts values and calls the core, and computes nothing itself.

#[cfg(not(feature = "internal-figures-only"))]
mod beliefs;
#[cfg(not(feature = "internal-figures-only"))]
mod columns;
mod convert;
#[cfg(not(feature = "internal-figures-only"))]
mod episodes;
#[cfg(not(feature = "internal-figures-only"))]
mod evaluation;
mod figures;
#[cfg(not(feature = "internal-figures-only"))]
mod files;
mod handles;
mod host;
#[cfg(not(feature = "internal-figures-only"))]
mod logs;
#[cfg(not(feature = "internal-figures-only"))]
mod page;

pub use host::solve;

/// The functions that JavaScript calls, for tests/wasm/exports.rs.
pub mod exports {
    pub use super::figures::*;
    #[cfg(not(feature = "internal-figures-only"))]
    pub use super::{beliefs::*, episodes::*, evaluation::*, files::*, logs::*, page::*};
}
