//! The agent states of one or two policies, as an automaton that is built as it is explored. A node is one agent state.
//!
//! A step is split in two: node –action→ afterstate –observation→ node. An afterstate has already dropped the oldest
//! part of the window, so one pass over the model's tables serves all the histories that share it.

use crate::model::Model;
use crate::policy::{AgentState, Tracker};
use crate::runtime::MOST_WORDS;
use crate::simulation::{Interner, Signature};

/// The work of storing a node or an afterstate, in addition to that of its contents.
const NODE_WORK: usize = 80;
/// The same, in words of memory.
const NODE_WORDS: usize = 20;
const UNKNOWN: u32 = u32::MAX;

struct Afterstate {
    /// One of the nodes that lead here.
    node: u32,
    action: u32,
    /// The node for each observation seen so far, in increasing order of observation.
    next: Vec<(u32, u32)>,
}

pub struct Automaton<'a> {
    tracker: Tracker<'a>,
    actions: usize,
    agent_states: Vec<AgentState>,
    /// By node, then policy, then action.
    probabilities: Vec<f64>,
    /// The afterstate, by node and then action.
    afterstate_of: Vec<u32>,
    afterstates: Vec<Afterstate>,
    known_nodes: Interner,
    known_afterstates: Interner,
    signature: Signature,
    scratch: AgentState,
    work: usize,
    words: usize,
}

impl<'a> Automaton<'a> {
    pub fn new(model: &Model, tracker: Tracker<'a>) -> Self {
        Self {
            tracker,
            actions: model.actions().len(),
            agent_states: Vec::new(),
            probabilities: Vec::new(),
            afterstate_of: Vec::new(),
            afterstates: Vec::new(),
            known_nodes: Interner::default(),
            known_afterstates: Interner::default(),
            signature: Signature::default(),
            scratch: AgentState::default(),
            work: 0,
            words: 0,
        }
    }

    pub fn agent_state(&self, node: u32) -> &AgentState {
        &self.agent_states[node as usize]
    }

    /// An action's probability under the first and the last policy, which are the same if there is only one. The node
    /// must have been settled.
    #[inline]
    pub fn probabilities(&self, node: u32, action: u32) -> [f64; 2] {
        let policies = self.tracker.policies();
        let first = node as usize * policies * self.actions + action as usize;
        [self.probabilities[first], self.probabilities[first + (policies - 1) * self.actions]]
    }

    pub fn start(&mut self, observation: u32) -> u32 {
        self.tracker.start(&mut self.scratch, observation);
        self.intern_scratch()
    }

    /// The afterstate of taking an action.
    pub fn act(&mut self, node: u32, action: u32) -> u32 {
        let slot = node as usize * self.actions + action as usize;
        if self.afterstate_of[slot] == UNKNOWN {
            let agent_state = &self.agent_states[node as usize];
            let kept = agent_state.window.last(self.tracker.memory_needed().window.saturating_sub(1));
            self.signature
                .clear()
                .word(action.into())
                .symbols(kept)
                .numbers(&agent_state.memory)
                .belief(&agent_state.belief);
            let (afterstate, is_new) = self.known_afterstates.intern(&self.signature);
            if is_new {
                self.afterstates.push(Afterstate { node, action, next: Vec::new() });
                self.words += NODE_WORDS + self.signature.len();
            }
            self.work += NODE_WORK / 2 + self.signature.len();
            self.afterstate_of[slot] = afterstate;
        }
        self.afterstate_of[slot]
    }

    /// The node that an afterstate and an observation lead to.
    #[inline]
    pub fn observe(&mut self, afterstate: u32, observation: u32) -> u32 {
        let after = &self.afterstates[afterstate as usize];
        match after.next.binary_search_by_key(&observation, |next| next.0) {
            Ok(index) => after.next[index].1,
            Err(index) => {
                self.scratch.copy_from(&self.agent_states[after.node as usize]);
                self.tracker.advance(&mut self.scratch, after.action, observation);
                let node = self.intern_scratch();
                self.afterstates[afterstate as usize].next.insert(index, (observation, node));
                node
            }
        }
    }

    fn intern_scratch(&mut self) -> u32 {
        let agent_state = &self.scratch;
        self.signature.clear().agent_state(agent_state);
        let (node, is_new) = self.known_nodes.intern(&self.signature);
        self.work += NODE_WORK / 2 + self.signature.len();
        if is_new {
            self.afterstate_of.resize(self.afterstate_of.len() + self.actions, UNKNOWN);
            self.agent_states.push(agent_state.clone());
            self.words += 2 * (NODE_WORDS + self.signature.len()) + 3 * self.actions;
            // A finite-memory policy has a larger budget, meant for revisiting nodes. So it is charged more for storing one.
            let surcharge = if self.tracker.memory_needed().is_finite() { 6 } else { 1 };
            self.work += surcharge * NODE_WORK + 2 * self.signature.len();
            if self.tracker.batch() == 1 {
                self.settle(node);
            }
        }
        node
    }

    /// Makes this node's probabilities known, and those of all others. A function is asked only now, about all new nodes.
    pub fn settle(&mut self, node: u32) {
        let mut first = self.probabilities.len();
        let settled = first / (self.tracker.policies() * self.actions);
        if settled > node as usize {
            return;
        }
        self.tracker.prepare(self.agent_states[settled..].iter());
        self.probabilities.resize(self.agent_states.len() * self.tracker.policies() * self.actions, 0.0);
        for agent_state in &self.agent_states[settled..] {
            for policy in 0..self.tracker.policies() {
                self.tracker.act(policy, agent_state, &mut self.probabilities[first..][..self.actions]);
                first += self.actions;
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.words > MOST_WORDS
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) + self.tracker.take_work()
    }
}
