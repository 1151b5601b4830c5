//! The mean and the spread of some independent numbers.

use crate::quantity::Quantity;

#[derive(Clone, Copy)]
pub struct Sample {
    pub mean: f64,
    /// NaN for a single number.
    pub variance: f64,
    size: f64,
}

impl Sample {
    pub fn new(numbers: &[f64]) -> Self {
        let size = numbers.len() as f64;
        let mean = numbers.iter().sum::<f64>() / size;
        let squares: f64 = numbers.iter().map(|number| (number - mean) * (number - mean)).sum();
        Self { mean, variance: squares / (size - 1.0), size }
    }

    /// The standard error of the mean.
    pub fn standard_error(self) -> f64 {
        (self.variance / self.size).sqrt()
    }

    /// The mean with its standard error. It must not be NaN.
    pub fn estimate(self) -> Quantity {
        Quantity::estimate(self.mean).with_standard_error(self.standard_error())
    }
}

/// How many standard errors the sum of some independent terms lies from 0, if each has a mean of 0.
pub fn standard_score(terms: &[f64]) -> f64 {
    let squares: f64 = terms.iter().map(|term| term * term).sum();
    Some(terms.iter().sum::<f64>() / squares.sqrt()).filter(|score| score.is_finite()).unwrap_or(0.0)
}

/// Kish's effective sample size of some weights, (Σw)² / Σw².
pub fn effective_count(weights: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, squares): (f64, f64), weight: f64| (sum + weight, squares + weight * weight);
    let (sum, squares) = weights.into_iter().fold((0.0, 0.0), add);
    Some(sum * sum / squares).filter(|count| count.is_finite()).unwrap_or(0.0)
}
