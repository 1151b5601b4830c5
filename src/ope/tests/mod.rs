//! The estimators alone, without the resamples that `evaluate` adds.

mod population;
mod samples;
