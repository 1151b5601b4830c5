//! The default estimator: doubly robust scores, with the weights pooled over a summary of the history.
//!
//! λ = 1 keeps each episode's own product of ratios, and assumes nothing about memory. λ = 0 pools fully (Kallus and
//! Uehara, 2020). The lowest rung uses no ratio at all, and is linear FQE.

mod ladder;
mod sweep;

pub use ladder::{Choice, Ladder};
pub use sweep::{Rung, sweep};

use super::definition::{Definition, Weighting};
use super::method::EstimatorDetails;
use crate::numeric::words::number;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::needs::Need;
use crate::ope::nuisance::memory::MemoryLevel;

pub struct PooledWeights;

impl Definition for PooledWeights {
    fn name(&self, details: &EstimatorDetails) -> &'static str {
        if details.kept == Some(1.0) { "Weighted doubly robust" } else { "Pooled doubly robust" }
    }

    fn needs(&self) -> Vec<Need> {
        Vec::new()
    }

    fn weighting(&self) -> Weighting {
        Weighting::Marginal
    }

    fn assumption(&self, details: &EstimatorDetails, input: &EvaluationInput) -> Option<String> {
        LinearFqe(details.memory).assumption(details, input).filter(|_| details.kept != Some(1.0))
    }

    fn setting(&self, details: &EstimatorDetails) -> Option<String> {
        (details.memory.is_some() && details.kept != Some(1.0)).then(|| rung_name(details.kept))
    }
}

fn rung_name(kept: Option<f64>) -> String {
    kept.map_or("regression only".into(), |kept| format!("λ = {}", number(kept)))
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

    fn weighting(&self) -> Weighting {
        Weighting::Regression
    }

    fn assumption(&self, details: &EstimatorDetails, input: &EvaluationInput) -> Option<String> {
        Some(match input.horizon {
            1 => "Assumes that each action's reward is linear in the columns.".into(),
            _ => format!(
                "Assumes that rewards arise in the same way at every step, and that an action affects later ones only {}.",
                details.memory.unwrap_or_default().lasts()
            ),
        })
    }

    fn setting(&self, _: &EstimatorDetails) -> Option<String> {
        self.0.map(|memory| memory.name().into())
    }
}
