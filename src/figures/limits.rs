//! Four cases in which a cover or a window may not help.

use super::Subject;
use super::projection::{BeliefPlane, Projection};
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{Comparison, CoverageCoefficients, FdvfRatio, Net, cover_within, history_counts};
use crate::error::{Result, in_range};
use crate::model::{Filter, l1, to_dense};
use crate::numeric::DEFAULT_SEED;
use crate::presets::{self, Preset, preset_named};
use crate::quantity::{Basis, Quantity};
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
    /// The histories of every step, and their balls of radius 1.99.
    histories: Quantity,
    balls: Quantity,
    /// Bellman coverage on histories, and on the cover.
    coverage: [Quantity; 2],
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LimitsSample {
    helps: bool,
    horizon: usize,
    /// The radius n^(−1/2), and the size of its greedy cover.
    radius: Quantity,
    balls: Quantity,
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
    /// L∞ at the last step, on windows and on histories.
    coverage: Quantity,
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

fn ratios(
    preset: &Preset,
    mut bins: Bins,
    horizon: usize,
) -> Result<(CoverageCoefficients, CoverageCoefficients)> {
    compare(preset, |comparison| Ok(comparison.ratios(&mut bins, &[horizon], Progress::none())?[0]))
}

fn tree(depth: usize) -> Result<LimitsTree> {
    let (tree, budget) = (presets::tree(Some(depth as u32))?, Budget::new(WORK));
    let reachable = Reachable::by_any_policy(&tree.model, depth, DEFAULT_SEED, budget)?;
    let (centers, balls) = cover_within(&reachable, WIDEST_RADIUS, budget)?;
    let (on_histories, on_cover) = ratios(&tree, Bins::Cover(centers), depth)?;
    let histories = history_counts(&tree.model, depth, budget);
    Ok(LimitsTree {
        helps: helps(on_cover.bellman, on_histories.bellman),
        histories: Quantity::new(
            histories.iter().map(|count| count.to_f64()).sum(),
            Basis::rising_with(histories.iter().map(|count| count.basis)),
        ),
        balls: balls[depth - 1],
        coverage: [on_histories.bellman, on_cover.bellman],
    })
}

fn sample(name: &str, samples: f64) -> Result<LimitsSample> {
    let (model, budget) = (preset_named(name)?.model, Budget::new(WORK));
    let reachable = Reachable::by_any_policy(&model, FIXED_HORIZON, DEFAULT_SEED, budget)?;
    let radius = 1.0 / samples.sqrt();
    let net = Net::within(&reachable, radius, budget)?;
    let beliefs = Quantity::new(reachable.beliefs.rows() as f64, reachable.basis());
    let projection = Projection::new(&model, reachable.beliefs.iter());
    Ok(LimitsSample {
        helps: helps(net.size(), beliefs),
        horizon: FIXED_HORIZON,
        radius: Quantity::exact(radius),
        balls: net.size(),
        beliefs,
        positions: reachable.beliefs.iter().map(|belief| projection.position(belief)).collect(),
        centers: net.centers.iter().map(|center| projection.position(center)).collect(),
        plane: projection.plane,
    })
}

fn lock(length: usize, window: usize) -> Result<LimitsLock> {
    let (on_histories, on_windows) =
        ratios(&presets::lock(Some(length as u32))?, Bins::window(window), length)?;
    Ok(LimitsLock {
        helps: helps(on_windows.linf, on_histories.linf),
        // A coin picks the correct key half of the time.
        reached: (0..length).map(|turns| Quantity::exact(libm::exp2(-(turns as f64)))).collect(),
        coverage: on_windows.linf,
        history_coverage: on_histories.linf,
        count: Quantity::exact(libm::exp2(window as f64)),
    })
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
