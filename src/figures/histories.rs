//! The opening figure: the tree of histories, and the few balls that their beliefs fall into.

use super::Subject;
use super::projection::{BeliefSpace, Projection};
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
    place: Vec<[f64; 2]>,
    bin: Vec<u32>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoriesBin {
    place: [f64; 2],
    /// How many of the drawn histories of the last step it holds.
    drawn: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HistoriesData {
    space: BeliefSpace,
    /// The names of the corners, where there are any.
    corners: Vec<String>,
    actions: Vec<String>,
    observations: Vec<String>,
    tree: HistoryTree,
    bins: Vec<HistoriesBin>,
    /// The bin with the most histories of the last step.
    fullest: usize,
    /// Possible histories of the last step, and how many of them are drawn.
    histories: Quantity,
    drawn: usize,
    /// The size of the cover of every belief up to that step.
    balls: Quantity,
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
        let (mut layer, mut owed) = (Vec::new(), 0.0);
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
            // Once the fan is full, each history keeps its share of the room, and at least one child.
            owed += widest as f64 / parents.len() as f64;
            let count = children.len();
            let mut wanted = count.min((owed as usize).max(1));
            owed -= wanted as f64;
            let width = span / wanted as f64;
            let mut next = start;
            for (place, (action, observation, belief)) in children.into_iter().enumerate() {
                if rng.below(count - place) < wanted {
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
    let budget = subject.budget(5e6);
    let (mut tree, beliefs) = fan_out(&model, settings.horizon, settings.seed);
    let reachable = Reachable::by_any_policy(&model, horizon, settings.seed, budget)?;
    let (mut centers, sizes) = cover_within(&reachable, epsilon, budget)?;
    // A sample of beliefs may have missed some of those drawn.
    for belief in &beliefs {
        if !centers.covers(belief, epsilon + 1e-9) {
            centers.push(belief)?;
        }
    }
    let projection =
        Projection::new(&beliefs.iter().map(Vec::as_slice).collect::<Vec<_>>(), model.states().len());
    tree.place = beliefs.iter().map(|belief| projection.place(belief)).collect();
    tree.bin = beliefs.iter().map(|belief| centers.nearest(belief).0).collect();
    let mut bins: Vec<_> =
        centers.iter().map(|center| HistoriesBin { place: projection.place(center), drawn: 0 }).collect();
    let last = &tree.bin[tree.step.partition_point(|&step| step < settings.horizon)..];
    last.iter().for_each(|&bin| bins[bin as usize].drawn += 1);
    Ok(HistoriesData {
        space: projection.space,
        corners: model
            .states()
            .iter()
            .filter(|_| projection.space != BeliefSpace::Projection)
            .cloned()
            .collect(),
        actions: model.actions().to_vec(),
        observations: model.symbols().to_vec(),
        fullest: (0..bins.len()).max_by_key(|&bin| bins[bin].drawn).unwrap_or(0),
        histories: history_counts(&model, horizon, budget)[horizon - 1],
        drawn: last.len(),
        balls: Quantity::new(bins.len() as f64, sizes[horizon - 1].basis),
        tree,
        bins,
    })
}
