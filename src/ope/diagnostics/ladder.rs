//! The ladder of memory: how the answer moves as effects are allowed to last longer, and the test of one rung by the next.

use super::check::Outcome::NoInterval;
use super::check::{Check, CheckCode};
use super::difference::noisy_difference;
use super::estimate::{Answer, Difference};
use super::hidden_states::{EXTRAPOLATION, rare_hidden_state};
use crate::numeric::words::number;
use crate::ope::estimators::definition::Weighting;
use crate::ope::inference::bootstrap::{Bootstrap, Replicates};
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::memory::MemoryLevel;
use crate::runtime::Progress;
use serde::Serialize;

/// In standard errors of the paired difference.
const CONTRADICTION: f64 = 2.0;
/// With fewer independent episodes, choosing the long memory by a test does more harm than good.
const UNITS_FOR_LONG: usize = 200;
/// The ladder has not settled if its last two rungs differ by this many standard errors.
const UNSETTLED: f64 = 3.0;

/// One estimate of the ladder.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Rung {
    /// Its index in `estimates`.
    pub index: usize,
    /// What it remembers, in a word or two.
    pub name: &'static str,
    /// How long it lets an effect last.
    pub lasts: &'static str,
    /// Its distance from the behaviour policy's value. The interval is of sampling noise alone, and allows for no bias.
    pub difference: Difference,
}

/// The rungs among some answers, least memory first. Empty unless there is a linear FQE of long episodes.
pub fn ladder(input: &EvaluationInput, answers: &[Answer], behavior: &Replicates) -> Vec<Rung> {
    if input.is_staged() || answers.iter().all(|answer| answer.estimate.details.memory.is_none()) {
        return Vec::new();
    }
    let rung = |memory: Option<MemoryLevel>| {
        let index = answers.iter().position(|Answer { estimate, .. }| match memory {
            Some(_) => estimate.details.memory == memory,
            None => {
                estimate.estimator.definition().weighting() == Weighting::Window
                    && estimate.details.window() == Some(1)
            }
        })?;
        Some(Rung {
            index,
            name: memory.map_or("same step only", MemoryLevel::name),
            lasts: memory.map_or("only for the reward of its own step", MemoryLevel::lasts),
            difference: noisy_difference(input, &answers[index], behavior)?,
        })
    };
    std::iter::once(None).chain(MemoryLevel::ALL.map(Some)).filter_map(rung).collect()
}

/// Compares a rung with the one that tests it. Returns that one's replicates, and a check if it contradicts this one.
pub(super) fn longer_memory(
    input: &EvaluationInput,
    memory: MemoryLevel,
    replicates: &Replicates,
    bootstrap: &Bootstrap,
) -> Option<(Replicates, Option<Check>)> {
    let longer = match memory {
        _ if input.is_staged() => return None,
        MemoryLevel::Row | MemoryLevel::Beliefs => MemoryLevel::Short,
        MemoryLevel::Short if input.units >= UNITS_FOR_LONG => MemoryLevel::Long,
        MemoryLevel::Short | MemoryLevel::Long => return None,
    };
    let other = bootstrap.of_mean(&input.linear_fit(longer, Progress::none()).ok()?.influences);
    let gap = other.minus(replicates);
    let allowed = gap.margin(CONTRADICTION, replicates.estimate)?;
    let check = Check::of(CheckCode::LongerMemory, gap.estimate.abs(), &[NoInterval.above(allowed)]).if_failed(|| {
        format!(
            "It is probably biased, so there is no interval: the {} moves the estimate by {}, more than chance explains.",
            longer.name(),
            number(gap.estimate)
        )
    });
    Some((other, check))
}

/// None unless the target goes where the fitted states are too coarse. Measurements tell states apart far better than
/// labels do, so with covariates that is believed only if the ladder has not settled either.
pub(super) fn extrapolation(
    input: &EvaluationInput,
    memory: MemoryLevel,
    bootstrap: &Bootstrap,
) -> Option<Check> {
    (memory >= MemoryLevel::Beliefs && !input.is_staged()).then_some(())?;
    let check = rare_hidden_state(input, EXTRAPOLATION)?;
    if !input.has_covariates() {
        return Some(check);
    }
    let of = |memory| Some(bootstrap.of_mean(&input.linear_fit(memory, Progress::none()).ok()?.influences));
    let (short, long) = (of(MemoryLevel::Short)?, of(MemoryLevel::Long)?);
    let gap = long.minus(&short);
    (gap.estimate.abs() > gap.margin(UNSETTLED, short.estimate)?).then_some(check)
}
