//! The tests of the behaviour policy's probabilities, logged or estimated.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::vector::add_scaled;
use crate::numeric::words::{count, joined, number, percent, quoted};
use crate::numeric::{Sample, standard_score};
use crate::ope::input::EvaluationInput;
use crate::ope::thresholds::{ESTIMATED_MEAN_WEIGHT, SLIGHT, significant};

/// Ranges of the first action's probability in which its frequency is tested, where there are two actions.
const BANDS: [[f64; 2]; 5] = [[0.0, 1.0], [0.0, 0.25], [0.25, 0.5], [0.5, 0.75], [0.75, 1.0]];

/// For each episode, the weighted sum of a term over its rows.
fn by_episode(input: &EvaluationInput, term: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
    let spans = input.log.spans().enumerate();
    spans.map(move |(episode, rows)| input.sampling_weight(episode) * rows.map(&term).sum::<f64>())
}

/// The same for each unit.
fn sums(input: &EvaluationInput, term: impl Fn(usize) -> f64) -> Vec<f64> {
    input.sum_by_unit(by_episode(input, term))
}

fn total(input: &EvaluationInput, term: impl Fn(usize) -> f64) -> f64 {
    by_episode(input, term).sum()
}

pub fn estimated(input: &EvaluationInput) -> Check {
    let log = input.log;
    let sources = [
        (!log.covariates.is_empty(), "the covariates"),
        (log.observations().len() > 1, "the observations"),
        (log.times.is_some(), "the time"),
        (input.horizon > 1, "the earlier steps"),
    ];
    let sources: Vec<String> =
        sources.iter().filter(|source| source.0).map(|source| source.1.into()).collect();
    let text = match joined(&sources, "and").as_str() {
        "" => "The logging policy's probabilities are taken to be how often each action occurs. Unless actions were assigned at random, the answer may be biased.".into(),
        sources => format!("The logging policy's probabilities are estimated from {sources}. If its choices depended on anything else, the answer may be biased."),
    };
    Check::finding(CheckCode::EstimatedPropensities, Weak, text)
}

/// None unless the regressions can't tell many rows' categories apart.
pub fn pooled_categories((name, share): &(String, f64)) -> Option<Check> {
    Check::of(CheckCode::IgnoredCovariates, *share, &[Unsupported.above(SLIGHT)]).if_failed(|| {
        format!(
            "{} has too many rare categories to adjust for, and the logging policy may have used them. Group them, or give the column the role cluster.",
            quoted(name)
        )
    })
}

/// None unless the logged propensities contradict how often the actions are taken.
pub fn action_frequencies(input: &EvaluationInput) -> Option<Check> {
    let ((gap, finding), remedy) = match input.log.actions().len() {
        2 => (
            of_two_actions(input)?,
            " If the column is the probability of treatment, whichever action was taken, give it the role treatmentProbability.",
        ),
        _ => (too_frequent(input)?, ""),
    };
    Check::of(CheckCode::ActionFrequencies, gap, &[Weak.above(0.0), Unsupported.above(SLIGHT)]).if_failed(|| {
        format!(
            "The logging policy's probabilities don't fit the logged actions: {finding}. Each must be the probability of the action in its own row.{remedy}"
        )
    })
}

/// With two actions each row gives both probabilities, so the first action's frequency can be tested at each level of them.
fn of_two_actions(input: &EvaluationInput) -> Option<(f64, String)> {
    let log = input.log;
    let taken = |row: usize| 1.0 - f64::from(log.action[row]);
    let implied = |row: usize| (f64::from(log.action[row]) - input.propensities[row]).abs();
    let misfit = |[low, high]: [f64; 2]| {
        let within = |row: usize| f64::from(low < implied(row) && implied(row) <= high);
        let residual = |row: usize| within(row) * (taken(row) - implied(row));
        let (gap, rows, clearly) = (total(input, residual), total(input, within), significant(BANDS.len()));
        let variance = total(input, |row| within(row) * implied(row) * (1.0 - implied(row)));
        // The second test allows for clusters and weights, and the first for a band in which an action never occurs.
        let is_clear =
            gap.abs() > clearly * variance.sqrt() && standard_score(&sums(input, residual)).abs() > clearly;
        is_clear.then(|| {
            let expected = total(input, |row| within(row) * implied(row));
            let (action, among) = (quoted(&log.actions()[0]), count(rows as usize, "row"));
            let (found, stated) = (percent((expected + gap) / rows), percent(expected / rows));
            let finding = format!(
                "in {among} they imply that {action} is taken {stated} of the time, and it is taken {found}"
            );
            (gap.abs() / expected.min(rows - expected), finding)
        })
    };
    BANDS.into_iter().filter_map(misfit).max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The mean of 1[A = a]/p is the share of rows in which a can be taken. It may fall short of 1, but can't pass it.
fn too_frequent(input: &EvaluationInput) -> Option<(f64, String)> {
    let (log, rows) = (input.log, total(input, |_| 1.0));
    let mut by_action = vec![[0.0; 2]; log.actions().len()];
    for (episode, row) in input.places() {
        let inverse = input.sampling_weight(episode) / input.propensities[row];
        add_scaled(&mut by_action[log.action[row] as usize], inverse, &[1.0, inverse]);
    }
    let excess = |[sum, squares]: [f64; 2]| (sum - rows) / (squares - 2.0 * sum + rows).max(1.0).sqrt();
    let worst =
        (0..by_action.len()).max_by(|&a, &b| excess(by_action[a]).total_cmp(&excess(by_action[b])))?;
    let residual = |row: usize| f64::from(log.action[row] as usize == worst) / input.propensities[row] - 1.0;
    (standard_score(&sums(input, residual)) > significant(by_action.len())).then(|| {
        let (action, times) = (quoted(&log.actions()[worst]), by_action[worst][0] / rows);
        (times - 1.0, format!("{action} is taken {} times as often as they allow", number(times)))
    })
}

/// A mean weight should be 1. It is wrong if it misses that both significantly and by more than a slight share.
fn mean_weight(input: &EvaluationInput, mean: f64, standard_error: f64) -> Check {
    let slight = if input.has_estimated_propensities { ESTIMATED_MEAN_WEIGHT } else { SLIGHT };
    let allowed =
        Some(significant(1) * standard_error).filter(|gap| gap.is_finite()).unwrap_or(0.0).max(slight);
    Check::of(CheckCode::MeanWeight, mean, &[Unsupported.outside([1.0 - allowed, 1.0 + allowed])])
}

/// The test of single ratios, which no pooling can get round.
pub fn mean_ratio(input: &EvaluationInput) -> Check {
    let (gaps, rows) = (sums(input, |row| input.ratio(row) - 1.0), total(input, |_| 1.0));
    let (gaps, scale) = (Sample::new(&gaps), gaps.len() as f64 / rows);
    let mean = 1.0 + scale * gaps.mean;
    let check = mean_weight(input, mean, scale * gaps.standard_error());
    let meaning = match (check.fails(), mean < 1.0) {
        (false, _) => "close enough to their expected value of 1",
        (true, true) => {
            "and should average 1. The target takes actions that the logging policy seldom or never does, or a column of probabilities is wrong"
        }
        (true, false) => {
            "and should average 1. The logging policy's probabilities are too small or the target's too large, or the target was learned on this log"
        }
    };
    check.saying(format!("The importance weights of single steps average {}, {meaning}.", number(mean)))
}

/// None unless the products of the ratios at a step, which have this mean and effective size, miss a mean of 1.
pub fn mean_product(input: &EvaluationInput, mean: f64, size: f64) -> Option<Check> {
    let episodes = input.log.episodes() as f64;
    let variance = (1.0 / size - 1.0 / episodes).max(0.0) * episodes / input.units as f64;
    mean_weight(input, mean, mean * variance.sqrt()).if_failed(|| {
        let meaning = match mean < 1.0 {
            true => "The log lacks many of the episodes that the target would produce",
            false => "A few episodes count for too much",
        };
        format!(
            "The importance weights of whole episodes average {}, and should average 1. {meaning}.",
            number(mean)
        )
    })
}
