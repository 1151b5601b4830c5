//! Whether a log can answer, how far each estimate can be trusted, and what would help.
//!
//! The calibration study in `docs/verdicts.md` tests the thresholds against true values.

mod advice;
mod assumptions;
mod check;
mod estimate;
mod headline;
mod input_checks;
mod overlap;
mod pareto;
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
pub use estimate::Estimate;
pub use headline::{Difference, Direction, Headline, headline};
pub use overlap::Overlap;
pub use reliability::Runner;
pub use unlogged::{Unlogged, UnloggedPlace};
pub use weight_summary::{Diagnostics, HeaviestEpisode, StepWeights};
