//! Runs each estimator, and gives it a standing of its own.

use super::assumptions::{assumption_of, label};
use super::checks::{LEAST_SIZE, SIZE_FOR_INTERVAL};
use super::diagnostics::by_step;
use super::examination::Examination;
use super::words::{count, number, percent};
use super::{Check, Level, Verdict};
use crate::abstraction::Abstraction;
use crate::error::{ErrorCode, Result};
use crate::estimators::bootstrap::{Bootstrap, Draws};
use crate::estimators::replay::Replay;
use crate::estimators::weights::Weights;
use crate::estimators::{Estimate, Estimator, EstimatorDetails, FdvfOptions};
use crate::quantity::Quantity;
use crate::work::Progress;

/// Shares of guessed steps, and of rows alone in their cell: over the first there is no interval, over the second no support.
const GUESSED: [f64; 2] = [0.02, 0.2];
const ALONE: [f64; 2] = [0.05, 0.3];

/// An estimate, with the resamples behind any interval.
pub struct Answer {
    pub estimate: Estimate,
    pub(super) draws: Option<Draws>,
    /// How many independent episodes it is worth.
    pub(super) size: f64,
}

/// An estimator, judged on its data alone.
#[derive(Clone)]
struct Run {
    value: Quantity,
    details: EstimatorDetails,
    assumption: Option<String>,
    checks: Vec<Check>,
    draws: Option<Draws>,
    size: f64,
}

pub struct Judge<'r> {
    replay: &'r Replay<'r>,
    examination: &'r Examination,
    pub bootstrap: Bootstrap,
    /// Estimators are compared with each other, so runs are kept.
    runs: Vec<(Estimator, Run)>,
}

impl<'r> Judge<'r> {
    pub fn new(replay: &'r Replay<'r>, examination: &'r Examination, seed: u32) -> Self {
        Self { replay, examination, bootstrap: Bootstrap::new(replay.log, seed), runs: Vec::new() }
    }

    pub fn answer(&mut self, estimator: &Estimator, progress: Progress) -> Result<Answer> {
        let mut estimate = Estimate {
            estimator: estimator.clone(),
            label: label(estimator, &EstimatorDetails::default()),
            value: None,
            interval: None,
            noise: None,
            verdict: Verdict { level: Level::Unsupported, reasons: Vec::new() },
            assumption: None,
            unavailable: None,
            details: EstimatorDetails::default(),
        };
        let mut run = match self.run(estimator, progress.part(0.0, 0.5)) {
            Ok(run) => run,
            Err(error) if matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit) => {
                estimate.verdict.reasons.push(error.message.clone());
                estimate.unavailable = Some(error.message);
                return Ok(Answer { estimate, draws: None, size: 0.0 });
            }
            Err(error) => return Err(error),
        };
        estimate.noise = run.draws.as_ref().and_then(|draws| draws.interval(run.size));
        if run.draws.is_some() && estimate.noise.is_none() {
            let text = "Resampling it would take too long, or fails too often, so there is no interval.";
            run.checks.push(Check::new("Resampling", Level::Weak, text.into()));
        }
        if let (Some(_), Some(draws)) = (&run.assumption, &run.draws) {
            let doubt = self.disagreement(draws, progress.part(0.5, 0.6));
            run.checks.extend(doubt.or_else(|| self.unsettled(estimator, &run, progress.part(0.6, 1.0))));
        }
        if let Some(assumption) = run.assumption.take() {
            let text = format!("It rests on an assumption that the log can't confirm. {assumption}");
            run.checks.push(Check::new("Assumption", Level::Weak, text));
            estimate.assumption = Some(assumption);
        }
        estimate.interval = estimate.noise.filter(|_| !run.checks.iter().any(|check| check.withholds));
        let error = estimate.interval.and(run.draws.as_ref()).and_then(Draws::standard_error);
        estimate.value = Some(error.map_or(run.value, |error| run.value.with_standard_error(error)));
        estimate.verdict = Verdict::of(&run.checks);
        estimate.label = label(estimator, &run.details);
        estimate.details = run.details;
        Ok(Answer { estimate, draws: run.draws, size: run.size })
    }

    fn run(&mut self, estimator: &Estimator, progress: Progress) -> Result<Run> {
        if let Some((_, run)) = self.runs.iter().find(|run| run.0 == *estimator) {
            return Ok(run.clone());
        }
        let fit = estimator.fit(self.replay, progress.part(0.0, 0.3))?;
        let assumption = assumption_of(estimator, &fit.details, self.replay);
        let Examination { checks, of_whole_episodes, diagnostics, .. } = self.examination;
        let size = diagnostics.effective_sample_size.unwrap_or(0.0).max(SIZE_FOR_INTERVAL);
        let (checks, size) = match estimator {
            Estimator::Is {} | Estimator::Wis {} => (of_whole_episodes.clone(), size),
            _ if assumption.is_none() => (checks.clone(), size),
            _ => self.data_checks(estimator, &fit.details)?,
        };
        let trusted = !checks.iter().any(|check| check.withholds);
        let draws = trusted.then(|| self.bootstrap.of_fit(&fit, progress.part(0.3, 1.0)));
        let run = Run { value: fit.value, details: fit.details, assumption, checks, draws, size };
        self.runs.push((estimator.clone(), run.clone()));
        Ok(run)
    }

    /// Whether the log has enough data for an estimator, if its assumption holds; and how many episodes that is worth.
    fn data_checks(&self, estimator: &Estimator, details: &EstimatorDetails) -> Result<(Vec<Check>, f64)> {
        let (episodes, rows) = (self.replay.log.episodes() as f64, self.replay.log.rows() as f64);
        let mut checks = self.examination.of_any_estimator.clone();
        if let Estimator::TruncatedIs { .. } | Estimator::MarginalizedIs { .. } | Estimator::Fdvf(_) =
            estimator
        {
            checks.extend(self.examination.of_ratios.iter().cloned());
        }
        // Steps are weighted apart by the first two, and pooled by the others.
        let data = match (estimator, &details.abstraction) {
            (Estimator::TruncatedIs { .. }, &Some(Abstraction::Window { length })) => {
                let steps = by_step(&Weights::new(self.replay.ratios()?, Some(length as usize)));
                steps.len() as f64 / steps.iter().map(|step| 1.0 / step.effective_sample_size).sum::<f64>()
            }
            (Estimator::MarginalizedIs { .. }, _) => {
                details.coverage.map_or(0.0, |coverage| episodes / coverage)
            }
            _ => rows / details.coverage.unwrap_or(1.0),
        };
        let size = data.min(episodes);
        if size < SIZE_FOR_INTERVAL {
            let text =
                format!("Its data is worth {} independent episodes, too few for an interval.", number(size));
            checks.push(Check::new("Data", Level::of(true, size < LEAST_SIZE), text).withholding(true));
        }
        for (share, [some, much], what) in [
            (
                details.unvisited_mass,
                GUESSED,
                "of the target's steps follow a case with no data, and are guessed",
            ),
            (details.singleton_share, ALONE, "of the rows are the only example of their case"),
        ] {
            if let Some(share) = share.filter(|&share| share > some) {
                let text = format!("The data is spread thin: {} {what}.", percent(share));
                checks.push(Check::new("Data", Level::of(true, share > much), text).withholding(true));
            }
        }
        if details.clipped {
            let text =
                "Its solution lay outside the returns that the rewards allow, and was moved to their edge.";
            checks.push(Check::new("Solution", Level::Unsupported, text.into()));
        }
        if let Estimator::SingleSampling(_) = estimator {
            let text = "It counts chance as error, so it stays biased however much data there is.";
            checks.push(Check::new("Bias", Level::Unsupported, text.into()));
        }
        if details.epsilon.is_some() || matches!(details.abstraction, Some(Abstraction::Cover { .. })) {
            let impossible = self.replay.impossible_rows();
            if impossible > 0 {
                let text =
                    format!("The model rules out what was seen in {} of the log.", count(impossible, "row"));
                let level = Level::of(true, impossible as f64 > 0.01 * rows);
                checks.push(Check::new("Model", level, text).withholding(true));
            }
        }
        Ok((checks, size))
    }

    /// Where importance sampling is supported, it can refute an assumption.
    fn disagreement(&mut self, draws: &Draws, progress: Progress) -> Option<Check> {
        if self.examination.level() != Level::Supported || self.examination.cut_short > 0 {
            return None;
        }
        let gap = draws.minus(&self.run(&Estimator::Wpdis {}, progress).ok()?.draws?);
        gap.is_clearly_not_zero(draws.estimate).then(|| {
            let text = format!(
                "It lies {} from importance sampling, which this log supports. That is more than chance, so there is no interval.",
                number(gap.estimate.abs())
            );
            Check::new("Agreement", Level::Weak, text).withholding(true)
        })
    }

    /// If a window is long enough, a longer one moves the estimate only by chance.
    fn unsettled(&mut self, estimator: &Estimator, run: &Run, progress: Progress) -> Option<Check> {
        let Some(Abstraction::Window { length }) = run.details.abstraction else { return None };
        if length as usize >= self.replay.horizon {
            return None;
        }
        let longer = self.run(&with_window(estimator, length + 1)?, progress).ok()?.draws?;
        let gap = longer.minus(run.draws.as_ref()?);
        gap.is_clearly_not_zero(longer.estimate).then(|| {
            let text = format!(
                "A window of {} moves it by {}, which is more than chance. This window is too short, so there is no interval.",
                length + 1,
                number(gap.estimate)
            );
            Check::new("Longer window", Level::Weak, text).withholding(true)
        })
    }
}

fn with_window(estimator: &Estimator, length: u32) -> Option<Estimator> {
    let mut other = estimator.clone();
    match &mut other {
        Estimator::Fqe { abstraction, .. } | Estimator::MarginalizedIs { abstraction } => {
            *abstraction = Some(Abstraction::Window { length });
        }
        Estimator::TruncatedIs { window, .. } | Estimator::Fdvf(FdvfOptions { window, .. }) => {
            *window = Some(length)
        }
        _ => return None,
    }
    Some(other)
}
