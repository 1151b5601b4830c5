//! Windowed importance sampling (Hu and Wager): per-decision IS in which each reward keeps only the latest ratios.

use super::definition::Definition;
use super::method::{EstimatorDetails, Method};
use super::per_decision::ByDecision;
use crate::abstraction::window_length;
use crate::error::Result;
use crate::numeric::words::count;
use crate::ope::input::{EvaluationInput, Weights};

pub struct WindowedIs {
    /// None to choose it from the data.
    pub window: Option<u32>,
    pub weighted: bool,
}

impl Definition for WindowedIs {
    fn name(&self, _: &EstimatorDetails) -> &'static str {
        "Windowed IS"
    }

    fn assumption(&self, details: &EstimatorDetails, input: &EvaluationInput) -> Option<String> {
        let length = details.window().filter(|&length| length < input.horizon)?;
        Some(format!("Assumes that an action stops affecting rewards after {}.", count(length, "step")))
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        let weights = match self.window {
            Some(length) => Weights::new(input.ratios()?, Some(window_length(length)?)),
            None => Weights::longest_affordable(input.ratios()?),
        };
        Ok(Box::new(ByDecision::new(weights, self.weighted)))
    }
}
