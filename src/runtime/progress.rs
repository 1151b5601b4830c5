//! How long calls report their progress.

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
