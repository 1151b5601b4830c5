//! Logged episodes, held column by column, and the one builder that makes them from named columns.
//!
//! A reader or a caller fills a `table` of `column`s. `guess` gives the columns their roles, and `build` checks the rows,
//! groups and orders them, and bins the observations.

mod build;
mod candidates;
mod column;
mod covariates;
mod design;
mod frame;
mod guess;
mod ids;
mod kinds;
mod labels;
mod names;
mod narrow;
mod number;
mod options;
mod privacy;
mod screen;
mod spellings;
mod subset;
mod suggest;
mod table;
mod tabulate;
mod time;
mod totals;

pub use build::{build, check_roles, log_from_columns};
pub use column::Column;
pub use covariates::{Availability, Covariate, MISSING, RuleColumn, Values};
pub use frame::{add_target, log_frame, log_from_frame, table_rows};
pub use guess::{guess, is_action, is_action_name, is_reward_name};
pub use labels::fold_label;
pub use names::{is_end_flag, is_known_name, is_step_name, is_target_name};
pub use narrow::{TableSize, columns_worth_reading};
pub use number::{UNDECODABLE, is_missing_label, is_number, label_number};
pub use options::{
    Assigned, Blank, Change, ColumnNames, Duplicates, Ends, EpisodeOutcome, FittedValues, LogColumns,
    LogOptions, NumberOrColumn, ObservationColumn, ObservationColumns, Stage, StageReward,
    TreatmentProbability,
};
pub use privacy::{Disclosure, WITHHELD};
pub use screen::ColumnWarning;
pub use subset::{Split, SplitRequest, split_log};
pub use suggest::suggest;
pub use table::{MOST_COLUMNS, Table};
pub use tabulate::{column_table, logged_table};

use crate::error::{Error, ErrorCode, Result};
use crate::model::Reference;
use covariates::Kept;
use labels::{Labels, Texts};
use names::as_headed;
use spellings::Spellings;
use std::ops::Range;

/// Logged episodes. There is at least one, and each has at least one step.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Log {
    pub(crate) observation_names: Vec<String>,
    pub(crate) action_names: Vec<String>,
    /// The first row of each episode, and then the number of rows. Rows are in order of episode and step.
    pub(crate) starts: Vec<u32>,
    /// For each episode: whether it ended by itself, as opposed to being cut off.
    pub(crate) terminated: Vec<bool>,
    /// For each episode, its sampling weight. A row that stands for a count of episodes is repeated instead.
    pub(crate) weights: Option<Vec<f64>>,
    /// For each episode, whether the reward of its last row was not recorded. That is stored as 0, and ends the episode.
    pub(crate) unrecorded: Option<Vec<bool>>,
    /// For each episode of a single step, its rank in time, if the file has a column of times. Every spelling of them gives the same.
    pub(crate) times: Option<Vec<f64>>,
    /// The share of the file's episodes that were left out.
    pub(crate) left_out: f64,
    /// Whether each episode's one step stands for all its rows, since it was assigned once.
    pub(crate) joins_visits: bool,
    /// Whether the short episodes are taken to have ended by themselves, though neither the file nor the user says so.
    pub(crate) assumes_ends: bool,
    /// Whether each episode's one outcome was moved to its last step.
    pub(crate) pays_once: bool,
    /// For each row, what was seen before acting.
    pub(crate) observation: Vec<u32>,
    pub(crate) action: Vec<u32>,
    pub(crate) spellings: Spellings,
    pub(crate) reward: Vec<f64>,
    /// For each row, the propensity: the behaviour policy's probability of the logged action.
    pub(crate) behavior_probability: Option<Vec<f64>>,
    /// The name of the propensities' column, by which a target may refer to them.
    pub(crate) behavior_column: Option<String>,
    /// Further columns of probabilities, by name, which a column policy can name.
    pub(crate) columns: Vec<(String, Vec<f64>)>,
    /// The file's other columns, each with why it was not kept.
    pub(crate) unkept_columns: Vec<(String, Error)>,
    /// What the file calls each episode. Empty if it gives no ids.
    pub(crate) episode_ids: Texts,
    /// For each episode, the index of its cluster, such as a user. Episodes of one cluster may be dependent.
    pub(crate) clusters: Option<Vec<u32>>,
    /// The name of each cluster. That of an episode without one is blank.
    pub(crate) cluster_ids: Texts,
    /// Whether some observation column holds numbers that were put into bins.
    pub(crate) binned: bool,
    pub(crate) covariates: Vec<Covariate>,
    /// The covariates whose rare categories were forgotten when this was made from part of another log.
    pub(crate) redacted: Vec<String>,
    /// An unavailable row's propensity is 1.
    pub(crate) available: Option<Availability>,
    /// For each action and row, the user's own estimate of the target's Q.
    pub(crate) fitted_values: Option<Vec<Vec<f64>>>,
    /// The columns of the observation and of the step, by name, for rules to test.
    pub(crate) kept: Vec<(String, Kept)>,
    pub(crate) second_samples: Option<SecondSamples>,
    pub(crate) hidden_states: Option<TrueStates>,
    /// For each row, its index in the table, if the caller asked for that.
    pub(crate) table_rows: Option<Vec<u32>>,
    /// The names of all the file's columns, and of any that the reader made.
    pub(crate) header: Vec<String>,
    pub(crate) roles: LogColumns,
    /// The options that the log was read with, apart from its roles.
    pub(crate) options: LogOptions,
    pub(crate) warnings: Vec<String>,
}

/// For each row, an independent second outcome of its belief and action (Section 5.1).
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct SecondSamples {
    pub reward: Vec<f64>,
    pub next_observation: Vec<u32>,
    /// For each episode, the first sample's observation after the last row.
    pub final_observation: Vec<u32>,
}

/// The states that a simulation passed through.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct TrueStates {
    pub names: Vec<String>,
    /// For each row, the state in which its action was taken.
    pub of_row: Vec<u32>,
}

impl Log {
    /// For the builder or the simulator to fill in. `Default` would let any caller make a log without episodes.
    pub(crate) fn blank() -> Self {
        Self {
            observation_names: Vec::new(),
            action_names: Vec::new(),
            starts: Vec::new(),
            terminated: Vec::new(),
            weights: None,
            unrecorded: None,
            times: None,
            left_out: 0.0,
            joins_visits: false,
            assumes_ends: false,
            pays_once: false,
            observation: Vec::new(),
            action: Vec::new(),
            spellings: Spellings::default(),
            reward: Vec::new(),
            behavior_probability: None,
            behavior_column: None,
            columns: Vec::new(),
            unkept_columns: Vec::new(),
            episode_ids: Texts::default(),
            clusters: None,
            cluster_ids: Texts::default(),
            binned: false,
            covariates: Vec::new(),
            redacted: Vec::new(),
            available: None,
            fitted_values: None,
            kept: Vec::new(),
            roles: LogColumns::default().settled(),
            options: LogOptions::default(),
            second_samples: None,
            hidden_states: None,
            table_rows: None,
            header: Vec::new(),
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

    /// What was guessed, assumed or left out when the log was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of the columns that a column policy can name.
    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().map(|column| &column.0).chain(&self.behavior_column).cloned().collect()
    }

    /// For each row, its value in one of [`columns`](Self::columns).
    pub fn column(&self, name: &str) -> Result<&[f64]> {
        let names = self.columns();
        let name = as_headed(name, names.iter().chain(self.unkept_columns.iter().map(|column| &column.0)));
        if let Some((_, why)) = self.unkept_columns.iter().find(|column| column.0 == name) {
            return Err(why.clone());
        }
        if names.is_empty() {
            return Err(Error::policy(format!(
                "The log has no column \"{name}\", nor any other of probabilities. Give the target as a table."
            )));
        }
        let index = Reference::from(name).resolve(&names, "column").map_err(|e| Error::policy(e.message))?;
        let kept = self.columns.get(index as usize).map(|column| &column.1);
        Ok(kept.or(self.behavior_probability.as_ref()).map_or(&[], Vec::as_slice))
    }

    /// The column that was taken for each role, guessed or given. Every role of a simulated log is null.
    pub fn roles(&self) -> &LogColumns {
        &self.roles
    }

    /// For each row, the index of its observation among [`observations`](Self::observations).
    pub fn observation_indices(&self) -> &[u32] {
        &self.observation
    }

    /// For each row, the index of its action among [`actions`](Self::actions).
    pub fn action_indices(&self) -> &[u32] {
        &self.action
    }

    /// For each row, the index of the model's state in which its action was taken, if the simulator kept those.
    pub fn hidden_state_indices(&self) -> Option<&[u32]> {
        self.hidden_states.as_ref().map(|hidden| &hidden.of_row[..])
    }

    /// For each row, its reward.
    pub fn rewards(&self) -> &[f64] {
        &self.reward
    }

    /// For each row, the behaviour policy's probability of the logged action, if the log has them.
    pub fn behavior_probabilities(&self) -> Option<&[f64]> {
        self.behavior_probability.as_deref()
    }

    /// For each episode, whether it ended by itself, as opposed to being cut off.
    pub fn terminated(&self) -> &[bool] {
        &self.terminated
    }

    /// For each episode, the index of its cluster from 0. None unless some episodes share a cluster.
    pub fn clusters(&self) -> Option<&[u32]> {
        self.clusters.as_deref()
    }

    /// An episode's id, or its index if the log has no ids.
    pub fn episode_name(&self, episode: usize) -> String {
        if episode < self.episode_ids.len() {
            self.episode_ids.get(episode).to_owned()
        } else {
            episode.to_string()
        }
    }

    /// The rows of one episode. Rows are in order of episode and step. Panics if there is no such episode.
    #[inline]
    pub fn span(&self, episode: usize) -> Range<usize> {
        self.starts[episode] as usize..self.starts[episode + 1] as usize
    }

    /// Whether a row begins an episode.
    pub(crate) fn is_first(&self, row: usize) -> bool {
        self.starts.binary_search(&(row as u32)).is_ok()
    }

    /// The rows of each episode.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }

    /// Whether the logging policy could choose in a row.
    pub(crate) fn has_choice(&self, row: usize) -> bool {
        self.available.as_ref().is_none_or(|available| available.of_row[row])
    }

    /// Gives each episode the first of its rows' labels that is not missing as its cluster.
    fn cluster_by(&mut self, labels: &Labels, episodes: impl Iterator<Item = impl Iterator<Item = usize>>) {
        let (mut names, is_missing) = (Labels::default(), number::missing_among(labels.texts()));
        for rows in episodes {
            let mut given = rows.map(|row| labels.text(labels.codes[row]));
            names.push(
                given
                    .find(|name| !is_missing(name) && !matches!(*name, "None" | "missing"))
                    .unwrap_or_default(),
            );
        }
        self.set_clusters(&names);
    }

    /// `names` holds each episode's cluster. An episode with a blank one is alone.
    fn set_clusters(&mut self, names: &Labels) {
        let (mut ids, mut known) = (Texts::default(), vec![None; names.distinct()]);
        let mut index = |code: u32| {
            known[code as usize].filter(|_| !names.text(code).is_empty()).unwrap_or_else(|| {
                ids.push(names.text(code));
                *known[code as usize].insert(ids.len() as u32 - 1)
            })
        };
        let clusters: Vec<u32> = names.codes.iter().map(|&code| index(code)).collect();
        let shared = ids.len() < clusters.len();
        (self.clusters, self.cluster_ids) = if shared { (Some(clusters), ids) } else { Default::default() };
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidLog, message)
}
