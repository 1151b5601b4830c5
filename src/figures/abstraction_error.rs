//! The value function over beliefs, true and binned, with the gaps that Theorems 2, 11 and 12 bound.

use super::Subject;
use super::curve::Curve;
use crate::error::{Result, in_range};
use crate::guarantees::{Binned, LineValues, largest_gap};
use crate::policy::Policy;
use crate::presets::preset_named;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// The fine grid has several points in the narrowest bin.
const INTERVALS: usize = 1_200;
const SWEPT_BINS: [usize; 7] = [200, 100, 50, 20, 10, 5, 2];

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct AbstractionErrorSettings {
    model: String,
    bins: u32,
    /// A factor on the β of the preset's softmax.
    sharpness: f64,
    discount: f64,
}

/// One of the three gaps, against ε.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Gap {
    measured: Curve,
    bound: Curve,
    /// The point at which it is widest, for the chosen ε.
    widest: usize,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct AbstractionErrorData {
    /// The state whose probability the three functions are drawn against, from 0 to 1.
    state: String,
    probabilities: Vec<f64>,
    true_values: Vec<f64>,
    lifted_values: Vec<f64>,
    binned_values: Vec<f64>,
    /// J(π), and the abstract MDP's answer for it.
    value: Quantity,
    binned_value: Quantity,
    epsilon: Quantity,
    /// The place of that ε in each curve.
    chosen: usize,
    /// True against binned, lifted against binned, and true against lifted.
    theorem_2: Gap,
    theorem_11: Gap,
    theorem_12: Gap,
    /// Lip(V^π)·ε/(1 − γ), for the gap of Theorem 2.
    at_centers: Curve,
    trivial: Quantity,
    policy_lipschitz: Quantity,
    value_lipschitz: Quantity,
}

fn widest(first: &[f64], second: &[f64]) -> usize {
    let gap = |point: &usize| (first[*point] - second[*point]).abs();
    (0..first.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}

pub fn compute(
    settings: &AbstractionErrorSettings,
    _: &Subject,
    _: Progress,
) -> Result<AbstractionErrorData> {
    let bins = in_range("bins", settings.bins.into(), 1.0, SWEPT_BINS[0] as f64)? as usize;
    let mut preset = preset_named(&settings.model)?;
    if let Policy::Softmax { beta, .. } = &mut preset.target {
        *beta *= in_range("sharpness", settings.sharpness, 0.0, 100.0)?;
    }
    let line = LineValues::new(&preset.model, &preset.target, settings.discount, INTERVALS)?;
    let (smoothness, truth) = (line.smoothness, &line.values.v);
    let mut swept = SWEPT_BINS.to_vec();
    let chosen = swept.partition_point(|&other| other > bins);
    swept.insert(chosen, bins);
    swept.dedup();
    let [mut theorem_2, mut theorem_11, mut theorem_12] = <[Gap; 3]>::default();
    let mut at_centers = Curve::default();
    for count in swept {
        let (Binned { lifted, binned }, epsilon) = (line.binned(count)?, 1.0 / count as f64);
        // A bound that leans on the measured slope of V is itself only an estimate.
        for (gap, measured, slope, basis) in [
            (&mut theorem_2, largest_gap(truth, &binned), smoothness.theorem_2(), Basis::Estimate),
            (&mut theorem_11, largest_gap(&lifted, &binned), smoothness.theorem_11(), Basis::Estimate),
            (&mut theorem_12, largest_gap(truth, &lifted), smoothness.theorem_12(), Basis::AtMost),
        ] {
            gap.measured.push(epsilon, Quantity::estimate(measured));
            gap.bound.push(epsilon, Quantity::new(slope * epsilon, basis));
        }
        at_centers.push(epsilon, Quantity::estimate(smoothness.at_centers() * epsilon));
    }
    let Binned { lifted, binned } = line.binned(bins)?;
    theorem_2.widest = widest(truth, &binned);
    theorem_11.widest = widest(&lifted, &binned);
    theorem_12.widest = widest(truth, &lifted);
    Ok(AbstractionErrorData {
        state: preset.model.states()[0].clone(),
        probabilities: (0..=INTERVALS).map(|point| point as f64 / INTERVALS as f64).collect(),
        value: Quantity::estimate(line.at_start(truth)),
        binned_value: Quantity::estimate(line.at_start(&binned)),
        true_values: truth.clone(),
        lifted_values: lifted,
        binned_values: binned,
        epsilon: Quantity::exact(1.0 / bins as f64),
        chosen,
        theorem_2,
        theorem_11,
        theorem_12,
        at_centers,
        trivial: Quantity::new(smoothness.trivial(), Basis::AtMost),
        policy_lipschitz: Quantity::new(smoothness.policy, Basis::AtMost),
        value_lipschitz: Quantity::estimate(smoothness.value),
    })
}
