//! Bayes' filter, as separate steps that write into buffers.

use super::belief::Belief;
use super::pomdp::Model;
use super::sparse::{Entry, SparseMatrix};

/// Up to this many states, scanning them all is quicker than sorting those that were reached.
const SCAN_STATES: usize = 96;

/// Updates beliefs of one model, without allocating.
#[derive(Clone)]
pub struct Filter<'m> {
    model: &'m Model,
    /// Mass by next state; all zero between calls.
    mass: Vec<f64>,
    reached: Vec<u32>,
    predicted: Belief,
    /// Table entries touched so far, for budgets.
    pub work: usize,
}

impl<'m> Filter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            model,
            mass: vec![0.0; model.states().len()],
            reached: Vec::new(),
            predicted: Vec::new(),
            work: 0,
        }
    }

    /// The law of the next state. It is linear, so `belief` need not sum to 1.
    pub fn predict(&mut self, belief: &[Entry], action: u32, out: &mut Belief) {
        let transition = self.model.transition(action);
        let scan = self.mass.len() <= SCAN_STATES;
        for run in belief.chunk_by(|a, b| transition.shares_row(a.0, b.0)) {
            let weight: f64 = run.iter().map(|entry| entry.1).sum();
            let row = transition.row(run[0].0 as usize);
            self.work = self.work.wrapping_add(run.len() + row.len());
            for &(next, p) in row {
                let cell = &mut self.mass[next as usize];
                if !scan && *cell == 0.0 {
                    self.reached.push(next);
                }
                *cell += weight * p;
            }
        }
        out.clear();
        let states = self.mass.len() as u32;
        let mut take = |state: u32| {
            let mass = std::mem::take(&mut self.mass[state as usize]);
            if mass != 0.0 {
                out.push((state, mass));
            }
        };
        if scan || self.reached.len() > states as usize / 8 {
            (0..states).for_each(take);
        } else {
            self.reached.sort_unstable();
            self.reached.iter().for_each(|&state| take(state));
        }
        self.reached.clear();
    }

    /// Weighs each state by the chance that it emits `observation`, and returns the total.
    pub fn correct(predicted: &[Entry], emission: &SparseMatrix, observation: u32, out: &mut Belief) -> f64 {
        out.clear();
        let joint =
            predicted.iter().map(|&(state, mass)| (state, mass * emission.get(state as usize, observation)));
        out.extend(joint.filter(|entry| entry.1 != 0.0));
        out.iter().fold(0.0, |sum, entry| sum + entry.1)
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
            && Self::correct(initial, emission, observation, belief) > 0.0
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
        let probability = Self::correct(&predicted, self.model.emission(action), observation, belief);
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
