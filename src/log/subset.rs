//! Logs made from part of another: some of its episodes, or the first steps of each.

use super::labels::Labels;
use super::{Log, SecondSamples};
use crate::error::{Error, Result};
use crate::limits;

impl Log {
    /// A log of these episodes, by index from 0 and in this order. An index may be repeated, as in a resample.
    /// The names of actions and observations stay the same, even those that no longer occur.
    pub fn select(&self, episodes: &[usize]) -> Result<Self> {
        let count = self.episodes();
        if let Some(episode) = episodes.iter().find(|&&episode| episode >= count) {
            return Err(Error::request(format!(
                "There is no episode {episode}. Give indices below {count}."
            )));
        }
        if episodes.is_empty() {
            return Err(Error::request("No episode is selected. Give at least one."));
        }
        limits::ROWS.check(episodes.iter().map(|&episode| self.span(episode).len() as u64).sum())?;
        let mut log = self.subset(episodes, usize::MAX);
        log.episode_ids = episodes.iter().map(|&episode| self.episode_name(episode)).collect();
        log.warnings = self.warnings.clone();
        if let Some(clusters) = &self.clusters {
            let mut names = Labels::default();
            episodes.iter().for_each(|&episode| names.push(self.cluster_ids.get(clusters[episode] as usize)));
            log.set_clusters(&names);
        }
        Ok(log)
    }

    /// The same log with every longer episode cut off after this many steps.
    pub(crate) fn first_steps(&self, steps: usize) -> Self {
        Self {
            episode_ids: self.episode_ids.clone(),
            clusters: self.clusters.clone(),
            cluster_ids: self.cluster_ids.clone(),
            ..self.subset(&(0..self.episodes()).collect::<Vec<_>>(), steps)
        }
    }

    /// The first steps of these episodes, without their ids and clusters.
    fn subset(&self, episodes: &[usize], steps: usize) -> Self {
        let spans = || episodes.iter().map(|&episode| (episode, self.span(episode)));
        let rows: Vec<usize> = spans().flat_map(|(_, rows)| rows.take(steps)).collect();
        let labels = |column: &[u32]| rows.iter().map(|&row| column[row]).collect();
        let numbers = |column: &[f64]| rows.iter().map(|&row| column[row]).collect();
        let mut starts = vec![0];
        spans().for_each(|(_, rows)| starts.push(starts[starts.len() - 1] + rows.len().min(steps) as u32));
        let second_samples = self.second_samples.as_ref().map(|second| SecondSamples {
            reward: numbers(&second.reward),
            next_observation: labels(&second.next_observation),
            final_observation: spans()
                .map(|(episode, mut rows)| {
                    rows.nth(steps).map_or(second.final_observation[episode], |next| self.observation[next])
                })
                .collect(),
        });
        Self {
            observation_names: self.observation_names.clone(),
            action_names: self.action_names.clone(),
            starts,
            terminated: spans()
                .map(|(episode, rows)| self.terminated[episode] && rows.len() <= steps)
                .collect(),
            observation: labels(&self.observation),
            action: labels(&self.action),
            reward: numbers(&self.reward),
            behavior_probability: self.behavior_probability.as_deref().map(numbers),
            behavior_column: self.behavior_column.clone(),
            columns: self.columns.iter().map(|(name, column)| (name.clone(), numbers(column))).collect(),
            unkept_columns: self.unkept_columns.clone(),
            binned: self.binned,
            second_samples,
            roles: self.roles.clone(),
            ..Self::blank()
        }
    }
}
