//! What estimates take for granted.

use super::overlap::Overlap;
use crate::abstraction::Abstraction;
use crate::numeric::words::{count, number, window};
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::{Estimator, EstimatorDetails};

/// What every estimate assumes.
pub fn assumptions(input: &EvaluationInput, overlap: &Overlap) -> Vec<String> {
    let mut list = vec![
        "The logger saw nothing that the log omits: whatever swayed its choices is in the observations, or is allowed for in its probabilities.".into(),
        "Episodes are independent, and the target would meet the same conditions as the log did.".into(),
    ];
    if input.horizon > 1 {
        let (steps, discount) = (input.horizon, number(input.discount));
        list.push(format!("A value is the sum of rewards over the first {steps} steps, with a discount of {discount}. Nothing is added for later steps."));
    }
    if overlap.cut_short > 0 {
        list.push(format!(
            "The log cuts off {} before step {}. Importance sampling counts nothing after a cut, while fitted values carry on to that step, so the two answer different questions.",
            count(overlap.cut_short, "episode"),
            input.horizon
        ));
    }
    list
}

/// What an estimator assumes beyond that. None for those that are right with enough data, whatever the system.
pub fn assumption_of(
    estimator: &Estimator,
    details: &EstimatorDetails,
    input: &EvaluationInput,
) -> Option<String> {
    let length = match details.abstraction {
        Some(Abstraction::Window { length }) => Some(length),
        _ => None,
    };
    Some(match (estimator, length) {
        (Estimator::Is {} | Estimator::Wis {} | Estimator::Pdis {} | Estimator::Wpdis {}, _) => return None,
        (Estimator::DoublyRobust { .. }, _) => return None,
        (Estimator::TruncatedIs { .. } | Estimator::MarginalizedIs { .. }, Some(length))
            if length as usize >= input.horizon =>
        {
            return None;
        }
        (Estimator::TruncatedIs { .. }, length) => {
            format!("An action stops affecting rewards after {}.", count(length.unwrap_or(1) as usize, "step"))
        }
        (Estimator::Fdvf(_), _) => {
            "The observations are varied enough to tell the hidden states apart, and the system doesn't change from step to step.".into()
        }
        (_, Some(length)) => format!("All that matters for what comes next is {}.", window(length)),
        _ if details.abstraction == Some(Abstraction::History {}) => {
            "The observations hold all that the logger and the target went by, and histories that the log lacks are like the rest.".into()
        }
        _ => "The model's beliefs hold all that matters in a history, and nearby beliefs are worth about the same.".into(),
    })
}
