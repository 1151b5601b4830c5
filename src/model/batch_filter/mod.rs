//! Bayes' filter along whole episodes. Small models get dense beliefs in SIMD, which are normalised only when they are read.

mod blocks;
mod pair;

use super::belief::Belief;
use super::filter::Filter;
use super::pomdp::Model;
use super::sparse::SparseMatrix;
use rustc_hash::FxHashMap;

/// Mass that falls under this is scaled back to 1.
const FAINT: f64 = 1.0 / (1u64 << 60) as f64;
/// The most entries of second beliefs that are remembered.
const REMEMBERED: usize = 1 << 20;

/// One episode. Each action comes after the observation at its place.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub observations: &'a [u32],
    pub actions: &'a [u32],
    /// The model's number for each of the episode's own.
    pub observation_of: &'a [u32],
    pub action_of: &'a [u32],
}

/// Follows episodes. It passes over an observation that the model rules out.
pub trait BatchFilter {
    /// Writes the last belief, or all of them if `out` has the room, over zeros. Returns the number of observations passed over.
    fn follow(&mut self, steps: Steps, out: &mut [f64]) -> usize;
}

/// The quickest follower for a model.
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
    fn moves(self) -> impl Iterator<Item = (u32, u32)> {
        let pairs = self.actions.iter().zip(&self.observations[1..]);
        pairs.map(|(&action, &seen)| (self.action_of[action as usize], self.observation_of[seen as usize]))
    }
}

/// For models of any size.
struct Sparse<'m> {
    filter: Filter<'m>,
    belief: Belief,
    states: usize,
    /// The first belief is often far the widest, so each possible first move is kept, as a row of `remembered`.
    seconds: FxHashMap<(u32, u32, u32), u32>,
    remembered: SparseMatrix,
}

impl<'m> Sparse<'m> {
    fn new(model: &'m Model) -> Self {
        Self {
            filter: Filter::new(model),
            belief: Vec::new(),
            states: model.states().len(),
            seconds: FxHashMap::default(),
            remembered: SparseMatrix::default(),
        }
    }

    /// Sets the first belief, and tells whether the observation is possible.
    fn start(&mut self, observation: u32) -> bool {
        self.filter.start(observation, &mut self.belief) > 0.0
    }

    /// Updates the belief, and tells whether the observation is possible. `first` is the first observation, at the first move.
    fn update(&mut self, first: Option<u32>, action: u32, observation: u32) -> bool {
        let opening = first.map(|first| (first, action, observation));
        if let Some(&row) = opening.and_then(|opening| self.seconds.get(&opening)) {
            self.belief.clear();
            self.belief.extend_from_slice(self.remembered.row(row as usize));
            return true;
        }
        let possible = self.filter.update(&mut self.belief, action, observation) > 0.0;
        if let Some(opening) = opening.filter(|_| possible && self.remembered.stored() < REMEMBERED) {
            self.seconds.insert(opening, self.remembered.rows() as u32);
            self.remembered.push_row(self.belief.iter().copied());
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
        for (action, observation) in steps.moves() {
            if let Some(out) = earlier.next() {
                self.write(out);
            }
            impossible += usize::from(!self.update(first.take(), action, observation));
        }
        self.write(last);
        impossible
    }
}
