//! Where futures can't tell the states apart, the backups may diverge. More shrinkage moves them towards FQE.

use crate::ope::input::EvaluationInput;

const SHRINKAGE: f64 = 10.0;
const MOST_RAISES: i32 = 10;
/// How far outside the rewards one step may stray, as a share of their span, before the shrinkage is raised.
const LEEWAY: f64 = 0.1;
const ROUNDING: f64 = 1e-9;

/// The shrinkage and its fit: the one given, or else the least whose backups pass the check.
pub fn least_stable<T>(given: Option<f64>, back_up: impl Fn(f64, bool) -> Option<T>) -> Option<(f64, T)> {
    (0..=MOST_RAISES).find_map(|raised| {
        let shrinkage = given.unwrap_or(SHRINKAGE * libm::pow(4.0, raised.into()));
        Some((shrinkage, back_up(shrinkage, given.is_none() && raised < MOST_RAISES)?))
    })
}

/// With pooled steps, each backup gives the estimate for one more step of horizon, so what it adds must be a reward that
/// the log allows.
pub struct Backups<'r> {
    input: &'r EvaluationInput<'r>,
    checked: bool,
    discount: f64,
    pub estimate: f64,
}

impl<'r> Backups<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, checked: bool) -> Self {
        Self { input, checked, discount: 1.0, estimate: 0.0 }
    }

    /// None if the check is on, and fails. A NaN passes.
    pub fn record(&mut self, estimate: f64) -> Option<()> {
        let [low, high] = self.input.reward_range;
        let (middle, reach) = ((low + high) / 2.0, (high - low) * (0.5 + LEEWAY));
        let before = std::mem::replace(&mut self.estimate, estimate);
        let strays = (estimate - before - self.discount * middle).abs()
            > self.discount * reach + ROUNDING * before.abs().max(middle.abs());
        self.discount *= self.input.discount;
        if self.checked && strays { None } else { Some(()) }
    }
}
