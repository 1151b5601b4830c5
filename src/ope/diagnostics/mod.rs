//! Whether a log can answer, how far each estimate can be trusted, and what would help.
//!
//! The calibration study in `docs/verdicts.md` tests the thresholds against true values.

mod advice;
mod assumptions;
mod check;
mod difference;
mod estimate;
mod headline;
mod hidden_states;
mod input_checks;
mod ladder;
mod long_episodes;
mod overlap;
mod pareto;
mod positivity;
mod propensity_checks;
mod reliability;
mod reward_checks;
mod specification;
mod unlogged;
mod weight_checks;
mod weight_summary;

pub use advice::{Advice, Remedy, advise};
pub use assumptions::assumptions;
pub use check::{Check, CheckCode, Level, Threshold, Verdict};
pub use estimate::{Answer, Difference, Direction, Estimate};
pub use headline::{Headline, bias_signs, headline};
pub use hidden_states::{BeliefBall, BeliefCover, EpisodeBeliefs, HiddenStates};
pub use ladder::{Rung, ladder};
pub use long_episodes::{ImmediateEffect, PerStep};
pub use overlap::Overlap;
pub use positivity::{PropensityHistogram, PropensityHistograms};
pub use reliability::Runner;
pub use unlogged::{Unlogged, UnloggedPlace};
pub use weight_summary::{Diagnostics, HeaviestEpisode, StepWeights};
