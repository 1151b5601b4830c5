//! Fits a POMDP to a log by expectation–maximisation, so that a log with no model can have beliefs.

use super::pomdp::{Outputs, build};
use super::search::{Effort, FOLD, PATIENCE, first_rows, shuffled};
use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::words::{count, number};
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use serde::Serialize;

/// In multiplications: up to about ten seconds.
const DEFAULT_BUDGET: f64 = 4e9;
/// The work that the search is expected to spend on each row that it looks at.
const WORK_FOR_A_ROW: f64 = 1e5;
/// The chosen model is then refitted on this many times the rows.
const REFITTED_ON: usize = 10;
const MOST_STATES_TRIED: usize = 10;

/// How [`fit_model`] should fit.
#[apply(request!)]
#[derive(Default)]
#[serde(default)]
pub struct FitRequest {
    /// The number of hidden states. The default is chosen on held-out likelihood.
    pub states: Option<u32>,
    /// The discount that the model carries, which plays no part in the fit. The default is 1.
    pub discount: Option<f64>,
    /// The seed of the restarts, and of which episodes are held out.
    pub seed: Option<u32>,
    /// The work allowed, in multiplications. It sets how many episodes of a large log are used. The default is 4 × 10⁹.
    pub budget: Option<f64>,
}

/// How the number of states was chosen.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FitReport {
    /// The hidden states of the model, not counting the one for episodes that have ended.
    pub states: usize,
    /// For 1, 2, … states, the log-likelihood of a held-out row. Empty if the number was given.
    pub held_out: Vec<Quantity>,
}

/// Fits a POMDP to a log. The model's warnings say that it is fitted, and to how much of the log.
///
/// ```
/// use beliefcover::{FitRequest, PresetRequest, Progress, SimulateRequest, fit_model, preset, simulate};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let run = SimulateRequest::new(wear.behavior, 100, 10);
/// let log = simulate(&wear.model, &run, Progress::none())?;
/// assert_eq!(fit_model(&log, &FitRequest::default(), Progress::none())?.states().len(), 2);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn fit_model(log: &Log, request: &FitRequest, progress: Progress) -> Result<Model> {
    fit_and_report(log, request, progress).map(|fitted| fitted.0)
}

/// The same, with the evidence for its number of states.
pub fn fit_and_report(log: &Log, request: &FitRequest, progress: Progress) -> Result<(Model, FitReport)> {
    let discount = in_range("discount", request.discount.unwrap_or(1.0), 0.0, 1.0)?;
    let budget = Budget::requested(request.budget.or(Some(DEFAULT_BUDGET)))?;
    check(log, request.states)?;
    let mut rng = Rng::new(request.seed.unwrap_or(DEFAULT_SEED));
    let episodes = shuffled(log, &mut rng);
    // Work grows as the square of the states, and the allowance for a row suits up to about ten.
    let largeness = request.states.map_or(1.0, |states| (f64::from(states * states) / 100.0).max(1.0));
    let affordable = (budget.left() / WORK_FOR_A_ROW / largeness) as usize;
    let effort = Effort {
        most_states: (1..=MOST_STATES_TRIED).rfind(|&states| check_size(log, states).is_ok()).unwrap_or(1),
        starts: (6, 15),
        rounds: (200, 1e-4),
        rows: [affordable, affordable.saturating_mul(REFITTED_ON)],
    };
    let (outputs, states) =
        (Outputs::new(log, first_rows(&episodes, affordable)), request.states.map(|count| count as usize));
    let fitted = effort.fit((&outputs.measurements, &episodes), states, &mut rng, progress)?;
    let (model, held_out, used) = (&fitted.model, &fitted.held_out, &fitted.training.batch.spans);
    let how = if held_out.is_empty() { "as asked" } else { "a number chosen on held-out likelihood" };
    let part = if used.len() < log.episodes() { number(used.len() as f64) + " of " } else { String::new() };
    let mut warnings = vec![format!(
        "This model is fitted to {part}a log's {}. It has {}, {how}.",
        count(log.episodes(), "episode"),
        count(model.states, "hidden state")
    )];
    if !held_out.is_empty() && held_out.len() < model.states + PATIENCE {
        warnings
            .push("The search ended at a limit, and more states may fit better. Give their number.".into());
    }
    progress.report(1.0)?;
    let report = FitReport { states: model.states, held_out: held_out.clone() };
    Ok((build(&fitted, &outputs, discount, warnings)?, report))
}

fn check(log: &Log, states: Option<u32>) -> Result<()> {
    match states {
        Some(0) => Err(Error::request("states is 0. Give at least 1, or leave it out.")),
        None if log.episodes() < 2 * FOLD => Err(Error::request(format!(
            "The log has too few episodes to hold some out: {}, where {} are needed. Give the number of states.",
            log.episodes(),
            2 * FOLD
        ))),
        _ => check_size(log, states.unwrap_or(1) as usize),
    }
}

fn check_size(log: &Log, states: usize) -> Result<()> {
    limits::FITTED_STATES.check(states as u64)?;
    let row = (log.observations().len() + states) as u64;
    limits::FITTED_CELLS.check(log.actions().len() as u64 * states as u64 * row).map(drop)
}
