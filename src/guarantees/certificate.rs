//! A proven bound on the abstraction error that needs no L_V. It is ours, and is for known models of two states.
//!
//! For any function W of the belief, with Bellman residual δ = T^πW − W, V^π − W lies in [min δ, max δ]/(1 − γ). We take W
//! piecewise linear between the edges of the bins, and bound δ by its values on a fine grid and its Lipschitz constant.
//!
//! That constant, with slopes in the first state's probability p, and L_W that of W: the expected next W is a sum of terms
//! (x + y)·W(x/(x + y)), with x and y linear in p. Such a term's partial derivatives lie within L_W of W, so each Q(·, a) has slope
//! at most L_Q = max_a |r(0, a) − r(1, a)| + γ(span W + 2L_W). A change of policy adds at most L_π times the span of Q over actions.
//! So on a grid of spacing h, δ has slope at most L_W + L_Q + L_π·(the largest such span on the grid + 2·L_Q·h).

use super::kernels::{Kernel, kernels};
use crate::model::Model;
use crate::planning::BeliefMdp;
use crate::policy::CompiledPolicy;

/// The fine grid has this many intervals in each bin, within the limits below.
const INTERVALS_PER_BIN: usize = 512;
const INTERVALS: [usize; 2] = [8_192, 65_536];
/// Allows for rounding, and for the tolerance of value iteration, relative to the largest value.
const ROUNDING: f64 = 1e-9;

/// A band that holds V^π at every belief.
pub struct ValueBand {
    /// W at the edges of the bins.
    knots: Vec<f64>,
    /// The least and the greatest that V^π − W can be.
    offsets: [f64; 2],
}

fn span(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(f64::NEG_INFINITY, f64::max) - values.fold(f64::INFINITY, f64::min)
}

/// W where the first state has this probability.
fn interpolate(knots: &[f64], first: f64) -> f64 {
    let position = first * (knots.len() - 1) as f64;
    let below = (position as usize).min(knots.len() - 2);
    knots[below] + (position - below as f64) * (knots[below + 1] - knots[below])
}

/// The mean of W at the belief that follows one action.
fn expected_next(knots: &[f64], kernels: &[Kernel], first: f64) -> f64 {
    let after = |kernel: &Kernel| {
        let [to_first, to_second] = [0, 1].map(|to| first * kernel[0][to] + (1.0 - first) * kernel[1][to]);
        let probability = to_first + to_second;
        if probability > 0.0 { probability * interpolate(knots, to_first / probability) } else { 0.0 }
    };
    kernels.iter().map(after).sum()
}

impl ValueBand {
    /// `policy_lipschitz` must be a true upper bound on L_π over all beliefs.
    pub fn new(
        model: &Model,
        policy: &dyn CompiledPolicy,
        policy_lipschitz: f64,
        discount: f64,
        bins: usize,
    ) -> Self {
        let knots = BeliefMdp::on_line(model, bins).values(policy, discount).v;
        let intervals = (INTERVALS_PER_BIN * bins).clamp(INTERVALS[0], INTERVALS[1]);
        let (kernels, rewards) = (kernels(model), [model.rewards(0), model.rewards(1)]);
        let (mut probabilities, mut q) = (vec![0.0; kernels.len()], vec![0.0; kernels.len()]);
        let (mut low, mut high, mut q_span) = (f64::INFINITY, f64::NEG_INFINITY, 0.0_f64);
        for first in (0..=intervals).map(|point| point as f64 / intervals as f64) {
            policy.act_at(&[(0, first), (1, 1.0 - first)], &mut probabilities);
            for (action, q) in q.iter_mut().enumerate() {
                let reward = first * rewards[0][action] + (1.0 - first) * rewards[1][action];
                *q = reward + discount * expected_next(&knots, &kernels[action], first);
            }
            let backed_up: f64 = q.iter().zip(&probabilities).map(|(q, probability)| q * probability).sum();
            let residual = backed_up - interpolate(&knots, first);
            (low, high, q_span) =
                (low.min(residual), high.max(residual), q_span.max(span(q.iter().copied())));
        }
        // These slopes are per unit of the first state's probability. The module's comment derives them.
        let spacing = 1.0 / intervals as f64;
        let w_slope =
            knots.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max) * bins as f64;
        let reward_slope = rewards[0].iter().zip(rewards[1]).map(|(x, y)| (x - y).abs()).fold(0.0, f64::max);
        let q_slope = reward_slope + discount * (span(knots.iter().copied()) + 2.0 * w_slope);
        let residual_slope = w_slope + q_slope + policy_lipschitz * (q_span + 2.0 * q_slope * spacing);
        let largest = knots.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let margin = residual_slope * spacing / 2.0 + ROUNDING * largest;
        Self { offsets: [low - margin, high + margin].map(|residual| residual / (1.0 - discount)), knots }
    }

    /// The largest distance from the band to a function that has one value in each bin. W is linear within a bin, so
    /// the largest is at an edge.
    pub fn distance_to(&self, by_bin: &[f64]) -> f64 {
        let edges =
            self.knots.windows(2).zip(by_bin).flat_map(|(edges, value)| edges.iter().map(move |w| w - value));
        edges.flat_map(|gap| self.offsets.map(|offset| (gap + offset).abs())).fold(0.0, f64::max)
    }

    #[cfg(test)]
    pub fn at(&self, first: f64) -> [f64; 2] {
        self.offsets.map(|offset| interpolate(&self.knots, first) + offset)
    }
}
