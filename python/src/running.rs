//! Runs the core without the GIL. beliefcover/_calls.py gives each call a thread, and stands for the one that made it.

use crate::convert::raised;
use beliefcover::{Progress, Result};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// Taking the GIL from a busy thread can take 5 ms, so whether the caller has left is asked no more often than this.
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

pub type Callback = Option<Py<PyAny>>;

/// The `Caller` that waits for this thread, or Python's None.
pub fn caller(py: Python) -> PyResult<Py<PyAny>> {
    static CALLER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(CALLER.import(py, "beliefcover._calls", "CALLER")?.call_method0(pyo3::intern!(py, "get"))?.unbind())
}

/// The caller calls `callback` at each further percent. Once it has left, the work is cancelled.
pub fn run<T: Send>(
    py: Python,
    callback: Callback,
    work: impl FnOnce(Progress) -> Result<T> + Send,
) -> PyResult<T> {
    let (callback, caller) = (callback.as_ref(), &caller(py)?);
    let result = py.detach(|| {
        let (checked, reported) = (Cell::new(Instant::now()), Cell::new(-1.0));
        let listener = |fraction: f64| {
            let advanced = fraction >= reported.get() + 0.01 || (fraction == 1.0 && reported.get() < 1.0);
            let callback = callback.filter(|_| advanced);
            if callback.is_none() && checked.get().elapsed() < BETWEEN_CHECKS {
                return ControlFlow::Continue(());
            }
            let has_left = Python::try_attach(|py| match callback {
                Some(callback) => {
                    reported.set(fraction);
                    caller.call_method1(py, "ask", (callback, fraction)).is_err()
                }
                None => caller.getattr(py, "has_left").and_then(|left| left.is_truthy(py)).unwrap_or(false),
            });
            checked.set(Instant::now());
            if has_left == Some(false) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        work(Progress::cancellable(&listener))
    });
    result.map_err(raised)
}

/// For a call that reports no progress.
pub fn run_quietly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(raised)
}
