//! A belief, step by step, along a history that the reader chooses, beside another history to meet.

use super::Subject;
use super::projection::{BeliefPlane, Projection};
use crate::error::Result;
use crate::model::{Belief, Filter, Model, l1, to_dense};
use crate::numeric::DEFAULT_SEED;
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::Reachable;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::VecDeque;

/// The most states followed, actions offered, and observations offered for each.
const SHOWN_STATES: usize = 6;
const SHOWN_ACTIONS: usize = 32;
const SHOWN_OBSERVATIONS: usize = 6;
/// Two histories meet when their beliefs are within this L1 distance.
const NEAR: f64 = 0.15;
/// Work for the search for a second way to the goal, and for the beliefs that fix a projection.
const SEARCH_WORK: f64 = 3e5;
const PROJECTED_STEPS: usize = 12;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateSettings {
    model: String,
    /// Action, observation, action, observation, …, by index.
    history: Vec<u32>,
    /// Another history, whose belief the reader is asked to reach.
    goal: Vec<u32>,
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
pub struct BeliefUpdateChoice {
    action: String,
    /// The likeliest observations that could follow.
    outcomes: Vec<BeliefUpdateOutcome>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeliefUpdateStep {
    action: String,
    observation: String,
    /// Where the belief is after the action's transition, and then after the observation is weighed.
    predicted: [f64; 2],
    weighed: [f64; 2],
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
pub struct BeliefUpdateGoal {
    steps: Vec<BeliefUpdateStep>,
    radius: f64,
    /// From the reader's belief to the goal's.
    distance: Quantity,
    /// Whether the reader is within the radius, by a different history.
    reached: bool,
    /// A shortest history that does reach it, and begins differently, if the search found one.
    solution: Option<Vec<u32>>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct BeliefUpdateData {
    plane: BeliefPlane,
    start: [f64; 2],
    /// The steps up to the first that is impossible.
    taken: Vec<BeliefUpdateStep>,
    goal: Option<BeliefUpdateGoal>,
    /// One for each action.
    offered: Vec<BeliefUpdateChoice>,
    states: Vec<BeliefUpdateState>,
    all_states: usize,
    /// The first earlier step, from 0, at which the belief was what it is now.
    same_as: Option<usize>,
}

/// The possible part of a history, filtered.
struct Route<'h> {
    history: &'h [u32],
    predictions: Vec<Belief>,
    /// At the start, and after each step.
    beliefs: Vec<Belief>,
}

impl<'h> Route<'h> {
    fn new(model: &Model, history: &'h [u32]) -> Self {
        let mut filter = Filter::new(model);
        let (mut predictions, mut beliefs) = (Vec::new(), vec![model.initial_belief().to_vec()]);
        for step in history.chunks_exact(2) {
            // A link may hold the history of another model.
            if step[0] as usize >= model.actions().len() || step[1] as usize >= model.observations().len() {
                break;
            }
            let (mut predicted, mut belief) = (Belief::new(), beliefs[predictions.len()].clone());
            filter.predict(&belief, step[0], &mut predicted);
            if filter.update(&mut belief, step[0], step[1]) == 0.0 {
                break;
            }
            predictions.push(predicted);
            beliefs.push(belief);
        }
        Self { history: &history[..2 * predictions.len()], predictions, beliefs }
    }

    fn end(&self) -> &Belief {
        &self.beliefs[self.predictions.len()]
    }

    fn steps(&self, model: &Model, projection: &Projection) -> Vec<BeliefUpdateStep> {
        let step = |(index, pair): (usize, &[u32])| BeliefUpdateStep {
            action: model.actions()[pair[0] as usize].clone(),
            observation: model.observations()[pair[1] as usize].clone(),
            predicted: projection.position(&self.predictions[index]),
            weighed: projection.position(&self.beliefs[index + 1]),
        };
        self.history.chunks_exact(2).enumerate().map(step).collect()
    }

    /// Breadth first, among histories whose first observation differs from this one's.
    fn another_way(&self, model: &Model) -> Option<Vec<u32>> {
        let (mut filter, mut budget) = (Filter::new(model), Budget::new(SEARCH_WORK));
        let mut queue = VecDeque::from([(Vec::new(), self.beliefs[0].clone())]);
        while let Some((history, belief)) = queue.pop_front() {
            for action in 0..model.actions().len() as u32 {
                for (observation, _, next) in filter.successors(&belief, action) {
                    if history.is_empty() && observation == self.history[1] {
                        continue;
                    }
                    let longer = [&history[..], &[action, observation]].concat();
                    if l1(&next, self.end()) <= NEAR {
                        return Some(longer);
                    }
                    if !budget.spend(60 + std::mem::take(&mut filter.work)) {
                        return None;
                    }
                    queue.push_back((longer, next));
                }
            }
        }
        None
    }
}

fn choices(model: &Model, belief: &Belief) -> Vec<BeliefUpdateChoice> {
    let mut filter = Filter::new(model);
    let outcome = |(index, probability, _): (u32, f64, Belief)| BeliefUpdateOutcome {
        index,
        name: model.observations()[index as usize].clone(),
        probability: Quantity::exact(probability),
    };
    let choice = |(action, name): (u32, &String)| {
        let mut branches = filter.successors(belief, action);
        // Positive numbers have the order of their bits.
        branches.sort_by_cached_key(|branch| Reverse(branch.1.to_bits()));
        branches.truncate(SHOWN_OBSERVATIONS);
        branches.sort_by_cached_key(|branch| branch.0);
        BeliefUpdateChoice { action: name.clone(), outcomes: branches.into_iter().map(outcome).collect() }
    };
    (0..).zip(model.actions()).take(SHOWN_ACTIONS).map(choice).collect()
}

/// The states that are likeliest at the end of the route.
fn likeliest_states(model: &Model, route: &Route) -> Vec<BeliefUpdateState> {
    let last = to_dense(route.end(), model.states().len());
    let mut shown: Vec<usize> = (0..last.len()).collect();
    shown.sort_by_cached_key(|&state| Reverse(last[state].to_bits()));
    shown.truncate(SHOWN_STATES);
    shown.sort_unstable();
    let follow = |&state: &usize| {
        let probability = |belief: &Belief| {
            Quantity::exact(
                belief.iter().find(|entry| entry.0 as usize == state).map_or(0.0, |entry| entry.1),
            )
        };
        BeliefUpdateState {
            name: model.states()[state].clone(),
            path: route.beliefs.iter().map(probability).collect(),
        }
    };
    shown.iter().map(follow).collect()
}

pub fn compute(settings: &BeliefUpdateSettings, subject: &Subject, _: Progress) -> Result<BeliefUpdateData> {
    let model = subject.model_or_preset(&settings.model)?;
    let (route, goal) = (Route::new(&model, &settings.history), Route::new(&model, &settings.goal));
    // Beliefs that don't depend on the reader's steps keep a projection nearly still between them.
    let reachable =
        Reachable::by_any_policy(&model, PROJECTED_STEPS, DEFAULT_SEED, Budget::new(SEARCH_WORK))?;
    let drawn = [&route, &goal].into_iter().flat_map(|route| route.beliefs.iter().chain(&route.predictions));
    let projection = Projection::new(&model, reachable.beliefs.iter().chain(drawn.map(Vec::as_slice)));
    let distance = l1(route.end(), goal.end());
    let earlier = &route.beliefs[..route.predictions.len()];
    Ok(BeliefUpdateData {
        start: projection.position(&route.beliefs[0]),
        taken: route.steps(&model, &projection),
        goal: (!goal.history.is_empty()).then(|| BeliefUpdateGoal {
            steps: goal.steps(&model, &projection),
            radius: NEAR,
            distance: Quantity::exact(if distance < 1e-12 { 0.0 } else { distance }),
            reached: distance <= NEAR && !route.history.is_empty() && route.history != goal.history,
            solution: goal.another_way(&model),
        }),
        offered: choices(&model, route.end()),
        states: likeliest_states(&model, &route),
        all_states: model.states().len(),
        same_as: earlier.iter().position(|belief| l1(belief, route.end()) < 1e-12),
        plane: projection.plane,
    })
}
