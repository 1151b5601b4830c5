//! The tests of one estimate, and the interval that they leave it.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode, Level};
use super::log::LogChecks;
use super::sample_size;
use crate::numeric::words::number;
use crate::ope::estimators::Outcome;
use crate::ope::inference::{Guarded, Scores};
use crate::ope::input::EvaluationInput;
use crate::ope::thresholds::{LEAST_EPISODES, SUSPICIOUS, significant};

#[derive(Clone)]
pub struct Judged {
    pub outcome: Outcome,
    pub checks: Vec<Check>,
    /// What its interval is made from. None if a check withholds that.
    pub scores: Option<Guarded>,
    /// The range that its intervals are held to.
    possible: [f64; 2],
}

/// An estimate that rests on an assumption is held to the `default` one, which may have failed to run; unless it is that.
pub fn judge(
    input: &EvaluationInput,
    log: &LogChecks,
    outcome: Outcome,
    default: Option<Option<&Judged>>,
) -> Judged {
    let (size, mut scores) = (outcome.effective_size, outcome.scores.clone());
    let mut checks: Vec<Check> = match outcome.assumption {
        None => log.of_histories(size).collect(),
        Some(_) => vec![sample_size::effective_sample_size(size, input.log.episodes(), true)],
    };
    checks.extend_from_slice(&log.shared);
    if scores.as_ref().and_then(|scores| scores.interval(1.0)).is_none()
        && Level::worst(&checks) < Unsupported
    {
        let text = "Its standard error is too large to compute, or would take too long.";
        checks.push(Check::finding(CheckCode::EffectiveSampleSize, Unsupported, text));
    }
    let possible = if outcome.is_finite { log.possible_returns } else { input.value_range(true) };
    checks.extend(possible_return(&outcome, possible));
    checks.extend(outcome.unsettled.map(|why| Check::finding(CheckCode::LongerMemory, Unsupported, why)));
    if let Some(assumption) = &outcome.assumption {
        let default = default.filter(|_| outcome.is_finite && Level::worst(&checks) < Unsupported);
        if let Some((own, default)) = scores.as_mut().zip(default) {
            checks.extend(agreement(own, default));
        }
        checks.push(Check::finding(CheckCode::Assumption, Weak, assumption));
    }
    Judged { scores: scores.filter(|_| Level::worst(&checks) < Unsupported), outcome, checks, possible }
}

/// Makes an interval hold the default one too, so that it allows for a bias which is too small to be significant.
fn agreement(own: &mut Guarded, default: Option<&Judged>) -> Option<Check> {
    let Some(default) = default.and_then(|default| default.scores.as_ref()) else {
        let text = "The default estimator has no interval on this log, so nothing bounds this one's bias.";
        return Some(Check::finding(CheckCode::Agreement, Unsupported, text));
    };
    own.safer = Some(default.scores.clone());
    disagreement(&own.scores, &default.scores, "the default estimate")
}

fn disagreement(own: &Scores, other: &Scores, name: &str) -> Option<Check> {
    let gap = own.minus(other);
    let score = gap.standard_score(own.value).abs();
    Check::of(CheckCode::Agreement, score, &[Unsupported.above(significant(1))]).if_failed(|| {
        format!("It lies {} from {name}, which is more than chance explains.", number(gap.value.abs()))
    })
}

/// None unless it lies outside the range, or was clipped to it.
fn possible_return(outcome: &Outcome, [low, high]: [f64; 2]) -> Option<Check> {
    let (least, most) = (number(low), number(high));
    let text = format!("It lies outside the returns that the log's rewards allow, from {least} to {most}.");
    if outcome.details.clipped {
        let text = text + " It was moved to their edge.";
        return Some(Check::finding(CheckCode::PossibleReturns, Unsupported, text));
    }
    let rounding = 1e-9 * low.abs().max(high.abs());
    let threshold = Unsupported.outside([low - rounding, high + rounding]);
    Check::of(CheckCode::PossibleReturns, outcome.value.to_f64(), &[threshold]).if_failed(|| text)
}

impl Judged {
    /// Where the weights of whole episodes lack their heaviest few, the estimate and its error both fall short. Weights that
    /// stop at each reward have a lighter tail, and show that up.
    pub fn held_to(mut self, per_decision: Option<&Guarded>) -> Self {
        let Some((own, other)) = self.scores.as_mut().zip(per_decision) else { return self };
        let gap = own.scores.minus(&other.scores).standard_score(own.scores.value);
        own.safer = (gap.abs() > SUSPICIOUS).then(|| other.scores.clone());
        let check = disagreement(&own.scores, &other.scores, "weighted per-decision IS");
        self.scores = self.scores.filter(|_| check.is_none());
        self.checks.extend(check);
        self
    }

    pub fn interval(&self, z: f64) -> Option<[f64; 2]> {
        self.scores.as_ref()?.interval(z).map(|ends| self.within_possible(ends))
    }

    /// The range of sampling noise alone, if there is data enough to measure it.
    pub fn noise(&self, z: f64) -> Option<[f64; 2]> {
        let own = self.outcome.scores.as_ref().filter(|_| self.outcome.effective_size >= LEAST_EPISODES)?;
        own.scores.without_bias().interval(z).map(|ends| self.within_possible(ends))
    }

    fn within_possible(&self, ends: [f64; 2]) -> [f64; 2] {
        let value = self.outcome.value.to_f64();
        ends.map(|end| end.clamp(self.possible[0].min(value), self.possible[1].max(value)))
    }
}
