//! Decides when to stop. Only where it stops depends on the clock, so a timed run is repeated by its work.

use crate::error::Error;
use crate::runtime::Progress;

#[cfg(target_arch = "wasm32")]
fn stopwatch() -> impl Fn() -> f64 {
    let start = js_sys::Date::now();
    move || (js_sys::Date::now() - start) / 1000.0
}

#[cfg(not(target_arch = "wasm32"))]
fn stopwatch() -> impl Fn() -> f64 {
    let start = std::time::Instant::now();
    move || start.elapsed().as_secs_f64()
}

/// The clock is read once in this much work.
const READING_WORK: f64 = 20_000.0;

pub struct Meter<'a> {
    pub work: f64,
    pub stopped: bool,
    pub cancelled: Option<Error>,
    budget: f64,
    seconds: f64,
    elapsed: Box<dyn Fn() -> f64>,
    next_reading: f64,
    progress: Progress<'a>,
}

impl<'a> Meter<'a> {
    pub fn new(budget: f64, seconds: f64, progress: Progress<'a>) -> Self {
        let elapsed = Box::new(stopwatch());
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

    /// Records work, and tells whether to go on.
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
