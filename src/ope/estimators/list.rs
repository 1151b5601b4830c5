//! The list of estimators, as plain data.

use super::bellman::BellmanOptions;
use super::fdvf::FdvfOptions;
use crate::abstraction::Abstraction;
use crate::ope::nuisance::MemoryLevel;

/// A way to estimate the target's value. Each estimates the discounted sum over the log's own horizon, unless asked otherwise.
///
/// Where `abstraction` is left out, a window is chosen from the data. A cover with no settings has its radius chosen.
#[apply(data!)]
#[serde(tag = "kind", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Estimator {
    /// The default: doubly robust scores, with the weights pooled over a summary of the history as far as the log needs.
    Pooled {},
    /// Importance sampling of whole episodes.
    Is {},
    /// The same, with the weights normalised.
    Wis {},
    /// Per-decision importance sampling.
    Pdis {},
    /// The same, with the weights normalised at each step.
    Wpdis {},
    /// Fitted Q evaluation.
    #[non_exhaustive]
    Fqe {
        /// Which histories share a value.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        abstraction: Option<Abstraction>,
        /// Whether all steps share their transitions, as in a stationary system. The default is true, except on histories.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pooled: Option<bool>,
        /// Shortens each window to its longest suffix that the log holds this many times.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        backoff: Option<u32>,
    },
    /// Per-decision importance sampling around a Q that is fitted on other random folds. Unless `abstraction` is given, Q is
    /// the log's own `fittedValues` if it has them, or else a regression on its covariates if it has those.
    #[non_exhaustive]
    DoublyRobust {
        /// Which histories share a value in Q.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        abstraction: Option<Abstraction>,
        /// Whether the weights are normalised at each step. The default is false.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        weighted: Option<bool>,
    },
    /// Importance sampling whose weights are averaged within each abstract state at each step.
    #[non_exhaustive]
    MarginalizedIs {
        /// Which histories share a weight.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        abstraction: Option<Abstraction>,
    },
    /// Memory-based future-dependent value functions (Uehara et al.; Section 5.2). It needs no model.
    Fdvf(FdvfOptions),
    /// Bellman error minimisation with two samples of each step (Baird; Section 5.1). It needs a model and second samples.
    DoubleSampling(BellmanOptions),
    /// Least-squares temporal differences on the same features. It needs a model, but only one sample.
    Lstd(BellmanOptions),
    /// The squared residual of one sample, which is biased. It shows what the second sample is for.
    SingleSampling(BellmanOptions),
    /// Per-decision importance sampling with only the latest ratios (Hu and Wager).
    #[non_exhaustive]
    WindowedIs {
        /// How many ratios each reward keeps. The default is chosen from the data.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        window: Option<u32>,
        /// Whether the weights are normalised at each step. The default is true.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        weighted: Option<bool>,
    },
    /// Fitted Q evaluation that is linear in a row's columns, and in as much of the past as `memory` says. It needs no model.
    #[non_exhaustive]
    LinearFqe {
        /// The default is the short memory.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        memory: Option<MemoryLevel>,
    },
}

/// The variants that may gain settings are made by these functions, and adjusted afterwards.
///
/// ```
/// use beliefcover::{Abstraction, Estimator};
///
/// let mut estimator = Estimator::fqe(Some(Abstraction::Window { length: 6 }));
/// if let Estimator::Fqe { backoff, .. } = &mut estimator {
///     *backoff = Some(20);
/// }
/// ```
impl Estimator {
    /// [`Self::WindowedIs`], with the weights normalised.
    pub fn windowed_is(window: Option<u32>) -> Self {
        Self::WindowedIs { window, weighted: None }
    }

    /// [`Self::Fqe`], with the default pooling and no backoff.
    pub fn fqe(abstraction: Option<Abstraction>) -> Self {
        Self::Fqe { abstraction, pooled: None, backoff: None }
    }

    /// [`Self::DoublyRobust`], with the weights not normalised.
    pub fn doubly_robust(abstraction: Option<Abstraction>) -> Self {
        Self::DoublyRobust { abstraction, weighted: None }
    }

    /// [`Self::LinearFqe`].
    pub fn linear_fqe(memory: Option<MemoryLevel>) -> Self {
        Self::LinearFqe { memory }
    }

    /// [`Self::MarginalizedIs`].
    pub fn marginalized_is(abstraction: Option<Abstraction>) -> Self {
        Self::MarginalizedIs { abstraction }
    }

    /// Sets whether the weights are normalised at each step, for windowed IS and doubly robust estimates. Others stay as they are.
    pub fn with_weighted(mut self, normalized: bool) -> Self {
        if let Self::WindowedIs { weighted, .. } | Self::DoublyRobust { weighted, .. } = &mut self {
            *weighted = Some(normalized);
        }
        self
    }
}
