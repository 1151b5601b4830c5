//! Bayes' filter along the episodes of a log.

use super::vocabulary::Vocabulary;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::model::{Model, Steps, filter_for};
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// Beliefs are handed on in pieces of about this many numbers, which stay in the cache.
const PIECE: usize = 16_384;

/// Which beliefs [`logged_beliefs`] should keep.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LoggedBeliefsRequest {
    /// Whether to keep only the belief at each episode's last row.
    #[serde(default)]
    pub last_only: bool,
}

impl LoggedBeliefsRequest {
    /// Sets whether to keep only the last belief of each episode.
    #[must_use]
    pub fn with_last_only(self, last_only: bool) -> Self {
        Self { last_only }
    }
}

/// The belief that each logged action was taken in, in order of episode and step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoggedBeliefs {
    /// Row-major, one row for each belief.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Float64Array"))]
    pub beliefs: Vec<f64>,
    /// The number of states.
    pub dimension: usize,
    /// How many rows hold an observation that the model rules out. The filter ignores those observations.
    pub impossible_rows: usize,
}

/// The beliefs that a model gives to the histories in a log, ready for [`cover`](crate::cover).
pub fn logged_beliefs(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
) -> Result<LoggedBeliefs> {
    let mut beliefs = Vec::with_capacity(request.numbers(model, log)?);
    let found = follow_log(model, log, request, progress, &mut |piece| beliefs.extend_from_slice(piece))?;
    Ok(LoggedBeliefs { beliefs, ..found })
}

impl LoggedBeliefsRequest {
    /// The length of the result's `beliefs`.
    pub(crate) fn numbers(&self, model: &Model, log: &Log) -> Result<usize> {
        let kept = if self.last_only { log.episodes() } else { log.rows() };
        limits::COVER_CELLS.check(kept as u64 * model.states().len() as u64)
    }
}

/// Hands the beliefs to `take` in pieces, and leaves them out of the result.
pub fn follow_log(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
    take: &mut dyn FnMut(&[f64]),
) -> Result<LoggedBeliefs> {
    let dimension = model.states().len();
    let Vocabulary { observation_of, action_of, .. } = Vocabulary::new(log, Some(model))?;
    let (mut batch_filter, mut piece, mut impossible_rows) = (filter_for(model), Vec::new(), 0);
    for (episode, rows) in log.spans().enumerate() {
        let (filled, kept) = (piece.len(), if request.last_only { 1 } else { rows.len() });
        piece.resize(filled + kept * dimension, 0.0);
        let steps = Steps {
            observations: &log.observation[rows.clone()],
            actions: &log.action[rows],
            observation_of: &observation_of,
            action_of: &action_of,
        };
        impossible_rows += batch_filter.follow(steps, &mut piece[filled..]);
        if piece.len() >= PIECE || episode + 1 == log.episodes() {
            take(&piece);
            piece.clear();
        }
        progress.tick(episode, log.episodes())?;
    }
    progress.report(1.0)?;
    Ok(LoggedBeliefs { beliefs: Vec::new(), dimension, impossible_rows })
}
