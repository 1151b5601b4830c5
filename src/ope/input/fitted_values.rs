//! A fitted value function, as two numbers for each row. Estimators need not know how it was fitted.

use super::prepared_log::{Place, PreparedLog};

#[derive(Clone)]
pub struct FittedValues {
    /// Q of the logged action.
    pub of_action: Vec<f64>,
    /// V of the history: the mean of Q under the target.
    pub of_history: Vec<f64>,
}

impl FittedValues {
    pub fn zeros(rows: usize) -> Self {
        Self { of_action: vec![0.0; rows], of_history: vec![0.0; rows] }
    }

    /// The temporal-difference error r + γV′ − Q at a row.
    #[inline]
    pub fn error(&self, input: &PreparedLog, discount: f64, place @ (_, row): Place) -> f64 {
        let later = if input.is_last(place) { 0.0 } else { discount * self.of_history[row + 1] };
        input.log.reward[row] - self.of_action[row] + later
    }
}
