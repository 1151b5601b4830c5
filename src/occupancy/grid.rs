//! The joint distribution of agent state and hidden state for small models, with similar agent states merged on a grid.
//!
//! Each node keeps the exact mass by state of the histories merged into it, and acts at their mean. Rounding the belief to
//! a grid point instead would bias every later step.

use crate::model::{Filter, Model, to_dense};
use crate::policy::{AgentState, Tracker};
use crate::runtime::Budget;
use crate::simulation::{Interner, Signature};

/// Beyond this, dense state vectors are too slow, and the grid too sparse to merge anything.
const MOST_STATES: usize = 32;
/// A node takes up to 2 KB, and two steps are held at once.
const MOST_NODES: f64 = 300_000.0;
const FINEST_WIDTH: f64 = 0.0005;

#[derive(Default)]
pub struct Node {
    pub agent_state: AgentState,
    /// For each state, its mass under the first policy and under the last.
    pub mass: Vec<[f64; 2]>,
    /// For each action, its probability under the first policy and under the last.
    pub probabilities: Vec<[f64; 2]>,
    /// The total weight of the memories averaged in `agent_state`.
    weight: f64,
}

pub struct Grid<'a> {
    model: &'a Model,
    tracker: Tracker<'a>,
    labels: Vec<bool>,
    /// By action, then observation, then state.
    likelihood: Vec<f64>,
    /// The L1 diameter of a cell. It doubles whenever a step would have too many nodes.
    width: f64,
    widest: f64,
    most_nodes: usize,
    pub nodes: Vec<Node>,
}

/// The policy whose mass weights a node's means, and its total: the last policy, or the first if the last has no mass here.
fn weighting_policy(mass: &[[f64; 2]]) -> (usize, f64) {
    let total = |policy: usize| mass.iter().map(|pair| pair[policy]).sum::<f64>();
    Some((1, total(1))).filter(|weighting_policy| weighting_policy.1 > 0.0).unwrap_or_else(|| (0, total(0)))
}

impl<'a> Grid<'a> {
    /// The distribution at step 1, on a grid coarse enough for the budget to last `steps` steps. None if the model is too large for one.
    pub fn new(
        model: &'a Model,
        tracker: Tracker<'a>,
        steps: usize,
        widest: f64,
        budget: Budget,
    ) -> Option<Self> {
        let (states, actions, observations) =
            (model.states().len(), model.actions().len(), model.observations().len());
        let node_work = actions as f64
            * observations as f64
            * (24 + 4 * states + tracker.memory_needed().window.min(99)) as f64;
        let most_nodes = (budget.left() / (node_work * (steps + 4) as f64)).min(MOST_NODES) as usize;
        if states > MOST_STATES || most_nodes < observations {
            return None;
        }
        let likelihood = (0..actions * observations * states)
            .map(|i| {
                model
                    .emission((i / states / observations) as u32)
                    .get(i % states, (i / states % observations) as u32)
            })
            .collect();
        let (labels, width) = (tracker.labels(), FINEST_WIDTH.min(widest));
        let mut grid =
            Self { model, tracker, labels, likelihood, width, widest, most_nodes, nodes: Vec::new() };
        for (observation, probability, belief) in Filter::new(model).starts() {
            let mass = to_dense(&belief, states).iter().map(|mass| [probability * mass; 2]).collect();
            let mut node = Node { mass, weight: 1.0, ..Node::default() };
            grid.tracker.start(&mut node.agent_state, observation);
            grid.nodes.push(node);
        }
        grid.finish();
        Some(grid)
    }

    /// The L1 diameter of a cell.
    pub fn width(&self) -> f64 {
        self.width
    }

    /// The same, with cells of at least this diameter from now on.
    pub fn coarsened(self, width: f64) -> Self {
        Self { width, widest: self.widest.max(2.0 * width), ..self }
    }

    /// Moves to the next step. Returns false if even the widest grid has too many nodes.
    pub fn advance(&mut self) -> bool {
        loop {
            if let Some(next) = self.merged_successors() {
                self.nodes = next;
                self.finish();
                return true;
            }
            if self.width >= self.widest || self.width == 0.0 {
                return false;
            }
            self.width = self.widest.min(2.0 * self.width);
        }
    }

    fn merged_successors(&mut self) -> Option<Vec<Node>> {
        let (states, observations) = (self.model.states().len(), self.model.observations().len());
        let (mut known, mut signature) = (Interner::default(), Signature::default());
        let (mut predicted, mut mass) = (vec![[0.0; 2]; states], vec![[0.0; 2]; states]);
        let (mut next, mut child): (Vec<Node>, _) = (Vec::new(), AgentState::default());
        for node in &self.nodes {
            for (action, propensity) in
                (0..).zip(&node.probabilities).filter(|(_, propensity)| **propensity != [0.0; 2])
            {
                predicted.fill([0.0; 2]);
                for (row, held) in self.model.transition(action).iter().zip(&node.mass) {
                    for &(to, p) in row {
                        (0..2).for_each(|policy| {
                            predicted[to as usize][policy] += held[policy] * propensity[policy] * p
                        });
                    }
                }
                let tables = self.likelihood[action as usize * observations * states..].chunks_exact(states);
                for (observation, likelihood) in (0..observations as u32).zip(tables) {
                    (0..states).for_each(|s| mass[s] = predicted[s].map(|mass| mass * likelihood[s]));
                    let (policy, weight) = weighting_policy(&mass);
                    if weight == 0.0 {
                        continue;
                    }
                    child.copy_memory(&node.agent_state);
                    self.tracker.record(&mut child, action, observation);
                    signature.clear().symbols(child.window.symbols());
                    for (&number, &label) in child.memory.iter().zip(&self.labels) {
                        signature.word(if label {
                            number.to_bits()
                        } else {
                            libm::floor(number / self.width).to_bits()
                        });
                    }
                    if self.tracker.memory_needed().belief {
                        let cells = states as f64 / self.width;
                        mass.iter()
                            .for_each(|pair| _ = signature.word((pair[policy] / weight * cells) as u64));
                    }
                    let (index, is_new) = known.intern(&signature);
                    if is_new {
                        if next.len() >= self.most_nodes {
                            return None;
                        }
                        next.push(Node {
                            agent_state: child.clone(),
                            mass: mass.clone(),
                            probabilities: Vec::new(),
                            weight,
                        });
                    } else {
                        next[index as usize].absorb(&child.memory, &mass, weight);
                    }
                }
            }
        }
        Some(next)
    }

    /// Sets each node's belief to the mean of what it merged, and computes the policies' probabilities there.
    fn finish(&mut self) {
        for node in &mut self.nodes {
            let (policy, total) = weighting_policy(&node.mass);
            let belief = (0..).zip(&node.mass).map(|(state, pair)| (state, pair[policy] / total));
            node.agent_state.belief = belief.filter(|entry| entry.1 > 0.0).collect();
        }
        self.tracker.prepare(self.nodes.iter().map(|node| &node.agent_state));
        let mut row = vec![0.0; self.model.actions().len()];
        for node in &mut self.nodes {
            self.tracker.act(0, &node.agent_state, &mut row);
            node.probabilities = row.iter().map(|&propensity| [propensity; 2]).collect();
            if self.tracker.policies() > 1 {
                self.tracker.act(1, &node.agent_state, &mut row);
                node.probabilities.iter_mut().zip(&row).for_each(|(pair, &propensity)| pair[1] = propensity);
            }
        }
    }
}

impl Node {
    fn absorb(&mut self, memory: &[f64], mass: &[[f64; 2]], weight: f64) {
        self.weight += weight;
        for (mean, number) in self.agent_state.memory.iter_mut().zip(memory) {
            *mean += (number - *mean) * (weight / self.weight);
        }
        for (held, added) in self.mass.iter_mut().zip(mass) {
            *held = [held[0] + added[0], held[1] + added[1]];
        }
    }
}
