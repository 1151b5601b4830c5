//! Logged episodes, held column by column.

use std::ops::Range;

/// Logged episodes. Each has at least one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    pub(crate) observation_names: Vec<String>,
    pub(crate) action_names: Vec<String>,
    /// The first row of each episode, and then the number of rows. Rows are in order of episode and step.
    pub(crate) starts: Vec<u32>,
    /// For each episode: whether it ended by itself, as opposed to being cut off.
    pub(crate) terminated: Vec<bool>,
    /// For each row, what was seen before acting.
    pub(crate) observation: Vec<u32>,
    pub(crate) action: Vec<u32>,
    pub(crate) reward: Vec<f64>,
    /// For each row, the chance that the behaviour policy gave the logged action.
    pub(crate) behavior_probability: Option<Vec<f64>>,
    /// Further numeric columns, by name, which a column policy can name.
    pub(crate) columns: Vec<(String, Vec<f64>)>,
    pub(crate) second_samples: Option<SecondSamples>,
    pub(crate) warnings: Vec<String>,
}

/// For each row, an independent second outcome of its belief and action (Section 5.1).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SecondSamples {
    pub reward: Vec<f64>,
    pub next_observation: Vec<u32>,
    /// For each episode, the first sample's observation after the last row.
    pub final_observation: Vec<u32>,
}

impl Log {
    /// The number of episodes.
    pub fn episodes(&self) -> usize {
        self.terminated.len()
    }

    /// The number of steps in all episodes.
    pub fn rows(&self) -> usize {
        self.action.len()
    }

    /// The length of the longest episode.
    pub fn horizon(&self) -> usize {
        self.spans().map(|rows| rows.len()).max().unwrap_or(0)
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.action_names
    }

    /// The names of the observations.
    pub fn observations(&self) -> &[String] {
        &self.observation_names
    }

    /// What the reader assumed or passed over.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The rows of each episode.
    pub(crate) fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }
}
