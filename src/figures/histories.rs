//! The opening figure: the tree of histories, and the few balls that their beliefs fall into.

use super::Subject;
use super::projection::{BeliefPlane, Projection};
use crate::abstraction::check_epsilon;
use crate::coverage::{cover_within, history_counts};
use crate::error::{Result, in_range};
use crate::model::{Belief, Filter, Model};
use crate::numeric::Rng;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use crate::simulation::Reachable;
use serde::{Deserialize, Serialize};

/// The most histories drawn at one step, and in all.
const WIDEST: usize = 720;
const MOST_DRAWN: usize = 5000;
/// Enough to list every belief of the opening picture, so that its counts are exact.
const WORK: f64 = 2.4e7;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoriesSettings {
    model: String,
    horizon: u32,
    epsilon: f64,
    seed: u32,
}

/// The histories that are drawn, column by column, each after its parent.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoryTree {
    /// −1 at the first step.
    parent: Vec<i32>,
    step: Vec<u32>,
    action: Vec<u32>,
    observation: Vec<u32>,
    /// From 0 to 1 across the fan.
    across: Vec<f32>,
    /// Of its belief.
    position: Vec<[f64; 2]>,
    bin: Vec<u32>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoriesBin {
    position: [f64; 2],
    /// How many of the drawn histories of the last step it holds.
    drawn: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoriesData {
    plane: BeliefPlane,
    actions: Vec<String>,
    observations: Vec<String>,
    tree: HistoryTree,
    /// In order of the step at which each is first needed.
    bins: Vec<HistoriesBin>,
    /// For each step: its possible histories, and the size of the cover of every belief up to it.
    histories: Vec<Quantity>,
    balls: Vec<Quantity>,
    /// How many histories of the last step are drawn.
    drawn: usize,
}

/// A history with its slice of the fan.
struct Branch {
    parent: i32,
    action: u32,
    observation: u32,
    belief: Belief,
    slice: (f64, f64),
}

fn fan_out(model: &Model, horizon: u32, seed: u32) -> (HistoryTree, Vec<Belief>) {
    let (mut filter, mut rng) = (Filter::new(model), Rng::new(seed));
    let (mut tree, mut beliefs) = (HistoryTree::default(), Vec::<Belief>::new());
    let widest = WIDEST.min(MOST_DRAWN / horizon as usize);
    let mut parents = vec![(-1, (0.0, 1.0))];
    for step in 1..=horizon {
        let (mut layer, mut room) = (Vec::new(), 0.0);
        for &(parent, (start, span)) in &parents {
            let mut children = Vec::new();
            for action in 0..if step == 1 { 1 } else { model.actions().len() as u32 } {
                let found = if step == 1 {
                    filter.starts()
                } else {
                    filter.successors(&beliefs[parent as usize], action)
                };
                children
                    .extend(found.into_iter().map(|(observation, _, belief)| (action, observation, belief)));
            }
            // When a step has too many histories to draw, each parent gets an equal random share, of at least one child.
            room += widest as f64 / parents.len() as f64;
            let count = children.len();
            let mut wanted = count.min((room as usize).max(1));
            room -= wanted as f64;
            let width = span / wanted as f64;
            let mut next = start;
            for (index, (action, observation, belief)) in children.into_iter().enumerate() {
                if rng.below(count - index) < wanted {
                    layer.push(Branch { parent, action, observation, belief, slice: (next, width) });
                    (wanted, next) = (wanted - 1, next + width);
                }
            }
        }
        parents = (beliefs.len() as i32..).zip(layer.iter().map(|branch| branch.slice)).collect();
        for Branch { parent, action, observation, belief, slice } in layer {
            tree.parent.push(parent);
            tree.step.push(step);
            tree.action.push(action);
            tree.observation.push(observation);
            tree.across.push((slice.0 + slice.1 / 2.0) as f32);
            beliefs.push(belief);
        }
    }
    (tree, beliefs)
}

pub fn compute(settings: &HistoriesSettings, subject: &Subject, _: Progress) -> Result<HistoriesData> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 100.0)? as usize;
    let epsilon = check_epsilon(settings.epsilon)?;
    let model = subject.model_or_preset(&settings.model)?;
    let budget = subject.allowance(WORK);
    let (mut tree, beliefs) = fan_out(&model, settings.horizon, settings.seed);
    let reachable = Reachable::by_any_policy(&model, horizon, settings.seed, budget)?;
    let (mut centers, mut balls) = cover_within(&reachable, epsilon, budget)?;
    // A sample of beliefs may have missed some of those drawn.
    for belief in &beliefs {
        if !centers.covers(belief, epsilon + 1e-9) {
            centers.push(belief)?;
        }
    }
    balls[horizon - 1] = Quantity::new(centers.len() as f64, balls[horizon - 1].basis);
    let projection = Projection::new(&model, beliefs.iter().map(Vec::as_slice).chain(centers.iter()));
    tree.position = beliefs.iter().map(|belief| projection.position(belief)).collect();
    tree.bin = beliefs.iter().map(|belief| centers.nearest(belief).0).collect();
    let mut bins: Vec<_> = centers
        .iter()
        .map(|center| HistoriesBin { position: projection.position(center), drawn: 0 })
        .collect();
    let last = &tree.bin[tree.step.partition_point(|&step| step < settings.horizon)..];
    last.iter().for_each(|&bin| bins[bin as usize].drawn += 1);
    Ok(HistoriesData {
        plane: projection.plane,
        actions: model.actions().to_vec(),
        observations: model.symbols().to_vec(),
        histories: history_counts(&model, horizon, budget),
        drawn: last.len(),
        balls,
        tree,
        bins,
    })
}
