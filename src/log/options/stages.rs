//! The columns of a wide table, which has a row for each episode and columns for each stage.

use super::{NumberOrColumn, TreatmentProbability};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// One decision of a wide table.
///
/// ```
/// # use beliefcover::{Change, LogColumns, Stage, StageReward};
/// let loss = StageReward::change("baseline", "month12", Change::PercentFall);
/// let stages = [Stage::new("A1"), Stage::new("A2").with_covariates(["month4"]).with_reward(loss)];
/// let columns = LogColumns::default().with_stages(stages).with_behavior_probability(0.5);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[setters(prefix = "with_", strip_option, into)]
#[non_exhaustive]
pub struct Stage {
    /// The action taken. Where it is blank, the episode has ended.
    pub action: String,
    /// What became known just before this action. They are missing in earlier stages, and stay known in later ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[setters(skip)]
    pub covariates: Vec<String>,
    /// The reward that followed the action. Without it, the reward is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reward: Option<StageReward>,
    /// The probability of the action that was taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub behavior_probability: Option<NumberOrColumn>,
    /// With two actions, the probability of action 1, in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub treatment_probability: Option<TreatmentProbability>,
}

/// A stage's reward.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a column's name, or { from, to, change }, where change is rise, fall, percentRise or percentFall"
)]
#[non_exhaustive]
pub enum StageReward {
    /// A column's name.
    Column(String),
    /// The change between two measurements.
    Change {
        /// The earlier one's column.
        from: String,
        /// The later one's column.
        to: String,
        /// Which way is good, and on what scale.
        change: Change,
    },
}

/// How a reward is made from two measurements.
#[apply(data!)]
#[derive(Copy)]
pub enum Change {
    /// to − from.
    Rise,
    /// from − to.
    Fall,
    /// 100 (to − from) / |from|.
    PercentRise,
    /// 100 (from − to) / |from|.
    PercentFall,
}

impl Stage {
    /// A stage whose action is in this column.
    pub fn new(action: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            covariates: Vec::new(),
            reward: None,
            behavior_probability: None,
            treatment_probability: None,
        }
    }

    /// Sets [`covariates`](Self::covariates).
    pub fn with_covariates(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { covariates: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The column that is measured for the reward, after the action.
    pub(crate) fn outcome(&self) -> Option<&str> {
        self.reward
            .as_ref()
            .map(|(StageReward::Column(name) | StageReward::Change { to: name, .. })| name.as_str())
    }
}

impl StageReward {
    /// The change from one column to another.
    pub fn change(from: impl Into<String>, to: impl Into<String>, change: Change) -> Self {
        Self::Change { from: from.into(), to: to.into(), change }
    }
}

impl From<&str> for StageReward {
    fn from(name: &str) -> Self {
        Self::Column(name.to_owned())
    }
}

impl Change {
    pub(crate) fn between(self, from: f64, to: f64) -> f64 {
        match self {
            Self::Rise => to - from,
            Self::Fall => from - to,
            Self::PercentRise => 100.0 * (to - from) / from.abs(),
            Self::PercentFall => 100.0 * (from - to) / from.abs(),
        }
    }
}
