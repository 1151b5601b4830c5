//! R(s, a, s', o), written in any order, with wildcards that are never expanded. The last write wins.

use super::axis::Pick;
use crate::error::Result;
use crate::limits;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};
use rustc_hash::FxHashMap;

/// Stands for a wildcard in a key.
const EVERY: u32 = u32::MAX;

#[derive(Default)]
pub struct RewardRules {
    /// The order of writing and the reward, by action, state, next state and observation.
    rules: FxHashMap<[u32; 4], (u32, f64)>,
    /// Each arrangement of wildcards in use, as a mask over a key.
    masks: Vec<[u32; 4]>,
    order: u32,
}

impl RewardRules {
    /// `cell` is an action, a state, a next state and an observation.
    pub fn set(&mut self, cell: [Pick; 4], reward: f64) -> Result<()> {
        self.order = limits::ENTRIES.check(u64::from(self.order) + 1)? as u32;
        let mask = cell.map(|pick| pick.map_or(EVERY, |_| 0));
        if !self.masks.contains(&mask) {
            self.masks.push(mask);
        }
        self.rules.insert(cell.map(|pick| pick.unwrap_or(EVERY)), (self.order, reward));
        Ok(())
    }

    fn get(&self, cell: [u32; 4]) -> f64 {
        let rules =
            self.masks.iter().filter_map(|mask| self.rules.get(&std::array::from_fn(|i| cell[i] | mask[i])));
        rules.max_by_key(|rule| rule.0).map_or(0.0, |rule| rule.1)
    }

    /// The model with these rewards in place of those that `parts` holds.
    pub fn complete(&self, parts: ModelParts) -> Result<Model> {
        let by_outcome = self.masks.iter().any(|mask| mask[2] & mask[3] != EVERY);
        with_rewards(parts, by_outcome, &|state, action, next, seen| self.get([action, state, next, seen]))
    }
}

/// The model that pays `reward(s, a, s', o)`. Unless `by_outcome`, that ignores s' and o.
pub fn with_rewards(
    parts: ModelParts,
    by_outcome: bool,
    reward: &dyn Fn(u32, u32, u32, u32) -> f64,
) -> Result<Model> {
    if by_outcome {
        let tables = parts.transition.iter().zip(&parts.emission);
        limits::ENTRIES.check(tables.map(|(transition, emission)| outcomes(transition, emission)).sum())?;
        return Model::new(ModelParts { reward: RewardTable::ByOutcome(reward), ..parts });
    }
    let actions = parts.actions.len() as u32;
    let cells =
        (0..parts.states.len() as u32 * actions).map(|cell| reward(cell / actions, cell % actions, 0, 0));
    Model::new(ModelParts { reward: RewardTable::ByAction(cells.collect()), ..parts })
}

fn outcomes(transition: &SparseMatrix, emission: &SparseMatrix) -> u64 {
    transition.iter().flatten().map(|&(next, _)| emission.row(next as usize).len() as u64).sum()
}

/// The fewest simple rules that give a model's rewards: the cell as for [`RewardRules::set`], and the reward.
pub fn rules_of(model: &Model) -> Vec<([Pick; 4], f64)> {
    let mut rules = Vec::new();
    for action in 0..model.actions().len() as u32 {
        for state in 0..model.states().len() as u32 {
            let mut add = |next, seen, reward: f64| {
                rules.extend((reward != 0.0).then_some(([Some(action), Some(state), next, seen], reward)));
            };
            let Some(outcomes) = model.outcome_rewards(state, action) else {
                add(None, None, model.rewards(state)[action as usize]);
                continue;
            };
            for same_next in outcomes.chunk_by(|a, b| a.0 == b.0) {
                let (next, _, reward) = same_next[0];
                if same_next.iter().all(|outcome| outcome.2 == reward) {
                    add(Some(next), None, reward);
                } else {
                    same_next.iter().for_each(|&(_, seen, reward)| add(Some(next), Some(seen), reward));
                }
            }
        }
    }
    rules
}
