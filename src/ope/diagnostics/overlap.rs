//! What a log and a target show before any estimator runs.

use super::checks::{self, LEAST_SIZE, step_level};
use super::diagnostics::Diagnostics;
use super::unlogged::Unlogged;
use super::{Check, Level, Verdict};
use crate::numeric::Sample;
use crate::numeric::words::{count, window};
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::weights::Weights;
use crate::quantity::Quantity;

/// Steps past those that hold all but this share of the discounting hardly count.
const NEGLIGIBLE: f64 = 0.01;

pub struct Overlap {
    pub diagnostics: Diagnostics,
    /// The tests behind the verdict, which are those of the per-decision estimators.
    pub checks: Vec<Check>,
    /// The same, with no allowance for the discount, for estimators that weigh whole episodes.
    pub(super) of_whole_episodes: Vec<Check>,
    /// Those that no assumption about memory can get around.
    pub(super) of_any_estimator: Vec<Check>,
    /// Those of single ratios, for any estimator that uses them.
    pub(super) of_ratios: Vec<Check>,
    /// Each episode's discounted return.
    pub returns: Vec<f64>,
    /// How many episodes were cut off before the horizon.
    pub(super) cut_short: usize,
}

impl Overlap {
    /// `estimated` is the window on which the behaviour probabilities were estimated, if they were.
    pub fn new(input: &EvaluationInput, estimated: Option<u32>) -> Self {
        let (log, episodes) = (input.log, input.log.episodes());
        let returns: Vec<f64> = (0..episodes).map(|episode| input.episode_return(episode)).collect();
        let unlogged = Unlogged::new(input);
        let mut of_any_estimator = Vec::from_iter(checks::unlogged_actions(&unlogged, log));
        let mut of_ratios = Vec::from_iter(estimated.map(estimated_probabilities));
        let diagnostics = match input.ratios() {
            Ok(ratios) => Diagnostics::new(&Weights::new(ratios, None), &returns, unlogged),
            Err(_) => Diagnostics { unlogged, ..Diagnostics::default() },
        };
        let steps = &diagnostics.by_step;
        let (mut checks, mut of_whole_episodes) = (vec![no_probabilities(input)], Vec::new());
        if !steps.is_empty() {
            of_any_estimator
                .extend(checks::rare_rewards(&diagnostics).filter(|_| episodes as f64 >= LEAST_SIZE));
            of_whole_episodes =
                vec![checks::sample_size(steps, episodes), checks::mean_weight(steps, episodes)];
            of_whole_episodes.extend(checks::last_weights(&diagnostics, episodes));
            checks = within_discount(input, &diagnostics).unwrap_or_else(|| of_whole_episodes.clone());
        }
        for list in [&mut checks, &mut of_whole_episodes] {
            list.extend(of_any_estimator.iter().chain(&of_ratios).cloned());
        }
        // With data to spare, a first weight that doesn't average 1 shows that the probabilities themselves are wrong.
        let first = steps.get(..1).filter(|first| checks::is_systematic(&first[0], episodes));
        of_ratios.extend(first.map(|first| checks::mean_weight(first, episodes)));
        let cut =
            log.spans().zip(&log.terminated).filter(|(rows, ended)| !**ended && rows.len() < input.horizon);
        let cut_short = cut.count();
        Self { diagnostics, checks, of_whole_episodes, of_any_estimator, of_ratios, returns, cut_short }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.checks)
    }

    pub(super) fn level(&self) -> Level {
        Level::worst(&self.checks)
    }

    pub fn behavior_value(&self) -> Quantity {
        Sample::new(&self.returns).estimate()
    }
}

fn estimated_probabilities(length: u32) -> Check {
    let text = format!(
        "The behaviour probabilities are estimates: how often the log takes each action after {}. If the logger went by anything else, the weights are wrong.",
        window(length)
    );
    Check::new("Behaviour probabilities", Level::Weak, text)
}

fn no_probabilities(input: &EvaluationInput) -> Check {
    let episodes = input.log.episodes();
    let (level, rest) = if !input.target.is_complete() {
        (Level::Unsupported, "Estimate them, or give the target's probability of every action.".into())
    } else if (episodes as f64) < LEAST_SIZE {
        (Level::Unsupported, format!("Nothing else can be fitted to {}.", count(episodes, "episode")))
    } else {
        (Level::Weak, "Only estimators that assume a short memory, or a model, can run.".into())
    };
    let text =
        format!("The log has no usable behaviour probabilities, so its episodes can't be weighted. {rest}");
    Check::new("Behaviour probabilities", level, text)
}

/// Where the weights fail only after the discount has made rewards negligible, a per-decision estimate is weak, not lost.
fn within_discount(input: &EvaluationInput, diagnostics: &Diagnostics) -> Option<Vec<Check>> {
    let (steps, episodes) = (&diagnostics.by_step, input.log.episodes());
    let counted = (1..steps.len()).find(|&step| libm::pow(input.discount, step as f64) <= NEGLIGIBLE)?;
    let (early, late) = steps.split_at(counted);
    let fails = |step| step_level(step, episodes) == Level::Unsupported;
    (!early.iter().any(fails) && late.iter().any(fails)).then(|| {
        let text = format!(
            "The weights fail after step {counted}, where the discount leaves under 1% of the value."
        );
        let late = Check::new("Late steps", Level::Weak, text);
        vec![checks::sample_size(early, episodes), checks::mean_weight(early, episodes), late]
    })
}
