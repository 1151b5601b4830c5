//! The size of a cover against its radius, and the slope of that curve.

use super::settings::{Example1Settings, WORK};
use crate::coverage::Net;
use crate::error::Result;
use crate::figures::curve::Curve;
use crate::figures::subject::Subject;
use crate::model::Model;
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::Reachable;
use serde::Serialize;

const RADII: [f64; 13] = [1.6, 1.2, 0.8, 0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.035, 0.025];
/// A cover that takes more than this share of the beliefs as centres is limited by their number, not by their geometry.
const SATURATED: f64 = 0.3;
/// The curve begins to bend well before that, so a slope is fitted only below this share.
const RESOLVED: f64 = 0.1;
/// It is fitted to the finest such radii: at most this many, with at least that many different counts.
const FITTED_POINTS: usize = 5;
const LEAST_POINTS: usize = 3;

/// Why a count says more about the computation than about the model.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Shortfall {
    /// The work allowed ran out before every belief was covered.
    Budget,
    /// Too few beliefs were sampled for so small a radius.
    Sample,
}

impl Shortfall {
    pub fn of(net: &Net, reachable: &Reachable) -> Option<Self> {
        let sampled = reachable.enumerated < reachable.horizon;
        let saturated = net.centers.len() as f64 > SATURATED * reachable.beliefs.rows() as f64;
        net.cut_at.map(|_| Self::Budget).or((sampled && saturated).then_some(Self::Sample))
    }
}

/// The usual radii and the chosen one, widest first.
pub fn radii(chosen: Option<f64>) -> Vec<f64> {
    let mut radii: Vec<f64> = RADII.into_iter().chain(chosen).collect();
    radii.sort_unstable_by(f64::total_cmp);
    radii.reverse();
    radii.dedup();
    radii
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CoveringCurve {
    /// The number of balls against 1/ε.
    curve: Curve,
    /// Why the curve ends early, if it does. Further points would make a level stretch that means nothing.
    shortfall: Option<Shortfall>,
}

impl CoveringCurve {
    pub fn new(
        reachable: &Reachable,
        chosen: Option<f64>,
        budget: Budget,
        progress: Progress,
    ) -> Result<Self> {
        let (radii, mut curve) = (radii(chosen), Curve::default());
        for (index, &radius) in radii.iter().enumerate() {
            progress.report(index as f64 / radii.len() as f64)?;
            let net = Net::within(reachable, radius, budget)?;
            curve.push(1.0 / radius, net.size());
            if let Some(shortfall) = Shortfall::of(&net, reachable) {
                return Ok(Self { curve, shortfall: Some(shortfall) });
            }
        }
        Ok(Self { curve, shortfall: None })
    }
}

/// Exact counts, for the steps whose beliefs can all be listed.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CoveringSlope {
    /// m, for a ring.
    blocks: Option<u32>,
    steps: usize,
    /// The number of balls against 1/ε.
    curve: Curve,
    /// d in N ~ ε^−d, if enough of the counts are limited by geometry alone.
    pub dimension: Option<Quantity>,
    /// 2^d: how many times as many balls half the radius takes.
    per_halving: Option<Quantity>,
}

impl CoveringSlope {
    pub fn new(
        reachable: &Reachable,
        blocks: Option<u32>,
        budget: Budget,
        progress: Progress,
    ) -> Result<Self> {
        let listed = reachable.until(reachable.enumerated);
        let mut curve = CoveringCurve::new(&listed, None, budget, progress)?.curve;
        // Beyond this the curve levels off only because these few steps run out of beliefs.
        let most = SATURATED * listed.beliefs.rows() as f64;
        curve.0.retain(|point| point.y.basis == Basis::Exact && point.y.to_f64() <= most);
        let resolved = 2.0..=RESOLVED * listed.beliefs.rows() as f64;
        let finest = curve.0.iter().rev().filter(|point| resolved.contains(&point.y.to_f64()));
        let fitted = Curve(finest.take(FITTED_POINTS).copied().collect());
        // A level stretch only counts a few clusters, and says nothing of the dimension that they fill.
        let rises = fitted.0.windows(2).filter(|pair| pair[0].y != pair[1].y).count();
        let dimension = fitted.log_slope(|_| rises + 1 >= LEAST_POINTS).map(Quantity::estimate);
        let per_halving = dimension.map(|slope| Quantity::estimate(libm::exp2(slope.to_f64())));
        Ok(Self { blocks, steps: listed.horizon, curve, dimension, per_halving })
    }
}

/// For the user's model, or for rings of 2, 3 and 4 blocks and of the chosen number.
pub fn slopes(
    settings: &Example1Settings,
    subject: &Subject,
    progress: Progress,
) -> Result<Vec<CoveringSlope>> {
    let (ring, budget) = (settings.ring()?, subject.allowance(WORK));
    let slope = |model: &Model, blocks: Option<u32>, progress: Progress| {
        let reachable = Reachable::by_any_policy(model, settings.horizon as usize, settings.seed, budget)?;
        CoveringSlope::new(&reachable, blocks, budget, progress)
    };
    if let Some(model) = subject.model {
        return Ok(vec![slope(model, None, progress)?]);
    }
    let of_ring =
        |blocks| slope(&Ring { blocks, states: blocks, ..ring }.model()?, Some(blocks), Progress::none());
    (2..=4).chain(Some(ring.blocks).filter(|&blocks| blocks > 4)).map(of_ring).collect()
}
