//! What each fitted state looks like, in the log's own units.

use super::measurements::Measurements;
use crate::numeric::vector::add_scaled;

/// One hidden state. Its numbers are estimates: means over the log's rows, weighted by the probability of the state.
#[apply(data!)]
pub struct StateProfile {
    /// "State 1" is the one with the highest mean reward.
    pub name: String,
    /// Its share of the log's rows.
    pub share: f64,
    /// The mean reward of each of the log's actions, unless the action is hardly taken in this state.
    pub rewards: Vec<Option<f64>>,
    /// The columns that the model uses.
    pub columns: Vec<ColumnProfile>,
}

/// One column in one hidden state.
#[apply(data!)]
#[derive(Default)]
pub struct ColumnProfile {
    /// The column's name.
    pub name: String,
    /// The mean of a numeric column.
    pub mean: Option<f64>,
    /// Its mean normal score, which can be compared across columns.
    pub score: Option<f64>,
    /// The commonest category of any other column.
    pub category: Option<String>,
    /// That category's share.
    pub category_share: Option<f64>,
}

/// Weighted sums for one state.
#[derive(Clone)]
pub struct Tally {
    /// By action, the rows and their rewards.
    rewards: Vec<[f64; 2]>,
    /// By column, the known rows and their values.
    numbers: Vec<[f64; 2]>,
    labels: Vec<Vec<f64>>,
}

impl Tally {
    pub fn new(measurements: &Measurements) -> Self {
        let seen = &measurements.categorical[..measurements.before_acting];
        Self {
            rewards: vec![[0.0; 2]; measurements.log.actions().len()],
            numbers: vec![[0.0; 2]; measurements.numeric.len()],
            labels: seen.iter().map(|column| vec![0.0; column.labels.len()]).collect(),
        }
    }

    pub fn add(&mut self, measurements: &Measurements, row: usize, weight: f64) {
        let log = measurements.log;
        add_scaled(&mut self.rewards[log.action[row] as usize], weight, &[1.0, log.reward[row]]);
        for (sums, column) in self.numbers.iter_mut().zip(&measurements.numeric) {
            if !column.values[row].is_nan() {
                add_scaled(sums, weight, &[1.0, column.values[row]]);
            }
        }
        for (counts, column) in self.labels.iter_mut().zip(&measurements.categorical) {
            if let Some(count) = counts.get_mut((column.cell)(row) as usize) {
                *count += weight;
            }
        }
    }

    fn rows(&self) -> f64 {
        self.rewards.iter().map(|sums| sums[0]).sum()
    }

    pub fn mean_reward(&self) -> f64 {
        self.rewards.iter().map(|sums| sums[1]).sum::<f64>() / self.rows()
    }

    /// `rank` counts from 0, and `scores` are the model's means for the state.
    pub fn profile(&self, measurements: &Measurements, rank: usize, scores: &[f64]) -> StateProfile {
        let mean = |&[rows, sum]: &[f64; 2]| Some(sum / rows).filter(|mean| rows >= 1.0 && mean.is_finite());
        let named = |name: &str| ColumnProfile { name: name.into(), ..Default::default() };
        let numeric = measurements.numeric.iter().enumerate().map(|(at, column)| ColumnProfile {
            mean: mean(&self.numbers[at]),
            score: Some(scores[at]),
            ..named(column.name)
        });
        let categorical = measurements.categorical.iter().zip(&self.labels).map(|(column, counts)| {
            let commonest = (0..counts.len()).max_by(|&a, &b| counts[a].total_cmp(&counts[b])).unwrap_or(0);
            let category_share = mean(&[counts.iter().sum(), counts[commonest]]);
            ColumnProfile {
                category: Some(column.labels[commonest].clone()),
                category_share,
                ..named(column.name)
            }
        });
        StateProfile {
            name: format!("State {}", rank + 1),
            share: self.rows() / measurements.log.rows() as f64,
            rewards: self.rewards.iter().map(mean).collect(),
            columns: numeric.chain(categorical).collect(),
        }
    }
}
