//! What one run of an experiment yields.

use crate::abstraction::Abstraction;
use crate::ope::{EstimatorDetails, Fit};
use crate::quantity::Quantity;
use serde::{Deserialize, Serialize};

/// What a method needs, in rising order.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Needs {
    /// The log, with both policies' probabilities.
    Log,
    /// The model too, to compute beliefs.
    Model,
    /// The model, and a second outcome of each logged step.
    Resets,
}

/// One estimator's result on one log.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Outcome {
    pub value: Option<f64>,
    pub unavailable: Option<String>,
    epsilon: Option<f64>,
    window: Option<u32>,
    guard: Option<f64>,
    stability: Option<f64>,
    /// How many sums the estimator kept of the episodes.
    moments: usize,
}

impl Outcome {
    pub fn new(fit: &Fit) -> Self {
        let Fit { value, details, .. } = fit;
        let window =
            if let Some(Abstraction::Window { length }) = details.abstraction { Some(length) } else { None };
        let EstimatorDetails { epsilon, guard, stability, .. } = *details;
        let value = Some(value.to_f64()).filter(|value| value.is_finite());
        Self { value, unavailable: None, epsilon, window, guard, stability, moments: fit.moments() }
    }

    pub fn unavailable(what: String) -> Self {
        Self { unavailable: Some(what), ..Self::default() }
    }
}

/// The true value at one point, or one run there. The page only passes these back.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub point: usize,
    pub run: Option<u32>,
    pub truth: Option<Quantity>,
    /// The true error of importance sampling on one episode.
    pub importance_error: Option<Quantity>,
    /// By method; none for one that another point runs.
    pub outcomes: Vec<Option<Outcome>>,
}
