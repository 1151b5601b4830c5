//! The lower bound: alpha vectors, each at most the value of some conditional plan.

use super::blocks::Blocks;
use super::meter::Meter;
use crate::model::{Entry, Model};
use crate::planning::value_iteration::value_iteration;
use crate::policy::{AlphaVector, Bundle};

/// How many multiplications of a vectorised dot product count as one unit of work.
const PRODUCTS_PER_WORK: usize = 12;

pub struct Lower<'m> {
    model: &'m Model,
    discount: f64,
    indices: Vec<(u32, u32)>,
    /// A bundle is the set of alpha vectors of one block. There is one more for the initial belief, if that spans blocks.
    bundles: Vec<Bundle>,
    blocks: usize,
    /// For each bundle, the vector with the largest sum, and that sum. A backup uses it after observations that are impossible at its belief.
    fallbacks: Vec<(usize, f64)>,
    scores: Vec<f64>,
    /// By observation, the vector to follow; all none between backups.
    choices: Vec<Option<u32>>,
    /// By next state, the value of arriving there; all none between backups.
    arrivals: Vec<Option<f64>>,
    /// How many numbers the vectors hold.
    pub cells: usize,
    pub work: usize,
}

impl<'m> Lower<'m> {
    /// Begins with the plans that repeat one action for ever.
    pub fn new(model: &'m Model, discount: f64, meter: &mut Meter) -> Self {
        let Blocks { mut states, indices } = Blocks::new(model);
        let blocks = states.len();
        let start: Vec<u32> = model.initial_belief().iter().map(|entry| entry.0).collect();
        let spans = start.iter().any(|&state| indices[state as usize].0 != indices[start[0] as usize].0);
        states.extend((spans && model.first_emission().is_none()).then_some(start));
        let mut lower = Self {
            model,
            discount,
            blocks,
            fallbacks: vec![(0, f64::NEG_INFINITY); states.len()],
            bundles: states.into_iter().map(Bundle::new).collect(),
            scores: Vec::new(),
            choices: vec![None; model.observations().len()],
            arrivals: vec![None; indices.len()],
            indices,
            cells: 0,
            work: 0,
        };
        for action in 0..model.actions().len() as u32 {
            let rewards = (0..lower.indices.len() as u32).map(|state| model.rewards(state)[action as usize]);
            let mut values =
                vec![rewards.fold(f64::INFINITY, f64::min) / (1.0 - discount); lower.indices.len()];
            value_iteration(model, action..action + 1, discount, &mut values, &mut |work| {
                meter.spend(work / 2)
            });
            for block in 0..lower.bundles.len() {
                let bundle = &lower.bundles[block];
                let part: Vec<f64> = bundle.states.iter().map(|&state| values[state as usize]).collect();
                let beats = |other| {
                    part.iter().enumerate().any(|(position, &value)| value > bundle.get(other, position))
                };
                if (0..bundle.len()).all(beats) {
                    lower.push(block, action, &part);
                }
            }
        }
        lower
    }

    fn push(&mut self, block: usize, action: u32, values: &[f64]) {
        let sum = values.iter().sum();
        if sum > self.fallbacks[block].1 {
            self.fallbacks[block] = (self.bundles[block].len(), sum);
        }
        self.bundles[block].push(action, values);
        self.cells += values.len();
    }

    pub fn bundles(&self) -> usize {
        self.bundles.len()
    }

    /// The bundle whose vectors apply to a belief that can be reached.
    pub fn bundle_of(&self, belief: &[Entry]) -> usize {
        let block = |entry: &Entry| self.indices[entry.0 as usize].0 as usize;
        let first = block(&belief[0]);
        if self.bundles.len() > self.blocks && belief.iter().any(|entry| block(entry) != first) {
            return self.blocks;
        }
        first
    }

    /// The best vector of the belief's bundle, and its value.
    pub fn best(&mut self, belief: &[Entry]) -> (u32, f64) {
        let bundle = &self.bundles[self.bundle_of(belief)];
        bundle.score(belief, &mut self.scores);
        self.work += 4 + belief.len() + (belief.len() + 3) * bundle.len() / PRODUCTS_PER_WORK;
        let better = |best: (u32, f64), (vector, &score): (u32, &f64)| {
            if score > best.1 { (vector, score) } else { best }
        };
        (0..).zip(&self.scores).fold((0, f64::NEG_INFINITY), better)
    }

    pub fn action(&mut self, belief: &[Entry]) -> u32 {
        let vector = self.best(belief).0 as usize;
        self.bundles[self.bundle_of(belief)].actions[vector]
    }

    /// Adds the plan that takes `action` and then follows the vector chosen for each observation.
    pub fn back_up(&mut self, bundle: usize, action: u32, chosen: &[(u32, u32)]) {
        let (transition, emission) = (self.model.transition(action), self.model.emission(action));
        chosen.iter().for_each(|&(observation, vector)| self.choices[observation as usize] = Some(vector));
        let (mut values, mut reached) = (Vec::new(), Vec::new());
        for run in self.bundles[bundle].states.chunk_by(|&a, &b| transition.shares_row(a, b)) {
            let mut later = 0.0;
            for &(next, p) in transition.row(run[0] as usize) {
                later += p * *self.arrivals[next as usize].get_or_insert_with(|| {
                    let (block, position) = self.indices[next as usize];
                    let follow = |&(observation, q): &Entry| {
                        let fallback = self.fallbacks[block as usize].0;
                        let vector =
                            self.choices[observation as usize].map_or(fallback, |vector| vector as usize);
                        q * self.bundles[block as usize].get(vector, position as usize)
                    };
                    reached.push(next);
                    self.work += 2 + emission.row(next as usize).len();
                    emission.row(next as usize).iter().map(follow).sum()
                });
            }
            self.work += 2 * run.len() + transition.row(run[0] as usize).len() / 2;
            values.extend(
                run.iter().map(|&state| self.model.rewards(state)[action as usize] + self.discount * later),
            );
        }
        reached.iter().for_each(|&state| self.arrivals[state as usize] = None);
        chosen.iter().for_each(|&(observation, _)| self.choices[observation as usize] = None);
        self.push(bundle, action, &values);
    }

    /// A flag for each vector of each bundle, which says whether pruning keeps it. Only the fallbacks are set.
    pub fn marks(&self) -> Vec<Vec<bool>> {
        let marks = |(bundle, fallback): (&Bundle, &(usize, f64))| {
            (0..bundle.len()).map(|i| i == fallback.0).collect()
        };
        self.bundles.iter().zip(&self.fallbacks).map(marks).collect()
    }

    /// Marks the best vector at a belief, and returns its action.
    pub fn mark(&mut self, belief: &[Entry], marks: &mut [Vec<bool>]) -> u32 {
        let (bundle, vector) = (self.bundle_of(belief), self.best(belief).0 as usize);
        marks[bundle][vector] = true;
        self.bundles[bundle].actions[vector]
    }

    pub fn retain(&mut self, marks: &[Vec<bool>]) {
        for ((bundle, fallback), marks) in self.bundles.iter_mut().zip(&mut self.fallbacks).zip(marks) {
            fallback.0 = marks[..fallback.0].iter().filter(|&&kept| kept).count();
            bundle.retain(marks);
        }
        self.work += self.cells / 4;
        self.cells = self.bundles.iter().map(|bundle| bundle.len() * bundle.states.len()).sum();
    }

    pub fn vectors(&self) -> Vec<AlphaVector> {
        let vector = |bundle: &Bundle, index: usize| AlphaVector {
            action: self.model.actions()[bundle.actions[index] as usize].as_str().into(),
            values: (0..bundle.states.len()).map(|position| bundle.get(index, position)).collect(),
            states: (bundle.states.len() < self.indices.len()).then(|| bundle.states.clone()),
        };
        self.bundles
            .iter()
            .flat_map(|bundle| (0..bundle.len()).map(move |index| vector(bundle, index)))
            .collect()
    }
}
