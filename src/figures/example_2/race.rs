//! Each further observation in the window shrinks the policy's gap by a factor k and multiplies coverage by g. The bound
//! falls as n^−r, with r = (1 − ln g / ln(1/k))/2, if that is positive.

use crate::coverage::Forgetting;
use crate::figures::curve::Curve;
use crate::figures::trend::Growth;
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::{Basis, Quantity};
use serde::Serialize;

/// Bounds from both sides give an estimate of ln(1/k) when they confine it to within this share of itself.
const CONFINED: f64 = 0.25;
/// Distances below this are mostly rounding error.
const RESOLVED: f64 = 1e-9;

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Fading {
    /// The factor k, and ln(1/k).
    Geometric { factor: Quantity, speed: Quantity },
    /// The policy uses only this many observations, so its gap is zero from there on.
    Finite { window: usize },
    /// Only bounds are known, and they are too far apart to give a factor.
    Unknown {},
}

impl Fading {
    pub fn new(policy: &Policy, compiled: &dyn CompiledPolicy, beliefs: &Forgetting) -> Self {
        let geometric = |speed: f64, basis| Self::Geometric {
            factor: Quantity::from_ln(-speed, basis),
            speed: Quantity::new(speed, basis),
        };
        let memory = compiled.memory_needed();
        match *policy {
            _ if memory.fits_window(usize::MAX) => Self::Finite { window: memory.window.max(1) },
            Policy::Leaky { keep: 0.0, .. } => Self::Finite { window: 1 },
            Policy::Leaky { keep, .. } => geometric(-libm::log(keep), Basis::Exact),
            // A Lipschitz policy forgets as fast as the belief does (Lemma 2).
            Policy::Softmax { .. } => match beliefs.upper.iter().position(|bound| bound.sign == 0) {
                Some(index) => Self::Finite { window: index + 1 },
                None => {
                    belief_speed(beliefs).map_or(Self::Unknown {}, |speed| geometric(speed, Basis::Estimate))
                }
            },
            _ => Self::Unknown {},
        }
    }
}

/// ln(1/k) for the belief, over the later half of the windows. The true diameters lie between the two bounds, so the true
/// speed lies between the two that join one bound's start to the other's end.
fn belief_speed(Forgetting { lower, upper }: &Forgetting) -> Option<f64> {
    let last = lower.iter().rposition(|bound| bound.to_f64() > RESOLVED).filter(|&last| last > 0)?;
    let first = last / 2;
    let speed = |from: Quantity, to: Quantity| (from.ln() - to.ln()) / (last - first) as f64;
    let (slowest, fastest) = (speed(lower[first], upper[last]), speed(upper[first], lower[last]));
    let middle = (slowest + fastest) / 2.0;
    (slowest > 0.0 && (fastest - middle).abs() <= CONFINED * middle).then_some(middle)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum RaceOutcome {
    /// The past fades faster than coverage grows.
    Fading,
    /// Coverage grows at least as fast, so no rate follows.
    Coverage,
    Infinite,
    /// One of the two speeds was not measured, or has not settled.
    Unknown,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Race {
    outcome: RaceOutcome,
    /// The factor g, between the two longest windows that were measured, and ln g.
    growth: Option<Growth>,
    speed: Option<Quantity>,
    rate: Option<Quantity>,
}

impl Race {
    /// `cost` is a coverage coefficient against the length of the window.
    pub fn new(cost: &Curve, fading: Fading) -> Self {
        let infinite = cost.0.last().is_some_and(|point| point.y.basis == Basis::Infinite);
        let growth = Growth::at_end(cost).filter(|_| !infinite);
        let speed = growth.map(|growth| Quantity::new(growth.factor.ln(), growth.factor.basis));
        // A lead counts only if it would survive ln g changing twice more as it last did.
        let earlier = Growth::at_end(&Curve(
            cost.0.iter().copied().filter(|point| Some(point.x) < growth.map(|growth| growth.to)).collect(),
        ));
        let drift =
            earlier.zip(growth).map_or(0.0, |(earlier, last)| (last.factor.ln() - earlier.factor.ln()).abs());
        let (outcome, rate) = match (fading, speed) {
            // The window need not grow, so only its own coverage matters.
            (Fading::Finite { window }, _) => match cost.0.iter().find(|point| point.x == window as f64) {
                Some(point) if point.y.basis == Basis::Infinite => (RaceOutcome::Infinite, None),
                Some(point) if point.is_measured() => (RaceOutcome::Fading, Some(0.5)),
                _ => (RaceOutcome::Unknown, None),
            },
            _ if infinite => (RaceOutcome::Infinite, None),
            (Fading::Geometric { speed: fading, .. }, Some(cost)) => {
                let (fading, cost) = (fading.to_f64(), cost.to_f64().max(0.0));
                if cost >= fading {
                    (RaceOutcome::Coverage, None)
                } else if fading - cost > 2.0 * drift {
                    (RaceOutcome::Fading, Some((1.0 - cost / fading) / 2.0))
                } else {
                    (RaceOutcome::Unknown, None)
                }
            }
            _ => (RaceOutcome::Unknown, None),
        };
        Self { outcome, growth, speed, rate: rate.map(Quantity::estimate) }
    }
}
