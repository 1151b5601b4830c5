//! The estimators as plain data, and the one place that turns them into methods.

use super::bellman::{Bellman, BellmanOptions, Loss};
use super::doubly_robust::DoublyRobust;
use super::fdvf::{Fdvf, FdvfOptions};
use super::fqe::Fqe;
use super::importance::{ByDecision, ByEpisode};
use super::marginalized::Marginalized;
use super::method::{EstimatorDetails, Fit, Method};
use crate::abstraction::{Abstraction, window_length};
use crate::error::{Error, Result};
use crate::numeric::words::number;
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::weights::Weights;
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// A way to estimate the target's value. Each estimates the discounted sum over the log's own horizon, unless asked otherwise.
///
/// Where `abstraction` is left out, a window is chosen from the data. A cover with no settings has its radius chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Estimator {
    /// Importance sampling of whole episodes.
    Is {},
    /// The same, with the weights normalised.
    Wis {},
    /// Per-decision importance sampling.
    Pdis {},
    /// The same, with the weights normalised at each step.
    Wpdis {},
    /// Per-decision importance sampling with only the latest ratios (Hu and Wager).
    #[non_exhaustive]
    TruncatedIs {
        /// How many ratios each reward keeps. The default is chosen from the data.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        window: Option<u32>,
        /// Whether the weights are normalised at each step. The default is true.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        weighted: Option<bool>,
    },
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
    /// Per-decision importance sampling around a Q that is fitted on the other half of the episodes.
    #[non_exhaustive]
    DoublyRobust {
        /// Which histories share a value in Q.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        abstraction: Option<Abstraction>,
        /// Whether the weights are normalised at each step. The default is false.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        weighted: Option<bool>,
    },
    /// Importance sampling whose weights are averaged within each key at each step.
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
    /// [`Self::TruncatedIs`], with the weights normalised.
    pub fn truncated_is(window: Option<u32>) -> Self {
        Self::TruncatedIs { window, weighted: None }
    }

    /// [`Self::Fqe`], with the default pooling and no backoff.
    pub fn fqe(abstraction: Option<Abstraction>) -> Self {
        Self::Fqe { abstraction, pooled: None, backoff: None }
    }

    /// [`Self::DoublyRobust`], with the weights not normalised.
    pub fn doubly_robust(abstraction: Option<Abstraction>) -> Self {
        Self::DoublyRobust { abstraction, weighted: None }
    }

    /// [`Self::MarginalizedIs`].
    pub fn marginalized_is(abstraction: Option<Abstraction>) -> Self {
        Self::MarginalizedIs { abstraction }
    }

    /// The settings of double sampling or one of its contrasts.
    pub(crate) fn bellman_options(&self) -> Option<&BellmanOptions> {
        match self {
            Self::DoubleSampling(options) | Self::Lstd(options) | Self::SingleSampling(options) => {
                Some(options)
            }
            _ => None,
        }
    }

    /// Whether it estimates the infinite sum, which no sum over the log's own steps can be compared with.
    pub(crate) fn is_infinite(&self) -> bool {
        self.bellman_options().is_some_and(|options| options.infinite == Some(true))
    }

    /// Its name in words, with the window or radius that it used.
    pub(crate) fn label(&self, details: &EstimatorDetails) -> String {
        let name = match self {
            Self::Is {} => "IS",
            Self::Wis {} => "Weighted IS",
            Self::Pdis {} => "Per-decision IS",
            Self::Wpdis {} => "Weighted per-decision IS",
            Self::TruncatedIs { .. } => "Truncated IS",
            Self::Fqe { .. } => "FQE",
            Self::DoublyRobust { weighted: Some(true), .. } => return "Weighted doubly robust".into(),
            Self::DoublyRobust { .. } => return "Doubly robust".into(),
            Self::MarginalizedIs { .. } => "Marginalised IS",
            Self::Fdvf(_) => "FDVF",
            Self::DoubleSampling(_) => "Double sampling",
            Self::Lstd(_) => "LSTD",
            Self::SingleSampling(_) => "Single sampling",
        };
        match (&details.abstraction, details.epsilon) {
            (_, Some(epsilon)) => format!("{name}, cover ε = {}", number(epsilon)),
            (Some(Abstraction::Window { length }), _) => format!("{name}, window {length}"),
            (Some(Abstraction::History {}), _) => format!("{name}, histories"),
            (Some(Abstraction::Cover { .. }), _) => format!("{name}, cover"),
            (None, _) => name.into(),
        }
    }

    /// Runs on a log. An error with the code `Unsupported` or `Limit` says what the estimator needs; any other is a bad request.
    pub(crate) fn fit<'r>(&self, input: &'r EvaluationInput<'r>, progress: Progress) -> Result<Fit<'r>> {
        Fit::new(self.method(input)?, input.log, progress)
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        let weights = |memory| input.ratios().map(|ratios| Weights::new(ratios, memory));
        Ok(match self {
            Self::Is {} => Box::new(ByEpisode { weights: weights(None)?, weighted: false }),
            Self::Wis {} => Box::new(ByEpisode { weights: weights(None)?, weighted: true }),
            Self::Pdis {} => Box::new(ByDecision::new(weights(None)?, false)),
            Self::Wpdis {} => Box::new(ByDecision::new(weights(None)?, true)),
            Self::TruncatedIs { window, weighted } => {
                let weights = match window {
                    Some(length) => weights(Some(window_length(*length)?))?,
                    None => Weights::longest_affordable(input.ratios()?),
                };
                Box::new(ByDecision::new(weights, weighted.unwrap_or(true)))
            }
            Self::Fqe { abstraction, pooled, backoff } => {
                Box::new(fqe(input, abstraction.as_ref(), *pooled, *backoff)?)
            }
            Self::DoublyRobust { abstraction, weighted } => {
                let (weights, fqe) = (weights(None)?, fqe(input, abstraction.as_ref(), None, None)?);
                Box::new(DoublyRobust::new(weights, &fqe, weighted.unwrap_or(false))?)
            }
            Self::MarginalizedIs { abstraction } => Box::new(Marginalized::new(
                input.ratios()?,
                AbstractStates::new(input, abstraction.as_ref())?,
            )),
            Self::Fdvf(options) => Box::new(Fdvf::new(input, options)?),
            Self::DoubleSampling(options) => Box::new(Bellman::new(input, Loss::Double, options)?),
            Self::Lstd(options) => Box::new(Bellman::new(input, Loss::Projected, options)?),
            Self::SingleSampling(options) => Box::new(Bellman::new(input, Loss::Single, options)?),
        })
    }
}

fn fqe<'r>(
    input: &'r EvaluationInput<'r>,
    abstraction: Option<&Abstraction>,
    pooled: Option<bool>,
    backoff: Option<u32>,
) -> Result<Fqe<'r>> {
    if backoff.is_some() && !matches!(abstraction, None | Some(Abstraction::Window { .. })) {
        return Err(Error::request("backoff shortens windows. Use it with a window, or leave it out."));
    }
    input.require_every_action()?;
    let mut keys = AbstractStates::new(input, abstraction)?;
    if let Some(least) = backoff {
        keys = keys.backed_off(input, least)?;
    }
    let pooled = pooled.unwrap_or(keys.abstraction != Abstraction::History {});
    Fqe::new(input, if pooled { keys } else { keys.by_step(input) })
}
