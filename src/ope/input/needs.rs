//! What an estimator needs beyond actions and rewards, and the error when that is missing.

use crate::error::{Error, ErrorCode};

/// Something that an estimator can't run without.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Need {
    /// The behaviour policy's probability of each logged action.
    Propensities,
    /// The target's probability of every action, not only of the logged one.
    TargetDistribution,
    /// A target that can act on any history, which a column of the log can't.
    TargetPolicy,
    /// A model, given or fitted, to turn histories into beliefs.
    Model,
    /// A second outcome of each step, from a simulator that can be reset.
    SecondSamples,
}

impl Need {
    pub(crate) fn unmet(self) -> Error {
        needs(match self {
            Self::Propensities => "the behaviour policy's probability of each logged action. Add that column",
            Self::TargetDistribution => {
                "the target's probability of every action, not only the logged one. Give a table, or a column for each action"
            }
            Self::TargetPolicy => {
                "a target that can act on any history, which columns, rules and availability don't allow. Give a table or another kind of policy"
            }
            Self::Model => "a model, to turn histories into beliefs. Give one, or fit one to the log",
            Self::SecondSamples => {
                "a second, independent outcome of each step, which only a simulator can give. Simulate with doubleSample, or use LSTD"
            }
        })
    }
}

/// The error of an estimator that can't run on this data.
pub fn needs(what: &str) -> Error {
    Error::new(ErrorCode::Unsupported, format!("This needs {what}."))
}

/// Whether an error says only that an estimator can't run here. Any other ends the whole analysis.
pub fn is_unavailable(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit)
}
