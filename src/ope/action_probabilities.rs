//! What a policy would do at each row of a log, as an array.

use super::input::{EvaluationInput, Need, PreparedLog};
use super::nuisance::logged_behavior;
use crate::error::Result;
use crate::limits::TARGET_PROBABILITIES;
use crate::log::Log;
use crate::model::Model;
use crate::policy::{Policy, with_functions};

/// A policy's probability of each action, at each row of a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionProbabilities {
    /// The model's actions. Without a model, the log's, and then any others that the policy names.
    pub actions: Vec<String>,
    /// Row-major, with a number for each of `actions`.
    pub probabilities: Vec<f64>,
    /// What was doubtful in matching the policy to the log.
    pub warnings: Vec<String>,
}

/// The probabilities that `evaluate` gives a target. The model, if there is one, turns histories into beliefs.
pub fn action_probabilities(
    log: &Log,
    model: Option<&Model>,
    policy: &Policy,
) -> Result<ActionProbabilities> {
    with_functions(|| {
        let mut prepared = PreparedLog::new(log, model)?;
        prepared.behavior = logged_behavior(&prepared);
        let input = EvaluationInput::new(&prepared, policy, 1.0)?;
        input.require(Need::TargetDistribution)?;
        let (names, target) = (&input.target_names, &input.target);
        TARGET_PROBABILITIES.check(log.rows() as u64 * names.actions.len() as u64)?;
        let row = |row| (0..names.actions.len() as u32).map(move |action| target.probability(row, action));
        Ok(ActionProbabilities {
            actions: names.actions.clone(),
            probabilities: (0..log.rows()).flat_map(row).collect(),
            warnings: names.warnings.clone(),
        })
    })
}
