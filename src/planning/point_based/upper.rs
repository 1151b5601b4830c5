//! The upper bound: QMDP, lowered at chosen beliefs, with Hauskrecht's sawtooth between them.

use crate::model::{Entry, dot};

/// A belief, by the reciprocals of its masses, and how far its bound lies below the plane of the corners.
struct Tooth {
    reciprocals: Vec<Entry>,
    depth: f64,
}

pub struct Upper {
    /// `Q[action][state]`.
    pub qmdp: Vec<Vec<f64>>,
    corners: Vec<f64>,
    /// By bundle.
    teeth: Vec<Vec<Tooth>>,
    /// A belief in full; all zero between calls.
    dense: Vec<f64>,
    pub work: usize,
}

impl Upper {
    pub fn new(qmdp: Vec<Vec<f64>>, bundles: usize) -> Self {
        let best = |state: usize| qmdp.iter().map(|q| q[state]).fold(f64::NEG_INFINITY, f64::max);
        let corners: Vec<f64> = (0..qmdp[0].len()).map(best).collect();
        let teeth = (0..bundles).map(|_| Vec::new()).collect();
        Self { dense: vec![0.0; corners.len()], corners, qmdp, teeth, work: 0 }
    }

    pub fn value(&mut self, bundle: usize, belief: &[Entry]) -> f64 {
        let plane = dot(belief, &self.corners);
        let mut depth = plane - self.qmdp.iter().map(|q| dot(belief, q)).fold(f64::NEG_INFINITY, f64::max);
        let mut work = belief.len() * (self.qmdp.len() + 3);
        belief.iter().for_each(|&(state, mass)| self.dense[state as usize] = mass);
        for tooth in &self.teeth[bundle] {
            // The largest share of the tooth's belief that this one contains.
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

    /// Records a bound at a belief. `tooth` is where the belief's earlier bound was put, if it had one.
    pub fn lower_to(&mut self, bundle: usize, belief: &[Entry], value: f64, tooth: &mut Option<usize>) {
        let teeth = &mut self.teeth[bundle];
        let place = *tooth.get_or_insert_with(|| {
            let mut heaviest_first = belief.to_vec();
            // The heaviest states are the likeliest to rule a tooth out.
            heaviest_first.sort_by(|a, b| b.1.total_cmp(&a.1));
            heaviest_first.iter_mut().for_each(|entry| entry.1 = (1.0 / entry.1).min(f64::MAX));
            teeth.push(Tooth { reciprocals: heaviest_first, depth: 0.0 });
            teeth.len() - 1
        });
        teeth[place].depth = teeth[place].depth.max(dot(belief, &self.corners) - value);
    }
}
