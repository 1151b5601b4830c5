//! Tests through the public API. They share one binary, because linking is most of a test's cost.

#![cfg(not(target_arch = "wasm32"))]

mod beliefs;
mod coverage;
mod figures;
mod properties;
mod reference;
mod support;
mod values;
