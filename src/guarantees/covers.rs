//! Covers of a model's reachable beliefs at radii 2, 1, ½, …, for any number of states, and what is measured on them.

use super::abstraction::Smoothness;
use super::line::largest_gap;
use crate::abstraction::Centers;
use crate::error::Result;
use crate::model::{Filter, Model, l1};
use crate::planning::BeliefMdp;
use crate::policy::CompiledPolicy;
use crate::quantity::Basis;
use crate::runtime::Budget;
use crate::simulation::Reachable;

/// The finest radius is 2 to minus this power.
pub(super) const FINEST: i32 = 14;
const MOST_CENTERS: f64 = 1_000.0;
/// A net of sampled beliefs says nothing about the others once it has fewer than this many for each centre.
const LEAST_SAMPLES_PER_CENTER: usize = 4;
/// Slopes are measured among this many centres, between those that are more than so many radii apart.
const SLOPE_CENTERS: usize = 300;
const SLOPE_RADII: f64 = 3.0;
/// Even with a centre for every belief, those of the last step lead to beliefs that have none.
const LEAST_SLOPE_DISTANCE: f64 = 0.2;

pub struct Covers<'m> {
    model: &'m Model,
    pub reachable: Reachable,
    /// Each radius with its centres, coarsest first. The first has one centre.
    pub nets: Vec<(f64, Centers)>,
}

/// The constants of Assumptions 1, 2 and 5.
pub struct Slopes {
    pub smoothness: Smoothness,
    pub q_lipschitz: f64,
    /// False if the finest cover was too coarse to measure on, so that L_V and L_Q are R_max/(1 − γ) by convention.
    pub measured: bool,
}

impl<'m> Covers<'m> {
    /// Goes as fine as the budget allows, and stops early at a cover with a centre for every belief.
    pub fn new(model: &'m Model, horizon: usize, seed: u32, budget: Budget) -> Result<Self> {
        let reachable = Reachable::by_any_policy(model, horizon, seed, budget.share(0.25))?;
        let beliefs = reachable.beliefs.rows();
        // An abstract MDP searches the centres once for each centre, action and observation.
        let branching = model.actions().len() as f64 * model.observations().len() as f64;
        let search = branching * reachable.beliefs.stored() as f64 / beliefs as f64;
        let mut most = (8.0 * budget.left() / search).sqrt().clamp(8.0, MOST_CENTERS) as usize;
        if reachable.basis() != Basis::Exact {
            most = most.min(beliefs / LEAST_SAMPLES_PER_CENTER).max(1);
        }
        let mut nets = Vec::new();
        'radii: for epsilon in (-1..=FINEST).map(|power| libm::exp2(-f64::from(power))) {
            let mut centers = Centers::new(reachable.dimension);
            for belief in reachable.beliefs.iter() {
                // No two beliefs are more than 2 apart, whatever rounding says.
                if centers.len() == 0 || (epsilon < 2.0 && !centers.covers(belief, epsilon)) {
                    centers.push(belief)?;
                }
                if centers.len() > most {
                    break 'radii;
                }
            }
            let complete = centers.len() == beliefs;
            nets.push((epsilon, centers));
            if complete {
                break;
            }
        }
        Ok(Self { model, reachable, nets })
    }

    /// Whether the finest cover has a centre for every belief, and so is a cover at any smaller radius too.
    pub fn is_complete(&self) -> bool {
        self.nets.last().is_some_and(|(_, centers)| centers.len() == self.reachable.beliefs.rows())
    }

    /// Measures L_V and L_Q on the abstract MDP of the finest cover. `policy_lipschitz` is L_π.
    pub fn slopes(&self, policy: &dyn CompiledPolicy, policy_lipschitz: f64, discount: f64) -> Slopes {
        let ((epsilon, centers), actions) = (&self.nets[self.nets.len() - 1], self.model.actions().len());
        let values = BeliefMdp::on_cover(self.model, centers).values(policy, discount);
        // Moving beliefs to centres shifts each value a little, which would swamp the slope between close centres.
        let least = LEAST_SLOPE_DISTANCE.max(if self.is_complete() { 0.0 } else { SLOPE_RADII * epsilon });
        let (mut v_slope, mut q_slope, mut measured) = (0.0_f64, 0.0_f64, false);
        for first in 0..centers.len().min(SLOPE_CENTERS) {
            for second in 0..first {
                let distance = l1(centers.get(first), centers.get(second));
                if distance > least {
                    let q = |center: usize| &values.q[center * actions..][..actions];
                    v_slope = v_slope.max((values.v[first] - values.v[second]).abs() / distance);
                    q_slope = q_slope.max(largest_gap(q(first), q(second)) / distance);
                    measured = true;
                }
            }
        }
        let (low, high) = self.model.reward_range();
        if !measured {
            [v_slope, q_slope] = [(high - low) / (1.0 - discount); 2];
        }
        let smoothness = Smoothness::discounted(high - low, discount, policy_lipschitz, v_slope);
        Slopes { smoothness, q_lipschitz: q_slope, measured }
    }

    /// The policy's value in the abstract MDP of these centres, from the model's first beliefs.
    pub fn abstract_value(&self, centers: &Centers, policy: &dyn CompiledPolicy, discount: f64) -> f64 {
        let values = BeliefMdp::on_cover(self.model, centers).values(policy, discount).v;
        let starts = Filter::new(self.model).starts();
        starts
            .iter()
            .map(|(_, probability, belief)| probability * values[centers.nearest(belief).0 as usize])
            .sum()
    }
}

impl Slopes {
    /// How L_V and L_Q were found.
    pub fn note(&self) -> &'static str {
        match self.measured {
            true => "The slopes of the value are measured between the centres of the finest cover.",
            false => {
                "No affordable cover is fine enough to measure the slopes of the value, so they are taken to be the \
                 range of values, as Theorem 1 gives for an optimal policy."
            }
        }
    }
}
