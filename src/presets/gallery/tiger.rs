//! The Tiger problem, as described by Kaelbling, Littman and Cassandra, "Planning and acting in partially observable
//! stochastic domains" (1998).

use crate::error::Result;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};
use crate::presets::names;

pub fn tiger() -> Result<Model> {
    let right_with = |probability: f64| {
        SparseMatrix::from_fn(2, 2, |i, j| if i == j { probability } else { 1.0 - probability })
    };
    Model::new(ModelParts {
        states: names(&["tiger-left", "tiger-right"]),
        actions: names(&["listen", "open-left", "open-right"]),
        observations: names(&["hear-left", "hear-right"]),
        discount: 0.95,
        initial: vec![0.5; 2],
        transition: [1.0, 0.5, 0.5].map(right_with).into(),
        emission: [0.85, 0.5, 0.5].map(right_with).into(),
        first_emission: None,
        reward: RewardTable::ByAction(vec![-1.0, -100.0, 10.0, -1.0, 10.0, -100.0]),
        warnings: Vec::new(),
    })
}
