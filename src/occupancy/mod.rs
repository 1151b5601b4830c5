//! Occupancy propagation, which pushes a policy's distribution forward. It gives true values, and the true error of importance sampling.

mod automaton;
mod chain;
mod controller;
mod grid;
mod importance_error;
mod propagation;
mod q_values;
mod value;

pub use automaton::Automaton;
pub use controller::{implied_rewards, node_values};
pub use grid::Grid;
pub use importance_error::ImportanceError;
pub use propagation::{Mass, Propagation};
pub use q_values::q_values;
pub use value::{FINITE_MEMORY_ALLOWANCE, ValueRequest, value};
