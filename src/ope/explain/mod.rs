//! What goes with an answer: advice, assumptions, the ladder, hidden states and sensitivity. Nothing here changes one.

mod advice;
mod assumptions;
mod confounding;
mod hidden_states;
mod ladder;
mod long_episodes;
pub mod warnings;

pub use advice::{Advice, Remedy, advise};
pub use assumptions::assumptions;
pub use confounding::{Benchmark, BiasBound, Confounding};
pub use hidden_states::{BeliefBall, BeliefCover, EpisodeBeliefs, HiddenStates};
pub use ladder::Rung;
pub use long_episodes::{ImmediateEffect, PerStep};
