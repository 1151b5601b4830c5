//! One episode, step by step: what the agent believed, and why it acted as it did.

use super::heat_map::HeatAxis;
use crate::error::Result;
use crate::figures::Subject;
use crate::model::Entry;
use crate::numeric::Rng;
use crate::policy::{Alpha, Memory, Policy, Tracker};
use crate::runtime::Progress;
use crate::simulation::{Episode, compile_on};
use serde::{Deserialize, Serialize};

const STEPS: usize = 40;
/// The most states of a belief that are named.
const NAMED: usize = 8;

#[derive(Deserialize)]
pub struct EpisodeSettings {
    seed: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct EpisodeStep {
    observation: String,
    /// The hidden state, its run among the pooled states, and the belief's mass on it.
    state: String,
    state_run: usize,
    on_state: f64,
    pooled: Vec<f64>,
    /// The likeliest states, with their masses.
    likeliest: Vec<(String, f64)>,
    /// The number of other states that are possible, and their mass.
    others: (usize, f64),
    /// The node of a policy graph.
    node: Option<u32>,
    /// Q(b, a), for a policy that acts by it.
    values: Option<Vec<f64>>,
    probabilities: Vec<f64>,
    action: u32,
    reward: f64,
    /// The discounted sum of the rewards so far.
    total: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct EpisodeData {
    actions: Vec<String>,
    states: HeatAxis,
    steps: Vec<EpisodeStep>,
}

pub fn compute(settings: &EpisodeSettings, subject: &Subject, progress: Progress) -> Result<EpisodeData> {
    let (model, policy) = (subject.own_model()?, subject.target.clone().unwrap_or_default());
    let compiled = compile_on(model, &policy, STEPS)?;
    let is_graph = matches!(policy.unsoftened(), Policy::Graph { .. }) && !compiled.memory_needed().belief;
    let vectors = policy.unsoftened().vectors(model).filter(|_| !is_graph);
    let value_function = vectors.map(|vectors| Alpha::new(&vectors, None, model)).transpose()?;
    let mut tracker = Tracker::new(Some(model), &[&*compiled], Memory::BELIEF);
    let (mut episode, mut rng) = (Episode::default(), Rng::new(settings.seed));
    episode.restart(model, &mut tracker, &mut rng);

    let (states, count) = (HeatAxis::new(model.states()), model.actions().len());
    let name = |state: u32| model.states()[state as usize].clone();
    let (mut steps, mut total, mut weight) = (Vec::new(), 0.0, 1.0);
    for step in 0..STEPS {
        progress.tick(step, STEPS)?;
        let Episode { state, observation, agent_state } = episode.clone();
        let mut probabilities = vec![0.0; count];
        tracker.act(0, &agent_state, &mut probabilities);
        let values = value_function.as_ref().map(|function| {
            let mut values = vec![0.0; count];
            function.action_values(&agent_state.belief, &mut values);
            values
        });
        let action = rng.choose(probabilities.iter().copied()) as u32;
        let reward = episode.step(model, &mut tracker, action, &mut rng);
        total += weight * reward;
        weight *= model.discount();
        let (likeliest, others) = likeliest(&agent_state.belief, model.states().len());
        steps.push(EpisodeStep {
            observation: model.symbols()[observation as usize].clone(),
            state: name(state),
            state_run: state as usize / states.run,
            on_state: agent_state.belief.iter().find(|entry| entry.0 == state).map_or(0.0, |entry| entry.1),
            pooled: states.pool(agent_state.belief.iter().copied()),
            likeliest: likeliest.into_iter().map(|(state, mass)| (name(state), mass)).collect(),
            others: (others.len(), others.iter().fold(0.0, |sum, entry| sum + entry.1)),
            node: is_graph.then(|| agent_state.memory[0] as u32),
            values,
            probabilities,
            action,
            reward,
            total,
        });
    }
    Ok(EpisodeData { actions: model.actions().to_vec(), states, steps })
}

/// The states to name, and the rest. A small model's are all named, in their own order, so that the bars don't move.
fn likeliest(belief: &[Entry], states: usize) -> (Vec<Entry>, Vec<Entry>) {
    if states <= NAMED {
        return ((0..).zip(crate::model::to_dense(belief, states)).collect(), Vec::new());
    }
    let mut named = belief.to_vec();
    named.sort_by(|a, b| b.1.total_cmp(&a.1));
    let others = named.split_off(named.len().min(NAMED));
    (named, others)
}
