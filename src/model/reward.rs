//! Rewards: their expectation r(s, a), and the full R(s, a, s', o) where that varies.

use super::sparse::SparseMatrix;
use crate::error::{Error, Result};
use crate::limits;
use rustc_hash::FxHashMap;

/// Keeps sums and squares of returns inside the range of a double.
pub const LARGEST_REWARD: f64 = 1e100;

/// Rewards as a reader or a preset gives them.
pub enum RewardTable<'a> {
    /// r(s, a), at `s · actions + a`.
    ByAction(Vec<f64>),
    /// R(s, a, s', o). It is called only for outcomes of positive probability.
    ByOutcome(&'a dyn Fn(u32, u32, u32, u32) -> f64),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rewards {
    pub expected: Vec<f64>,
    /// For each (s, a) whose reward depends on the outcome: (s', o, R) in increasing order.
    pub varying: FxHashMap<u32, Vec<(u32, u32, f64)>>,
}

impl Rewards {
    pub fn new(table: RewardTable, transition: &[SparseMatrix], emission: &[SparseMatrix]) -> Result<Self> {
        let cells = transition.len() * transition[0].rows();
        let rewards = match table {
            RewardTable::ByAction(expected) => Self { expected, varying: FxHashMap::default() },
            RewardTable::ByOutcome(reward) => Self::over_outcomes(reward, transition, emission)?,
        };
        if rewards.expected.len() != cells {
            return Err(Error::model(format!(
                "reward has {} numbers. Give {cells}: one for each state and action.",
                rewards.expected.len()
            )));
        }
        let outcomes = rewards.varying.values().flatten().map(|outcome| &outcome.2);
        if !rewards.expected.iter().chain(outcomes).all(|reward| reward.abs() <= LARGEST_REWARD) {
            return Err(Error::model(
                "A reward is not a number between -1e100 and 1e100. Rescale the rewards.",
            ));
        }
        Ok(rewards)
    }

    fn over_outcomes(
        reward: &dyn Fn(u32, u32, u32, u32) -> f64,
        transition: &[SparseMatrix],
        emission: &[SparseMatrix],
    ) -> Result<Self> {
        let mut rewards = Self { expected: Vec::new(), varying: FxHashMap::default() };
        let (mut outcomes, mut stored) = (Vec::new(), 0);
        for state in 0..transition[0].rows() {
            for (action, (transition, emission)) in (0..).zip(transition.iter().zip(emission)) {
                outcomes.clear();
                let mut mean = 0.0;
                for &(next, p) in transition.row(state) {
                    for &(observation, q) in emission.row(next as usize) {
                        let value = reward(state as u32, action, next, observation);
                        mean += p * q * value;
                        outcomes.push((next, observation, value));
                    }
                }
                if outcomes.iter().all(|outcome| outcome.2 == outcomes[0].2) {
                    mean = outcomes[0].2;
                } else {
                    stored = limits::ENTRIES.check((stored + outcomes.len()) as u64)?;
                    rewards.varying.insert(rewards.expected.len() as u32, outcomes.clone());
                }
                rewards.expected.push(mean);
            }
        }
        Ok(rewards)
    }

    pub fn outcome_reward(&self, cell: usize, next: u32, observation: u32) -> f64 {
        let Some(outcomes) = self.varying.get(&(cell as u32)) else { return self.expected[cell] };
        let index = outcomes.binary_search_by_key(&(next, observation), |outcome| (outcome.0, outcome.1));
        index.map_or(0.0, |index| outcomes[index].2)
    }
}
