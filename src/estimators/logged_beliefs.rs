//! Bayes' filter along the episodes of a log.

use super::vocabulary::Vocabulary;
use crate::data::Log;
use crate::error::Result;
use crate::limits;
use crate::model::{Filter, Model};
use crate::policy::Policy;
use crate::work::Progress;
use serde::{Deserialize, Serialize};

/// Which beliefs [`logged_beliefs`] should keep.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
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
    /// How many rows hold an observation that the model rules out. The filter passes over those observations.
    pub impossible_rows: usize,
}

/// The beliefs that a model gives to the histories in a log, ready for [`cover`](crate::cover).
pub fn logged_beliefs(
    model: &Model,
    log: &Log,
    request: &LoggedBeliefsRequest,
    progress: Progress,
) -> Result<LoggedBeliefs> {
    let dimension = model.states().len();
    let kept = if request.last_only { log.episodes() } else { log.rows() };
    let cells = limits::COVER_CELLS.check(kept as u64 * dimension as u64)?;
    let names = Vocabulary::new(log, Some(model), &Policy::Uniform {})?;
    let mut found = LoggedBeliefs { beliefs: vec![0.0; cells], dimension, impossible_rows: 0 };
    let (mut filter, mut belief) = (Filter::new(model), Vec::new());
    let mut slots = found.beliefs.chunks_exact_mut(dimension);
    for (episode, rows) in log.spans().enumerate() {
        progress.tick(episode, log.episodes());
        for row in rows.clone() {
            let observation = names.observation_of[log.observation[row] as usize];
            let probability = match row == rows.start {
                true => filter.start(observation, &mut belief),
                false => {
                    filter.update(&mut belief, names.action_of[log.action[row - 1] as usize], observation)
                }
            };
            found.impossible_rows += usize::from(probability == 0.0);
            if (!request.last_only || row + 1 == rows.end)
                && let Some(slot) = slots.next()
            {
                belief.iter().for_each(|&(state, mass)| slot[state as usize] = mass);
            }
        }
    }
    progress.report(1.0);
    Ok(found)
}
