//! The paper's constants and bounds.

mod abstraction;
mod bound;
mod double_sampling;
mod fdvf;

pub use abstraction::Smoothness;
pub use bound::{BoundTerms, Condition, MetaTheorem, best, samples_needed};
pub use double_sampling::DoubleSamplingBound;
pub use fdvf::{FdvfBound, Pipeline};
