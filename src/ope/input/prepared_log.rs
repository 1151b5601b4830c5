//! A log prepared once for any number of targets: its labels, propensities, censoring, clusters, folds and beliefs.

use super::censoring::Censoring;
use super::design::{Design, MOST_CATEGORIES, MOST_STAGES, confounding_times};
use super::needs::{Need, needs};
use super::vocabulary::Vocabulary;
use crate::abstraction::{Abstraction, Centers};
use crate::error::{Error, ErrorCode, Result};
use crate::learning::FittedBeliefs;
use crate::learning::features::Feature;
use crate::limits::{LOG_CENTERS, Limit};
use crate::log::Log;
use crate::model::Model;
use crate::numeric::{DEFAULT_SEED, Rng, sort_by};
use crate::policy::{AgentState, CompiledPolicy, Memory, Tracker};
use crate::runtime::WHOLE_CORE;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;

/// In standard deviations of the likelihood-ratio statistic.
pub const BINNED_CONFOUNDING: f64 = 3.0;
const FOLD_STREAM: u32 = 6;
/// Units are dealt into this many parts, which make two folds or five.
const PARTS: usize = 10;
/// A smaller log is cross-fitted on five folds, so that each regression has most of it.
const ROWS_FOR_TWO_FOLDS: usize = 20_000;

pub struct PreparedLog<'a> {
    pub log: &'a Log,
    pub model: Option<&'a Model>,
    pub names: Vocabulary,
    pub horizon: usize,
    /// None if no episode is cut off before the horizon.
    pub censoring: Option<Censoring>,
    /// The seed of the folds and of the bootstrap.
    pub seed: u32,
    /// Whether estimated propensities replace any that the log holds.
    pub estimates_propensities: bool,
    /// The number of states in a hidden Markov model of the log, unless it is to be chosen.
    pub hidden_states: Option<u32>,
    has_covariates: bool,
    /// The number of independent units: clusters if the log has them, and otherwise episodes.
    pub units: usize,
    /// Whether the logged propensities are all large enough to divide by.
    pub(super) divisible: OnceCell<bool>,
    pub(super) estimated: OnceCell<Result<EstimatedPropensities>>,
    pub(super) regressed: OnceCell<Result<Vec<f64>>>,
    pub(super) behavior: OnceCell<Result<Behavior>>,
    design: OnceCell<Design>,
    pub(in crate::ope) fitted_beliefs: OnceCell<Result<FittedBeliefs>>,
    /// The short and the long memory's features.
    pub(super) fading: [OnceCell<Result<Vec<Feature>>>; 2],
    /// The episodes, longest first.
    by_length: OnceCell<Vec<u32>>,
    /// The rows that the model rules out, and the states that are possible, summed over rows.
    filtered: OnceCell<[usize; 2]>,
    pub(in crate::ope) folds: OnceCell<Vec<u8>>,
    /// The window and the cover that were chosen from the data, since several estimators ask for them.
    pub(super) automatic: [OnceCell<Abstraction>; 2],
}

/// How often each logged action was taken after its window.
pub struct EstimatedPropensities {
    pub of_row: Vec<f64>,
    pub window: u32,
    pub(super) log_likelihood: f64,
    pub(super) parameters: f64,
}

/// The behaviour policy's probability of each of the log's actions, at each row.
pub struct Behavior {
    pub(super) actions: usize,
    pub(super) probabilities: Vec<f64>,
    /// Whether they all follow from the logged propensities.
    pub is_exact: bool,
}

impl Behavior {
    #[inline]
    pub fn at(&self, row: usize) -> &[f64] {
        &self.probabilities[row * self.actions..][..self.actions]
    }
}

impl<'a> PreparedLog<'a> {
    pub fn new(log: &'a Log, model: Option<&'a Model>) -> Result<Self> {
        let last_cluster = log.clusters.iter().flatten().max();
        // In a log of single steps, the time is a covariate as soon as the logger changes with it.
        let is_roll_out = || {
            log.behavior_probability.is_none()
                && log.observations().len() <= MOST_CATEGORIES
                && confounding_times(log).is_some()
        };
        let has_covariates =
            WHOLE_CORE && (!log.covariates.is_empty() || log.available.is_some() || is_roll_out());
        let mut prepared = Self {
            log,
            model,
            names: Vocabulary::new(log, model)?,
            horizon: log.horizon(),
            censoring: Censoring::new(log),
            seed: DEFAULT_SEED,
            estimates_propensities: has_covariates && log.behavior_probability.is_none(),
            hidden_states: None,
            has_covariates,
            units: last_cluster.map_or(log.episodes(), |&last| last as usize + 1),
            divisible: OnceCell::new(),
            estimated: OnceCell::new(),
            regressed: OnceCell::new(),
            behavior: OnceCell::new(),
            design: OnceCell::new(),
            fitted_beliefs: OnceCell::new(),
            fading: Default::default(),
            by_length: OnceCell::new(),
            filtered: OnceCell::new(),
            folds: OnceCell::new(),
            automatic: Default::default(),
        };
        // So are the numbers behind binned observations, as soon as the logger's choices depend on them.
        if WHOLE_CORE && log.behavior_probability.is_none() && !has_covariates {
            let is_confounded = prepared.dependence_on_bins()? > BINNED_CONFOUNDING;
            (prepared.has_covariates, prepared.estimates_propensities) = (is_confounded, is_confounded);
        }
        Ok(prepared)
    }

    /// Whether propensities and Q are regressed on features, in place of being tabulated by the observations.
    #[inline]
    pub fn has_covariates(&self) -> bool {
        WHOLE_CORE && self.has_covariates
    }

    pub fn design(&self) -> &Design {
        let is_estimated = self.estimates_propensities || self.log.behavior_probability.is_none();
        self.design.get_or_init(|| Design::new(self.log, is_estimated))
    }

    /// Whether episodes are so short that each step has regressions of its own.
    pub fn is_staged(&self) -> bool {
        self.horizon <= MOST_STAGES
    }

    /// The number of those regressions.
    pub fn stages(&self) -> usize {
        if self.is_staged() { self.horizon } else { 1 }
    }

    #[inline]
    pub fn is_available(&self, row: usize) -> bool {
        self.log.available.as_ref().is_none_or(|available| available.of_row[row])
    }

    /// What was doubtful in matching the model to the log, and in making its features.
    pub fn log_warnings(&self) -> Vec<String> {
        let pooled = self
            .design
            .get()
            .iter()
            .flat_map(|design| &design.pooled)
            .map(|name| {
                format!(
                    "{} has too many rare categories for a regression, so they are pooled.",
                    crate::numeric::words::quoted(name)
                )
            })
            .collect();
        [self.names.warnings.clone(), self.names.ambiguities.clone(), pooled].concat()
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

    /// The independent unit that an episode belongs to.
    #[inline]
    pub fn unit(&self, episode: usize) -> usize {
        self.log.clusters.as_ref().map_or(episode, |clusters| clusters[episode] as usize)
    }

    /// Adds up one number for each episode within each unit.
    pub fn sum_by_unit(&self, by_episode: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.units];
        by_episode.enumerate().for_each(|(episode, term)| sums[self.unit(episode)] += term);
        sums
    }

    /// For each row, the mean of a term over the rows with the same abstract state and action.
    pub fn means_in_pairs(&self, states: &[u32], terms: &[f64]) -> Vec<f64> {
        let (mut sums, pair) =
            (FxHashMap::<_, [f64; 2]>::default(), |row: usize| (states[row], self.action(row)));
        for (row, term) in terms.iter().enumerate() {
            let sums = sums.entry(pair(row)).or_default();
            *sums = [sums[0] + term, sums[1] + 1.0];
        }
        (0..terms.len()).map(|row| sums[&pair(row)]).map(|[sum, rows]| sum / rows).collect()
    }

    /// Which of two folds an episode is in.
    pub fn fold(&self, episode: usize) -> usize {
        self.fold_of(episode, 2)
    }

    pub fn require_folds(&self) -> Result<()> {
        let what = "at least two independent episodes, to fit Q on one fold and use it on the other";
        if self.units < 2 { Err(needs(what)) } else { Ok(()) }
    }

    pub fn regression_folds(&self) -> usize {
        if self.log.rows() < ROWS_FOR_TWO_FOLDS && self.units >= PARTS { 5 } else { 2 }
    }

    /// Which of two or five folds an episode is in. Units are shuffled first, so that an assignment of actions in turn, or by
    /// id, can't line up with the folds.
    pub fn fold_of(&self, episode: usize, count: usize) -> usize {
        let folds = self.folds.get_or_init(|| {
            let mut folds: Vec<u8> = (0..self.units).map(|unit| (unit % PARTS) as u8).collect();
            Rng::stream(self.seed, FOLD_STREAM).shuffle(&mut folds);
            folds
        });
        usize::from(folds[self.unit(episode)]) % count
    }

    /// The factor by which an episode's weight changes after a row, to allow for censoring.
    #[inline]
    pub fn censoring_weight(&self, row: usize) -> f64 {
        self.censoring.as_ref().map_or(1.0, |censoring| censoring.weights[row])
    }

    /// How much a row counts in a fitted model of one step. Such a fit leaves out the rows that were cut off, so those
    /// that go on count for more; otherwise it would find too many episodes terminating.
    #[inline]
    pub fn transition_weight(&self, row: usize) -> f64 {
        self.censoring_weight(row).max(1.0)
    }

    /// The (episode, row) of each episode that is still running at a step, counted from 0.
    pub fn at_step(&self, step: usize) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        let order = self.by_length.get_or_init(|| {
            let mut order: Vec<u32> = (0..self.log.episodes() as u32).collect();
            sort_by(&mut order, |&a, &b| self.rows(b as usize).len().cmp(&self.rows(a as usize).len()));
            order
        });
        order
            .iter()
            .map_while(move |&episode| Some((episode as usize, self.rows(episode as usize).nth(step)?)))
    }

    pub fn cursor<'c>(&'c self, policies: &[&'c dyn CompiledPolicy], also: Memory) -> LogCursor<'c> {
        LogCursor {
            prepared: self,
            tracker: Tracker::new(self.model, policies, also),
            agent_state: AgentState::default(),
        }
    }

    pub fn require_model(&self) -> Result<&'a Model> {
        self.model.ok_or_else(|| Need::Model.unmet())
    }

    /// An ε-net of the log's beliefs.
    pub fn net(&self, epsilon: f64) -> Result<Centers> {
        self.net_within(epsilon, LOG_CENTERS)
    }

    /// The same, refused as soon as it has more centres than a limit.
    pub fn net_within(&self, epsilon: f64, limit: Limit) -> Result<Centers> {
        let mut centers = Centers::new(self.require_model()?.states().len());
        let mut cursor = self.cursor(&[], Memory::BELIEF);
        for rows in self.log.spans() {
            for row in rows.clone() {
                cursor.enter(row, rows.start);
                if !centers.covers(&cursor.agent_state.belief, epsilon) {
                    if centers.len() as u64 == limit.most {
                        let Limit { most, what } = limit;
                        let message = format!("This needs more than {most} {what}. Use a larger epsilon.");
                        return Err(Error::new(ErrorCode::Limit, message));
                    }
                    centers.push(&cursor.agent_state.belief)?;
                }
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
            for rows in self.log.spans().take_while(|_| self.model.is_some()) {
                for row in rows.clone() {
                    impossible += usize::from(!cursor.enter(row, rows.start));
                    support = support.saturating_add(cursor.agent_state.belief.len());
                }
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
    /// Moves to `row` from the row before, or begins the episode if `row` is its `first`. Returns whether the model allows it.
    #[inline]
    pub fn enter(&mut self, row: usize, first: usize) -> bool {
        let observation = self.prepared.observation(row);
        if row == first {
            self.tracker.start(&mut self.agent_state, observation)
        } else {
            self.tracker.advance(&mut self.agent_state, self.prepared.action(row - 1), observation)
        }
    }
}
