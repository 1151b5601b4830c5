//! Estimators against the truth, on simulated logs. The figures and Python's `benchmark` share out the runs in their own
//! ways, and both are made of these parts, so they give the same numbers.

mod accuracy;
mod run;

pub use accuracy::{ROUNDING, accuracy, root_mean_square};
pub use run::{EstimateRequest, LogRequest, benchmark_estimate, benchmark_log, unless_unavailable};
