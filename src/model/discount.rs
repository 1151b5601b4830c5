//! The effective horizon of a discount, and discounted sums.

use crate::limits;

/// 1/(1 − γ), which stands in for the horizon where there is none.
pub fn effective_horizon(discount: f64) -> usize {
    libm::round(1.0 / (1.0 - discount)).min(limits::HORIZON.most as f64) as usize
}

/// 1 + γ + γ² + …, to this many terms.
pub fn discounted_steps(discount: f64, steps: usize) -> f64 {
    (0..steps).fold(0.0, |later, _| 1.0 + discount * later)
}
