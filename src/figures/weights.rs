//! What coverage means: importance weights multiply until a few episodes carry them all.

use super::Subject;
use super::curve::Curve;
use crate::coverage::Comparison;
use crate::error::{Result, in_range};
use crate::numeric::Rng;
use crate::numeric::sort_by;
use crate::policy::{Memory, Policy, Tracker};
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::{Episode, compile_on};
use serde::{Deserialize, Serialize};

/// The share of the total weight that "nearly all" means.
const NEARLY_ALL: f64 = 0.9;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsSettings {
    horizon: u32,
    /// The chance that the target takes its preferred action. The behaviour policy tosses a coin.
    lean: f64,
    episodes: u32,
    seed: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WeightsEpisode {
    /// μ at each step.
    ratios: Vec<f64>,
    /// log₁₀ of their product, after 0, 1, … steps.
    path: Vec<f64>,
    weight: Quantity,
    share: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct WeightsData {
    /// Heaviest first.
    episodes: Vec<WeightsEpisode>,
    /// How many of them carry 90% of the weight.
    carriers: usize,
    /// (Σ w)² / Σ w² in this log.
    effective_size: Quantity,
    /// The largest weight that any episode could have, after each number of steps.
    largest: Curve,
    /// The mean square of the weight, over all possible episodes.
    second_moment: Quantity,
}

pub fn compute(settings: &WeightsSettings, subject: &Subject, progress: Progress) -> Result<WeightsData> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 100.0)? as usize;
    let count = in_range("episodes", settings.episodes.into(), 1.0, 1000.0)? as usize;
    let model = Ring::A.model()?;
    let target = compile_on(&model, &Ring::A.follow(in_range("lean", settings.lean, 0.01, 0.99)?), horizon)?;
    let behavior = compile_on(&model, &Policy::Uniform {}, horizon)?;
    let mut tracker = Tracker::new(Some(&model), &[&*target, &*behavior], Memory::default());
    let mut run = |index: usize| {
        // A stream for each episode lets a longer horizon extend the same episodes.
        let (mut rng, mut episode) = (Rng::stream(settings.seed, index as u32), Episode::default());
        let (mut ratios, mut path, mut probabilities) = (Vec::new(), vec![0.0], [[0.0; 2]; 2]);
        episode.restart(&model, &mut tracker, &mut rng);
        for step in 0..horizon {
            (0..2).for_each(|compiled| {
                tracker.act(compiled, &episode.agent_state, &mut probabilities[compiled])
            });
            let action = rng.choose(probabilities[1]);
            ratios.push(probabilities[0][action] / probabilities[1][action]);
            path.push(path[step] + libm::log10(ratios[step]));
            episode.step(&model, &mut tracker, action as u32, &mut rng);
        }
        WeightsEpisode { weight: Quantity::exact(ratios.iter().product()), ratios, path, share: 0.0 }
    };
    let mut episodes: Vec<_> = (0..count).map(&mut run).collect();
    sort_by(&mut episodes, |a, b| b.path[horizon].total_cmp(&a.path[horizon]));
    let total: f64 = episodes.iter().map(|episode| episode.weight.to_f64()).sum();
    episodes.iter_mut().for_each(|episode| episode.share = episode.weight.to_f64() / total);
    let mut carried = 0.0;
    let short = |episode: &&WeightsEpisode| {
        carried += episode.share;
        carried < NEARLY_ALL - 1e-12
    };
    let comparison = Comparison {
        model: &model,
        target: &*target,
        behavior: &*behavior,
        seed: settings.seed,
        budget: subject.budget(1e6),
    };
    // After h actions a history is at step h + 1.
    let moments = comparison.on_histories(&(1..=horizon + 1).collect::<Vec<_>>(), progress)?;
    Ok(WeightsData {
        carriers: 1 + episodes.iter().take_while(short).count(),
        effective_size: Quantity::new(
            1.0 / episodes.iter().map(|e| e.share * e.share).sum::<f64>(),
            Basis::Exact,
        ),
        largest: (0..).map(f64::from).zip(moments.iter().map(|ratios| ratios.linf)).collect(),
        second_moment: moments[horizon].l2,
        episodes,
    })
}
