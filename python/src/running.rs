//! Runs the core without the GIL, and lets Ctrl-C or a progress callback stop it.

use crate::convert::raised;
use beliefcover::{Progress, Result};
use pyo3::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// Taking the GIL from a busy thread can take 5 ms, so signals are looked for no more often than this.
const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

thread_local! {
    /// What a policy's function raised. The core's error can't hold it.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Has the call that is running raise this, when it ends.
pub fn keep_raised(raised: PyErr) {
    RAISED.set(Some(raised));
}

pub type Callback = Option<Py<PyAny>>;

/// `callback` is called at each further percent. Whatever it or a signal's handler raises stops the work, and is raised again.
pub fn run<T: Send>(
    py: Python,
    callback: Callback,
    work: impl FnOnce(Progress) -> Result<T> + Send,
) -> PyResult<T> {
    let callback = callback.as_ref();
    py.detach(|| {
        let (checked, reported, stopped) = (Cell::new(Instant::now()), Cell::new(-1.0), Cell::new(None));
        let listener = |fraction: f64| {
            let advanced = fraction >= reported.get() + 0.01 || (fraction == 1.0 && reported.get() < 1.0);
            let callback = callback.filter(|_| advanced);
            if callback.is_none() && checked.get().elapsed() < BETWEEN_SIGNAL_CHECKS {
                return ControlFlow::Continue(());
            }
            let outcome = Python::attach(|py| {
                py.check_signals()?;
                if let Some(callback) = callback {
                    reported.set(fraction);
                    callback.call1(py, (fraction,))?;
                }
                Ok(())
            });
            checked.set(Instant::now());
            let Err(error) = outcome else { return ControlFlow::Continue(()) };
            stopped.set(Some(error));
            ControlFlow::Break(())
        };
        let result = work(Progress::cancellable(&listener));
        RAISED.take().or(stopped.take()).map_or_else(|| result.map_err(raised), Err)
    })
}

/// For a call that reports no progress.
pub fn run_quietly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(raised)
}
