//! Four cases in which covering and windows do not help.

use super::Subject;
use super::curve::{Curve, log_spaced, steps_up_to};
use crate::abstraction::Bins;
use crate::coverage::{Comparison, Forgetting, Ratios, cover_size, cover_within, history_counts};
use crate::error::{Result, in_range};
use crate::numeric::DEFAULT_SEED;
use crate::presets::{self, Preset, preset_named};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use serde::{Deserialize, Serialize};

/// The horizon at which the sample grows, and the longest window tried on Tiger.
const FIXED_HORIZON: usize = 4;
const LONGEST: usize = 12;
/// Different one-hot beliefs are 2 apart.
const NEARLY_EVERYTHING: f64 = 1.99;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsSettings {
    depth: u32,
    samples: f64,
    lock_length: u32,
    window_length: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsData {
    /// Against the horizon: histories up to it, and balls of radius 1.99.
    tree_histories: Curve,
    tree_balls: Curve,
    /// Bellman coverage on histories, and on the cover.
    tree_coverage: [Quantity; 2],
    /// The size of the cover of radius n^(−1/2): against n, and at the chosen n.
    sample_balls: Curve,
    sample_chosen: Quantity,
    sample_beliefs: Quantity,
    sample_horizon: usize,
    /// L∞ on windows against the horizon, and the count (|O||A|)^T.
    lock_coverage: Curve,
    lock_count: Quantity,
    /// A window's diameter against T: Tiger's from below, and a mixing ring's from above.
    tiger_diameter: Curve,
    ring_diameter: Curve,
}

fn ratios(preset: &Preset, mut bins: Bins, horizons: &[usize]) -> Result<Vec<(Ratios, Ratios)>> {
    let model = &preset.model;
    let (target, behavior) = (compile_on(model, &preset.target, 1)?, compile_on(model, &preset.behavior, 1)?);
    let comparison = Comparison {
        model,
        target: &*target,
        behavior: &*behavior,
        seed: DEFAULT_SEED,
        budget: Budget::new(2e7),
    };
    comparison.ratios(&mut bins, horizons, Progress::none())
}

fn forgetting(name: &str) -> Result<Forgetting> {
    let (model, budget) = (preset_named(name)?.model, Budget::new(8e5));
    Ok(Forgetting::new(
        &model,
        &Reachable::by_any_policy(&model, LONGEST, DEFAULT_SEED, budget.share(0.2))?,
        LONGEST,
        budget,
    ))
}

pub fn compute(settings: &LimitsSettings, _: &Subject, _: Progress) -> Result<LimitsData> {
    let budget = Budget::new(2e7);
    let depth = in_range("depth", settings.depth.into(), 1.0, 10.0)? as usize;
    let samples = in_range("samples", settings.samples, 1.0, 1e12)?;
    let length = in_range("windowLength", settings.window_length.into(), 1.0, 6.0)?;

    let tree = presets::tree(Some(settings.depth))?;
    let (centers, balls) = cover_within(
        &Reachable::by_any_policy(&tree.model, depth, DEFAULT_SEED, budget)?,
        NEARLY_EVERYTHING,
        budget,
    )?;
    let (on_histories, on_cover) = ratios(&tree, Bins::Cover(centers), &[depth])?[0];
    let up_to = history_counts(&tree.model, depth, budget).into_iter().scan(0.0, |sum, count| {
        *sum += count.to_f64();
        Some(Quantity::new(*sum, count.basis))
    });

    let ring = Reachable::by_any_policy(&preset_named("C")?.model, FIXED_HORIZON, DEFAULT_SEED, budget)?;
    let balls_for = |samples: f64| cover_size(&ring, 1.0 / samples.sqrt(), budget);

    let lock = presets::lock(Some(in_range("lockLength", settings.lock_length.into(), 1.0, 200.0)? as u32))?;
    let horizons = steps_up_to(settings.lock_length as usize, 40);
    let locked = ratios(&lock, Bins::window(length as usize), &horizons)?;
    Ok(LimitsData {
        tree_histories: Curve::by_step(up_to),
        tree_balls: Curve::by_step(balls),
        tree_coverage: [on_histories.bellman, on_cover.bellman],
        sample_balls: log_spaced(1.0, 1e8, 17).map(|n| Ok((n, balls_for(n)?))).collect::<Result<_>>()?,
        sample_chosen: balls_for(samples)?,
        sample_beliefs: Quantity::new(ring.beliefs.rows() as f64, ring.basis()),
        sample_horizon: FIXED_HORIZON,
        lock_coverage: horizons
            .iter()
            .zip(locked)
            .map(|(&horizon, sides)| (horizon as f64, sides.1.linf))
            .collect(),
        lock_count: Quantity::exact(libm::exp2(length)),
        tiger_diameter: Curve::by_step(forgetting("tiger")?.lower),
        ring_diameter: Curve::by_step(forgetting("A")?.upper),
    })
}
