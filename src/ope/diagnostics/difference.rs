//! An estimate's distance from the behaviour policy's value.

use super::estimate::{Answer, Difference, Direction};
use crate::ope::inference::bootstrap::Replicates;
use crate::ope::inference::interval::hull;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::quantity::Quantity;

/// A ratio this near 1, or a difference this small beside the values, is rounding.
const ROUNDING: f64 = 1e-9;

/// Whether the target gives every logged action the behaviour policy's own probability.
fn is_the_logger(input: &EvaluationInput) -> bool {
    input
        .ratios()
        .is_ok_and(|ratios| (0..input.log.rows()).all(|row| (ratios.at(row) - 1.0).abs() <= ROUNDING))
}

/// With an interval if the estimate has one, which allows for the same bias.
pub fn difference(input: &EvaluationInput, answer: &Answer, behavior: &Replicates) -> Option<Difference> {
    between(input, answer, behavior, answer.estimate.interval.is_some(), answer.alternative.as_ref())
}

/// With an interval of sampling noise alone.
pub fn noisy_difference(
    input: &EvaluationInput,
    answer: &Answer,
    behavior: &Replicates,
) -> Option<Difference> {
    between(input, answer, behavior, answer.estimate.noise.is_some(), None)
}

fn between(
    input: &EvaluationInput,
    Answer { estimate, replicates, precision, .. }: &Answer,
    behavior: &Replicates,
    has_interval: bool,
    alternative: Option<&Replicates>,
) -> Option<Difference> {
    let gap = estimate.value?.to_f64() - behavior.estimate;
    (gap.is_finite() && !estimate.estimator.definition().is_infinite()).then_some(())?;
    if is_the_logger(input) {
        let value = Quantity::estimate(0.0).with_standard_error(0.0);
        return Some(Difference {
            value,
            interval: has_interval.then_some([0.0; 2]),
            direction: Direction::Same,
        });
    }
    let precision = precision.of_difference(input.log.episodes());
    let paired = replicates.as_ref().filter(|_| has_interval).map(|replicates| replicates.minus(behavior));
    let noise = paired.as_ref().and_then(|paired| precision.interval(paired));
    let interval = hull(noise, alternative.map(|other| precision.interval(&other.minus(behavior))));
    let rounding = ROUNDING * behavior.estimate.abs();
    let direction = match interval {
        Some([low, _]) if low > rounding => Direction::Better,
        Some([_, high]) if high < -rounding => Direction::Worse,
        _ => Direction::Unclear,
    };
    let error = paired.as_ref().and_then(Replicates::standard_error).unwrap_or(f64::NAN);
    Some(Difference { value: Quantity::estimate(gap).with_standard_error(error), interval, direction })
}
