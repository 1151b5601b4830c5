//! The one way from a log to its answers, for one target or many: plan, fit, estimate, check.

use super::checks::{Judged, Level, LogChecks, Verdict, judge};
use super::estimators::pooled::{Answer, Ladder, Rung, behavior_value};
use super::estimators::{Estimator, EstimatorDetails, Outcome, Rows};
use super::explain::warnings;
use super::inference::{Difference, Guarded};
use super::input::{EvaluationInput, FittedValues, PreparedLog, is_unavailable};
use super::nuisance::{
    CrossFit, Memories, MemoryLevel, StepwiseQ, Summary, Targeting, balance, censoring_weights,
    estimated_behavior, given_q, logged_behavior,
};
use super::plan::{LARGE_LOG, MOST_ROWS_POOLED, Plan};
use super::request::EvaluateRequest;
use super::result::Estimate;
use super::thresholds::SAME_RATIO;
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

/// What has been fitted to a log, for all its targets.
pub struct Fitted<'a> {
    pub prepared: &'a PreparedLog<'a>,
    pub plan: Plan,
    pub summary: &'a Summary,
    pub memories: Memories,
    /// The Q of short episodes; and if propensities are estimated, its two linear twins.
    stepwise: Vec<StepwiseQ<'a>>,
    /// The logging policy's own value.
    pub behavior: Guarded,
    /// The standard errors that an interval spans on each side, in a large sample.
    pub z: f64,
}

/// One target, with each estimator's answer.
pub struct Answers<'a> {
    pub input: EvaluationInput<'a>,
    pub checks: LogChecks,
    /// The default estimator's ladder. Empty if there was no need to pool.
    pub ladder: Vec<Rung>,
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
    settings: &EvaluateRequest,
    lineup: Lineup,
    progress: Progress,
    conclude: impl FnOnce(&Fitted, Vec<Answers>) -> Result<T>,
) -> Result<T> {
    let (log, z) = (settings.shortened(log)?, settings.standard_errors()?);
    let mut prepared = PreparedLog::seeded(&log, model, settings.seed())?;
    let (estimators, plan) =
        ((lineup.estimators)(&prepared), Plan::new(&prepared, settings.estimate_behavior));
    limits::ESTIMATORS.check(estimators.len() as u64)?;
    let runs_default = estimators.iter().any(|one| one.0.needs_default(&log));

    let policies: Vec<&Policy> = lineup.targets.iter().map(|target| target.1).collect();
    let fits_behavior = plan.fits_behavior(&prepared, &policies, runs_default);
    let summary = &match runs_default || fits_behavior || plan.estimates_censoring {
        true => Summary::new(&log, plan.estimates_propensities),
        false => Summary::default(),
    };
    let (regressors, learners) = (&summary.regressors(), Learners::All);
    prepared.estimates_propensities = plan.estimates_propensities;
    prepared.keeps_rows = settings.keep_rows;
    prepared.behavior =
        plan.tabulates_behavior(&policies, &log).then(|| logged_behavior(&prepared)).flatten();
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
        Ok(Answers { input, checks, ladder: Vec::new(), estimates: Vec::new() })
    };
    let mut all = lineup.targets.iter().map(check).collect::<Result<Vec<_>>>()?;

    let answerable =
        || all.iter().map(|one| &one.checks).filter(|one| runs_default && one.allows_an_interval());
    // Where Q only cancels noise, beliefs are worth fitting for a small log of long episodes alone.
    let pools = answerable().any(|checks| plan.pools(&log, checks.level_of_weights()));
    let is_sharpened = !plan.by_step && log.rows() <= LARGE_LOG && answerable().next().is_some();
    let remembers =
        |one: &Listed| matches!(one.0, Estimator::LinearFqe { memory } if memory != Some(MemoryLevel::Row));
    let memories = match pools || is_sharpened || prepared.horizon > 1 && estimators.iter().any(remembers) {
        true => {
            let settings = (plan.paid_at_the_end, settings.hidden_states);
            Memories::new(&prepared, summary, settings, progress.part(0.2, 0.4))?
        }
        false => Memories::default(),
    };
    let regresses = plan.by_step && log.fitted_values.is_none() && answerable().next().is_some();
    let fit = CrossFit { prepared: &prepared, regressors, learners };
    let kinds: &[Learners] = match (regresses, plan.estimates_propensities) {
        (false, _) => &[],
        (true, false) => &[Learners::All],
        (true, true) => &[Learners::All, Learners::Lines, Learners::SharedLines],
    };
    let actions = if plan.by_action { log.actions().len() } else { 1 };
    let stepwise = kinds.iter().enumerate().map(|(index, &learners)| {
        let part = progress.part(0.4, 0.48).share(index, kinds.len());
        StepwiseQ::new(CrossFit { learners, ..fit }, actions, part)
    });
    let fitted = Fitted {
        prepared: &prepared,
        summary,
        memories,
        stepwise: stepwise.collect::<Result<_>>()?,
        behavior: behavior_value(fit, summary, settings.discount, progress.part(0.48, 0.5))?.into(),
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
        let per_decision = LazyCell::new(|| {
            self.named_outcome(&Estimator::Wpdis {}, input, checks, progress.part(split, split))
        });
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

    fn default_answer(
        &self,
        targeting: &Targeting,
        checks: &LogChecks,
        progress: Progress,
    ) -> Result<Answer> {
        let (log, weights, features) =
            (self.prepared.log, checks.level_of_weights(), (self.summary, &self.memories));
        let pools = checks.allows_an_interval() && self.plan.pools(log, weights);
        let part = progress.part(0.0, if pools { 0.3 } else { 1.0 });
        let whole = |values| Answer::whole(targeting, values, part.part(0.9, 1.0));
        let whole = match (&log.fitted_values, &self.stepwise[..]) {
            _ if !checks.allows_an_interval() => return whole(FittedValues::zeros(log.rows())),
            (Some(columns), _) => Some(whole(given_q(columns, targeting))?),
            (None, _) if pools && weights == Level::Unsupported => None,
            (None, [full, linear, shared]) => {
                let [linear, shared] =
                    [linear, shared].map(|q| Answer::stepwise(targeting, q, part.part(0.0, 0.0)));
                Some(
                    Answer::stepwise(targeting, full, part)?
                        .less_remainder([linear?, shared?], &self.behavior.scores),
                )
            }
            (None, [full, ..]) => Some(Answer::stepwise(targeting, full, part)?),
            (None, []) if self.plan.memory.is_empty() => return whole(FittedValues::zeros(log.rows())),
            (None, []) => None,
        };
        if !pools {
            return whole.map_or_else(|| Answer::whole_linear(targeting, features, progress), Ok);
        }
        let ladder = Ladder::new(targeting, features, &self.plan.memory, progress.part(0.3, 1.0))?;
        let support = (weights < Level::Unsupported, checks.diagnostics.effective_events);
        Ok(Answer::pooled(targeting, ladder, whole, support, &self.behavior.scores))
    }

    fn default_outcome(&self, answers: &mut Answers, progress: Progress) -> Result<Outcome> {
        let Answers { input, checks, .. } = answers;
        let targeting = &mut Targeting::new(input, self.plan.by_action);
        if self.plan.by_step && checks.allows_an_interval() {
            balance(targeting, &self.summary.regressors(), progress.part(0.0, 0.0))?;
        }
        let Answer { mut scores, rung, values, rows, details, ladder, unsettled } =
            self.default_answer(targeting, checks, progress)?;
        if is_the_logger(input) {
            scores = self.behavior.scores.clone();
        }
        // A true value lies within the possible returns, so an estimate that noise has taken past them is moved back.
        let [low, high] = checks.possible_returns;
        if scores.interval(self.z).is_some_and(|ends| ends[0] <= high && low <= ends[1]) {
            scores.value = scores.value.clamp(low, high);
        }
        let is_whole = details.kept == Some(1.0);
        let size = if is_whole { rung.episodes.min(checks.effective_size) } else { rung.episodes };
        let outcome = Outcome::of_scores(&Estimator::Pooled {}, input.horizon, scores, size, details);
        let is_regressed =
            (!input.log.covariates.is_empty() || input.horizon == 1) && checks.allows_an_interval();
        input.fitted_values = match &input.log.fitted_values {
            Some(columns) if !is_whole || !checks.allows_an_interval() => Some(given_q(columns, targeting)),
            given => (is_regressed || given.is_some()).then_some(values),
        };
        answers.ladder = ladder;
        outcome.map(|outcome| Outcome { unsettled, rows, ..outcome })
    }

    fn named_outcome(
        &self,
        estimator: &Estimator,
        input: &EvaluationInput,
        checks: &LogChecks,
        progress: Progress,
    ) -> Result<Outcome> {
        let &Estimator::LinearFqe { memory } = estimator else {
            return Outcome::of_moments(estimator, input, checks.clusters, progress);
        };
        estimator.needs().into_iter().try_for_each(|need| input.require(need))?;
        let (targeting, memory) = (&Targeting::new(input, self.plan.by_action), memory.unwrap_or_default());
        let kept = [(!targeting.by_action).then_some(0.0)];
        let Ladder { mut rungs, weights, values, .. } =
            Ladder::on(targeting, (self.summary, &self.memories), (memory, kept), progress)?;
        let details = EstimatorDetails { memory: Some(memory), cells: Some(weights), ..Default::default() };
        let rung = rungs.swap_remove(0);
        let rows = rung.weights.map(|weights| Rows::new(input, Some(weights), Some(values)));
        Ok(Outcome {
            rows,
            ..Outcome::of_scores(estimator, input.horizon, rung.scores, rung.episodes, details)?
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
    (0..input.log.rows()).all(|row| (input.ratio(row) - 1.0).abs() <= SAME_RATIO)
}

fn unavailable(estimator: &Estimator, why: String) -> Estimate {
    let blank = blank(estimator, EstimatorDetails::default());
    Estimate { verdict: Verdict::unsupported(why.clone()), unavailable: Some(why), ..blank }
}

fn blank(estimator: &Estimator, details: EstimatorDetails) -> Estimate {
    let (name, setting) = (estimator.name(&details), estimator.setting(&details));
    Estimate {
        estimator: estimator.clone(),
        label: setting.as_ref().map_or(name.into(), |setting| format!("{name}, {setting}")),
        name: name.into(),
        setting,
        needs: estimator.needs(),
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
