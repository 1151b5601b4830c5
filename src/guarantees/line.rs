//! What Theorems 2, 11 and 12 bound, measured on models of two states, whose beliefs lie on a line.

use super::abstraction::Smoothness;
use super::certificate::ValueBand;
use super::policies::{Stability, acts_on_beliefs};
use crate::abstraction::{Abstraction, Centers};
use crate::error::{Error, Result, in_range};
use crate::model::{Filter, Model, dot};
use crate::planning::{BeliefMdp, BeliefValues, between_points, on_line};
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::{Basis, Quantity};
use crate::simulation::compile_on;

/// The values of a policy that acts on beliefs, on a fine grid over all beliefs.
pub struct LineValues<'a> {
    model: &'a Model,
    policy: &'a Policy,
    compiled: Box<dyn CompiledPolicy + 'a>,
    grid: BeliefMdp,
    pub values: BeliefValues,
    pub stability: Stability,
    /// Its L_V is the measured slope of V^π. That is a substitute: the lifted policy's value jumps at the edges of bins,
    /// so Assumption 2's own constant is infinite.
    pub smoothness: Smoothness,
    /// The measured slope of Q^π, which is the least L_Q of any class that holds it.
    pub q_lipschitz: f64,
}

/// The same policy under a cover of equal bins, at each point of the fine grid.
pub struct Binned {
    /// The value of the lifted policy in the true model.
    pub lifted: Vec<f64>,
    /// The abstract MDP's value of the point's bin.
    pub binned: Vec<f64>,
}

/// The largest difference between two functions on the grid.
pub fn largest_gap(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).fold(0.0, |gap, (x, y)| (x - y).abs().max(gap))
}

fn equal_bins(bins: usize) -> Result<Centers> {
    let mut centers = Centers::new(2);
    (0..bins).try_for_each(|bin| centers.push(&on_line((bin as f64 + 0.5) / bins as f64)))?;
    Ok(centers)
}

impl<'a> LineValues<'a> {
    pub fn new(model: &'a Model, policy: &'a Policy, discount: f64, intervals: usize) -> Result<Self> {
        let compiled = compile_on(model, policy, 1).map_err(|error| error.within("target"))?;
        if model.states().len() != 2 || !acts_on_beliefs(&*compiled) {
            return Err(Error::request("This needs two states, and a policy that acts on the belief."));
        }
        let grid = BeliefMdp::on_line(model, intervals);
        let values = grid.values(&*compiled, in_range("discount", discount, 0.0, 0.999)?);
        // Neighbouring points are 2/intervals apart in L1.
        let slope = |values: &[f64], stride| largest_gap(values, &values[stride..]) * intervals as f64 / 2.0;
        let (stability, (low, high)) = (Stability::of(model, policy, &*compiled), model.reward_range());
        let smoothness =
            Smoothness::discounted(high - low, discount, stability.constant().to_f64(), slope(&values.v, 1));
        let q_lipschitz = slope(&values.q, model.actions().len());
        Ok(Self { model, policy, compiled, grid, values, stability, smoothness, q_lipschitz })
    }

    /// The abstract MDP's value of each bin.
    fn by_bin(&self, centers: &Centers) -> Vec<f64> {
        BeliefMdp::on_cover(self.model, centers).values(&*self.compiled, self.smoothness.discount).v
    }

    /// With `bins` equal bins, whose L1 radius is 1/`bins`.
    pub fn binned(&self, bins: usize) -> Result<Binned> {
        let centers = equal_bins(bins)?;
        let lifted =
            self.policy.lifted(Abstraction::Cover { centers: Some(centers.to_dense()), epsilon: None });
        let (by_bin, intervals) = (self.by_bin(&centers), self.values.v.len() - 1);
        let bin_of = |point: usize| centers.nearest(&on_line(point as f64 / intervals as f64)).0 as usize;
        Ok(Binned {
            lifted: self.grid.values(&*compile_on(self.model, &lifted, 1)?, self.smoothness.discount).v,
            binned: (0..=intervals).map(|point| by_bin[bin_of(point)]).collect(),
        })
    }

    /// None if the policy has no Lipschitz constant, or only a measured one.
    pub(super) fn band(&self, bins: usize) -> Option<ValueBand> {
        let Smoothness { policy, discount, .. } = self.smoothness;
        (policy.is_finite() && self.compiled.measured_slope().is_none())
            .then(|| ValueBand::new(self.model, &*self.compiled, policy, discount, bins))
    }

    /// A proven bound on the gap of Theorem 2, for `bins` equal bins. None if the policy has no Lipschitz constant.
    pub fn certificate(&self, bins: usize) -> Result<Option<Quantity>> {
        let by_bin = self.by_bin(&equal_bins(bins)?);
        let bound = |band: ValueBand| band.distance_to(&by_bin).min(self.smoothness.trivial());
        Ok(self.band(bins).map(|band| Quantity::new(bound(band), Basis::AtMost)))
    }

    /// The mean of a function on the grid over the first beliefs, which for V^π is J(π).
    pub fn at_start(&self, values: &[f64]) -> f64 {
        let starts = Filter::new(self.model).starts();
        starts
            .iter()
            .map(|(_, probability, belief)| {
                probability * dot(&between_points(belief, values.len() - 1), values)
            })
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::presets::preset_named;

    #[test]
    fn the_ring_of_two_has_its_independently_computed_value_slope_and_bounds() {
        let ring = preset_named("B").unwrap();
        let line = LineValues::new(&ring.model, &ring.target, 0.9, 2000).unwrap();
        assert!((line.at_start(&line.values.v) - 6.07307).abs() < 1e-5);
        assert!((line.smoothness.value - 0.891).abs() < 1e-3, "{:?}", line.smoothness);
        assert!((0.05 * line.smoothness.theorem_2() - 11.4).abs() < 0.05);
        assert!((0.05 * line.smoothness.at_centers() - 0.446).abs() < 1e-3);
        let gap = largest_gap(&line.values.v, &line.binned(20).unwrap().binned);
        assert!((gap - 0.064).abs() < 0.02, "{gap}");
    }

    #[test]
    fn every_measured_gap_is_within_its_theorem() {
        for (name, discount) in [("B", 0.9), ("B", 0.3), ("machine", 0.95), ("tiger", 0.95)] {
            let preset = preset_named(name).unwrap();
            let line = LineValues::new(&preset.model, &preset.target, discount, 1000).unwrap();
            for bins in [1, 2, 7, 50] {
                let (Binned { lifted, binned }, epsilon) = (line.binned(bins).unwrap(), 1.0 / bins as f64);
                assert!(largest_gap(&lifted, &binned) <= line.smoothness.theorem_11() * epsilon);
                assert!(largest_gap(&line.values.v, &lifted) <= line.smoothness.theorem_12() * epsilon);
                assert!(largest_gap(&line.values.v, &binned) <= line.smoothness.at_centers() * epsilon);
            }
        }
    }

    #[test]
    fn the_lifted_policys_value_has_no_finite_slope() {
        let ring = preset_named("B").unwrap();
        let [coarse, fine] = [500, 5000].map(|intervals| {
            let lifted =
                LineValues::new(&ring.model, &ring.target, 0.9, intervals).unwrap().binned(4).unwrap().lifted;
            largest_gap(&lifted, &lifted[1..]) * intervals as f64
        });
        assert!(fine > 9.0 * coarse, "{coarse} and {fine}");
    }

    /// With one bin the abstract MDP forgets everything, so it earns its centre's reward for ever.
    #[test]
    fn one_bin_is_worth_its_centers_reward_at_every_step() {
        let ring = preset_named("B").unwrap();
        let binned = LineValues::new(&ring.model, &ring.target, 0.9, 10).unwrap().binned(1).unwrap().binned;
        assert!(largest_gap(&binned, &[0.5 / 0.1; 11]) < 1e-9);
    }
}
