//! Runs the core without the GIL. beliefcover/_calls.py gives each call a thread, and stands for the one that made it.

use crate::convert::raised;
use beliefcover::internal::{abandon_when, is_abandoned};
use beliefcover::{Progress, Result};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub type Callback = Option<Py<PyAny>>;

/// Says that a caller has left. The core reads it without the GIL.
#[pyclass(frozen, module = "beliefcover._core")]
pub struct Departure(Arc<AtomicBool>);

#[pymethods]
impl Departure {
    #[new]
    fn new() -> Self {
        Self(Arc::default())
    }

    /// Has this thread's work end with it.
    fn watch(&self) {
        abandon_when(self.0.clone());
    }

    fn announce(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The `Caller` that waits for this thread.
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
    let callback = &callback.map(|callback| caller(py).map(|caller| (caller, callback))).transpose()?;
    run_quietly(py, || {
        let reported = Cell::new(-1.0);
        let listener = |fraction: f64| {
            if let Some((caller, callback)) = callback
                && (fraction >= reported.get() + 0.01 || (fraction == 1.0 && reported.get() < 1.0))
            {
                reported.set(fraction);
                // This fails only when the caller has left.
                Python::try_attach(|py| drop(caller.call_method1(py, "ask", (callback, fraction))));
            }
            if is_abandoned() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        work(Progress::cancellable(&listener))
    })
}

/// For a call that reports no progress.
pub fn run_quietly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(raised)
}

#[pyfunction]
pub fn set_threads(threads: usize) {
    beliefcover::set_threads(threads);
}
