//! Policies as plain data, and the actors that run them. One file for each kind.

mod actor;
mod leaky;
mod lifted;
mod softmax;
mod table;
mod tracker;

pub use actor::{Actor, Domain, Recall, View};
pub use softmax::{softmax_in_place, softmax_lipschitz};
pub use table::{Probabilities, Rule};
pub use tracker::{Context, Tracker};

use crate::abstraction::Abstraction;
use crate::error::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

/// A rule for choosing actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Policy {
    /// Every action equally often.
    Uniform {},
    /// Looks up the end of the history. The longest rule that matches wins.
    Table {
        /// The windows that the table knows.
        rules: Vec<Rule>,
        /// What to do where no rule matches. The default is uniform.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        otherwise: Option<Probabilities>,
    },
    /// π(a | b) ∝ exp(β wₐ·b).
    Softmax {
        /// `weights[action][state]`.
        weights: Vec<Vec<f64>>,
        /// The inverse temperature.
        beta: f64,
    },
    /// x ← keep·x + (1 − keep)·onehot(o) from x = 0, and π(a) ∝ exp(β wₐ·x).
    Leaky {
        /// `weights[action][observation]`.
        weights: Vec<Vec<f64>>,
        /// The share of the memory that survives a step.
        keep: f64,
        /// The inverse temperature.
        beta: f64,
    },
    /// Another policy that sees only the abstraction: it acts at a bin's centre, or restarts at a window's beginning.
    Lifted {
        /// The policy to restrict.
        policy: Box<Policy>,
        /// What it may see.
        abstraction: Abstraction,
    },
    /// Probabilities that a log holds in a column.
    Column {
        /// The column's name.
        name: String,
    },
    /// Probabilities that a log holds in one column for each action. An action that is left out has probability 0.
    Columns {
        /// The column's name, by the action's name.
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, string>"))]
        names: std::collections::BTreeMap<String, String>,
    },
}

/// Uniform.
impl Default for Policy {
    fn default() -> Self {
        Self::Uniform {}
    }
}

impl Policy {
    /// Checks the policy against what it will act on.
    pub(crate) fn actor<'m>(&self, domain: Domain<'m, '_>) -> Result<Box<dyn Actor + 'm>> {
        self.build(domain).map_err(|error| match error.code {
            ErrorCode::InvalidRequest => Error::policy(error.message),
            _ => error,
        })
    }

    fn build<'m>(&self, domain: Domain<'m, '_>) -> Result<Box<dyn Actor + 'm>> {
        Ok(match self {
            Self::Uniform {} => Box::new(table::Table::new(&[], None, domain)?),
            Self::Table { rules, otherwise } => {
                Box::new(table::Table::new(rules, otherwise.as_ref(), domain)?)
            }
            Self::Softmax { weights, beta } => Box::new(softmax::Softmax::new(weights, *beta, domain)?),
            Self::Leaky { weights, keep, beta } => {
                Box::new(leaky::Leaky::new(weights, *keep, *beta, domain)?)
            }
            Self::Lifted { policy, abstraction } => lifted::lift(policy.actor(domain)?, abstraction, domain)?,
            Self::Column { .. } | Self::Columns { .. } => {
                return Err(Error::policy(
                    "A column says what to do only on the rows of its log. Give a table or another kind of policy.",
                ));
            }
        })
    }

    pub(crate) fn lifted(&self, abstraction: Abstraction) -> Self {
        Self::Lifted { policy: Box::new(self.clone()), abstraction }
    }
}
