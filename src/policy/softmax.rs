//! Policies that are smooth in the belief.

use super::compiled::{CompiledPolicy, Domain, Memory, View};
use crate::error::{Error, Result};
use crate::model::dot;

/// A softmax never rules an action out, so underflow must not: that would show as an infinite ratio.
const LEAST_LOGIT: f64 = -500.0;

pub struct Softmax {
    weights: Vec<Vec<f64>>,
    beta: f64,
}

impl Softmax {
    pub fn new(weights: &[Vec<f64>], beta: f64, domain: Domain) -> Result<Self> {
        let states = domain.require_model("A softmax policy")?.states().len();
        check_weights(weights, beta, domain.actions.len(), states, "state")?;
        Ok(Self { weights: weights.to_vec(), beta })
    }
}

impl CompiledPolicy for Softmax {
    fn memory_needed(&self) -> Memory {
        Memory::BELIEF
    }

    fn act(&self, view: View, out: &mut [f64]) {
        for (logit, weights) in out.iter_mut().zip(&self.weights) {
            *logit = self.beta * dot(view.belief, weights);
        }
        softmax_in_place(out);
    }

    fn work_per_state(&self) -> usize {
        self.weights.len()
    }
}

/// Turns logits into probabilities.
pub fn softmax_in_place(logits: &mut [f64]) {
    let top = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    for logit in logits.iter_mut() {
        *logit = if *logit == top { 1.0 } else { libm::exp((*logit - top).max(LEAST_LOGIT)) };
    }
    let sum: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|p| *p /= sum);
}

/// A valid L_π for Assumption 1: |β|/4 times the largest span over states of wₐ − wₐ'.
pub fn softmax_lipschitz(weights: &[Vec<f64>], beta: f64) -> f64 {
    let span = |first: &[f64], second: &[f64]| {
        let gaps = first.iter().zip(second).map(|(x, y)| x - y);
        gaps.clone().fold(f64::NEG_INFINITY, f64::max) - gaps.fold(f64::INFINITY, f64::min)
    };
    let pairs = weights.iter().flat_map(|first| weights.iter().map(move |second| span(first, second)));
    beta.abs() / 4.0 * pairs.fold(0.0, f64::max)
}

pub(super) fn check_weights(
    weights: &[Vec<f64>],
    beta: f64,
    actions: usize,
    columns: usize,
    each: &str,
) -> Result<()> {
    if weights.len() != actions {
        let found = weights.len();
        return Err(Error::policy(format!("weights has {found} rows. Give {actions}: one for each action.")));
    }
    if let Some(row) = weights.iter().position(|row| row.len() != columns) {
        let found = weights[row].len();
        return Err(Error::policy(format!(
            "weights[{row}] has {found} numbers. Give {columns}: one for each {each}."
        )));
    }
    if !weights.iter().flatten().chain([&beta]).all(|number| number.abs() <= 1e150) {
        return Err(Error::policy(
            "weights and beta must be numbers between -1e150 and 1e150. Rescale them.",
        ));
    }
    Ok(())
}
