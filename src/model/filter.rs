//! Bayes' filter, as separate steps that write into buffers.

use super::belief::Belief;
use super::pomdp::Model;
use super::sparse::{Entry, SparseMatrix};

/// Scanning the span of the states that were reached beats sorting them, up to this many states for each entry touched.
const SCAN: usize = 8;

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

    /// The law of the next state. It is linear, so `belief` need not sum to 1.
    pub fn predict(&mut self, belief: &[Entry], action: u32, out: &mut Belief) {
        let transition = self.model.transition(action);
        let (mut low, mut high, mut touched, mut weight) = (u32::MAX, 0, 0, 0.0);
        let cells = &mut self.mass[..];
        for (place, &(state, mass)) in belief.iter().enumerate() {
            weight += mass;
            if belief.get(place + 1).is_some_and(|next| transition.shares_row(state, next.0)) {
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
        out.clear();
        if touched == 0 {
            return;
        }
        if (high - low) as usize <= SCAN * touched {
            for (state, cell) in (low..).zip(&mut cells[low as usize..=high as usize]) {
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

    /// Weighs each state by the chance that it emits the observation, and returns the total.
    #[inline]
    fn correct(predicted: &[Entry], chance: impl Fn(usize) -> f64, out: &mut Belief) -> f64 {
        out.resize(predicted.len(), (0, 0.0));
        let (entries, mut count, mut total) = (&mut out[..], 0, 0.0);
        for &(state, mass) in predicted {
            let joint = mass * chance(state as usize);
            // A zero is written over, which is quicker than a branch.
            entries[count] = (state, joint);
            count += usize::from(joint != 0.0);
            total += joint;
        }
        out.truncate(count);
        total
    }

    /// Scales to a sum of 1, and returns the sum as it was.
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
            && Self::correct(initial, |state| emission.get(state, observation), belief) > 0.0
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
        let mut predicted = std::mem::take(&mut self.predicted);
        self.predict(belief, action, &mut predicted);
        self.work = self.work.wrapping_add(2 * predicted.len());
        let probability = match self.model.likelihoods().map(|table| table.get(action, observation)) {
            Some(chances) => Self::correct(&predicted, |state| chances[state], belief),
            None => {
                Self::correct(&predicted, |state| self.model.emission(action).get(state, observation), belief)
            }
        };
        if probability > 0.0 {
            belief.iter_mut().for_each(|entry| entry.1 /= probability);
        } else {
            belief.clone_from(&predicted);
        }
        self.predicted = predicted;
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
                let place =
                    branches.binary_search_by_key(&observation, |branch| branch.0).unwrap_or_else(|place| {
                        branches.insert(place, (observation, 0.0, Vec::new()));
                        place
                    });
                branches[place].2.push((state, mass * p));
            }
        }
        branches.iter_mut().for_each(|branch| branch.1 = Self::normalize(&mut branch.2));
        branches
    }
}
