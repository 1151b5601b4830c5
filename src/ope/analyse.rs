//! The one way from a log to its answers, for one target or many: plan, fit, estimate, check.

use super::checks::{Judged, Level, LogChecks, Verdict, judge};
use super::estimators::definition::Definition;
use super::estimators::list::Estimator;
use super::estimators::method::EstimatorDetails;
use super::estimators::outcome::Outcome;
use super::estimators::pooled::{Choice, Ladder, LinearFqe, PooledWeights, Rung, sweep};
use super::estimators::rows::Rows;
use super::explain::warnings;
use super::inference::difference::Difference;
use super::inference::scores::Guarded;
use super::input::evaluation_input::EvaluationInput;
use super::input::fitted_values::FittedValues;
use super::input::prepared_log::PreparedLog;
use super::nuisance::censoring::censoring_weights;
use super::nuisance::cross_fit::CrossFit;
use super::nuisance::linear_q::LinearQ;
use super::nuisance::memory::{Memories, MemoryLevel};
use super::nuisance::propensities::{estimated_behavior, logged_behavior};
use super::nuisance::stepwise_q::{Predictions, given_q, stepwise_q};
use super::nuisance::summary::Summary;
use super::nuisance::targeting::Targeting;
use super::plan::{MOST_ROWS_POOLED, Plan};
use super::request::Settings;
use super::result::Estimate;
use crate::error::{Error, ErrorCode, Result};
use crate::learning::regression::Learners;
use crate::limits;
use crate::log::Log;
use crate::model::Model;
use crate::numeric::words::{count, quoted};
use crate::policy::Policy;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use std::cell::LazyCell;

/// A ratio this near 1 is the logger's own probability, rounded to three decimals.
const ROUNDING: f64 = 2e-3;

/// What has been fitted to a log, for all its targets.
pub struct Fitted<'a> {
    pub prepared: &'a PreparedLog<'a>,
    pub plan: Plan,
    pub summary: &'a Summary,
    pub memories: Memories,
    last_step: Option<Predictions>,
    /// The logging policy's own value.
    pub behavior: Guarded,
    /// The standard errors that an interval spans on each side, in a large sample.
    pub z: f64,
}

/// One target, with each estimator's answer.
pub struct Answers<'a> {
    pub input: EvaluationInput<'a>,
    pub checks: LogChecks,
    /// The default estimator's ladder, and the rung that it took.
    pub ladder: Option<(Vec<Rung>, usize)>,
    /// Each with its scores, if it has an interval.
    pub estimates: Vec<(Estimate, Option<Guarded>)>,
}

/// What to run. A target's name, if it has one, begins its errors.
pub struct Lineup<'q> {
    pub targets: Vec<(Option<&'q str>, &'q Policy)>,
    pub estimators: &'q dyn Fn(&PreparedLog) -> Vec<Listed>,
}

/// An estimator, with any reason not to run it.
type Listed = (Estimator, Option<String>);

/// The answers borrow from what was fitted, so they are handed to `conclude` and not returned.
pub fn analyse<T>(
    (log, model): (&Log, Option<&Model>),
    settings: &Settings,
    lineup: Lineup,
    progress: Progress,
    conclude: impl FnOnce(&Fitted, Vec<Answers>) -> Result<T>,
) -> Result<T> {
    let (log, z) = (settings.shortened(log)?, settings.standard_errors()?);
    let mut prepared = PreparedLog::seeded(&log, model, settings.seed)?;
    let (estimators, plan) =
        ((lineup.estimators)(&prepared), Plan::new(&prepared, settings.estimate_behavior));
    limits::ESTIMATORS.check(estimators.len() as u64)?;
    let named: Vec<Estimator> = estimators.iter().map(|one| one.0.clone()).collect();
    let runs_default = named.iter().any(|estimator| estimator.needs_default(&log));

    let policies: Vec<&Policy> = lineup.targets.iter().map(|target| target.1).collect();
    let fits_behavior = plan.fits_behavior(&prepared, &policies, runs_default);
    let summary = &match runs_default || fits_behavior || plan.estimates_censoring {
        true => Summary::new(&log, plan.estimates_propensities),
        false => Summary::default(),
    };
    let (regressors, learners) = (&summary.regressors(), Learners::All);
    prepared.estimates_propensities = plan.estimates_propensities;
    prepared.keeps_rows = settings.keep_rows;
    prepared.behavior = logged_behavior(&prepared).filter(|_| !plan.estimates_propensities);
    if prepared.behavior.is_none() && fits_behavior {
        let fit = CrossFit { prepared: &prepared, regressors, learners };
        prepared.behavior = Some(estimated_behavior(fit, progress.part(0.0, 0.15))?);
    }
    if plan.estimates_censoring {
        let fit = CrossFit { prepared: &prepared, regressors, learners };
        prepared.censoring = Some(censoring_weights(fit, progress.part(0.15, 0.2))?);
    }

    let check = |&(name, policy): &(Option<&str>, &Policy)| {
        let within = |error: Error| name.iter().fold(error, |error, name| error.within(&quoted(name)));
        progress.report(0.2)?;
        let input = EvaluationInput::new(&prepared, policy, settings.discount).map_err(within)?;
        let checks = LogChecks::new(&input, summary.pooled.as_ref()).map_err(within)?;
        Ok(Answers { input, checks, ladder: None, estimates: Vec::new() })
    };
    let mut all = lineup.targets.iter().map(check).collect::<Result<Vec<_>>>()?;

    // Short episodes have their weights pooled only where whole histories leave no interval.
    let answerable =
        || all.iter().map(|one| &one.checks).filter(|one| runs_default && one.allows_an_interval());
    let pools = answerable().any(|checks| !plan.by_step || checks.level_of_weights() == Level::Unsupported);
    let regresses = plan.by_step && log.fitted_values.is_none() && answerable().next().is_some();
    let (fit, memory) =
        (CrossFit { prepared: &prepared, regressors, learners }, plan.most_memory(&prepared, &named, pools));
    let actions = if plan.by_action { log.actions().len() } else { 1 };
    let fitted = Fitted {
        prepared: &prepared,
        summary,
        memories: Memories::new(
            &prepared,
            summary,
            (memory, settings.hidden_states),
            progress.part(0.2, 0.5),
        )?,
        last_step: regresses
            .then(|| Predictions::of_last_step(fit, actions, progress.part(0.2, 0.5)))
            .transpose()?,
        behavior: behavior_value(fit, summary, &plan, settings.discount)?,
        plan,
        z,
    };
    let count = all.len();
    for (index, answers) in all.iter_mut().enumerate() {
        fitted.answer(answers, &estimators, runs_default, progress.part(0.5, 0.95).share(index, count))?;
    }
    let result = conclude(&fitted, all)?;
    progress.report(1.0).map(|()| result)
}

/// The mean return. Where episodes are lost, it is doubly robust in the chance of that.
fn behavior_value(fit: CrossFit, summary: &Summary, plan: &Plan, discount: f64) -> Result<Guarded> {
    let (logger, none) = (&Targeting::of_logger(fit.prepared, discount), Progress::none());
    let memories = Memories::default();
    let q = (plan.estimates_censoring && !plan.by_step)
        .then(|| LinearQ::fit(logger, memories.design(summary, MemoryLevel::Short), none).ok())
        .flatten();
    let values = match &q {
        Some(q) => q.values(),
        None if plan.estimates_censoring && plan.by_step => {
            stepwise_q(fit, logger, &Predictions::of_last_step(fit, 1, none)?, none)?
        }
        None => FittedValues::zeros(fit.prepared.log.rows()),
    };
    let [rung] = sweep(logger, (&values, q.as_ref()), [Some(1.0)], none)?;
    Ok(rung.scores.into())
}

fn is_unavailable(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit)
}

impl Fitted<'_> {
    pub fn warnings(&self) -> Vec<String> {
        let is_too_large = self.plan.memory.is_empty() && self.prepared.horizon > 1;
        let unpooled = is_too_large.then(|| {
            format!(
                "Weights are pooled on at most {}. To pool them, split the log and take a part.",
                count(MOST_ROWS_POOLED, "row")
            )
        });
        warnings::of_log(self.prepared, self.summary).into_iter().chain(unpooled).collect()
    }

    fn answer(
        &self,
        answers: &mut Answers,
        estimators: &[Listed],
        runs_default: bool,
        progress: Progress,
    ) -> Result<()> {
        let split = if !runs_default { 0.0 } else { 1.0 - 0.5 * f64::from(estimators.len() > 1) };
        let default = match runs_default.then(|| self.default_outcome(answers, progress.part(0.0, split))) {
            Some(Err(error)) if !is_unavailable(&error) => return Err(error),
            outcome => {
                outcome.map(|outcome| outcome.map(|one| judge(&answers.input, &answers.checks, one, None)))
            }
        };
        let Answers { input, checks, estimates, .. } = answers;
        let per_decision =
            LazyCell::new(|| self.named_outcome(&Estimator::Wpdis {}, input, checks, Progress::none()));
        for (index, (estimator, skipped)) in estimators.iter().enumerate() {
            let part = progress.part(split, 1.0).share(index, estimators.len());
            part.report(0.0)?;
            let judged = match (estimator, skipped, &default) {
                (_, Some(why), _) => Err(Error::new(ErrorCode::Unsupported, why.clone())),
                (Estimator::Pooled {}, _, Some(default)) => default.clone(),
                (Estimator::Wpdis {}, ..) => {
                    per_decision.clone().map(|outcome| judge(input, checks, outcome, None))
                }
                _ => self.named_outcome(estimator, input, checks, part).map(|outcome| {
                    judge(input, checks, outcome, default.as_ref().map(|default| default.as_ref().ok()))
                }),
            };
            let judged = judged.map(|judged| match estimator {
                Estimator::Is {} | Estimator::Wis {} if input.horizon > 1 && judged.scores.is_some() => {
                    judged.held_to(per_decision.as_ref().ok().and_then(|outcome| outcome.scores.as_ref()))
                }
                _ => judged,
            });
            estimates.push(match judged {
                Ok(judged) => (self.estimate(estimator, input, &judged), judged.scores),
                Err(error) if is_unavailable(&error) => (unavailable(estimator, error.message), None),
                Err(error) => return Err(error.within(&format!("estimators[{index}]"))),
            });
        }
        Ok(())
    }

    /// Whole histories are weighted wherever a cross-fitted Q is at hand and the weights allow an interval, or where they
    /// are ample. Otherwise the weights are pooled.
    fn default_outcome(&self, answers: &mut Answers, progress: Progress) -> Result<Outcome> {
        let Answers { input, checks, ladder, .. } = answers;
        let (targeting, weights) = (&Targeting::new(input, self.plan.by_action)?, checks.level_of_weights());
        let mut details = EstimatorDetails { kept: Some(1.0), ..EstimatorDetails::default() };
        let values = match (&input.log.fitted_values, &self.last_step) {
            _ if !checks.allows_an_interval() => Some(FittedValues::zeros(input.log.rows())),
            _ if weights == Level::Unsupported && !self.plan.memory.is_empty() => None,
            (Some(columns), _) => Some(given_q(columns, targeting)),
            (None, Some(last_step)) => {
                let fit = CrossFit {
                    prepared: self.prepared,
                    regressors: &self.summary.regressors(),
                    learners: Learners::All,
                };
                Some(stepwise_q(fit, targeting, last_step, progress.part(0.0, 0.9))?)
            }
            (None, None) => self.plan.memory.is_empty().then(|| FittedValues::zeros(input.log.rows())),
        };
        let (values, choice) = match values {
            Some(values) => {
                let rungs = sweep(targeting, (&values, None), [Some(1.0)], progress.part(0.9, 1.0))?;
                (values, Choice::of_last(rungs.into()))
            }
            None => {
                let features = (self.summary, &self.memories);
                let (fitted, choice) = Ladder::climb(
                    targeting,
                    features,
                    &self.plan.memory,
                    weights == Level::Supported,
                    progress,
                )?;
                (details.memory, details.cells) = (Some(fitted.memory), Some(fitted.weights));
                *ladder = Some((choice.rungs.clone(), choice.index));
                (fitted.values, choice)
            }
        };
        let (rung, mut scores) = (&choice.rungs[choice.index], choice.scores);
        (details.kept, details.coverage) =
            (rung.kept, Some(rung.coverage).filter(|coverage| coverage.is_finite()));
        if is_the_logger(input) {
            scores = self.behavior.clone();
        }
        // A true value lies within the possible returns, so an estimate that noise has taken past them is moved back.
        let [low, high] = checks.possible_returns;
        if scores.interval(self.z).is_some_and(|ends| ends[0] <= high && low <= ends[1]) {
            scores.scores.value = scores.scores.value.clamp(low, high);
        }
        let histories = if rung.kept == Some(1.0) { checks.effective_size } else { f64::INFINITY };
        let outcome =
            Outcome::of_scores(&PooledWeights, input, scores, rung.episodes.min(histories), details);
        let rows = rung.weights.clone().map(|weights| Rows::new(input, Some(weights), Some(values.clone())));
        let is_regressed =
            (!input.log.covariates.is_empty() || input.horizon == 1) && checks.allows_an_interval();
        let given = input.log.fitted_values.as_ref().map(|columns| given_q(columns, targeting));
        input.fitted_values = given.or(is_regressed.then_some(values));
        outcome.map(|outcome| Outcome { unsettled: choice.unsettled, rows, ..outcome })
    }

    fn named_outcome(
        &self,
        estimator: &Estimator,
        input: &EvaluationInput,
        checks: &LogChecks,
        progress: Progress,
    ) -> Result<Outcome> {
        let &Estimator::LinearFqe { memory } = estimator else {
            return Outcome::of_moments(&*estimator.definition(), input, checks.clusters, progress);
        };
        let definition = LinearFqe(memory);
        definition.needs().into_iter().try_for_each(|need| input.require(need))?;
        let (targeting, memory) = (&Targeting::new(input, self.plan.by_action)?, memory.unwrap_or_default());
        let Ladder { mut rungs, weights, values, .. } =
            Ladder::fit(targeting, (self.summary, &self.memories), memory, progress)?;
        let details = EstimatorDetails { memory: Some(memory), cells: Some(weights), ..Default::default() };
        let rung = rungs.swap_remove(0);
        let rows = rung.weights.map(|weights| Rows::new(input, Some(weights), Some(values)));
        Ok(Outcome {
            rows,
            ..Outcome::of_scores(&definition, input, rung.scores.into(), rung.episodes, details)?
        })
    }

    fn estimate(&self, estimator: &Estimator, input: &EvaluationInput, judged: &Judged) -> Estimate {
        let (outcome, interval) = (&judged.outcome, judged.interval(self.z));
        let value = match &judged.scores {
            Some(guarded) => Some(outcome.value.with_standard_error(guarded.scores.standard_error())),
            None => (*estimator != Estimator::Pooled {}).then_some(outcome.value),
        };
        let gap = value.map(Quantity::to_f64).map(|value| value - self.behavior.scores.value);
        let difference =
            gap.filter(|gap| gap.is_finite() && outcome.is_finite).map(|gap| match &judged.scores {
                _ if is_the_logger(input) => Difference::none(interval.is_some()),
                Some(scores) => Difference::between(scores, &self.behavior, self.z),
                None => Difference::without_interval(gap),
            });
        Estimate {
            value,
            interval,
            noise: judged.noise(self.z).filter(|_| value.is_some()),
            difference,
            verdict: Verdict::of(&judged.checks),
            checks: judged.checks.clone(),
            assumption: outcome.assumption.clone(),
            rows: outcome.rows.clone(),
            ..blank(estimator, outcome.details.clone())
        }
    }
}

/// Whether the target gives every logged action the logging policy's own probability.
fn is_the_logger(input: &EvaluationInput) -> bool {
    input
        .ratios()
        .is_ok_and(|ratios| (0..input.log.rows()).all(|row| (ratios.at(row) - 1.0).abs() <= ROUNDING))
}

fn unavailable(estimator: &Estimator, why: String) -> Estimate {
    let blank = blank(estimator, EstimatorDetails::default());
    Estimate { verdict: Verdict::unsupported(why.clone()), unavailable: Some(why), ..blank }
}

fn blank(estimator: &Estimator, details: EstimatorDetails) -> Estimate {
    let definition = estimator.definition();
    let (name, setting) = (definition.name(&details), definition.setting(&details));
    Estimate {
        estimator: estimator.clone(),
        label: setting.as_ref().map_or(name.into(), |setting| format!("{name}, {setting}")),
        name: name.into(),
        setting,
        needs: definition.needs(),
        value: None,
        interval: None,
        noise: None,
        difference: None,
        verdict: Verdict::of(&[]),
        checks: Vec::new(),
        assumption: None,
        unavailable: None,
        rows: None,
        details,
    }
}
