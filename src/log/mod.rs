//! Logged episodes, held column by column.

mod tabulate;

pub use tabulate::{column_table, logged_table};

use crate::error::{Error, Result};
use crate::model::Reference;
use std::ops::Range;

/// Logged episodes. There is at least one, and each has at least one step.
#[derive(Clone, Debug, PartialEq)]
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
    /// The name that those chances had in the file.
    pub(crate) behavior_column: Option<String>,
    /// Further columns of probabilities, by name, which a column policy can name.
    pub(crate) columns: Vec<(String, Vec<f64>)>,
    /// The file's other columns, each with why it was not kept.
    pub(crate) unkept_columns: Vec<(String, Error)>,
    /// What the file calls each episode. Empty if it gives no ids.
    pub(crate) episode_ids: Texts,
    /// For each episode, the index of its cluster, such as a user. Episodes of one cluster may be dependent.
    pub(crate) clusters: Option<Vec<u32>>,
    /// Whether some observation column holds numbers that were put into bins.
    pub(crate) binned: bool,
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

/// Many short texts, end to end, in whatever encoding their file had.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Texts {
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }
}

impl Log {
    /// For a reader or the simulator to fill in. `Default` would let any caller make a log without episodes.
    pub(crate) fn blank() -> Self {
        Self {
            observation_names: Vec::new(),
            action_names: Vec::new(),
            starts: Vec::new(),
            terminated: Vec::new(),
            observation: Vec::new(),
            action: Vec::new(),
            reward: Vec::new(),
            behavior_probability: None,
            behavior_column: None,
            columns: Vec::new(),
            unkept_columns: Vec::new(),
            episode_ids: Texts::default(),
            clusters: None,
            binned: false,
            second_samples: None,
            warnings: Vec::new(),
        }
    }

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

    /// The names of the observations. A log drawn from a model that emits nothing at first has `(start)` among them.
    pub fn observations(&self) -> &[String] {
        &self.observation_names
    }

    /// What the reader assumed or passed over.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of the columns that a column policy can name.
    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().map(|column| &column.0).chain(&self.behavior_column).cloned().collect()
    }

    /// A column of probabilities, by its name in the file.
    pub(crate) fn column(&self, name: &str) -> Result<&[f64]> {
        if let Some((_, why)) = self.unkept_columns.iter().find(|column| column.0 == name) {
            return Err(why.clone());
        }
        let names = self.columns();
        if names.is_empty() {
            return Err(Error::policy(format!(
                "The log has no column \"{name}\", nor any other of probabilities. Give the target as a table."
            )));
        }
        let index = Reference::from(name).resolve(&names, "column").map_err(|e| Error::policy(e.message))?;
        let kept = self.columns.get(index as usize).map(|column| &column.1);
        Ok(kept.or(self.behavior_probability.as_ref()).map_or(&[], Vec::as_slice))
    }

    /// An episode's id in the file, or else its place from 0.
    pub(crate) fn episode_name(&self, episode: usize) -> String {
        if episode < self.episode_ids.len() {
            return String::from_utf8_lossy(self.episode_ids.get(episode)).into_owned();
        }
        episode.to_string()
    }

    /// The same log with every longer episode cut off after this many steps.
    pub(crate) fn first_steps(&self, steps: usize) -> Self {
        let rows: Vec<usize> = self.spans().flat_map(|rows| rows.take(steps)).collect();
        let labels = |column: &[u32]| rows.iter().map(|&row| column[row]).collect();
        let numbers = |column: &[f64]| rows.iter().map(|&row| column[row]).collect();
        let mut starts = vec![0];
        self.spans().for_each(|rows| starts.push(starts[starts.len() - 1] + rows.len().min(steps) as u32));
        let second_samples = self.second_samples.as_ref().map(|second| SecondSamples {
            reward: numbers(&second.reward),
            next_observation: labels(&second.next_observation),
            final_observation: (self.spans().zip(&second.final_observation))
                .map(|(mut rows, &last)| rows.nth(steps).map_or(last, |next| self.observation[next]))
                .collect(),
        });
        Self {
            observation_names: self.observation_names.clone(),
            action_names: self.action_names.clone(),
            starts,
            terminated: self
                .spans()
                .zip(&self.terminated)
                .map(|(rows, &ended)| ended && rows.len() <= steps)
                .collect(),
            observation: labels(&self.observation),
            action: labels(&self.action),
            reward: numbers(&self.reward),
            behavior_probability: self.behavior_probability.as_deref().map(numbers),
            behavior_column: self.behavior_column.clone(),
            columns: self.columns.iter().map(|(name, column)| (name.clone(), numbers(column))).collect(),
            unkept_columns: self.unkept_columns.clone(),
            episode_ids: self.episode_ids.clone(),
            clusters: self.clusters.clone(),
            binned: self.binned,
            second_samples,
            warnings: Vec::new(),
        }
    }

    /// The rows of one episode.
    #[inline]
    pub(crate) fn span(&self, episode: usize) -> Range<usize> {
        self.starts[episode] as usize..self.starts[episode + 1] as usize
    }

    /// The rows of each episode.
    pub(crate) fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }
}
