//! Sampling error: the bootstrap, and the intervals and contrasts that are made from it.

pub mod bootstrap;
pub mod contrasts;
pub mod interval;
