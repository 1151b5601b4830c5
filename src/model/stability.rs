//! How far one step of the filter moves two beliefs apart (Lemma 1 and Example 3).

use super::filter::Filter;
use super::pomdp::Model;
use super::sparse::{Belief, Entry, l1};

/// What one observation does to a pair of beliefs.
pub struct Separation {
    /// The observation's probability under each belief.
    pub probabilities: [f64; 2],
    /// Each belief after the observation, unless it rules the observation out.
    pub posteriors: [Option<Belief>; 2],
}

impl Separation {
    /// The effect of each observation that can follow `action`.
    pub fn all(model: &Model, beliefs: [&[Entry]; 2], action: u32) -> Vec<Self> {
        let mut filter = Filter::new(model);
        let separate = |observation| {
            let updates = beliefs.map(|belief| {
                let mut posterior = belief.to_vec();
                (filter.update(&mut posterior, action, observation), posterior)
            });
            let probabilities = [updates[0].0, updates[1].0];
            Self { probabilities, posteriors: updates.map(|(p, posterior)| (p > 0.0).then_some(posterior)) }
        };
        (0..model.observations().len() as u32).map(separate).collect()
    }

    /// The distance between the posteriors, if both exist.
    pub fn distance(&self) -> Option<f64> {
        Some(l1(self.posteriors[0].as_ref()?, self.posteriors[1].as_ref()?))
    }

    /// The expected distance under one of the beliefs. An observation that the other rules out counts as 2.
    pub fn expected(all: &[Self], under: usize) -> f64 {
        all.iter().map(|each| each.probabilities[under] * each.distance().unwrap_or(2.0)).sum()
    }
}
