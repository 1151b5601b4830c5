//! What would give a firmer answer.

use crate::numeric::vector::add_scaled;
use crate::numeric::words::{count, number, percent, quantity};
use crate::ope::checks::{CheckCode, Level, LogChecks, StepWeights};
use crate::ope::inference::Difference;
use crate::ope::input::EvaluationInput;
use crate::ope::thresholds::{AMPLE_EPISODES, AMPLE_EVENTS};
use crate::quantity::{Basis, Quantity};

/// The shares of the target that are tried in a blend with the behaviour policy.
const BLENDS: [f64; 12] = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02];
/// Advice aims past the threshold, so that following it clears the threshold.
const MARGIN: f64 = 2.0;

/// One thing to change.
#[apply(data!)]
pub struct Advice {
    /// What to change.
    pub remedy: Remedy,
    /// The steps, the share or the episodes to change it to.
    pub amount: Option<Quantity>,
    /// The same, in a sentence.
    pub text: String,
}

/// A kind of [`Advice`].
#[apply(data!)]
#[derive(Copy, Eq)]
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
const OTHER_LOGGING: [(CheckCode, &str); 5] = [
    (
        CheckCode::ActionFrequencies,
        "Correct the logging policy's probabilities, or have them estimated. More episodes won't help.",
    ),
    (
        CheckCode::UnloggedActions,
        "Let the logging policy sometimes take the actions that the log lacks, or keep the target away from them. If it never takes them, more episodes won't help.",
    ),
    (
        CheckCode::Positivity,
        "Keep the target to what the logging policy sometimes does in such rows, for example by only changing that policy's odds, or log with more randomness.",
    ),
    (
        CheckCode::MeanWeight,
        "Check both columns of probabilities: each must be that of the action in the same row. If they are right, keep the target nearer to the logging policy.",
    ),
    (CheckCode::Clusters, "Log more clusters. More episodes from the same ones add little."),
];

/// `difference` is the one that the user would most like to tell from 0.
pub fn advise(
    input: &EvaluationInput,
    checks: &LogChecks,
    is_answered: bool,
    difference: Option<&Difference>,
) -> Vec<Advice> {
    let other = |text: &str| Advice { remedy: Remedy::OtherLogging, amount: None, text: text.into() };
    let (steps, episodes) = (&checks.diagnostics.by_step, input.log.episodes());
    if let Some((_, text)) = OTHER_LOGGING.iter().find(|(code, _)| checks.failed(*code)) {
        return vec![other(text)];
    }
    let (mut advice, to_tell_apart) = (Vec::new(), difference.and_then(|gap| to_tell_apart(gap, episodes)));
    if checks.level_of_weights() > Level::Supported {
        advice.extend(shorter_horizon(steps).into_iter().chain(nearer_target(input)));
        // Where pooling has answered, more episodes are not needed for the weights' sake.
        if !is_answered || checks.level_of_weights() == Level::Weak {
            advice.push(more_episodes(input, steps));
        }
    } else if checks.failed(CheckCode::RareRewards) {
        let events = checks.diagnostics.effective_events.max(1.0);
        let text = |all| format!("Log about {all} episodes in all, to see enough of the rare rewards.");
        advice.push(to_log(libm::log(episodes as f64 * MARGIN * AMPLE_EVENTS / events), text));
    }
    advice.extend(to_tell_apart.filter(|_| advice.iter().all(|one| one.remedy != Remedy::MoreEpisodes)));
    advice.extend(checks.failed(CheckCode::EstimatedPropensities).then(|| {
        other("Record the logging policy's probability of each action as it is taken. That rules out hidden confounding.")
    }));
    advice
}

fn shorter_horizon(steps: &[StepWeights]) -> Option<Advice> {
    let horizon =
        steps.iter().take_while(|step| step.effective_sample_size >= MARGIN * AMPLE_EPISODES).count();
    let text = format!(
        "Ask about a shorter horizon. Over {}, the effective sample size is ample.",
        count(horizon, "step")
    );
    let amount = Some(Quantity::exact(horizon as f64));
    (1..steps.len()).contains(&horizon).then_some(Advice { remedy: Remedy::ShorterHorizon, amount, text })
}

/// A blend's ratio is 1 + share·(μ − 1), so the log says how it would fare.
fn nearer_target(input: &EvaluationInput) -> Option<Advice> {
    let mut sums = [[0.0; 2]; BLENDS.len()];
    for rows in input.log.spans() {
        let mut weights = [1.0; BLENDS.len()];
        for gain in rows.map(|row| input.ratio(row) - 1.0) {
            weights.iter_mut().zip(BLENDS).for_each(|(weight, share)| *weight *= 1.0 + share * gain);
        }
        sums.iter_mut().zip(weights).for_each(|(sums, weight)| add_scaled(sums, weight, &[1.0, weight]));
    }
    let share =
        BLENDS[sums.iter().position(|[sum, squares]| sum * sum / squares >= MARGIN * AMPLE_EPISODES)?];
    let text = format!(
        "Try a target nearer to the logging policy. The log is ample for a mixture that follows the target at a random {} of steps, and the logging policy at the rest.",
        percent(share)
    );
    Some(Advice { remedy: Remedy::NearerTarget, amount: Some(Quantity::exact(share)), text })
}

/// n episodes are worth n / E[ρ²]. Where the weights have collapsed their own mean square is far too small, so the product of
/// each step's mean μ² is used.
fn more_episodes(input: &EvaluationInput, steps: &[StepWeights]) -> Advice {
    let (log, mut squares) = (input.log, vec![0.0; steps.len()]);
    for rows in log.spans() {
        squares.iter_mut().zip(rows).for_each(|(sum, row)| *sum += input.ratio(row) * input.ratio(row) - 1.0);
    }
    let episodes = log.episodes() as f64;
    let by_steps: f64 = squares.iter().map(|sum| libm::log1p((sum / episodes).clamp(0.0, f64::MAX))).sum();
    let least = steps.iter().fold(episodes, |least, step| least.min(step.effective_sample_size));
    let seen = libm::log(episodes / least.max(1.0));
    let ln_square = if least >= AMPLE_EPISODES / 3.0 { seen } else { seen.max(by_steps) };
    let needed = (libm::log(MARGIN * AMPLE_EPISODES) + ln_square).max(libm::log(2.0 * MARGIN * episodes));
    to_log(needed, |all| match needed > libm::log(1e4 * episodes) {
        true => format!("More episodes won't be enough in practice: it would take about {all}."),
        false => format!(
            "Log more episodes: about {all} in all should be ample. There are {} now.",
            number(episodes)
        ),
    })
}

/// For a power of 50% the interval must shrink to the size of the difference; for 80%, 1.43 times further.
fn to_tell_apart(difference: &Difference, episodes: usize) -> Option<Advice> {
    let [low, high] = difference.interval.filter(|&[low, high]| low < 0.0 && high > 0.0)?;
    let shrink = 1.43 * (high - low) / 2.0 / difference.value.to_f64().abs();
    let text = |all| {
        format!(
            "To detect a difference of the estimated size with 80% power, log about {all} episodes in all."
        )
    };
    (shrink < 30.0).then(|| to_log(libm::log(episodes as f64 * shrink * shrink), text))
}

/// The advice to log a number of episodes, which is given by its logarithm and rounded up to two digits.
fn to_log(ln: f64, text: impl Fn(String) -> String) -> Advice {
    let unit = libm::pow(10.0, libm::floor(ln / std::f64::consts::LN_10) - 1.0).max(1.0);
    let amount = match ln > 30.0 {
        true => Quantity::from_ln(ln, Basis::Estimate),
        false => Quantity::estimate(libm::ceil(libm::exp(ln) / unit - 1e-9) * unit),
    };
    Advice { remedy: Remedy::MoreEpisodes, amount: Some(amount), text: text(quantity(amount)) }
}
