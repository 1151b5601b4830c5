//! Chooses the one estimate to quote.
//!
//! The order is fixed in advance. Taking the narrowest interval would favour those that are narrow by luck.

use super::check::{CheckCode, Level};
use super::estimate::{Answer, Difference, Estimate};
use super::overlap::Overlap;
use crate::ope::estimators::definition::Merit;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::memory::MemoryLevel;
use serde::Serialize;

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

fn merit(Answer { estimate, .. }: &Answer) -> Merit {
    estimate.estimator.definition().merit(&estimate.details)
}

/// Whether a bias was measured, and whether there is a sign of one. The first is worse.
pub fn bias_signs(estimate: &Estimate) -> [bool; 2] {
    let failed = |code| estimate.checks.iter().any(|check| check.code == code);
    let measured = [CheckCode::Specification, CheckCode::Agreement, CheckCode::LongerMemory];
    [measured.into_iter().any(failed), failed(CheckCode::Markov)]
}

/// None if no estimator is even weakly supported.
pub fn headline(input: &EvaluationInput, overlap: &Overlap, answers: &[Answer]) -> Option<Headline> {
    let usable =
        answers.iter().enumerate().filter(|(_, answer)| answer.estimate.verdict.level < Level::Unsupported);
    let (index, answer) = usable.min_by_key(|(_, answer)| {
        let estimate = &answer.estimate;
        // On long episodes, weights that are barely usable are far noisier than a regression.
        let leads = input.has_covariates()
            && estimate.details.memory >= Some(MemoryLevel::Short)
            && !overlap.has_ample_weights();
        (
            estimate.verdict.level,
            estimate.interval.is_none(),
            bias_signs(estimate),
            !leads,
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
        (Some(assumption), _) if overlap.weight_tests.is_none() => format!(
            "The log has no behaviour probabilities to weigh by, so this estimate needs an assumption. {assumption}"
        ),
        (Some(assumption), _) => format!(
            "Importance sampling is unreliable here, so this estimate needs an assumption. {assumption}"
        ),
    };
    Some(Headline {
        index,
        why: format!("{why} {}", merit(answer).1),
        difference: answer.estimate.difference.clone(),
    })
}
