//! Solves a model approximately: a policy, with bounds on the optimal value.

use super::point_based::{Meter, Solver};
use crate::error::{Error, Result, in_range};
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::{AlphaVector, Policy};
use crate::runtime::{Budget, Progress};
use serde::{Deserialize, Serialize};

/// The bounds have met when their gap is this fraction of their size, or of the span of the rewards.
const PRECISION: f64 = 1e-5;

/// How [`solve`] finds its policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum SolveMethod {
    /// Point-based value iteration, which improves for as long as it is allowed.
    #[default]
    PointBased,
    /// Acts as if the state will be seen after one step. It is quick, but never takes an action just to gain information.
    Qmdp,
}

/// The arguments of [`solve`].
#[apply(request!)]
#[derive(Default)]
pub struct SolveRequest {
    /// The default is point-based value iteration.
    #[serde(default)]
    pub method: SolveMethod,
    /// The time allowed. The result then depends on the machine; give its `work` as `budget` to repeat it.
    #[serde(default)]
    pub seconds: Option<f64>,
    /// The work allowed, in table entries touched.
    #[serde(default)]
    pub budget: Option<f64>,
    /// A discount to use in place of the model's. It must be below 1.
    #[serde(default)]
    pub discount: Option<f64>,
    /// The seed with which beliefs are drawn.
    #[serde(default)]
    pub seed: Option<u32>,
}

/// The result of [`solve`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Solution {
    /// Alpha vectors.
    pub policy: Policy,
    /// The optimal value at the start is at least this.
    pub lower: f64,
    /// The optimal value at the start is at most this.
    pub upper: f64,
    /// Whether the bounds have met, to five digits.
    pub converged: bool,
    /// The number of beliefs at which the bounds were improved.
    pub beliefs: u32,
    /// The work done. As a `budget`, it gives the same result on any machine.
    pub work: f64,
}

/// Plans for the infinite discounted sum, until the bounds meet or the work, time or memory allowed runs out.
///
/// ```
/// use beliefcover::{PresetRequest, Progress, SolveRequest, preset, solve};
///
/// let tiger = preset(&PresetRequest::Tiger {})?.model;
/// let solution = solve(&tiger, &SolveRequest::default(), Progress::none())?;
/// assert!(19.371 < solution.lower && solution.upper < 19.373);
/// # Ok::<(), beliefcover::Error>(())
/// ```
#[cfg(not(target_arch = "wasm32"))]
pub fn solve(model: &Model, request: &SolveRequest, progress: Progress) -> Result<Solution> {
    let start = std::time::Instant::now();
    solve_with_clock(model, request, &|| start.elapsed().as_secs_f64(), progress)
}

/// `elapsed` gives the seconds since the call began. WebAssembly has no clock of its own, so src/wasm passes the host's.
pub fn solve_with_clock(
    model: &Model,
    request: &SolveRequest,
    elapsed: &dyn Fn() -> f64,
    progress: Progress,
) -> Result<Solution> {
    let discount = in_range("discount", request.discount.unwrap_or(model.discount()), 0.0, 1.0)?;
    if discount == 1.0 {
        return Err(Error::request("With a discount of 1 the sum may never end. Give a discount below 1."));
    }
    let seconds = request.seconds.map(|seconds| in_range("seconds", seconds, 0.001, 86_400.0)).transpose()?;
    let budget = match (request.budget, seconds) {
        (None, Some(_)) => f64::INFINITY,
        (budget, _) => Budget::requested(budget)?.left(),
    };
    let meter = Meter::new(budget, seconds.unwrap_or(f64::INFINITY), elapsed, progress);
    let mut improving = request.method == SolveMethod::PointBased;
    let mut solver = Solver::new(model, discount, request.seed.unwrap_or(DEFAULT_SEED), improving, meter);
    let (least, most) = model.reward_range();
    let (lower, upper, converged) = loop {
        let (lower, upper) = solver.bounds();
        let converged = upper - lower <= PRECISION * lower.abs().max((most - least) / 100.0);
        if converged || !improving {
            break (lower, upper, converged);
        }
        improving = solver.step(upper - lower);
    };
    if let Some(cancelled) = solver.meter.cancelled.take() {
        return Err(cancelled);
    }
    // A run that converged reports one unit more, so that a repeat with this budget is not stopped at its last step.
    let (work, beliefs) = (solver.meter.work + f64::from(!solver.meter.stopped), solver.points() as u32);
    let vectors = match request.method {
        SolveMethod::PointBased => solver.into_vectors(),
        SolveMethod::Qmdp => AlphaVector::by_action(model, solver.action_values()),
    };
    progress.report(1.0)?;
    Ok(Solution { policy: Policy::alpha_vectors(vectors), lower, upper, converged, beliefs, work })
}
