//! Chooses the one estimate to quote, and compares it with the behaviour policy's value.
//!
//! The order is fixed in advance. Taking the narrowest interval would favour those that are narrow by luck.

use super::check::{CheckCode, Level};
use super::overlap::Overlap;
use super::reliability::Answer;
use crate::ope::estimators::definition::Merit;
use crate::ope::inference::bootstrap::Replicates;
use crate::ope::inference::interval::hull;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::quantity::Quantity;
use serde::Serialize;

/// A ratio this near 1, or a difference this small beside the values, is rounding.
const ROUNDING: f64 = 1e-9;

/// The estimate to quote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Headline {
    /// Its index in `estimates`.
    pub index: usize,
    /// Why it was chosen.
    pub why: String,
    /// How far it lies above the behaviour policy's value, unless the two sum over different steps.
    pub difference: Option<Difference>,
}

/// The target's value less the behaviour policy's, both taken from the same resamples.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Difference {
    /// The estimate.
    pub value: Quantity,
    /// A 95% interval, unless the headline's is withheld.
    pub interval: Option<[f64; 2]>,
    /// What the interval shows.
    pub direction: Direction,
}

/// How the target compares with the behaviour policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Direction {
    /// The whole interval lies above 0.
    Better,
    /// The whole interval lies below 0.
    Worse,
    /// The interval holds 0, or there is none.
    Unclear,
    /// The target gives every logged action the behaviour policy's own probability.
    Same,
}

fn merit(Answer { estimate, .. }: &Answer) -> Merit {
    estimate.estimator.definition().merit(&estimate.details)
}

/// None if no estimator is even weakly supported.
pub fn headline(
    input: &EvaluationInput,
    overlap: &Overlap,
    answers: &[Answer],
    behavior: &Replicates,
) -> Option<Headline> {
    let usable =
        answers.iter().enumerate().filter(|(_, answer)| answer.estimate.verdict.level < Level::Unsupported);
    let (index, answer) = usable.min_by_key(|(_, answer)| {
        let estimate = &answer.estimate;
        let failed = |code| estimate.checks.iter().any(|check| check.code == code);
        // A measured bias is worse than a sign that there may be one.
        let bias =
            [failed(CheckCode::Specification) || failed(CheckCode::Agreement), failed(CheckCode::Markov)];
        (
            estimate.verdict.level,
            estimate.interval.is_none(),
            bias,
            estimate.assumption.is_some(),
            merit(answer).0,
        )
    })?;
    let why: String = match (&answer.estimate.assumption, overlap.level()) {
        (None, Level::Supported) => {
            "The log supports importance sampling, which assumes nothing about memory.".into()
        }
        (None, _) => {
            "The log supports importance sampling only weakly, but that assumes nothing about memory.".into()
        }
        (Some(assumption), Level::Supported) => {
            format!("No estimator without an assumption has a supported estimate. {assumption}")
        }
        (Some(assumption), _) => format!(
            "Importance sampling is unreliable here, so this estimate needs an assumption. {assumption}"
        ),
    };
    Some(Headline {
        index,
        why: format!("{why} {}", merit(answer).1),
        difference: difference(input, answer, behavior),
    })
}

fn difference(input: &EvaluationInput, answer: &Answer, behavior: &Replicates) -> Option<Difference> {
    let Answer { estimate, replicates, first_order, precision } = answer;
    let gap = estimate.value?.to_f64() - behavior.estimate;
    (gap.is_finite() && !estimate.estimator.definition().is_infinite()).then_some(())?;
    if input
        .ratios()
        .is_ok_and(|ratios| (0..input.log.rows()).all(|row| (ratios.at(row) - 1.0).abs() <= ROUNDING))
    {
        let interval = estimate.interval.map(|_| [0.0; 2]);
        return Some(Difference {
            value: Quantity::estimate(0.0).with_standard_error(0.0),
            interval,
            direction: Direction::Same,
        });
    }
    let precision = precision.of_difference(input.log.episodes());
    let paired = estimate.interval.and(replicates.as_ref()).map(|replicates| replicates.minus(behavior));
    let noise = paired.as_ref().and_then(|paired| precision.interval(paired));
    let interval = hull(noise, first_order.as_ref().map(|other| precision.interval(&other.minus(behavior))));
    let rounding = ROUNDING * behavior.estimate.abs();
    let direction = match interval {
        Some([low, _]) if low > rounding => Direction::Better,
        Some([_, high]) if high < -rounding => Direction::Worse,
        _ => Direction::Unclear,
    };
    let error = paired.as_ref().and_then(Replicates::standard_error).unwrap_or(f64::NAN);
    Some(Difference { value: Quantity::estimate(gap).with_standard_error(error), interval, direction })
}
