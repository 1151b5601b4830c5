//! Sampling error. An estimate is a value with a score for each independent unit, and intervals and contrasts are made
//! from those, whatever estimator gave them.

mod contrasts;
mod difference;
mod scores;

pub use contrasts::critical_value;
pub use difference::{Difference, Direction};
pub use scores::{Guarded, Scores, effective_units, extremes};
