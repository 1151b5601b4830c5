//! Curves, and the places at which they are computed.

use crate::quantity::Quantity;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CurvePoint {
    pub x: f64,
    pub y: Quantity,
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
}

impl FromIterator<(f64, Quantity)> for Curve {
    fn from_iter<I: IntoIterator<Item = (f64, Quantity)>>(points: I) -> Self {
        Self(points.into_iter().map(|(x, y)| CurvePoint { x, y }).collect())
    }
}

/// `count` numbers from `first` to `last`, in equal ratios.
pub fn log_spaced(first: f64, last: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| {
        if i + 1 == count { last } else { first * libm::pow(last / first, i as f64 / (count - 1) as f64) }
    })
}
