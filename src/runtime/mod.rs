//! What every call needs as it runs: its request, a budget, progress reports, memory and threads.

mod budget;
mod memory;
mod progress;
pub mod request;
mod threads;

pub use budget::Budget;
#[cfg(feature = "internal-python")]
pub use budget::abandonment::{abandon_when, is_abandoned};
pub use memory::{MOST_CELLS, MOST_KEPT_WORK, MOST_WORDS, make_room, reserved};
pub use progress::Progress;
#[cfg(not(target_arch = "wasm32"))]
pub use threads::set_threads;
pub(crate) use threads::{each_in_parallel, in_parallel};
