//! Decides when the solver stops. Nothing else depends on the clock, so giving a timed run's work as a budget repeats it.

use crate::error::Error;
use crate::runtime::Progress;

/// The work between two readings of the clock.
const READING_WORK: f64 = 20_000.0;

pub struct Meter<'a> {
    pub work: f64,
    pub stopped: bool,
    pub cancelled: Option<Error>,
    budget: f64,
    seconds: f64,
    /// The seconds since the solver began.
    elapsed: &'a dyn Fn() -> f64,
    next_reading: f64,
    progress: Progress<'a>,
}

impl<'a> Meter<'a> {
    pub fn new(budget: f64, seconds: f64, elapsed: &'a dyn Fn() -> f64, progress: Progress<'a>) -> Self {
        Self {
            work: 0.0,
            stopped: false,
            cancelled: None,
            budget,
            seconds,
            elapsed,
            next_reading: 0.0,
            progress,
        }
    }

    /// Records work, and returns whether to continue.
    pub fn spend(&mut self, work: usize) -> bool {
        if self.stopped {
            return false;
        }
        self.work += work as f64 + 1.0;
        self.stopped = self.work >= self.budget;
        if self.work >= self.next_reading {
            self.next_reading = self.work + READING_WORK;
            let used = (self.elapsed)() / self.seconds;
            self.cancelled = self.progress.report(used.max(self.work / self.budget)).err();
            self.stopped |= used >= 1.0 || self.cancelled.is_some();
        }
        !self.stopped
    }
}
