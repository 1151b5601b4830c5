//! Estimates written to as many digits as their intervals warrant.

use crate::numeric::words::{number, quantity};
use crate::quantity::Quantity;

pub type Interval = Option<[f64; 2]>;

/// Past these, a power of ten is easier to read.
const MOST_DECIMALS: f64 = 8.0;
const LARGEST: f64 = 1e9;

/// A number of decimals, without which numbers have three digits; and the intervals' level.
#[derive(Clone, Copy)]
pub struct Digits(Option<usize>, f64);

impl Digits {
    /// Enough to give the narrowest width three digits, so that 1000.2 to 1000.4 is not "1,000 to 1,000".
    pub fn for_intervals(level: f64, intervals: impl IntoIterator<Item = Interval>) -> Self {
        let widths = intervals.into_iter().flatten().map(|[low, high]| high - low);
        let narrowest = widths.filter(|&width| width > 0.0).min_by(f64::total_cmp);
        Self(narrowest.and_then(|width| Self::for_step(width / 100.0).0), level)
    }

    /// Enough to tell apart numbers that are so far apart.
    pub fn for_step(step: f64) -> Self {
        let decimals = -libm::floor(libm::log10(step));
        Self((decimals <= MOST_DECIMALS).then_some(decimals as usize), f64::NAN)
    }

    pub fn number(self, value: f64) -> String {
        let Some(decimals) = self.0.filter(|_| value.abs() < LARGEST) else { return number(value) };
        let text = format!("{:.decimals$}", value.abs());
        let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
        // The sign stays even if the digits round to 0: it tells whether an interval holds 0.
        format!("{}{}{fraction}", if value < 0.0 { "−" } else { "" }, number(whole.parse().unwrap_or(0.0)))
    }

    pub fn quantity(self, value: Quantity) -> String {
        value.value.map_or_else(|| quantity(value), |value| self.number(value))
    }

    pub fn range(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.number(low), self.number(high))
    }

    /// "95% interval".
    pub fn heading(self) -> String {
        format!("{}% interval", number(100.0 * self.1))
    }

    /// "1.20 (95% interval 0.70 to 1.70)".
    pub fn estimate(self, value: Quantity, interval: Interval) -> String {
        let interval =
            interval.map_or("no interval".into(), |ends| format!("{} {}", self.heading(), self.range(ends)));
        format!("{} ({interval})", self.quantity(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_an_interval_can_be_told_apart() {
        for (interval, written) in [
            ([1000.2, 1000.4], "1,000.200 to 1,000.400"),
            ([-0.0004, 2.5], "−0.00 to 2.50"),
            ([1234.6, 98765.4], "1,235 to 98,765"),
            ([0.9996, 3.0], "1.00 to 3.00"),
            ([2e-12, 5e-12], "2.0 × 10⁻¹² to 5.0 × 10⁻¹²"),
            ([7.0, 7.0], "7 to 7"),
        ] {
            assert_eq!(Digits::for_intervals(0.95, [Some(interval)]).range(interval), written);
        }
    }
}
