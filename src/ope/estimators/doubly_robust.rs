//! Doubly robust estimation (Jiang and Li; Thomas and Brunskill), with Q fitted on the other half of the episodes.
//!
//! Σ_h [ρ_h (r_h − Q_h) + ρ_{h−1} V_h] regroups as V₁ + Σ_h ρ_h (r_h − Q_h + γ V_{h+1}), in the weighted form too. So this is
//! per-decision importance sampling of FQE's residuals.

use super::fqe::Fqe;
use super::importance::ByDecision;
use super::method::{EstimatorDetails, Method, check_work, moments, needs};
use crate::error::Result;
use crate::ope::input::weights::Weights;
use crate::quantity::Quantity;

pub struct DoublyRobust<'r> {
    residuals: ByDecision<'r>,
    details: EstimatorDetails,
}

impl<'r> DoublyRobust<'r> {
    pub fn new(weights: Weights<'r>, fqe: &Fqe, weighted: bool) -> Result<Self> {
        let input = weights.ratios.input;
        let episodes = input.log.episodes();
        if episodes < 2 {
            return Err(needs("at least two episodes, to fit Q on one half and use it on the other"));
        }
        check_work(fqe)?;
        let (mut residuals, mut baselines) = (input.log.reward.clone(), vec![0.0; episodes]);
        for (half, others) in [[0.0, 1.0], [1.0, 0.0]].iter().enumerate() {
            fqe.backward(&moments(fqe, episodes, others), &mut |step, values| {
                for (episode, row) in input.at_step(step).filter(|(episode, _)| episode % 2 == half) {
                    let (taken, expected) = fqe.at_row(episode, row, values);
                    residuals[row] -= taken;
                    if step == 0 {
                        baselines[episode] = expected;
                    } else {
                        residuals[row - 1] += input.discount * expected;
                    }
                }
            });
        }
        let residuals = ByDecision::new(weights, weighted).with_control(residuals, baselines);
        Ok(Self { residuals, details: fqe.details.clone() })
    }
}

impl Method for DoublyRobust<'_> {
    fn size(&self) -> usize {
        self.residuals.size()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        self.residuals.add(episode, count, moments);
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        self.residuals.solve(moments)
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        details.clone_from(&self.details);
        self.solve(moments)
    }

    fn work(&self) -> (f64, f64) {
        self.residuals.work()
    }
}
