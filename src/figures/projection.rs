//! Coordinates at which to draw beliefs.

use crate::model::{Entry, Model, dot, to_dense};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The principal components are those of at most this many beliefs, evenly spread.
const MOST_FITTED: usize = 80;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum BeliefSpace {
    /// Two states: x is the probability of the second.
    Line,
    /// Three states: a triangle of side 1, whose corners are (0, 0), (1, 0) and (½, √3/2).
    Simplex,
    /// More states: the first two principal components.
    Projection,
}

/// What a drawing of beliefs in the plane needs to know of their space.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefPlane {
    kind: BeliefSpace,
    /// The names of the corners. A projection has none.
    corners: Vec<String>,
    /// The least and the greatest x, then y, of the beliefs that the projection was fitted to.
    extent: [[f64; 2]; 2],
}

/// A linear map from beliefs to the plane.
pub struct Projection {
    pub plane: BeliefPlane,
    axes: [Vec<f64>; 2],
}

impl Projection {
    pub fn new<'b>(model: &Model, beliefs: impl Iterator<Item = &'b [Entry]>) -> Self {
        Self::of_states(model.states(), beliefs.collect())
    }

    fn of_states(states: &[String], beliefs: Vec<&[Entry]>) -> Self {
        let (kind, axes) = match states.len() {
            ..=2 => (BeliefSpace::Line, [vec![0.0, 1.0], vec![0.0; 2]]),
            3 => (BeliefSpace::Simplex, [vec![0.0, 1.0, 0.5], vec![0.0, 0.0, 0.75f64.sqrt()]]),
            count => (BeliefSpace::Projection, principal_axes(&beliefs, count)),
        };
        let corners = if kind == BeliefSpace::Projection { Vec::new() } else { states.to_vec() };
        let extent = axes.each_ref().map(|axis| extent(&beliefs, axis));
        Self { plane: BeliefPlane { kind, corners, extent }, axes }
    }

    pub fn position(&self, belief: &[Entry]) -> [f64; 2] {
        coordinates(&self.axes, belief)
    }
}

/// Beliefs as points of the plane.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlacedBeliefs {
    plane: BeliefPlane,
    positions: Vec<[f64; 2]>,
}

/// Beliefs that come with no model, each as one probability for each of `states`.
#[derive(Deserialize)]
pub struct DenseBeliefs {
    states: Vec<String>,
    beliefs: Vec<Vec<f64>>,
}

/// Where to draw each belief.
pub fn place_beliefs(DenseBeliefs { states, beliefs }: &DenseBeliefs) -> PlacedBeliefs {
    let entries = |belief: &Vec<f64>| (0..states.len() as u32).zip(belief.iter().copied()).collect();
    let beliefs: Vec<Vec<Entry>> = beliefs.iter().map(entries).collect();
    let projection = Projection::of_states(states, beliefs.iter().map(Vec::as_slice).collect());
    let positions = beliefs.iter().map(|belief| projection.position(belief)).collect();
    PlacedBeliefs { plane: projection.plane, positions }
}

/// The corners of a regular tetrahedron about the origin, at distance 1 from it. y is up.
pub const TETRAHEDRON: [[f64; 3]; 4] =
    [[0.0, 1.0, 0.0], [-0.8165, -0.3333, 0.4714], [0.8165, -0.3333, 0.4714], [0.0, -0.3333, -0.9428]];

/// A linear map from beliefs to three dimensions, within about distance 1 of the origin.
pub struct SolidProjection {
    axes: [Vec<f64>; 3],
}

impl SolidProjection {
    /// Puts the belief that is sure of each state at that state's corner.
    pub fn with_corners(corners: &[[f64; 3]]) -> Self {
        Self { axes: [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).collect()) }
    }

    /// The first three principal components, centred and scaled alike.
    pub fn principal(beliefs: &[&[Entry]], states: usize) -> Self {
        let mut axes: [Vec<f64>; 3] = principal_axes(beliefs, states);
        let extents = axes.each_ref().map(|axis| extent(beliefs, axis));
        let radius = extents.iter().map(|[low, high]| (high - low) * (high - low) / 4.0).sum::<f64>().sqrt();
        for (axis, [low, high]) in axes.iter_mut().zip(extents) {
            // A belief sums to 1, so a constant added to every weight shifts every belief alike.
            axis.iter_mut().for_each(|weight| *weight = (*weight - (low + high) / 2.0) / radius.max(1e-9));
        }
        Self { axes }
    }

    pub fn position(&self, belief: &[Entry]) -> [f64; 3] {
        coordinates(&self.axes, belief)
    }
}

/// Rounded to what a screen can show, which keeps the message short.
fn coordinates<const N: usize>(axes: &[Vec<f64>; N], belief: &[Entry]) -> [f64; N] {
    axes.each_ref().map(|axis| libm::round(dot(belief, axis) * 1e4) / 1e4)
}

fn extent(beliefs: &[&[Entry]], axis: &[f64]) -> [f64; 2] {
    let scores = beliefs.iter().map(|belief| dot(belief, axis));
    scores.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], score| [low.min(score), high.max(score)])
}

/// The directions of most variance, from the beliefs' Gram matrix, since there may be a million states.
fn principal_axes<const N: usize>(beliefs: &[&[Entry]], states: usize) -> [Vec<f64>; N] {
    let count = beliefs.len().min(MOST_FITTED);
    let fitted: Vec<_> = (0..count).map(|index| beliefs[index * beliefs.len() / count]).collect();
    let mut axes = std::array::from_fn(|_| vec![0.0; states]);
    if count == 0 {
        return axes;
    }
    let mut products = Vec::new();
    for belief in &fitted {
        let dense = to_dense(belief, states);
        products.extend(fitted.iter().map(|other| dot(other, &dense)));
    }
    let means: Vec<f64> = products.chunks(count).map(|row| row.iter().sum::<f64>() / count as f64).collect();
    let mean = means.iter().sum::<f64>() / count as f64;
    let centered = |i: usize, j: usize| products[i * count + j] - means[i] - means[j] + mean;
    let mut eigen = DMatrix::from_fn(count, count, centered).symmetric_eigen();
    for axis in &mut axes {
        let largest = eigen.eigenvalues.imax();
        let variance = std::mem::take(&mut eigen.eigenvalues[largest]);
        if variance < 1e-12 {
            break;
        }
        for (belief, weight) in fitted.iter().zip(&eigen.eigenvectors.column(largest)) {
            belief.iter().for_each(|&(state, mass)| axis[state as usize] += weight * mass);
        }
        // An eigenvector's sign is arbitrary. Later states go to the right and up, so a slider doesn't flip the picture.
        let lean: f64 = axis.iter().zip(0u32..).map(|(weight, state)| weight * f64::from(state).sqrt()).sum();
        axis.iter_mut().for_each(|weight| *weight /= variance.sqrt().copysign(lean));
    }
    axes
}

#[test]
fn beliefs_in_a_plane_keep_their_distances() {
    let belief = |x: f64, y: f64| vec![(0, 0.25 - x), (1, 0.25 - y), (3, 0.25 + y), (7, 0.25 + x)];
    let grid: Vec<_> = (0..300).map(|i| (f64::from(i % 23) / 100.0, f64::from(i % 7) / 100.0)).collect();
    let beliefs: Vec<_> = grid.iter().map(|&(x, y)| belief(x, y)).collect();
    let axes: [_; 3] = principal_axes(&beliefs.iter().map(Vec::as_slice).collect::<Vec<_>>(), 9);
    let origin = coordinates(&axes, &beliefs[0]);
    for (&(x, y), belief) in grid.iter().zip(&beliefs) {
        let at = coordinates(&axes, belief);
        assert!(((at[0] - origin[0]).hypot(at[1] - origin[1]) - 2f64.sqrt() * x.hypot(y)).abs() < 3e-4);
        assert!((at[0] - origin[0] - 2f64.sqrt() * x).abs() < 0.02 && at[2] == 0.0);
    }
}
