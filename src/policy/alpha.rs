//! Policies that act by the largest α·b, and their Boltzmann softening.

use super::compiled::{CompiledPolicy, Memory, View};
use super::envelope::{Bundle, Envelope};
use super::softmax::softmax_in_place;
use crate::error::{Error, Result, in_range};
use crate::model::{Entry, Filter, Model, Reference};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// The value, in each state, of a plan that begins with an action.
#[apply(data!)]
#[serde(deny_unknown_fields)]
pub struct AlphaVector {
    /// The plan's first action.
    pub action: Reference,
    /// One number for each state, or for each of `states`.
    pub values: Vec<f64>,
    /// Indices in rising order, if the vector applies only to beliefs that lie within these states.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<Vec<u32>>,
}

impl AlphaVector {
    /// A vector with a value for every state.
    pub fn new(action: impl Into<Reference>, values: Vec<f64>) -> Self {
        Self { action: action.into(), values, states: None }
    }

    /// One vector for each action, from `values[action][state]`.
    pub(crate) fn by_action(model: &Model, values: &[Vec<f64>]) -> Vec<Self> {
        let named = model.actions().iter().zip(values);
        named.map(|(name, row)| Self::new(name.as_str(), row.clone())).collect()
    }

    /// Returns the action's index.
    pub(crate) fn check(&self, model: &Model) -> Result<u32> {
        let count = model.states().len();
        let expected = self.states.as_ref().map_or(count, Vec::len);
        if self.values.len() != expected {
            let found = self.values.len();
            return Err(Error::policy(format!(
                "there are {found} values. Give {expected}: one for each state."
            )));
        }
        if let Some(states) = &self.states
            && !(states.is_sorted_by(|a, b| a < b)
                && states.last().is_some_and(|&last| (last as usize) < count))
        {
            return Err(Error::policy(format!("give states as indices below {count}, in rising order.")));
        }
        if !self.values.iter().all(|value| value.abs() <= 1e150) {
            return Err(Error::policy("values must be numbers between -1e150 and 1e150. Rescale them."));
        }
        self.action.resolve(model.actions(), "action")
    }
}

pub fn envelope(vectors: &[AlphaVector], model: &Model) -> Result<Envelope> {
    if vectors.is_empty() {
        return Err(Error::policy("There are no alpha vectors. Give at least one."));
    }
    let (mut bundles, mut indices, count) = (Vec::new(), FxHashMap::default(), model.states().len());
    for (index, vector) in vectors.iter().enumerate() {
        let action = vector.check(model).map_err(|error| error.within(&format!("vectors[{index}]")))?;
        let bundle = *indices.entry(vector.states.as_deref()).or_insert_with(|| {
            bundles.push(Bundle::new(vector.states.clone().unwrap_or_else(|| (0..count as u32).collect())));
            bundles.len() - 1
        });
        bundles[bundle].push(action, &vector.values);
    }
    Ok(Envelope::new(bundles, count))
}

pub struct Alpha<'m> {
    model: &'m Model,
    envelope: Envelope,
    /// The inverse temperature. Without one the policy is greedy.
    beta: Option<f64>,
    filter: RefCell<Filter<'m>>,
    work: usize,
}

impl<'m> Alpha<'m> {
    pub fn new(vectors: &[AlphaVector], beta: Option<f64>, model: &'m Model) -> Result<Self> {
        let envelope = envelope(vectors, model)?;
        let beta = beta.map(|beta| in_range("beta", beta, 0.0, 1e100)).transpose()?;
        let looks_ahead = if beta.is_some() { model.actions().len() } else { 0 };
        let work = (2 + envelope.depth() / 4) * (1 + looks_ahead / 2) + 4 * looks_ahead;
        Ok(Self { model, envelope, beta, filter: RefCell::new(Filter::new(model)), work })
    }

    /// Q(b, a): the best of the action's own vectors. Solvers drop those of an action that is never best, and then it is
    /// found by looking one step ahead.
    pub fn action_values(&self, belief: &[Entry], out: &mut [f64]) {
        out.fill(f64::NEG_INFINITY);
        self.envelope
            .each(belief, &mut |action, score| out[action as usize] = out[action as usize].max(score));
        let best = out.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        for (action, value) in (0..).zip(out).filter(|(_, value)| value.is_infinite()) {
            let successors = self.filter.borrow_mut().successors(belief, action);
            let later: f64 = successors.iter().map(|(_, p, next)| p * self.envelope.best(next).1).sum();
            let now = self.model.expected_reward(belief, action);
            // So that the greedy action stays the likeliest, even if the vectors have not converged.
            *value = best.min(now + self.model.planning_discount() * later);
        }
    }
}

impl CompiledPolicy for Alpha<'_> {
    fn memory_needed(&self) -> Memory {
        Memory::BELIEF
    }

    fn act(&self, view: View, out: &mut [f64]) {
        let Some(beta) = self.beta else {
            out.fill(0.0);
            return out[self.envelope.best(view.belief).0 as usize] = 1.0;
        };
        self.action_values(view.belief, out);
        out.iter_mut().for_each(|value| *value *= beta);
        softmax_in_place(out);
    }

    fn work_per_state(&self) -> usize {
        self.work
    }
}
