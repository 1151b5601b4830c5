//! Sampling error: the bootstrap.

pub mod bootstrap;
