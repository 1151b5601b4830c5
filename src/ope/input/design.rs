//! The features of each row that regressions use: its covariates, its observation, and a little of its past.

use crate::learning::features::{
    Feature, Regressors, by_frequency, indicator, of_categories, of_column, of_numbers, standardized,
};
use crate::learning::{Selection, spread_indices};
use crate::log::{Log, MISSING, Values};
use crate::numeric::{Sample, standard_score};
use std::borrow::Cow;

/// Episodes of at most this many steps are stages, as in a sequential trial: each has a regression of its own.
pub const MOST_STAGES: usize = 4;
/// Categories past these numbers, in one column and in all, are pooled.
pub const MOST_CATEGORIES: usize = 60;
const CATEGORIES_IN_ALL: usize = 150;
/// Binned observations are features too, beside their numbers, if they are no more than this.
const MOST_BINS: usize = 12;
/// Pooling matters if it merges more than this share of the rows.
const POOLED_SHARE: f64 = 0.05;
/// The past is described by this many of the commonest actions.
pub const ACTIONS_REMEMBERED: usize = 4;
const ROWS_FOR_SELECTION: usize = 6_000;
/// In standard errors.
const TREND: f64 = 3.0;

pub struct Design {
    pub features: Vec<Feature>,
    /// The columns in which many rows have had their categories pooled.
    pub pooled: Vec<String>,
    /// Whether some feature rises or falls with the order of the rows, as the time does.
    pub follows_order: bool,
}

/// Each row's rank in time, if the logger's choices change with it. Only a log of single steps is in order of time.
pub fn confounding_times(log: &Log) -> Option<Vec<f64>> {
    (matches!(log.roles().time, Some(Some(_))) && log.horizon() == 1).then_some(())?;
    let times: Vec<f64> = (0..log.rows()).map(|row| row as f64).collect();
    let scores = standardized(&times)?;
    let has_trend = |&(action, rows): &(u32, usize)| {
        let share = rows as f64 / log.rows() as f64;
        let trend = |shape: fn(f64) -> f64| {
            let terms = scores
                .iter()
                .zip(&log.action)
                .map(|(&z, &taken)| shape(z.into()) * (f64::from(taken == action) - share));
            standard_score(&terms.collect::<Vec<_>>()).abs()
        };
        trend(|z| z) > TREND || trend(|z| z * z - 1.0) > TREND
    };
    by_frequency(&log.action).iter().take(ACTIONS_REMEMBERED).any(has_trend).then_some(times)
}

/// For each row, a value of the row `lag` steps earlier in its episode, or `none`.
fn lagged<T: Copy>(log: &Log, values: &[T], lag: usize, none: T) -> Vec<T> {
    log.spans()
        .flat_map(|rows| {
            rows.clone().map(move |row| if row >= rows.start + lag { values[row - lag] } else { none })
        })
        .collect()
}

/// The actions of the last `lags` steps, and the last reward.
fn recent_past(log: &Log, lags: usize) -> Vec<Feature> {
    let actions = (1..=lags)
        .flat_map(|lag| of_categories(&lagged(log, &log.action, lag, MISSING), ACTIONS_REMEMBERED).0);
    actions
        .chain((lags > 0).then(|| standardized(&lagged(log, &log.reward, 1, f64::NAN))).flatten())
        .collect()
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
    let known: Vec<f64> = spread_indices(odds.len(), ROWS_FOR_SELECTION)
        .map(|row| odds[row])
        .filter(|odds| !odds.is_nan())
        .collect();
    (Sample::new(&known).variance > 0.01).then(|| standardized(&odds)).flatten()
}

impl Design {
    /// Where propensities will be estimated from these features, they are searched for further terms.
    pub fn new(log: &Log, estimates_propensities: bool) -> Self {
        let mut design = Self { features: Vec::new(), pooled: Vec::new(), follows_order: false };
        let covariates =
            log.covariates.iter().map(|column| (&column.name[..], Cow::Borrowed(&column.values)));
        // What varies within a bin can confound an estimate, so a regression sees the numbers themselves.
        let columns: Vec<_> = covariates.chain(log.observation_columns().filter(|_| log.binned)).collect();
        let categorical = columns.iter().filter(|column| matches!(*column.1, Values::Categories { .. }));
        let most = MOST_CATEGORIES.min(CATEGORIES_IN_ALL / (categorical.count() + 1)).max(5);
        if !log.binned || log.observations().len() <= MOST_BINS {
            design.add("observation", of_categories(&log.observation, MOST_CATEGORIES), log);
        }
        columns.iter().for_each(|(name, values)| design.add(name, of_column(values, most), log));
        let times = estimates_propensities.then(|| confounding_times(log)).flatten();
        let times = times.as_deref();
        design.features.extend(times.into_iter().flat_map(of_numbers));
        design.features.extend(
            log.available.as_ref().and_then(|available| indicator(log.rows(), |row| !available.of_row[row])),
        );
        let is_staged = log.horizon() <= MOST_STAGES;
        design.features.extend(recent_past(log, if is_staged { log.horizon() - 1 } else { 0 }));
        if estimates_propensities {
            design.follows_order = times.is_some() || design.features.iter().any(follows_order);
            let numbers = columns.iter().filter_map(|column| match &*column.1 {
                Values::Numbers(numbers) => Some(&numbers[..]),
                Values::Categories { .. } => None,
            });
            let selected = design.select(log, numbers.chain(times).collect(), is_staged);
            design.features.extend(selected);
        } else {
            design.features.extend(logged_odds(log));
        }
        design
    }

    fn add(&mut self, name: &str, (features, pooled): (Vec<Feature>, usize), log: &Log) {
        self.features.extend(features);
        self.pooled.extend((pooled as f64 > POOLED_SHARE * log.rows() as f64).then(|| name.to_owned()));
    }

    pub fn regressors(&self) -> Regressors<'_> {
        Regressors::default().with(&self.features)
    }

    fn select(&self, log: &Log, numbers: Vec<&[f64]>, is_staged: bool) -> Vec<Feature> {
        let steps: Vec<f64> = log.spans().flat_map(|rows| (0..rows.len()).map(|step| step as f64)).collect();
        let mut candidates = recent_past(log, if is_staged { 0 } else { 1 });
        candidates.extend(standardized(&steps));
        let by_step = (1..log.horizon()).filter(|_| is_staged);
        let stages: Vec<Feature> =
            by_step.filter_map(|step| indicator(log.rows(), |row| steps[row] == step as f64)).collect();
        let rows: Vec<usize> = spread_indices(log.rows(), ROWS_FOR_SELECTION).collect();
        let selection = Selection {
            base: self.regressors().with(&stages),
            columns: numbers.into_iter().chain((!is_staged).then_some(&steps[..])).collect(),
            candidates: &candidates,
            actions: rows.iter().map(|&row| log.action[row] as usize).collect(),
            // In long episodes the beliefs explain the reward, and terms for it would only add noise.
            rewards: is_staged.then(|| rows.iter().map(|&row| log.reward[row]).collect()),
            rows,
        };
        selection.features(log.rows())
    }
}

/// Whether a standardised feature is highly correlated with the row's position.
fn follows_order(feature: &Feature) -> bool {
    let rows = spread_indices(feature.len(), ROWS_FOR_SELECTION);
    let position = |row: usize| 12f64.sqrt() * (row as f64 / feature.len() as f64 - 0.5);
    (rows.clone().map(|row| f64::from(feature[row]) * position(row)).sum::<f64>() / rows.len() as f64).abs()
        > 0.9
}
