//! Sampling error: the bootstrap, and the intervals that are made from it.

pub mod bootstrap;
pub mod interval;
