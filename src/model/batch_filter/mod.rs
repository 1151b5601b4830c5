//! Bayes' filter along whole episodes. Small models get dense beliefs in SIMD, which are normalised only when they are read.

mod blocks;
mod pair;

use super::filter::Filter;
use super::pomdp::Model;
use super::sparse::{Belief, SparseMatrix};
use rustc_hash::FxHashMap;

/// An unnormalised belief whose total falls below this is normalised, so that it can't underflow.
const RESCALE_BELOW: f64 = 1.0 / (1u64 << 60) as f64;
/// The most entries in the cache of beliefs after the first action.
const CACHE_ENTRIES: usize = 1 << 20;

/// One episode. Action i follows observation i.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub observations: &'a [u32],
    pub actions: &'a [u32],
    /// The model's index for each of the log's observations, and for each of its actions.
    pub observation_of: &'a [u32],
    pub action_of: &'a [u32],
}

/// Filters whole episodes. It ignores an observation to which the model gives probability 0.
pub trait BatchFilter {
    /// Writes the last belief into `out`, or every belief if there is room. `out` must hold zeros. Returns the number of
    /// observations ignored.
    fn follow(&mut self, steps: Steps, out: &mut [f64]) -> usize;
}

/// The quickest batch filter for a model.
pub fn filter_for(model: &Model) -> Box<dyn BatchFilter + '_> {
    match (model.states().len(), model.likelihoods()) {
        (2, Some(likelihoods)) => Box::new(pair::Pair::new(model, likelihoods)),
        (..=blocks::MOST_STATES, Some(likelihoods)) => Box::new(blocks::Blocks::new(model, likelihoods)),
        _ => Box::new(Sparse::new(model)),
    }
}

impl Steps<'_> {
    #[inline]
    fn first(self) -> u32 {
        self.observation_of[self.observations[0] as usize]
    }

    /// Each action but the last, with the observation that followed.
    #[inline]
    fn transitions(self) -> impl Iterator<Item = (u32, u32)> {
        let pairs = self.actions.iter().zip(&self.observations[1..]);
        pairs.map(|(&action, &observation)| {
            (self.action_of[action as usize], self.observation_of[observation as usize])
        })
    }
}

/// For models of any size.
struct Sparse<'m> {
    filter: Filter<'m>,
    belief: Belief,
    states: usize,
    /// The first update is often by far the slowest, since the initial belief is dense. So its result is cached, as a row of
    /// `cache`, for each first observation, action and second observation.
    cached_rows: FxHashMap<(u32, u32, u32), u32>,
    cache: SparseMatrix,
}

impl<'m> Sparse<'m> {
    fn new(model: &'m Model) -> Self {
        Self {
            filter: Filter::new(model),
            belief: Vec::new(),
            states: model.states().len(),
            cached_rows: FxHashMap::default(),
            cache: SparseMatrix::default(),
        }
    }

    /// Sets the first belief, and returns whether the observation is possible.
    fn start(&mut self, observation: u32) -> bool {
        self.filter.start(observation, &mut self.belief) > 0.0
    }

    /// Updates the belief, and returns whether the observation is possible. `first` is the episode's first
    /// observation, and is given only for the first update.
    fn update(&mut self, first: Option<u32>, action: u32, observation: u32) -> bool {
        let key = first.map(|first| (first, action, observation));
        if let Some(&row) = key.and_then(|key| self.cached_rows.get(&key)) {
            self.belief.clear();
            self.belief.extend_from_slice(self.cache.row(row as usize));
            return true;
        }
        let possible = self.filter.update(&mut self.belief, action, observation) > 0.0;
        if let Some(key) = key.filter(|_| possible && self.cache.stored() < CACHE_ENTRIES) {
            self.cached_rows.insert(key, self.cache.rows() as u32);
            self.cache.push_row(self.belief.iter().copied());
        }
        possible
    }

    fn write(&self, out: &mut [f64]) {
        self.belief.iter().for_each(|&(state, mass)| out[state as usize] = mass);
    }
}

impl BatchFilter for Sparse<'_> {
    fn follow(&mut self, steps: Steps, out: &mut [f64]) -> usize {
        let (earlier, last) = out.split_at_mut(out.len() - self.states);
        let mut earlier = earlier.chunks_exact_mut(self.states);
        let mut impossible = usize::from(!self.start(steps.first()));
        let mut first = Some(steps.first());
        for (action, observation) in steps.transitions() {
            if let Some(out) = earlier.next() {
                self.write(out);
            }
            impossible += usize::from(!self.update(first.take(), action, observation));
        }
        self.write(last);
        impossible
    }
}
