//! A finite POMDP, validated once.

use super::history::START;
use super::likelihoods::Likelihoods;
use super::names::NameIndex;
use super::reward::{RewardTable, Rewards};
use super::sparse::{Entry, SparseMatrix, to_dense, to_sparse};
use crate::error::{Error, Result};
use crate::limits;
use crate::numeric::Rng;

/// How far from 1 a distribution may sum. Within this it is rescaled, and beyond it refused.
pub const ROW_TOLERANCE: f64 = 1e-5;

/// An undiscounted model may have infinite values, so it is planned with this discount.
const PLANNING_DISCOUNT: f64 = 0.95;

/// The tables of a model, before they are checked.
pub struct ModelParts<'a> {
    pub states: Vec<String>,
    pub actions: Vec<String>,
    pub observations: Vec<String>,
    pub discount: f64,
    pub initial: Vec<f64>,
    /// For each action, rows by state and columns by next state.
    pub transition: Vec<SparseMatrix>,
    /// For each action, rows by the state after the move and columns by observation.
    pub emission: Vec<SparseMatrix>,
    /// Rows by initial state. Without it, the first observation is [`START`].
    pub first_emission: Option<SparseMatrix>,
    pub reward: RewardTable<'a>,
    pub warnings: Vec<String>,
}

/// A finite POMDP with sparse tables. Make one with [`Model::from_arrays`] or [`read_model`](crate::read_model).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    states: Vec<String>,
    actions: Vec<String>,
    /// The observations, and then [`START`] if there is no first emission.
    symbols: Vec<String>,
    discount: f64,
    initial: Vec<Entry>,
    transition: Vec<SparseMatrix>,
    emission: Vec<SparseMatrix>,
    first_emission: Option<SparseMatrix>,
    likelihoods: Option<Likelihoods>,
    rewards: Rewards,
    warnings: Vec<String>,
}

impl Model {
    pub(crate) fn new(parts: ModelParts) -> Result<Self> {
        let ModelParts { states, actions, observations, discount, mut transition, mut emission, .. } = parts;
        check_names(&states, "state", limits::STATES)?;
        check_names(&actions, "action", limits::ACTIONS)?;
        check_names(&observations, "observation", limits::OBSERVATIONS)?;
        if !(0.0..=1.0).contains(&discount) {
            return Err(Error::model(format!("discount is {discount}. Give a number from 0 to 1.")));
        }
        for (name, tables, columns) in
            [("transition", &mut transition, states.len()), ("emission", &mut emission, observations.len())]
        {
            check_count(name, tables.len(), actions.len(), "action")?;
            for (table, action) in tables.iter_mut().zip(&actions) {
                check_rows(table, &format!("{name} for action \"{action}\""), &states, columns)?;
            }
        }
        let mut first_emission = parts.first_emission;
        let mut symbols = observations;
        match &mut first_emission {
            Some(table) => check_rows(table, "firstEmission", &states, symbols.len())?,
            None if symbols.iter().any(|name| name == START) => {
                return Err(Error::model(format!(
                    "The name \"{START}\" is reserved for an episode's start. Rename that observation."
                )));
            }
            None => symbols.push(START.to_owned()),
        }
        check_count("initial", parts.initial.len(), states.len(), "state")?;
        let mut start = SparseMatrix::default();
        start.push_row(to_sparse(&parts.initial));
        check_distribution(start.row(0), states.len()).map_err(|error| error.within("initial"))?;
        start.rescale_rows();
        let rewards = Rewards::new(parts.reward, &transition, &emission)?;
        let (initial, warnings) = (start.row(0).to_vec(), parts.warnings);
        Ok(Self {
            likelihoods: Likelihoods::new(&emission, symbols.len()),
            states,
            actions,
            symbols,
            discount,
            initial,
            transition,
            emission,
            first_emission,
            rewards,
            warnings,
        })
    }

    /// The names of the states.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The names of the observations.
    pub fn observations(&self) -> &[String] {
        &self.symbols[..self.symbols.len() - usize::from(self.first_emission.is_none())]
    }

    /// The discount γ.
    pub fn discount(&self) -> f64 {
        self.discount
    }

    /// The discount for planning: the model's own, unless that is 1.
    pub(crate) fn planning_discount(&self) -> f64 {
        if self.discount < 1.0 { self.discount } else { PLANNING_DISCOUNT }
    }

    /// The distribution of the first state.
    pub fn initial(&self) -> Vec<f64> {
        to_dense(&self.initial, self.states.len())
    }

    /// Departures from the file's format that were accepted, or notes on how the model was fitted.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Everything that a history can hold as an observation: the observations, and [`START`] if it is used.
    pub(crate) fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// The index of [`START`], if the model emits no first observation.
    pub(crate) fn start_symbol(&self) -> Option<u32> {
        self.first_emission.is_none().then(|| self.symbols.len() as u32 - 1)
    }

    pub(crate) fn initial_belief(&self) -> &[Entry] {
        &self.initial
    }

    #[inline]
    pub(crate) fn transition(&self, action: u32) -> &SparseMatrix {
        &self.transition[action as usize]
    }

    #[inline]
    pub(crate) fn emission(&self, action: u32) -> &SparseMatrix {
        &self.emission[action as usize]
    }

    pub(crate) fn first_emission(&self) -> Option<&SparseMatrix> {
        self.first_emission.as_ref()
    }

    #[inline]
    pub(super) fn likelihoods(&self) -> Option<&Likelihoods> {
        self.likelihoods.as_ref()
    }

    /// r(s, a) for each action.
    #[inline]
    pub(crate) fn rewards(&self, state: u32) -> &[f64] {
        &self.rewards.expected[state as usize * self.actions.len()..][..self.actions.len()]
    }

    /// r(b, a).
    #[inline]
    pub(crate) fn expected_reward(&self, belief: &[Entry], action: u32) -> f64 {
        belief.iter().map(|&(state, mass)| mass * self.rewards(state)[action as usize]).sum()
    }

    /// (s', o, R) for each possible outcome, if the reward of this state and action depends on the outcome.
    pub(crate) fn outcome_rewards(&self, state: u32, action: u32) -> Option<&[(u32, u32, f64)]> {
        self.rewards.varying.get(&(state * self.actions.len() as u32 + action)).map(Vec::as_slice)
    }

    /// The least and the greatest r(s, a). Their difference is the paper's R_max.
    pub(crate) fn reward_range(&self) -> (f64, f64) {
        let widen = |(low, high): (f64, f64), &reward: &f64| (low.min(reward), high.max(reward));
        self.rewards.expected.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
    }

    /// The first state and observation of an episode.
    pub(crate) fn sample_start(&self, rng: &mut Rng) -> (u32, u32) {
        let state = rng.draw(&self.initial);
        let emitted = self.first_emission.as_ref().map(|table| rng.draw(table.row(state as usize)));
        (state, emitted.unwrap_or(self.symbols.len() as u32 - 1))
    }

    /// The next state, the observation and the reward.
    pub(crate) fn sample_step(&self, state: u32, action: u32, rng: &mut Rng) -> (u32, u32, f64) {
        let next = rng.draw(self.transition(action).row(state as usize));
        let observation = rng.draw(self.emission(action).row(next as usize));
        (next, observation, self.outcome_reward(state, action, next, observation))
    }

    /// R(s, a, s', o).
    #[inline]
    pub(crate) fn outcome_reward(&self, state: u32, action: u32, next: u32, observation: u32) -> f64 {
        self.rewards.outcome_reward(state as usize * self.actions.len() + action as usize, next, observation)
    }

    /// Makes episodes begin just after an action that has led to these states, with the observation that follows it.
    pub(crate) fn begin_after(&mut self, action: u32, states: Vec<Entry>) {
        (self.initial, self.first_emission) = (states, Some(self.emission(action).clone()));
    }

    pub(crate) fn with_discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }
}

fn check_names(names: &[String], what: &str, limit: limits::Limit) -> Result<()> {
    limit.check(names.len() as u64)?;
    if names.is_empty() {
        return Err(Error::model(format!("The model has no {what}s. Give at least one.")));
    }
    match NameIndex::new(names, what).repeated() {
        Some(name) => {
            Err(Error::model(format!("The {what} \"{name}\" is listed twice. Give each a name of its own.")))
        }
        None => Ok(()),
    }
}

pub(super) fn check_count(table_name: &str, found: usize, expected: usize, each: &str) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::model(format!("{table_name} has {found} items. Give {expected}: one for each {each}.")))
}

fn check_rows(table: &mut SparseMatrix, table_name: &str, states: &[String], columns: usize) -> Result<()> {
    check_count(table_name, table.rows(), states.len(), "state")?;
    for (row, state) in (0..).zip(states) {
        if row == 0 || !table.shares_row(row, row - 1) {
            check_distribution(table.row(row as usize), columns)
                .map_err(|error| error.within(&format!("{table_name}, state \"{state}\"")))?;
        }
    }
    table.rescale_rows();
    Ok(())
}

fn check_distribution(row: &[Entry], columns: usize) -> Result<()> {
    if row.last().is_some_and(|entry| entry.0 as usize >= columns) {
        return Err(Error::model(format!("the row is too long. Give {columns} numbers.")));
    }
    if let Some((_, p)) = row.iter().find(|entry| !(0.0..=1.0 + ROW_TOLERANCE).contains(&entry.1)) {
        return Err(Error::model(format!("{p} is not a probability. Give numbers from 0 to 1.")));
    }
    let sum = row.iter().fold(0.0, |sum, entry| sum + entry.1);
    if (sum - 1.0).abs() > ROW_TOLERANCE + 1e-12 {
        return Err(Error::model(format!("the probabilities sum to {sum:.6}. Make them sum to 1.")));
    }
    Ok(())
}
