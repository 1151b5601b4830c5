//! The paper's constants and bounds, a certificate of our own, and their values on a given model.

mod abstraction;
mod analyse;
mod analysis;
mod bound;
mod certificate;
mod covers;
mod double_sampling;
mod fdvf;
mod kernels;
mod line;
mod line_occupancy;
mod on_covers;
mod on_windows;
mod policies;
mod request;
mod setup;
#[cfg(test)]
mod tests;

pub use abstraction::Smoothness;
pub use analysis::{Analysis, Constant, Guarantee, Norm, best_guarantee};
pub use bound::{Condition, samples_needed};
pub use covers::Covers;
pub use double_sampling::DoubleSamplingBound;
pub use line::{Binned, LineValues, largest_gap};
pub use policies::Stability;
pub use request::{Guarantees, GuaranteesRequest, guarantees};
pub use setup::{Conventions, Setup, Theorem};
