//! Bayes' filter along the episodes of a log.

use super::vocabulary::Vocabulary;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::model::{BatchFilter, Model, Steps, filter_for};
use crate::runtime::Progress;
use serde::Serialize;

/// Which beliefs [`logged_beliefs`] should keep.
#[apply(request!)]
#[derive(Default)]
pub struct LoggedBeliefsRequest {
    /// Whether to keep only the belief at each episode's last row.
    #[serde(default)]
    pub last_only: bool,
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
    let mut beliefs = vec![0.0; logged_belief_count(model, log, request)? * model.states().len()];
    let found = fill_beliefs(model, log, request, progress, &mut beliefs)?;
    Ok(LoggedBeliefs { beliefs, ..found })
}

/// The number of beliefs that are asked for, if they are within the limit.
pub fn logged_belief_count(model: &Model, log: &Log, request: &LoggedBeliefsRequest) -> Result<usize> {
    let kept = if request.last_only { log.episodes() } else { log.rows() };
    limits::COVER_CELLS.check(kept as u64 * model.states().len() as u64).map(|_| kept)
}

/// Writes the beliefs into `out`, which must hold zeros, and leaves them out of the result.
pub fn fill_beliefs(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
    mut out: &mut [f64],
) -> Result<LoggedBeliefs> {
    each_episode(model, log, request, progress, &mut |filter, steps, numbers| {
        let episode;
        (episode, out) = std::mem::take(&mut out).split_at_mut(numbers);
        filter.follow(steps, episode)
    })
}

/// Hands the beliefs to `take` in pieces, for a result that lives outside WebAssembly's memory.
#[cfg(target_arch = "wasm32")]
pub fn follow_log(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
    take: &mut dyn FnMut(&[f64]),
) -> Result<LoggedBeliefs> {
    /// About this many numbers stay in the cache.
    const PIECE: usize = 16_384;
    let mut piece = Vec::new();
    let found = each_episode(model, log, request, progress, &mut |filter, steps, numbers| {
        if piece.len() >= PIECE {
            take(&piece);
            piece.clear();
        }
        let filled = piece.len();
        piece.resize(filled + numbers, 0.0);
        filter.follow(steps, &mut piece[filled..])
    })?;
    take(&piece);
    Ok(found)
}

/// `follow` is given each episode with the length of its beliefs, and returns how many of its rows are impossible.
fn each_episode(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
    follow: &mut dyn FnMut(&mut dyn BatchFilter, Steps, usize) -> usize,
) -> Result<LoggedBeliefs> {
    let (dimension, log) = (model.states().len(), &*log.spelt_for(Some(model)));
    let Vocabulary { observation_of, action_of, .. } = Vocabulary::new(log, Some(model))?;
    let (mut batch_filter, mut impossible_rows) = (filter_for(model), 0);
    for (episode, rows) in log.spans().enumerate() {
        let kept = if request.last_only { 1 } else { rows.len() };
        let steps = Steps {
            observations: &log.observation[rows.clone()],
            actions: &log.action[rows],
            observation_of: &observation_of,
            action_of: &action_of,
        };
        impossible_rows += follow(&mut *batch_filter, steps, kept * dimension);
        progress.tick(episode, log.episodes())?;
    }
    progress.report(1.0)?;
    Ok(LoggedBeliefs { beliefs: Vec::new(), dimension, impossible_rows })
}
