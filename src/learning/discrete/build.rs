//! Turns a fitted hidden Markov model into a POMDP.

use super::hidden_markov::{HiddenMarkov, Outputs};
use super::table::Table;
use crate::error::Result;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};

/// Begins the name of each fitted state.
const PREFIX: &str = "fitted-";

/// Whether a model came from a fit. The names of its states say so, since they survive being written to a file.
pub fn is_fitted(model: &Model) -> bool {
    model.states()[0].starts_with(PREFIX)
}

/// If episodes end by themselves, they do so by moving to one more state, which is absorbing, pays 0 and has an observation of its own.
pub fn build(
    fitted: &HiddenMarkov,
    outputs: &Outputs,
    discount: f64,
    warnings: Vec<String>,
) -> Result<Model> {
    let (log, living, levels) = (outputs.log, fitted.states, outputs.levels());
    let (ends, actions, seen) =
        (log.terminated.contains(&true), 0..log.actions().len(), log.observations().len());
    // In falling order of reward, so that the names don't depend on the seed.
    let worth = |state: usize| actions.clone().map(|action| fitted.reward.at(action, 0)[state]).sum::<f64>();
    let mut order = Vec::new();
    for state in 0..living {
        order.insert(order.partition_point(|&other| worth(other) >= worth(state)), state);
    }
    let mut states: Vec<String> = (1..=living).map(|index| format!("{PREFIX}{index}")).collect();
    let mut observations = log.observations().to_vec();
    if ends {
        let mut name = "ended".to_owned();
        states.push(name.clone());
        while observations.contains(&name) {
            name.push('_');
        }
        observations.push(name);
    }
    let (size, symbols) = (states.len(), observations.len());
    let sensor = |table: &Table, action: usize| {
        SparseMatrix::from_fn(size, symbols, |state, observation| match order.get(state) {
            Some(&state) if observation < seen => {
                let symbol = outputs.symbol_of[observation];
                table.at(action, symbol)[state] / outputs.members[symbol] as f64
            }
            state => f64::from(state.is_none() && observation == seen),
        })
    };
    let moves = |action: usize| {
        SparseMatrix::from_fn(size, size, |state, next| {
            let Some(&state) = order.get(state) else { return f64::from(next == living) };
            let endings = (levels..2 * levels).filter(|_| ends);
            let ending: f64 = endings.map(|result| fitted.result.at(action, result)[state]).sum();
            order.get(next).map_or(ending, |&next| (1.0 - ending) * fitted.transition.at(action, next)[state])
        })
    };
    let by_state =
        |state: usize, number: &dyn Fn(usize) -> f64| order.get(state).map_or(0.0, |&state| number(state));
    let rewards = (0..size * actions.len()).map(|cell| {
        by_state(cell / actions.len(), &|state| fitted.reward.at(cell % actions.len(), 0)[state])
    });
    Model::new(ModelParts {
        states,
        actions: log.actions().to_vec(),
        observations,
        discount,
        initial: (0..size).map(|state| by_state(state, &|state| fitted.initial.at(0, state)[0])).collect(),
        transition: actions.clone().map(moves).collect(),
        emission: actions.clone().map(|action| sensor(&fitted.emission, action)).collect(),
        first_emission: Some(sensor(&fitted.first_emission, 0)),
        reward: RewardTable::ByAction(rewards.collect()),
        warnings,
    })
}
