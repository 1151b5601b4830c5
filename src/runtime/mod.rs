//! What every call needs as it runs: its request, a budget, progress reports and memory.

mod budget;
mod memory;
mod progress;
pub mod request;

pub use budget::Budget;
pub use memory::{MOST_CELLS, MOST_KEPT_WORK, MOST_WORDS, make_room, reserved};
pub use progress::Progress;
