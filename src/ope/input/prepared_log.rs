//! The histories in a log, and their beliefs, apart from what any target does there.

use super::vocabulary::Vocabulary;
use crate::abstraction::{Abstraction, Centers};
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{LOG_CENTERS, Limit};
use crate::log::Log;
use crate::model::Model;
use crate::numeric::sort_by;
use crate::ope::estimators::method::needs;
use crate::policy::{AgentState, CompiledPolicy, Domain, Memory, Policy, Tracker};
use std::cell::OnceCell;
use std::ops::Range;

/// A log's histories, in the names that the model and the target use.
pub struct PreparedLog<'a> {
    pub log: &'a Log,
    pub model: Option<&'a Model>,
    pub names: Vocabulary,
    pub horizon: usize,
    /// The episodes, longest first.
    by_length: OnceCell<Vec<u32>>,
    /// The window and the cover that were chosen from the data, since several estimators ask.
    pub(super) chosen: [OnceCell<Abstraction>; 2],
}

impl<'a> PreparedLog<'a> {
    pub fn new(log: &'a Log, model: Option<&'a Model>, names: Vocabulary) -> Self {
        Self {
            log,
            model,
            names,
            horizon: log.horizon(),
            by_length: OnceCell::new(),
            chosen: Default::default(),
        }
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

    pub fn compile(&self, policy: &Policy) -> Result<Box<dyn CompiledPolicy + 'a>> {
        let Vocabulary { actions, observations, .. } = &self.names;
        policy.compile(Domain { actions, observations, model: self.model, net: &|epsilon| self.net(epsilon) })
    }

    pub fn cursor<'w>(&'w self, policies: &[&'w dyn CompiledPolicy], also: Memory) -> LogCursor<'w> {
        LogCursor {
            prepared: self,
            tracker: Tracker::new(self.model, policies, also),
            agent_state: AgentState::default(),
        }
    }

    pub fn require_model(&self) -> Result<&'a Model> {
        self.model
            .ok_or_else(|| needs("a model, to turn histories into beliefs. Give one, or fit one to the log"))
    }

    /// An ε-net of the log's beliefs.
    pub fn net(&self, epsilon: f64) -> Result<Centers> {
        self.net_within(epsilon, LOG_CENTERS)
    }

    /// The same, given up as soon as it passes a limit.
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

    /// How many rows hold an observation that the model rules out. The filter passes over those.
    pub fn impossible_rows(&self) -> usize {
        let mut cursor = self.cursor(&[], Memory::BELIEF);
        self.log.spans().map(|rows| rows.clone().filter(|&row| !cursor.enter(row, rows.start)).count()).sum()
    }
}

/// Follows episodes row by row, so that beliefs need not be stored.
pub struct LogCursor<'w> {
    prepared: &'w PreparedLog<'w>,
    pub tracker: Tracker<'w>,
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
