//! Follows a history, remembering what some policies and an abstraction need of it.

use super::compiled::{CompiledPolicy, Memory, View};
use crate::model::{Belief, Filter, Model, Window};

/// The agent state: what is remembered of one history.
#[derive(Clone, Debug, Default)]
pub struct AgentState {
    pub window: Window,
    /// Empty unless something needs it.
    pub belief: Belief,
    /// The policies' own memories, end to end.
    pub memory: Vec<f64>,
}

impl AgentState {
    /// Copies all but the belief, without allocating.
    pub fn copy_memory(&mut self, source: &Self) {
        self.window.copy_from(&source.window);
        self.memory.clone_from(&source.memory);
    }

    /// Copies everything, without allocating.
    pub fn copy_from(&mut self, source: &Self) {
        self.copy_memory(source);
        self.belief.clone_from(&source.belief);
    }
}

#[derive(Clone)]
pub struct Tracker<'a> {
    /// Each policy, with the span of its memory.
    policies: Vec<(&'a dyn CompiledPolicy, usize, usize)>,
    memory_needed: Memory,
    filter: Option<Filter<'a>>,
    batch: usize,
    work: usize,
}

impl<'a> Tracker<'a> {
    /// `also` is what the caller needs beyond the policies. Beliefs are followed only with a model.
    pub fn new(model: Option<&'a Model>, policies: &[&'a dyn CompiledPolicy], also: Memory) -> Self {
        let mut memory_needed = Memory { memory: 0, discrete: true, ..also };
        let mut spans = Vec::new();
        for &compiled in policies {
            let own = compiled.memory_needed();
            spans.push((compiled, memory_needed.memory, memory_needed.memory + own.memory));
            memory_needed.window = memory_needed.window.max(own.window);
            memory_needed.belief |= own.belief;
            memory_needed.memory += own.memory;
            memory_needed.discrete &= own.discrete || own.memory == 0;
        }
        Self {
            policies: spans,
            memory_needed,
            filter: model.filter(|_| memory_needed.belief).map(Filter::new),
            batch: policies.iter().map(|compiled| compiled.batch()).max().unwrap_or(1),
            work: 0,
        }
    }

    pub fn memory_needed(&self) -> Memory {
        self.memory_needed
    }

    pub fn policies(&self) -> usize {
        self.policies.len()
    }

    /// For each number of the memory, whether it is a label.
    pub fn labels(&self) -> Vec<bool> {
        self.policies
            .iter()
            .flat_map(|&(compiled, from, to)| {
                std::iter::repeat_n(compiled.memory_needed().discrete, to - from)
            })
            .collect()
    }

    /// Begins a history. Returns false if beliefs are followed and the model says that the observation is impossible.
    pub fn start(&mut self, agent_state: &mut AgentState, observation: u32) -> bool {
        agent_state.window.start(observation, self.memory_needed.window);
        agent_state.memory.clear();
        agent_state.memory.resize(self.memory_needed.memory, 0.0);
        self.remember(agent_state, None, observation);
        self.filter.as_mut().is_none_or(|filter| filter.start(observation, &mut agent_state.belief) > 0.0)
    }

    /// Extends a history. Returns false if beliefs are followed and the observation is impossible.
    #[inline]
    pub fn advance(&mut self, agent_state: &mut AgentState, action: u32, observation: u32) -> bool {
        self.record(agent_state, action, observation);
        self.filter
            .as_mut()
            .is_none_or(|filter| filter.update(&mut agent_state.belief, action, observation) > 0.0)
    }

    /// The agent state that follows, for a caller that already has its belief.
    pub fn follow(
        &mut self,
        agent_state: &AgentState,
        action: u32,
        observation: u32,
        belief: Belief,
    ) -> AgentState {
        let mut next =
            AgentState { window: agent_state.window.clone(), belief, memory: agent_state.memory.clone() };
        self.record(&mut next, action, observation);
        next
    }

    /// Extends the window and the memories, and leaves the belief to the caller.
    #[inline]
    pub fn record(&mut self, agent_state: &mut AgentState, action: u32, observation: u32) {
        agent_state.window.push(action, observation, self.memory_needed.window);
        self.remember(agent_state, Some(action), observation);
    }

    #[inline]
    fn remember(&mut self, agent_state: &mut AgentState, action: Option<u32>, observation: u32) {
        self.work = self.work.wrapping_add(8 + agent_state.window.symbols().len());
        for &(compiled, from, to) in self.policies.iter().filter(|span| span.1 < span.2) {
            compiled.remember(&mut agent_state.memory[from..to], action, observation);
        }
    }

    /// How many histories the policies would rather be asked about at once.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// Says which agent states each policy will act on next, in order, so that a function is called once for them all.
    #[inline]
    pub fn prepare<'s>(&self, agent_states: impl Iterator<Item = &'s AgentState> + Clone) {
        for &(compiled, from, to) in self.policies.iter().take_while(|_| self.batch > 1) {
            let view = |all: &'s AgentState| View {
                window: &all.window,
                belief: &all.belief,
                memory: &all.memory[from..to],
            };
            compiled.prepare(&mut agent_states.clone().map(view));
        }
    }

    /// Writes the action probabilities of the policy at this index in the list.
    #[inline]
    pub fn act(&mut self, index: usize, agent_state: &AgentState, out: &mut [f64]) {
        let (compiled, from, to) = self.policies[index];
        self.work =
            self.work.wrapping_add(4 * out.len() + compiled.work_per_state() * agent_state.belief.len());
        compiled.act(
            View {
                window: &agent_state.window,
                belief: &agent_state.belief,
                memory: &agent_state.memory[from..to],
            },
            out,
        );
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> usize {
        let filtering = self.filter.as_mut().map_or(0, |filter| std::mem::take(&mut filter.work));
        let own = std::mem::take(&mut self.work).wrapping_add(filtering);
        self.policies.iter().fold(own, |work, span| work.wrapping_add(span.0.take_work()))
    }
}
