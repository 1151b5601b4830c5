//! Curves, and the places at which they are computed.

use crate::quantity::{Basis, Quantity};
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

impl Curve {
    /// The least-squares slope of ln y on ln x over the points that `keep` accepts, if there are two to go on.
    pub fn log_slope(&self, keep: impl Fn(&CurvePoint) -> bool) -> Option<f64> {
        let kept = self.0.iter().filter(|point| keep(point) && point.y.ln().is_finite());
        let points: Vec<_> = kept.map(|point| (libm::log(point.x), point.y.ln())).collect();
        let middle = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
        let spread: f64 = points.iter().map(|(x, _)| (x - middle) * (x - middle)).sum();
        (spread > 1e-9).then(|| points.iter().map(|(x, y)| (x - middle) * y).sum::<f64>() / spread)
    }

    /// The factor by which y grows for each unit of x, over the last `share` of the points.
    pub fn growth(&self, share: f64) -> Option<Quantity> {
        let last = self.0.last()?;
        let first =
            self.0.get(((self.0.len() as f64 * (1.0 - share)) as usize).min(self.0.len().checked_sub(2)?))?;
        let rate = (last.y.ln() - first.y.ln()) / (last.x - first.x);
        let basis =
            if [first.y.basis, last.y.basis] == [Basis::Exact; 2] { Basis::Exact } else { Basis::Estimate };
        rate.is_finite().then(|| Quantity::from_ln(rate, basis))
    }

    /// Figures for 1, 2, 3, …
    pub fn by_step(figures: impl IntoIterator<Item = Quantity>) -> Self {
        (1..).map(f64::from).zip(figures).collect()
    }
}

/// At most `count` steps from 1 to `last`, evenly spaced.
pub fn steps_up_to(last: usize, count: usize) -> Vec<usize> {
    let mut steps: Vec<_> = (0..count).map(|place| 1 + place * (last - 1) / (count - 1)).collect();
    steps.dedup();
    steps
}
