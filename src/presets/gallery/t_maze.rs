//! The T-maze of Bakker, "Reinforcement learning with long short-term memory" (2001).
//!
//! A sign at the start says which way to turn at the far end of a corridor, so no shorter window will do.

use super::{COMPASS, surely, tables};
use crate::error::{Result, in_range};
use crate::model::{Model, ModelParts, RewardTable};
use crate::presets::names;

const GOAL: f64 = 4.0;
/// For the wrong turn, and for walking into a wall.
const PENALTY: f64 = -0.1;

/// The junction is `length` steps east of the sign.
pub fn t_maze(length: u32) -> Result<Model> {
    let length = in_range("length", length.into(), 1.0, 1000.0)? as usize;
    // A state is twice the position, plus the action that turns towards the goal.
    let end = 2 * (length + 1);
    let outcome = |action: usize, state: usize| match (COMPASS[action], state / 2) {
        _ if state == end => (end, 0.0),
        ("north" | "south", position) if position == length => {
            (end, if action == state % 2 { GOAL } else { PENALTY })
        }
        ("east", position) if position < length => (state + 2, 0.0),
        ("west", 1..) => (state - 2, 0.0),
        _ => (state, PENALTY),
    };
    let sight = |state: usize| if state < 2 { state } else { 2 + (state / 2 + 1).saturating_sub(length) };
    let emission = tables(4, end + 1, &|_, state| surely(sight(state)));
    let name = |state: usize| format!("goal-{}-at-{}", COMPASS[state % 2], state / 2);
    Model::new(ModelParts {
        states: (0..end).map(name).chain(["end".to_owned()]).collect(),
        actions: names(&COMPASS),
        observations: names(&["sign-north", "sign-south", "corridor", "junction", "end"]),
        discount: 0.98,
        initial: (0..=end).map(|state| f64::from(state < 2) / 2.0).collect(),
        transition: tables(4, end + 1, &|action, state| surely(outcome(action, state).0)),
        first_emission: emission.first().cloned(),
        emission,
        reward: RewardTable::ByOutcome(&|state, action, _, _| outcome(action as usize, state as usize).1),
        warnings: Vec::new(),
    })
}
