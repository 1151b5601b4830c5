//! Example 1: beliefs that span few dimensions need few balls, and coverage grows slowly with their number.

use super::Subject;
use super::curve::{Curve, log_spaced};
use super::experiment::Experiment;
use crate::abstraction::{Bins, check_epsilon};
use crate::coverage::{Comparison, cover_size, cover_within, history_counts};
use crate::error::{Result, in_range};
use crate::ope::{BellmanOptions, Estimator};
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use serde::{Deserialize, Serialize};

/// A net that uses more than this share of the beliefs is limited by their number, not by their geometry.
const SATURATED: f64 = 0.3;
const COVERAGE_RADII: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// Rings of many states are enumerated to the last step with at most this many histories.
const WIDE_RING_HISTORIES: u32 = 700;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example1Settings {
    blocks: u32,
    horizon: u32,
    epsilon: f64,
    beta: f64,
    accuracy: f64,
    seed: u32,
}

impl Example1Settings {
    fn ring(&self) -> Result<Ring> {
        in_range("horizon", self.horizon.into(), 1.0, 1000.0)?;
        in_range("blocks", self.blocks.into(), 2.0, 10.0)?;
        check_epsilon(self.epsilon)?;
        Ok(Ring { blocks: self.blocks, states: self.blocks, accuracy: self.accuracy, ..Ring::C })
    }
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example1Data {
    histories: Curve,
    by_horizon: Curve,
    /// Against 1/ε.
    by_radius: Curve,
    /// The last step at which beliefs were enumerated, not sampled.
    enumerated: usize,
    /// The number of beliefs sampled, if so many of them need a ball of their own that the sample limits the cover.
    saturated_sample: Option<usize>,
    /// d in N ~ ε^−d.
    dimension: Option<Quantity>,
    /// Bellman coverage against the size of the cover, and on histories, at this horizon.
    coverage: Curve,
    history_coverage: Quantity,
    coverage_horizon: usize,
    /// α in coverage ~ N^α, and the paper's assumption 1/(2m), where m is known.
    exponent: Option<Quantity>,
    assumed_exponent: Option<Quantity>,
    /// (1 − αd)/4: the error falls as n to minus this. None if it doesn't fall.
    rate: Option<Quantity>,
}

pub fn compute(settings: &Example1Settings, subject: &Subject, progress: Progress) -> Result<Example1Data> {
    let (ring, horizon, seed) = (settings.ring()?, settings.horizon as usize, settings.seed);
    let problem = subject.or_else(|| Ok((ring.model()?, ring.softmax(settings.beta))))?;
    let (model, budget) = (&*problem.model, subject.budget(4e6));
    let reachable = Reachable::by_any_policy(model, horizon, seed, budget)?;
    let mut by_radius = Curve::default();
    for (place, inverse) in log_spaced(0.625, 40.0, 13).enumerate() {
        progress.report(0.1 + place as f64 / 40.0)?;
        by_radius.push(inverse, cover_size(&reachable, 1.0 / inverse, budget.share(0.5))?);
    }
    let resolved = 2.0..=SATURATED * reachable.beliefs.rows() as f64;
    let dimension = by_radius.log_slope(|point| resolved.contains(&point.y.to_f64()));

    // A ring is compared where every history can be listed, so that the small exponent is not lost in noise.
    let coverage_horizon = if subject.model.is_some() { horizon } else { reachable.enumerated };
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
    let history_coverage = found[found.len() - 1][0].0.bellman;
    // Lower bounds from samples loosen as the cover grows, so their slope says nothing of the true one.
    let exponent = coverage.log_slope(|point| point.y.basis != Basis::AtLeast).map(|slope| slope.max(0.0));
    let (centers, by_horizon) = cover_within(&reachable, settings.epsilon, budget)?;
    let saturated = reachable.enumerated < horizon && centers.len() as f64 > *resolved.end();
    let rate = exponent.zip(dimension).map(|(exponent, dimension)| (1.0 - exponent * dimension) / 4.0);
    Ok(Example1Data {
        histories: Curve::by_step(history_counts(model, horizon, budget)),
        by_horizon: Curve::by_step(by_horizon),
        saturated_sample: saturated.then(|| reachable.beliefs.rows()),
        by_radius,
        enumerated: reachable.enumerated,
        dimension: dimension.map(Quantity::estimate),
        coverage,
        history_coverage,
        coverage_horizon,
        exponent: exponent.map(Quantity::estimate),
        assumed_exponent: subject.model.is_none().then(|| Quantity::exact(0.5 / f64::from(ring.blocks))),
        rate: rate.filter(|&rate| rate > 0.0).map(Quantity::estimate),
    })
}

/// The cover's size on other rings.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example1Rings {
    by_blocks: Curve,
    by_states: Curve,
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
        .map(|blocks| Ok((blocks.into(), size(Ring { blocks, states: blocks, ..ring }, horizon, 1.5e6)?)));
    let by_states = [1, 10, 100].map(|each| each * ring.blocks).into_iter();
    let by_states =
        by_states.map(|states| Ok((states.into(), size(Ring { states, ..ring }, states_horizon, 1e8)?)));
    Ok(Example1Rings {
        by_blocks: by_blocks.collect::<Result<_>>()?,
        by_states: by_states.collect::<Result<_>>()?,
        states_horizon,
    })
}

/// Double sampling's measured error, with its own choice of features, beside the paper's rate.
pub fn experiment<'a>(settings: &Example1Settings, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    let ring = settings.ring()?;
    let problem = subject.or_else(|| Ok((ring.model()?, ring.softmax(settings.beta))))?;
    // A user's model may have no discount, or too little for its infinite sum to be found quickly.
    let estimator = Estimator::DoubleSampling(BellmanOptions {
        infinite: Some(subject.model.is_none()),
        ..Default::default()
    });
    let experiment = Experiment::against_episodes(
        problem,
        estimator,
        &[10, 30, 100, 300, 1000],
        settings.horizon,
        settings.seed,
    );
    Ok(Experiment { rate: Some(-1.0 / 8.0), ..experiment })
}
