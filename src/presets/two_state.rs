//! Undiscounted models with two states, two actions and a symmetric sensor.

use super::{identity, names, reactive};
use crate::error::Result;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};
use crate::policy::Policy;

type Square = [[f64; 2]; 2];

/// `labels` are the states, the actions and the observations; `reward` is by state, then action.
fn model(labels: [[&str; 2]; 3], transition: [Square; 2], reward: Square, accuracy: f64) -> Result<Model> {
    let sensor = SparseMatrix::from_fn(2, 2, |s, o| if s == o { accuracy } else { 1.0 - accuracy });
    Model::new(ModelParts {
        states: names(&labels[0]),
        actions: names(&labels[1]),
        observations: names(&labels[2]),
        discount: 1.0,
        initial: vec![0.5; 2],
        transition: transition
            .iter()
            .map(|table| SparseMatrix::from_fn(2, 2, |from, to| table[from][to]))
            .collect(),
        emission: vec![sensor.clone(); 2],
        first_emission: Some(sensor),
        reward: RewardTable::ByAction(reward.concat()),
        warnings: Vec::new(),
    })
}

pub fn machine() -> Result<(Model, Policy)> {
    let model = model(
        [["working", "broken"], ["run", "repair"], ["quiet", "noisy"]],
        [[[0.9, 0.1], [0.0, 1.0]], [[1.0, 0.0], [0.4, 0.6]]],
        [[1.0, 0.2], [0.0, 0.2]],
        0.8,
    )?;
    Ok((model, Policy::Softmax { weights: identity(2, 2), beta: 4.0 }))
}

pub fn drift() -> Result<(Model, Policy)> {
    let model = model(
        [["left", "right"], ["lean-left", "lean-right"], ["seems-left", "seems-right"]],
        [[[0.98, 0.02], [0.1, 0.9]], [[0.9, 0.1], [0.02, 0.98]]],
        [[1.0, 0.0], [0.0, 1.0]],
        0.65,
    )?;
    Ok((model, Policy::Leaky { weights: identity(2, 2), keep: 0.75, beta: 10.0 }))
}

pub fn wear() -> Result<(Model, Policy)> {
    let model = model(
        [["sound", "worn"], ["push", "tend"], ["smooth", "rough"]],
        [[[0.85, 0.15], [0.0, 1.0]], [[1.0, 0.0], [0.15, 0.85]]],
        [[1.0, 0.8], [0.2, 0.0]],
        0.8,
    )?;
    Ok((model, reactive("smooth", (0.2, 0.05))))
}
