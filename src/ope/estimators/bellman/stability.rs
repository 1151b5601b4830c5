//! Appendix G: the penalty λ·E[1(‖b₁ − b₂‖₁ ≤ ε)·|V(b₁) − V(b₂)|], and the stability score.

use super::asked::History;
use super::loss::Quadratic;
use super::{Bellman, Described};
use crate::model::{Entry, dot, l1};
use crate::numeric::{DEFAULT_SEED, Rng};
use nalgebra::{DMatrix, DVector};

const BELIEFS: usize = 1_000;
const PAIRS: usize = 4_000;
const ROUNDS: usize = 8;
/// Gaps below this share of the mean gap are treated as equal, so that no pair gets an infinite weight.
const SMOOTHING: f64 = 0.02;

/// For each sampled pair of beliefs within ε, what the weights multiply to give V(b₁) − V(b₂).
#[derive(Default)]
pub struct Neighbors(Vec<Vec<Entry>>);

impl Neighbors {
    pub fn sample(method: &Bellman) -> Self {
        let (mut cursor, mut described, mut points) = (method.cursor(), Described::default(), Vec::new());
        for (episode, row) in method.input.places().take(BELIEFS) {
            cursor.enter((episode, row));
            method.describe(History::Row { episode, row }, &cursor.agent_state, &mut described);
            points.push((cursor.agent_state.belief.clone(), described.value.clone()));
        }
        let mut rng = Rng::new(DEFAULT_SEED);
        let pairs = (0..PAIRS).map(|_| [(); 2].map(|()| &points[rng.below(points.len())]));
        let near = pairs.filter(|[first, second]| l1(&first.0, &second.0) <= method.features.epsilon);
        let gap = |first: &[Entry], second: &[Entry]| {
            first.iter().copied().chain(second.iter().map(|&(weight, height)| (weight, -height))).collect()
        };
        Self(near.map(|[first, second]| gap(&first.1, &second.1)).collect())
    }

    /// Roughly the multiplications that [`Self::penalize`] spends on the pairs, for each block of weights.
    pub fn work(&self) -> f64 {
        ROUNDS as f64 * self.0.iter().map(|gap| (20 + 3 * gap.len() * gap.len()) as f64).sum::<f64>()
    }

    /// The mean of |V(b₁) − V(b₂)| over the pairs, if there are any.
    pub fn score(&self, weights: &DVector<f64>) -> Option<f64> {
        let total: f64 = self.0.iter().map(|gap| dot(gap, weights.as_slice()).abs()).sum();
        Some(total / self.0.len() as f64).filter(|score| score.is_finite())
    }

    /// The weights of the first step, and with a penalty of every step, by reweighted least squares: |u| ≤ u²/2c + c/2, with equality at the last round's c = |u|.
    pub fn penalize(
        &self,
        loss: &Quadratic,
        mixing: f64,
        penalty: f64,
        plain: DVector<f64>,
    ) -> Vec<DVector<f64>> {
        if penalty == 0.0 || self.0.is_empty() {
            return vec![plain];
        }
        // The loss is a sum over tuples, and the penalty a mean over pairs.
        let strength = penalty * loss.tuples / PAIRS as f64;
        let mut blocks = vec![plain];
        for _ in 0..ROUNDS {
            let hessian = |step: usize| self.hessian(blocks.get(step).unwrap_or(&blocks[0]), strength);
            let Some(next) = loss.eliminate(mixing, Some(&hessian)) else { break };
            blocks = next;
        }
        blocks
    }

    fn hessian(&self, weights: &DVector<f64>, strength: f64) -> DMatrix<f64> {
        let floor = (SMOOTHING * self.score(weights).unwrap_or(0.0)).max(1e-6);
        let mut hessian = DMatrix::zeros(weights.len(), weights.len());
        for gap in &self.0 {
            let pull = strength / (2.0 * dot(gap, weights.as_slice()).abs().max(floor));
            for &(j, y) in gap {
                gap.iter().for_each(|&(i, x)| hessian[(i as usize, j as usize)] += pull * x * y);
            }
        }
        hessian
    }
}
