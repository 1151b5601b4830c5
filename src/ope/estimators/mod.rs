//! The estimators. To add one, implement `Method`, name it in `list.rs`, and describe it in `definition.rs`.

mod bellman;
mod definition;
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

pub use bellman::{BellmanOptions, Features};
pub use fdvf::FdvfOptions;
pub use list::Estimator;
pub use method::{EstimatorDetails, Fit};
pub use outcome::Outcome;
pub use rows::Rows;
