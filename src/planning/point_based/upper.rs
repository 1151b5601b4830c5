//! The upper bound: the fast informed bound, lowered at chosen beliefs, with Hauskrecht's sawtooth interpolation between them.

use super::meter::Meter;
use crate::model::{Entry, Model, dot};

/// The most multiplications spent on the fast informed bound.
const INFORMED_WORK: usize = 20_000_000;
/// Its iteration stops once a sweep lowers it by no more than this share of the span of the rewards.
const INFORMED_GAIN: f64 = 1e-4;

/// Lowers QMDP's values towards those of an agent that learns the state one step late (Hauskrecht, 2000).
pub fn fast_informed_bound(model: &Model, discount: f64, q: &mut [Vec<f64>], meter: &mut Meter) {
    let (states, actions) = (model.states().len(), q.len());
    let (least, most) = model.reward_range();
    let (mut outcomes, mut spent) = (Vec::new(), 0);
    loop {
        let mut gain: f64 = 0.0;
        for (state, action) in (0..states).flat_map(|state| (0..actions).map(move |action| (state, action))) {
            let (row, emission) = (model.transition(action as u32).row(state), model.emission(action as u32));
            let work = (actions + 4)
                * row
                    .iter()
                    .map(|entry| emission.row(entry.0 as usize).len())
                    .sum::<usize>()
                    .min(INFORMED_WORK / actions);
            spent += work;
            if spent > INFORMED_WORK || !meter.spend(work / 4) {
                return;
            }
            outcomes.clear();
            for &(next, p) in row {
                outcomes.extend(
                    emission
                        .row(next as usize)
                        .iter()
                        .map(|&(observation, probability)| (observation, next as usize, p * probability)),
                );
            }
            outcomes.sort_by_key(|outcome| outcome.0);
            let best = |run: &[(u32, usize, f64)]| {
                q.iter()
                    .map(|q| run.iter().map(|&(_, next, p)| p * q[next]).sum())
                    .fold(f64::NEG_INFINITY, f64::max)
            };
            let later: f64 = outcomes.chunk_by(|a, b| a.0 == b.0).map(best).sum();
            let updated = q[action][state].min(model.rewards(state as u32)[action] + discount * later);
            gain = gain.max(std::mem::replace(&mut q[action][state], updated) - updated);
        }
        if gain <= INFORMED_GAIN * (most - least) {
            return;
        }
    }
}

/// One point of the sawtooth: the reciprocals of a belief's probabilities, and how far its bound lies below the linear
/// interpolation of the bounds at the one-hot beliefs (the corners).
struct Tooth {
    reciprocals: Vec<Entry>,
    depth: f64,
}

pub struct Upper {
    /// `Q[action][state]`.
    pub values: Vec<Vec<f64>>,
    corners: Vec<f64>,
    /// By bundle.
    teeth: Vec<Vec<Tooth>>,
    /// A dense copy of the belief being bounded; all zero between calls.
    dense: Vec<f64>,
    pub work: usize,
}

impl Upper {
    pub fn new(values: Vec<Vec<f64>>, bundles: usize) -> Self {
        let best = |state: usize| values.iter().map(|q| q[state]).fold(f64::NEG_INFINITY, f64::max);
        let corners: Vec<f64> = (0..values[0].len()).map(best).collect();
        let teeth = (0..bundles).map(|_| Vec::new()).collect();
        Self { dense: vec![0.0; corners.len()], corners, values, teeth, work: 0 }
    }

    pub fn value(&mut self, bundle: usize, belief: &[Entry]) -> f64 {
        let plane = dot(belief, &self.corners);
        let mut depth = plane - self.values.iter().map(|q| dot(belief, q)).fold(f64::NEG_INFINITY, f64::max);
        let mut work = belief.len() * (self.values.len() + 3);
        belief.iter().for_each(|&(state, mass)| self.dense[state as usize] = mass);
        for tooth in &self.teeth[bundle] {
            // The largest c for which c times the tooth's belief is at most this belief in every state.
            let mut share: f64 = 1.0;
            for &(state, reciprocal) in &tooth.reciprocals {
                let ratio = self.dense[state as usize] * reciprocal;
                share = if ratio < share { ratio } else { share };
                work += 1;
                if share * tooth.depth <= depth {
                    break;
                }
            }
            depth = depth.max(share * tooth.depth);
        }
        belief.iter().for_each(|&(state, _)| self.dense[state as usize] = 0.0);
        self.work += self.teeth[bundle].len() + work / 4;
        plane - depth
    }

    /// Records a bound at a belief. `tooth` is the index of the belief's earlier bound, if it had one.
    pub fn lower_to(&mut self, bundle: usize, belief: &[Entry], value: f64, tooth: &mut Option<usize>) {
        let teeth = &mut self.teeth[bundle];
        let index = *tooth.get_or_insert_with(|| {
            let mut heaviest_first = belief.to_vec();
            // The most probable states come first, since they are the likeliest to end the loop in `value` early.
            heaviest_first.sort_by(|a, b| b.1.total_cmp(&a.1));
            heaviest_first.iter_mut().for_each(|entry| entry.1 = (1.0 / entry.1).min(f64::MAX));
            teeth.push(Tooth { reciprocals: heaviest_first, depth: 0.0 });
            teeth.len() - 1
        });
        teeth[index].depth = teeth[index].depth.max(dot(belief, &self.corners) - value);
    }
}
