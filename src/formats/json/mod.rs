//! The project's own model format, which holds any model whole.

mod node;
mod read;
mod write;

pub use node::Node;
pub use read::read;
pub use write::write;

const VERSION: u32 = 1;

/// The fields of a sparse entry that name its cell, in the order in which the dense table nests.
const INITIAL: [&str; 1] = ["state"];
const TRANSITION: [&str; 3] = ["action", "state", "next"];
const EMISSION: [&str; 3] = ["action", "next", "observation"];
const FIRST_EMISSION: [&str; 2] = ["state", "observation"];
/// A dense table of rewards nests by state and then action, unlike this.
const REWARD: [&str; 4] = ["action", "state", "next", "observation"];
