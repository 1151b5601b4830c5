//! A belief, step by step, along a history that the reader chooses.

use super::Subject;
use crate::error::Result;
use crate::model::{Belief, Filter, to_dense};
use crate::numeric::sort_by;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// The most states followed, actions offered, and observations offered for each.
const SHOWN_STATES: usize = 6;
const SHOWN_ACTIONS: usize = 32;
const SHOWN_OBSERVATIONS: usize = 6;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateSettings {
    /// Action, observation, action, observation, …, by index.
    history: Vec<u32>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateOutcome {
    index: u32,
    name: String,
    probability: Quantity,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateMove {
    action: String,
    /// The step taken, or the likeliest that could follow.
    outcomes: Vec<BeliefUpdateOutcome>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateState {
    name: String,
    /// Its probability at the start, and after each step.
    path: Vec<Quantity>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct BeliefUpdateData {
    /// The steps up to the first that is impossible.
    taken: Vec<BeliefUpdateMove>,
    /// One for each action.
    offered: Vec<BeliefUpdateMove>,
    states: Vec<BeliefUpdateState>,
    all_states: usize,
    /// The first earlier step, from 0, at which the belief was what it is now.
    same_as: Option<usize>,
}

pub fn compute(settings: &BeliefUpdateSettings, subject: &Subject, _: Progress) -> Result<BeliefUpdateData> {
    let model = subject.model_or_preset("tiger")?;
    let mut filter = Filter::new(&model);
    let outcome = |index: u32, probability: f64| BeliefUpdateOutcome {
        index,
        name: model.observations()[index as usize].clone(),
        probability: Quantity::exact(probability),
    };
    let (mut beliefs, mut taken): (Vec<Belief>, _) = (Vec::new(), Vec::new());
    let mut now = model.initial_belief().to_vec();
    for step in settings.history.chunks_exact(2) {
        // A link may hold the history of another model.
        let (action, observation) =
            (model.actions().get(step[0] as usize), model.observations().get(step[1] as usize));
        let Some((action, _)) = action.zip(observation) else { break };
        let mut next = now.clone();
        let probability = filter.update(&mut next, step[0], step[1]);
        if probability == 0.0 {
            break;
        }
        taken
            .push(BeliefUpdateMove { action: action.clone(), outcomes: vec![outcome(step[1], probability)] });
        beliefs.push(std::mem::replace(&mut now, next));
    }
    let same_as = beliefs.iter().position(|earlier| crate::model::l1(earlier, &now) < 1e-12);
    let offer = |(action, name): (u32, &String)| {
        let mut branches = filter.successors(&now, action);
        sort_by(&mut branches, |a, b| b.1.total_cmp(&a.1));
        branches.truncate(SHOWN_OBSERVATIONS);
        sort_by(&mut branches, |a, b| a.0.cmp(&b.0));
        BeliefUpdateMove {
            action: name.clone(),
            outcomes: branches.iter().map(|b| outcome(b.0, b.1)).collect(),
        }
    };
    let offered = (0..).zip(model.actions()).take(SHOWN_ACTIONS).map(offer).collect();
    let all_states = model.states().len();
    let last = to_dense(&now, all_states);
    let mut shown: Vec<usize> = (0..all_states).collect();
    sort_by(&mut shown, |&a, &b| last[b].total_cmp(&last[a]));
    shown.truncate(SHOWN_STATES);
    sort_by(&mut shown, Ord::cmp);
    beliefs.push(now);
    let follow = |&state: &usize| {
        let chance = |belief: &Belief| {
            belief.iter().find(|entry| entry.0 as usize == state).map_or(0.0, |entry| entry.1)
        };
        BeliefUpdateState {
            name: model.states()[state].clone(),
            path: beliefs.iter().map(chance).map(Quantity::exact).collect(),
        }
    };
    Ok(BeliefUpdateData { taken, offered, states: shown.iter().map(follow).collect(), all_states, same_as })
}
