//! The native part of the Python package. It converts values and calls the core, and computes nothing itself.
//!
//! Requests and results cross as plain data, so a new field needs no change here.

#![forbid(unsafe_code)]

mod beliefs;
mod convert;
mod evaluation;
mod log;
mod model;
mod policy;
mod research;
mod running;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::beliefs::{cover, logged_beliefs, reachable_beliefs, update_belief};
    #[pymodule_export]
    use crate::evaluation::{compare, evaluate, fit_model, report};
    #[pymodule_export]
    use crate::log::{
        Log, check_size, columns_worth_reading, log_from_columns, read_log, split_log, write_log,
    };
    #[pymodule_export]
    use crate::model::{
        Model, coverage, covering_numbers, forgetting, guarantees, preset, read_model, read_policy, simulate,
        solve, value, write_model, write_policy,
    };
    #[pymodule_export]
    use crate::research::{accuracy, action_probabilities, benchmark_estimate, benchmark_log, q_values};
    #[pymodule_export]
    use crate::running::{Departure, set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
