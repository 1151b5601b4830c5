//! Numbers with wide exponents, seeded randomness, summaries, dense vectors, and numbers as they are written in a sentence.

pub mod normal;
mod random;
mod scaled;
mod summary;
pub mod vector;
pub mod words;

pub use random::{DEFAULT_SEED, Rng};
pub use scaled::Scaled;
pub use summary::{Sample, effective_count, standard_score};
