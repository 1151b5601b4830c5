//! The estimators, one file each.

pub mod bellman;
pub mod doubly_robust;
pub mod fdvf;
pub mod fqe;
pub mod importance;
pub mod list;
pub mod marginalized;
pub mod method;
