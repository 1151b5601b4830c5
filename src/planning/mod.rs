//! True values, QMDP, and the ways of pushing a policy's law forward.

mod automaton;
mod chain;
mod flow;
mod grid;
mod qmdp;
mod value;

pub use automaton::Automaton;
pub use flow::{Flow, Mass};
pub use grid::Grid;
pub use qmdp::{default_target, qmdp};
pub use value::{FINITE_MEMORY_ALLOWANCE, ValueRequest, value};
