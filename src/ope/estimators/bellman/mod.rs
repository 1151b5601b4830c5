//! Bellman error minimisation on features of the belief: double sampling (Baird; Section 5.1), LSTD and single sampling.
//!
//! With x = φ(b) ⊗ e_a and v = (φ(b′) ⊗ π(b′), r), the moments are Σxxᵀ, Σxvᵀ and Σv_A v_Bᵀ. Beliefs are filtered as they
//! are summed, so nothing is stored for each row.

mod asked;
mod features;
mod loss;
mod stability;

pub use features::Features;

use super::method::{EstimatorDetails, Method};
use super::rows::Rows;
use crate::error::{Error, Result, in_range};
use crate::limits::MOMENTS;
use crate::log::SecondSamples;
use crate::model::Entry;
use crate::ope::input::{EvaluationInput, FittedValues, LogCursor};
use crate::policy::{AgentState, CompiledPolicy, Memory};
use crate::quantity::Quantity;
use asked::History;
use features::FeatureMap;
use loss::{Quadratic, Sums};
use nalgebra::{DMatrix, DVector};
use stability::Neighbors;

/// The settings of double sampling, LSTD and single sampling.
#[apply(data!)]
#[derive(Default)]
#[serde(deny_unknown_fields)]
pub struct BellmanOptions {
    /// The radius of the cover that the features sit on. The default is chosen from the data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub epsilon: Option<f64>,
    /// The default is tents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features: Option<Features>,
    /// Whether beliefs are first moved to their centres, as in the abstract algorithm of Definition 4. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_centers: Option<bool>,
    /// Whether to estimate the infinite discounted sum, in place of the sum over the log's horizon. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub infinite: Option<bool>,
    /// The λ of Appendix G's stability penalty. The default is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub penalty: Option<f64>,
}

/// Which loss is minimised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// The product of the residuals of two independent samples.
    Double,
    /// The square of the residual's projection on the features.
    Projected,
    /// The square of one sample's residual, which counts its variance as error.
    Single,
}

pub struct Bellman<'r> {
    input: &'r EvaluationInput<'r>,
    compiled: Box<dyn CompiledPolicy + 'r>,
    /// The probabilities of a target that is a function.
    asked: Option<Vec<f64>>,
    features: FeatureMap,
    loss: Loss,
    infinite: bool,
    /// The λ of Appendix G.
    penalty: f64,
    neighbors: Neighbors,
}

impl<'r> Bellman<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, loss: Loss, options: &BellmanOptions) -> Result<Self> {
        let infinite = options.infinite.unwrap_or(false);
        let penalty = in_range("penalty", options.penalty.unwrap_or(0.0), 0.0, 1e6)?;
        if infinite && input.discount == 1.0 {
            return Err(Error::request(
                "With a discount of 1 the infinite sum may never end. Give a smaller one.",
            ));
        }
        let (features, compiled) =
            (FeatureMap::new(input, options)?, input.target_names.compile(input, &input.policy)?);
        let mut method = Self {
            input,
            compiled,
            asked: None,
            features,
            loss,
            infinite,
            penalty,
            neighbors: Neighbors::default(),
        };
        method.asked = method.ask_ahead()?;
        method.neighbors = Neighbors::sample(&method);
        if penalty > 0.0 && !infinite {
            MOMENTS.check(input.horizon as u64 * (method.weights() as u64).pow(2))?;
        }
        Ok(method)
    }

    fn weights(&self) -> usize {
        self.features.count * self.input.names.actions.len()
    }

    fn cursor(&self) -> LogCursor<'_> {
        self.input.cursor(&[&*self.compiled], Memory::BELIEF)
    }

    /// Writes φ(b) and φ(b) ⊗ π(b).
    fn describe(&self, history: History, agent_state: &AgentState, out: &mut Described) {
        let (belief, actions) = (self.features.seen(&agent_state.belief), self.input.names.actions.len());
        self.features.write(belief, &mut out.features);
        out.probabilities.resize(actions, 0.0);
        self.act(history, agent_state, &mut out.probabilities);
        out.value.clear();
        for &(feature, height) in &out.features {
            let taken = (feature * actions as u32..).zip(&out.probabilities).filter(|one| *one.1 > 0.0);
            out.value.extend(taken.map(|(weight, probability)| (weight, height * probability)));
        }
    }

    /// The loss, how far it is mixed towards the paper's, and the weights of at least the first step.
    fn minimized(&self, moments: &[f64]) -> Option<(Quadratic, f64, Vec<DVector<f64>>)> {
        let horizon = (!self.infinite).then_some(self.input.horizon);
        let loss = Quadratic::new(moments, self.weights(), self.input.discount, horizon)?;
        let (mixing, plain) = match self.loss {
            Loss::Double => loss.guarded(self.input.value_range(self.infinite))?,
            Loss::Projected => (0.0, loss.minimize(0.0)?),
            Loss::Single => (1.0, loss.minimize(1.0)?),
        };
        let blocks = self.neighbors.penalize(&loss, mixing, self.penalty, plain);
        Some((loss, mixing, blocks))
    }

    /// The second samples, if this loss reads them.
    fn second_samples(&self) -> Option<&SecondSamples> {
        self.input.log.second_samples.as_ref().filter(|_| self.loss != Loss::Single)
    }

    fn second_observation(&self, row: usize) -> Option<u32> {
        Some(self.input.names.observation_of[self.second_samples()?.next_observation[row] as usize])
    }

    /// The observation after a row. None if the episode terminated there or was cut off.
    fn next_observation(&self, episode: usize, row: usize) -> Option<u32> {
        if !self.input.is_last((episode, row)) {
            return Some(self.input.observation(row + 1));
        }
        let last = self.input.log.second_samples.as_ref()?.final_observation[episode];
        Some(self.input.names.observation_of[last as usize])
    }
}

#[derive(Default)]
struct Described {
    features: Vec<Entry>,
    probabilities: Vec<f64>,
    /// What the weights multiply to give V(b).
    value: Vec<Entry>,
}

impl Method for Bellman<'_> {
    fn size(&self) -> usize {
        Sums::size(self.weights())
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let (input, rows, reward) = (self.input, self.input.rows(episode), self.weights() as u32);
        let ends = input.log.terminated[episode] || (input.horizon == 1 && !self.infinite);
        let (mut sums, mut cursor) = (Sums::new(moments, self.weights()), self.cursor());
        let (mut first, mut second) = (Described::default(), Described::default());
        let (mut branch, mut taken) = (AgentState::default(), Vec::new());
        cursor.enter((episode, rows.start));
        self.describe(History::Row { episode, row: rows.start }, &cursor.agent_state, &mut first);
        sums.add_start(count, &first.value);
        for row in rows {
            let (action, actions) = (input.action(row), input.names.actions.len() as u32);
            taken.clear();
            taken.extend(first.features.iter().map(|&(at, height)| (at * actions + action, height)));
            if let Some((samples, observation)) = self.second_samples().zip(self.second_observation(row)) {
                branch.copy_from(&cursor.agent_state);
                cursor.tracker.advance(&mut branch, action, observation);
                self.describe(History::Second { row }, &branch, &mut second);
                second.value.push((reward, samples.reward[row]));
            }
            match self.next_observation(episode, row) {
                Some(observation) => {
                    cursor.tracker.advance(&mut cursor.agent_state, action, observation);
                    self.describe(History::Row { episode, row: row + 1 }, &cursor.agent_state, &mut first);
                }
                None if ends => first.value.clear(),
                None => break,
            }
            first.value.push((reward, input.log.reward[row]));
            let other = if self.second_samples().is_some() { &second } else { &first };
            sums.add(count * input.transition_weight(row), &taken, [&first.value, &other.value]);
        }
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        let (loss, mixing, mut blocks) = self.minimized(moments)?;
        let weights = blocks.swap_remove(0);
        *details = EstimatorDetails {
            cells: Some(self.weights()),
            unvisited_mass: Some(loss.unvisited_mass()),
            coverage: loss.coverage(),
            guard: (self.loss == Loss::Double).then_some(mixing),
            stability: self.neighbors.score(&weights),
            ..self.features.details()
        };
        details.clip(loss.start.dot(&weights), self.input.value_range(self.infinite))
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let (input, (loss, mixing, mut blocks)) = (self.input, self.minimized(moments)?);
        if !self.infinite && blocks.len() < input.horizon {
            // Only a penalty makes the solver keep every step's weights.
            MOMENTS.check(input.horizon as u64 * (self.weights() as u64).pow(2)).ok()?;
            blocks = loss.eliminate(mixing, Some(&|_| DMatrix::zeros(self.weights(), self.weights())))?;
        }
        let (mut fitted, actions) = (FittedValues::zeros(input.log.rows()), input.names.actions.len() as u32);
        let (mut cursor, mut here) = (self.cursor(), Described::default());
        for (episode, row) in input.places() {
            cursor.enter((episode, row));
            self.describe(History::Row { episode, row }, &cursor.agent_state, &mut here);
            let weights = blocks.get(input.step((episode, row))).unwrap_or(&blocks[0]);
            let q = |&(at, height): &Entry| height * weights[(at * actions + input.action(row)) as usize];
            fitted.of_action[row] = here.features.iter().map(q).sum();
            fitted.of_history[row] = crate::model::dot(&here.value, weights.as_slice());
        }
        Some(Rows::new(input, None, Some(fitted)))
    }

    fn work(&self) -> f64 {
        let (weights, steps) = (self.weights() as f64, self.input.horizon as f64);
        let passes = if self.penalty > 0.0 { 30.0 } else { 8.0 };
        let eliminates = !self.infinite && (self.loss != Loss::Projected || self.penalty > 0.0);
        let cubes = if eliminates { passes * steps } else { passes };
        let blocks = if self.infinite { 1.0 } else { steps };
        let penalty = if self.penalty > 0.0 { blocks * self.neighbors.work() } else { 0.0 };
        weights * weights * (weights * cubes + steps) + penalty
    }
}
