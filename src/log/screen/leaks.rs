//! Signs that a covariate was measured after the action. Adjusting for such a column hides part of the action's effect.

use super::Findings;
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::covariates::{MISSING, Values};
use crate::log::names::{is_lag_name, says_after};
use crate::log::number::{is_missing_number, label_number};
use crate::numeric::words::quoted;
use crate::runtime::Progress;

/// With fewer rows than this, columns agree by chance.
const FEW_ROWS: usize = 10;
/// A covariate that correlates this closely with the reward is nearly the reward.
const LIKE_REWARD: f64 = 0.95;
/// A lasting trait can predict the return of a long episode well, so that must be matched more closely.
const LIKE_RETURN: f64 = 0.995;
/// Chance gives a score this far from 0 in about one test of 150,000.
const CLEAR_SCORE: f64 = 4.5;
/// Categories and actions past this many are not tested.
const MOST_LEVELS: usize = 12;
const SAMPLED_PAIRS: usize = 2000;

pub fn by_name<'a>(names: impl IntoIterator<Item = &'a str>, findings: &mut Findings) {
    names
        .into_iter()
        .filter(|name| says_after(name))
        .for_each(|name| findings.add_leak(name, "its name says so"));
}

/// Finds the covariates that hold another column's value from the next step. `order` has the table's row for each of the log's.
pub fn by_next_row(
    log: &Log,
    order: &[u32],
    covariates: &[&Column],
    others: &[&Column],
    findings: &mut Findings,
) {
    if covariates.is_empty() {
        return;
    }
    // Of a large file's unused columns, only the first rows are held.
    let held = others.iter().map(|column| column.len()).filter(|&rows| rows > 0).min().unwrap_or(0);
    let pairs =
        log.spans().flat_map(|rows| order[rows].windows(2)).map(|pair| (pair[0] as usize, pair[1] as usize));
    let pairs: Vec<_> = pairs.filter(|pair| pair.0.max(pair.1) < held).take(SAMPLED_PAIRS).collect();
    let firsts: Vec<usize> = log
        .spans()
        .map(|rows| order[rows.start] as usize)
        .filter(|&row| row < held)
        .take(SAMPLED_PAIRS)
        .collect();
    for later in covariates {
        let present = others.iter().find(|present| {
            present.name != later.name
                && present.len() >= held
                && follows(later, present, &pairs)
                && !is_lagged_copy(present, &firsts)
        });
        if let Some(present) = present {
            findings.add_leak(&later.name, &format!("it equals the next row's {}", quoted(&present.name)));
        }
    }
}

fn same(a: &str, b: &str) -> bool {
    a == b || label_number(a).is_some_and(|a| Some(a) == label_number(b))
}

/// Whether `later` always has the next row's `present`, which changes in more ways than a counter does.
fn follows(later: &Column, present: &Column, pairs: &[(usize, usize)]) -> bool {
    let given = || pairs.iter().filter(|pair| !is_missing_number(&present.text(pair.1)));
    if !given().all(|&(row, next)| same(&later.text(row), &present.text(next))) {
        return false;
    }
    let rise = |&(row, next): &(usize, usize)| {
        Some(label_number(&present.text(next))? - label_number(&present.text(row))?)
    };
    let changes = given().filter(|&&(row, next)| !same(&present.text(row), &present.text(next))).count();
    changes >= FEW_ROWS && !given().all(|pair| rise(pair) == Some(1.0))
}

/// A column that merely repeats the row before has nothing to repeat when an episode begins.
fn is_lagged_copy(column: &Column, firsts: &[usize]) -> bool {
    let is_filler = |row: usize| is_missing_number(&column.text(row)) || same(&column.text(row), "0");
    is_lag_name(&column.name)
        && (column.name.to_ascii_lowercase().contains("lag") || firsts.iter().all(|&row| is_filler(row)))
        || firsts.iter().all(|&row| is_missing_number(&column.text(row)))
}

/// Finds the covariates that are nearly the reward, or that predict an action which was drawn at random.
pub fn by_values(log: &Log, returns: &[f64], findings: &mut Findings, progress: Progress) -> Result<()> {
    // Over several steps, a covariate and the reward may both be blank or 0 until the last.
    let is_one_step = log.horizon() == 1;
    for covariate in &log.covariates {
        progress.report(0.0)?;
        let evidence = features(&covariate.values).find_map(|x| {
            let firsts = log.spans().map(|rows| x[rows].iter().copied().find(|x| !x.is_nan()).unwrap_or(f64::NAN));
            let is_nonzero = || x.iter().map(|&x| f64::from(x != 0.0 && !x.is_nan())).collect::<Vec<_>>();
            if correlation(&x, &log.reward).abs() >= LIKE_REWARD {
                Some("it is the reward, or nearly so")
            } else if is_one_step && correlation(&is_nonzero(), &log.reward).abs() >= LIKE_REWARD {
                Some("whether it is 0 or blank gives the reward away")
            } else if correlation(&firsts.collect::<Vec<_>>(), returns).abs() >= LIKE_RETURN {
                Some("it is the episode's total reward, or nearly so")
            } else {
                predicts_action(log, &x).then_some(
                    "it predicts the action beyond the logged propensities, which nothing earlier can unless they are wrong",
                )
            }
        });
        evidence.into_iter().for_each(|evidence| findings.add_leak(&covariate.name, evidence));
    }
    Ok(())
}

/// The numbers, or an indicator of each category. NaN is missing.
fn features(values: &Values) -> impl Iterator<Item = Vec<f64>> {
    let count = match values {
        Values::Numbers(_) => 1,
        Values::Categories { names, .. } => names.len().min(MOST_LEVELS) as u32,
    };
    (0..count).map(move |level| match values {
        Values::Numbers(numbers) => numbers.clone(),
        Values::Categories { codes, .. } => codes
            .iter()
            .map(|&code| if code == MISSING { f64::NAN } else { f64::from(code == level) })
            .collect(),
    })
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    sum / count
}

/// Pearson's, over the rows in which `x` is given. It is 0 where it would say little.
fn correlation(x: &[f64], y: &[f64]) -> f64 {
    let pairs = || x.iter().zip(y).filter(|pair| !pair.0.is_nan());
    let (center_x, center_y) = (mean(pairs().map(|pair| *pair.0)), mean(pairs().map(|pair| *pair.1)));
    let [xy, xx, yy] = pairs().fold([0.0; 3], |[xy, xx, yy], (x, y)| {
        let (x, y) = (x - center_x, y - center_y);
        [xy + x * y, xx + x * x, yy + y * y]
    });
    if pairs().nth(FEW_ROWS - 1).is_none() || xx == 0.0 || yy == 0.0 {
        0.0
    } else {
        xy / xx.sqrt() / yy.sqrt()
    }
}

/// The score test of whether 1[A = a] − π_b(a) depends on `x`. It needs π_b(a) on every row, which the log has with two
/// actions, or where the choice was uniform.
fn predicts_action(log: &Log, x: &[f64]) -> bool {
    let Some(propensities) = &log.behavior_probability else { return false };
    let actions = log.action_names.len();
    let rows = || (0..log.rows()).filter(|&row| !x[row].is_nan() && propensities[row] < 1.0);
    if actions < 2
        || (actions > 2 && rows().any(|row| (propensities[row] * actions as f64 - 1.0).abs() > 0.02))
    {
        return false;
    }
    let center = mean(rows().map(|row| x[row]));
    // Outliers are clipped, so that no single row can make the score large.
    let reach = 3.0 * mean(rows().map(|row| (x[row] - center).abs()));
    let clipped = |row: usize| (x[row] - center).max(-reach).min(reach);
    let shift = mean(rows().map(clipped));
    (0..if actions == 2 { 1 } else { actions.min(MOST_LEVELS) as u32 }).any(|action| {
        let (mut sum, mut variance, mut squares) = (0.0, 0.0, 0.0);
        for row in rows() {
            let (taken, x) = (log.action[row] == action, clipped(row) - shift);
            let p = if taken || actions > 2 { propensities[row] } else { 1.0 - propensities[row] };
            let term = (f64::from(taken) - p) * x;
            (sum, variance, squares) = (sum + term, variance + p * (1.0 - p) * x * x, squares + term * term);
        }
        // With a rare action, either estimate of the variance alone can be far too small.
        sum * sum > CLEAR_SCORE * CLEAR_SCORE * f64::max(variance, squares)
    })
}
