//! What a caption may say about how a curve grows. Only exact figures and estimates count: a bound has no trend.

use super::curve::{Curve, CurvePoint, without_rounding_error};
use crate::quantity::{Basis, Quantity};
use serde::Serialize;

/// A trend is read from this share of the last measured x onwards, and compared with the stretch before it.
const LATE: f64 = 0.7;
const EARLY: f64 = 0.4;
/// A curve is level while it moves less than x to this power would.
const LEVEL_POWER: f64 = 0.05;
/// Growth is exponential if the late stretch keeps this share of the early one's rate. A power of x keeps 0.64.
const SUSTAINED: f64 = 0.85;

/// How y changed between two measured points.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Growth {
    pub from: f64,
    pub to: f64,
    /// The factor for each unit of x.
    pub factor: Quantity,
    /// The factor over the whole stretch.
    pub total: Quantity,
}

impl Growth {
    fn between(first: CurvePoint, last: CurvePoint) -> Self {
        let basis = last.y.over(first.y).basis;
        let change = without_rounding_error(last.y.ln() - first.y.ln());
        Self {
            from: first.x,
            to: last.x,
            factor: Quantity::from_ln(change / (last.x - first.x), basis),
            total: Quantity::from_ln(change, basis),
        }
    }

    /// Between the last two measured points, if there are two.
    pub fn at_end(curve: &Curve) -> Option<Self> {
        curve.measured().last_chunk().map(|&[first, last]| Self::between(first, last))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum TrendKind {
    Infinite,
    /// The curve has fewer than three points.
    TooShort,
    /// Fewer than three of its points are measured.
    OnlyBounds,
    Level,
    /// It moves, but by less than its sampling error.
    WithinNoise,
    /// The stretch ends where it began, but is not level in between.
    Uneven,
    Falling,
    /// Rising, but by a shrinking factor.
    Rising,
    Exponential,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Trend {
    pub kind: TrendKind,
    /// The stretch that `kind` describes, which ends at the last measured point.
    pub growth: Option<Growth>,
}

impl Trend {
    /// For a curve whose x values are positive.
    pub fn of(curve: &Curve) -> Self {
        let points = curve.measured();
        let unmeasured = |kind| Self { kind, growth: None };
        if curve.0.last().is_some_and(|point| point.y.basis == Basis::Infinite) {
            return unmeasured(TrendKind::Infinite);
        }
        if points.len() < 3 {
            return unmeasured(if curve.0.len() < 3 { TrendKind::TooShort } else { TrendKind::OnlyBounds });
        }
        let end = points.len() - 1;
        let index_at = |share: f64| points.partition_point(|point| point.x < share * points[end].x);
        let middle = index_at(LATE).clamp(1, end - 1);
        let early = Growth::between(points[index_at(EARLY).min(middle - 1)], points[middle]);
        let late = Growth::between(points[middle], points[end]);
        let slack = LEVEL_POWER * libm::log(late.to / late.from);
        let strays = |point: &CurvePoint| (point.y.ln() - points[end].y.ln()).abs() > slack;
        let noise = |index: usize| {
            points[index].y.standard_error.map_or(0.0, |error| error / points[index].y.to_f64())
        };
        let kind = if !points[middle..].iter().any(strays) {
            TrendKind::Level
        } else if late.total.ln().abs() < 2.0 * libm::hypot(noise(middle), noise(end)) {
            TrendKind::WithinNoise
        } else if late.total.ln().abs() <= slack {
            TrendKind::Uneven
        } else if late.total.ln() < 0.0 {
            TrendKind::Falling
        } else if early.factor.ln() > 0.0 && late.factor.ln() >= SUSTAINED * early.factor.ln() {
            TrendKind::Exponential
        } else {
            TrendKind::Rising
        };
        Self { kind, growth: Some(late) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::curve::steps_up_to;

    fn kind(last: usize, figure: impl Fn(f64) -> Quantity) -> TrendKind {
        Trend::of(&steps_up_to(last, 20).into_iter().map(|x| (x as f64, figure(x as f64))).collect()).kind
    }

    #[test]
    fn known_functions_get_their_own_names() {
        for last in [20, 100, 1000] {
            assert_eq!(kind(last, |x| Quantity::from_ln(0.3 * x, Basis::Exact)), TrendKind::Exponential);
            assert_eq!(kind(last, Quantity::exact), TrendKind::Rising);
            assert_eq!(kind(last, |x| Quantity::exact(x * x)), TrendKind::Rising);
            assert_eq!(kind(last, |x| Quantity::exact(3.0 - libm::exp(-x))), TrendKind::Level);
            assert_eq!(kind(last, |x| Quantity::estimate(1.0 / x)), TrendKind::Falling);
        }
        assert_eq!(kind(20, |x| Quantity::exact(1.0 + x % 2.0)), TrendKind::Uneven);
        assert_eq!(kind(2, Quantity::exact), TrendKind::TooShort);
    }

    #[test]
    fn bounds_take_no_part_in_a_slope_or_a_trend() {
        let figure = |x: f64| {
            if x <= 4.0 { Quantity::exact(libm::exp2(x)) } else { Quantity::new(1.0, Basis::AtLeast) }
        };
        let curve = Curve::by_step((1..=8).map(|x| figure(x.into())));
        let growth = Growth::at_end(&curve).unwrap();
        assert!((growth.factor.to_f64() - 2.0).abs() < 1e-12 && growth.to == 4.0);
        assert_eq!(Trend::of(&curve).kind, TrendKind::Exponential);
        assert_eq!(curve.log_slope(|point| point.x > 3.0), None);
        assert_eq!(kind(20, |x| Quantity::new(x, Basis::AtLeast)), TrendKind::OnlyBounds);
    }
}
