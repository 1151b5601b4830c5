//! How long calls report their progress, and are cancelled.

use crate::error::{Error, ErrorCode, Result};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

/// Where a long call reports the fraction of its work that is done.
///
/// ```
/// # use beliefcover::Progress;
/// let print = |done: f64| eprintln!("{:.0}%", 100.0 * done);
/// let loud = Progress::to(&print);
/// let quiet = Progress::none();
/// ```
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    listener: Option<Listener<'a>>,
    start: f64,
    span: f64,
}

#[derive(Clone, Copy)]
enum Listener<'a> {
    Passive(&'a dyn Fn(f64)),
    Cancelling(&'a dyn Fn(f64) -> ControlFlow<()>),
    /// On another thread than the caller's, which sets this to cancel.
    #[cfg_attr(target_arch = "wasm32", expect(dead_code))]
    Flag(&'a AtomicBool),
}

impl<'a> Progress<'a> {
    /// Reports to nobody.
    pub fn none() -> Self {
        Self { listener: None, start: 0.0, span: 1.0 }
    }

    /// Calls `listener` with fractions from 0 to 1.
    pub fn to(listener: &'a dyn Fn(f64)) -> Self {
        Self { listener: Some(Listener::Passive(listener)), ..Self::none() }
    }

    /// Calls `listener` with fractions from 0 to 1. When it breaks, the call ends with [`ErrorCode::Cancelled`].
    ///
    /// ```
    /// use beliefcover::{ErrorCode, PresetRequest, Progress, SimulateRequest, preset, simulate};
    /// use std::ops::ControlFlow;
    ///
    /// let wear = preset(&PresetRequest::Wear {})?;
    /// let stop = |done: f64| if done > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    /// let run = simulate(&wear.model, &SimulateRequest::new(wear.behavior, 100, 20), Progress::cancellable(&stop));
    /// assert_eq!(run.unwrap_err().code, ErrorCode::Cancelled);
    /// # Ok::<(), beliefcover::Error>(())
    /// ```
    pub fn cancellable(listener: &'a dyn Fn(f64) -> ControlFlow<()>) -> Self {
        Self { listener: Some(Listener::Cancelling(listener)), ..Self::none() }
    }

    /// Fails if the listener cancels the call.
    pub(crate) fn report(self, fraction: f64) -> Result<()> {
        let done = self.start + self.span * fraction.clamp(0.0, 1.0);
        let is_cancelled = match self.listener {
            Some(Listener::Passive(listener)) => {
                listener(done);
                false
            }
            Some(Listener::Cancelling(listener)) => listener(done).is_break(),
            Some(Listener::Flag(flag)) => flag.load(Ordering::Relaxed),
            None => false,
        };
        if is_cancelled { Err(Error::new(ErrorCode::Cancelled, "The call was cancelled.")) } else { Ok(()) }
    }

    /// Reports item `index` of `count`, at most a few dozen times in a loop.
    #[inline]
    pub(crate) fn tick(self, index: usize, count: usize) -> Result<()> {
        if self.listener.is_some() && index.is_multiple_of(count / 32 + 1) {
            self.report(index as f64 / count.max(1) as f64)?;
        }
        Ok(())
    }

    /// Part `index` of `count` equal parts of this work.
    pub(crate) fn share(self, index: usize, count: usize) -> Self {
        self.part(index as f64 / count as f64, (index + 1) as f64 / count as f64)
    }

    /// The range `from..to` of this work, for a step that counts from 0 to 1 itself.
    pub(crate) fn part(self, from: f64, to: f64) -> Self {
        Self { start: self.start + self.span * from, span: self.span * (to - from), ..self }
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl<'a> Progress<'a> {
    pub(super) fn watching(flag: &'a AtomicBool) -> Self {
        Self { listener: Some(Listener::Flag(flag)), ..Self::none() }
    }

    pub(super) fn flag(self) -> Option<&'a AtomicBool> {
        if let Some(Listener::Flag(flag)) = self.listener { Some(flag) } else { None }
    }

    /// Whether it calls a function of the caller's.
    pub(super) fn is_heard(self) -> bool {
        self.listener.is_some() && self.flag().is_none()
    }
}
