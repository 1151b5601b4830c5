//! The summary of a long history: beliefs, learned features and fading averages, in levels of rising memory.

use super::cross_fit::CrossFit;
use super::summary::{ACTIONS_REMEMBERED, SHORT_EPISODES, SHORT_MEMORY, Summary, fading, fading_feature};
use crate::error::Result;
use crate::learning::FittedBeliefs;
use crate::learning::features::{Feature, Regressors, by_frequency, standardized};
use crate::learning::regression::{Hinge, Learners, log_odds};
use crate::learning::spread_indices;
use crate::numeric::Sample;
use crate::ope::input::{Place, PreparedLog};
use crate::policy::Memory;
use crate::runtime::Progress;

/// The share of a fading average that survives a step, in the long memory.
const LONG_MEMORY: f64 = 0.9;
/// The share of each later reward that a learned feature looks ahead to: none, and about five steps' worth.
const LOOKING_AHEAD: [f64; 2] = [0.0, 0.8];
const ROWS_LEARNED: usize = 20_000;
/// A given model's beliefs are features if it has no more states than this. Otherwise a smaller model is fitted.
pub const MOST_GIVEN_STATES: usize = 16;
/// Products are taken with the beliefs in this many states.
const STATES_MULTIPLIED: usize = 5;
/// With this many rows, Q may bend in the first few learned features.
const ROWS_FOR_HINGES: usize = 1500;
const FEATURES_BENT: usize = 4;
/// Log odds are taken no further out than this probability, so that a row with no choice has finite ones.
const LEAST_CHANCE: f64 = 0.01;

/// How much of the past a linear Q sees. Each level has the features of those before it.
#[apply(data!)]
#[derive(Copy, Default, Eq, PartialOrd, Ord)]
pub enum MemoryLevel {
    /// The row's own columns.
    Row,
    /// The beliefs of the model that was given, or of a hidden Markov model that is fitted to the log; and what trees
    /// expect of the rewards; and if those come at the end, running sums.
    Beliefs,
    /// The columns' changes and fading averages.
    Trends,
    /// The last two actions, or all the earlier ones of a short episode.
    Recent,
    /// Fading averages of the actions, of which 0.7 survives each step.
    #[default]
    Short,
    /// Fading averages of which 0.9 survives.
    Long,
    /// Sums over the whole episode so far.
    Whole,
    /// Products of the fading averages with each other and with the beliefs, so that effects need not add up.
    Curved,
}

impl MemoryLevel {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Row => "current row",
            Self::Beliefs => "beliefs",
            Self::Trends => "trends",
            Self::Recent => "recent actions",
            Self::Short => "short memory",
            Self::Long => "long memory",
            Self::Whole => "whole memory",
            Self::Curved => "curved memory",
        }
    }

    /// How an action can go on having an effect, as the end of "An action affects later rewards only…".
    pub(crate) fn lasts(self) -> &'static str {
        match self {
            Self::Row => "through the next row's columns",
            Self::Beliefs | Self::Trends => "through the logged columns and a fitted hidden state",
            Self::Recent => "through the logged columns and a fitted hidden state, or else for 2 steps",
            Self::Short => "through the logged columns and a fitted hidden state, or else for about 5 steps",
            Self::Long => "through the logged columns and a fitted hidden state, or else for about 15 steps",
            Self::Whole => {
                "through the logged columns, a fitted hidden state, and how often it has been taken"
            }
            Self::Curved => {
                "through the logged columns, a fitted hidden state, and how often and how lately it has been taken"
            }
        }
    }
}

/// How a feature enters Q.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It describes the present state. Each action has a slope of its own on it.
    State,
    /// So it has on these.
    ByAction,
    /// One slope serves all actions.
    Shared,
}

/// The features of a linear Q, in the order of their roles.
pub struct Design<'a> {
    pub regressors: Regressors<'a>,
    /// How many of the first describe the state, and how many have a slope for each action. Both count the constant.
    pub states: usize,
    pub by_action: usize,
}

/// Features, each with the least level that has it.
#[derive(Default)]
pub struct Levelled(Vec<(Feature, MemoryLevel, Role)>);

impl Levelled {
    fn add(&mut self, level: MemoryLevel, role: Role, features: impl IntoIterator<Item = Feature>) {
        self.0.extend(features.into_iter().map(|feature| (feature, level, role)));
    }
}

#[derive(Default)]
pub struct Memories {
    /// Those of the levels up to `Long`. The first `beliefs` are beliefs.
    features: Levelled,
    beliefs: usize,
    is_paid_at_the_end: bool,
    /// None if the beliefs are a given model's.
    pub fitted: Option<FittedBeliefs>,
}

impl Memories {
    /// A payment at the end is often a sum over the steps, so a log with one has running sums. If its episodes are long,
    /// trees can learn nothing of the state from it.
    pub fn new(
        prepared: &PreparedLog,
        summary: &Summary,
        (is_paid_at_the_end, hidden_states): (bool, Option<u32>),
        progress: Progress,
    ) -> Result<Self> {
        use MemoryLevel::{Beliefs, Long, Short};
        let (log, mut all, mut fitted) = (prepared.log, Levelled::default(), None);
        // The beliefs sum to 1, so the constant stands for the first.
        let beliefs = match given_beliefs(prepared).filter(|_| hidden_states.is_none()) {
            Some(mut beliefs) => beliefs.split_off(1),
            None => {
                let found = FittedBeliefs::new(log, hidden_states, prepared.seed, progress.part(0.0, 0.6))?;
                fitted.insert(found).beliefs[1..].to_vec()
            }
        };
        let (actions, count) = (fading_actions(prepared, SHORT_MEMORY), beliefs.len());
        all.add(Beliefs, Role::State, beliefs);
        all.add(Beliefs, Role::Shared, estimated_odds(prepared));
        if is_paid_at_the_end {
            let bent = bent(summary);
            let terms = all.0.iter().map(|term| &term.0).chain(&bent);
            let sums: Vec<Feature> = terms.filter_map(|term| fading_feature(log, 1.0, term)).collect();
            all.add(Beliefs, Role::Shared, sums.into_iter().chain(fading_all(prepared, summary, 1.0)));
        }
        if !is_paid_at_the_end || prepared.horizon <= SHORT_EPISODES {
            let learned = learned(prepared, summary, &actions, progress.part(0.6, 1.0))?;
            if log.rows() >= ROWS_FOR_HINGES {
                all.add(Beliefs, Role::Shared, learned.iter().take(FEATURES_BENT).flat_map(hinges));
            }
            all.add(Beliefs, Role::State, learned);
        }
        all.add(Short, Role::ByAction, actions);
        all.add(Long, Role::Shared, fading_all(prepared, summary, LONG_MEMORY));
        Ok(Self { features: all, beliefs: count, is_paid_at_the_end, fitted })
    }

    /// The features of the levels past `Long`, up to this one. Few fits need them.
    pub fn further(&self, prepared: &PreparedLog, summary: &Summary, level: MemoryLevel) -> Levelled {
        use MemoryLevel::{Curved, Whole};
        let (log, mut all) = (prepared.log, Levelled::default());
        if level >= Whole && self.is_paid_at_the_end {
            // What an action adds to the payment may depend on the state that it was taken in.
            for feature in leading(summary).chain(&bent(summary)) {
                all.add(Whole, Role::Shared, weighted_actions(prepared, 1.0, |row| feature[row].into()));
            }
        } else if level >= Whole {
            all.add(Whole, Role::Shared, fading_all(prepared, summary, 1.0));
        }
        if level >= Curved {
            let (mut slow, mean) = (fading_actions(prepared, LONG_MEMORY), Sample::new(&log.reward).mean);
            slow.truncate(1);
            slow.extend(fading(log, LONG_MEMORY, |row| log.reward[row] - mean));
            let beliefs = || self.features.0[..self.beliefs.min(STATES_MULTIPLIED)].iter().map(|one| &one.0);
            for (index, first) in slow.iter().enumerate() {
                let product = |second: &Feature| first.iter().zip(second).map(|(a, b)| a * b).collect();
                all.add(Curved, Role::ByAction, slow[index..].iter().chain(beliefs()).map(product));
            }
            all.add(Curved, Role::ByAction, slow);
        }
        all
    }

    pub fn design<'a>(
        &'a self,
        summary: &'a Summary,
        level: MemoryLevel,
        further: &'a Levelled,
    ) -> Design<'a> {
        let of = |role: Role| {
            let all = self.features.0.iter().chain(&further.0);
            all.filter(move |one| one.1 <= level && one.2 == role).map(|one| &one.0)
        };
        let states = Regressors::default().with(&summary.row).with(of(Role::State));
        let by_action = states.clone().with(of(Role::ByAction));
        let regressors = by_action
            .clone()
            .with(summary.actions.iter().filter(|_| level >= MemoryLevel::Recent))
            .with(summary.trends.iter().filter(|_| level >= MemoryLevel::Trends))
            .with(of(Role::Shared));
        Design { regressors, states: states.width(), by_action: by_action.width() }
    }
}

/// The few of a row's changing features that go most with the reward.
fn leading(summary: &Summary) -> impl Iterator<Item = &Feature> {
    summary.remembered.iter().take(FEATURES_BENT).map(|&index| &summary.row[index])
}

/// How far each of those that is a number lies above its mean.
fn bent(summary: &Summary) -> Vec<Feature> {
    let numbers = leading(summary).filter(|feature| feature.iter().any(|&value| value < 0.0));
    numbers.map(|feature| feature.iter().map(|value| value.max(0.0)).collect()).collect()
}

/// Fading sums of the row's changing features, and of the actions.
fn fading_all(prepared: &PreparedLog, summary: &Summary, kept: f64) -> Vec<Feature> {
    let of_row =
        summary.remembered.iter().filter_map(|&at| fading_feature(prepared.log, kept, &summary.row[at]));
    of_row.chain(fading_actions(prepared, kept)).collect()
}

fn hinges(feature: &Feature) -> Vec<Feature> {
    let all = Hinge::all(feature.len(), |row| feature[row].into()).into_iter();
    all.map(|hinge| feature.iter().map(|&value| hinge.at(value.into()) as f32).collect()).collect()
}

fn given_beliefs(prepared: &PreparedLog) -> Option<Vec<Feature>> {
    let states =
        prepared.model.map(|model| model.states().len()).filter(|&count| count <= MOST_GIVEN_STATES)?;
    let (mut cursor, mut beliefs) =
        (prepared.cursor(&[], Memory::BELIEF), vec![vec![0.0; prepared.log.rows()]; states]);
    for (episode, row) in prepared.places() {
        cursor.enter((episode, row));
        for &(state, share) in &cursor.agent_state.belief {
            beliefs[state as usize][row] = share as f32;
        }
    }
    Some(beliefs)
}

/// The common actions, each with its rows. The commonest needs no feature, since the constant stands for it.
fn remembered_actions(prepared: &PreparedLog) -> impl Iterator<Item = (u32, usize)> {
    by_frequency(&prepared.log.action).into_iter().skip(1).take(ACTIONS_REMEMBERED)
}

/// The logging policy's log odds, if they are estimated. A Q that leaves them out is confounded by whatever it can't fit
/// of what the logger used.
fn estimated_odds(prepared: &PreparedLog) -> Vec<Feature> {
    let Some(behavior) = prepared.behavior.as_ref().filter(|_| prepared.estimates_propensities) else {
        return Vec::new();
    };
    let of_action = |(action, _): (u32, usize)| {
        let odds = |row| log_odds(behavior.at(row)[action as usize].clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE));
        standardized(&Vec::from_iter((0..prepared.log.rows()).map(odds)))
    };
    remembered_actions(prepared).filter_map(of_action).collect()
}

/// Fading sums of 1[a] − π_b(a) over earlier steps. Such a term is pure chance, so its weight in a regression is the
/// action's effect. They catch slow effects that the likelihood of a hidden Markov model cares little for.
fn fading_actions(prepared: &PreparedLog, kept: f64) -> Vec<Feature> {
    weighted_actions(prepared, kept, |_| 1.0)
}

fn weighted_actions(prepared: &PreparedLog, kept: f64, weight: impl Fn(usize) -> f64) -> Vec<Feature> {
    let log = prepared.log;
    let of_action = |(action, rows): (u32, usize)| {
        let expected = |row| match &prepared.behavior {
            Some(behavior) => behavior.at(row)[action as usize],
            None => rows as f64 / log.rows() as f64,
        };
        fading(log, kept, |row| weight(row) * (f64::from(log.action[row] == action) - expected(row)))
    };
    remembered_actions(prepared).filter_map(of_action).collect()
}

/// What cross-fitted trees expect of the reward and of the next few, and what they expect each action to add. A Q that is
/// linear in these can follow a cliff or a band in the columns.
fn learned(
    prepared: &PreparedLog,
    summary: &Summary,
    actions: &[Feature],
    progress: Progress,
) -> Result<Vec<Feature>> {
    let (log, mean) = (prepared.log, Sample::new(&prepared.log.reward).mean);
    let fit = CrossFit { prepared, regressors: &summary.regressors_with(actions), learners: Learners::Trees };
    let places: Vec<Place> = prepared.places().collect();
    let training: Vec<Place> =
        spread_indices(places.len(), ROWS_LEARNED).map(|index| places[index]).collect();
    let common = by_frequency(&log.action).into_iter().map(|action| action.0 as usize);
    let common: Vec<usize> = common.take(ACTIONS_REMEMBERED + 1).collect();
    // Trees for each of many actions would take too long, and have too few rows.
    let common = if log.actions().len() > common.len() { &[0][..] } else { &common };
    let mut features = Vec::new();
    for (index, kept) in LOOKING_AHEAD.into_iter().enumerate() {
        let mut ahead = vec![0.0; log.rows()];
        for (episode, rows) in log.spans().enumerate() {
            // After its own end an episode earns 0, and after any other it earns the mean.
            let has_ended = log.terminated[episode] && rows.len() < prepared.horizon;
            rows.rfold(if has_ended { -mean / (1.0 - kept) } else { 0.0 }, |later, row| {
                ahead[row] = log.reward[row] - mean + kept * later;
                ahead[row]
            });
        }
        let mut columns = vec![Vec::new(); if kept > 0.0 { common.len() } else { 1 }];
        let (outcome, part) = (&|(_, row): Place| ahead[row], progress.share(index, LOOKING_AHEAD.len()));
        fit.regress((&training, &places), (common.len(), outcome), part, &mut |_, found| {
            columns[0].push(found.iter().sum::<f64>());
            // Rounded, so that an action which adds the same everywhere makes no feature.
            let gains =
                common[1..].iter().map(|&action| f64::from((found[action] - found[common[0]]) as f32));
            columns[1..].iter_mut().zip(gains).for_each(|(column, gain)| column.push(gain));
        })?;
        features.extend(columns.iter().filter_map(|column| standardized(column)));
    }
    Ok(features)
}
