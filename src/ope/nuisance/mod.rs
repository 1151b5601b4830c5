//! What is fitted on the way to an estimate: propensities, censoring, a summary of the history, and Q.
//!
//! Each is a value that is fitted once, and then passed on.

mod balance;
mod censoring;
mod cross_fit;
mod linear_q;
mod memory;
mod propensities;
mod stepwise_q;
mod summary;
mod targeting;

pub use balance::balance;
pub use censoring::censoring_weights;
pub use cross_fit::CrossFit;
pub use linear_q::LinearQ;
pub use memory::{Memories, MemoryLevel};
pub use propensities::{estimated_behavior, logged_behavior};
pub use stepwise_q::{StepwiseQ, given_q};
pub use summary::{ACTIONS_REMEMBERED, SHORT_EPISODES, Summary};
pub use targeting::Targeting;
