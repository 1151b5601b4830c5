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
        self.left >= 0.0
    }
}
