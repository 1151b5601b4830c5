//! An estimate's distance from the logging policy's value.

use super::scores::Guarded;
use crate::quantity::Quantity;

/// The target's value less the logging policy's, paired on the same episodes.
#[apply(data!)]
pub struct Difference {
    /// The estimate.
    pub value: Quantity,
    /// Its interval, unless the estimate's own is withheld.
    pub interval: Option<[f64; 2]>,
    /// What the interval shows.
    pub direction: Direction,
}

/// How the target compares with the logging policy.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Direction {
    /// The whole interval lies above 0.
    Better,
    /// The whole interval lies below 0.
    Worse,
    /// The interval holds 0, or there is none.
    Unclear,
    /// The target gives every logged action the logging policy's own probability, up to rounding.
    Same,
}

impl Difference {
    /// The first less the second, with an interval of `z` standard errors.
    pub(crate) fn between(first: &Guarded, second: &Guarded, z: f64) -> Self {
        let (gap, rounding) = (first.minus(second), 1e-9 * second.scores.value.abs());
        let interval = gap.interval(z);
        let direction = match interval {
            Some([low, _]) if low > rounding => Direction::Better,
            Some([_, high]) if high < -rounding => Direction::Worse,
            _ => Direction::Unclear,
        };
        Self { value: gap.scores.estimate(), interval, direction }
    }

    pub(crate) fn without_interval(value: f64) -> Self {
        Self { value: Quantity::estimate(value), interval: None, direction: Direction::Unclear }
    }

    pub(crate) fn none(has_interval: bool) -> Self {
        let value = Quantity::estimate(0.0).with_standard_error(0.0);
        Self { value, interval: has_interval.then_some([0.0; 2]), direction: Direction::Same }
    }
}
