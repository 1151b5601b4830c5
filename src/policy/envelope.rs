//! The upper envelope of alpha vectors, each of which may be defined on only some of the states.

use crate::model::Entry;
use std::cell::RefCell;

/// Vectors that are defined on the same states.
pub struct Bundle {
    /// In rising order.
    pub states: Vec<u32>,
    /// The action of each vector.
    pub actions: Vec<u32>,
    /// By state and then by vector, so that one pass over a belief scores every vector.
    columns: Vec<Vec<f64>>,
}

impl Bundle {
    pub fn new(states: Vec<u32>) -> Self {
        Self { columns: vec![Vec::new(); states.len()], states, actions: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.actions.len()
    }

    pub fn push(&mut self, action: u32, values: &[f64]) {
        self.actions.push(action);
        self.columns.iter_mut().zip(values).for_each(|(column, &value)| column.push(value));
    }

    /// The value of a vector at the state at this index of `states`.
    pub fn get(&self, vector: usize, index: usize) -> f64 {
        self.columns[index][vector]
    }

    pub fn retain(&mut self, kept: &[bool]) {
        fn sift<T>(list: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            list.retain(|_| kept.next() == Some(&true));
        }
        sift(&mut self.actions, kept);
        self.columns.iter_mut().for_each(|column| sift(column, kept));
    }

    /// Sets α·b for each vector, over the states that it is defined on. Returns the belief's mass on other states.
    pub fn score(&self, belief: &[Entry], scores: &mut Vec<f64>) -> f64 {
        scores.clear();
        scores.resize(self.len(), 0.0);
        let mut outside = 0.0;
        for &(state, mass) in belief {
            let guess = state.wrapping_sub(self.states[0]) as usize;
            let index = if self.states.get(guess) == Some(&state) {
                Ok(guess)
            } else {
                self.states.binary_search(&state)
            };
            match index {
                Ok(index) => {
                    scores.iter_mut().zip(&self.columns[index]).for_each(|(sum, value)| *sum += mass * value)
                }
                Err(_) => outside += mass,
            }
        }
        outside
    }
}

pub struct Envelope {
    bundles: Vec<Bundle>,
    /// For each state, the bundles that are defined on it.
    holders: Vec<Vec<u32>>,
    /// The least value in any vector.
    floor: f64,
    scores: RefCell<Vec<f64>>,
}

impl Envelope {
    pub fn new(bundles: Vec<Bundle>, states: usize) -> Self {
        let mut holders = vec![Vec::new(); states];
        for (index, bundle) in (0..).zip(&bundles) {
            bundle.states.iter().for_each(|&state| holders[state as usize].push(index));
        }
        let values = bundles.iter().flat_map(|bundle| bundle.columns.iter().flatten());
        let floor = values.copied().fold(f64::INFINITY, f64::min);
        Self { bundles, holders, floor, scores: RefCell::default() }
    }

    pub fn floor(&self) -> f64 {
        self.floor
    }

    /// Visits the action and α·b of each vector that is defined wherever the belief has mass. If there is none,
    /// every vector takes part, with the floor as its value where it has no other.
    pub fn each(&self, belief: &[Entry], visit: &mut impl FnMut(u32, f64)) {
        let scores = &mut *self.scores.borrow_mut();
        let mut found = false;
        for &index in belief.first().map_or(&[][..], |entry| &self.holders[entry.0 as usize]) {
            let bundle = &self.bundles[index as usize];
            if bundle.states.len() >= belief.len() && bundle.score(belief, scores) == 0.0 {
                bundle.actions.iter().zip(scores.iter()).for_each(|(&action, &score)| visit(action, score));
                found = true;
            }
        }
        for bundle in self.bundles.iter().filter(|_| !found) {
            let rest = bundle.score(belief, scores) * self.floor;
            bundle.actions.iter().zip(scores.iter()).for_each(|(&action, score)| visit(action, score + rest));
        }
    }

    /// The action of the best vector, which is the first in a tie, and its value.
    pub fn best(&self, belief: &[Entry]) -> (u32, f64) {
        let mut best = (0, f64::NEG_INFINITY);
        self.each(belief, &mut |action, score| best = if score > best.1 { (action, score) } else { best });
        best
    }

    /// The mean number of vectors that are defined on a state.
    pub fn depth(&self) -> usize {
        let cells: u64 =
            self.bundles.iter().map(|bundle| bundle.len() as u64 * bundle.states.len() as u64).sum();
        (cells / self.holders.iter().filter(|holders| !holders.is_empty()).count().max(1) as u64) as usize
    }
}
