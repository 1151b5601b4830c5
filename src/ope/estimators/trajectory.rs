//! Importance sampling of whole episodes: IS, mean(ρ_H G), and weighted IS, Σρ_H G / Σρ_H.

use super::method::{EstimatorDetails, Method, finite};
use super::rows::Rows;
use super::signed_sum::SignedSum;
use crate::ope::input::{PreparedLog, Weights, least_effective_size};
use crate::quantity::Quantity;

/// The moments are n, Σρ_H and Σρ_H G.
pub struct ByEpisode<'r> {
    pub weights: Weights<'r>,
    pub weighted: bool,
}

impl Method for ByEpisode<'_> {
    fn size(&self) -> usize {
        3
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let input = self.weights.input;
        let weight = count * self.weights.relative(input.horizon - 1, self.weights.last(episode));
        moments[0] += count;
        moments[1] += weight;
        moments[2] += weight * input.returns[episode];
    }

    fn effective_size(&self, _: &PreparedLog, _: &EstimatorDetails) -> f64 {
        least_effective_size(&self.weights.sums)
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let (input, mut weights) = (self.weights.input, Vec::new());
        for (episode, rows) in input.log.spans().enumerate() {
            let last = self.weights.last(episode) * input.sampling_weight(episode);
            let normalized = self.weights.relative(input.horizon - 1, last) * moments[0] / moments[1];
            weights.resize(rows.end, if self.weighted { normalized } else { last.to_f64() });
        }
        Some(Rows::new(input, Some(weights), None))
    }

    fn explain(&self, moments: &[f64], _: &mut EstimatorDetails) -> Option<Quantity> {
        if self.weighted {
            return finite(moments[2] / moments[1]);
        }
        let mut sum = SignedSum::ZERO;
        sum.add(moments[2] / moments[0], *self.weights.units.last()?)?;
        Some(sum.quantity())
    }
}
