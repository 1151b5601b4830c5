//! Intervals drawn on a shared axis. Each row is an SVG of its own, so that its label can wrap as ordinary text.

use super::blocks::{Intervals, Row};
use super::digits::Digits;
use crate::quantity::Quantity;

/// The room at each end of the axis, in percent.
const MARGIN: f64 = 8.0;
/// Between ticks.
const MOST_GAPS: f64 = 5.0;

pub struct Axis {
    low: f64,
    high: f64,
    reference: Option<f64>,
}

impl Axis {
    pub fn new(intervals: &Intervals) -> Self {
        let marks = |row: &Row| row.interval.into_iter().flatten().chain(row.value.map(Quantity::to_f64));
        let all = intervals.rows.iter().flat_map(marks).chain(intervals.reference).filter(|x| x.is_finite());
        let [low, high] = all.fold([f64::NAN; 2], |[low, high], x| [low.min(x), high.max(x)]);
        Self { low, high, reference: intervals.reference }
    }

    /// In percent of the width. None for what no axis can show.
    fn position(&self, value: f64) -> Option<f64> {
        let share = if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        (value.is_finite() && share.is_finite()).then_some(MARGIN + (100.0 - 2.0 * MARGIN) * share)
    }

    pub fn row(&self, row: &Row) -> String {
        let reference = self
            .reference
            .and_then(|at| self.position(at))
            .map(|x| format!(r#"<line class="reference" x1="{x:.1}%" x2="{x:.1}%" y1="0" y2="100%"/>"#));
        let bar = row.interval.and_then(|[low, high]| self.position(low).zip(self.position(high)));
        let bar = bar.map(|(from, to)| format!(r#"<line x1="{from:.1}%" x2="{to:.1}%" y1="50%" y2="50%"/>"#));
        let hollow = if row.interval.is_some() { "" } else { r#" class="hollow""# };
        let dot = row.value.and_then(|value| self.position(value.to_f64()));
        let dot = dot.map(|x| format!(r#"<circle{hollow} cx="{x:.1}%" cy="50%" r="3.5"/>"#));
        svg([reference, bar, dot].into_iter().flatten())
    }

    /// Round numbers along the axis.
    pub fn ticks(&self) -> String {
        let least = (self.high - self.low) / MOST_GAPS;
        let power = libm::pow(10.0, libm::floor(libm::log10(least)));
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
        let Some(step) = steps.into_iter().find(|&step| step >= least && step > 0.0) else {
            return String::new();
        };
        let (first, digits) = (libm::ceil(self.low / step), Digits::for_step(step));
        let values = (0..=MOST_GAPS as u8).map(|index| (first + f64::from(index)) * step);
        svg(values.filter(|&value| value <= self.high).filter_map(|value| {
            let (x, label) = (self.position(value)?, digits.number(value));
            Some(format!(r#"<line class="tick" x1="{x:.1}%" x2="{x:.1}%" y1="0" y2="4"/><text x="{x:.1}%" y="15">{label}</text>"#))
        }))
    }
}

/// The table beside it holds the same numbers, so a screen reader can skip it.
fn svg(marks: impl Iterator<Item = String>) -> String {
    format!(r#"<svg width="100%" height="18" aria-hidden="true">{}</svg>"#, marks.collect::<String>())
}
