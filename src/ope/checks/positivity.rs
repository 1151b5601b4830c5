//! Overlap in a log with covariates: how the logger's probabilities are spread, and where the target goes beyond them.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::words::percent;
use crate::ope::input::EvaluationInput;
use crate::ope::thresholds::{LEAST_EPISODES, REMOTE, REMOTE_CHOICES, REMOTE_EXAMPLES, REMOTE_RATIO};

const BINS: usize = 20;
const MOST_ACTIONS_DRAWN: usize = 12;

/// The behaviour policy's probabilities, in the rows where it had a choice.
#[apply(data!)]
pub struct PropensityHistograms {
    /// Whether any of the probabilities are estimates.
    pub estimated: bool,
    /// One for each of the log's actions.
    pub actions: Vec<PropensityHistogram>,
}

/// The rows in each of 20 equal bins of one action's probability.
#[apply(data!)]
pub struct PropensityHistogram {
    /// The action's name.
    pub action: String,
    /// The rows in which it was taken.
    pub taken: Vec<usize>,
    /// The rows in which it was not.
    pub not_taken: Vec<usize>,
}

impl PropensityHistograms {
    pub(super) fn new(input: &EvaluationInput) -> Option<Self> {
        let log = input.log;
        let is_drawn = log.actions().len() <= MOST_ACTIONS_DRAWN && !log.covariates.is_empty();
        let behavior = input.behavior.as_ref().filter(|_| is_drawn)?;
        let histogram = |(index, action): (usize, &String)| {
            let mut counts = [vec![0; BINS], vec![0; BINS]];
            for row in (0..log.rows()).filter(|&row| input.is_available(row)) {
                // The nudge keeps 0.6 in one bin, whether it was logged as 0.6 or as 1 − 0.4.
                let bin = ((behavior.at(row)[index] * BINS as f64 + 1e-6) as usize).min(BINS - 1);
                counts[usize::from(log.action[row] as usize == index)][bin] += 1;
            }
            let [not_taken, taken] = counts;
            PropensityHistogram { action: action.clone(), taken, not_taken }
        };
        Some(Self {
            estimated: behavior.estimated.is_some(),
            actions: log.actions().iter().enumerate().map(histogram).collect(),
        })
    }
}

/// None unless the target often takes an action that the logger hardly ever takes in such rows. A regression answers there
/// by extrapolating, and estimated weights hide the gap.
pub fn positivity(input: &EvaluationInput) -> Option<Check> {
    let (log, behavior) = (input.log, input.behavior.as_ref().filter(|_| input.target.is_complete())?);
    let (rows, mut counts) = (log.rows() as f64, vec![0.0; log.actions().len()]);
    log.action.iter().for_each(|&action| counts[action as usize] += 1.0);
    // In a small log, an action is also remote where all such rows together would hold few examples of it.
    let least =
        |count: &f64| (REMOTE[0] * count / rows).max((LEAST_EPISODES / rows).min(REMOTE[1] * count / rows));
    let least: Vec<f64> = counts.iter().map(least).collect();
    let (mut target, mut mass, mut examples) = (counts, 0.0, 0.0);
    for row in 0..log.rows() {
        input.distribution(row, &mut target);
        for (action, &logger) in behavior.at(row).iter().enumerate() {
            if logger < least[action] && target[action] > REMOTE_RATIO * logger {
                mass += target[action] / rows;
                examples += f64::from(log.action[row] as usize == action);
            }
        }
    }
    // However unlikely the action is there, a large log may hold enough of it.
    if examples >= REMOTE_EXAMPLES {
        return None;
    }
    Check::of(CheckCode::Positivity, mass, &[Weak.above(REMOTE_CHOICES[0]), Unsupported.above(REMOTE_CHOICES[1])]).if_failed(|| {
        format!(
            "In {} of its choices, the target takes an action that the logging policy hardly ever takes in similar rows. With so poor an overlap, the log can't show what those choices earn.",
            percent(mass)
        )
    })
}
