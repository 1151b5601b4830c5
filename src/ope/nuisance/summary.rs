//! The features that every regression sees: a row's own columns, and its recent past.

use crate::learning::features::{
    Feature, Regressors, indicator, of_categories, of_column, of_numbers, standardized,
};
use crate::learning::spread_indices;
use crate::log::{Log, MISSING, Values};
use crate::numeric::Sample;

/// Episodes of at most this many steps are short: each step has regressions of its own, on the whole history.
pub const SHORT_EPISODES: usize = 6;
/// Categories past these numbers, in one column and in all, are pooled.
pub const MOST_CATEGORIES: usize = 60;
const CATEGORIES_IN_ALL: usize = 150;
/// Binned observations are features too, beside their numbers, if they are no more than this.
const MOST_BINS: usize = 12;
/// The past is described by this many of the commonest actions.
pub const ACTIONS_REMEMBERED: usize = 4;
/// The most features whose past is kept, in short and in long episodes; and the most cells that one copy of them may take.
const REMEMBERED: [usize; 2] = [40, 12];
const REMEMBERED_CELLS: usize = 8_000_000;
const ROWS_SAMPLED: usize = 5000;
/// The share of a fading average that survives a step, in the short memory.
pub const SHORT_MEMORY: f64 = 0.7;

#[derive(Default)]
pub struct Summary {
    /// What the row itself shows.
    pub row: Vec<Feature>,
    /// The indices in `row` of the features whose past is kept.
    pub remembered: Vec<usize>,
    /// Earlier actions.
    pub actions: Vec<Feature>,
    /// The changes and the fading averages of the remembered features.
    pub trends: Vec<Feature>,
    /// Earlier rewards.
    rewards: Vec<Feature>,
    step: Option<Feature>,
    /// Each covariate, with its features in `row`.
    pub covariates: Vec<(String, std::ops::Range<usize>)>,
    /// The covariate that has the most rows in pooled categories, with their share.
    pub pooled: Option<(String, f64)>,
}

/// For each row, the sum of a term over its episode's earlier rows, of which `kept` survives each step.
pub fn fading(log: &Log, kept: f64, term: impl Fn(usize) -> f64) -> Option<Feature> {
    let mut sums = Vec::with_capacity(log.rows());
    for rows in log.spans() {
        rows.fold(0.0, |sum, row| {
            sums.push(sum);
            kept * sum + term(row)
        });
    }
    standardized(&sums)
}

/// The same, of a feature's distance from its mean.
pub fn fading_feature(log: &Log, kept: f64, feature: &Feature) -> Option<Feature> {
    let mean = feature.iter().map(|&value| f64::from(value)).sum::<f64>() / feature.len() as f64;
    fading(log, kept, |row| f64::from(feature[row]) - mean)
}

/// For each row, what `value` makes of it and its step.
fn by_step<T>(log: &Log, value: impl Fn(usize, usize) -> T) -> Vec<T> {
    log.spans().flat_map(|rows| rows.enumerate()).map(|(step, row)| value(row, step)).collect()
}

/// With two actions, the log odds of the second. It stands for whatever the logger used that the covariates omit.
fn logged_odds(log: &Log) -> Option<Feature> {
    let propensities = log.behavior_probability.as_ref().filter(|_| log.actions().len() == 2)?;
    let odds = |(&p, &action): (&f64, &u32)| match p > 0.0 && p < 1.0 {
        true => libm::log(p / (1.0 - p)) * if action == 1 { 1.0 } else { -1.0 },
        false => f64::NAN,
    };
    let odds: Vec<f64> = propensities.iter().zip(&log.action).map(odds).collect();
    // Rounding makes p and 1 − p differ a little even under a constant logger, and that difference would reveal the action.
    let known: Vec<f64> = odds.iter().copied().filter(|odds| !odds.is_nan()).collect();
    if Sample::new(&known).variance > 0.01 { standardized(&odds) } else { None }
}

impl Summary {
    pub fn new(log: &Log, estimates_propensities: bool) -> Self {
        let covariates = log.covariate_columns();
        // What varies within a bin can confound an estimate, so a regression sees the numbers themselves.
        let columns: Vec<_> = covariates.chain(log.observation_columns().filter(|_| log.binned)).collect();
        let categorical = columns.iter().filter(|column| matches!(*column.1, Values::Categories { .. }));
        let most = MOST_CATEGORIES.min(CATEGORIES_IN_ALL / (categorical.count() + 1)).max(5);
        let (mut row, mut covariates, mut pooled) = (Vec::new(), Vec::new(), None::<(String, f64)>);
        if !log.binned || log.observations().len() <= MOST_BINS {
            row.extend(of_categories(&log.observation, MOST_CATEGORIES).0);
        }
        for (name, values) in columns {
            let (features, rows) = of_column(&values, most);
            let share = rows as f64 / log.rows() as f64;
            if share > pooled.as_ref().map_or(0.0, |most| most.1) {
                pooled = Some((name.into(), share));
            }
            covariates.push((name.into(), row.len()..row.len() + features.len()));
            row.extend(features);
        }
        row.extend(log.available.as_ref().and_then(|all| indicator(log.rows(), |row| !all.of_row[row])));
        let remembered = remembered(log, &row);
        // A logger may change with the time, as in a roll-out. The order of the rows says nothing of that.
        row.extend(log.times.iter().flat_map(|times| of_numbers(times)));
        row.extend(logged_odds(log).filter(|_| !estimates_propensities));
        let trends = remembered.iter().flat_map(|&index| trends(log, &row[index])).collect();
        let step = standardized(&by_step(log, |_, step| step as f64));
        let (actions, rewards) = (actions(log), rewards(log));
        Self { row, remembered, actions, trends, rewards, step, covariates, pooled }
    }

    pub fn regressors(&self) -> Regressors<'_> {
        self.regressors_with(&self.rewards)
    }

    /// The same, with other features in place of the earlier rewards.
    pub fn regressors_with<'a>(&'a self, others: &'a [Feature]) -> Regressors<'a> {
        let all = [&self.row[..], &self.actions, &self.trends, others, self.step.as_slice()];
        Regressors::default().with(all.into_iter().flatten())
    }
}

/// The features that change within episodes; or of too many, those that go most with the reward.
fn remembered(log: &Log, features: &[Feature]) -> Vec<usize> {
    let sampled = || spread_indices(log.rows(), ROWS_SAMPLED);
    let later: Vec<usize> = sampled().filter(|&row| !log.is_first(row)).collect();
    let mean = sampled().map(|row| log.reward[row]).sum::<f64>() / sampled().len() as f64;
    let changing =
        features.iter().enumerate().filter(|(_, all)| later.iter().any(|&row| all[row] != all[row - 1]));
    let covariance = |feature: &Feature| {
        sampled().map(|row| f64::from(feature[row]) * (log.reward[row] - mean)).sum::<f64>()
    };
    let mut ranked: Vec<(usize, f64)> = changing.map(|(index, all)| (index, covariance(all).abs())).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
        .truncate(REMEMBERED[usize::from(log.horizon() > SHORT_EPISODES)].min(REMEMBERED_CELLS / log.rows()));
    ranked.into_iter().map(|feature| feature.0).collect()
}

fn actions(log: &Log) -> Vec<Feature> {
    let lagged = |lag| by_step(log, |row, step| if step >= lag { log.action[row - lag] } else { MISSING });
    let lags = 1..if log.horizon() <= SHORT_EPISODES { log.horizon() } else { 3 };
    lags.flat_map(|lag| of_categories(&lagged(lag), ACTIONS_REMEMBERED).0).collect()
}

fn trends(log: &Log, feature: &Feature) -> impl Iterator<Item = Feature> {
    // A change, such as a velocity, is what a tree can't make from two values.
    let change = |row: usize, step| if step > 0 { (feature[row] - feature[row - 1]).into() } else { 0.0 };
    standardized(&by_step(log, change)).into_iter().chain(fading_feature(log, SHORT_MEMORY, feature))
}

/// The last reward, and the sum of them all.
fn rewards(log: &Log) -> Vec<Feature> {
    let mean = Sample::new(&log.reward).mean;
    let kept = [0.0, 1.0].into_iter().filter(|_| log.horizon() > 1);
    kept.filter_map(|kept| fading(log, kept, |row| log.reward[row] - mean)).collect()
}
