//! Partitions the states into blocks, such that each observation is possible in only one block.
//!
//! After an observation a belief lies within one block, so an alpha vector need span only that block. This finds the fully observed
//! variables of a factored model, whichever format it came in.

use crate::model::Model;

/// A model of up to this many states is kept as one block, so that its alpha vectors span every state.
const WHOLE_STATES: usize = 100;

pub struct Blocks {
    pub states: Vec<Vec<u32>>,
    /// For each state, its block and its index within that block.
    pub indices: Vec<(u32, u32)>,
}

/// The representative of a state's set, in a union-find forest.
fn root(parents: &mut [u32], mut state: u32) -> u32 {
    while parents[state as usize] != state {
        parents[state as usize] = parents[parents[state as usize] as usize];
        state = parents[state as usize];
    }
    state
}

impl Blocks {
    pub fn new(model: &Model) -> Self {
        let count = model.states().len() as u32;
        let mut parents: Vec<u32> = (0..count).collect();
        if count as usize <= WHOLE_STATES {
            parents.fill(0);
        }
        let emissions = (0..model.actions().len() as u32).map(|action| model.emission(action));
        for emission in emissions.chain(model.first_emission()) {
            let mut emitters = vec![None; model.observations().len()];
            for (state, row) in (0..).zip(emission.iter()) {
                let shared = state > 0 && emission.shares_row(state, state - 1);
                for &(observation, _) in if shared { &row[..1] } else { row } {
                    let other = *emitters[observation as usize].get_or_insert(state);
                    let (first, second) = (root(&mut parents, other), root(&mut parents, state));
                    parents[first.max(second) as usize] = first.min(second);
                }
            }
        }
        let mut blocks = Self { states: Vec::new(), indices: Vec::new() };
        for state in 0..count {
            let block = blocks.indices.get(root(&mut parents, state) as usize).map(|index| index.0 as usize);
            let block = block.unwrap_or_else(|| {
                blocks.states.push(Vec::new());
                blocks.states.len() - 1
            });
            blocks.indices.push((block as u32, blocks.states[block].len() as u32));
            blocks.states[block].push(state);
        }
        blocks
    }
}
