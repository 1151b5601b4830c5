//! Fitted Q evaluation on the states of any abstraction.

mod table;

pub use table::Fqe;

use super::definition::{Definition, markov_assumption, model_for, shorter_windows};
use super::method::{EstimatorDetails, Method};
use crate::abstraction::Abstraction;
use crate::error::{Error, Result};
use crate::ope::input::{AbstractStates, EvaluationInput, Need, RADII};

/// How many larger radii are tried after one that was chosen from the log.
const WIDENINGS: usize = 3;

pub struct FittedQ {
    pub abstraction: Option<Abstraction>,
    pub pooled: Option<bool>,
    pub backoff: Option<u32>,
}

impl FittedQ {
    fn pools_steps(&self) -> bool {
        self.pooled.unwrap_or(self.abstraction != Some(Abstraction::History {}))
    }

    pub fn tabulate<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Fqe<'r>> {
        if self.backoff.is_some() && !matches!(self.abstraction, None | Some(Abstraction::Window { .. })) {
            return Err(Error::request("backoff shortens windows. Use it with a window, or leave it out."));
        }
        let mut states = AbstractStates::new(input, self.abstraction.as_ref())?;
        if let Some(least) = self.backoff {
            states = states.backed_off(input, least)?;
        }
        Fqe::new(input, if self.pools_steps() { states } else { states.by_step(input) })
    }
}

impl Definition for FittedQ {
    fn name(&self, _: &EstimatorDetails) -> &'static str {
        "FQE"
    }

    fn needs(&self) -> Vec<Need> {
        std::iter::once(Need::TargetDistribution).chain(model_for(self.abstraction.as_ref())).collect()
    }

    fn assumption(&self, details: &EstimatorDetails, input: &EvaluationInput) -> Option<String> {
        Some(markov_assumption(details, input.horizon))
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        Ok(Box::new(self.tabulate(input)?))
    }

    fn coarser(&self, details: &EstimatorDetails) -> Vec<Box<dyn Definition>> {
        let is_automatic = self.abstraction == Some(Abstraction::Cover { centers: None, epsilon: None });
        let wider = RADII.iter().rev().filter(|&&radius| is_automatic && Some(radius) > details.epsilon);
        let covers = wider.take(WIDENINGS).map(|&radius| Abstraction::cover(radius));
        let windows =
            shorter_windows(details, self.abstraction.is_some()).map(|length| Abstraction::Window { length });
        let on = |abstraction| -> Box<dyn Definition> {
            Box::new(Self { abstraction: Some(abstraction), ..*self })
        };
        covers.chain(windows).map(on).collect()
    }
}
