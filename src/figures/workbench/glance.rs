//! The model at a glance: its sizes, and its tables.

use super::heat_map::{HeatMap, run_for};
use crate::error::Result;
use crate::figures::Subject;
use crate::model::{Model, Reference};
use crate::planning::default_target;
use crate::policy::Policy;
use crate::runtime::Progress;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ModelSummary {
    states: usize,
    actions: Vec<String>,
    observations: usize,
    discount: f64,
    /// The discount that solvers use, which is below 1.
    planning_discount: f64,
    /// The least and the greatest r(s, a).
    rewards: (f64, f64),
    /// The number of states in which an episode can start.
    starts: usize,
    warnings: Vec<String>,
    /// The same for two texts that give one model, so that a solution outlives an edit of spaces or comments.
    digest: String,
    /// The softmax of QMDP values that is the target until the user gives one.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Extract<Policy, { kind: 'softmax' }>"))]
    qmdp: Policy,
}

/// A hash of all that an optimal value depends on, and of the actions' names, which a policy holds.
fn digest(model: &Model) -> String {
    let mut hasher = DefaultHasher::new();
    (model.actions(), model.discount().to_bits()).hash(&mut hasher);
    let tables = (0..model.actions().len() as u32)
        .flat_map(|action| [model.transition(action), model.emission(action)])
        .chain(model.first_emission());
    for row in tables.flat_map(|table| table.iter()).chain([model.initial_belief()]) {
        row.len().hash(&mut hasher);
        row.iter().for_each(|(index, p)| (index, p.to_bits()).hash(&mut hasher));
    }
    for state in 0..model.states().len() as u32 {
        model.rewards(state).iter().for_each(|reward| reward.to_bits().hash(&mut hasher));
    }
    format!("{:016x}", hasher.finish())
}

pub fn summary(_: &IgnoredAny, subject: &Subject, _: Progress) -> Result<ModelSummary> {
    let model = subject.own_model()?;
    let (least, most) = model.reward_range();
    // Rewards that cancel in the expectation leave rounding noise.
    let rounded = |reward: f64| if reward.abs() < 1e-14 * (most - least) { 0.0 } else { reward };
    Ok(ModelSummary {
        states: model.states().len(),
        actions: model.actions().to_vec(),
        observations: model.observations().len(),
        discount: model.discount(),
        planning_discount: model.planning_discount(),
        rewards: (rounded(least), rounded(most)),
        starts: model.initial_belief().len(),
        warnings: model.warnings().to_vec(),
        digest: digest(model),
        qmdp: default_target(model),
    })
}

#[derive(Deserialize)]
pub struct TablesSettings {
    action: Reference,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModelTables {
    action: String,
    transition: HeatMap,
    emission: HeatMap,
    reward: HeatMap,
    initial: HeatMap,
}

pub fn tables(settings: &TablesSettings, subject: &Subject, _: Progress) -> Result<ModelTables> {
    let model = subject.own_model()?;
    let (states, action) = (model.states(), settings.action.resolve(model.actions(), "action")?);
    Ok(ModelTables {
        action: model.actions()[action as usize].clone(),
        transition: HeatMap::new(states, states, &|state| model.transition(action).row(state).to_vec()),
        emission: HeatMap::new(states, model.observations(), &|state| {
            model.emission(action).row(state).to_vec()
        }),
        reward: HeatMap::new(states, model.actions(), &|state| {
            // Pooled columns are summed, and rewards should be averaged.
            let (paid, run) = (model.rewards(state as u32), run_for(model.actions().len()));
            let shares = paid.chunks(run).flat_map(|run| run.iter().map(|reward| reward / run.len() as f64));
            (0..).zip(shares).collect()
        }),
        initial: HeatMap::new(&["start".to_owned()], states, &|_| model.initial_belief().to_vec()),
    })
}
