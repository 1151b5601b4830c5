//! Example 1: beliefs that span few dimensions need few balls, and coverage grows slowly with their number.

mod covering;
mod picture;
mod settings;

pub use covering::slopes;
pub use picture::picture;

use super::Subject;
use super::curve::{Curve, without_rounding_error};
use super::experiment::Experiment;
use crate::abstraction::Bins;
use crate::coverage::{Comparison, Net, cover_size, cover_within, history_counts};
use crate::error::Result;
use crate::ope::{BellmanOptions, Estimator};
use crate::presets::Ring;
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use covering::{CoveringCurve, CoveringSlope, Shortfall};
use serde::Serialize;
use settings::{Example1Settings, WORK, covering_bound};

/// Coverage on a ring is found at the last step with at most this many beliefs up to it.
const COVERAGE_BELIEFS: usize = 5000;
const COVERAGE_RADII: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// Rings of many states are enumerated to the last step with at most this many histories.
const WIDE_RING_HISTORIES: u32 = 700;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example1Data {
    histories: Curve,
    /// The cover's size. It ends at the step where the budget ran out.
    by_horizon: Curve,
    shortfall: Option<Shortfall>,
    by_radius: CoveringCurve,
    /// The last step at which beliefs were enumerated, not sampled.
    enumerated: usize,
    /// d in N ~ ε^−d.
    dimension: Option<Quantity>,
    /// Bellman coverage against the size of the cover, and on histories, at this horizon.
    coverage: Curve,
    history_coverage: Quantity,
    coverage_horizon: usize,
    /// The least and the greatest slope of ln coverage on ln N between neighbouring points. A power law has one, α.
    exponents: Option<[Quantity; 2]>,
    /// The paper's assumption, α = 1/(2m), where m is known.
    assumed_exponent: Option<Quantity>,
    /// (1 − αd)/4 for each of `exponents`: the bound falls as n to minus this. None if it doesn't fall.
    rates: [Option<Quantity>; 2],
}

fn local_slopes(curve: &Curve) -> Option<[f64; 2]> {
    let mut points = curve.measured();
    points.dedup_by(|a, b| a.x == b.x);
    let slopes = points.windows(2).map(|pair| {
        without_rounding_error((pair[1].y.ln() - pair[0].y.ln()) / libm::log(pair[1].x / pair[0].x))
    });
    Some([slopes.clone().reduce(f64::min)?, slopes.reduce(f64::max)?])
}

pub fn compute(settings: &Example1Settings, subject: &Subject, progress: Progress) -> Result<Example1Data> {
    let (problem, horizon, seed) = (settings.problem(subject)?, settings.horizon as usize, settings.seed);
    let (model, budget) = (&*problem.model, subject.allowance(WORK));
    let reachable = Reachable::by_any_policy(model, horizon, seed, budget)?;
    let by_radius = CoveringCurve::new(&reachable, Some(settings.epsilon), budget, progress.part(0.1, 0.35))?;
    let dimension = CoveringSlope::new(&reachable, None, budget, progress.part(0.35, 0.45))?.dimension;

    // A ring is compared where every history can be listed, so that the small exponent is not lost in noise.
    let affordable = reachable.steps.get(COVERAGE_BELIEFS).map_or(horizon, |&step| step as usize - 1);
    let coverage_horizon =
        if subject.model.is_some() { horizon } else { reachable.enumerated.min(affordable) };
    let early = reachable.until(coverage_horizon);
    let target = compile_on(model, &problem.target, horizon).map_err(|error| error.within("target"))?;
    let behavior = compile_on(model, &problem.behavior, horizon).map_err(|error| error.within("behavior"))?;
    let comparison =
        Comparison { model, target: &*target, behavior: &*behavior, seed, budget: subject.budget(3e6) };
    let cover = |epsilon| Ok(Bins::Cover(cover_within(&early, epsilon, budget)?.0));
    let mut covers = COVERAGE_RADII.into_iter().map(cover).collect::<Result<Vec<_>>>()?;
    let found = comparison.ratios_on_each(&mut covers, &[coverage_horizon], progress.part(0.45, 1.0))?;
    let coverage: Curve =
        covers.iter().zip(&found).map(|(cover, found)| (cover.count() as f64, found[0].1.bellman)).collect();
    let exponents = local_slopes(&coverage);
    let rate = |index: usize| {
        let rate = (1.0 - exponents?[index].max(0.0) * dimension?.to_f64()) / 4.0;
        (rate > 0.0).then(|| Quantity::estimate(rate))
    };
    let net = Net::within(&reachable, settings.epsilon, budget)?;
    Ok(Example1Data {
        histories: Curve::by_step(history_counts(model, horizon, budget)),
        shortfall: Shortfall::of(&net, &reachable),
        by_horizon: Curve::by_step(net.sizes.into_iter().take(net.cut_at.unwrap_or(horizon))),
        by_radius,
        enumerated: reachable.enumerated,
        dimension,
        coverage,
        history_coverage: found[found.len() - 1][0].0.bellman,
        coverage_horizon,
        exponents: exponents.map(|slopes| slopes.map(Quantity::estimate)),
        assumed_exponent: subject.model.is_none().then(|| Quantity::exact(0.5 / f64::from(settings.blocks))),
        rates: [0, 1].map(rate),
    })
}

/// The cover's size on other rings.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example1Rings {
    by_blocks: Curve,
    by_states: Curve,
    /// The paper's bound on the covering number, against the number of states.
    bound_by_states: Curve,
    states_horizon: usize,
}

pub fn rings(settings: &Example1Settings, _: &Subject, _: Progress) -> Result<Example1Rings> {
    let ring = settings.ring()?;
    let size = |ring: Ring, horizon: usize, work: f64| {
        let reachable = Reachable::by_any_policy(&ring.model()?, horizon, settings.seed, Budget::new(work))?;
        cover_size(&reachable, settings.epsilon, Budget::new(work))
    };
    let horizon = settings.horizon as usize;
    let states_horizon = horizon.min(1 + (WIDE_RING_HISTORIES / ring.blocks).ilog(2 * ring.blocks) as usize);
    let by_blocks = (2..=5)
        .map(|blocks| Ok((blocks.into(), size(Ring { blocks, states: blocks, ..ring }, horizon, WORK)?)));
    let states = [1, 10, 100].map(|each| each * ring.blocks);
    let by_states =
        states.map(|states| Ok((states.into(), size(Ring { states, ..ring }, states_horizon, 1e8)?)));
    let bounds = states.map(|states| (states.into(), covering_bound(states, ring.blocks, settings.epsilon)));
    Ok(Example1Rings {
        by_blocks: by_blocks.collect::<Result<_>>()?,
        by_states: by_states.into_iter().collect::<Result<_>>()?,
        bound_by_states: bounds.into_iter().collect(),
        states_horizon,
    })
}

/// Double sampling's measured error, with its own choice of features, beside the paper's rate.
pub fn experiment<'a>(settings: &Example1Settings, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    // A user's model may have no discount, or too little for its infinite sum to be found quickly.
    let estimator = Estimator::DoubleSampling(BellmanOptions {
        infinite: Some(subject.model.is_none()),
        ..Default::default()
    });
    let experiment = Experiment::against_episodes(
        settings.problem(subject)?,
        estimator,
        &[10, 30, 100, 300, 1000],
        settings.horizon,
        settings.seed,
    );
    Ok(Experiment { rate: Some(-1.0 / 8.0), ..experiment })
}
