//! Places for beliefs on a page.

use crate::model::{Entry, dot};
use serde::Serialize;

const POWER_ITERATIONS: usize = 30;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum BeliefSpace {
    /// Two states: x is the chance of the second.
    Line,
    /// Three states: a triangle of side 1, whose corners are (0, 0), (1, 0) and (½, √3/2).
    Simplex,
    /// More states: the first two principal components.
    Projection,
}

/// A linear map from beliefs to the plane.
pub struct Projection {
    pub space: BeliefSpace,
    axes: [Vec<f64>; 2],
}

impl Projection {
    pub fn new(beliefs: &[&[Entry]], states: usize) -> Self {
        let (space, axes) = match states {
            ..=2 => (BeliefSpace::Line, [vec![0.0, 1.0], vec![0.0; 2]]),
            3 => (BeliefSpace::Simplex, [vec![0.0, 1.0, 0.5], vec![0.0, 0.0, 0.75f64.sqrt()]]),
            _ => {
                let first = principal_axis(beliefs, &vec![0.0; states], 1.0);
                let second = principal_axis(beliefs, &first, 2.0);
                (BeliefSpace::Projection, [first, second])
            }
        };
        Self { space, axes }
    }

    /// Rounded to what a screen can show, which keeps the message short.
    pub fn place(&self, belief: &[Entry]) -> [f64; 2] {
        self.axes.each_ref().map(|axis| libm::round(dot(belief, axis) * 1e4) / 1e4)
    }
}

/// The direction of most variance at right angles to `taken`, by power iteration on the sparse beliefs.
fn principal_axis(beliefs: &[&[Entry]], taken: &[f64], phase: f64) -> Vec<f64> {
    let mut axis: Vec<f64> =
        (0..taken.len()).map(|state| libm::sin(phase * libm::pow(state as f64 + 1.0, 2.0))).collect();
    for _ in 0..POWER_ITERATIONS {
        let scores: Vec<f64> = beliefs.iter().map(|belief| dot(belief, &axis)).collect();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        axis.fill(0.0);
        for (belief, score) in beliefs.iter().zip(scores) {
            belief.iter().for_each(|&(state, mass)| axis[state as usize] += (score - mean) * mass);
        }
        let along: f64 = axis.iter().zip(taken).map(|(a, b)| a * b).sum();
        axis.iter_mut().zip(taken).for_each(|(a, b)| *a -= along * b);
        let length = axis.iter().map(|a| a * a).sum::<f64>().sqrt();
        axis.iter_mut().for_each(|a| *a = if length > 1e-12 { *a / length } else { 0.0 });
    }
    axis
}
