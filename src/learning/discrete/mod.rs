//! Fits a POMDP to a log by expectation–maximisation, so that a log with no model can have beliefs.

mod build;
mod hidden_markov;
mod table;

pub use build::is_fitted;

use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::words::{count, number};
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use hidden_markov::{HiddenMarkov, Outputs};
use serde::{Deserialize, Serialize};

/// In multiplications: up to about ten seconds.
const DEFAULT_BUDGET: f64 = 4e9;
/// The work that the search is expected to spend on each row that it looks at.
const WORK_FOR_A_ROW: f64 = 1e5;
/// The chosen model is then refitted on this many times the rows.
const REFITTED_ON: usize = 10;
const MOST_STATES_TRIED: usize = 10;
/// The search ends after this many sizes in a row bring no gain.
const PATIENCE: usize = 2;
/// The least gain in held-out log-likelihood that earns a further state: a Bayes factor of about 150.
const LEAST_GAIN: f64 = 5.0;
/// One episode in this many is held out.
const FOLD: usize = 5;
/// The most EM steps for each restart, for the best of them, and for the refit.
const RESTARTS: usize = 6;
const RESTART_STEPS: usize = 15;
const FINAL_STEPS: usize = 200;
const REFIT_STEPS: usize = 40;
/// A gain in log-likelihood, for each row, under which EM has converged.
const CONVERGED: f64 = 2e-6;

/// How [`fit_model`] should fit.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FitRequest {
    /// The number of hidden states. The default is chosen on held-out likelihood.
    #[serde(default)]
    pub states: Option<u32>,
    /// The discount that the model carries, which plays no part in the fit. The default is 1.
    #[serde(default)]
    pub discount: Option<f64>,
    /// The seed of the restarts, and of which episodes are held out.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The work allowed, in multiplications. It sets how many episodes of a large log are used. The default is 4 × 10⁹.
    #[serde(default)]
    pub budget: Option<f64>,
}

impl FitRequest {
    /// Fits this number of hidden states.
    pub fn with_states(self, states: u32) -> Self {
        Self { states: Some(states), ..self }
    }

    /// Sets the discount that the model carries.
    pub fn with_discount(self, discount: f64) -> Self {
        Self { discount: Some(discount), ..self }
    }

    /// Sets the seed.
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets the work allowed.
    pub fn with_budget(self, budget: f64) -> Self {
        Self { budget: Some(budget), ..self }
    }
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
    let mut shuffled: Vec<u32> = (0..log.episodes() as u32).collect();
    rng.shuffle(&mut shuffled);
    // Work grows as the square of the states, and the allowance for a row suits up to about ten.
    let largeness = request.states.map_or(1.0, |states| (f64::from(states * states) / 100.0).max(1.0));
    let affordable = (budget.left() / WORK_FOR_A_ROW / largeness) as usize;
    let sample = first_rows(log, &shuffled, affordable);
    let mut search = Search { outputs: Outputs::new(log, sample), rng, budget };
    let (model, held_out) = match request.states {
        Some(states) => {
            (search.best_of_restarts(sample, states as usize, progress.part(0.0, 0.8))?, Vec::new())
        }
        None => search.choose_states(sample, progress.part(0.0, 0.8))?,
    };
    let used = first_rows(log, &shuffled, affordable.saturating_mul(REFITTED_ON));
    let (model, _) = search.run_em(model, used, REFIT_STEPS, progress.part(0.8, 1.0))?;
    let how = if held_out.is_empty() { "as asked" } else { "a number chosen on held-out likelihood" };
    let part = if used.len() < log.episodes() {
        format!("{} of ", number(used.len() as f64))
    } else {
        String::new()
    };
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
    Ok((
        build::build(&model, &search.outputs, discount, warnings)?,
        FitReport { states: model.states, held_out },
    ))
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

/// As many of the episodes as hold about this many rows, and enough to hold some out.
fn first_rows<'e>(log: &Log, episodes: &'e [u32], rows: usize) -> &'e [u32] {
    let mut total = 0;
    let fitting = episodes.iter().take_while(|&&episode| {
        total += log.span(episode as usize).len();
        total <= rows
    });
    &episodes[..fitting.count().max(2 * FOLD).min(episodes.len())]
}

fn rows_of(log: &Log, episodes: &[u32]) -> usize {
    episodes.iter().map(|&episode| log.span(episode as usize).len()).sum()
}

struct Search<'a> {
    outputs: Outputs<'a>,
    rng: Rng,
    budget: Budget,
}

impl Search<'_> {
    /// A further state must raise the held-out likelihood by two standard errors, and by `LEAST_GAIN` in all.
    fn choose_states(
        &mut self,
        episodes: &[u32],
        progress: Progress,
    ) -> Result<(HiddenMarkov, Vec<Quantity>)> {
        let (held_out, training) = episodes.split_at(episodes.len() / FOLD);
        let rows = rows_of(self.outputs.log, held_out) as f64;
        let attempt = |search: &mut Self, states: usize| {
            // The number of sizes is not known in advance, so each takes a share of the progress that is left.
            let [from, to] =
                [states - 1, states].map(|done| 1.0 - libm::pow(0.7, done.saturating_sub(1) as f64));
            let model = search.best_of_restarts(training, states, progress.part(from, to))?;
            let score = |&episode: &u32| model.forward(&search.outputs, episode as usize, &mut Vec::new());
            let scores: Vec<f64> = held_out.iter().map(score).collect();
            Ok::<_, Error>((model, scores))
        };
        let by_row = |scores: &[f64]| Quantity::estimate(scores.iter().sum::<f64>() / rows);
        let (mut best, mut best_scores) = attempt(self, 1)?;
        let mut tried = vec![by_row(&best_scores)];
        for states in 2..=MOST_STATES_TRIED {
            if states > best.states + PATIENCE
                || self.budget.left() == 0.0
                || check_size(self.outputs.log, states).is_err()
            {
                break;
            }
            let (model, scores) = attempt(self, states)?;
            tried.push(by_row(&scores));
            let gains = || scores.iter().zip(&best_scores).map(|(new, old)| new - old);
            let (gain, squares) = (gains().sum::<f64>(), gains().map(|gain| gain * gain).sum::<f64>());
            let error = (squares - gain * gain / scores.len() as f64).max(0.0).sqrt();
            if gain > (2.0 * error).max(LEAST_GAIN) {
                (best, best_scores) = (model, scores);
            }
        }
        Ok((best, tried))
    }

    fn best_of_restarts(
        &mut self,
        episodes: &[u32],
        states: usize,
        progress: Progress,
    ) -> Result<HiddenMarkov> {
        let restart = |search: &mut Self, index: usize| {
            progress.report(0.4 * index as f64 / RESTARTS as f64)?;
            let model = HiddenMarkov::random(&search.outputs, episodes, states, &mut search.rng);
            search.run_em(model, episodes, RESTART_STEPS, Progress::none())
        };
        let mut best = restart(self, 0)?;
        for index in 1..if states > 1 { RESTARTS } else { 1 } {
            let other = restart(self, index)?;
            if other.1 > best.1 {
                best = other;
            }
        }
        Ok(self.run_em(best.0, episodes, FINAL_STEPS, progress.part(0.4, 1.0))?.0)
    }

    /// Runs EM until the log-likelihood converges. Returns the model, and the log-likelihood before its last step.
    fn run_em(
        &mut self,
        mut model: HiddenMarkov,
        episodes: &[u32],
        steps: usize,
        progress: Progress,
    ) -> Result<(HiddenMarkov, f64)> {
        let (rows, mut likelihood) = (rows_of(self.outputs.log, episodes), f64::NEG_INFINITY);
        for step in 0..steps {
            progress.tick(step, steps)?;
            self.budget.spend(model.work(rows));
            let before = likelihood;
            (model, likelihood) = model.em_step(&self.outputs, episodes);
            if likelihood - before < CONVERGED * rows as f64 {
                break;
            }
        }
        Ok((model, likelihood))
    }
}
