//! What each estimator says of itself: its name, what it needs, what it assumes, and how to run it.

use super::method::{EstimatorDetails, Fit, Method};
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::numeric::words::{number, window};
use crate::ope::input::{EvaluationInput, Need, needs};
use crate::runtime::Progress;

pub trait Definition {
    fn name(&self, details: &EstimatorDetails) -> &'static str;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Propensities]
    }

    /// None if it is right with enough data, whatever the system.
    fn assumption(&self, _: &EstimatorDetails, _: &EvaluationInput) -> Option<String> {
        None
    }

    /// Called only when its needs are met. An estimator that gives scores from fitted nuisances has none.
    fn method<'r>(&self, _input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        Err(needs("the regressions that evaluate fits"))
    }

    /// The window or the radius that its label shows.
    fn setting(&self, details: &EstimatorDetails) -> Option<String> {
        Some(match (details.epsilon, details.abstraction.as_ref()?) {
            (Some(epsilon), _) => format!("cover ε = {}", number(epsilon)),
            (None, Abstraction::Window { length }) => format!("window {length}"),
            (None, Abstraction::History {}) => "histories".into(),
            (None, Abstraction::Cover { .. }) => "cover".into(),
        })
    }

    /// Whether it estimates the infinite sum, which can't be compared with a sum over the log's own steps.
    fn is_infinite(&self) -> bool {
        false
    }

    /// What to try, in order, if a setting that it chose from the log leaves the target's own steps without data.
    fn coarser(&self, _details: &EstimatorDetails) -> Vec<Box<dyn Definition>> {
        Vec::new()
    }
}

impl dyn Definition + '_ {
    /// Runs on a log. An error with the code `Unsupported` or `Limit` says what the estimator needs; any other is a bad request.
    pub fn fit<'r>(&self, input: &'r EvaluationInput<'r>, progress: Progress) -> Result<Fit<'r>> {
        self.needs().into_iter().try_for_each(|need| input.require(need))?;
        Fit::new(self.method(input)?, input, progress)
    }
}

/// That the abstract state, or else the belief, is a Markov state.
pub fn markov_assumption(details: &EstimatorDetails, horizon: usize) -> String {
    match details.abstraction {
        Some(Abstraction::Window { .. }) if horizon == 1 => "Assumes that actions were assigned at random among rows with the same observation.".into(),
        Some(Abstraction::Window { length }) => format!("Assumes that the future depends only on {}.", window(length)),
        Some(Abstraction::History {}) => "Assumes that the logger and the target used only the logged observations, and that histories which the log lacks are like the rest.".into(),
        _ => "Assumes that the model's beliefs hold all that matters in a history, and that nearby beliefs are worth about the same.".into(),
    }
}

/// Windows shorter than the one used, longest first, unless that one was `given` and not chosen from the data.
pub fn shorter_windows(details: &EstimatorDetails, given: bool) -> impl Iterator<Item = u32> {
    let shorter = |length: &u32| Some(length * 2 / 3).filter(|&length| length > 0);
    std::iter::successors(details.window().filter(|_| !given).map(|length| length as u32), shorter).skip(1)
}

/// A cover is of beliefs, which need a model.
pub fn model_for(abstraction: Option<&Abstraction>) -> Option<Need> {
    matches!(abstraction, Some(Abstraction::Cover { .. })).then_some(Need::Model)
}
