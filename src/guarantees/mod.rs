//! The paper's constants and bounds.

mod abstraction;
mod bound;
mod double_sampling;
mod fdvf;
mod line;
#[cfg(test)]
mod tests;

pub use abstraction::Smoothness;
pub use bound::{BoundTerms, Condition, best, samples_needed};
pub use double_sampling::DoubleSamplingBound;
pub use fdvf::{FdvfBound, Pipeline};
pub use line::{Binned, LineValues, largest_gap};
