//! The bias that estimated propensities leave in a doubly robust estimate: the product of their errors and Q's.
//!
//! Balancing removes what is linear in the features. The rest shows in the step from a linear Q to the full one, which
//! is noise if the weights are right. Both fits are shrunk where the log is hard to learn, so where the weights miss
//! something, Q has found only part of it. The answer therefore goes a little past that step, and allows for doing so.

use super::answer::Answer;
use crate::numeric::vector::add_scaled;
use crate::ope::inference::Scores;
use crate::ope::thresholds::{DOUBTED_MOVE, FURTHEST_MOVE, MOVE_PAST_STEP};

impl Answer {
    /// Both of the others have a linear Q. `linear` is cross-fitted as this one is, and `shared` is the same in every fold.
    pub fn less_remainder(mut self, [linear, shared]: [Self; 2], logger: &Scores) -> Self {
        let (step, unit) = (self.scores.minus(&linear.scores), self.scores.minus(logger).standard_error());
        let share = MOVE_PAST_STEP * unit / step.standard_error().max(unit);
        let share = share / libm::hypot(1.0, share * step.value / unit / FURTHEST_MOVE);
        let share = if share.is_finite() { share } else { 0.0 };
        self.scores.add_scaled(share, &step);
        // Weights are balanced over all the folds, so lines that differ by fold would leave a bias for each action.
        self.scores.value += shared.scores.value - linear.scores.value;
        if let Some(rows) = &mut self.rows {
            let parts = [(share, &self.values), (-1.0 - share, &linear.values), (1.0, &shared.values)];
            for (scale, part) in parts {
                rows.fitted_q.iter_mut().for_each(|all| add_scaled(all, scale, &part.of_action));
                rows.fitted_v.iter_mut().for_each(|all| add_scaled(all, scale, &part.of_history));
            }
        }
        self.rung.scores = self.scores.clone();
        let gap = self.scores.minus(logger);
        Self { scores: self.scores.with_bias(DOUBTED_MOVE * (share * step.value).abs(), &gap), ..self }
    }
}
