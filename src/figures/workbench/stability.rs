//! Theorem 1 on a solution: |V(b₁) − V(b₂)| ≤ R_max/(1 − γ) · ‖b₁ − b₂‖₁.

use crate::error::Result;
use crate::figures::Subject;
use crate::model::{effective_horizon, l1, to_sparse};
use crate::numeric::DEFAULT_SEED;
use crate::planning::{SolveRequest, solve_with_clock};
use crate::policy::{Policy, envelope};
use crate::runtime::{Budget, Progress};
use crate::simulation::Reachable;
use serde::Serialize;
use serde::de::IgnoredAny;

const WORK: f64 = 4e6;
const MOST_STEPS: usize = 30;
const MOST_BELIEFS: usize = 160;
const DRAWN_PAIRS: usize = 300;
/// Between beliefs nearer than this, a slope is mostly rounding.
const LEAST_DISTANCE: f64 = 1e-5;
const CURVE_STEPS: u32 = 100;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StabilityData {
    /// The γ that was used, which is below 1 even where the model's is not.
    discount: f64,
    /// Whether the values are those of a fresh solution, because the target has none.
    solved: bool,
    /// R_max/(1 − γ).
    bound: f64,
    /// The largest slope between two of the beliefs tried, if there are two.
    steepest: Option<f64>,
    holds: bool,
    beliefs: usize,
    /// The distance and the difference in value of some of the pairs, the steepest first.
    pairs: Vec<(f64, f64)>,
    /// For a model of two states: the name of the second, and V against its probability.
    curve: Option<(String, Vec<(f64, f64)>)>,
}

pub fn compute(_: &IgnoredAny, subject: &Subject, progress: Progress) -> Result<StabilityData> {
    let model = subject.own_model()?;
    let discount = model.planning_discount();
    // A softmax's weights rank the actions, and need not be values.
    let target = subject.target.as_ref().map(Policy::unsoftened);
    let given = target
        .filter(|policy| !matches!(policy, Policy::Softmax { .. }))
        .and_then(|policy| policy.vectors(model));
    let solved = given.is_none();
    let solution;
    let vectors = match given {
        Some(vectors) => vectors,
        None => {
            // The default budget limits the run, so it needs no clock.
            let request = SolveRequest::default().with_discount(discount);
            solution = solve_with_clock(model, &request, &|| 0.0, progress)?;
            solution.policy.vectors(model).unwrap_or_default()
        }
    };
    let envelope = envelope(&vectors, model)?;
    let (least, most) = model.reward_range();
    let largest_value = least.abs().max(most.abs()) / (1.0 - discount);
    let difference =
        |a: f64, b: f64| Some((a - b).abs()).filter(|&gap| gap > 1e-12 * largest_value).unwrap_or(0.0);
    let horizon = effective_horizon(discount).clamp(2, MOST_STEPS);
    let reached = Reachable::by_any_policy(model, horizon, DEFAULT_SEED, Budget::new(WORK))?.beliefs;
    let chosen = reached.iter().step_by(reached.rows().div_ceil(MOST_BELIEFS));
    let valued: Vec<_> = chosen.map(|belief| (belief, envelope.best(belief).1)).collect();

    let mut pairs = Vec::new();
    for (index, first) in valued.iter().enumerate() {
        let apart =
            valued[..index].iter().map(|second| (l1(first.0, second.0), difference(first.1, second.1)));
        pairs.extend(apart.filter(|pair| pair.0 > LEAST_DISTANCE));
    }
    pairs.sort_by(|a, b| (b.1 / b.0).total_cmp(&(a.1 / a.0)));
    let steepest = pairs.first().map(|pair| pair.1 / pair.0);
    let bound = (most - least) / (1.0 - discount);
    let rounding = 1e-6 * largest_value;
    let along = |step: u32| {
        let p = f64::from(step) / f64::from(CURVE_STEPS);
        (p, envelope.best(&to_sparse(&[1.0 - p, p])).1)
    };
    Ok(StabilityData {
        discount,
        solved,
        bound,
        steepest,
        holds: steepest.is_none_or(|slope| slope <= bound + rounding),
        beliefs: valued.len(),
        pairs: pairs.iter().copied().step_by(pairs.len() / DRAWN_PAIRS + 1).collect(),
        curve: (model.states().len() == 2)
            .then(|| (model.states()[1].clone(), (0..=CURVE_STEPS).map(along).collect())),
    })
}
