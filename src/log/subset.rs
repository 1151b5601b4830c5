//! Logs made from part of another: some of its episodes, or the first steps of each.

use super::covariates::{Availability, Kept, MISSING, Values};
use super::labels::Labels;
use super::privacy::Disclosure;
use super::spellings::{Coded, Spellings};
use super::{Log, SecondSamples, TrueStates};
use crate::error::{Error, Result};
use crate::limits;
use crate::numeric::words::quoted;
use crate::numeric::{DEFAULT_SEED, Rng};

/// How [`split_log`] should divide a log.
#[apply(request!)]
#[derive(Default)]
#[serde(default)]
pub struct SplitRequest {
    /// The same seed gives the same split. There is a fixed default.
    pub seed: Option<u32>,
    /// The share of the episodes, or of the clusters, that is held out. The default is a half.
    pub share: Option<f64>,
}

/// Two logs with no episode and no cluster in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Split {
    /// The episodes to learn or choose a policy on.
    pub training: Log,
    /// The episodes to judge it on.
    pub held_out: Log,
}

/// Divides a log's episodes at random, so that a policy can be learnt on some and judged on the others.
/// A cluster stays whole, and each part keeps the log's order.
pub fn split_log(log: &Log, request: &SplitRequest) -> Result<Split> {
    let share = request.share.unwrap_or(0.5);
    if !(share > 0.0 && share < 1.0) {
        return Err(Error::request(format!(
            "share is {share}. Give the share to hold out, above 0 and below 1."
        )));
    }
    let (units, what) = match log.clusters {
        Some(_) => (log.cluster_ids.len(), "cluster"),
        None => (log.episodes(), "episode"),
    };
    if units < 2 {
        return Err(Error::request(format!(
            "The log has one {what}, so it can't be split. Give at least two."
        )));
    }
    let count = (libm::round(share * units as f64) as usize).clamp(1, units - 1);
    let mut is_held_out: Vec<bool> = (0..units).map(|unit| unit < count).collect();
    Rng::new(request.seed.unwrap_or(DEFAULT_SEED)).shuffle(&mut is_held_out);
    let unit = |episode: usize| log.clusters().map_or(episode, |clusters| clusters[episode] as usize);
    let (held_out, training): (Vec<_>, Vec<_>) =
        (0..log.episodes()).partition(|&episode| is_held_out[unit(episode)]);
    Ok(Split { training: log.select(&training)?, held_out: log.select(&held_out)? })
}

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
        let mut log = self.rearranged(episodes, &|_| usize::MAX);
        log.episode_ids = episodes.iter().map(|&episode| self.episode_name(episode)).collect();
        let mut is_selected = vec![false; count];
        episodes.iter().for_each(|&episode| is_selected[episode] = true);
        if is_selected.contains(&false) {
            log.forget_others(&Disclosure::of(self));
        }
        Ok(log)
    }

    /// Removes from part of a log what it still holds of single episodes of the rest, since a part may be passed on.
    fn forget_others(&mut self, whole: &Disclosure) {
        self.warnings.iter_mut().for_each(|warning| *warning = whole.redacted(warning));
        for (name, why) in &mut self.unkept_columns {
            *why = Error::policy(format!("The column {} was not kept as probabilities.", quoted(name)));
        }
        for covariate in &mut self.covariates {
            if let Values::Categories { names, codes } = &mut covariate.values {
                let mut is_used = vec![false; names.len()];
                codes.iter().filter(|&&code| code != MISSING).for_each(|&code| is_used[code as usize] = true);
                let is_kept = |code: usize, name: &str| is_used[code] || !whole.is_rare(name);
                if !names.iter().enumerate().all(|(code, name)| is_kept(code, name)) {
                    self.redacted.push(covariate.name.clone());
                    covariate.values.retain_categories(is_kept);
                }
            }
        }
    }

    /// The same log with every longer episode cut off after this many steps.
    pub(crate) fn first_steps(&self, steps: usize) -> Self {
        Self {
            episode_ids: self.episode_ids.clone(),
            clusters: self.clusters.clone(),
            cluster_ids: self.cluster_ids.clone(),
            ..self.subset(&(0..self.episodes()).collect::<Vec<_>>(), &|_| steps)
        }
    }

    /// So many of the first steps of each of these episodes.
    pub(super) fn rearranged(&self, episodes: &[usize], steps: &dyn Fn(usize) -> usize) -> Self {
        let mut log = Self { warnings: self.warnings.clone(), ..self.subset(episodes, steps) };
        if self.episode_ids.len() > 0 {
            log.episode_ids = episodes.iter().map(|&episode| self.episode_ids.get(episode)).collect();
        }
        if let Some(clusters) = &self.clusters {
            let mut names = Labels::default();
            episodes.iter().for_each(|&episode| names.push(self.cluster_ids.get(clusters[episode] as usize)));
            log.set_clusters(&names);
        }
        log
    }

    /// The same without their ids, their clusters and the warnings.
    fn subset(&self, episodes: &[usize], steps: &dyn Fn(usize) -> usize) -> Self {
        let spans = || episodes.iter().map(|&episode| (episode, self.span(episode)));
        let rows: Vec<usize> = spans().flat_map(|(episode, rows)| rows.take(steps(episode))).collect();
        let labels = |column: &[u32]| rows.iter().map(|&row| column[row]).collect();
        let coded = |(names, codes): &Coded| (names.clone(), labels(codes));
        let numbers = |column: &[f64]| rows.iter().map(|&row| column[row]).collect();
        let kept = |(name, kept): &(String, Kept)| match kept {
            Kept::OfRow(values) => (name.clone(), Kept::OfRow(values.at(rows.iter().copied()))),
            _ => (name.clone(), kept.clone()),
        };
        let mut starts = vec![0];
        spans().for_each(|(episode, rows)| {
            starts.push(starts[starts.len() - 1] + rows.len().min(steps(episode)) as u32)
        });
        let second_samples = self.second_samples.as_ref().map(|second| SecondSamples {
            reward: numbers(&second.reward),
            next_observation: labels(&second.next_observation),
            final_observation: spans()
                .map(|(episode, mut rows)| {
                    rows.nth(steps(episode))
                        .map_or(second.final_observation[episode], |next| self.observation[next])
                })
                .collect(),
        });
        Self {
            observation_names: self.observation_names.clone(),
            action_names: self.action_names.clone(),
            starts,
            terminated: spans()
                .map(|(episode, rows)| self.terminated[episode] && rows.len() <= steps(episode))
                .collect(),
            weights: self.weights.as_ref().map(|weights| spans().map(|span| weights[span.0]).collect()),
            unrecorded: self.unrecorded.as_ref().map(|unrecorded| {
                spans().map(|(episode, rows)| unrecorded[episode] && rows.len() <= steps(episode)).collect()
            }),
            times: self.times.as_ref().map(|times| spans().map(|span| times[span.0]).collect()),
            left_out: self.left_out,
            joins_visits: self.joins_visits,
            assumes_ends: self.assumes_ends,
            pays_once: self.pays_once,
            options: self.options.clone(),
            observation: labels(&self.observation),
            action: labels(&self.action),
            spellings: Spellings {
                actions: self.spellings.actions.as_ref().map(coded),
                observations: self.spellings.observations.as_ref().map(coded),
            },
            reward: numbers(&self.reward),
            behavior_probability: self.behavior_probability.as_deref().map(numbers),
            behavior_column: self.behavior_column.clone(),
            columns: self.columns.iter().map(|(name, column)| (name.clone(), numbers(column))).collect(),
            unkept_columns: self.unkept_columns.clone(),
            binned: self.binned,
            redacted: self.redacted.clone(),
            covariates: self.covariates.iter().map(|covariate| covariate.at(episodes, &rows)).collect(),
            available: self.available.as_ref().map(|available| Availability {
                of_row: rows.iter().map(|&row| available.of_row[row]).collect(),
                untreated: available.untreated,
            }),
            fitted_values: (self.fitted_values.as_ref())
                .map(|actions| actions.iter().map(|values| numbers(values)).collect()),
            kept: self.kept.iter().map(kept).collect(),
            second_samples,
            hidden_states: (self.hidden_states.as_ref())
                .map(|hidden| TrueStates { names: hidden.names.clone(), of_row: labels(&hidden.of_row) }),
            table_rows: self.table_rows.as_deref().map(labels),
            header: self.header.clone(),
            roles: self.roles.clone(),
            ..Self::blank()
        }
    }
}
