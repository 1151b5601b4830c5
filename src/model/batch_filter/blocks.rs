//! The batch filter for up to 256 states. Transitions are stored in blocks of next states, each of which is summed in registers.

use super::{BatchFilter, RESCALE_BELOW, Sparse, Steps};
use crate::model::{Likelihoods, Model, SparseMatrix};
use std::ops::Range;
use wide::f64x2;

/// A state's index then fits in a byte, so indexing needs no bounds check.
pub const MOST_STATES: usize = 256;
const BLOCK: usize = Likelihoods::PADDING;

type Mass = [f64; MOST_STATES];
type Block = [f64x2; BLOCK / 2];

#[inline(always)]
fn load(numbers: &[f64; BLOCK]) -> Block {
    std::array::from_fn(|pair| f64x2::from_array([numbers[2 * pair], numbers[2 * pair + 1]]))
}

/// One action's transitions.
struct Transitions {
    /// Runs of states that share a row. Each is represented by its first state.
    shared: Vec<Range<usize>>,
    /// For each block, the states that can move into it, with their transition probabilities.
    sources: Vec<Vec<(u8, Block)>>,
}

impl Transitions {
    fn new(transition: &SparseMatrix) -> Self {
        let states: Vec<u32> = (0..transition.rows() as u32).collect();
        let mut transitions =
            Self { shared: Vec::new(), sources: vec![Vec::new(); states.len().div_ceil(BLOCK)] };
        for run in states.chunk_by(|&a, &b| transition.shares_row(a, b)) {
            let first = run[0] as usize;
            transitions.shared.extend((run.len() > 1).then_some(first..first + run.len()));
            for entries in transition.row(first).chunk_by(|a, b| a.0 as usize / BLOCK == b.0 as usize / BLOCK)
            {
                let mut probabilities = [0.0; BLOCK];
                entries.iter().for_each(|&(next, p)| probabilities[next as usize % BLOCK] = p);
                transitions.sources[entries[0].0 as usize / BLOCK].push((first as u8, load(&probabilities)));
            }
        }
        transitions
    }

    /// Predicts and corrects, and returns the total. The mass of each shared run must be on its first state.
    #[inline(never)]
    fn apply(&self, mass: &Mass, likelihood: &[f64], joint: &mut Mass) -> f64 {
        let mut total = f64x2::ZERO;
        let blocks = likelihood.as_chunks().0.iter().zip(joint.as_chunks_mut::<BLOCK>().0);
        for (sources, (likelihood, joint)) in self.sources.iter().zip(blocks) {
            let mut sums = Block::default();
            for (state, probabilities) in sources {
                let mass = f64x2::splat(mass[usize::from(*state)]);
                sums.iter_mut()
                    .zip(probabilities)
                    .for_each(|(sum, &probabilities)| *sum += mass * probabilities);
            }
            for ((sum, likelihood), joint) in
                sums.iter_mut().zip(load(likelihood)).zip(joint.as_chunks_mut().0)
            {
                *sum *= likelihood;
                *joint = sum.to_array();
            }
            total += sums[1..].iter().fold(sums[0], |total, &sum| total + sum);
        }
        let [even, odd] = total.to_array();
        even + odd
    }
}

pub struct Blocks<'m> {
    transitions: Vec<Transitions>,
    likelihoods: &'m Likelihoods,
    first_step: Sparse<'m>,
    masses: [Mass; 2],
}

impl<'m> Blocks<'m> {
    pub fn new(model: &'m Model, likelihoods: &'m Likelihoods) -> Self {
        let transitions = (0..model.actions().len() as u32)
            .map(|action| Transitions::new(model.transition(action)))
            .collect();
        Self { transitions, likelihoods, first_step: Sparse::new(model), masses: [[0.0; MOST_STATES]; 2] }
    }
}

impl BatchFilter for Blocks<'_> {
    fn follow(&mut self, steps: Steps, out: &mut [f64]) -> usize {
        let states = self.first_step.states;
        let (earlier, last) = out.split_at_mut(out.len() - states);
        let mut earlier = earlier.chunks_exact_mut(states);
        let [mass, joint] = &mut self.masses;
        let (mut mass, mut joint, mut total) = (mass, joint, 1.0);
        let mut impossible = usize::from(!self.first_step.start(steps.first()));
        mass[..states].fill(0.0);
        self.first_step.write(mass);
        let divide = |mass: &mut Mass, total: f64| mass[..states].iter_mut().for_each(|mass| *mass /= total);
        let write = |out: &mut [f64], mass: &Mass, total: f64| {
            out.iter_mut().zip(mass).for_each(|(out, mass)| *out = mass / total);
        };
        for (action, observation) in steps.transitions() {
            if let Some(out) = earlier.next() {
                write(out, mass, total);
            }
            let (transitions, likelihood) =
                (&self.transitions[action as usize], self.likelihoods.get(action, observation));
            for run in &transitions.shared {
                mass[run.start] = mass[run.clone()].iter().sum();
            }
            let mut sum = transitions.apply(mass, likelihood, joint);
            // The smallest terms may have underflowed, so the step is repeated from a normalised belief.
            if sum < RESCALE_BELOW * RESCALE_BELOW {
                divide(mass, total);
                sum = transitions.apply(mass, likelihood, joint);
            }
            if sum == 0.0 {
                sum = transitions.apply(mass, &[1.0; MOST_STATES], joint);
                impossible += 1;
            }
            if sum < RESCALE_BELOW {
                divide(joint, std::mem::replace(&mut sum, 1.0));
            }
            (mass, joint, total) = (joint, mass, sum);
        }
        write(last, mass, total);
        impossible
    }
}
