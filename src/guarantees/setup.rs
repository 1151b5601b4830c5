//! What is analysed: a theorem, a model with its policies, and the conventions that the theorem leaves open.

use crate::error::{Result, in_range};
use crate::model::Model;
use crate::policy::Policy;
use crate::runtime::Budget;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum Theorem {
    /// Double sampling, on covers.
    #[serde(rename = "7")]
    Seven,
    /// FDVF, with the model and the policies cut to a window.
    #[serde(rename = "9")]
    Nine,
    /// FDVF, with the policies alone cut to a window.
    #[serde(rename = "10")]
    Ten,
}

/// The numbers that the theorems leave to whoever applies them.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", default)]
pub struct Conventions {
    /// ln |F|, or ln(|V||Θ|). A linear class is not finite, so its size is a convention.
    pub log_class: f64,
    /// The probability δ that the bound fails.
    pub failure: f64,
    /// The C of Condition 3.
    pub slack: f64,
    /// The c₁ and c₂ of Theorem 10.
    pub first_constant: f64,
    pub second_constant: f64,
}

impl Conventions {
    pub const USUAL: Self =
        Self { log_class: 10.0, failure: 0.05, slack: 1_000.0, first_constant: 1.0, second_constant: 1.0 };

    pub(super) fn check(&self) -> Result<()> {
        in_range("logClass", self.log_class, 0.0, 1e6)?;
        in_range("failure", self.failure, 1e-12, 1.0)?;
        [
            ("slack", self.slack),
            ("firstConstant", self.first_constant),
            ("secondConstant", self.second_constant),
        ]
        .iter()
        .try_for_each(|&(name, constant)| in_range(name, constant, 1e-6, 1e12).map(drop))
    }
}

impl Default for Conventions {
    fn default() -> Self {
        Self::USUAL
    }
}

/// What to analyse. Theorem 7 takes the model's discount, and the others take none.
pub struct Setup<'a> {
    pub model: &'a Model,
    pub target: &'a Policy,
    pub behavior: &'a Policy,
    pub theorem: Theorem,
    pub horizon: usize,
    pub conventions: Conventions,
    pub seed: u32,
    pub budget: Budget,
}
