//! The two families of two-state models on which the theorems and the estimators are compared.

use crate::error::{Result, in_range};
use crate::model::Model;
use crate::policy::Policy;
use crate::presets::{Ring, Workshop};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum Family {
    #[serde(rename = "ring")]
    Ring,
    #[serde(rename = "workshop-2")]
    Workshop,
}

impl Family {
    /// As a figure's `model` setting spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ring => "ring",
            Self::Workshop => "workshop-2",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Ring, Self::Workshop].into_iter().find(|family| family.name() == name)
    }

    /// The ring's second action mixes half as fast as its first, or symmetry alone would merge histories.
    pub fn model(self, mixing: f64, accuracy: f64) -> Result<Model> {
        match self {
            Self::Ring => Ring { mixing: [mixing, mixing / 2.0], accuracy, ..Ring::B }.model(),
            Self::Workshop => Workshop { mixing, accuracy }.model(),
        }
    }

    /// The mixing and the sensor's accuracy of the family's preset.
    pub fn usual(self) -> [f64; 2] {
        match self {
            Self::Ring => [Ring::B.mixing[0], Ring::B.accuracy],
            Self::Workshop => [Workshop::USUAL.mixing, Workshop::USUAL.accuracy],
        }
    }

    pub fn softmax(self, beta: f64) -> Policy {
        match self {
            Self::Ring => Ring::B.softmax(beta),
            Self::Workshop => Workshop::softmax(beta),
        }
    }

    pub fn leaky(self, keep: f64, beta: f64) -> Policy {
        match self {
            Self::Ring => Ring::B.leaky(keep, beta),
            Self::Workshop => Workshop::leaky(keep, beta),
        }
    }
}

/// The discount for a user's model: the one chosen, or with 0 the model's own. A note says if that can't be used.
pub fn own_discount(model: &Model, chosen: f64) -> Result<(f64, Option<String>)> {
    if in_range("ownDiscount", chosen, 0.0, 0.999)? > 0.0 {
        return Ok((chosen, None));
    }
    let (own, used) = (model.discount(), model.planning_discount().clamp(0.001, 0.999));
    let note = || {
        format!("The model's discount is {own}, which these theorems can't use, so {used} stands in for it.")
    };
    Ok((used, (own != used).then(note)))
}
