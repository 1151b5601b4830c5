//! The error of an estimator's answers over many runs.

use super::run::Answer;
use crate::numeric::Sample;
use crate::quantity::Quantity;
use serde::{Deserialize, Serialize};

/// An error below this share of the values compared is rounding, and is reported as 0.
pub const ROUNDING: f64 = 1e-11;

/// With its standard error, in units of `unit`.
pub fn root_mean_square(estimates: &[f64], truth: f64, unit: f64) -> Option<Quantity> {
    let errors = estimates.iter().map(|estimate| (estimate - truth) / unit);
    let squares = Sample::new(&errors.map(|error| error * error).collect::<Vec<_>>());
    let root = squares.mean.sqrt();
    if root * unit <= ROUNDING * truth.abs().max(1e-3) {
        return Some(Quantity::estimate(0.0));
    }
    root.is_finite()
        .then(|| Quantity::estimate(root).with_standard_error(squares.standard_error() / (2.0 * root)))
}

/// What to sum up.
#[derive(Deserialize)]
pub struct AccuracyRequest {
    /// One for each run.
    pub answers: Vec<Answer>,
    /// The true value.
    pub truth: f64,
}

/// Of the runs that gave a value, and of those that gave an interval.
#[derive(Serialize)]
pub struct Accuracy {
    rmse: Option<f64>,
    rmse_standard_error: Option<f64>,
    bias: Option<f64>,
    bias_standard_error: Option<f64>,
    answered: usize,
    intervals: usize,
    /// The share of the intervals that hold the truth.
    held: Option<f64>,
    width: Option<f64>,
}

/// One row of a benchmark's table.
pub fn accuracy(AccuracyRequest { answers, truth }: &AccuracyRequest) -> Accuracy {
    let values: Vec<f64> = answers.iter().filter_map(|answer| answer.value).collect();
    let intervals: Vec<[f64; 2]> = answers.iter().filter_map(|answer| answer.interval).collect();
    let finite = |number: f64| number.is_finite().then_some(number);
    let mean = |of: &dyn Fn(&[f64; 2]) -> f64| {
        finite(Sample::new(&intervals.iter().map(of).collect::<Vec<_>>()).mean)
    };
    let (rmse, sample) = (root_mean_square(&values, *truth, 1.0), Sample::new(&values));
    Accuracy {
        rmse: rmse.and_then(|rmse| rmse.value),
        rmse_standard_error: rmse.and_then(|rmse| rmse.standard_error),
        bias: finite(sample.mean - truth),
        bias_standard_error: finite(sample.standard_error()),
        answered: values.len(),
        intervals: intervals.len(),
        held: mean(&|[low, high]| f64::from(low <= truth && truth <= high)),
        width: mean(&|[low, high]| high - low),
    }
}
