//! QMDP, point-based solving and the abstract MDP.

mod belief_mdp;
mod point_based;
mod qmdp;
mod relax;
mod solve;

pub use belief_mdp::{BeliefMdp, BeliefValues, between_points, on_line};
pub use qmdp::default_target;
pub use solve::{Solution, SolveMethod, SolveRequest, solve};
