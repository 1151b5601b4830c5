//! What each estimator is called, what it needs and assumes, and how it is run.

use super::bellman::{Bellman, Loss};
use super::fdvf::FdvfOptions;
use super::fqe::Fqe;
use super::list::Estimator::{self, *};
use super::marginalized::Marginalized;
use super::method::{EstimatorDetails, Fit, Method};
use super::per_decision::ByDecision;
use super::trajectory::ByEpisode;
use crate::abstraction::Abstraction::{self, Cover, History, Window};
use crate::error::Result;
use crate::log::Log;
use crate::numeric::words::{count, number, window};
use crate::ope::input::{EvaluationInput, Need, RADII, Weights, needs};
use crate::runtime::Progress;

/// How many larger radii are tried after one that was chosen from the log.
const WIDENINGS: usize = 3;

impl Estimator {
    pub(crate) fn name(&self, details: &EstimatorDetails) -> &'static str {
        match self {
            Pooled {} if details.kept != Some(1.0) => "Pooled doubly robust",
            Pooled {} | DoublyRobust { weighted: Some(true), .. } => "Weighted doubly robust",
            DoublyRobust { .. } => "Doubly robust",
            Is {} => "IS",
            Wis {} => "Weighted IS",
            Pdis {} => "Per-decision IS",
            Wpdis {} => "Weighted per-decision IS",
            WindowedIs { .. } => "Windowed IS",
            MarginalizedIs { .. } => "Marginalised IS",
            Self::Fqe { .. } => "FQE",
            LinearFqe { .. } => "Linear FQE",
            Fdvf(_) => "FDVF",
            DoubleSampling(_) => "Double sampling",
            Lstd(_) => "LSTD",
            SingleSampling(_) => "Single sampling",
        }
    }

    /// The window, the radius or the memory that its label shows.
    pub(crate) fn setting(&self, details: &EstimatorDetails) -> Option<String> {
        match (self, details.epsilon, details.abstraction.as_ref()) {
            (LinearFqe { memory }, ..) => memory.map(|memory| memory.name().into()),
            // An abstraction changes only the variance of a doubly robust estimate.
            (DoublyRobust { .. }, ..) | (.., None) => None,
            (_, Some(epsilon), _) => Some(format!("cover ε = {}", number(epsilon))),
            (.., Some(Window { length })) => Some(format!("window {length}")),
            (.., Some(History {})) => Some("histories".into()),
            (.., Some(Cover { .. })) => Some("cover".into()),
        }
    }

    pub(crate) fn needs(&self) -> Vec<Need> {
        use Need::{Model, Propensities, SecondSamples, TargetDistribution, TargetPolicy};
        let (needs, abstraction): (&[Need], _) = match self {
            Pooled {} => (&[], &None),
            Self::Fqe { abstraction, .. } => (&[TargetDistribution], abstraction),
            LinearFqe { .. } => (&[TargetDistribution], &None),
            DoublyRobust { abstraction, .. } => (&[Propensities, TargetDistribution], abstraction),
            MarginalizedIs { abstraction } => (&[Propensities], abstraction),
            Fdvf(FdvfOptions { truncated: Some(true), .. }) => (&[Propensities, TargetPolicy], &None),
            DoubleSampling(_) => (&[SecondSamples, Model, TargetPolicy], &None),
            Lstd(_) | SingleSampling(_) => (&[Model, TargetPolicy], &None),
            Is {} | Wis {} | Pdis {} | Wpdis {} | WindowedIs { .. } | Fdvf(_) => (&[Propensities], &None),
        };
        // A cover is of beliefs, which need a model.
        needs.iter().copied().chain(matches!(abstraction, Some(Cover { .. })).then_some(Model)).collect()
    }

    /// None if it is right with enough data, whatever the system.
    pub(super) fn assumption(&self, details: &EstimatorDetails, horizon: usize) -> Option<String> {
        let markov = match details.abstraction {
            Some(Window { .. }) if horizon == 1 => "actions were assigned at random among rows with the same observation".into(),
            Some(Window { length }) => format!("the future depends only on {}", window(length)),
            Some(History {}) => "the logger and the target used only the logged observations, and that histories which the log lacks are like the rest".into(),
            _ => "the model's beliefs hold all that matters in a history, and that nearby beliefs are worth about the same".into(),
        };
        let assumed = match self {
            Is {} | Wis {} | Pdis {} | Wpdis {} | DoublyRobust { .. } => return None,
            Pooled {} if details.kept == Some(1.0) => return None,
            // A window as long as the episodes forgets nothing.
            WindowedIs { .. } | MarginalizedIs { .. } if details.window() >= Some(horizon) => return None,
            Pooled {} => "a regression on a summary of each history is nearly right. The interval allows for some bias, but can miss an effect that is very slow or far from linear".into(),
            WindowedIs { .. } => format!("an action stops affecting rewards after {}", count(details.window()?, "step")),
            LinearFqe { .. } if horizon == 1 => "each action's reward is linear in the columns".into(),
            LinearFqe { memory } => format!("returns are linear in a summary of the history, and that an action affects later rewards only {}", memory.unwrap_or_default().lasts()),
            Fdvf(FdvfOptions { pooled: Some(false), .. }) => "the observations can tell the hidden states apart".into(),
            Fdvf(_) => "the observations can tell the hidden states apart, and that the system is the same at every step".into(),
            SingleSampling(_) => markov + ". It also counts the randomness of outcomes as Bellman error, so it assumes that there is none",
            Self::Fqe { .. } | MarginalizedIs { .. } | DoubleSampling(_) | Lstd(_) => markov,
        };
        Some(format!("Assumes that {assumed}."))
    }

    /// Whether it estimates the infinite sum, which can't be compared with a sum over the log's own steps.
    pub(crate) fn is_infinite(&self) -> bool {
        matches!(self, DoubleSampling(options) | Lstd(options) | SingleSampling(options) if options.infinite == Some(true))
    }

    /// Whether it is the default estimator, borrows that one's Q, or may rest on an assumption and so be held to it.
    pub(crate) fn needs_default(&self, log: &Log) -> bool {
        match self {
            Is {} | Wis {} | Pdis {} | Wpdis {} | DoublyRobust { abstraction: Some(_), .. } => false,
            DoublyRobust { .. } => log.fitted_values.is_some() || !log.covariates.is_empty(),
            _ => true,
        }
    }

    /// Runs on a log. An error with the code `Unsupported` or `Limit` says what the estimator needs; any other is a bad request.
    pub(crate) fn fit<'r>(&self, input: &'r EvaluationInput<'r>, progress: Progress) -> Result<Fit<'r>> {
        self.needs().into_iter().try_for_each(|need| input.require(need))?;
        let weights = || Weights::whole(input);
        let method: Box<dyn Method + 'r> = match self {
            Pooled {} | LinearFqe { .. } => return Err(needs("the regressions that evaluate fits")),
            Is {} | Wis {} => Box::new(ByEpisode { weights: weights(), weighted: *self == Wis {} }),
            Pdis {} | Wpdis {} => Box::new(ByDecision::new(weights(), *self == Wpdis {})),
            &WindowedIs { window, weighted } => {
                Box::new(ByDecision::windowed(input, window, weighted != Some(false))?)
            }
            DoublyRobust { abstraction, weighted } => Box::new(
                ByDecision::new(weights(), *weighted == Some(true)).doubly_robust(abstraction.as_ref())?,
            ),
            Self::Fqe { abstraction, pooled, backoff } => {
                Box::new(Fqe::on(input, abstraction.as_ref(), *pooled, *backoff)?)
            }
            MarginalizedIs { abstraction } => Box::new(Marginalized::new(input, abstraction.as_ref())?),
            Fdvf(options) => options.method(input)?,
            DoubleSampling(options) => Box::new(Bellman::new(input, Loss::Double, options)?),
            Lstd(options) => Box::new(Bellman::new(input, Loss::Projected, options)?),
            SingleSampling(options) => Box::new(Bellman::new(input, Loss::Single, options)?),
        };
        Fit::new(method, input, progress)
    }

    /// What to try, in order, if a setting that it chose from the log leaves the target's own steps without data.
    pub(super) fn coarser(&self, details: &EstimatorDetails) -> Vec<Self> {
        let shorter = |length: &u32| Some(length * 2 / 3).filter(|&length| length > 0);
        let lengths = std::iter::successors(details.window().map(|length| length as u32), shorter).skip(1);
        let windows = lengths.clone().map(|length| Some(Window { length }));
        let wider = RADII.into_iter().rev().filter(|&radius| Some(radius) > details.epsilon);
        let covers = wider.take(WIDENINGS).map(|radius| Some(Abstraction::cover(radius)));
        match *self {
            Self::Fqe { abstraction: None, pooled, backoff } => {
                windows.map(|abstraction| Self::Fqe { abstraction, pooled, backoff }).collect()
            }
            Self::Fqe { abstraction: Some(Cover { centers: None, epsilon: None }), pooled, backoff } => {
                covers.map(|abstraction| Self::Fqe { abstraction, pooled, backoff }).collect()
            }
            MarginalizedIs { abstraction: None } => windows.map(Self::marginalized_is).collect(),
            Fdvf(ref options @ FdvfOptions { window: None, .. }) => {
                lengths.map(|length| Fdvf(FdvfOptions { window: Some(length), ..*options })).collect()
            }
            _ => Vec::new(),
        }
    }
}
