//! The public function for the coverage coefficients of Table 1.

use super::comparison::{Comparison, CoverageCoefficients};
use super::tally::RUNS;
use crate::abstraction::{Abstraction, Bins, Centers};
use crate::error::Result;
use crate::limits;
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::{Domain, Policy, with_functions};
use crate::quantity::Basis;
use crate::runtime::{Budget, Progress};
use crate::simulation::Reachable;
use serde::Serialize;
use std::cell::Cell;

/// The arguments of [`coverage`].
#[apply(request!)]
pub struct CoverageRequest {
    /// The policy that logs data.
    pub behavior: Policy,
    /// The policy to evaluate. It is taken as given: lift it yourself to compare its abstract version.
    pub target: Policy,
    /// The number of steps, H.
    pub horizon: u32,
    /// A cover given by its radius is built from the beliefs that the uniform policy reaches within the horizon.
    pub abstraction: Abstraction,
    /// Whether to compute the FDVF ratio too.
    #[serde(default)]
    pub fdvf: bool,
    /// The seed of any samples.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The work allowed to each method that is tried, in table entries touched.
    #[serde(default)]
    pub budget: Option<f64>,
}

impl CoverageRequest {
    /// Without the FDVF ratio, and with the default seed and budget.
    pub fn new(behavior: Policy, target: Policy, horizon: u32, abstraction: Abstraction) -> Self {
        Self { behavior, target, horizon, abstraction, fdvf: false, seed: None, budget: None }
    }
}

/// The coverage coefficients on histories and on an abstraction: the two columns of Table 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// With every history as a state.
    pub history: CoverageCoefficients,
    /// With the abstraction's bins as states.
    pub r#abstract: CoverageCoefficients,
    /// The centres used, if the abstraction is a cover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub centers: Option<Vec<Vec<f64>>>,
    /// For a cover built from a radius: exact if it covers every reachable belief, an estimate if it covers a sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cover_basis: Option<Basis>,
}

/// How well data from one policy covers another, on histories and on an abstraction.
///
/// ```
/// use beliefcover::{Abstraction, CoverageRequest, PresetRequest, Progress, coverage, preset};
///
/// let ring = preset(&PresetRequest::A {})?;
/// let request = CoverageRequest::new(ring.behavior, ring.target, 20, Abstraction::Window { length: 2 });
/// let found = coverage(&ring.model, &request, Progress::none())?;
/// assert_eq!(found.history.linf.to_f64().round(), 7556.0);
/// assert!(found.r#abstract.linf.to_f64() < 2.0);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn coverage(model: &Model, request: &CoverageRequest, progress: Progress) -> Result<Coverage> {
    with_functions(|| compared(model, request, progress))
}

fn compared(model: &Model, request: &CoverageRequest, progress: Progress) -> Result<Coverage> {
    let horizon = limits::horizon(request.horizon)?;
    let (seed, budget) = (request.seed.unwrap_or(DEFAULT_SEED), Budget::requested(request.budget)?);
    let cover_basis = Cell::new(None);
    let net = |epsilon| {
        let reachable = Reachable::by_any_policy(model, horizon, seed, budget.share(0.25))?;
        cover_basis.set(Some(reachable.basis()));
        reachable.net(epsilon)
    };
    let domain = Domain::of(model, &net);
    let mut bins = Bins::new(&request.abstraction, domain.cover_source())
        .map_err(|error| error.within("abstraction"))?;
    bins.check_room(RUNS * horizon).map_err(|error| error.within("abstraction"))?;
    let cover_basis = cover_basis.get();
    if let Some(centers) = bins.centers() {
        limits::ENTRIES
            .check(centers.len() as u64 * model.states().len() as u64)
            .map_err(|error| error.within("centers"))?;
    }
    let target = request.target.compile(domain).map_err(|error| error.within("target"))?;
    let behavior = request.behavior.compile(domain).map_err(|error| error.within("behavior"))?;
    let comparison = Comparison { model, target: &*target, behavior: &*behavior, seed, budget };
    let (mut history, mut binned) = comparison.ratios(&mut bins, &[horizon], progress.part(0.0, 0.95))?[0];
    if request.fdvf {
        [history.fdvf, binned.fdvf] = comparison.fdvf(&bins, horizon).map(Some);
    }
    progress.report(1.0)?;
    Ok(Coverage { history, r#abstract: binned, centers: bins.centers().map(Centers::to_dense), cover_basis })
}
