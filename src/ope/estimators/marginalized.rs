//! Marginalised importance sampling (Xie, Ma and Wang), on the states of any abstraction.
//!
//! ω_h ∝ μ_h × the mean of ω_{h−1} over the episodes with the same state at h, normalised at each step.

use super::method::{EstimatorDetails, Method, finite};
use super::rows::Rows;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::numeric::vector::add_scaled;
use crate::ope::input::{AbstractStates, EvaluationInput, Place, PreparedLog};
use crate::quantity::Quantity;
use rustc_hash::FxHashMap;

/// In place of a next state.
const TERMINATED: u32 = u32::MAX;
const CENSORED: u32 = u32::MAX - 1;

/// A transition is the rows that go from one state to another at one step. Its moments are their number, Σμ, Σμr and Σμ².
pub struct Marginalized<'r> {
    input: &'r EvaluationInput<'r>,
    /// (state, next state), step by step.
    transitions: Vec<(u32, u32)>,
    /// The first transition of each step, and then their number.
    steps: Vec<usize>,
    transition_of_row: Vec<u32>,
    states: usize,
    details: EstimatorDetails,
}

impl<'r> Marginalized<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, abstraction: Option<&Abstraction>) -> Result<Self> {
        let states = AbstractStates::new(input, abstraction)?.by_step(input);
        let (mut transitions, mut steps, mut transition_of_row) =
            (Vec::new(), vec![0], vec![0; input.log.rows()]);
        for step in 0..input.horizon {
            let mut known = FxHashMap::default();
            for (episode, row) in input.at_step(step) {
                let end = if input.censoring_weight(row) == 0.0 { CENSORED } else { TERMINATED };
                let next = if input.is_last((episode, row)) { end } else { states.of_row[row + 1] };
                let transition = (states.of_row[row], next);
                transition_of_row[row] = *known.entry(transition).or_insert_with(|| {
                    transitions.push(transition);
                    transitions.len() as u32 - 1
                });
            }
            steps.push(transitions.len());
        }
        let details = EstimatorDetails::of_states(&states, input);
        Ok(Self { input, transitions, steps, transition_of_row, states: states.count, details })
    }

    /// μ, scaled up for the episodes that were lost at the row before.
    fn ratio(&self, (episode, row): Place) -> f64 {
        let is_first = self.input.step((episode, row)) == 0;
        self.input.ratio(row) * if is_first { 1.0 } else { self.input.censoring_weight(row - 1) }
    }

    /// The estimate, and the largest over the steps of n Σω², which is 1 on the target's own data. It visits each
    /// transition with what multiplies its rows' ratios.
    fn forward(&self, moments: &[f64], mut visit: impl FnMut(usize, f64)) -> (f64, f64) {
        let (moments, _) = moments.as_chunks::<4>();
        let (mut mass, mut counts) = (vec![0.0; self.states], vec![0.0; self.states]);
        let mut episodes = 0.0;
        for (index, (&(state, _), &[rows, ..])) in self.transitions.iter().zip(moments).enumerate() {
            counts[state as usize] += rows;
            if index < self.steps[1] {
                mass[state as usize] += rows;
                episodes += rows;
            }
        }
        let (mut value, mut discount, mut ended, mut coverage) = (0.0, 1.0, 0.0, 0.0_f64);
        for (step, bounds) in self.steps.windows(2).enumerate() {
            let visited = (bounds[0]..bounds[1]).filter(|&at| moments[at][0] > 0.0);
            let transitions = visited.map(|at| (at, self.transitions[at].0 as usize, moments[at]));
            let total = transitions
                .clone()
                .fold(ended, |sum, (_, from, sums)| sum + mass[from] / counts[from] * sums[1]);
            if total == 0.0 {
                return (if step == 0 { f64::NAN } else { value }, coverage);
            }
            ended /= total;
            let mut squares = 0.0;
            for (index, state, [_, ratios, rewards, ratios_squared]) in transitions {
                let (weight, next) = (mass[state] / counts[state] / total, self.transitions[index].1);
                visit(index, episodes * weight);
                value += discount * weight * rewards;
                squares += weight * weight * ratios_squared;
                if next != CENSORED {
                    *mass.get_mut(next as usize).unwrap_or(&mut ended) += weight * ratios;
                }
            }
            coverage = coverage.max(episodes * squares);
            discount *= self.input.discount;
        }
        (value, coverage)
    }
}

impl Method for Marginalized<'_> {
    fn size(&self) -> usize {
        4 * self.transitions.len()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let (moments, _) = moments.as_chunks_mut::<4>();
        for row in self.input.rows(episode) {
            let (ratio, reward) = (self.ratio((episode, row)), self.input.log.reward[row]);
            add_scaled(
                &mut moments[self.transition_of_row[row] as usize],
                count,
                &[1.0, ratio, ratio * reward, ratio * ratio],
            );
        }
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        let (value, coverage) = self.forward(moments, |_, _| {});
        let coverage = Some(coverage).filter(|coverage| coverage.is_finite());
        *details = EstimatorDetails { coverage, ..self.details.clone() };
        finite(value)
    }

    fn effective_size(&self, prepared: &PreparedLog, details: &EstimatorDetails) -> f64 {
        details.coverage.map_or(0.0, |coverage| prepared.log.episodes() as f64 / coverage)
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let (input, mut factors) = (self.input, vec![0.0; self.transitions.len()]);
        self.forward(moments, |transition, factor| factors[transition] = factor);
        let factor = |(episode, row): Place| {
            factors[self.transition_of_row[row] as usize] * input.sampling_weight(episode)
        };
        Some(Rows::new(input, Some(input.places().map(|at| factor(at) * self.ratio(at)).collect()), None))
    }

    fn work(&self) -> f64 {
        4.0 * self.size() as f64
    }
}
