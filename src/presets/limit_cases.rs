//! Deterministic models on which covering does not help.

use super::names;
use crate::error::{Result, in_range};
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix, numbered};
use crate::policy::{Policy, Probabilities};

/// A model with two actions that starts in state 0, and pays 1 in state `goal`.
fn deterministic(
    states: usize,
    actions: [&str; 2],
    observations: Vec<String>,
    next: impl Fn(usize, usize) -> usize,
    goal: usize,
) -> Result<Model> {
    let table = |column: &dyn Fn(usize) -> usize| {
        let mut table = SparseMatrix::default();
        (0..states).for_each(|state| table.push_row([(column(state) as u32, 1.0)]));
        table
    };
    let sensor = table(&|state| state % observations.len());
    Model::new(ModelParts {
        states: numbered("s", states),
        actions: names(&actions),
        observations,
        discount: 1.0,
        initial: (0..states).map(|state| f64::from(state == 0)).collect(),
        transition: (0..2).map(|action| table(&|state| next(state, action))).collect(),
        emission: vec![sensor.clone(); 2],
        first_emission: Some(sensor),
        reward: RewardTable::ByAction((0..states).flat_map(|state| [f64::from(state == goal); 2]).collect()),
        warnings: Vec::new(),
    })
}

fn prefer_first(probability: f64) -> Policy {
    Policy::Table {
        rules: Vec::new(),
        otherwise: Some(Probabilities::InOrder(vec![probability, 1.0 - probability])),
    }
}

/// Appendix H. Every node is its own observation, and the leaves absorb.
pub fn tree(depth: u32) -> Result<(Model, Policy)> {
    in_range("depth", depth.into(), 1.0, 16.0)?;
    let states = (1 << depth) - 1;
    let child = |node: usize, side: usize| if node < states / 2 { 2 * node + 1 + side } else { node };
    Ok((
        deterministic(states, ["left", "right"], numbered("o", states), child, states / 2)?,
        prefer_first(0.8),
    ))
}

/// The correct key moves on by one position, and a wrong key jams the lock for good. The target knows the combination.
pub fn lock(length: u32) -> Result<(Model, Policy)> {
    let jammed = in_range("length", length.into(), 1.0, 10_000.0)? as usize;
    let turn = |position: usize, key: usize| {
        if key == 0 && position < jammed { (position + 1).min(jammed - 1) } else { jammed }
    };
    Ok((
        deterministic(jammed + 1, ["correct", "wrong"], names(&["click"]), turn, jammed - 1)?,
        prefer_first(1.0),
    ))
}
