//! What would give a firmer answer.

use super::check::{CheckCode, Level};
use super::estimate::{Difference, Estimate};
use super::overlap::Overlap;
use super::reward_checks::TELLING_EPISODES;
use super::weight_checks::{AMPLE_SIZE, WeightTests};
use super::weight_summary::StepWeights;
use crate::numeric::words::{count, number, percent, quantity};
use crate::ope::input::evaluation_input::{EvaluationInput, ImportanceRatios};
use crate::quantity::{Basis, Quantity};
use serde::Serialize;

/// The shares of the target that are tried in a blend with the behaviour policy.
const BLENDS: [f64; 12] = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02];
/// Advice aims past the threshold, so that following it clears the threshold.
const MARGIN: f64 = 2.0;

/// One thing to change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Advice {
    /// What to change.
    pub remedy: Remedy,
    /// The steps, the share or the episodes to change it to.
    pub amount: Option<Quantity>,
    /// The same, in a sentence.
    pub text: String,
}

/// A kind of [`Advice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Remedy {
    /// Ask about fewer steps.
    ShorterHorizon,
    /// Follow the target at only a share of the steps, and the behaviour policy at the others.
    NearerTarget,
    /// Log this many episodes in all.
    MoreEpisodes,
    /// Log in another way, since more of the same won't help.
    OtherLogging,
}

/// Faults that more of the same data would not mend, each with what would.
const OTHER_LOGGING: [(CheckCode, &str); 6] = [
    (
        CheckCode::ActionFrequencies,
        "Correct the behaviour probabilities, or have them estimated. More episodes won't help.",
    ),
    (
        CheckCode::UnloggedActions,
        "Let the logger sometimes take the actions named above, or keep the target away from them. If it never takes them, more episodes won't help.",
    ),
    (
        CheckCode::Positivity,
        "Keep the target to what the logger sometimes does in such rows, for example by tilting the logger, or log with more randomness.",
    ),
    (
        CheckCode::LoggerDrift,
        "Record the logger's probability of each action, or add the time to the covariates.",
    ),
    (
        CheckCode::BinnedConfounder,
        "Record the logger's probability of each action. Until then, give the binned columns as covariates, and not as observations.",
    ),
    (
        CheckCode::InformativeCensoring,
        "Follow every episode to the same step, or ask about a horizon that comes before the cuts.",
    ),
];

/// `quoted` is the estimate that answers the question, if there is one.
pub fn advise(input: &EvaluationInput, overlap: &Overlap, quoted: Option<&Estimate>) -> Vec<Advice> {
    let other = |text: &str| vec![Advice { remedy: Remedy::OtherLogging, amount: None, text: text.into() }];
    let (steps, episodes) = (&overlap.diagnostics.by_step, input.log.episodes());
    if let Some((_, text)) = OTHER_LOGGING.iter().find(|(code, _)| overlap.failed(*code)) {
        return other(text);
    }
    let (Ok(ratios), Some(tests)) = (input.ratios(), &overlap.weight_tests) else {
        return other(
            "Record the logger's probability of each action as it is taken. Until then, they can be estimated.",
        );
    };
    let to_tell_apart = quoted.and_then(|quoted| to_tell_apart(quoted.difference.as_ref()?, episodes));
    if overlap.level() == Level::Supported {
        return Vec::from_iter(to_tell_apart);
    }
    if tests.faulty_probabilities && overlap.failed(CheckCode::MeanWeight) {
        return other(
            "Check both columns of probabilities: each must be that of the action in the same row. With this much data, chance doesn't explain the mean weight.",
        );
    }
    let mut advice = Vec::new();
    if !overlap.has_ample_weights() {
        advice.extend(shorter_horizon(steps, tests, overlap.level()));
        advice.extend(nearer_target(ratios, tests, overlap.level()));
        match quoted.filter(|quoted| quoted.interval.is_some() && quoted.details.memory.is_some()) {
            // The regression has answered, so the weights are only a way to check it.
            Some(_) => {
                if let Some(first) = advice.first_mut() {
                    first.text.insert_str(0, "The estimate's assumption can be avoided. ");
                }
                advice.extend(to_tell_apart);
            }
            None => advice.push(more_episodes(ratios, steps)),
        }
    } else if overlap.failed(CheckCode::RareRewards) {
        let telling = overlap.diagnostics.telling_episodes.unwrap_or(0.0).min(overlap.reward_tail.telling);
        let needed = rounded(libm::log(episodes as f64 * MARGIN * TELLING_EPISODES / telling.max(1.0)));
        let text = format!("Log about {} episodes, to see enough of the rare rewards.", quantity(needed));
        advice.push(Advice { remedy: Remedy::MoreEpisodes, amount: Some(needed), text });
    } else if overlap.failed(CheckCode::Clusters) {
        advice = other("Log more clusters. More episodes from the same ones add little.");
    } else {
        advice.extend(to_tell_apart);
    }
    advice
}

/// The first of some candidates whose weights are ample, or else the first that is at least weak; and what that would give.
fn first_sound(count: usize, sound: &dyn Fn(usize, Level) -> bool) -> Option<(usize, &'static str)> {
    let first = |level, outcome| (0..count).find(|&index| sound(index, level)).map(|index| (index, outcome));
    first(Level::Supported, "sound").or_else(|| first(Level::Weak, "weak, but usable,"))
}

/// Whether weights would reach a level with a margin to spare.
fn reaches(step: &StepWeights, tests: &WeightTests, level: Level) -> bool {
    tests.step_level(&StepWeights { effective_sample_size: step.effective_sample_size / MARGIN, ..*step })
        <= level
}

fn shorter_horizon(steps: &[StepWeights], tests: &WeightTests, now: Level) -> Option<Advice> {
    let longest = |level| steps.iter().take_while(|step| reaches(step, tests, level)).count();
    let longest = [Level::Supported, Level::Weak].map(longest);
    let fits = |cut, level| level < now && steps.len() - 1 - cut <= longest[level as usize];
    let (cut, outcome) = first_sound(steps.len() - 1, &fits)?;
    let horizon = steps.len() - 1 - cut;
    Some(Advice {
        remedy: Remedy::ShorterHorizon,
        amount: Some(Quantity::exact(horizon as f64)),
        text: format!(
            "Ask about a shorter horizon: the weights are {outcome} over {}.",
            count(horizon, "step")
        ),
    })
}

/// A blend's ratio is 1 + share·(μ − 1), so the log says how it would fare.
fn nearer_target(ratios: ImportanceRatios, tests: &WeightTests, now: Level) -> Option<Advice> {
    let log = ratios.input.log;
    let mut sums = [(0.0, 0.0); BLENDS.len()];
    for rows in log.spans() {
        let mut weights = [1.0; BLENDS.len()];
        for gain in rows.map(|row| ratios.at(row) - 1.0) {
            weights.iter_mut().zip(BLENDS).for_each(|(weight, share)| *weight *= 1.0 + share * gain);
        }
        sums.iter_mut()
            .zip(weights)
            .for_each(|(sums, weight)| *sums = (sums.0 + weight, sums.1 + weight * weight));
    }
    let (index, outcome) = first_sound(BLENDS.len(), &|index, level| {
        let (sum, squares) = sums[index];
        let (effective_sample_size, mean) = (sum * sum / squares, sum / log.episodes() as f64);
        let step = || StepWeights { effective_sample_size, mean_weight: Quantity::exact(mean) };
        level < now && effective_sample_size.is_finite() && reaches(&step(), tests, level)
    })?;
    let share = BLENDS[index];
    Some(Advice {
        remedy: Remedy::NearerTarget,
        amount: Some(Quantity::exact(share)),
        text: format!(
            "Try a target nearer the logger: the weights are {outcome} for one that follows the target at {} of the steps, at random, and the logger at the rest.",
            percent(share)
        ),
    })
}

/// n episodes are worth n / E[ρ²]. Where the weights have collapsed their own mean square is far too small, so the product of
/// each step's mean μ² is used.
fn more_episodes(ratios: ImportanceRatios, steps: &[StepWeights]) -> Advice {
    let (log, mut squares) = (ratios.input.log, vec![0.0; steps.len()]);
    for rows in log.spans() {
        squares.iter_mut().zip(rows).for_each(|(sum, row)| *sum += ratios.at(row) * ratios.at(row) - 1.0);
    }
    let episodes = log.episodes() as f64;
    let by_steps: f64 = squares.iter().map(|sum| libm::log1p((sum / episodes).clamp(0.0, f64::MAX))).sum();
    let least = steps.iter().fold(episodes, |least, step| least.min(step.effective_sample_size));
    let seen = libm::log(episodes / least.max(1.0));
    let ln_square = if least >= AMPLE_SIZE / 3.0 { seen } else { seen.max(by_steps) };
    let needed = (libm::log(MARGIN * AMPLE_SIZE) + ln_square).max(libm::log(2.0 * MARGIN * episodes));
    let amount = rounded(needed);
    let text = match needed > libm::log(1e4 * episodes) {
        true => {
            format!("More episodes won't be enough in practice: it would take about {}.", quantity(amount))
        }
        false => format!(
            "Log more episodes: about {} in all, where there are {}.",
            quantity(amount),
            number(episodes)
        ),
    };
    Advice { remedy: Remedy::MoreEpisodes, amount: Some(amount), text }
}

/// For a power of 50% the interval must shrink to the size of the difference; for 80%, 1.43 times further.
fn to_tell_apart(difference: &Difference, episodes: usize) -> Option<Advice> {
    let [low, high] = difference.interval.filter(|&[low, high]| low < 0.0 && high > 0.0)?;
    let shrink = 1.43 * (high - low) / 2.0 / difference.value.to_f64().abs();
    (shrink < 30.0).then(|| {
        let amount = rounded(libm::log(episodes as f64 * shrink * shrink));
        let text = format!(
            "To tell a difference of this size from none, log about {} episodes in all.",
            quantity(amount)
        );
        Advice { remedy: Remedy::MoreEpisodes, amount: Some(amount), text }
    })
}

/// A count from its logarithm, rounded up to two digits.
fn rounded(ln: f64) -> Quantity {
    if ln > 30.0 {
        return Quantity::from_ln(ln, Basis::Estimate);
    }
    let unit = libm::pow(10.0, libm::floor(ln / std::f64::consts::LN_10) - 1.0).max(1.0);
    Quantity::estimate(libm::ceil(libm::exp(ln) / unit - 1e-9) * unit)
}
