//! Unused columns that predict both the action and the reward, in a log that doesn't give its propensities.

use super::evidence::{CLEAR_SCORE, SEVERAL};
use super::reading::{Reading, table_row};
use crate::error::Result;
use crate::log::Log;
use crate::log::candidates::is_plain;
use crate::log::column::Column;
use crate::log::covariates::Values;
use crate::log::kinds::{self, Census, Kind};
use crate::log::names::says_after;
use crate::log::number::Decimal;
use crate::log::options::set;
use crate::numeric::standard_score;
use crate::numeric::words::{listed_labels, quoted};
use serde_json::json;

/// About this many rows are tested. What they can't show is too weak to matter much.
const MOST_ROWS: usize = 30_000;
/// Categories and actions past this many are not tested one by one.
const MOST_LEVELS: usize = 12;
const MOST_ADJUSTED: usize = 60;
const BANDS: usize = 5;
/// A column that clearly predicts the action need predict the reward less clearly.
const SCORE_FOR_REWARD: f64 = 3.0;

pub fn check(log: &Log, reading: &Reading) -> Result<()> {
    let given = &reading.options().columns.covariates;
    let wants_none =
        given.as_ref().is_some_and(|names| names.as_ref().is_none_or(|names| names.0.is_empty()));
    let mut columns = reading.open(&reading.unused);
    let is_open = log.behavior_probability.is_none() && !wants_none;
    columns.retain(|column| is_open && !says_after(&column.name) && is_plain(column, reading.decimal));
    if columns.is_empty() {
        return Ok(());
    }
    let sample = Sample::of(log, reading.is_wide);
    let is_confounder = |column: &Column| {
        let part = column.at(sample.rows.iter().map(|&row| Some(table_row(log, row))));
        let features =
            values(&part, reading.decimal).map(|values| features(&values, true)).unwrap_or_default();
        // The strongest of many features is stronger by chance.
        let margin = libm::log(features.len().max(1) as f64) / CLEAR_SCORE;
        sample.score(&features, &sample.actions) > CLEAR_SCORE + margin
            && sample.score(&features, &sample.rewards) > SCORE_FOR_REWARD
    };
    let mut names = Vec::new();
    for column in columns {
        reading.asker.go_on()?;
        names.extend(is_confounder(column).then_some(column.name.as_str()));
    }
    if names.is_empty() {
        return Ok(());
    }
    let shown = listed_labels(&Vec::from_iter(names.iter().map(|name| name.to_string())));
    let (predict, were, them) =
        if names.len() == 1 { ("predicts", "Was it", "it") } else { ("each predict", "Were they", "them") };
    let cause = format!(
        "{shown} {predict} both the action and the reward, and the log has no propensities. {were} known before the action?"
    );
    let adjusting = |names: &[&str]| {
        let before = set(given).into_iter().flat_map(|names| &names.0).map(String::as_str);
        json!({ "columns": { "covariates": before.chain(names.iter().copied()).collect::<Vec<_>>() } })
    };
    let mut choices = vec![
        (format!("Yes: adjust for {them}"), adjusting(&names)),
        (format!("No: leave {them} out"), reading.asker.ignoring(&names)),
    ];
    // Leaving out one brings the question back for the others.
    for name in names.iter().filter(|_| (2..=4).contains(&names.len())) {
        choices.push((format!("{} was not: leave it out", quoted(name)), reading.asker.ignoring(&[name])));
    }
    reading.asker.ask("confounder", cause, choices)
}

/// Some of a log's rows, with what its covariates and observations leave unexplained of their actions and rewards.
struct Sample {
    rows: Vec<usize>,
    /// For each of the rows, the index of its cluster or episode among those in the sample.
    units: Vec<usize>,
    actions: Vec<Vec<f64>>,
    rewards: Vec<Vec<f64>>,
}

impl Sample {
    fn of(log: &Log, first_steps_only: bool) -> Self {
        let stride = log.rows().div_ceil(MOST_ROWS).min(log.episodes().div_ceil(10 * SEVERAL));
        let (mut rows, mut units, mut steps, mut remaining) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // A stride that is odd takes both arms of a file in which they alternate.
        for (unit, episode) in (0..log.episodes()).step_by(stride | 1).enumerate() {
            let span = log.span(episode);
            let mut to_come: f64 = log.reward[span.clone()].iter().sum();
            for (step, row) in
                span.enumerate().take(if first_steps_only { 1 } else { MOST_ROWS / (10 * SEVERAL) })
            {
                rows.push(row);
                units.push(log.clusters().map_or(unit, |clusters| clusters[episode] as usize));
                steps.push(step as f64);
                remaining.push(to_come);
                to_come -= log.reward[row];
            }
        }
        let coded = |names: &[String], codes: &[u32]| Values::Categories {
            names: names.to_vec(),
            codes: rows.iter().map(|&row| codes[row]).collect(),
        };
        let covariates = log.covariates.iter().map(|covariate| covariate.values.at(rows.iter().copied()));
        let known = covariates
            .chain([coded(log.observations(), &log.observation)])
            .flat_map(|values| features(&values, false));
        let mut basis = Basis::default();
        [vec![1.0; rows.len()], steps]
            .into_iter()
            .chain(known)
            .take(MOST_ADJUSTED)
            .for_each(|feature| basis.add(feature));
        let actions: Vec<_> = features(&coded(log.actions(), &log.action), false)
            .into_iter()
            .map(|taken| basis.residual(taken))
            .collect();
        actions.iter().for_each(|taken| basis.add(taken.clone()));
        let rewards = [rows.iter().map(|&row| log.reward[row]).collect(), remaining]
            .map(|rewards| basis.residual(rewards));
        Self { rows, units, actions, rewards: rewards.into() }
    }

    /// The clearest correlation of a feature with a residual, in standard errors.
    fn score(&self, features: &[Vec<f64>], residuals: &[Vec<f64>]) -> f64 {
        let of_pair = |(feature, residual): (&Vec<f64>, &Vec<f64>)| {
            let mean = feature.iter().sum::<f64>() / feature.len() as f64;
            let mut sums = vec![0.0; self.units.iter().max().map_or(0, |last| last + 1)];
            for ((&unit, value), residual) in self.units.iter().zip(feature).zip(residual) {
                sums[unit] += (value - mean) * residual;
            }
            standard_score(&sums).abs()
        };
        features
            .iter()
            .flat_map(|feature| residuals.iter().map(move |residual| (feature, residual)))
            .map(of_pair)
            .fold(0.0, f64::max)
    }
}

/// Orthonormal vectors, by Gram and Schmidt's process.
#[derive(Default)]
struct Basis(Vec<Vec<f64>>);

impl Basis {
    /// All zeros if only rounding is left.
    fn residual(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let before = dot(&vector, &vector);
        for unit in &self.0 {
            let along = dot(&vector, unit);
            vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
        }
        if dot(&vector, &vector) <= 1e-18 * before {
            vector.fill(0.0);
        }
        vector
    }

    fn add(&mut self, vector: Vec<f64>) {
        let residual = self.residual(vector);
        let length = residual.iter().map(|value| value * value).sum::<f64>().sqrt();
        if length > 0.0 {
            self.0.push(residual.into_iter().map(|value| value / length).collect());
        }
    }
}

/// The column as a covariate would be read, if it could be.
fn values(column: &Column, decimal: Decimal) -> Option<Values> {
    Some(match Kind::of(column, decimal) {
        Kind::Numbers if !column.categorical && Census::of(column, decimal).words > 0 => return None,
        Kind::Numbers if !column.categorical => Values::Numbers(kinds::numbers(column, decimal).into_owned()),
        Kind::Dates => Values::Numbers(kinds::dates(column).swap_remove(0)),
        _ => {
            let (names, codes) = column.choices(decimal).sorted(&Vec::from_iter(0..column.len() as u32));
            Values::Categories { names, codes }
        }
    })
}

/// An indicator of each of the commonest categories; or the numbers, which `in_bands` are ranks and bands of them.
fn features(values: &Values, in_bands: bool) -> Vec<Vec<f64>> {
    match values {
        Values::Categories { names, codes } => {
            let mut levels: Vec<(usize, u32)> = (0..names.len() as u32).map(|level| (0, level)).collect();
            codes
                .iter()
                .for_each(|&code| levels.get_mut(code as usize).into_iter().for_each(|level| level.0 += 1));
            levels.sort_unstable_by(|a, b| b.cmp(a));
            let common = levels.into_iter().take(MOST_LEVELS).filter(|level| level.0 >= SEVERAL);
            common.map(|(_, level)| codes.iter().map(|&code| f64::from(code == level)).collect()).collect()
        }
        Values::Numbers(numbers) if in_bands => {
            let mut sorted = numbers.clone();
            sorted.retain(|number| !number.is_nan());
            sorted.sort_unstable_by(f64::total_cmp);
            let rank = |number: &f64| match number.is_nan() {
                true => 0.5,
                false => sorted.partition_point(|other| other < number) as f64 / sorted.len() as f64,
            };
            let ranks: Vec<f64> = numbers.iter().map(rank).collect();
            let band = |band: usize| {
                ranks.iter().map(|rank| f64::from((rank * BANDS as f64) as usize == band)).collect()
            };
            (0..BANDS).map(band).chain([ranks.clone()]).collect()
        }
        Values::Numbers(numbers) => {
            vec![numbers.iter().map(|&number| if number.is_nan() { 0.0 } else { number }).collect()]
        }
    }
}
