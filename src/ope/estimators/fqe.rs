//! Fitted Q evaluation, as a table on pairs of an abstract state and an action.
//!
//! Q_h(x, a) is the pair's mean of r + γ Σ π_e(a′ | true history) Q_{h+1}(x′, a′). A pair with no data takes the mean over
//! all rows. A log has no observation after an episode's last row, so a row that was cut off counts only at the last step.

use super::method::{EstimatorDetails, Method, check_work, finite};
use super::rows::Rows;
use crate::abstraction::Abstraction;
use crate::error::{Error, Result};
use crate::limits::MOMENTS;
use crate::ope::input::{AbstractStates, EvaluationInput, FittedValues, Place, needs};
use crate::quantity::Quantity;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// In place of a next state.
const TERMINATED: u32 = u32::MAX;
const CUT_OFF: u32 = u32::MAX - 1;
/// In place of a pair, for the transition into an episode's first state.
const START: u32 = u32::MAX;

/// The rows that go from one pair to one state. Its moments are their number, Σr, and Σπ_e for each pair of that state.
#[derive(Clone, Copy)]
struct Transition {
    pair: u32,
    next: u32,
    moments: u32,
}

pub struct Fqe<'r> {
    input: &'r EvaluationInput<'r>,
    /// The first pair of each state, and then the number of pairs.
    first_pair: Vec<u32>,
    /// The action of each pair.
    actions: Vec<u32>,
    /// The starts come first.
    transitions: Vec<Transition>,
    transition_of_row: Vec<u32>,
    start_of_episode: Vec<u32>,
    /// The transitions and the pairs of each step, or one entry for all steps.
    layers: Vec<(Range<usize>, Range<usize>)>,
    size: usize,
    pub details: EstimatorDetails,
}

/// Q at one step.
#[derive(Clone)]
struct Values {
    by_pair: Vec<f64>,
    /// What a pair with no data is worth.
    mean: f64,
}

/// Where the target and the log spend their steps.
struct Occupancy {
    /// The share of the target's discounted steps that come at or after a pair with no data.
    unvisited: f64,
    /// Each pair's share of the target's other steps.
    of_target: Vec<f64>,
    /// The log's rows in each pair.
    rows: Vec<f64>,
}

impl<'r> Fqe<'r> {
    /// With the settings of `Estimator::Fqe`.
    pub fn on(
        input: &'r EvaluationInput<'r>,
        abstraction: Option<&Abstraction>,
        pooled: Option<bool>,
        backoff: Option<u32>,
    ) -> Result<Self> {
        if backoff.is_some() && !matches!(abstraction, None | Some(Abstraction::Window { .. })) {
            return Err(Error::request("backoff shortens windows. Use it with a window, or leave it out."));
        }
        let states = AbstractStates::new(input, abstraction)?;
        let states = backoff.into_iter().try_fold(states, |states, least| states.backed_off(input, least))?;
        let is_pooled = pooled.unwrap_or(abstraction != Some(&Abstraction::History {}));
        Self::new(input, if is_pooled { states } else { states.by_step(input) })
    }

    /// Steps are pooled unless the states tell them apart.
    pub fn new(input: &'r EvaluationInput<'r>, states: AbstractStates) -> Result<Self> {
        let pairs = states.pairs(input);
        let mut first_pair = vec![0; states.count + 1];
        pairs.iter().for_each(|&((state, _), _)| first_pair[state as usize + 1] += 1);
        (0..states.count).for_each(|state| first_pair[state + 1] += first_pair[state]);
        let mut fqe = Self {
            input,
            first_pair,
            actions: pairs.into_iter().map(|((_, action), _)| action).collect(),
            transitions: Vec::new(),
            transition_of_row: vec![0; input.log.rows()],
            start_of_episode: Vec::new(),
            layers: Vec::new(),
            size: 0,
            details: EstimatorDetails::of_states(&states, input),
        };
        let mut known = FxHashMap::default();
        for rows in input.log.spans() {
            let start = fqe.transition(&mut known, START, states.of_row[rows.start])?;
            fqe.start_of_episode.push(start);
        }
        let starts = fqe.transitions.len();
        if states.steps.is_empty() {
            input.places().try_for_each(|place| fqe.transition_row(&mut known, &states, place))?;
            fqe.layers.push((starts..fqe.transitions.len(), 0..fqe.actions.len()));
        }
        for (step, bounds) in states.steps.windows(2).enumerate() {
            let first = fqe.transitions.len();
            known = FxHashMap::default();
            input.at_step(step).try_for_each(|place| fqe.transition_row(&mut known, &states, place))?;
            let [from, to] = [bounds[0], bounds[1]].map(|state| fqe.first_pair[state as usize] as usize);
            fqe.layers.push((first..fqe.transitions.len(), from..to));
        }
        Ok(fqe)
    }

    fn transition_row(
        &mut self,
        known: &mut FxHashMap<(u32, u32), u32>,
        states: &AbstractStates,
        (episode, row): Place,
    ) -> Result<()> {
        let (pairs, action) = (self.pairs(states.of_row[row]), self.input.action(row));
        let pair = pairs.start + self.actions[pairs].partition_point(|&other| other < action);
        let end = if self.input.log.terminated[episode] { TERMINATED } else { CUT_OFF };
        let next = if self.input.is_last((episode, row)) { end } else { states.of_row[row + 1] };
        self.transition_of_row[row] = self.transition(known, pair as u32, next)?;
        Ok(())
    }

    fn transition(&mut self, known: &mut FxHashMap<(u32, u32), u32>, pair: u32, next: u32) -> Result<u32> {
        let index = *known.entry((pair, next)).or_insert(self.transitions.len() as u32);
        if index as usize == self.transitions.len() {
            self.transitions.push(Transition { pair, next, moments: self.size as u32 });
            self.size = MOMENTS.check((self.size + 2 + self.pairs(next).len()) as u64)?;
        }
        Ok(index)
    }

    #[inline]
    fn pairs(&self, state: u32) -> Range<usize> {
        if state >= CUT_OFF {
            return 0..0;
        }
        self.first_pair[state as usize] as usize..self.first_pair[state as usize + 1] as usize
    }

    /// The transitions that count at a step, and its pairs.
    fn layer(&self, step: usize) -> (impl Iterator<Item = &Transition> + Clone, Range<usize>) {
        let (transitions, pairs) = self.layers[step.min(self.layers.len() - 1)].clone();
        let last = step + 1 == self.input.horizon;
        (self.transitions[transitions].iter().filter(move |one| last || one.next != CUT_OFF), pairs)
    }

    /// Σ V(next history) over a transition's rows.
    #[inline]
    fn onward(&self, transition: &Transition, moments: &[f64], values: &Values) -> f64 {
        if transition.next >= CUT_OFF {
            return 0.0;
        }
        let moments = &moments[transition.moments as usize..];
        let gains = moments[2..].iter().zip(&values.by_pair[self.pairs(transition.next)]);
        gains.fold(moments[0] * values.mean, |sum, (mass, value)| sum + mass * (value - values.mean))
    }

    /// Visits Q at each step from the last to the first, and returns the estimate.
    fn backward(&self, moments: &[f64], visit: &mut dyn FnMut(usize, &Values)) -> f64 {
        let mut values = Values { by_pair: vec![0.0; self.actions.len()], mean: 0.0 };
        let (mut later, mut counts) = (values.clone(), values.by_pair.clone());
        for step in (0..self.input.horizon).rev() {
            let (transitions, pairs) = self.layer(step);
            values.by_pair[pairs.clone()].fill(0.0);
            counts[pairs.clone()].fill(0.0);
            let (mut total, mut rows) = (0.0, 0.0);
            for transition in transitions {
                let (count, rewards) =
                    (moments[transition.moments as usize], moments[transition.moments as usize + 1]);
                let sum = rewards + self.input.discount * self.onward(transition, moments, &later);
                values.by_pair[transition.pair as usize] += sum;
                counts[transition.pair as usize] += count;
                (total, rows) = (total + sum, rows + count);
            }
            values.mean = if rows > 0.0 { total / rows } else { 0.0 };
            for pair in pairs {
                values.by_pair[pair] =
                    if counts[pair] > 0.0 { values.by_pair[pair] / counts[pair] } else { values.mean };
            }
            visit(step, &values);
            std::mem::swap(&mut values, &mut later);
        }
        self.starts().map(|start| self.onward(start, moments, &later)).sum::<f64>() / self.episodes(moments)
    }

    fn starts(&self) -> impl Iterator<Item = &Transition> {
        self.transitions[..self.layers[0].0.start].iter()
    }

    fn episodes(&self, moments: &[f64]) -> f64 {
        self.starts().map(|start| moments[start.moments as usize]).sum()
    }

    /// The transition that leads into a row.
    #[inline]
    fn entering(&self, episode: usize, row: usize) -> Transition {
        let first = self.input.step((episode, row)) == 0;
        let index = if first { self.start_of_episode[episode] } else { self.transition_of_row[row - 1] };
        self.transitions[index as usize]
    }

    /// Writes Q of the logged action and V of the history, in the rows of some episodes.
    fn write(&self, moments: &[f64], is_wanted: &dyn Fn(usize) -> bool, fitted: &mut FittedValues) {
        self.backward(moments, &mut |step, Values { by_pair, mean }| {
            for (episode, row) in self.input.at_step(step).filter(|place| is_wanted(place.0)) {
                let gain = |pair: usize| {
                    self.input.target.probability(row, self.actions[pair]) * (by_pair[pair] - mean)
                };
                fitted.of_history[row] =
                    mean + self.pairs(self.entering(episode, row).next).map(gain).sum::<f64>();
                fitted.of_action[row] =
                    by_pair[self.transitions[self.transition_of_row[row] as usize].pair as usize];
            }
        });
    }

    /// Q and V at each row, fitted on the one of two folds that the row is not in.
    pub fn cross_fit(&self) -> Result<FittedValues> {
        let (input, mut fitted) = (self.input, FittedValues::zeros(self.input.log.rows()));
        if input.units < 2 {
            return Err(needs(
                "at least two independent episodes, to fit Q on one fold and use it on the other",
            ));
        }
        check_work(self)?;
        for fold in 0..2 {
            let (mut moments, is_held_out) =
                (vec![0.0; self.size], |episode| input.unit(episode) % 2 == fold);
            for episode in (0..input.log.episodes()).filter(|&episode| !is_held_out(episode)) {
                self.add(episode, 1.0, &mut moments);
            }
            self.write(&moments, &is_held_out, &mut fitted);
        }
        Ok(fitted)
    }

    /// How well the data covers where the target goes.
    pub fn support(&self, moments: &[f64]) -> EstimatorDetails {
        let Occupancy { unvisited, of_target, rows } = self.forward(moments);
        let total: f64 = rows.iter().sum();
        let visited = of_target.iter().zip(&rows).filter(|pair| *pair.0 > 0.0);
        let coverage = visited.fold(0.0, |sum, (share, rows)| sum + share * share * total / rows);
        let coverage = Some(coverage).filter(|&coverage| coverage > 0.0);
        EstimatorDetails { unvisited_mass: Some(unvisited), coverage, ..self.details.clone() }
    }

    /// Pushes the target through the fitted transitions.
    fn forward(&self, moments: &[f64]) -> Occupancy {
        let zeros = || vec![0.0; self.actions.len()];
        let (mut mass, mut next, mut counts, mut occupancy) = (zeros(), zeros(), zeros(), zeros());
        // Returns the mass that goes to actions never logged at the next state.
        let spread = |transition: &Transition, share: f64, next: &mut [f64]| {
            let moments = &moments[transition.moments as usize..];
            let mut left = if transition.next < CUT_OFF { moments[0] } else { 0.0 };
            for (next, probability) in next[self.pairs(transition.next)].iter_mut().zip(&moments[2..]) {
                *next += share * probability;
                left -= probability;
            }
            share * left.max(0.0)
        };
        let share = 1.0 / self.episodes(moments);
        let mut lost: f64 = self.starts().map(|start| spread(start, share, &mut mass)).sum();
        let (mut guessed, mut known, mut weight) = (0.0, 0.0, 1.0);
        for step in 0..self.input.horizon {
            let (transitions, pairs) = self.layer(step);
            counts[pairs.clone()].fill(0.0);
            transitions.clone().for_each(|one| counts[one.pair as usize] += moments[one.moments as usize]);
            for pair in pairs.clone() {
                if counts[pair] > 0.0 {
                    occupancy[pair] += weight * mass[pair];
                    known += weight * mass[pair];
                } else {
                    lost += mass[pair];
                }
            }
            guessed += weight * lost;
            for transition in transitions.filter(|transition| counts[transition.pair as usize] > 0.0) {
                let pair = transition.pair as usize;
                lost += spread(transition, mass[pair] / counts[pair], &mut next);
            }
            mass[pairs].fill(0.0);
            std::mem::swap(&mut mass, &mut next);
            weight *= self.input.discount;
        }
        occupancy.iter_mut().filter(|mass| **mass > 0.0).for_each(|mass| *mass /= known);
        Occupancy { unvisited: guessed / (guessed + known), of_target: occupancy, rows: counts }
    }
}

impl Method for Fqe<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        moments[self.transitions[self.start_of_episode[episode] as usize].moments as usize] += count;
        let mut weight = count;
        for row in self.input.rows(episode) {
            let entering = self.entering(episode, row);
            let masses = &mut moments[entering.moments as usize + 2..];
            for (mass, &action) in masses.iter_mut().zip(&self.actions[self.pairs(entering.next)]) {
                *mass += weight * self.input.target.probability(row, action);
            }
            let leaving = self.transitions[self.transition_of_row[row] as usize].moments as usize;
            weight = count * self.input.transition_weight(row);
            moments[leaving] += weight;
            moments[leaving + 1] += weight * self.input.log.reward[row];
        }
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        finite(self.backward(moments, &mut |_, _| {}))
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        *details = self.support(moments);
        self.solve(moments)
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let mut fitted = FittedValues::zeros(self.input.log.rows());
        self.write(moments, &|_| true, &mut fitted);
        Some(Rows::new(self.input, None, Some(fitted)))
    }

    fn work(&self) -> f64 {
        let passes = self.input.horizon / self.layers.len();
        2.0 * self.size as f64 * passes as f64
    }
}
