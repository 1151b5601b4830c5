//! Tests through the public API. They share one binary, because linking is most of a test's cost.

#![cfg(not(target_arch = "wasm32"))]

mod support;
mod values;
