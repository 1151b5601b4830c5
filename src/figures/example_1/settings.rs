//! What every part of Example 1 is computed from.

use crate::abstraction::check_epsilon;
use crate::error::{Result, in_range};
use crate::figures::subject::{Problem, Subject};
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use serde::Deserialize;

/// Work for listing beliefs, and for each cover of them. It lists five steps of a ring of four blocks. Every part uses the
/// same, so that they all find the same counts.
pub const WORK: f64 = 1.5e7;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example1Settings {
    pub blocks: u32,
    pub horizon: u32,
    pub epsilon: f64,
    pub beta: f64,
    pub accuracy: f64,
    pub seed: u32,
}

impl Example1Settings {
    pub fn ring(&self) -> Result<Ring> {
        in_range("horizon", self.horizon.into(), 1.0, 1000.0)?;
        in_range("blocks", self.blocks.into(), 2.0, 10.0)?;
        check_epsilon(self.epsilon)?;
        Ok(Ring { blocks: self.blocks, states: self.blocks, accuracy: self.accuracy, ..Ring::C })
    }

    pub fn problem<'a>(&self, subject: &Subject<'a>) -> Result<Problem<'a>> {
        let ring = self.ring()?;
        subject.or_else(|| Ok((ring.model()?, ring.softmax(self.beta))))
    }
}

/// (C|S|m/ε)^m, from Appendix E. A ring's basis vectors and coefficients are probabilities, so C = 1.
pub fn covering_bound(states: u32, blocks: u32, epsilon: f64) -> Quantity {
    Quantity::new(libm::pow(f64::from(states * blocks) / epsilon, blocks.into()), Basis::AtMost)
}
