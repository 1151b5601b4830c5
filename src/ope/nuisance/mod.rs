//! What is fitted on the way to an estimate: propensities, censoring, a summary of the history, and Q.
//!
//! Each is a value that is fitted once, and then passed on.

pub mod balance;
pub mod censoring;
pub mod cross_fit;
pub mod linear_q;
pub mod memory;
pub mod propensities;
pub mod stepwise_q;
pub mod summary;
pub mod targeting;
