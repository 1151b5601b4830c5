//! Linear FQE of a target, on one rung of the ladder of memory.

use super::evaluation_input::{EvaluationInput, LinearFit};
use super::fitted_values::FittedValues;
use super::linear_q::{LinearQ, Question};
use super::memory::MemoryLevel;
use crate::error::{Error, Result};
use crate::learning::features::Regressors;
use crate::runtime::Progress;

impl EvaluationInput<'_> {
    /// Writes the target's probability of each of the log's actions. Any mass on other actions goes to the first, and the
    /// verdict reports it.
    pub fn distribution(&self, row: usize, out: &mut [f64]) {
        out.iter_mut()
            .zip(&self.names.action_of)
            .for_each(|(out, &action)| *out = self.target.probability(row, action));
        out[0] += 1.0 - out.iter().sum::<f64>();
    }

    /// Poses the question of the target's Q on some features.
    pub fn ask<T>(&self, regressors: &Regressors, answer: impl FnOnce(Question) -> T) -> T {
        let policy = &|row, out: &mut [f64]| self.distribution(row, out);
        answer(Question { prepared: self, regressors, policy, discount: self.discount })
    }

    pub fn linear_fit(&self, memory: MemoryLevel, progress: Progress) -> Result<&LinearFit> {
        let fit = self.linear_fits[memory as usize].get_or_init(|| {
            let regressors = self.regressors(memory, progress.part(0.0, 0.6))?;
            self.ask(&regressors, |question| self.fit_linear(question, progress.part(0.6, 1.0)))
        });
        fit.as_ref().map_err(Error::clone)
    }

    /// Where steps are pooled, the estimate is the logged mean return plus the fitted difference between the target and the
    /// logger. What the model gets wrong for both, such as a trend over time, then cancels.
    fn fit_linear(&self, question: Question, progress: Progress) -> Result<LinearFit> {
        let of_target = LinearQ::new(question, &|_| true, progress.part(0.0, 0.25))?;
        let mut influences = of_target.influences(progress.part(0.25, 0.5))?;
        let mut values = FittedValues::zeros(self.log.rows());
        of_target.predict(&|_| true, &mut values)?;
        if !self.is_staged() {
            let behavior = self.behavior()?;
            let policy = &|row, out: &mut [f64]| out.copy_from_slice(behavior.at(row));
            let of_logger =
                LinearQ::new(Question { policy, ..question }, &|_| true, progress.part(0.5, 0.75))?;
            let shifts =
                of_logger.influences(progress.part(0.75, 1.0))?.into_iter().zip(self.behavior_returns());
            influences
                .iter_mut()
                .zip(shifts)
                .for_each(|(influence, (fitted, logged))| *influence += logged - fitted);
        }
        Ok(LinearFit {
            influences,
            residuals: values.residuals(self, self.discount),
            weights: self.log.actions().len() * question.regressors.width(),
        })
    }
}
