//! Whether a log can answer, and how far an estimate can be trusted. No check asks which estimator it is judging.

mod check;
mod estimate;
mod input;
mod log;
mod positivity;
mod propensities;
mod sample_size;
mod unlogged;

pub use check::{Check, CheckCode, Level, Threshold, Verdict};
pub use estimate::{Judged, judge};
pub use log::{Diagnostics, LogChecks, StepWeights};
pub use positivity::{PropensityHistogram, PropensityHistograms};
pub use unlogged::{Unlogged, UnloggedPlace};
