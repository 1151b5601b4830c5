//! The beliefs themselves, in a tetrahedron, under covers that grow finer.

use super::covering::{Shortfall, radii};
use super::settings::{Example1Settings, WORK, covering_bound};
use crate::coverage::{Net, history_counts};
use crate::error::Result;
use crate::figures::projection::{SolidProjection, TETRAHEDRON};
use crate::figures::subject::Subject;
use crate::numeric::Rng;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use crate::simulation::Reachable;
use serde::Serialize;

/// About how many beliefs are drawn when there are more, and the most balls of one cover.
const DRAWN_BELIEFS: usize = 2400;
const DRAWN_BALLS: usize = 600;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example1Cover {
    epsilon: f64,
    /// 1/ε.
    precision: f64,
    balls: Quantity,
    shortfall: Option<Shortfall>,
    /// The first of its centres.
    centers: Vec<[f64; 3]>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example1Picture {
    /// The name and position of each state. There are none if the states are too many, and the beliefs are projected.
    corners: Vec<(String, [f64; 3])>,
    /// The beliefs of which all the others are mixtures. An L1 ball is the hull of ε/2 times their differences.
    basis: Vec<[f64; 3]>,
    beliefs: Vec<[f64; 3]>,
    /// From the widest radius down to the chosen one.
    covers: Vec<Example1Cover>,
    /// Possible histories of the last step.
    histories: Quantity,
    /// The paper's bound on the covering number, for a ring.
    bound: Option<Quantity>,
}

/// On a ring of four states, the belief that is sure of a block is even over the block's states.
fn block_corners(blocks: usize) -> Vec<[f64; 3]> {
    let corner = |block: usize| {
        let states: Vec<_> = (0..4).filter(|state| state * blocks / 4 == block).collect();
        [0, 1, 2].map(|axis| {
            states.iter().map(|&state| TETRAHEDRON[state][axis]).sum::<f64>() / states.len() as f64
        })
    };
    (0..blocks).map(corner).collect()
}

pub fn picture(
    settings: &Example1Settings,
    subject: &Subject,
    progress: Progress,
) -> Result<Example1Picture> {
    let (model, horizon, budget) =
        (settings.problem(subject)?.model, settings.horizon as usize, subject.allowance(WORK));
    let reachable = Reachable::by_any_policy(&model, horizon, settings.seed, budget)?;
    // Beliefs are listed by action and observation, so taking every k-th would favour some of those.
    let (mut rng, listed) = (Rng::new(settings.seed), reachable.beliefs.rows());
    let drawn: Vec<_> = reachable.beliefs.iter().filter(|_| rng.below(listed) < DRAWN_BELIEFS).collect();
    // Distances between a ring's beliefs depend only on its blocks, so the ring that is computed has one state in each.
    let (names, basis) = match (subject.model, model.states().len()) {
        (_, 5..) => (Vec::new(), Vec::new()),
        (Some(model), states) => (model.states().to_vec(), TETRAHEDRON[..states].to_vec()),
        (None, blocks) => ((1..=4).map(|state| format!("state {state}")).collect(), block_corners(blocks)),
    };
    let projection = match basis.len() {
        0 => SolidProjection::principal(&drawn, model.states().len()),
        _ => SolidProjection::with_corners(&basis),
    };
    let radii = radii(Some(settings.epsilon));
    let mut covers: Vec<Example1Cover> = Vec::new();
    for (index, &epsilon) in radii.iter().enumerate().take_while(|(_, epsilon)| **epsilon >= settings.epsilon)
    {
        progress.report(index as f64 / radii.len() as f64)?;
        // Past a shortfall, only the chosen radius is worth computing.
        if epsilon > settings.epsilon && covers.last().is_some_and(|cover| cover.shortfall.is_some()) {
            continue;
        }
        let net = Net::within(&reachable, epsilon, budget)?;
        covers.push(Example1Cover {
            epsilon,
            precision: 1.0 / epsilon,
            balls: net.size(),
            shortfall: Shortfall::of(&net, &reachable),
            centers: net.centers.iter().take(DRAWN_BALLS).map(|center| projection.position(center)).collect(),
        });
    }
    Ok(Example1Picture {
        corners: names.into_iter().zip(TETRAHEDRON).collect(),
        basis,
        beliefs: drawn.iter().map(|belief| projection.position(belief)).collect(),
        covers,
        histories: history_counts(&model, horizon, budget)[horizon - 1],
        bound: subject
            .model
            .is_none()
            .then(|| covering_bound(settings.blocks.max(4), settings.blocks, settings.epsilon)),
    })
}
