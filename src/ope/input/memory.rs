//! The ladder of memory: what each rung adds to the features of a row.

use super::design::ACTIONS_REMEMBERED;
use super::prepared_log::PreparedLog;
use crate::error::{Error, Result};
use crate::learning::FittedBeliefs;
use crate::learning::features::{Feature, Regressors, by_frequency};
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// The share of each fading average that survives a step.
const KEPT: [f64; 2] = [0.7, 0.9];

/// How much of the past a linear Q sees. Each rung has the features of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum MemoryLevel {
    /// The row's own columns.
    Row,
    /// The beliefs of a hidden Markov model that is fitted to the log.
    Beliefs,
    /// A fading average of earlier actions, of which 0.7 survives each step.
    #[default]
    Short,
    /// Another, of which 0.9 survives.
    Long,
}

impl MemoryLevel {
    pub(crate) const ALL: [Self; 4] = [Self::Row, Self::Beliefs, Self::Short, Self::Long];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Row => "current row",
            Self::Beliefs => "beliefs",
            Self::Short => "short memory",
            Self::Long => "long memory",
        }
    }

    /// How an action can go on having an effect, as the end of "An effect lasts…".
    pub(crate) fn lasts(self) -> &'static str {
        match self {
            Self::Row => "only as far as the next row's columns show it",
            Self::Beliefs => "only as far as the fitted hidden state carries it",
            Self::Short => "through the fitted hidden state, or otherwise for about 3 steps",
            Self::Long => "through the fitted hidden state, or otherwise for about 10 steps",
        }
    }
}

impl PreparedLog<'_> {
    pub fn regressors(&self, memory: MemoryLevel, progress: Progress) -> Result<Regressors<'_>> {
        let mut regressors = self.design().regressors();
        if memory >= MemoryLevel::Beliefs {
            let fit = || FittedBeliefs::new(self.log, self.hidden_states, self.seed, progress);
            // The beliefs sum to 1, so the constant stands for the first.
            regressors = regressors
                .with(&self.fitted_beliefs.get_or_init(fit).as_ref().map_err(Error::clone)?.beliefs[1..]);
        }
        for (index, level) in [MemoryLevel::Short, MemoryLevel::Long].into_iter().enumerate() {
            if memory >= level {
                let averages = self.fading[index].get_or_init(|| self.fading_averages(KEPT[index]));
                regressors = regressors.with(averages.as_ref().map_err(Error::clone)?);
            }
        }
        Ok(regressors)
    }

    /// Fading averages of 1[a] − π_b(a) over earlier steps, scaled to keep the variance of their terms. Such a term is
    /// pure chance, so its weight in a regression is the action's effect. They catch slow effects that the likelihood of a
    /// hidden Markov model cares little for.
    fn fading_averages(&self, kept: f64) -> Result<Vec<Feature>> {
        let (log, behavior, scale) = (self.log, self.behavior()?, 2.0 * (1.0 - kept * kept).sqrt());
        let of_action = |&(action, _): &(u32, usize)| {
            let episodes = log.spans().flat_map(|rows| {
                rows.scan(0.0, move |sum: &mut f64, row| {
                    let surprise = f64::from(log.action[row] == action) - behavior.at(row)[action as usize];
                    Some((scale * std::mem::replace(sum, kept * *sum + surprise)) as f32)
                })
            });
            episodes.collect()
        };
        Ok(by_frequency(&log.action).iter().skip(1).take(ACTIONS_REMEMBERED).map(of_action).collect())
    }
}
