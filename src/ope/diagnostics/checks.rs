//! The tests of importance weights, each with its thresholds and its words.

use super::diagnostics::{Diagnostics, StepWeights};
use super::unlogged::{Unlogged, UnloggedPlace};
use super::{Check, Level};
use crate::log::Log;
use crate::numeric::words::{count, number, percent, quantity, quoted};

pub const SIZE: &str = "Effective sample size";
pub const MEAN: &str = "Mean weight";
pub const HEAVIEST: &str = "Heaviest episode";
pub const TAIL: &str = "Tail of the weights";
pub const RARE: &str = "Rare rewards";
pub const UNLOGGED: &str = "Actions never logged";

/// Effective sample sizes: under the first an estimate is unsupported, under the second it has no interval, and under the
/// third it is weak.
pub const LEAST_SIZE: f64 = 10.0;
pub const SIZE_FOR_INTERVAL: f64 = 30.0;
pub const AMPLE_SIZE: f64 = 100.0;
const HEAVY_SHARE: f64 = 0.05;
const OVERWHELMING_SHARE: f64 = 0.5;
const HEAVY_TAIL: f64 = 0.7;
/// A tail can't matter while the heaviest episode holds less than this, or less than ten episodes' fair share.
const SLIGHT_SHARE: f64 = 0.005;
pub const TELLING_EPISODES: f64 = 20.0;
/// The chance that an episode meets an unlogged action.
const SOME_UNLOGGED: f64 = 0.01;
const MUCH_UNLOGGED: f64 = 0.25;

pub fn size_level(size: f64) -> Level {
    Level::of(size < AMPLE_SIZE, size < LEAST_SIZE)
}

/// Whether the mean weight is off by more than 0.05, and by more than four standard errors.
fn is_clearly_off(step: &StepWeights, episodes: usize) -> bool {
    let mean = step.mean_weight.to_f64();
    let error = mean * (1.0 / step.effective_sample_size - 1.0 / episodes as f64).max(0.0).sqrt();
    (mean - 1.0).abs() > (4.0 * error).max(0.05)
}

/// A mean weight far from 1 fails at any sample size.
pub fn mean_level(step: &StepWeights, episodes: usize) -> Level {
    let mean = step.mean_weight.to_f64();
    Level::of(is_clearly_off(step, episodes) || !(0.8..=1.2).contains(&mean), !(0.5..=2.0).contains(&mean))
}

/// Whether the probabilities themselves are at fault, and not the luck of the sample.
pub fn is_systematic(step: &StepWeights, episodes: usize) -> bool {
    step.effective_sample_size >= AMPLE_SIZE && is_clearly_off(step, episodes)
}

pub fn step_level(step: &StepWeights, episodes: usize) -> Level {
    size_level(step.effective_sample_size).max(mean_level(step, episodes))
}

/// The worst step decides.
pub fn sample_size(steps: &[StepWeights], episodes: usize) -> Check {
    let sizes = || steps.iter().map(|step| step.effective_sample_size);
    let least = sizes().fold(f64::INFINITY, f64::min);
    let (level, all) = (size_level(least), count(episodes, "episode"));
    let bar = if level == Level::Unsupported { LEAST_SIZE } else { AMPLE_SIZE };
    let step = |size: Option<usize>| 1 + size.unwrap_or(0);
    let at = match steps.len() {
        1 => String::new(),
        _ => format!(" at step {}", step(sizes().position(|size| size == least))),
    };
    let mut text = format!(
        "The effective sample size is {}{at}: weighted for the target, that is the worth of the log's {all}.",
        number(least)
    );
    text += &match sizes().position(|size| size < bar) {
        None => " That is enough.".into(),
        Some(0) => format!(" That is under {bar}."),
        first => format!(" It falls under {bar} at step {}.", step(first)),
    };
    if level == Level::Weak && least < SIZE_FOR_INTERVAL {
        text += " With so few, an interval would be too narrow.";
    }
    Check::new(SIZE, level, text).withholding(least < SIZE_FOR_INTERVAL)
}

pub fn mean_weight(steps: &[StepWeights], episodes: usize) -> Check {
    // Of equally bad steps, this takes the last.
    let levels = steps.iter().map(|step| mean_level(step, episodes)).zip(0..);
    let (level, place) = levels.max().unwrap_or((Level::Supported, 0));
    let mean_weight = steps[place].mean_weight;
    let at = if place + 1 < steps.len() { format!(" at step {}", place + 1) } else { String::new() };
    let meaning = match (level, mean_weight.to_f64() < 1.0, is_systematic(&steps[place], episodes)) {
        (Level::Supported, ..) => "close to the 1 that it should be.",
        (_, true, false) => {
            "and should be 1. The log lacks many of the episodes that the target would produce."
        }
        (_, false, false) => "and should be 1. A few episodes count for too much.",
        (_, true, true) => {
            "and should be 1. The target takes actions that the logger never does, or a column of probabilities is wrong."
        }
        (_, false, true) => {
            "and should be 1. The behaviour probabilities are too small, or the target's too large."
        }
    };
    let text = format!("The mean weight{at} is {}, {meaning}", quantity(mean_weight));
    Check::new(MEAN, level, text).withholding(level > Level::Supported)
}

/// The tests of the weights that whole episodes end with.
pub fn last_weights(diagnostics: &Diagnostics, episodes: usize) -> Vec<Check> {
    let Some(heaviest) = &diagnostics.heaviest_episode else {
        let text = "Every episode takes an action that the target never would, so all the weights end at 0.";
        return vec![Check::new(HEAVIEST, Level::Unsupported, text.into())];
    };
    let share = heaviest.share;
    let mut checks = vec![Check::new(
        HEAVIEST,
        Level::of(share > HEAVY_SHARE, share > OVERWHELMING_SHARE),
        format!(
            "The heaviest episode, {}, carries {} of the weight.",
            quoted(&heaviest.episode),
            percent(share)
        ),
    )];
    if let Some(shape) = diagnostics.tail_shape {
        let matters = share > SLIGHT_SHARE.max(10.0 / episodes as f64);
        let meaning = match (shape > HEAVY_TAIL, matters) {
            (true, true) => {
                "over 0.7. Episodes heavier than any here are likely, and would move the estimate"
            }
            (true, false) => "but even the largest are small",
            (false, _) => "under the 0.7 at which rare episodes take over",
        };
        let text = format!("The tail of the weights has a Pareto shape of {shape:.2}, {meaning}.");
        checks.push(Check::new(TAIL, Level::of(shape > HEAVY_TAIL && matters, false), text));
    }
    checks
}

/// None unless the rewards are rare, and that is news.
pub fn rare_rewards(diagnostics: &Diagnostics) -> Option<Check> {
    let telling = diagnostics.telling_episodes.filter(|&telling| telling < TELLING_EPISODES)?;
    let text = if telling == 0.0 {
        "Every episode that counts has the same return. A rare reward or loss would go unseen, so there is no interval.".into()
    } else if diagnostics.effective_sample_size? >= AMPLE_SIZE {
        let telling = number(telling);
        format!(
            "Most episodes have the same return, and the few that differ count as {telling}. One more would move the estimate."
        )
    } else {
        return None;
    };
    Some(Check::new(RARE, Level::Weak, text).withholding(telling < 3.0))
}

pub fn unlogged_actions(unlogged: &Unlogged, log: &Log) -> Option<Check> {
    let mass = unlogged.mass?;
    if unlogged.places.is_empty() {
        let text = "There is no sign that the target takes actions which the log never does.";
        return Some(Check::new(UNLOGGED, Level::Supported, text.into()));
    }
    let length = log.rows() as f64 / log.episodes() as f64;
    let met = 1.0 - libm::pow((1.0 - mass.to_f64()).max(0.0), length);
    let place = |UnloggedPlace { observation, action, probability }: &UnloggedPlace| {
        let share = percent(*probability);
        match (observation.as_deref().map(quoted), action.as_deref().map(quoted)) {
            (Some(seen), Some(action)) => format!("{action} after {seen} ({share} of its choices there)"),
            (None, action) => format!("{}, which is logged nowhere ({share})", action.unwrap_or_default()),
            (Some(seen), None) => format!("about {share} of its choices after {seen}"),
        }
    };
    let places = unlogged.places.iter().take(3).map(place).collect::<Vec<_>>().join("; ");
    let more = if unlogged.places.len() > 3 { "; and others" } else { "" };
    let (share, hedge) = match unlogged.places[0].action {
        Some(_) => (percent(mass.to_f64()), ""),
        None => (format!("about {}", percent(mass.to_f64())), " Or else a column of probabilities is wrong."),
    };
    let text = format!(
        "The target puts {share} of its mass on actions that the log never takes: {places}{more}.{hedge}"
    );
    let level = Level::of(met > SOME_UNLOGGED, met > MUCH_UNLOGGED);
    Some(Check::new(UNLOGGED, level, text).withholding(level > Level::Supported))
}
