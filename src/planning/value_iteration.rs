//! Value iteration on the fully observed MDP.

use crate::model::{Model, dot};
use std::ops::Range;

const TOLERANCE: f64 = 1e-10;
/// Table entries that the iteration may touch.
const MOST_WORK: usize = 400_000_000;
/// In a row up to this long, a state's transition to itself is summed in closed form.
const SHORT_ROW: usize = 8;

/// Moves `values` towards the optimal values with only these actions, until they converge or `may_continue`, which is
/// given the work of each sweep, returns false. Values that begin above the truth stay above it, and those that begin below stay below.
pub fn value_iteration(
    model: &Model,
    actions: Range<u32>,
    discount: f64,
    values: &mut [f64],
    may_continue: &mut dyn FnMut(usize) -> bool,
) {
    let (least, most) = model.reward_range();
    let states = values.len() as u32;
    let work: usize =
        actions.clone().map(|action| model.transition(action).stored() + values.len() + 8).sum();
    // For each action, the last long row and its product, which the states that share the row reuse.
    let mut products = vec![None; actions.len()];
    for sweep in 0..(MOST_WORK / work).max(1) {
        let mut change: f64 = 0.0;
        products.fill(None);
        // Gauss–Seidel sweeps in alternating directions, so that values cross a long chain of states in one sweep.
        for state in (0..states).map(|step| if sweep % 2 == 0 { states - 1 - step } else { step }) {
            let mut best = f64::NEG_INFINITY;
            for (action, product) in actions.clone().zip(&mut products) {
                let transition = model.transition(action);
                let row = transition.row(state as usize);
                let (mut later, mut stay) = (0.0, 0.0);
                if row.len() > SHORT_ROW {
                    let shared = product.filter(|&(other, _)| transition.shares_row(other, state));
                    later = product.insert(shared.unwrap_or_else(|| (state, dot(row, values)))).1;
                } else {
                    for &(next, p) in row {
                        if next == state { stay = p } else { later += p * values[next as usize] }
                    }
                }
                let value =
                    (model.rewards(state)[action as usize] + discount * later) / (1.0 - discount * stay);
                // In WebAssembly, `max` is a call.
                best = if value > best { value } else { best };
            }
            change = change.max((std::mem::replace(&mut values[state as usize], best) - best).abs());
        }
        if !may_continue(work) || change <= TOLERANCE * (most - least) {
            return;
        }
    }
}
