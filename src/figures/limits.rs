//! Four cases in which a cover or a window may not help.

use super::Subject;
use super::curve::{Curve, log_spaced, steps_up_to};
use super::projection::{BeliefPlane, Projection};
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{
    Comparison, FdvfRatio, Forgetting, Net, Ratios, cover_size, cover_within, history_counts,
};
use crate::error::{Result, in_range};
use crate::model::{Filter, l1, to_dense};
use crate::numeric::DEFAULT_SEED;
use crate::presets::{self, Preset, preset_named};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use serde::{Deserialize, Serialize};

const WORK: f64 = 2e7;
/// The horizon at which the sample grows, and the longest window tried on Tiger.
const FIXED_HORIZON: usize = 4;
const LONGEST: usize = 12;
/// Different one-hot beliefs are 2 apart, so no smaller radius merges them.
const WIDEST_RADIUS: f64 = 1.99;
/// An abstraction helps if it at least halves what it is meant to reduce.
const HELPFUL: f64 = 0.5;
/// The observations on which Tiger's two histories differ, and the step at which its FDVF ratio is taken.
const OLD_GROWLS: usize = 4;
const TIGER_STEP: usize = 6;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsSettings {
    depth: u32,
    /// The model whose sample grows.
    model: String,
    samples: f64,
    lock_length: u32,
    window_length: u32,
    tiger_window: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LimitsTree {
    helps: bool,
    /// Against the horizon: histories up to it, and balls of radius 1.99.
    histories: Curve,
    balls: Curve,
    /// Bellman coverage on histories, and on the cover.
    coverage: [Quantity; 2],
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsSample {
    helps: bool,
    horizon: usize,
    /// The radius n^(−1/2), and the size of its cover: at the chosen n, and against n.
    radius: Quantity,
    balls: Quantity,
    by_samples: Curve,
    beliefs: Quantity,
    plane: BeliefPlane,
    positions: Vec<[f64; 2]>,
    centers: Vec<[f64; 2]>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsLock {
    helps: bool,
    /// The share of the log that reaches each position. The target reaches them all.
    reached: Vec<Quantity>,
    /// L∞ on windows against the horizon, and on histories at the last step.
    coverage: Curve,
    history_coverage: Quantity,
    /// The count (|O||A|)^T.
    count: Quantity,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsTiger {
    helps: bool,
    /// What two listeners heard, 0 for left. They agree on the window at the end.
    tapes: [Vec<u32>; 2],
    /// The probability that each then gives to the left door, and their L1 distance.
    left: [Quantity; 2],
    distance: Quantity,
    /// A window's diameter against T: Tiger's from below, and a mixing ring's from above.
    diameter: Curve,
    ring_diameter: Curve,
    /// The FDVF ratio for Tiger's target lifted to windows of 2 and of 3.
    ratios: Vec<FdvfRatio>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LimitsData {
    tree: LimitsTree,
    sample: LimitsSample,
    lock: LimitsLock,
    tiger: LimitsTiger,
}

fn helps(with: Quantity, without: Quantity) -> bool {
    with.to_f64() <= HELPFUL * without.to_f64()
}

fn compare<T>(preset: &Preset, measure: impl FnOnce(Comparison) -> Result<T>) -> Result<T> {
    let (model, seed, budget) = (&preset.model, DEFAULT_SEED, Budget::new(WORK));
    let (target, behavior) = (compile_on(model, &preset.target, 1)?, compile_on(model, &preset.behavior, 1)?);
    measure(Comparison { model, target: &*target, behavior: &*behavior, seed, budget })
}

fn ratios(preset: &Preset, mut bins: Bins, horizons: &[usize]) -> Result<Vec<(Ratios, Ratios)>> {
    compare(preset, |comparison| comparison.ratios(&mut bins, horizons, Progress::none()))
}

fn tree(depth: usize) -> Result<LimitsTree> {
    let (tree, budget) = (presets::tree(Some(depth as u32))?, Budget::new(WORK));
    let reachable = Reachable::by_any_policy(&tree.model, depth, DEFAULT_SEED, budget)?;
    let (centers, balls) = cover_within(&reachable, WIDEST_RADIUS, budget)?;
    let (on_histories, on_cover) = ratios(&tree, Bins::Cover(centers), &[depth])?[0];
    let up_to = history_counts(&tree.model, depth, budget).into_iter().scan(0.0, |sum, count| {
        *sum += count.to_f64();
        Some(Quantity::new(*sum, count.basis))
    });
    Ok(LimitsTree {
        helps: helps(on_cover.bellman, on_histories.bellman),
        histories: Curve::by_step(up_to),
        balls: Curve::by_step(balls),
        coverage: [on_histories.bellman, on_cover.bellman],
    })
}

fn sample(name: &str, samples: f64) -> Result<LimitsSample> {
    let (model, budget) = (preset_named(name)?.model, Budget::new(WORK));
    let reachable = Reachable::by_any_policy(&model, FIXED_HORIZON, DEFAULT_SEED, budget)?;
    let radius = |samples: f64| 1.0 / samples.sqrt();
    let net = Net::within(&reachable, radius(samples), budget)?;
    let beliefs = Quantity::new(reachable.beliefs.rows() as f64, reachable.basis());
    let by_samples = log_spaced(1.0, 1e8, 17).map(|n| Ok((n, cover_size(&reachable, radius(n), budget)?)));
    let projection = Projection::new(&model, reachable.beliefs.iter());
    Ok(LimitsSample {
        helps: helps(net.size(), beliefs),
        horizon: FIXED_HORIZON,
        radius: Quantity::exact(radius(samples)),
        balls: net.size(),
        by_samples: by_samples.collect::<Result<_>>()?,
        beliefs,
        positions: reachable.beliefs.iter().map(|belief| projection.position(belief)).collect(),
        centers: net.centers.iter().map(|center| projection.position(center)).collect(),
        plane: projection.plane,
    })
}

fn lock(length: usize, window: usize) -> Result<LimitsLock> {
    let horizons = steps_up_to(length, 40);
    let found = ratios(&presets::lock(Some(length as u32))?, Bins::window(window), &horizons)?;
    let (on_histories, on_windows) = found[found.len() - 1];
    Ok(LimitsLock {
        helps: helps(on_windows.linf, on_histories.linf),
        // A coin picks the correct key half of the time.
        reached: (0..length).map(|turns| Quantity::exact(libm::exp2(-(turns as f64)))).collect(),
        coverage: horizons
            .iter()
            .zip(found)
            .map(|(&horizon, sides)| (horizon as f64, sides.1.linf))
            .collect(),
        history_coverage: on_histories.linf,
        count: Quantity::exact(libm::exp2(window as f64)),
    })
}

fn forgetting(name: &str) -> Result<Forgetting> {
    let (model, budget) = (preset_named(name)?.model, Budget::new(8e5));
    let reachable = Reachable::by_any_policy(&model, LONGEST, DEFAULT_SEED, budget.share(0.2))?;
    Ok(Forgetting::new(&model, &reachable, LONGEST, budget))
}

fn tiger(window: usize) -> Result<LimitsTiger> {
    let tiger = preset_named("tiger")?;
    let shared = (0..window as u32).map(|index| index % 2);
    let tapes =
        [0, 1].map(|side| std::iter::repeat_n(side, OLD_GROWLS).chain(shared.clone()).collect::<Vec<_>>());
    let beliefs = tapes.each_ref().map(|tape| {
        let (mut filter, mut belief) = (Filter::new(&tiger.model), tiger.model.initial_belief().to_vec());
        tape.iter().for_each(|&growl| _ = filter.update(&mut belief, 0, growl));
        belief
    });
    let ratio = |length: u32| {
        let lifted = Preset { target: tiger.target.lifted(Abstraction::Window { length }), ..tiger.clone() };
        compare(&lifted, |comparison| Ok(comparison.fdvf(&Bins::window(length as usize), TIGER_STEP)[1]))
    };
    let distance = Quantity::exact(l1(&beliefs[0], &beliefs[1]));
    Ok(LimitsTiger {
        helps: helps(distance, Quantity::exact(2.0)),
        left: beliefs.map(|belief| Quantity::exact(to_dense(&belief, 2)[0])),
        tapes,
        distance,
        diameter: Curve::by_step(forgetting("tiger")?.lower),
        ring_diameter: Curve::by_step(forgetting("A")?.upper),
        ratios: vec![ratio(2)?, ratio(3)?],
    })
}

pub fn compute(settings: &LimitsSettings, _: &Subject, _: Progress) -> Result<LimitsData> {
    let whole =
        |name, value: u32, most: f64| in_range(name, value.into(), 1.0, most).map(|value| value as usize);
    Ok(LimitsData {
        tree: tree(whole("depth", settings.depth, 10.0)?)?,
        sample: sample(&settings.model, in_range("samples", settings.samples, 1.0, 1e12)?)?,
        lock: lock(
            whole("lockLength", settings.lock_length, 200.0)?,
            whole("windowLength", settings.window_length, 6.0)?,
        )?,
        tiger: tiger(whole("tigerWindow", settings.tiger_window, LONGEST as f64)?)?,
    })
}
