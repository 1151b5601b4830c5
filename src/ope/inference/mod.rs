//! Sampling error. An estimate is a value with a score for each independent unit, and intervals and contrasts are made
//! from those, whatever estimator gave them.

pub mod contrasts;
pub mod difference;
pub mod scores;
