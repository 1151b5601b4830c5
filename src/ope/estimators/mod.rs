//! The estimators, one file each. To add one, implement `Definition` and `Method`, and name it in `list.rs`.

mod bellman;
mod definition;
mod doubly_robust;
mod fdvf;
mod fqe;
mod list;
mod marginalized;
mod method;
mod outcome;
mod per_decision;
pub mod pooled;
mod rows;
mod signed_sum;
mod trajectory;
mod windowed;

pub use bellman::{BellmanOptions, Features};
pub use definition::Definition;
pub use fdvf::FdvfOptions;
pub use list::Estimator;
pub use method::{EstimatorDetails, Fit};
pub use outcome::Outcome;
pub use rows::Rows;
