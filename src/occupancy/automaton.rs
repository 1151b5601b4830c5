//! What some policies remember of a history, as an automaton that is built as it is explored.
//!
//! A step is split in two: node –action→ afterstate –observation→ node. An afterstate has already dropped the oldest
//! part of the window, so the histories that share it pass through the model's tables once.

use crate::model::Model;
use crate::policy::{AgentState, Tracker};
use crate::runtime::MOST_WORDS;
use crate::simulation::{Interner, Signature};

/// The work of storing a node or an afterstate, beyond its contents.
const NODE_WORK: usize = 80;
/// The same, in words of memory.
const NODE_WORDS: usize = 20;
const UNKNOWN: u32 = u32::MAX;

struct Afterstate {
    /// One of the nodes that lead here.
    node: u32,
    action: u32,
    /// The node for each observation met so far, in rising order of observation.
    next: Vec<(u32, u32)>,
}

pub struct Automaton<'a> {
    tracker: Tracker<'a>,
    actions: usize,
    agent_states: Vec<AgentState>,
    /// By node, then actor, then action.
    probabilities: Vec<f64>,
    /// By node, then action.
    moves: Vec<u32>,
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
            moves: Vec::new(),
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

    /// The chance that the first and the last actor give to an action.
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
        if self.moves[slot] == UNKNOWN {
            let agent_state = &self.agent_states[node as usize];
            let kept = agent_state.window.last(self.tracker.memory_needed().window.saturating_sub(1));
            self.signature
                .clear()
                .word(action.into())
                .symbols(kept)
                .numbers(&agent_state.memory)
                .belief(&agent_state.belief);
            let (afterstate, fresh) = self.known_afterstates.intern(&self.signature);
            if fresh {
                self.afterstates.push(Afterstate { node, action, next: Vec::new() });
                self.words += NODE_WORDS + self.signature.len();
            }
            self.work += NODE_WORK / 2 + self.signature.len();
            self.moves[slot] = afterstate;
        }
        self.moves[slot]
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
        let (node, fresh) = self.known_nodes.intern(&self.signature);
        self.work += NODE_WORK / 2 + self.signature.len();
        if fresh {
            for compiled in 0..self.tracker.policies() {
                let first = self.probabilities.len();
                self.probabilities.resize(first + self.actions, 0.0);
                self.tracker.act(compiled, agent_state, &mut self.probabilities[first..]);
            }
            self.moves.resize(self.moves.len() + self.actions, UNKNOWN);
            self.agent_states.push(agent_state.clone());
            self.words += 2 * (NODE_WORDS + self.signature.len()) + 3 * self.actions;
            // Finite memory gets a larger allowance for revisiting its nodes, not for storing more of them.
            let markup = if self.tracker.memory_needed().is_finite() { 6 } else { 1 };
            self.work += markup * NODE_WORK + 2 * self.signature.len();
        }
        node
    }

    pub fn is_full(&self) -> bool {
        self.words > MOST_WORDS
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) + self.tracker.take_work()
    }
}
