//! What a POMDP is fitted to, and the POMDP that a fitted hidden Markov model makes.
//!
//! Rewards and endings are emissions too, since they help to tell states apart. The POMDP filters on observations alone.

use super::measurements::{Categorical, Measurements, NO_CELL, WEAK_PRIOR};
use super::search::Fitted;
use super::table::Table;
use crate::error::Result;
use crate::learning::spread_indices;
use crate::log::Log;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};
use crate::numeric::vector::add_scaled;
use std::ops::Range;

/// Rewards with more values than this are put into bins of about equal size.
const REWARD_LEVELS: usize = 12;
const REWARDS_SAMPLED: usize = 100_000;
/// Observations that are seen less often share one symbol. Otherwise held-out episodes hold many that training never
/// saw, and a state with no data, which gives those the most probability, looks like an improvement.
const RARE: usize = 10;
/// Sensors seldom depend on the action, so each action's is shrunk towards the pooled one by this many rows.
const SENSOR_PRIOR: f64 = 10.0;

/// The columns are the first observation, each later one given the action before it, and the results.
pub struct Outputs<'a> {
    pub measurements: Measurements<'a>,
    /// For each observation, the symbol that it is fitted as.
    symbol_of: Vec<usize>,
    /// For each symbol, how many observations share it.
    members: Vec<usize>,
}

impl<'a> Outputs<'a> {
    /// Observations are rare or not by their count in these episodes.
    pub fn new(log: &'a Log, episodes: &[Range<usize>]) -> Self {
        let mut counts = vec![0; log.observations().len()];
        episodes.iter().cloned().flatten().for_each(|row| counts[log.observation[row] as usize] += 1);
        let (mut members, mut shared) = (Vec::new(), None);
        let symbol = |&count: &usize| {
            let symbol = if count < RARE { *shared.get_or_insert(members.len()) } else { members.len() };
            members.resize(members.len().max(symbol + 1), 0);
            members[symbol] += 1;
            symbol
        };
        let symbol_of: Vec<usize> = counts.iter().map(symbol).collect();
        let sensor = |(is_first, contexts, prior): (bool, usize, f64)| {
            let (symbol_of, symbols) = (symbol_of.clone(), members.len());
            let cell = Box::new(move |row: usize| {
                if log.is_first(row) != is_first {
                    return NO_CELL;
                }
                let context = if is_first { 0 } else { log.action[row - 1] as usize };
                (context * symbols + symbol_of[log.observation[row] as usize]) as u32
            });
            Categorical { name: "", labels: vec![String::new(); symbols], contexts, prior, cell }
        };
        let categorical =
            [(true, 1, WEAK_PRIOR), (false, log.actions().len(), SENSOR_PRIOR)].map(sensor).into();
        let mut measurements =
            Measurements { log, numeric: Vec::new(), categorical, before_acting: 2, rewards: None };
        let mut edges: Vec<f64> =
            spread_indices(log.rows(), REWARDS_SAMPLED).map(|row| log.reward[row]).collect();
        edges.sort_unstable_by(f64::total_cmp);
        if edges.windows(2).filter(|pair| pair[0] != pair[1]).count() >= REWARD_LEVELS {
            edges = (0..REWARD_LEVELS).map(|level| edges[level * edges.len() / REWARD_LEVELS]).collect();
        }
        edges.dedup();
        measurements.add_results(edges.split_off(1), true);
        Self { measurements, symbol_of, members }
    }
}

/// For each action, its mean reward in each state. A state that never meets the action takes the action's own mean.
fn mean_rewards(Fitted { model, training, .. }: &Fitted, log: &Log) -> Vec<Vec<f64>> {
    let mut sums = vec![[vec![0.0; model.states], vec![0.0; model.states]]; log.actions().len()];
    training.round(model, |row, posterior| {
        let [rows, rewards] = &mut sums[training.batch.actions[row]];
        add_scaled(rows, 1.0, posterior);
        add_scaled(rewards, log.reward[training.batch.rows[row]], posterior);
    });
    let means = |[rows, rewards]: [Vec<f64>; 2]| {
        let mean = rewards.iter().sum::<f64>() / rows.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        rewards.iter().zip(rows).map(|(sum, rows)| (sum + WEAK_PRIOR * mean) / (rows + WEAK_PRIOR)).collect()
    };
    sums.into_iter().map(means).collect()
}

/// If episodes end by themselves, they do so by moving to one more state, which is absorbing, pays 0 and has an observation of its own.
pub fn build(fitted: &Fitted, outputs: &Outputs, discount: f64, warnings: Vec<String>) -> Result<Model> {
    let (log, model, living) = (outputs.measurements.log, &fitted.model, fitted.model.states);
    let (means, levels) = (mean_rewards(fitted, log), outputs.measurements.categorical[2].labels.len() / 2);
    let (ends, actions, seen) =
        (log.terminated.contains(&true), 0..log.actions().len(), log.observations().len());
    // In falling order of reward, so that the names don't depend on the seed.
    let total = |state: usize| means.iter().map(|of_action| of_action[state]).sum::<f64>();
    let mut order: Vec<usize> = (0..living).collect();
    order.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
    let mut states: Vec<String> = (1..=living).map(|index| format!("fitted-{index}")).collect();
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
            let ending: f64 = endings.map(|result| model.tables[2].at(action, result)[state]).sum();
            order.get(next).map_or(ending, |&next| (1.0 - ending) * model.transitions.at(action, next)[state])
        })
    };
    let by_state =
        |state: usize, number: &dyn Fn(usize) -> f64| order.get(state).map_or(0.0, |&state| number(state));
    let rewards = (0..size * actions.len())
        .map(|cell| by_state(cell / actions.len(), &|state| means[cell % actions.len()][state]));
    Model::new(ModelParts {
        states,
        actions: log.actions().to_vec(),
        observations,
        discount,
        initial: (0..size).map(|state| by_state(state, &|state| model.initial[state])).collect(),
        transition: actions.clone().map(moves).collect(),
        emission: actions.clone().map(|action| sensor(&model.tables[1], action)).collect(),
        first_emission: Some(sensor(&model.tables[0], 0)),
        reward: RewardTable::ByAction(rewards.collect()),
        warnings,
    })
}
