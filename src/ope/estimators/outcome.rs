//! What every estimator hands to the checks, and how one that sums moments comes to it.

use super::list::Estimator;
use super::method::{EstimatorDetails, Fit, finite};
use super::rows::Rows;
use crate::error::Result;
use crate::ope::inference::{Guarded, Scores, extremes};
use crate::ope::input::{EvaluationInput, needs};
use crate::quantity::Quantity;
use crate::runtime::Progress;

/// A setting that was chosen from the log is kept if it leaves this many effective episodes, or half of them all. Once it
/// must change, it aims for the second number.
const ENOUGH_EPISODES: [f64; 2] = [30.0, 200.0];
/// It must also leave no more than this share of the target's steps to be guessed.
const UNVISITED: f64 = 0.025;

#[derive(Clone)]
pub struct Outcome {
    pub value: Quantity,
    /// None if its sampling error could not be measured.
    pub scores: Option<Guarded>,
    /// How many equally weighted episodes it rests on.
    pub effective_size: f64,
    /// None if it is right with enough data, whatever the system.
    pub assumption: Option<String>,
    /// Whether it sums over the log's own steps, and so can be compared with other estimates.
    pub is_finite: bool,
    /// Why the log can't show that its memory is long enough, if it can't.
    pub unsettled: Option<&'static str>,
    pub details: EstimatorDetails,
    /// None unless they are to be kept.
    pub rows: Option<Rows>,
}

impl Outcome {
    pub fn of_scores(
        estimator: &Estimator,
        horizon: usize,
        scores: Scores,
        effective_size: f64,
        details: EstimatorDetails,
    ) -> Result<Self> {
        Ok(Self {
            value: finite(scores.value).ok_or_else(|| needs("weights that don't overflow"))?,
            scores: Some(scores.into()),
            effective_size,
            assumption: estimator.assumption(&details, horizon),
            is_finite: true,
            unsettled: None,
            rows: None,
            details,
        })
    }

    /// `clusters` is the effective number of independent units.
    pub fn of_moments(
        estimator: &Estimator,
        input: &EvaluationInput,
        clusters: f64,
        progress: Progress,
    ) -> Result<Self> {
        if (0..input.log.episodes()).any(|episode| input.is_unrecorded(episode)) {
            return Err(needs(
                "every outcome to have been recorded. The default estimator allows for the others",
            ));
        }
        let fit = fit_coarsely_enough(estimator, input, progress.part(0.0, 0.5))?;
        let effective_size = fit.effective_size(input);
        let scores = fit.jackknife(input, progress.part(0.5, 1.0))?.map(|terms| {
            let scores = Scores::new(fit.value.to_f64(), terms, effective_size.min(clusters));
            scores.with_extremes(extremes(input, &input.returns), input.units).into()
        });
        Ok(Self {
            value: fit.value,
            scores,
            effective_size,
            assumption: estimator.assumption(&fit.details, input.horizon),
            is_finite: !estimator.is_infinite(),
            unsettled: None,
            rows: input.keeps_rows.then(|| fit.rows()).flatten(),
            details: fit.details,
        })
    }
}

/// A setting chosen from the log alone may leave the target's own steps without data, and is then made coarser.
fn fit_coarsely_enough<'r>(
    estimator: &Estimator,
    input: &'r EvaluationInput<'r>,
    progress: Progress,
) -> Result<Fit<'r>> {
    let (mut fit, mut enough) = (estimator.fit(input, progress)?, ENOUGH_EPISODES[0]);
    for coarser in estimator.coarser(&fit.details) {
        let is_visited = fit.details.unvisited_mass.is_none_or(|mass| mass <= UNVISITED);
        if is_visited && fit.effective_size(input) >= enough.min(input.log.episodes() as f64 / 2.0) {
            break;
        }
        (fit, enough) = (coarser.fit(input, Progress::none())?, ENOUGH_EPISODES[1]);
    }
    Ok(fit)
}
