//! The estimators, one file each. To add one, implement `Definition` and `Method`, and name it in `list.rs`.

pub mod bellman;
pub mod definition;
pub mod doubly_robust;
pub mod fdvf;
pub mod fqe;
pub mod list;
pub mod marginalized;
pub mod method;
pub mod outcome;
pub mod per_decision;
pub mod pooled;
pub mod rows;
mod signed_sum;
pub mod trajectory;
pub mod windowed;
