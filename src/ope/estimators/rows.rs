//! What an estimator made of each row, for a caller who asks to keep that.

use crate::ope::input::{FittedValues, PreparedLog};

/// For each row that was evaluated, in the log's order. An estimator has weights, fitted values, or both.
/// Where the default estimate is a blend, they are those of its rung with λ = 0.
#[apply(data!)]
pub struct Rows {
    /// The index of its episode.
    pub episode: Vec<u32>,
    /// Its step, from 0.
    pub step: Vec<u32>,
    /// What multiplies its discounted reward, or with fitted values its error r + γV′ − Q, in the mean over episodes.
    /// A weight too large for a double is given as the largest.
    pub weight: Option<Vec<f64>>,
    /// The fitted Q of its action.
    pub fitted_q: Option<Vec<f64>>,
    /// The mean of that Q under the target. FDVF has only this: its value function, at the row's memory and future.
    pub fitted_v: Option<Vec<f64>>,
}

impl Rows {
    pub(crate) fn new(
        prepared: &PreparedLog,
        weights: Option<Vec<f64>>,
        values: Option<FittedValues>,
    ) -> Self {
        let place = |(episode, row)| (episode as u32, prepared.step((episode, row)) as u32);
        let (episode, step) = prepared.places().map(place).unzip();
        let (fitted_q, fitted_v) = values.map(|values| (values.of_action, values.of_history)).unzip();
        let weight = weights.map(|all| all.into_iter().map(|weight| weight.min(f64::MAX)).collect());
        Self { episode, step, weight, fitted_q, fitted_v }
    }
}
