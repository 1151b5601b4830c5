//! The default estimator: doubly robust scores, with the weights pooled over a summary of the history.
//!
//! λ = 1 keeps each episode's own product of ratios, and assumes nothing about memory. λ = 0 pools fully (Kallus and
//! Uehara, 2020). The lowest rungs use no ratio at all, and are linear FQE.

mod answer;
mod ladder;
mod remainder;
mod shrinkage;
mod sweep;

pub use answer::{Answer, behavior_value};
pub use ladder::Ladder;
pub use sweep::Rung;
