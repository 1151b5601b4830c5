//! Runs each estimator, and judges how reliable its estimate is.

use super::check::Outcome::{NoInterval, Unsupported, Weak};
use super::check::{Check, CheckCode, Level, Verdict};
use super::difference::difference;
use super::estimate::{Answer, Estimate};
use super::ladder::{extrapolation, longer_memory};
use super::overlap::Overlap;
use super::specification::Specification;
use super::weight_checks::{self, AMPLE_SIZE, LEAST_SIZE, SIZE_FOR_INTERVAL};
use super::weight_summary::{by_step, telling_episodes};
use super::{input_checks, propensity_checks, reward_checks};
use crate::abstraction::Abstraction;
use crate::error::{Error, ErrorCode, Result};
use crate::numeric::effective_count;
use crate::numeric::words::{number, percent};
use crate::ope::estimators::definition::{Assumption, Definition, Weighting};
use crate::ope::estimators::list::Estimator;
use crate::ope::estimators::method::{EstimatorDetails, Fit};
use crate::ope::inference::bootstrap::{Bootstrap, Replicates};
use crate::ope::inference::interval::{Precision, hull};
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::memory::MemoryLevel;
use crate::ope::input::needs::Need;
use crate::ope::input::weights::Weights;
use crate::quantity::Quantity;
use crate::runtime::Progress;

/// With a larger share of the target's steps guessed, or of rows alone in their pair, there is no interval.
const THIN: f64 = 0.05;
/// In standard errors of the paired difference.
const DISAGREEMENT: f64 = 3.0;
/// The specification test's own Q has this many rows for each state-action pair, and at most this many pairs.
const ROWS_FOR_A_PAIR: usize = 100;
const MOST_PAIRS: usize = 1_000;
/// Linear FQE has an interval with this few episodes, if they hold so many rows for each of its weights.
const FEW_LONG_EPISODES: f64 = 15.0;
const ROWS_FOR_A_WEIGHT: usize = 20;

/// An estimator, judged on its amount of data alone.
#[derive(Clone)]
struct Run {
    value: Quantity,
    details: EstimatorDetails,
    assumption: Option<Assumption>,
    checks: Vec<Check>,
    /// None if the checks rule out an interval.
    replicates: Option<Replicates>,
    precision: Precision,
}

pub struct Runner<'r> {
    input: &'r EvaluationInput<'r>,
    overlap: &'r Overlap,
    bootstrap: &'r Bootstrap,
    /// The behaviour policy's value on the same resamples.
    pub behavior: Replicates,
    /// Weighted per-decision IS, with which the others are compared.
    reference: Option<Run>,
}

fn is_unavailable(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit)
}

fn allow_interval(checks: &[Check]) -> bool {
    !checks.iter().any(|check| check.withholds_interval)
}

impl<'r> Runner<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, overlap: &'r Overlap, bootstrap: &'r Bootstrap) -> Self {
        Self {
            input,
            overlap,
            bootstrap,
            behavior: bootstrap.of_mean(input.behavior_returns()),
            reference: None,
        }
    }

    pub fn answer(&mut self, estimator: &Estimator, progress: Progress) -> Result<Answer> {
        let Run { value, details, assumption, mut checks, replicates, precision } = match self
            .run(estimator, progress)
        {
            Ok(run) => run,
            Err(error) if is_unavailable(&error) => return Ok(Answer::unavailable(estimator, error.message)),
            Err(error) => return Err(error),
        };
        let is_finite = !estimator.definition().is_infinite();
        let possible = if is_finite { self.overlap.possible_returns } else { self.input.value_range(true) };
        let (value, impossible) = within_possible(value, possible, details.clipped);
        checks.extend(impossible);

        let within = |ends: [f64; 2]| {
            ends.map(|end| end.clamp(possible[0].min(value.to_f64()), possible[1].max(value.to_f64())))
        };
        let noise = replicates.as_ref().and_then(|replicates| precision.interval(replicates));
        let mut alternative = None;
        if let Some(replicates) = &replicates {
            let failed = "Resampling it would take too long, or fails too often, so there is no interval.";
            checks.extend(noise.is_none().then(|| Check::finding(CheckCode::Resampling, NoInterval, failed)));
            if let Some(assumption) = &assumption {
                alternative = match details.memory {
                    Some(memory) => {
                        Some(self.test_linear(assumption, &details, memory, replicates, &mut checks)?)
                    }
                    None => self.test_assumption(
                        assumption,
                        &details,
                        is_finite.then_some(replicates),
                        &mut checks,
                    )?,
                };
            }
            if is_finite && allow_interval(&checks) {
                checks.extend(self.disagreement(replicates));
            }
        }
        if let Some(Assumption { text, .. }) = &assumption {
            let text = format!("It rests on an assumption that the log can't confirm. {text}");
            checks.push(Check::finding(CheckCode::Assumption, Weak, text));
        }
        let interval = noise.filter(|_| allow_interval(&checks));
        let error = interval.and(replicates.as_ref()).and_then(Replicates::standard_error);
        let estimate = Estimate {
            value: Some(error.map_or(value, |error| value.with_standard_error(error))),
            interval: hull(interval, alternative.as_ref().map(|other| precision.interval(other))).map(within),
            noise: noise.map(within),
            verdict: Verdict::of(&checks),
            checks,
            assumption: assumption.map(|assumption| assumption.text),
            ..Estimate::new(estimator, details)
        };
        let mut answer = Answer { estimate, replicates, alternative, precision };
        answer.estimate.difference = difference(self.input, &answer, &self.behavior);
        Ok(answer)
    }

    fn run(&mut self, estimator: &Estimator, progress: Progress) -> Result<Run> {
        let is_reference = *estimator == Estimator::Wpdis {};
        if let Some(run) = self.reference.as_ref().filter(|_| is_reference) {
            return Ok(run.clone());
        }
        let definition = estimator.definition();
        let fit = self.fit(&*definition, progress.part(0.0, 0.5))?;
        let assumption = definition.assumption(&fit.details, self.input);
        let Overlap { checks, of_whole_episodes, diagnostics, .. } = self.overlap;
        let least = diagnostics.by_step.last().map_or(0.0, |last| last.effective_sample_size);
        // A verdict that passes over late steps leaves an interval only if the early ones have enough episodes.
        let size = if self.overlap.failed(CheckCode::LateSteps) { SIZE_FOR_INTERVAL } else { least };
        let (checks, episodes) = match (definition.weighting(), &assumption) {
            (Weighting::Trajectory, None) => (of_whole_episodes.clone(), size),
            (_, None) => (checks.clone(), size),
            (_, Some(_)) => self.data_checks(&*definition, &fit.details)?,
        };
        let clusters =
            checks.iter().find(|check| check.code == CheckCode::Clusters).and_then(|check| check.figure);
        let mut precision =
            Precision { episodes, units: episodes.min(clusters.unwrap_or(episodes)), extremes: [0.0; 2] };
        let mut replicates = None;
        if allow_interval(&checks) {
            precision.extremes = reward_checks::extremes(self.input, fit.value.to_f64());
            replicates = Some(self.bootstrap.of_fit(&fit, progress.part(0.5, 1.0))?);
        }
        let run = Run { value: fit.value, details: fit.details, assumption, checks, replicates, precision };
        if is_reference {
            self.reference = Some(run.clone());
        }
        Ok(run)
    }

    /// A setting chosen from the log alone may leave the target's own steps without data, and is then made coarser.
    fn fit(&self, definition: &dyn Definition, progress: Progress) -> Result<Fit<'r>> {
        let mut fit = definition.fit(self.input, progress)?;
        // Any setting that leaves an interval is kept. Once it must change, it aims for ample data.
        let mut enough = SIZE_FOR_INTERVAL;
        for coarser in definition.coarser(&fit.details) {
            let is_thin =
                self.worth(definition, &fit.details)? < enough.min(self.input.log.episodes() as f64 / 2.0);
            if !is_thin && fit.details.unvisited_mass.is_none_or(|mass| mass <= THIN / 2.0) {
                break;
            }
            (fit, enough) = (coarser.fit(self.input, Progress::none())?, 2.0 * AMPLE_SIZE);
        }
        Ok(fit)
    }

    /// How many independent episodes an estimator's data is worth, if its assumption holds.
    fn worth(&self, definition: &dyn Definition, details: &EstimatorDetails) -> Result<f64> {
        let (input, episodes) = (self.input, self.input.log.episodes() as f64);
        let data = match definition.weighting() {
            Weighting::Trajectory | Weighting::PerDecision | Weighting::Window => {
                let steps = by_step(&Weights::new(input.ratios()?, details.window()));
                steps.len() as f64 / steps.iter().map(|step| 1.0 / step.effective_sample_size).sum::<f64>()
            }
            Weighting::Linear => {
                let propensities = self.trusted_propensities()?;
                let ratio = |row: usize| input.probability(row) / propensities[row];
                let at_stage = |step| effective_count(input.at_step(step).map(|(_, row)| ratio(row)));
                match input.is_staged() {
                    true => (0..input.horizon).map(at_stage).fold(episodes, f64::min),
                    false => effective_count((0..input.log.rows()).map(ratio)),
                }
            }
            Weighting::Marginal => details.coverage.map_or(0.0, |coverage| episodes / coverage),
            Weighting::Regression => input.log.rows() as f64 / details.coverage.unwrap_or(1.0),
        };
        Ok(data.min(episodes))
    }

    /// Whether the log has enough data for an estimator, if its assumption holds; and how many episodes that data is worth.
    fn data_checks(
        &self,
        definition: &dyn Definition,
        details: &EstimatorDetails,
    ) -> Result<(Vec<Check>, f64)> {
        let (input, needs) = (self.input, definition.needs());
        let mut checks = self.overlap.of_any_estimator.clone();
        if needs.contains(&Need::Propensities) {
            checks.extend_from_slice(&self.overlap.of_ratios);
        }
        checks.extend(input_checks::impossible_rows(
            input,
            input.target.uses_beliefs() || needs.contains(&Need::Model),
        ));
        // A regression that pools long episodes learns from every step, so it can do with fewer episodes.
        let pools_steps = definition.weighting() == Weighting::Linear && !input.is_staged();
        let has_many_rewards = pools_steps && telling_episodes(&input.log.reward, |_| 1.0) >= AMPLE_SIZE;
        checks.extend(
            self.overlap
                .reward_tail
                .check_for_assumption()
                .filter(|_| input.horizon > 1 && !has_many_rewards),
        );
        let propensities = self.trusted_propensities()?;
        let mean_ratio = |rows: std::ops::Range<usize>| {
            rows.clone().map(|row| input.probability(row) / propensities[row]).sum::<f64>()
                / rows.len() as f64
        };
        checks.extend(weight_checks::clusters(input, input.log.spans().map(mean_ratio)));

        let size = self.worth(definition, details)?;
        let is_ample = has_many_rewards && input.log.rows() >= ROWS_FOR_A_WEIGHT * details.cells.unwrap_or(0);
        let thresholds = [
            NoInterval.below(if is_ample { FEW_LONG_EPISODES } else { SIZE_FOR_INTERVAL }),
            Unsupported.below(LEAST_SIZE),
        ];
        checks.extend(Check::of(CheckCode::EffectiveEpisodes, size, &thresholds).if_failed(|| {
            format!("Its data is worth {} independent episodes, too few for an interval.", number(size))
        }));
        // In marginalised IS, a row that is alone only keeps its own weight.
        let alone = details.singleton_share.filter(|_| definition.weighting() == Weighting::Regression);
        for (code, share, most, what) in [
            (
                CheckCode::UnvisitedPairs,
                details.unvisited_mass,
                0.25,
                "of the target's steps follow a state and action with no data, and are guessed",
            ),
            (
                CheckCode::SingletonPairs,
                alone,
                0.3,
                "of the rows are the only example of their state and action",
            ),
        ] {
            let check = |share| {
                Check::of(code, share, &[NoInterval.above(THIN), Unsupported.above(most)])
                    .if_failed(|| format!("The data is spread thin: {} {what}.", percent(share)))
            };
            checks.extend(share.and_then(check));
        }
        checks.extend(
            definition.known_bias().map(|why| Check::finding(CheckCode::KnownBias, Unsupported, why)),
        );
        Ok((checks, size))
    }

    /// The log's propensities, or estimates if it has none or they contradict its actions.
    fn trusted_propensities(&self) -> Result<&'r [f64]> {
        match self.input.propensities() {
            Ok(logged) if !self.overlap.failed(CheckCode::ActionFrequencies) => Ok(logged),
            _ => self.input.estimated_propensities(),
        }
    }

    /// Adds what the log shows to be wrong with linear FQE. Returns an estimate that its interval must also hold.
    fn test_linear(
        &self,
        assumption: &Assumption,
        details: &EstimatorDetails,
        memory: MemoryLevel,
        replicates: &Replicates,
        checks: &mut Vec<Check>,
    ) -> Result<Replicates> {
        let input = self.input;
        if !input.has_covariates() {
            checks.extend(propensity_checks::pooled_categories(input));
            checks.extend(propensity_checks::several_propensities(
                input,
                &AbstractStates::new(input, Some(&Abstraction::Window { length: 1 }))?,
            ));
        }
        if !input.estimates_propensities {
            checks.extend_from_slice(&self.overlap.of_ratios);
        }
        let specification =
            Specification { input, propensities: self.trusted_propensities()?, assumption, details };
        let residuals = &input.linear_fit(memory, Progress::none())?.residuals;
        let (alternative, failed) = specification.test_linear(replicates, residuals, self.bootstrap);
        checks.extend(failed);
        checks.extend(extrapolation(input, memory, self.bootstrap));
        let Some((longer, contradiction)) = longer_memory(input, memory, replicates, self.bootstrap) else {
            return Ok(alternative);
        };
        checks.extend(contradiction);
        Ok(if memory < MemoryLevel::Short && input.has_covariates() { longer } else { alternative })
    }

    /// Adds what the log shows to be wrong with an assumption. Returns the first-order estimate, if there is a past to
    /// forget and `replicates` can be compared with it.
    fn test_assumption(
        &self,
        assumption: &Assumption,
        details: &EstimatorDetails,
        replicates: Option<&Replicates>,
        checks: &mut Vec<Check>,
    ) -> Result<Option<Replicates>> {
        let input = self.input;
        if assumption.unconfounded && input.has_covariates() {
            let text =
                "It ignores the covariates, which the logger or the target may use, so there is no interval.";
            checks.push(Check::finding(CheckCode::IgnoredCovariates, NoInterval, text));
            return Ok(None);
        }
        let mut test = || {
            let states = match (&details.abstraction, assumption.unconfounded) {
                (Some(abstraction), true) => AbstractStates::new(input, Some(abstraction))?,
                (None, true) => {
                    AbstractStates::new(input, Some(&Abstraction::Cover { centers: None, epsilon: None }))?
                }
                (_, false) => {
                    AbstractStates::window_within(input, MOST_PAIRS.min(input.log.rows() / ROWS_FOR_A_PAIR))?
                }
            };
            let states = if assumption.stationary || !assumption.unconfounded {
                states
            } else {
                states.by_step(input)
            };
            if assumption.unconfounded {
                checks.extend(propensity_checks::several_propensities(input, &states));
            }
            let Some(replicates) = replicates.filter(|_| input.horizon > 1 && allow_interval(checks)) else {
                return Ok(None);
            };
            let specification =
                Specification { input, propensities: self.trusted_propensities()?, assumption, details };
            let (first_order, failed) = specification.test(replicates, states, self.bootstrap)?;
            checks.extend(failed);
            Ok(Some(first_order))
        };
        match test() {
            Err(error) if is_unavailable(&error) => {
                let text =
                    format!("Its assumption can't be tested, so there is no interval. {}", error.message);
                checks.push(Check::finding(CheckCode::Specification, NoInterval, text));
                Ok(None)
            }
            tested => tested,
        }
    }

    /// Where per-decision importance sampling is supported, it exposes an estimate that is biased, or that lacks heavy episodes.
    fn disagreement(&mut self, replicates: &Replicates) -> Option<Check> {
        (self.overlap.level() == Level::Supported).then_some(())?;
        let gap = replicates.minus(&self.run(&Estimator::Wpdis {}, Progress::none()).ok()?.replicates?);
        let allowed = gap.margin(DISAGREEMENT, replicates.estimate)?;
        Check::of(CheckCode::Agreement, gap.estimate.abs(), &[NoInterval.above(allowed)]).if_failed(|| {
            format!(
                "It lies {} from weighted per-decision IS, which this log supports. That is more than chance explains, so there is no interval.",
                number(gap.estimate.abs())
            )
        })
    }
}

/// The value with any rounding past the range taken off; and a failed check if it lies outside the range, or was `clipped` to it.
fn within_possible(value: Quantity, [low, high]: [f64; 2], clipped: bool) -> (Quantity, Option<Check>) {
    if clipped {
        let text =
            "Its solution lay outside the returns that the rewards allow, and was moved to their edge.";
        return (value, Some(Check::finding(CheckCode::PossibleReturns, Unsupported, text)));
    }
    let (found, rounding) = (value.to_f64(), 1e-9 * low.abs().max(high.abs()));
    let check = Check::of(
        CheckCode::PossibleReturns,
        found,
        &[Unsupported.outside([low - rounding, high + rounding])],
    );
    let is_rounding = !check.fails() && !(low..=high).contains(&found);
    let text = || {
        format!(
            "It lies outside the returns that the log's rewards allow, from {} to {}.",
            number(low),
            number(high)
        )
    };
    (if is_rounding { Quantity::estimate(found.clamp(low, high)) } else { value }, check.if_failed(text))
}
