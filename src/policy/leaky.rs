//! Policies with a fading memory of the observations.

use super::compiled::{CompiledPolicy, Domain, Memory, View};
use super::softmax::{check_weights, softmax_in_place};
use crate::error::{Result, in_range};
use crate::model::START;

/// The policy's memory is its logits, which are linear in the trace x and so fade in the same way.
pub struct Leaky {
    weights: Vec<Vec<f64>>,
    keep: f64,
    beta: f64,
    start: Option<u32>,
}

impl Leaky {
    pub fn new(weights: &[Vec<f64>], keep: f64, beta: f64, domain: Domain) -> Result<Self> {
        let start = match domain.model {
            Some(model) => model.start_symbol(),
            None => domain.observations.iter().position(|name| name == START).map(|index| index as u32),
        };
        let observations = domain.observations.len() - usize::from(start.is_some());
        check_weights(weights, beta, domain.actions.len(), observations, "observation")?;
        Ok(Self { weights: weights.to_vec(), keep: in_range("keep", keep, 0.0, 1.0)?, beta, start })
    }
}

impl CompiledPolicy for Leaky {
    fn memory_needed(&self) -> Memory {
        Memory { memory: self.weights.len(), ..Memory::default() }
    }

    fn remember(&self, logits: &mut [f64], _action: Option<u32>, observation: u32) {
        if self.start == Some(observation) {
            return;
        }
        let column = observation as usize - usize::from(self.start.is_some_and(|start| start < observation));
        for (logit, weights) in logits.iter_mut().zip(&self.weights) {
            *logit = self.keep * *logit + (1.0 - self.keep) * self.beta * weights[column];
        }
    }

    fn act(&self, view: View, out: &mut [f64]) {
        out.copy_from_slice(view.memory);
        softmax_in_place(out);
    }
}
