//! The value of each node of a policy graph.

use crate::model::Model;
use crate::policy::Graph;

const TOLERANCE: f64 = 1e-9;
const MOST_WORK: u64 = 1_000_000_000;

/// Looks one step ahead from a node of a graph.
struct Lookahead<'a> {
    model: &'a Model,
    on_arrival: Vec<f64>,
    /// In each state, the expected value of the node and the state that come next.
    later: Vec<f64>,
    work: u64,
}

impl<'a> Lookahead<'a> {
    fn new(model: &'a Model) -> Self {
        let states = model.states().len();
        Self { model, on_arrival: vec![0.0; states], later: vec![0.0; states], work: 0 }
    }

    fn run(&mut self, (action, next): &(u32, Vec<u32>), values: &[Vec<f64>]) {
        for (state, row) in self.model.emission(*action).iter().enumerate() {
            self.on_arrival[state] = row
                .iter()
                .map(|&(observation, p)| p * values[next[observation as usize] as usize][state])
                .sum();
            self.work += 4 + row.len() as u64;
        }
        let transition = self.model.transition(*action);
        transition.apply(&self.on_arrival, &mut self.later);
        self.work += transition.stored() as u64;
    }
}

/// `V[node][state]`, for a discount below 1. None if that takes too much work.
pub fn node_values(model: &Model, graph: &Graph, discount: f64) -> Option<Vec<Vec<f64>>> {
    let states = model.states().len();
    crate::limits::ENTRIES.check(graph.nodes.len() as u64 * states as u64).ok()?;
    let (least, most) = model.reward_range();
    let mut values = vec![vec![0.0; states]; graph.nodes.len()];
    let mut ahead = Lookahead::new(model);
    while ahead.work < MOST_WORK {
        let mut change: f64 = 0.0;
        for (index, node) in graph.nodes.iter().enumerate() {
            ahead.run(node, &values);
            for ((state, value), later) in (0..).zip(&mut values[index]).zip(&ahead.later) {
                let updated = model.rewards(state)[node.0 as usize] + discount * later;
                change = change.max((std::mem::replace(value, updated) - updated).abs());
            }
        }
        if change <= TOLERANCE * least.abs().max(most.abs()) {
            return Some(values);
        }
    }
    None
}

/// `r[node][state]`: the rewards under which each node would have these values.
pub fn implied_rewards(model: &Model, graph: &Graph, values: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut ahead = Lookahead::new(model);
    let rewards = |(node, own): (_, &Vec<f64>)| {
        ahead.run(node, values);
        own.iter().zip(&ahead.later).map(|(value, later)| value - model.discount() * later).collect()
    };
    graph.nodes.iter().zip(values).map(rewards).collect()
}
