//! The default estimator: doubly robust scores, with the weights pooled over a summary of the history.
//!
//! λ = 1 keeps each episode's own product of ratios, and assumes nothing about memory. λ = 0 pools fully (Kallus and
//! Uehara, 2020). The lowest rungs use no ratio at all, and are linear FQE.

mod answer;
mod ladder;
mod remainder;
mod shrinkage;
mod sweep;

pub use answer::{Answer, behavior_value};
pub use ladder::Ladder;
pub use sweep::Rung;

use super::definition::Definition;
use super::method::EstimatorDetails;
use crate::ope::input::{EvaluationInput, Need};
use crate::ope::nuisance::MemoryLevel;

pub struct PooledWeights;

impl Definition for PooledWeights {
    fn name(&self, details: &EstimatorDetails) -> &'static str {
        if details.kept == Some(1.0) { "Weighted doubly robust" } else { "Pooled doubly robust" }
    }

    fn needs(&self) -> Vec<Need> {
        Vec::new()
    }

    fn assumption(&self, details: &EstimatorDetails, _: &EvaluationInput) -> Option<String> {
        let text = "Assumes that a regression on a summary of each history is nearly right. The interval allows for some bias, but can miss an effect that is very slow or far from linear.";
        (details.kept != Some(1.0)).then(|| text.into())
    }
}

/// The lowest rung, on a level of memory that may be given.
pub struct LinearFqe(pub Option<MemoryLevel>);

impl Definition for LinearFqe {
    fn name(&self, _: &EstimatorDetails) -> &'static str {
        "Linear FQE"
    }

    fn needs(&self) -> Vec<Need> {
        vec![Need::TargetDistribution]
    }

    fn assumption(&self, details: &EstimatorDetails, input: &EvaluationInput) -> Option<String> {
        Some(match input.horizon {
            1 => "Assumes that each action's reward is linear in the columns.".into(),
            _ => format!(
                "Assumes that returns are linear in a summary of the history, and that an action affects later rewards only {}.",
                details.memory.unwrap_or_default().lasts()
            ),
        })
    }

    fn setting(&self, _: &EstimatorDetails) -> Option<String> {
        self.0.map(|memory| memory.name().into())
    }
}
