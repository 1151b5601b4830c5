//! The abstract MDP of Section 3, and a fine approximation of the true belief MDP to compare it with.

use crate::abstraction::Centers;
use crate::model::{Belief, Entry, Filter, Model, SparseMatrix, dot, to_sparse};
use crate::policy::CompiledPolicy;

/// Iteration stops when the bounds on the values are this close, relative to the largest reward.
const TOLERANCE: f64 = 1e-10;

/// An MDP whose states are a few beliefs. Each is updated by the filter, and the posterior is then projected back onto them.
pub struct BeliefMdp {
    points: Vec<Belief>,
    actions: usize,
    /// By point, then action.
    transition: SparseMatrix,
    reward: Vec<f64>,
}

/// One policy's V by point, and its Q by point and then action.
pub struct BeliefValues {
    pub v: Vec<f64>,
    pub q: Vec<f64>,
}

impl BeliefMdp {
    /// The paper's abstract MDP, where each bin's distribution p_x is a point mass at its centre.
    pub fn on_cover(model: &Model, centers: &Centers) -> Self {
        Self::new(model, centers.iter().map(<[Entry]>::to_vec).collect(), &|belief| {
            vec![(centers.nearest(belief).0, 1.0)]
        })
    }

    /// For two states: point i gives the first state a probability of i/`intervals`, and beliefs between points are interpolated.
    pub fn on_line(model: &Model, intervals: usize) -> Self {
        let points = (0..=intervals).map(|point| on_line(point as f64 / intervals as f64)).collect();
        Self::new(model, points, &|belief| between_points(belief, intervals).into())
    }

    fn new(model: &Model, points: Vec<Belief>, project: &dyn Fn(&[Entry]) -> Vec<Entry>) -> Self {
        let (actions, mut filter) = (model.actions().len(), Filter::new(model));
        let (mut transition, mut reward) = (SparseMatrix::default(), Vec::new());
        for (point, action) in points.iter().flat_map(|point| (0..actions).map(move |action| (point, action)))
        {
            reward.push(model.expected_reward(point, action as u32));
            let mut row: Vec<Entry> = Vec::new();
            for (_, probability, next) in filter.successors(point, action as u32) {
                row.extend(project(&next).iter().map(|&(to, share)| (to, probability * share)));
            }
            transition.push_sums(&mut row);
        }
        Self { points, actions, transition, reward }
    }

    /// The infinite discounted values of a policy that acts on beliefs. The discount is below 1.
    pub fn values(&self, compiled: &dyn CompiledPolicy, discount: f64) -> BeliefValues {
        let mut probabilities = vec![0.0; self.reward.len()];
        compiled.prepare_at(self.points.iter());
        for (belief, out) in self.points.iter().zip(probabilities.chunks_exact_mut(self.actions)) {
            compiled.act_at(belief, out);
        }
        let scale = self.reward.iter().fold(0.0, |scale, reward| reward.abs().max(scale));
        let (mut v, mut q) = (vec![0.0; self.points.len()], self.reward.clone());
        loop {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            let rows = q.chunks_exact(self.actions).zip(probabilities.chunks_exact(self.actions));
            for (value, (q, probabilities)) in v.iter_mut().zip(rows) {
                let next: f64 = q.iter().zip(probabilities).map(|(q, probability)| q * probability).sum();
                (low, high, *value) = (low.min(next - *value), high.max(next - *value), next);
            }
            // Every later change lies within the range of this one, discounted.
            let done = (high - low) / (1.0 - discount) <= TOLERANCE * scale;
            if done {
                v.iter_mut().for_each(|value| *value += discount / (1.0 - discount) * (low + high) / 2.0);
            }
            for ((q, reward), row) in q.iter_mut().zip(&self.reward).zip(self.transition.iter()) {
                *q = reward + discount * dot(row, &v);
            }
            if done {
                return BeliefValues { v, q };
            }
        }
    }
}

/// The belief over two states in which the first has this probability.
pub fn on_line(first: f64) -> Belief {
    to_sparse(&[first, 1.0 - first])
}

/// A belief over two states, as a mixture of the two points of [`BeliefMdp::on_line`] around it.
pub fn between_points(belief: &[Entry], intervals: usize) -> [Entry; 2] {
    let index = dot(belief, &[intervals as f64, 0.0]);
    let below = (index as u32).min(intervals as u32 - 1);
    let above = (index - f64::from(below)).min(1.0);
    [(below, 1.0 - above), (below + 1, above)]
}
