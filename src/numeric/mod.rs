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

/// Each pair of different indices below `count`, the larger first.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|larger| (0..larger).map(move |smaller| (larger, smaller)))
}
