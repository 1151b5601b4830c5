//! How long calls account for their work and report on it.

use crate::error::{Result, in_range};
use crate::memory::MOST_KEPT_WORK;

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

    /// The same, for a pass that keeps all it finds.
    pub fn keeping(self) -> Self {
        Self::new(self.left().min(MOST_KEPT_WORK))
    }

    /// Records work, and tells whether it was affordable.
    pub fn spend(&mut self, work: usize) -> bool {
        self.left -= work as f64;
        self.left >= 0.0
    }
}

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
    listener: Option<&'a dyn Fn(f64)>,
    start: f64,
    span: f64,
}

impl<'a> Progress<'a> {
    /// Reports to nobody.
    pub fn none() -> Self {
        Self { listener: None, start: 0.0, span: 1.0 }
    }

    /// Calls `listener` with fractions from 0 to 1.
    pub fn to(listener: &'a dyn Fn(f64)) -> Self {
        Self { listener: Some(listener), ..Self::none() }
    }

    pub(crate) fn report(self, fraction: f64) {
        if let Some(listener) = self.listener {
            listener(self.start + self.span * fraction.clamp(0.0, 1.0));
        }
    }

    /// Reports item `index` of `count`, at most a few dozen times in a loop.
    #[inline]
    pub(crate) fn tick(self, index: usize, count: usize) {
        if self.listener.is_some() && index.is_multiple_of(count / 32 + 1) {
            self.report(index as f64 / count.max(1) as f64);
        }
    }

    /// The stretch `from..to` of this work, for a step that counts from 0 to 1 itself.
    pub(crate) fn part(self, from: f64, to: f64) -> Self {
        Self { start: self.start + self.span * from, span: self.span * (to - from), ..self }
    }
}
