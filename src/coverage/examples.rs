//! What Examples 1 and 2 draw, for any model: covering numbers, and how fast the past is forgotten.

use super::counts::{Net, history_counts, packing_radius};
use super::forgetting::{Forgetting, policy_diameter};
use crate::abstraction::{check_epsilon, window_length};
use crate::error::Result;
use crate::limits;
use crate::model::Model;
use crate::numeric::DEFAULT_SEED;
use crate::policy::{Policy, with_functions};
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// The arguments of [`covering_numbers`].
#[derive(Clone, Debug, Deserialize, Setters)]
#[serde(deny_unknown_fields, default)]
#[setters(prefix = "with_", strip_option)]
#[non_exhaustive]
pub struct CoveringRequest {
    /// The last step. The default is 10.
    pub horizon: u32,
    /// The L1 radii. The default halves from 0.8 to 0.025.
    pub epsilons: Vec<f64>,
    /// Whose beliefs are covered. The default is uniform, which reaches every belief that any policy can.
    pub policy: Policy,
    /// The seed of the sample, if one is needed.
    pub seed: Option<u32>,
    /// The work allowed for listing the beliefs, and for each net, in table entries touched.
    pub budget: Option<f64>,
}

impl Default for CoveringRequest {
    fn default() -> Self {
        let epsilons = vec![0.8, 0.4, 0.2, 0.1, 0.05, 0.025];
        Self { horizon: 10, epsilons, policy: Policy::default(), seed: None, budget: None }
    }
}

/// What is known of N(ε), the fewest balls that hold every belief reached by some step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CoveringRow {
    /// The radius.
    pub epsilon: f64,
    /// The step, from 1.
    pub step: u32,
    /// The histories that are possible at that step, under any actions.
    pub histories: Quantity,
    /// N(ε) from below.
    pub packing: Quantity,
    /// The size of a greedy net. Where that is exact, it bounds N(ε) from above.
    pub greedy: Quantity,
}

/// Example 1: the histories and the balls that cover their beliefs, for each radius and each step.
pub fn covering_numbers(
    model: &Model,
    request: &CoveringRequest,
    progress: Progress,
) -> Result<Vec<CoveringRow>> {
    let (horizon, budget) = (limits::horizon(request.horizon)?, Budget::requested(request.budget)?);
    limits::ROWS.check(horizon as u64 * request.epsilons.len() as u64)?;
    let reachable = with_functions(|| {
        let compiled = compile_on(model, &request.policy, horizon).map_err(|error| error.within("policy"))?;
        let seed = request.seed.unwrap_or(DEFAULT_SEED);
        Reachable::new(model, &*compiled, horizon, seed, budget, progress.part(0.0, 0.2))
    })?;
    let (histories, mut rows) = (history_counts(model, horizon, budget), Vec::new());
    for (index, &epsilon) in request.epsilons.iter().enumerate() {
        let greedy = Net::within(&reachable, check_epsilon(epsilon)?, budget)?.sizes;
        let packing = Net::within(&reachable, packing_radius(epsilon), budget)?.sizes;
        rows.extend((0..horizon).map(|at| CoveringRow {
            epsilon,
            step: at as u32 + 1,
            histories: histories[at],
            packing: packing[at].labelled(Basis::AtLeast),
            greedy: greedy[at],
        }));
        progress.part(0.2, 1.0).report((index + 1) as f64 / request.epsilons.len() as f64)?;
    }
    Ok(rows)
}

/// The arguments of [`forgetting`].
#[derive(Clone, Debug, Deserialize, Setters)]
#[serde(deny_unknown_fields, default)]
#[setters(prefix = "with_", strip_option)]
#[non_exhaustive]
pub struct ForgettingRequest {
    /// The policy whose memory is measured. The default is uniform, which has none.
    pub policy: Policy,
    /// The longest window, in observations. The default is 16.
    pub longest: u32,
    /// The seed of the sample, if one is needed.
    pub seed: Option<u32>,
    /// The work allowed, in table entries touched.
    pub budget: Option<f64>,
}

impl Default for ForgettingRequest {
    fn default() -> Self {
        Self { policy: Policy::default(), longest: 16, seed: None, budget: None }
    }
}

/// How far apart in L1 two histories that end in the same window can leave the belief, and the policy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ForgettingRow {
    /// The window's length T, in observations.
    pub window: u32,
    /// The beliefs' ε(T), from below.
    pub lower: Quantity,
    /// The same, from above.
    pub upper: Quantity,
    /// The policy's, from above. For a function of beliefs it rests on a measured slope, and is an estimate.
    pub policy: Quantity,
}

/// Example 2: how fast a model and a policy forget (Assumptions 6 and 7), for each length of window.
pub fn forgetting(
    model: &Model,
    request: &ForgettingRequest,
    progress: Progress,
) -> Result<Vec<ForgettingRow>> {
    let (longest, budget) = (window_length(request.longest)?, Budget::requested(request.budget)?);
    with_functions(|| {
        let compiled = compile_on(model, &request.policy, longest).map_err(|error| error.within("policy"))?;
        let seed = request.seed.unwrap_or(DEFAULT_SEED);
        let reachable = Reachable::by_any_policy(model, longest.max(16), seed, budget.share(0.4))?;
        progress.report(0.3)?;
        let Forgetting { lower, upper } = Forgetting::new(model, &reachable, longest, budget);
        let row = |at: usize| ForgettingRow {
            window: at as u32 + 1,
            lower: lower[at],
            upper: upper[at],
            policy: policy_diameter(&request.policy, &*compiled, at + 1, upper[at]),
        };
        progress.report(1.0).map(|()| (0..longest).map(row).collect())
    })
}
