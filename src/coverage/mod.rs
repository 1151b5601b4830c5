//! Occupancy ratios, covering numbers and forgetting.

mod comparison;
mod counts;
mod exact;
mod fdvf;
mod forgetting;
mod method;
mod occupancy;
mod paths;
mod request;
mod sampled;

pub use comparison::{Comparison, FdvfRatio, Ratios};
pub use counts::{Net, cover_size, cover_within, history_counts};
pub use fdvf::beliefs_are_one_hot;
pub use forgetting::{Forgetting, policy_diameter};
pub use request::{Coverage, CoverageRequest, coverage};
