//! Limits on the work that a long call may do.

use super::MOST_KEPT_WORK;
use crate::error::{Result, in_range};

/// Work allowed when a request names no budget: up to about half a second.
const DEFAULT_BUDGET: f64 = 4e7;

/// An allowance counted in table entries touched, not in time, so that results match on any machine.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    left: f64,
}

impl Budget {
    pub fn new(work: f64) -> Self {
        Self { left: work }
    }

    /// The budget that a request asks for, or the default.
    pub fn requested(work: Option<f64>) -> Result<Self> {
        Ok(Self::new(in_range("budget", work.unwrap_or(DEFAULT_BUDGET), 1.0, 1e12)?))
    }

    pub fn left(self) -> f64 {
        self.left.max(0.0)
    }

    /// A separate allowance of this fraction of what is left.
    pub fn share(self, fraction: f64) -> Self {
        Self::new(self.left() * fraction)
    }

    /// The same, capped for a pass whose memory grows with its work.
    pub fn keeping(self) -> Self {
        Self::new(self.left().min(MOST_KEPT_WORK))
    }

    /// Records work, and tells whether it was affordable.
    pub fn spend(&mut self, work: usize) -> bool {
        self.left -= work as f64;
        #[cfg(feature = "internal-python")]
        if abandonment::is_abandoned() {
            self.left = -1.0;
        }
        self.left >= 0.0
    }
}

/// A pass that reports no progress is held to a budget. So once nobody waits for a call, its budgets run out, and it ends.
#[cfg(feature = "internal-python")]
pub mod abandonment {
    use std::cell::RefCell;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    thread_local! {
        static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
    }

    /// This thread's work is abandoned from when `flag` is set. Its result must then be thrown away.
    pub fn abandon_when(flag: Arc<AtomicBool>) {
        FLAG.set(Some(flag));
    }

    /// Whether that has happened.
    #[inline]
    pub fn is_abandoned() -> bool {
        FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)))
    }
}
