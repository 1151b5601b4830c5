//! QMDP, point-based solving and the abstract MDP.

mod belief_mdp;
mod point_based;
mod qmdp;
mod solve;
mod value_iteration;

pub use belief_mdp::{BeliefMdp, BeliefValues, between_points, on_line};
pub use qmdp::default_target;
#[cfg(not(target_arch = "wasm32"))]
pub use solve::solve;
pub use solve::{Solution, SolveMethod, SolveRequest, solve_with_clock};
