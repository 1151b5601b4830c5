//! What a caller may say about the study behind a log. Whatever is left out is worked out, or asked.

use serde::{Deserialize, Serialize};

/// What a blank outcome means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Blank {
    /// Nothing was earned.
    Zero,
    /// It is not known. Like episodes whose outcome is known stand in for it.
    Unrecorded,
}

/// How an episode's outcomes make its return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EpisodeOutcome {
    /// They add up.
    Total,
    /// Only the last counts.
    Last,
    /// Beside a `count`, it says how many of those episodes earned 1. The others earned 0.
    Successes,
}

/// How often an episode's action was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Assigned {
    /// At its first row. The others are visits.
    Once,
    /// At every row.
    EachStep,
}

/// What became of episodes that are shorter than the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Ends {
    /// They ended by themselves.
    Terminated,
    /// They were cut off.
    Truncated,
}

/// What to do with a row that exactly repeats another of its episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Duplicates {
    /// Leave it out.
    Drop,
    /// Count it as a further step.
    Keep,
}
