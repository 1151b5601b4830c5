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

    /// That of the mean.
    pub fn standard_error(self) -> f64 {
        (self.variance / self.size).sqrt()
    }

    /// The mean with its standard error. It must not be NaN.
    pub fn estimate(self) -> Quantity {
        Quantity::estimate(self.mean).with_standard_error(self.standard_error())
    }
}
