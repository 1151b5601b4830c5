//! A fitted value function, as two numbers for each row. Estimators need not know how it was fitted.

use super::prepared_log::PreparedLog;

pub struct FittedValues {
    /// Q of the logged action.
    pub of_action: Vec<f64>,
    /// V of the history: the mean of Q under the target.
    pub of_history: Vec<f64>,
}

/// What is left of the returns when fitted values are taken out.
pub struct Residuals {
    /// For each row, the temporal-difference error r + γV′ − Q, times its censoring weight.
    pub of_row: Vec<f64>,
    /// For each episode, V of its first row.
    pub baselines: Vec<f64>,
}

impl FittedValues {
    pub fn zeros(rows: usize) -> Self {
        Self { of_action: vec![0.0; rows], of_history: vec![0.0; rows] }
    }

    pub fn residuals(self, input: &PreparedLog, discount: f64) -> Residuals {
        let Self { of_action: mut of_row, of_history } = self;
        for rows in input.log.spans() {
            for row in rows.clone() {
                let later = if row + 1 < rows.end { discount * of_history[row + 1] } else { 0.0 };
                of_row[row] = input.censoring_weight(row) * (input.log.reward[row] - of_row[row] + later);
            }
        }
        Residuals { of_row, baselines: input.log.spans().map(|rows| of_history[rows.start]).collect() }
    }
}
