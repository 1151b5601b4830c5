//! Bayes' filter, as separate steps that write into buffers.

use super::pomdp::Model;
use super::sparse::{Belief, Entry, SparseMatrix};
use std::ops::Range;

/// Scanning the range of reached states is quicker than sorting them, if the range has at most this many states for each
/// table entry touched.
const SCAN_RATIO: usize = 8;

/// Updates beliefs of one model, without allocating.
#[derive(Clone)]
pub struct Filter<'m> {
    model: &'m Model,
    /// Mass by next state; all zero between calls.
    mass: Vec<f64>,
    predicted: Belief,
    /// Table entries touched so far, for budgets.
    pub work: usize,
}

impl<'m> Filter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, mass: vec![0.0; model.states().len()], predicted: Vec::new(), work: 0 }
    }

    /// Moves the belief's mass to the next states. Returns their range, if it is short enough to scan.
    #[inline]
    fn spread(&mut self, belief: &[Entry], action: u32) -> Option<Range<usize>> {
        let transition = self.model.transition(action);
        let (mut low, mut high, mut touched, mut weight) = (u32::MAX, 0, 0, 0.0);
        let cells = &mut self.mass[..];
        for (index, &(state, mass)) in belief.iter().enumerate() {
            weight += mass;
            if belief.get(index + 1).is_some_and(|next| transition.shares_row(state, next.0)) {
                continue;
            }
            let row = transition.row(state as usize);
            (low, high) = (low.min(row[0].0), high.max(row[row.len() - 1].0));
            touched += row.len();
            for &(next, p) in row {
                cells[next as usize] += weight * p;
            }
            weight = 0.0;
        }
        self.work = self.work.wrapping_add(belief.len() + touched);
        (touched > 0 && (high - low) as usize <= SCAN_RATIO * touched)
            .then(|| low as usize..high as usize + 1)
    }

    /// The distribution of the next state. It is linear, so `belief` need not sum to 1.
    pub fn predict(&mut self, belief: &[Entry], action: u32, out: &mut Belief) {
        let span = self.spread(belief, action);
        self.gather(span, belief, action, out);
    }

    /// Moves the mass that [`Self::spread`] left in the buffer into `out`, in order of state.
    fn gather(&mut self, span: Option<Range<usize>>, belief: &[Entry], action: u32, out: &mut Belief) {
        let (transition, cells) = (self.model.transition(action), &mut self.mass[..]);
        out.clear();
        if let Some(span) = span {
            for (state, cell) in (span.start as u32..).zip(&mut cells[span]) {
                if *cell != 0.0 {
                    out.push((state, std::mem::take(cell)));
                }
            }
            return;
        }
        for run in belief.chunk_by(|a, b| transition.shares_row(a.0, b.0)) {
            for &(next, _) in transition.row(run[0].0 as usize) {
                if cells[next as usize] != 0.0 {
                    out.push((next, std::mem::take(&mut cells[next as usize])));
                }
            }
        }
        if !out.is_sorted_by_key(|entry| entry.0) {
            out.sort_unstable_by_key(|entry| entry.0);
        }
    }

    /// Keeps the states whose joint probability is not zero, and returns the total.
    #[inline]
    fn correct(joint: impl ExactSizeIterator<Item = Entry>, out: &mut Belief) -> f64 {
        out.resize(joint.len(), (0, 0.0));
        let (entries, mut count, mut total) = (&mut out[..], 0, 0.0);
        for (state, mass) in joint {
            // A zero is stored and then overwritten, which is quicker than a branch.
            entries[count] = (state, mass);
            count += usize::from(mass != 0.0);
            total += mass;
        }
        out.truncate(count);
        total
    }

    /// Scales to a sum of 1, and returns the previous sum.
    pub fn normalize(belief: &mut [Entry]) -> f64 {
        let total = belief.iter().fold(0.0, |sum, entry| sum + entry.1);
        belief.iter_mut().for_each(|entry| entry.1 /= total);
        total
    }

    /// Sets the belief after the first observation, and returns that observation's probability.
    /// If it is impossible, the belief is the initial one.
    pub fn start(&mut self, observation: u32, belief: &mut Belief) -> f64 {
        let initial = self.model.initial_belief();
        self.work = self.work.wrapping_add(initial.len());
        if let Some(emission) = self.model.first_emission()
            && Self::correct(times_likelihood(initial, emission, observation), belief) > 0.0
        {
            return Self::normalize(belief);
        }
        belief.clear();
        belief.extend_from_slice(initial);
        f64::from(self.model.start_symbol() == Some(observation))
    }

    /// Updates in place, and returns the observation's probability.
    /// If it is impossible, the belief is the prediction, which ignores it.
    pub fn update(&mut self, belief: &mut Belief, action: u32, observation: u32) -> f64 {
        let mut spare = std::mem::take(&mut self.predicted);
        let probability = match (self.spread(belief, action), self.model.likelihoods()) {
            // In the usual case, the likelihood is applied while the prediction is gathered.
            (Some(span), Some(likelihoods)) => {
                let (probabilities, mut reached) = (&likelihoods.get(action, observation)[span.clone()], 0);
                let cells = self.mass[span.clone()].iter_mut().zip(probabilities).zip(span);
                let joint = cells.map(|((cell, likelihood), state)| {
                    reached += usize::from(*cell != 0.0);
                    (state as u32, std::mem::take(cell) * likelihood)
                });
                let probability = Self::correct(joint, &mut spare);
                self.work = self.work.wrapping_add(2 * reached);
                if probability > 0.0 {
                    std::mem::swap(belief, &mut spare);
                } else {
                    self.predict(belief, action, &mut spare);
                }
                probability
            }
            (span, _) => {
                self.gather(span, belief, action, &mut spare);
                self.work = self.work.wrapping_add(2 * spare.len());
                Self::correct(times_likelihood(&spare, self.model.emission(action), observation), belief)
            }
        };
        if probability > 0.0 {
            belief.iter_mut().for_each(|entry| entry.1 /= probability);
        } else {
            belief.clone_from(&spare);
        }
        self.predicted = spare;
        probability
    }

    /// Each possible first observation, with its probability and the belief that follows.
    pub fn starts(&mut self) -> Vec<(u32, f64, Belief)> {
        let initial = self.model.initial_belief();
        match self.model.first_emission() {
            Some(emission) => self.split(initial, emission),
            None => {
                self.model.start_symbol().map(|symbol| (symbol, 1.0, initial.to_vec())).into_iter().collect()
            }
        }
    }

    /// Each possible observation after `action`, with its probability and the belief that follows.
    pub fn successors(&mut self, belief: &[Entry], action: u32) -> Vec<(u32, f64, Belief)> {
        let mut predicted = std::mem::take(&mut self.predicted);
        self.predict(belief, action, &mut predicted);
        let successors = self.split(&predicted, self.model.emission(action));
        self.predicted = predicted;
        successors
    }

    fn split(&mut self, predicted: &[Entry], emission: &SparseMatrix) -> Vec<(u32, f64, Belief)> {
        let mut branches: Vec<(u32, f64, Belief)> = Vec::new();
        for &(state, mass) in predicted {
            let row = emission.row(state as usize);
            self.work = self.work.wrapping_add(2 * row.len());
            for &(observation, p) in row.iter().filter(|entry| mass * entry.1 != 0.0) {
                let index =
                    branches.binary_search_by_key(&observation, |branch| branch.0).unwrap_or_else(|index| {
                        branches.insert(index, (observation, 0.0, Vec::new()));
                        index
                    });
                branches[index].2.push((state, mass * p));
            }
        }
        branches.iter_mut().for_each(|branch| branch.1 = Self::normalize(&mut branch.2));
        branches
    }
}

/// Each state's mass, times its probability of emitting `observation`.
fn times_likelihood(
    masses: &[Entry],
    emission: &SparseMatrix,
    observation: u32,
) -> impl ExactSizeIterator<Item = Entry> {
    masses.iter().map(move |&(state, mass)| (state, mass * emission.get(state as usize, observation)))
}
