//! ε-nets: every point lies within ε of a centre, and centres are more than ε apart.
//!
//! Points become centres first-fit, in the order given. So the net of a longer horizon extends that of a shorter one.

use super::centers::Centers;
use crate::error::{Error, Result, in_range};
use crate::model::Entry;
use crate::work::Progress;
use serde::Serialize;

/// An ε-net of some beliefs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Cover {
    /// The rows that are centres.
    pub centers: Vec<u32>,
    /// For each row, the place in `centers` of its nearest centre.
    pub assignment: Vec<u32>,
    /// The largest distance from a row to its centre.
    pub radius: f64,
}

pub fn check_epsilon(epsilon: f64) -> Result<f64> {
    in_range("epsilon", epsilon, 0.0, 1e6)
}

/// The centres of the net alone, which is quicker than [`cover`].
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
/// use beliefcover::{Progress, cover};
///
/// let net = cover(&[1.0, 0.0, 0.98, 0.02, 0.5, 0.5], 2, 0.1, Progress::none())?;
/// assert_eq!((net.centers, net.assignment), (vec![0, 2], vec![0, 0, 1]));
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn cover(beliefs: &[f64], dimension: usize, epsilon: f64, progress: Progress) -> Result<Cover> {
    check_epsilon(epsilon)?;
    check_beliefs(beliefs, dimension)?;
    let count = beliefs.len() / dimension;
    let mut centers = Centers::new(dimension);
    let mut point = Vec::new();
    let load = |row: usize, point: &mut Vec<Entry>| {
        point.clear();
        point.extend(
            (0..).zip(beliefs[row * dimension..][..dimension].iter().copied()).filter(|entry| entry.1 != 0.0),
        );
    };
    // Each point meets each centre once: the earlier ones while the net grows, and the later ones afterwards.
    let (mut rows, mut nearest) = (Vec::new(), Vec::with_capacity(count));
    for row in 0..count {
        progress.part(0.0, 0.7).tick(row, count);
        load(row, &mut point);
        let mut best = centers.nearest(&point);
        if best.1 > epsilon {
            best = (centers.len() as u32, 0.0);
            centers.push(&point)?;
            rows.push(row as u32);
        }
        nearest.push(best);
    }
    let mut seen = 0;
    for (row, best) in nearest.iter_mut().enumerate() {
        progress.part(0.7, 1.0).tick(row, count);
        seen += usize::from(rows.get(seen) == Some(&(row as u32)));
        if best.1 > 0.0 && seen < centers.len() {
            load(row, &mut point);
            *best = centers.nearest_from(seen, &point, *best);
        }
    }
    progress.report(1.0);
    let radius = nearest.iter().fold(0.0, |radius, best| best.1.max(radius));
    Ok(Cover { centers: rows, assignment: nearest.iter().map(|best| best.0).collect(), radius })
}

fn check_beliefs(beliefs: &[f64], dimension: usize) -> Result<()> {
    if dimension == 0 || !beliefs.len().is_multiple_of(dimension) {
        return Err(Error::request(format!(
            "beliefs has {} numbers, which don't make rows of dimension {dimension}. Give the number of states.",
            beliefs.len()
        )));
    }
    for (row, belief) in beliefs.chunks_exact(dimension).enumerate() {
        let (sum, least) =
            belief.iter().fold((0.0, 0.0), |(sum, least), &p| (sum + p, if p < least { p } else { least }));
        if least < 0.0 || !(0.99..=1.01).contains(&sum) {
            return Err(Error::request(format!(
                "Row {row} of beliefs is not a distribution. Give numbers from 0 to 1 that sum to 1, and check dimension."
            )));
        }
    }
    Ok(())
}
