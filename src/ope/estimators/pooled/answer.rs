//! The default estimate: from whole histories where they will do, and otherwise from the ladder.

use super::ladder::Ladder;
use super::shrinkage::shrunk;
use super::sweep::{Rung, sweep};
use crate::error::Result;
use crate::numeric::Sample;
use crate::ope::estimators::{EstimatorDetails, Rows};
use crate::ope::inference::{Scores, effective_units, extremes};
use crate::ope::input::{FittedValues, is_unavailable, logged_returns};
use crate::ope::nuisance::{CrossFit, Memories, MemoryLevel, SHORT_EPISODES, StepwiseQ, Summary, Targeting};
use crate::ope::thresholds::{EPISODES_TO_TEST, EVENTS_TO_TEST, FAR, LEAST_EPISODES};
use crate::runtime::Progress;

pub struct Answer {
    pub scores: Scores,
    /// The rung that is the answer; or if that is a blend, the one whose weights are fully pooled.
    pub rung: Rung,
    pub values: FittedValues,
    pub rows: Option<Rows>,
    pub details: EstimatorDetails,
    /// Empty if there was no need to pool.
    pub ladder: Vec<Rung>,
    /// Why the ladder can't be trusted, if it can't.
    pub unsettled: Option<&'static str>,
}

impl Answer {
    /// Weighs whole histories, with a Q that was cross-fitted.
    pub fn whole(targeting: &Targeting, values: FittedValues, progress: Progress) -> Result<Self> {
        let [rung] = sweep(targeting, (&values, None), [Some(1.0)], progress)?;
        Ok(Self::of(targeting, rung, values))
    }

    pub fn stepwise(targeting: &Targeting, q: &StepwiseQ, progress: Progress) -> Result<Self> {
        Self::whole(targeting, q.values(targeting, progress.part(0.0, 0.9))?, progress.part(0.9, 1.0))
    }

    /// The same with a linear Q, which then only cancels noise.
    pub fn whole_linear(
        targeting: &Targeting,
        features: (&Summary, &Memories),
        progress: Progress,
    ) -> Result<Self> {
        let mut ladder = Ladder::on(targeting, features, (MemoryLevel::Recent, [Some(1.0)]), progress)?;
        Ok(Self::of(targeting, ladder.rungs.swap_remove(0), ladder.values))
    }

    fn of(targeting: &Targeting, mut rung: Rung, values: FittedValues) -> Self {
        let coverage = Some(rung.coverage).filter(|coverage| coverage.is_finite());
        let details = EstimatorDetails { kept: Some(1.0), coverage, ..EstimatorDetails::default() };
        let rows =
            rung.weights.take().map(|all| Rows::new(targeting.prepared, Some(all), Some(values.clone())));
        Self { scores: rung.scores.clone(), rung, values, rows, details, ladder: Vec::new(), unsettled: None }
    }

    /// A `whole` answer is the ladder's top rung. If the top rung `may_answer`, it does unless pooling is more precise.
    /// The log has so many effective `events`.
    pub fn pooled(
        targeting: &Targeting,
        mut ladder: Ladder,
        whole: Option<Self>,
        (may_answer, events): (bool, f64),
        logger: &Scores,
    ) -> Self {
        let last = ladder.rungs.len() - 1;
        whole.iter().for_each(|whole| ladder.rungs[last] = whole.rung.clone());
        let safest = ladder.rungs.iter().rposition(Rung::is_usable).filter(|_| events < EVENTS_TO_TEST);
        let scores = safest.map_or_else(|| shrunk(&ladder, logger), |at| ladder.rungs[at].scores.clone());
        let (top, pooled) = (ladder.rungs[last].clone(), ladder.pooled().clone());
        let error = |scores: &Scores| scores.minus(logger).standard_error();
        // Few episodes understate their error.
        let is_whole =
            may_answer && (1.0 + LEAST_EPISODES / top.episodes) * error(&top.scores) <= error(&scores);
        if let Some(chosen) = is_whole.then_some(last).or(safest) {
            ladder.rungs[chosen].is_chosen = true;
        }
        if is_whole {
            let answer = whole.unwrap_or_else(|| Self::of(targeting, top, ladder.values));
            return Self { ladder: ladder.rungs, ..answer };
        }
        // The least E w² that can move a mean by the shift is 1 + shift².
        let there = pooled.episodes.min(ladder.rungs[0].episodes / (1.0 + ladder.shift * ladder.shift));
        let unsettled = (ladder.shift > FAR[1] && there < EPISODES_TO_TEST).then_some(
            "The target leads to states that the log seldom reaches. A regression can only extrapolate there, and the weights leave too few episodes to correct it.",
        );
        let mut answer = Self::of(targeting, pooled, ladder.values);
        (answer.details.kept, answer.details.memory, answer.details.cells) =
            (None, Some(ladder.memory), Some(ladder.weights));
        Self { scores, unsettled, ladder: ladder.rungs, ..answer }
    }
}

/// The logging policy's mean return. Where episodes are lost, it is doubly robust in the chance of that.
pub fn behavior_value(fit: CrossFit, summary: &Summary, discount: f64, progress: Progress) -> Result<Scores> {
    let prepared = fit.prepared;
    if prepared.censoring.is_some() {
        let logger = &Targeting::of_logger(prepared, discount);
        let answer = if prepared.horizon <= SHORT_EPISODES {
            let q = StepwiseQ::new(fit, 1, progress.part(0.0, 0.3))?;
            Answer::stepwise(logger, &q, progress.part(0.3, 1.0))
        } else {
            Answer::whole_linear(logger, (summary, &Memories::default()), progress).or_else(|error| {
                if !is_unavailable(&error) {
                    return Err(error);
                }
                Answer::whole(logger, FittedValues::zeros(prepared.log.rows()), progress.part(1.0, 1.0))
            })
        };
        return Ok(answer?.scores);
    }
    let returns = logged_returns(prepared.log, discount);
    let (count, weights) =
        (returns.len() as f64, || (0..returns.len()).map(|at| prepared.sampling_weight(at)));
    let mean = Sample::new(&weights().zip(&returns).map(|(a, b)| a * b).collect::<Vec<_>>()).mean;
    // As in the sweep, a heavy episode pulls the mean towards itself.
    let term = |(weight, value): (f64, &f64)| {
        weight * (value - mean) / count / (1.0 - weight / count).max(0.05).sqrt()
    };
    let terms = prepared.sum_by_unit(weights().zip(&returns).map(term));
    let scores = Scores::new(mean, terms, effective_units(prepared, weights()));
    Ok(scores.with_extremes(extremes(prepared, &returns), prepared.units))
}
