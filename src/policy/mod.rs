//! Policies as plain data, and their compiled forms, which act. One file for each kind.

mod alpha;
mod compiled;
mod envelope;
mod epsilon_greedy;
mod function;
mod graph;
mod leaky;
mod lifted;
mod rules;
mod slope;
mod softmax;
mod table;
mod tracker;

pub use alpha::{Alpha, AlphaVector, envelope};
pub use compiled::{CompiledPolicy, Domain, Memory, View};
pub use envelope::Bundle;
pub use function::{Function, PolicyFunction, PolicyInput, with_functions};
pub use graph::{Graph, GraphNode};
pub use rules::{ColumnRule, ColumnTest, ColumnValue};
pub use softmax::softmax_lipschitz;
pub use table::{Probabilities, Rule, Table};
pub use tracker::{AgentState, Tracker};

use crate::abstraction::Abstraction;
use crate::error::{Error, ErrorCode, Result, in_range};
use crate::model::Model;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A rule for choosing actions.
#[apply(data!)]
#[serde(tag = "kind", deny_unknown_fields)]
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
    /// Takes the action of the vector with the largest α·b; the first, in a tie.
    #[non_exhaustive]
    AlphaVectors {
        /// The vectors.
        vectors: Vec<AlphaVector>,
        /// What the reader of its file found doubtful.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    /// A finite-state controller, which acts by its node and moves on by the observation.
    #[non_exhaustive]
    Graph {
        /// The nodes.
        nodes: Vec<GraphNode>,
        /// The index of the first node.
        start: u32,
        /// What the reader of its file found doubtful.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    /// Acts uniformly at random with probability ε, and otherwise as another policy does.
    EpsilonGreedy {
        /// The policy to soften.
        policy: Box<Policy>,
        /// The probability of a random action.
        epsilon: f64,
    },
    /// π(a | b) ∝ exp(β Q(b, a)), where Q is the largest α·b among the action's vectors.
    Boltzmann {
        /// Alpha vectors, or a graph whose nodes have values.
        policy: Box<Policy>,
        /// The inverse temperature.
        beta: f64,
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
        names: BTreeMap<String, String>,
    },
    /// Rules on a log's covariates, observation, availability or step. The first rule that holds decides.
    Rules {
        /// The rules, in order.
        #[serde(default)]
        rules: Vec<ColumnRule>,
        /// What to do where no rule holds. The default is uniform.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        otherwise: Option<Probabilities>,
    },
    /// A log's own behaviour policy, with the odds of some actions multiplied.
    Tilted {
        /// The factor, by the action's name. It is 1 for an action that is left out.
        #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, number>"))]
        odds: BTreeMap<String, f64>,
    },
    /// The caller's own code: see [`Policy::function`]. It has no form as data.
    // Python's requests hold its kind alone, and the binding fills in the rest.
    #[cfg_attr(not(feature = "internal-python"), serde(skip))]
    #[non_exhaustive]
    Function {
        /// The code.
        #[serde(skip)]
        function: Function,
    },
}

/// Uniform.
impl Default for Policy {
    fn default() -> Self {
        Self::Uniform {}
    }
}

impl Policy {
    /// What [`read_policy`](crate::read_policy) found doubtful in its files.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::AlphaVectors { warnings, .. } | Self::Graph { warnings, .. } => warnings,
            _ => &[],
        }
    }

    /// Acts by the largest α·b.
    pub fn alpha_vectors(vectors: Vec<AlphaVector>) -> Self {
        Self::AlphaVectors { vectors, warnings: Vec::new() }
    }

    /// A finite-state controller that begins at node `start`.
    pub fn graph(nodes: Vec<GraphNode>, start: u32) -> Self {
        Self::Graph { nodes, start, warnings: Vec::new() }
    }

    /// A function of beliefs or of histories.
    pub fn function(function: impl PolicyFunction + 'static) -> Self {
        Self::Function { function: Function(Some(std::sync::Arc::new(function))) }
    }

    /// The policy inside any softening.
    pub(crate) fn unsoftened(&self) -> &Self {
        match self {
            Self::EpsilonGreedy { policy, .. } | Self::Boltzmann { policy, .. } => policy.unsoftened(),
            _ => self,
        }
    }

    pub(crate) fn is_tilted(&self) -> bool {
        matches!(self.unsoftened(), Self::Tilted { .. })
    }

    /// Whether it is defined only on the rows of a log.
    pub(crate) fn reads_rows(&self) -> bool {
        matches!(
            self.unsoftened(),
            Self::Column { .. } | Self::Columns { .. } | Self::Rules { .. } | Self::Tilted { .. }
        )
    }

    /// The vectors by which the policy values a belief, if it has any.
    pub(crate) fn vectors(&self, model: &Model) -> Option<Cow<'_, [AlphaVector]>> {
        match self {
            Self::AlphaVectors { vectors, .. } => Some(vectors.into()),
            Self::Softmax { weights, beta } if *beta >= 0.0 => {
                Some(AlphaVector::by_action(model, weights).into())
            }
            Self::Graph { nodes, .. } => nodes
                .iter()
                .map(|node| Some(AlphaVector::new(node.action.clone(), node.values.clone()?)))
                .collect(),
            _ => None,
        }
    }

    /// Checks the policy against what it will act on.
    pub(crate) fn compile<'m>(&self, domain: Domain<'m, '_>) -> Result<Box<dyn CompiledPolicy + 'm>> {
        self.build(domain).map_err(|error| match error.code {
            ErrorCode::InvalidRequest => Error::policy(error.message),
            _ => error,
        })
    }

    fn build<'m>(&self, domain: Domain<'m, '_>) -> Result<Box<dyn CompiledPolicy + 'm>> {
        Ok(match self {
            Self::Uniform {} => Box::new(Table::new(&[], None, domain)?),
            Self::Table { rules, otherwise } => Box::new(Table::new(rules, otherwise.as_ref(), domain)?),
            Self::Softmax { weights, beta } => Box::new(softmax::Softmax::new(weights, *beta, domain)?),
            Self::Leaky { weights, keep, beta } => {
                Box::new(leaky::Leaky::new(weights, *keep, *beta, domain)?)
            }
            Self::Lifted { policy, abstraction } => {
                lifted::lift(policy.compile(domain)?, abstraction, domain)?
            }
            Self::AlphaVectors { vectors, .. } => {
                Box::new(Alpha::new(vectors, None, domain.require_model("A policy of alpha vectors")?)?)
            }
            Self::Graph { nodes, start, .. } => {
                let remedy =
                    || Error::policy("A policy graph numbers a model's observations. Give the model.");
                Box::new(Graph::new(nodes, *start, domain.model.ok_or_else(remedy)?)?)
            }
            Self::EpsilonGreedy { policy, epsilon } => Box::new(epsilon_greedy::EpsilonGreedy {
                inner: policy.compile(domain)?,
                epsilon: in_range("epsilon", *epsilon, 0.0, 1.0)?,
            }),
            Self::Boltzmann { policy, beta } => {
                let model = domain.require_model("A Boltzmann policy")?;
                policy.compile(domain)?;
                let remedy =
                    || Error::policy("This policy has no values to take a softmax of. Use epsilonGreedy.");
                Box::new(Alpha::new(&policy.vectors(model).ok_or_else(remedy)?, Some(*beta), model)?)
            }
            Self::Function { function } => Box::new(function::CompiledFunction::new(function, domain)?),
            Self::Rules { .. } | Self::Tilted { .. } => {
                return Err(Error::policy(
                    "Rules and a tilted logger say what to do only on the rows of a log. Give a table or another kind of policy.",
                ));
            }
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
