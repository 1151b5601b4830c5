//! What every call needs as it runs: its request, a budget, progress reports and memory.

mod budget;
mod memory;
mod progress;
pub mod request;

pub use budget::Budget;
pub use memory::{MOST_CELLS, MOST_KEPT_WORK, MOST_WORDS, make_room, reserved};
pub use progress::Progress;

/// False in the smaller core of embedded figures. Code behind a test of it is left out of their download.
pub const WHOLE_CORE: bool = !cfg!(feature = "internal-figures-only");
