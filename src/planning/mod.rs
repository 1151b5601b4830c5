//! True values and the ways of pushing a policy's law forward; QMDP, point-based solving and the abstract MDP.

mod automaton;
mod belief_mdp;
mod chain;
mod controller;
mod flow;
mod grid;
mod point_based;
mod qmdp;
mod relax;
mod solve;
mod value;

pub use automaton::Automaton;
pub use belief_mdp::{BeliefMdp, BeliefValues, between_points, on_line};
pub use controller::node_values;
pub use flow::{Flow, Mass};
pub use grid::Grid;
pub use qmdp::default_target;
pub use solve::{Solution, SolveMethod, SolveRequest, solve};
pub use value::{FINITE_MEMORY_ALLOWANCE, ValueRequest, value};
