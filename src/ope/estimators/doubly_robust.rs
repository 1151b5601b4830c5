//! Doubly robust estimation (Jiang and Li; Thomas and Brunskill), with Q fitted on other random folds.
//!
//! Σ_h [ρ_h (r_h − Q_h) + ρ_{h−1} V_h] regroups as V₁ + Σ_h ρ_h (r_h − Q_h + γ V_{h+1}), in the weighted form too. So this is
//! per-decision importance sampling of the fitted values' residuals.

use super::definition::{Definition, model_for};
use super::fqe::FittedQ;
use super::method::{EstimatorDetails, Method};
use super::per_decision::ByDecision;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::ope::input::{EvaluationInput, Need, Weights};

pub struct DoublyRobust<'a> {
    /// Which histories share a value in Q.
    pub abstraction: Option<&'a Abstraction>,
    pub weighted: bool,
}

impl Definition for DoublyRobust<'_> {
    fn name(&self, _: &EstimatorDetails) -> &'static str {
        if self.weighted { "Weighted doubly robust" } else { "Doubly robust" }
    }

    fn needs(&self) -> Vec<Need> {
        [Need::Propensities, Need::TargetDistribution]
            .into_iter()
            .chain(model_for(self.abstraction))
            .collect()
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        let weights = Weights::new(input.ratios()?, None);
        let (values, details) = match input.fitted_values.as_ref().filter(|_| self.abstraction.is_none()) {
            Some(fitted) => (fitted.clone(), EstimatorDetails::default()),
            None => {
                let fqe = FittedQ { abstraction: self.abstraction.cloned(), pooled: None, backoff: None };
                let fqe = fqe.tabulate(input)?;
                (fqe.cross_fit()?, fqe.details)
            }
        };
        Ok(Box::new(ByDecision::new(weights, self.weighted).around(values, details)))
    }

    /// The abstraction changes only its variance.
    fn setting(&self, _: &EstimatorDetails) -> Option<String> {
        None
    }
}
