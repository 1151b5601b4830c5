//! Tests through the public API. They share one binary, because linking is most of a test's cost.

#![cfg(not(target_arch = "wasm32"))]

mod beliefs;
mod captions;
mod checks;
mod coverage;
mod damaged_files;
mod estimators;
mod experiments;
mod figures;
mod fitting;
mod guarantees;
mod invariance;
mod kernels;
mod known_logs;
mod layout;
mod log_cases;
mod logs;
mod model_files;
mod phase_map;
mod policy_files;
mod properties;
mod reference;
mod solving;
mod support;
mod surface;
mod values;
mod verdicts;
mod workbench;
