//! Off-policy estimators, one file for each, and what they share.

mod bellman;
mod doubly_robust;
mod evaluate;
mod fdvf;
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

pub use bellman::{BellmanOptions, Features};
pub use evaluate::*;
pub use fdvf::FdvfOptions;
pub use list::Estimator;
pub use method::{EstimatorDetails, Fit};
pub use replay::Replay;
