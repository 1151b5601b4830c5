//! Chooses the one estimate to quote.
//!
//! The order is fixed in advance. Taking the narrowest interval would favour those that are narrow by luck.

use super::Level;
use super::overlap::Overlap;
use super::reliability::Answer;
use crate::ope::inference::bootstrap::Replicates;
use crate::ope::{Difference, Estimate, Estimator, Headline};
use crate::quantity::Quantity;

/// An estimator's place in the order, and what recommends it.
fn merit(estimate: &Estimate) -> (u8, &'static str) {
    match estimate.estimator {
        Estimator::DoublyRobust { weighted: Some(true), .. } => {
            (0, "It uses fitted values to cancel noise, and the weights to correct their errors.")
        }
        Estimator::Wpdis {} => {
            (1, "It weighs each reward only by the choices that led to it, and normalises the weights.")
        }
        Estimator::DoublyRobust { .. } => (2, "It uses fitted values to cancel noise, and is unbiased."),
        Estimator::Pdis {} => (3, "It weighs each reward only by the choices that led to it."),
        Estimator::Wis {} => (4, "It normalises the weights of whole episodes."),
        Estimator::Is {} => (5, "It is unbiased."),
        Estimator::DoubleSampling(_) | Estimator::Lstd(_) => (6, "Beliefs sum up a history of any length."),
        _ if estimate.details.epsilon.is_some() => (6, "Beliefs sum up a history of any length."),
        Estimator::Fdvf(_) => (7, "It allows for a hidden state, which a plain window doesn't."),
        Estimator::TruncatedIs { .. } => (8, "It keeps as many of the latest ratios as the data can bear."),
        Estimator::MarginalizedIs { .. } => (10, "It averages the weights of histories that end alike."),
        _ => (9, "It pools the steps that end alike, and needs no weights."),
    }
}

/// None if no estimator is even weakly supported.
pub fn headline(answers: &[Answer], behavior: &Replicates, overlap: &Overlap) -> Option<Headline> {
    let usable =
        answers.iter().enumerate().filter(|(_, answer)| answer.estimate.verdict.level < Level::Unsupported);
    let (index, Answer { estimate, replicates, size }) =
        usable.min_by_key(|(_, Answer { estimate, .. })| {
            (
                estimate.verdict.level,
                estimate.interval.is_none(),
                estimate.assumption.is_some(),
                merit(estimate).0,
            )
        })?;
    let ground = match (&estimate.assumption, overlap.level()) {
        (None, Level::Supported) => {
            "The log supports importance sampling, so nothing need be assumed about memory."
        }
        (None, _) => "The log supports importance sampling only weakly, but it assumes nothing about memory.",
        (Some(_), Level::Supported) => "No estimator that is free of assumptions was asked for.",
        (Some(_), _) => {
            "Importance sampling can't give a sound answer here, so this is the best that an assumption can buy."
        }
    };
    // Fitted values carry on past a cut, and the logged returns don't.
    let fitted = estimate.assumption.is_some()
        && !matches!(estimate.estimator, Estimator::TruncatedIs { .. } | Estimator::MarginalizedIs { .. });
    let same_steps = !(estimate.estimator.is_infinite() || (fitted && overlap.cut_short > 0));
    let gap = estimate.value?.to_f64() - behavior.estimate;
    let difference = (gap.is_finite() && same_steps).then(|| {
        let paired = estimate.interval.and(replicates.as_ref()).map(|replicates| replicates.minus(behavior));
        let error = paired.as_ref().and_then(Replicates::standard_error).unwrap_or(f64::NAN);
        Difference {
            value: Quantity::estimate(gap).with_standard_error(error),
            interval: paired.and_then(|paired| paired.interval(*size)),
        }
    });
    Some(Headline { index, why: format!("{ground} {}", merit(estimate).1), difference })
}
