//! Occupancy ratios, covering numbers and forgetting.

mod comparison;
mod counts;
mod exact;
mod examples;
mod fdvf;
mod forgetting;
mod method;
mod occupancy;
mod paths;
mod request;
mod sampled;
mod tally;

pub use comparison::{Comparison, CoverageCoefficients, FdvfRatio};
pub use counts::{CoveringNumber, Net, cover_size, cover_within, history_counts};
pub use examples::{
    CoveringRequest, CoveringRow, ForgettingRequest, ForgettingRow, covering_numbers, forgetting,
};
pub use fdvf::{beliefs_are_one_hot, fdvf_ratio_of};
pub use forgetting::{Forgetting, policy_diameter};
pub use request::{Coverage, CoverageRequest, coverage};
