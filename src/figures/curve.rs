//! Curves, and the x values at which they are computed.

use crate::quantity::{Basis, Quantity};
use serde::Serialize;

/// A slope this small is rounding error.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CurvePoint {
    pub x: f64,
    pub y: Quantity,
}

impl CurvePoint {
    /// Whether a slope may be taken through it. A bound's slope says nothing of the true figure's, and zero has no logarithm.
    pub fn is_measured(&self) -> bool {
        matches!(self.y.basis, Basis::Exact | Basis::Estimate) && self.y.ln().is_finite()
    }
}

/// Points in order of x, each with its own basis.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Curve(pub Vec<CurvePoint>);

impl Curve {
    pub fn push(&mut self, x: f64, y: Quantity) {
        self.0.push(CurvePoint { x, y });
    }

    pub fn push_some(&mut self, x: f64, y: Option<Quantity>) {
        self.0.extend(y.map(|y| CurvePoint { x, y }));
    }

    /// Figures for 1, 2, 3, …
    pub fn by_step(figures: impl IntoIterator<Item = Quantity>) -> Self {
        (1..).map(f64::from).zip(figures).collect()
    }

    /// The points through which a slope may be taken.
    pub fn measured(&self) -> Vec<CurvePoint> {
        self.0.iter().copied().filter(CurvePoint::is_measured).collect()
    }

    /// The least-squares slope of ln y on ln x over the measured points that `keep` accepts, if there are at least two.
    pub fn log_slope(&self, keep: impl Fn(&CurvePoint) -> bool) -> Option<f64> {
        let kept = self.0.iter().filter(|point| point.is_measured() && keep(point));
        let points: Vec<_> = kept.map(|point| (libm::log(point.x), point.y.ln())).collect();
        let middle = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
        let spread: f64 = points.iter().map(|(x, _)| (x - middle) * (x - middle)).sum();
        let slope = || points.iter().map(|(x, y)| (x - middle) * y).sum::<f64>() / spread;
        (spread > ROUNDING).then(|| without_rounding_error(slope()))
    }
}

impl FromIterator<(f64, Quantity)> for Curve {
    fn from_iter<I: IntoIterator<Item = (f64, Quantity)>>(points: I) -> Self {
        Self(points.into_iter().map(|(x, y)| CurvePoint { x, y }).collect())
    }
}

pub fn without_rounding_error(slope: f64) -> f64 {
    if slope.abs() < ROUNDING { 0.0 } else { slope }
}

/// `count` numbers from `first` to `last`, in equal ratios.
pub fn log_spaced(first: f64, last: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| {
        if i + 1 == count { last } else { first * libm::pow(last / first, i as f64 / (count - 1) as f64) }
    })
}

/// At most `count` steps from 1 to `last`, evenly spaced.
pub fn steps_up_to(last: usize, count: usize) -> Vec<usize> {
    let mut steps: Vec<_> = (0..count).map(|index| 1 + index * (last - 1) / (count - 1)).collect();
    steps.dedup();
    steps
}
