//! The value of each node of a policy graph.

use crate::model::Model;
use crate::policy::Graph;

const TOLERANCE: f64 = 1e-9;
const MOST_WORK: u64 = 1_000_000_000;

/// `V[node][state]`, for a discount below 1. None if that takes too much work.
pub fn node_values(model: &Model, graph: &Graph, discount: f64) -> Option<Vec<Vec<f64>>> {
    let states = model.states().len();
    crate::limits::ENTRIES.check(graph.nodes.len() as u64 * states as u64).ok()?;
    let (least, most) = model.reward_range();
    let mut values = vec![vec![0.0; states]; graph.nodes.len()];
    let (mut on_arrival, mut later, mut work) = (vec![0.0; states], vec![0.0; states], 0);
    while work < MOST_WORK {
        let mut change: f64 = 0.0;
        for (node, &(action, ref next)) in graph.nodes.iter().enumerate() {
            for (state, row) in model.emission(action).iter().enumerate() {
                on_arrival[state] = row
                    .iter()
                    .map(|&(observation, p)| p * values[next[observation as usize] as usize][state])
                    .sum();
                work += 4 + row.len() as u64;
            }
            model.transition(action).apply(&on_arrival, &mut later);
            work += model.transition(action).stored() as u64;
            for ((state, value), later) in (0..).zip(&mut values[node]).zip(&later) {
                let updated = model.rewards(state)[action as usize] + discount * later;
                change = change.max((std::mem::replace(value, updated) - updated).abs());
            }
        }
        if change <= TOLERANCE * least.abs().max(most.abs()) {
            return Some(values);
        }
    }
    None
}
