//! Runs each estimator, and gives it a standing of its own.

use super::assumptions::assumption_of;
use super::checks::{LEAST_SIZE, SIZE_FOR_INTERVAL};
use super::diagnostics::by_step;
use super::overlap::Overlap;
use super::residuals::{Predictor, markov_test};
use super::{Check, Level, Verdict};
use crate::abstraction::Abstraction;
use crate::error::{ErrorCode, Result};
use crate::numeric::words::{count, number, percent};
use crate::ope::inference::bootstrap::{Bootstrap, Replicates};
use crate::ope::input::abstract_states::{AbstractStates, RADII};
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::weights::Weights;
use crate::ope::{Estimate, Estimator, EstimatorDetails, Fit};
use crate::quantity::Quantity;
use crate::runtime::Progress;

/// Shares of guessed steps, and of rows alone in their cell: over the first there is no interval, over the second no support.
const GUESSED: [f64; 2] = [0.05, 0.25];
const ALONE: [f64; 2] = [0.05, 0.3];
const WIDENINGS: usize = 3;
/// With fewer rows in a cell, FDVF is pulled so far towards FQE that it shares FQE's assumption.
const FREE_OF_SHRINKAGE: usize = 500;

/// An estimate, with the resamples behind any interval.
pub struct Answer {
    pub estimate: Estimate,
    pub(super) replicates: Option<Replicates>,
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
    replicates: Option<Replicates>,
    size: f64,
}

pub struct Runner<'r> {
    input: &'r EvaluationInput<'r>,
    overlap: &'r Overlap,
    pub bootstrap: Bootstrap,
    /// Weighted per-decision IS, with which the others are compared.
    reference: Option<Run>,
}

impl<'r> Runner<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, overlap: &'r Overlap, seed: u32) -> Self {
        Self { input, overlap, bootstrap: Bootstrap::new(input.log, seed), reference: None }
    }

    pub fn answer(&mut self, estimator: &Estimator, progress: Progress) -> Result<Answer> {
        let mut estimate = Estimate {
            estimator: estimator.clone(),
            label: estimator.label(&EstimatorDetails::default()),
            value: None,
            interval: None,
            noise: None,
            verdict: Verdict { level: Level::Unsupported, reasons: Vec::new() },
            assumption: None,
            unavailable: None,
            details: EstimatorDetails::default(),
        };
        let mut run = match self.run(estimator, progress) {
            Ok(run) => run,
            Err(error) if matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit) => {
                estimate.verdict.reasons.push(error.message.clone());
                estimate.unavailable = Some(error.message);
                return Ok(Answer { estimate, replicates: None, size: 0.0 });
            }
            Err(error) => return Err(error),
        };
        estimate.noise = run.replicates.as_ref().and_then(|replicates| replicates.interval(run.size));
        if run.replicates.is_some() && estimate.noise.is_none() {
            let text = "Resampling it would take too long, or fails too often, so there is no interval.";
            run.checks.push(Check::new("Resampling", Level::Weak, text.into()));
        }
        if let Some(replicates) = &run.replicates {
            let specification_test =
                run.assumption.as_ref().and_then(|_| self.specification_test(estimator, &run.details));
            let compared = (run.assumption.is_some() && !estimator.is_infinite())
                || matches!(estimator, Estimator::Is {} | Estimator::Wis {});
            run.checks
                .extend(specification_test.or_else(|| compared.then(|| self.disagreement(replicates))?));
        }
        if let Some(assumption) = run.assumption.take() {
            let text = format!("It rests on an assumption that the log can't confirm. {assumption}");
            run.checks.push(Check::new("Assumption", Level::Weak, text));
            estimate.assumption = Some(assumption);
        }
        estimate.interval = estimate.noise.filter(|_| !run.checks.iter().any(|check| check.withholds));
        let error = estimate.interval.and(run.replicates.as_ref()).and_then(Replicates::standard_error);
        estimate.value = Some(error.map_or(run.value, |error| run.value.with_standard_error(error)));
        estimate.verdict = Verdict::of(&run.checks);
        estimate.label = estimator.label(&run.details);
        estimate.details = run.details;
        Ok(Answer { estimate, replicates: run.replicates, size: run.size })
    }

    fn run(&mut self, estimator: &Estimator, progress: Progress) -> Result<Run> {
        let is_reference = matches!(estimator, Estimator::Wpdis {});
        if let Some(run) = self.reference.as_ref().filter(|_| is_reference) {
            return Ok(run.clone());
        }
        let fit = self.fit(estimator, progress.part(0.0, 0.3))?;
        let assumption = assumption_of(estimator, &fit.details, self.input);
        let Overlap { checks, of_whole_episodes, diagnostics, .. } = self.overlap;
        let size = diagnostics.effective_sample_size.unwrap_or(0.0).max(SIZE_FOR_INTERVAL);
        let (checks, size) = match estimator {
            Estimator::Is {} | Estimator::Wis {} => (of_whole_episodes.clone(), size),
            _ if assumption.is_none() => (checks.clone(), size),
            _ => self.data_checks(estimator, &fit.details)?,
        };
        let trusted = !checks.iter().any(|check| check.withholds);
        let replicates = trusted.then(|| self.bootstrap.of_fit(&fit, progress.part(0.3, 1.0))).transpose()?;
        let run = Run { value: fit.value, details: fit.details, assumption, checks, replicates, size };
        if is_reference {
            self.reference = Some(run.clone());
        }
        Ok(run)
    }

    /// A radius chosen from the log alone may leave the target's own beliefs without data, and is then widened.
    fn fit(&self, estimator: &Estimator, progress: Progress) -> Result<Fit<'r>> {
        let mut fit = estimator.fit(self.input, progress)?;
        if let &Estimator::Fqe {
            abstraction: Some(Abstraction::Cover { centers: None, epsilon: None }),
            pooled,
            backoff,
        } = estimator
        {
            let chosen = fit.details.epsilon.unwrap_or(f64::INFINITY);
            for &epsilon in RADII.iter().rev().filter(|&&radius| radius > chosen).take(WIDENINGS) {
                if fit.details.unvisited_mass.is_some_and(|mass| mass > GUESSED[0] / 2.0) {
                    let wider =
                        Estimator::Fqe { abstraction: Some(Abstraction::cover(epsilon)), pooled, backoff };
                    fit = wider.fit(self.input, Progress::none())?;
                }
            }
        }
        Ok(fit)
    }

    /// Whether the log has enough data for an estimator, if its assumption holds; and how many episodes that is worth.
    fn data_checks(&self, estimator: &Estimator, details: &EstimatorDetails) -> Result<(Vec<Check>, f64)> {
        let (episodes, rows) = (self.input.log.episodes() as f64, self.input.log.rows() as f64);
        let mut checks = self.overlap.of_any_estimator.clone();
        if let Estimator::TruncatedIs { .. } | Estimator::MarginalizedIs { .. } | Estimator::Fdvf(_) =
            estimator
        {
            checks.extend(self.overlap.of_ratios.iter().cloned());
        }
        // Steps are weighted apart by the first two, and pooled by the others.
        let data = match (estimator, &details.abstraction) {
            (Estimator::TruncatedIs { .. }, &Some(Abstraction::Window { length })) => {
                let steps = by_step(&Weights::new(self.input.ratios()?, Some(length as usize)));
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
        // A row that is alone only keeps its own weight in marginalised IS.
        let alone =
            details.singleton_share.filter(|_| !matches!(estimator, Estimator::MarginalizedIs { .. }));
        for (share, [some, much], what) in [
            (
                details.unvisited_mass,
                GUESSED,
                "of the target's steps follow a case with no data, and are guessed",
            ),
            (alone, ALONE, "of the rows are the only example of their case"),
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
        if estimator.bellman_options().is_some()
            || matches!(details.abstraction, Some(Abstraction::Cover { .. }))
        {
            let impossible = self.input.impossible_rows();
            if impossible > 0 {
                let text =
                    format!("The model rules out what was seen in {} of the log.", count(impossible, "row"));
                let level = Level::of(true, impossible as f64 > 0.01 * rows);
                checks.push(Check::new("Model", level, text).withholding(true));
            }
        }
        Ok((checks, size))
    }

    /// Where per-decision importance sampling is supported, it shows up an estimate that is biased, or that lacks heavy episodes.
    fn disagreement(&mut self, replicates: &Replicates) -> Option<Check> {
        if self.overlap.level() != Level::Supported || self.overlap.cut_short > 0 {
            return None;
        }
        let gap = replicates.minus(&self.run(&Estimator::Wpdis {}, Progress::none()).ok()?.replicates?);
        gap.is_clearly_not_zero(replicates.estimate).then(|| {
            let text = format!(
                "It lies {} from weighted per-decision IS, which this log supports. That is more than chance, so there is no interval.",
                number(gap.estimate.abs())
            );
            Check::new("Agreement", Level::Weak, text).withholding(true)
        })
    }

    /// What the log itself shows to be wrong with an estimator's assumption.
    fn specification_test(&self, estimator: &Estimator, details: &EstimatorDetails) -> Option<Check> {
        let abstraction = details.abstraction.as_ref().filter(|_| self.input.horizon > 1)?;

        let found = match (estimator, abstraction) {
            (_, Abstraction::History {}) => return None,
            (Estimator::Fdvf(_), _)
                if self.input.log.rows() >= FREE_OF_SHRINKAGE * details.cells.unwrap_or(1) =>
            {
                return None;
            }
            (Estimator::TruncatedIs { .. }, &Abstraction::Window { length }) => {
                markov_test(self.input, None, length as usize)
            }
            _ => markov_test(self.input, Some(&AbstractStates::new(self.input, Some(abstraction)).ok()?), 1),
        }?;
        let pooled = !matches!(
            estimator,
            Estimator::MarginalizedIs { .. } | Estimator::Fqe { pooled: Some(false), .. }
        );
        let sign = match (found, abstraction) {
            (Predictor::Step, _) if !pooled => return None,
            (Predictor::Step, _) => "rewards drift from step to step in a way that it doesn't capture",
            (_, Abstraction::Window { .. }) => "actions from before its window still predict rewards",
            _ => "earlier actions predict rewards that its beliefs don't",
        };
        let text = format!("It is probably biased, so there is no interval: {sign}.");
        Some(Check::new("Assumption", Level::Weak, text).withholding(true))
    }
}
