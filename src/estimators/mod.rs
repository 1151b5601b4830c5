//! Off-policy estimators, one file for each, and what they share.

mod doubly_robust;
mod evaluate;
mod fqe;
mod importance;
mod keys;
mod list;
mod marginalized;
mod method;
mod replay;
mod target;
mod vocabulary;
mod weights;

pub use evaluate::*;
pub use list::Estimator;
pub use method::{EstimatorDetails, Fit};
pub use replay::Replay;
