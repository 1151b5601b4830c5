//! A target that is a function is asked about the whole log in batches, once, and not row by row at each pass.

use super::Bellman;
use crate::error::Result;
use crate::limits::MOMENTS;
use crate::policy::{AgentState, View};

/// Histories go to a function by length, so several batches are gathered at a time.
const BATCHES: usize = 8;

/// A history that the loss reads.
#[derive(Clone, Copy)]
pub enum History {
    /// That of an episode's row, or the one that follows its last row.
    Row { episode: usize, row: usize },
    /// The one that follows a row's second sample.
    Second { row: usize },
}

impl Bellman<'_> {
    fn index(&self, history: History) -> usize {
        match history {
            History::Row { episode, row } => episode + row,
            History::Second { row } => self.input.log.episodes() + self.input.log.rows() + row,
        }
    }

    fn view<'s>(&'s self, agent_state: &'s AgentState) -> View<'s> {
        let belief = self.features.seen(&agent_state.belief);
        View { window: &agent_state.window, belief, memory: &agent_state.memory }
    }

    /// Writes the target's probabilities at a history.
    pub(super) fn act(&self, history: History, agent_state: &AgentState, out: &mut [f64]) {
        match &self.asked {
            Some(all) => out.copy_from_slice(&all[self.index(history) * out.len()..][..out.len()]),
            None => self.compiled.act(self.view(agent_state), out),
        }
    }

    /// The target's probabilities at every history, if it would rather be asked in batches.
    pub(super) fn ask_ahead(&self) -> Result<Option<Vec<f64>>> {
        if self.compiled.batch() == 1 {
            return Ok(None);
        }
        let (input, actions) = (self.input, self.input.names.actions.len());
        let histories =
            self.index(History::Second { row: self.second_samples().map_or(0, |_| input.log.rows()) });
        let mut all = vec![0.0; MOMENTS.check(histories as u64 * actions as u64)?];
        let mut ask = |waiting: &mut Vec<(History, AgentState)>| {
            self.compiled.prepare(&mut waiting.iter().map(|(_, agent_state)| self.view(agent_state)));
            for (history, agent_state) in waiting.drain(..) {
                let out = &mut all[self.index(history) * actions..][..actions];
                self.compiled.act(self.view(&agent_state), out);
            }
        };
        let (mut cursor, mut waiting) = (self.cursor(), Vec::new());
        for (episode, rows) in input.log.spans().enumerate() {
            cursor.enter((episode, rows.start));
            waiting.push((History::Row { episode, row: rows.start }, cursor.agent_state.clone()));
            for row in rows {
                if let Some(observation) = self.second_observation(row) {
                    let mut branch = cursor.agent_state.clone();
                    cursor.tracker.advance(&mut branch, input.action(row), observation);
                    waiting.push((History::Second { row }, branch));
                }
                if let Some(observation) = self.next_observation(episode, row) {
                    cursor.tracker.advance(&mut cursor.agent_state, input.action(row), observation);
                    waiting.push((History::Row { episode, row: row + 1 }, cursor.agent_state.clone()));
                }
                if waiting.len() >= BATCHES * self.compiled.batch() {
                    ask(&mut waiting);
                }
            }
        }
        ask(&mut waiting);
        Ok(Some(all))
    }
}
