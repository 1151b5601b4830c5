//! ε-nets: every point lies within ε of a centre, and centres are more than ε apart.
//!
//! Points are taken in order, and one that is not yet covered becomes a centre (first-fit). So
//! the net of a longer horizon extends that of a shorter one.

use super::centers::Centers;
use super::points::Points;
use super::tiles::{Query, Tiles};
use crate::error::{Result, in_range};
use crate::model::Entry;
use crate::runtime::Progress;
use serde::Serialize;

/// The coarse pass leaves out coordinates under this share of ε / dimension.
const NEGLIGIBLE_SHARE: f64 = 0.4;
/// Marks that no centre has been found within ε.
const NONE: u32 = u32::MAX;

/// An ε-net of some beliefs. `into` makes an [`Abstraction`](crate::Abstraction) of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Cover {
    /// The rows that are centres.
    pub centers: Vec<u32>,
    /// For each row, the index in `centers` of its nearest centre.
    pub assignment: Vec<u32>,
    /// The largest distance from a row to its centre.
    pub radius: f64,
    /// The belief in each of the rows `centers`.
    #[serde(skip)]
    pub center_beliefs: Vec<Vec<f64>>,
}

pub fn check_epsilon(epsilon: f64) -> Result<f64> {
    in_range("epsilon", epsilon, 0.0, 1e6)
}

/// Only the centres of the net, which is quicker than [`cover`].
pub fn net<'a>(
    points: impl IntoIterator<Item = &'a [Entry]>,
    dimension: usize,
    epsilon: f64,
) -> Result<Centers> {
    let mut centers = Centers::new(dimension);
    for point in points {
        if !centers.covers(point, epsilon) {
            centers.push(point)?;
        }
    }
    Ok(centers)
}

/// Covers row-major `beliefs`, of `dimension` states each, with L1 balls of radius `epsilon`.
///
/// ```
/// use beliefcover::{Abstraction, Progress, cover};
///
/// let net = cover(&[1.0, 0.0, 0.98, 0.02, 0.5, 0.5], 2, 0.1, Progress::none())?;
/// assert_eq!((&net.centers, &net.assignment), (&vec![0, 2], &vec![0, 0, 1]));
/// let centers = Some(vec![vec![1.0, 0.0], vec![0.5, 0.5]]);
/// assert_eq!(Abstraction::from(net), Abstraction::Cover { centers, epsilon: None });
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn cover(beliefs: &[f64], dimension: usize, epsilon: f64, progress: Progress) -> Result<Cover> {
    let mut points = Points::new(beliefs.len(), dimension)?;
    points.extend(beliefs)?;
    let net = cover_points(&points, epsilon, progress)?;
    let belief = |&row: &u32| beliefs[row as usize * dimension..][..dimension].to_vec();
    Ok(Cover { center_beliefs: net.centers.iter().map(belief).collect(), ..net })
}

/// Leaves out `center_beliefs`, which the caller copies from its own array.
pub fn cover_points(points: &Points, epsilon: f64, progress: Progress) -> Result<Cover> {
    check_epsilon(epsilon)?;
    let count = points.len();
    let mut search = Search {
        points,
        centers: Vec::new(),
        tiles: Tiles::new(points.runs()),
        query: Query::default(),
        negligible: NEGLIGIBLE_SHARE * epsilon.min(1.0) / points.runs() as f64,
        rounding: points.rounding(),
    };
    // Each point is compared with each centre once: with the earlier centres while the net grows, and the later ones afterwards.
    let mut nearest = Vec::with_capacity(count);
    for row in 0..count {
        progress.part(0.0, 0.7).tick(row, count)?;
        let mut best = search.nearest(row, 0, (epsilon, NONE));
        if best.1 == NONE {
            best = (0.0, search.centers.len() as u32);
            search.tiles.push(points.runs_above(row, 0.0))?;
            search.centers.push(row as u32);
        }
        nearest.push(best);
    }
    let mut seen = 0;
    for (row, best) in nearest.iter_mut().enumerate() {
        progress.part(0.7, 1.0).tick(row, count)?;
        seen += usize::from(search.centers.get(seen) == Some(&(row as u32)));
        // Centres are more than ε apart, so one within ε/2 is the nearest.
        if 2.0 * best.0 * (1.0 + 2.0 * search.rounding) > epsilon && seen < search.centers.len() {
            *best = search.nearest(row, seen, *best);
        }
    }
    let mut radius = 0.0;
    for (row, &(distance, center)) in nearest.iter().enumerate() {
        if distance * (1.0 + search.rounding) > radius {
            radius = points.distance(row, search.centers[center as usize] as usize).max(radius);
        }
    }
    progress.report(1.0)?;
    let assignment = nearest.iter().map(|best| best.1).collect();
    Ok(Cover { centers: search.centers, assignment, radius, center_beliefs: Vec::new() })
}

struct Search<'p> {
    points: &'p Points,
    centers: Vec<u32>,
    tiles: Tiles,
    query: Query,
    negligible: f64,
    rounding: f64,
}

impl Search<'_> {
    /// The nearest of `best` and the centres from `first` on, as its distance and its index. The first wins a tie.
    // A browser optimises a function between calls, so this one must not be inlined into the long loops.
    #[inline(never)]
    fn nearest(&mut self, row: usize, first: usize, mut best: (f64, u32)) -> (f64, u32) {
        let Self { points, centers, .. } = self;
        self.query.load(points.runs_above(row, self.negligible), points.mass(row));
        self.tiles.narrowing_search(&mut self.query, first, best.0, |center| {
            let mut candidate = (points.quick_distance(row, centers[center] as usize), center as u32);
            // A near tie is settled by summing state by state, so that the answer is the one that brute force gives.
            if (candidate.0 - best.0).abs() <= self.rounding * candidate.0 {
                for (distance, index) in [&mut candidate, &mut best].into_iter().filter(|side| side.1 != NONE)
                {
                    *distance = points.distance(row, centers[*index as usize] as usize);
                }
            }
            best = if candidate < best { candidate } else { best };
            best.0
        });
        best
    }
}
