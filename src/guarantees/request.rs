//! The public form of the theorems.

use super::analysis::{Analysis, Constant, Guarantee, best_guarantee};
use super::line::LineValues;
use super::setup::{Conventions, Setup, Theorem};
use crate::error::{Error, Result, in_range};
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::{Policy, with_functions};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use serde::Serialize;
use std::borrow::Cow;

/// The certificate is found for covers of up to this many bins.
const MOST_CERTIFIED_BINS: f64 = 256.0;

/// Which theorem [`guarantees`] should evaluate, and for what data.
#[apply(request!)]
pub struct GuaranteesRequest {
    /// The policy that logs data.
    pub behavior: Policy,
    /// The policy to evaluate.
    pub target: Policy,
    /// The number of steps in a logged episode, H.
    pub horizon: u32,
    /// The amount of data, n: logged steps for Theorem 7, and episodes for the others.
    pub samples: f64,
    /// 7 (double sampling, on covers), or 9 or 10 (future-dependent value functions, on windows). The default is 7.
    #[serde(default)]
    pub theorem: Option<u32>,
    /// For Theorem 7, a discount to use in place of the model's. The others take none.
    #[serde(default)]
    pub discount: Option<f64>,
    /// The natural logarithm of the size of the function class. The default is 10.
    #[serde(default)]
    pub log_class: Option<f64>,
    /// The probability δ that a bound fails. The default is 0.05.
    #[serde(default)]
    pub failure: Option<f64>,
    /// The seed of any samples.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The work allowed to each method that is tried, in table entries touched. More of it reaches finer covers.
    #[serde(default)]
    pub budget: Option<f64>,
}

impl GuaranteesRequest {
    /// For Theorem 7, with the model's discount and the default conventions.
    pub fn new(behavior: Policy, target: Policy, horizon: u32, samples: f64) -> Self {
        let (theorem, discount, log_class, failure, seed, budget) = Default::default();
        Self { behavior, target, horizon, samples, theorem, discount, log_class, failure, seed, budget }
    }
}

/// One theorem, evaluated on one model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Guarantees {
    /// The bound for each cover or window that could be computed, finest first.
    pub abstractions: Vec<Guarantee>,
    /// The index there of the least finite bound whose conditions are met, if there is one.
    pub best: Option<usize>,
    /// The bound with no abstraction.
    pub histories: Guarantee,
    /// The range of possible values. A bound above this says nothing.
    pub trivial: Quantity,
    /// What the bounds are made of.
    pub constants: Vec<Constant>,
    /// What could not be computed for this model, and what was assumed.
    pub notes: Vec<String>,
}

/// The paper's bounds on an estimator's error, with every constant, for a model and two policies.
///
/// ```
/// use beliefcover::{GuaranteesRequest, PresetRequest, Progress, guarantees, preset};
///
/// let ring = preset(&PresetRequest::B {})?;
/// let request = GuaranteesRequest::new(ring.behavior, ring.target, 60, 1e5);
/// let found = guarantees(&ring.model, &request, Progress::none())?;
/// let best = &found.abstractions[found.best.unwrap()];
/// assert!(best.bound.to_f64() < found.histories.l2_bound.unwrap().to_f64());
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn guarantees(model: &Model, request: &GuaranteesRequest, progress: Progress) -> Result<Guarantees> {
    with_functions(|| bounded(model, request, progress))
}

fn bounded(model: &Model, request: &GuaranteesRequest, progress: Progress) -> Result<Guarantees> {
    let theorem = match request.theorem.unwrap_or(7) {
        7 => Theorem::Seven,
        9 => Theorem::Nine,
        10 => Theorem::Ten,
        other => {
            let remedy = "Give 7, 9 or 10. Theorem 2's bound is the abstractionError of Theorem 7";
            return Err(Error::request(format!("theorem is {other}. {remedy}.")));
        }
    };
    let samples = in_range("samples", request.samples, 1.0, 1e30)?;
    let model = match (request.discount, theorem) {
        (Some(discount), Theorem::Seven) => Cow::Owned(model.clone().with_discount(discount)),
        (None | Some(1.0), _) => Cow::Borrowed(model),
        _ => return Err(Error::request("Theorems 9 and 10 are for undiscounted sums. Leave discount out.")),
    };
    let usual = Conventions::USUAL;
    let setup = Setup {
        model: &model,
        target: &request.target,
        behavior: &request.behavior,
        theorem,
        horizon: request.horizon as usize,
        conventions: Conventions {
            log_class: request.log_class.unwrap_or(usual.log_class),
            failure: request.failure.unwrap_or(usual.failure),
            ..usual
        },
        seed: request.seed.unwrap_or(DEFAULT_SEED),
        budget: Budget::requested(request.budget)?,
    };
    let analysis = Analysis::new(&setup, progress.part(0.0, 0.9))?;
    let mut abstractions = analysis.guarantees(samples);
    let mut notes = analysis.notes.clone();
    if theorem == Theorem::Seven && !abstractions.is_empty() {
        notes.extend(certify(&setup, &mut abstractions)?.map(str::to_owned));
        notes.push("Realisability (Assumption 4) is assumed at each radius, and is not checked.".into());
    } else if theorem != Theorem::Seven {
        notes.push(
            "The sum is undiscounted. Realisability, completeness and Assumption 9 are not checked.".into(),
        );
    }
    progress.report(1.0)?;
    Ok(Guarantees {
        best: best_guarantee(&abstractions, Guarantee::applies),
        abstractions,
        histories: analysis.guarantee(&analysis.histories, samples),
        trivial: analysis.trivial(),
        constants: analysis.constants,
        notes,
    })
}

/// Adds the certificate to each cover that can have one. Returns a note if none can.
fn certify(setup: &Setup, abstractions: &mut [Guarantee]) -> Result<Option<&'static str>> {
    if setup.model.states().len() == 2 {
        // The certificate has its own grid, so one interval will do here.
        let line = LineValues::new(setup.model, setup.target, setup.model.discount(), 1)?;
        for each in
            abstractions.iter_mut().filter(|each| (1.0..=MOST_CERTIFIED_BINS).contains(&each.epsilon.recip()))
        {
            each.certificate = line.certificate(each.epsilon.recip() as usize)?;
        }
    }
    let note =
        "The certificate is computed only for two states and a target whose formula is smooth in the belief.";
    Ok(abstractions.iter().all(|each| each.certificate.is_none()).then_some(note))
}
