//! Doubly robust estimation (Jiang and Li; Thomas and Brunskill), with Q fitted on other random folds.
//!
//! Σ_h [ρ_h (r_h − Q_h) + ρ_{h−1} V_h] regroups as V₁ + Σ_h ρ_h (r_h − Q_h + γ V_{h+1}), in the weighted form too. So this is
//! per-decision importance sampling of the fitted values' residuals.

use super::definition::{Assumption, Definition, Merit, Weighting, model_for};
use super::fqe::FittedQ;
use super::method::{EstimatorDetails, Method};
use super::per_decision::ByDecision;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::fitted_values::FittedValues;
use crate::ope::input::needs::Need;
use crate::ope::input::weights::Weights;
use crate::quantity::Quantity;
use crate::runtime::{Progress, WHOLE_CORE};

pub struct DoublyRobust<'a> {
    /// Which histories share a value in Q.
    pub abstraction: Option<&'a Abstraction>,
    pub weighted: bool,
}

impl DoublyRobust<'_> {
    /// A regression that would be too large gives way to a table, since Q changes only the variance.
    fn fitted_values(&self, input: &EvaluationInput) -> Result<(FittedValues, EstimatorDetails)> {
        if let Some(given) =
            input.log.fitted_values.as_ref().filter(|_| WHOLE_CORE && self.abstraction.is_none())
        {
            return Ok((given_values(input, given), EstimatorDetails::default()));
        }
        if input.has_covariates() && self.abstraction.is_none() {
            let regressors = input.design().regressors();
            if let Ok(fitted) = input.ask(&regressors, |question| question.cross_fit()) {
                let cells = Some(regressors.width() * input.log.actions().len());
                return Ok((fitted, EstimatorDetails { cells, ..EstimatorDetails::default() }));
            }
        }
        let fqe = FittedQ { abstraction: self.abstraction.cloned(), pooled: None, backoff: None }
            .tabulate(input)?;
        Ok((fqe.cross_fit()?, fqe.details))
    }
}

/// From the user's own Q, which is a column for each action.
fn given_values(input: &EvaluationInput, columns: &[Vec<f64>]) -> FittedValues {
    let (mut fitted, mut probabilities) = (FittedValues::zeros(input.log.rows()), vec![0.0; columns.len()]);
    for (row, &action) in input.log.action.iter().enumerate() {
        input.distribution(row, &mut probabilities);
        fitted.of_action[row] = columns[action as usize][row];
        fitted.of_history[row] = columns.iter().zip(&probabilities).map(|(column, p)| p * column[row]).sum();
    }
    fitted
}

impl Definition for DoublyRobust<'_> {
    fn name(&self) -> &'static str {
        if self.weighted { "Weighted doubly robust" } else { "Doubly robust" }
    }

    fn needs(&self) -> Vec<Need> {
        [Need::Propensities, Need::TargetDistribution]
            .into_iter()
            .chain(model_for(self.abstraction))
            .collect()
    }

    fn weighting(&self) -> Weighting {
        Weighting::PerDecision
    }

    fn assumption(&self, _: &EstimatorDetails, _: &EvaluationInput) -> Option<Assumption> {
        None
    }

    fn merit(&self, _: &EstimatorDetails) -> Merit {
        Merit(
            if self.weighted { 0 } else { 2 },
            "It uses fitted values to cancel noise, and the weights to correct their errors.",
        )
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>, _: Progress) -> Result<Box<dyn Method + 'r>> {
        let weights = Weights::new(input.ratios()?, None);
        let (fitted, details) = self.fitted_values(input)?;
        let residuals = fitted.residuals(input, input.discount);
        Ok(Box::new(Corrected {
            residuals: ByDecision::new(weights, self.weighted).of_residuals(residuals),
            details,
        }))
    }

    /// The abstraction changes only its variance.
    fn setting(&self, _: &EstimatorDetails) -> Option<String> {
        None
    }
}

struct Corrected<'r> {
    residuals: ByDecision<'r>,
    details: EstimatorDetails,
}

impl Method for Corrected<'_> {
    fn size(&self) -> usize {
        self.residuals.size()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        self.residuals.add(episode, count, moments);
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        self.residuals.solve(moments)
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        details.clone_from(&self.details);
        self.solve(moments)
    }

    fn work(&self) -> (f64, f64) {
        self.residuals.work()
    }
}
