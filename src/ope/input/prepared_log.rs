//! A log prepared once for any number of targets: its labels, its independent units, and what is known of the logger.

use super::needs::Need;
use super::vocabulary::Vocabulary;
use crate::abstraction::{Abstraction, Centers};
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{LOG_CENTERS, Limit};
use crate::log::Log;
use crate::model::Model;
use crate::numeric::vector::add_scaled;
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{AgentState, CompiledPolicy, Memory, Tracker};
use std::ops::Range;
use std::sync::OnceLock;

const RANK_STREAM: u32 = 6;

/// An episode, and one of its rows.
pub type Place = (usize, usize);

pub struct PreparedLog<'a> {
    pub log: &'a Log,
    pub model: Option<&'a Model>,
    pub names: Vocabulary,
    pub horizon: usize,
    pub seed: u32,
    /// The number of independent units: clusters if the log has them, and otherwise episodes.
    pub units: usize,
    /// Whether estimated propensities replace any that the log holds.
    pub estimates_propensities: bool,
    /// Whether estimators report each row's weight and fitted values.
    pub keeps_rows: bool,
    /// None unless it was needed, or follows from the logged propensities.
    pub behavior: Option<Behavior>,
    /// For each row: 0 if its episode is lost there, and otherwise 1 / P(not lost there). None if no episode is.
    pub censoring: Option<Vec<f64>>,
    /// For each episode, the place of its unit in a random order.
    pub ranks: Vec<u32>,
    mean_sampling_weight: f64,
    /// The episodes, longest first.
    by_length: Vec<u32>,
    /// The rows that the model rules out, and the states that are possible, summed over rows.
    filtered: OnceLock<[usize; 2]>,
    /// The window and the cover that were chosen from the data, since several estimators ask for them.
    pub(super) automatic: [OnceLock<Abstraction>; 2],
}

/// The behaviour policy's probability of each of the log's actions, at each row.
pub struct Behavior {
    pub actions: usize,
    pub probabilities: Vec<f64>,
    /// The estimate for each row's own action, kept away from 0. None if all follow from the logged propensities.
    pub estimated: Option<Vec<f64>>,
}

impl Behavior {
    #[inline]
    pub fn at(&self, row: usize) -> &[f64] {
        &self.probabilities[row * self.actions..][..self.actions]
    }

    /// The mean of 1/p is at most the number of actions, but noise in `estimated` makes it larger. This scales that away.
    pub fn rescaled(&self, prepared: &PreparedLog) -> Option<Vec<f64>> {
        let (estimated, mut sums) = (self.estimated.as_ref()?, [0.0; 2]);
        for (episode, row) in prepared.places().filter(|place| prepared.is_available(place.1)) {
            add_scaled(
                &mut sums,
                prepared.sampling_weight(episode),
                &[1.0 / estimated[row], self.actions as f64],
            );
        }
        let scale = |row| if prepared.is_available(row) { (sums[0] / sums[1]).max(1.0) } else { 1.0 };
        Some(estimated.iter().enumerate().map(|(row, p)| scale(row) * p).collect())
    }
}

impl<'a> PreparedLog<'a> {
    pub fn new(log: &'a Log, model: Option<&'a Model>) -> Result<Self> {
        Self::seeded(log, model, DEFAULT_SEED)
    }

    pub fn seeded(log: &'a Log, model: Option<&'a Model>, seed: u32) -> Result<Self> {
        let units = log.clusters.iter().flatten().max().map_or(log.episodes(), |&last| last as usize + 1);
        let mut ranks: Vec<u32> = (0..units as u32).collect();
        Rng::stream(seed, RANK_STREAM).shuffle(&mut ranks);
        if let Some(clusters) = &log.clusters {
            ranks = clusters.iter().map(|&cluster| ranks[cluster as usize]).collect();
        }
        let mut by_length: Vec<u32> = (0..log.episodes() as u32).collect();
        by_length.sort_by_key(|&episode| std::cmp::Reverse(log.span(episode as usize).len()));
        let mean = |weights: &Vec<f64>| weights.iter().sum::<f64>() / weights.len() as f64;
        Ok(Self {
            log,
            model,
            names: Vocabulary::new(log, model)?,
            horizon: log.horizon(),
            seed,
            units,
            estimates_propensities: false,
            keeps_rows: false,
            behavior: None,
            censoring: None,
            ranks,
            mean_sampling_weight: log.weights.as_ref().map_or(1.0, mean),
            by_length,
            filtered: OnceLock::new(),
            automatic: Default::default(),
        })
    }

    #[inline]
    pub fn is_available(&self, row: usize) -> bool {
        self.log.available.as_ref().is_none_or(|available| available.of_row[row])
    }

    #[inline]
    pub fn action(&self, row: usize) -> u32 {
        self.names.action_of[self.log.action[row] as usize]
    }

    #[inline]
    pub fn observation(&self, row: usize) -> u32 {
        self.names.observation_of[self.log.observation[row] as usize]
    }

    #[inline]
    pub fn rows(&self, episode: usize) -> Range<usize> {
        self.log.span(episode)
    }

    /// The independent unit that an episode belongs to. Units are numbered at random, so folds, groups and samples that go
    /// by this number owe nothing to the order of the file.
    #[inline]
    pub fn unit(&self, episode: usize) -> usize {
        self.ranks[episode] as usize
    }

    /// Adds up one number for each episode within each unit.
    pub fn sum_by_unit(&self, by_episode: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.units];
        by_episode.enumerate().for_each(|(episode, term)| sums[self.unit(episode)] += term);
        sums
    }

    /// How many episodes this one stands for, scaled to a mean of 1.
    #[inline]
    pub fn sampling_weight(&self, episode: usize) -> f64 {
        self.log.weights.as_ref().map_or(1.0, |weights| weights[episode] / self.mean_sampling_weight)
    }

    /// Whether the log stops following an episode before the horizon.
    pub fn is_cut_off(&self, episode: usize) -> bool {
        !self.log.terminated[episode]
            && self.rows(episode).len() < self.horizon
            && !self.is_unrecorded(episode)
    }

    /// Whether the reward of an episode's last row is not known.
    pub fn is_unrecorded(&self, episode: usize) -> bool {
        self.log.unrecorded.as_ref().is_some_and(|unrecorded| unrecorded[episode])
    }

    /// The factor by which an episode's weight changes at a row, to allow for censoring.
    #[inline]
    pub fn censoring_weight(&self, row: usize) -> f64 {
        self.censoring.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// How much a row counts in a fitted model of one step. Such a fit leaves out the rows that were cut off, so those
    /// that go on count for more; otherwise it would find too many episodes terminating.
    #[inline]
    pub fn transition_weight(&self, row: usize) -> f64 {
        self.censoring_weight(row).max(1.0)
    }

    /// Every row, in order.
    pub fn places(&self) -> impl Iterator<Item = Place> + '_ {
        self.log.spans().enumerate().flat_map(|(episode, rows)| rows.map(move |row| (episode, row)))
    }

    /// A row's step, counted from 0.
    #[inline]
    pub fn step(&self, (episode, row): Place) -> usize {
        row - self.rows(episode).start
    }

    #[inline]
    pub fn is_last(&self, (episode, row): Place) -> bool {
        row + 1 == self.rows(episode).end
    }

    /// The row of each episode that is still running at a step, counted from 0.
    pub fn at_step(&self, step: usize) -> impl Iterator<Item = Place> + Clone + '_ {
        self.by_length
            .iter()
            .map_while(move |&episode| Some((episode as usize, self.rows(episode as usize).nth(step)?)))
    }

    pub fn cursor<'c>(&'c self, policies: &[&'c dyn CompiledPolicy], also: Memory) -> LogCursor<'c> {
        let tracker = Tracker::new(self.model, policies, also);
        LogCursor { prepared: self, tracker, agent_state: AgentState::default() }
    }

    pub fn require_model(&self) -> Result<&'a Model> {
        self.model.ok_or_else(|| Need::Model.unmet())
    }

    /// An ε-net of the log's beliefs.
    pub fn net(&self, epsilon: f64) -> Result<Centers> {
        self.net_within(epsilon, LOG_CENTERS)
    }

    /// The same, refused as soon as it has more centres than a limit.
    pub fn net_within(&self, epsilon: f64, Limit { most, what }: Limit) -> Result<Centers> {
        let mut centers = Centers::new(self.require_model()?.states().len());
        let mut cursor = self.cursor(&[], Memory::BELIEF);
        for place in self.places() {
            cursor.enter(place);
            if !centers.covers(&cursor.agent_state.belief, epsilon) {
                if centers.len() as u64 == most {
                    let message = format!("This needs more than {most} {what}. Use a larger epsilon.");
                    return Err(Error::new(ErrorCode::Limit, message));
                }
                centers.push(&cursor.agent_state.belief)?;
            }
        }
        Ok(centers)
    }

    /// How many rows hold an observation that the model rules out. The filter ignores those observations.
    pub fn impossible_rows(&self) -> usize {
        self.filtered()[0]
    }

    /// The mean number of states that a logged belief leaves possible.
    pub fn mean_support(&self) -> f64 {
        self.filtered()[1] as f64 / self.log.rows() as f64
    }

    fn filtered(&self) -> [usize; 2] {
        *self.filtered.get_or_init(|| {
            let (mut cursor, mut impossible, mut support) = (self.cursor(&[], Memory::BELIEF), 0, 0_usize);
            for place in self.places().take_while(|_| self.model.is_some()) {
                impossible += usize::from(!cursor.enter(place));
                support = support.saturating_add(cursor.agent_state.belief.len());
            }
            [impossible, support]
        })
    }
}

/// Follows episodes row by row, so that beliefs need not be stored.
pub struct LogCursor<'c> {
    prepared: &'c PreparedLog<'c>,
    pub tracker: Tracker<'c>,
    pub agent_state: AgentState,
}

impl LogCursor<'_> {
    /// Moves to a row from the row before, or begins its episode. Returns whether the model allows it.
    #[inline]
    pub fn enter(&mut self, (episode, row): Place) -> bool {
        let observation = self.prepared.observation(row);
        if self.prepared.step((episode, row)) == 0 {
            self.tracker.start(&mut self.agent_state, observation)
        } else {
            self.tracker.advance(&mut self.agent_state, self.prepared.action(row - 1), observation)
        }
    }
}
