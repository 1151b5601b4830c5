//! Intervals drawn on a shared axis. Each row is an SVG of its own, so that its label can wrap as ordinary text.

use super::blocks::{Intervals, Row};
use super::digits::Digits;
use crate::quantity::Quantity;
use maud::{Markup, html};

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

    /// As a percentage of the width. None for what no axis can show.
    fn position(&self, value: f64) -> Option<String> {
        let share = if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        let percent = MARGIN + (100.0 - 2.0 * MARGIN) * share;
        (value.is_finite() && share.is_finite()).then(|| format!("{percent:.1}%"))
    }

    pub fn row(&self, row: &Row) -> Markup {
        let bar = row.interval.and_then(|[low, high]| self.position(low).zip(self.position(high)));
        svg(html! {
            @if let Some(x) = self.reference.and_then(|at| self.position(at)) {
                line.reference x1=(x) x2=(x) y1="0" y2="100%" {}
            }
            @if let Some((from, to)) = bar { line x1=(from) x2=(to) y1="50%" y2="50%" {} }
            @if let Some(x) = row.value.and_then(|value| self.position(value.to_f64())) {
                circle class=[row.interval.is_none().then_some("hollow")] cx=(x) cy="50%" r="3.5" {}
            }
        })
    }

    /// Round numbers along the axis.
    pub fn ticks(&self) -> Markup {
        let least = (self.high - self.low) / MOST_GAPS;
        let power = libm::pow(10.0, libm::floor(libm::log10(least)));
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
        let Some(step) = steps.into_iter().find(|&step| step >= least && step > 0.0) else {
            return html! {};
        };
        let (first, digits) = (libm::ceil(self.low / step), Digits::for_step(step));
        let values = (0..=MOST_GAPS as u8).map(|index| (first + f64::from(index)) * step);
        svg(html! {
            @for value in values.filter(|&value| value <= self.high) {
                @if let Some(x) = self.position(value) {
                    line.tick x1=(x) x2=(x) y1="0" y2="4" {}
                    text x=(x) y="15" { (digits.number(value)) }
                }
            }
        })
    }
}

/// The table beside it holds the same numbers, so a screen reader can skip it.
fn svg(marks: Markup) -> Markup {
    html! { svg width="100%" height="18" aria-hidden="true" { (marks) } }
}
