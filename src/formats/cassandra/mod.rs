//! Cassandra's `.pomdp` format, and the MDP files that leave out its observations.

mod preamble;
mod tables;
mod tokens;
mod write;

pub use tables::read;
pub use write::write;
