//! The true, lifted and binned values of a policy, with the gaps that Theorems 2, 11 and 12 bound.

mod line;
mod nets;

use super::Subject;
use super::family::own_discount;
use super::subject::Problem;
use crate::error::{Error, ErrorCode, Result, in_range};
use crate::guarantees::{Smoothness, Stability};
use crate::policy::Policy;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::compile_on;
use line::ValueCurves;
use serde::{Deserialize, Serialize};

const MOST_BINS: usize = 200;
/// A gap below this share of the range of values is within the tolerance of value iteration, and is reported as 0.
const NEGLIGIBLE: f64 = 1e-8;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct AbstractionErrorSettings {
    model: String,
    bins: u32,
    /// A factor on the target's β.
    sharpness: f64,
    discount: f64,
    /// For a user's model, in place of `discount`. With 0 it is the model's own.
    #[serde(default)]
    own_discount: f64,
    /// Whether to compute other numbers of bins too.
    #[serde(default)]
    sweep: bool,
}

/// One of the three gaps, and its theorem's bound.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Gap {
    measured: Quantity,
    bound: Quantity,
}

/// What one cover costs.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CoverCost {
    epsilon: f64,
    balls: usize,
    /// From the model's first beliefs: the lifted policy's value, and the abstract MDP's.
    lifted_value: Quantity,
    binned_value: Quantity,
    /// True against binned, lifted against binned, and true against lifted.
    theorem_2: Gap,
    theorem_11: Gap,
    theorem_12: Gap,
    /// Two more bounds on Theorem 2's gap: the certificate, and Lip(V^π)·ε/(1 − γ).
    certificate: Option<Quantity>,
    at_centers: Option<Quantity>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct AbstractionErrorData {
    /// For two states, where gaps are the largest over all beliefs. Otherwise they are those at the start.
    curves: Option<ValueCurves>,
    /// Finest first, and the index of the one that was asked for.
    covers: Vec<CoverCost>,
    chosen: usize,
    /// J(π).
    value: Quantity,
    discount: f64,
    trivial: Quantity,
    policy_lipschitz: Quantity,
    value_lipschitz: Option<Quantity>,
    notes: Vec<String>,
}

impl CoverCost {
    /// `values` are the lifted and the binned value at the start; `gaps` are those of Theorems 2, 11 and 12.
    fn new(
        (epsilon, balls): (f64, usize),
        [lifted_value, binned_value]: [Quantity; 2],
        gaps: [Quantity; 3],
        smoothness: &Smoothness,
        stability: Stability,
    ) -> Self {
        let policy_basis =
            if stability.constant().basis == Basis::AtLeast { Basis::Estimate } else { Basis::AtMost };
        let gap = |measured: Quantity, slope: f64, basis| Gap {
            measured: match measured.to_f64() < NEGLIGIBLE * smoothness.trivial() {
                true => Quantity::estimate(0.0),
                false => measured,
            },
            bound: Quantity::new(slope * epsilon, basis),
        };
        // A bound that rests on the measured slope of V is itself only an estimate. If the policy jumps, so does V.
        let has_slope = stability.failure().is_none();
        let theorem_11 = if has_slope { smoothness.theorem_11() } else { f64::INFINITY };
        Self {
            epsilon,
            balls,
            lifted_value,
            binned_value,
            theorem_2: gap(gaps[0], smoothness.theorem_2(), Basis::Estimate),
            theorem_11: gap(gaps[1], theorem_11, Basis::Estimate),
            theorem_12: gap(gaps[2], smoothness.theorem_12(), policy_basis),
            certificate: None,
            at_centers: has_slope.then(|| Quantity::estimate(smoothness.at_centers() * epsilon)),
        }
    }
}

/// The policy with its β multiplied. None if it has no β.
fn sharpened(policy: &Policy, factor: f64) -> Option<Policy> {
    let mut policy = policy.clone();
    let (Policy::Softmax { beta, .. } | Policy::Boltzmann { beta, .. }) = &mut policy else { return None };
    *beta *= factor;
    Some(policy)
}

pub fn compute(
    settings: &AbstractionErrorSettings,
    subject: &Subject,
    progress: Progress,
) -> Result<AbstractionErrorData> {
    let bins = in_range("bins", settings.bins.into(), 1.0, MOST_BINS as f64)? as usize;
    let Problem { model, target: given, .. } = subject.or_preset(&settings.model)?;
    let target =
        sharpened(&given, in_range("sharpness", settings.sharpness, 0.0, 100.0)?).unwrap_or(given.clone());
    let (discount, note) = match subject.model {
        Some(model) => own_discount(model, settings.own_discount)?,
        None => (settings.discount, None),
    };
    let compiled = compile_on(&model, &target, 1).map_err(|error| error.within("target"))?;
    let (low, high) = model.reward_range();
    let refusal = match Stability::of(&model, &target, &*compiled) {
        Stability::NotOnBeliefs => Some(
            "This figure moves beliefs to the centres of bins, and the target acts on its own memory instead. Give a \
             target that acts on the belief, such as a softmax or alpha vectors.",
        ),
        _ if low == high => {
            Some("Every reward is the same, so every value is too. Give a model whose rewards differ.")
        }
        _ => None,
    };
    refusal.map_or(Ok(()), |message| Err(Error::new(ErrorCode::Unsupported, message)))?;
    let mut data = match model.states().len() {
        2 => line::compute(&model, [&given, &target], discount, bins, settings.sweep)?,
        _ => nets::compute(&model, &target, &*compiled, discount, bins, progress)?,
    };
    data.notes.extend(note);
    Ok(data)
}
