//! Any number of states: the three values at the start of an episode, for covers of the reachable beliefs.

use super::{AbstractionErrorData, CoverCost, MOST_BINS};
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::guarantees::{Covers, Stability};
use crate::model::{Model, effective_horizon};
use crate::numeric::DEFAULT_SEED;
use crate::occupancy::{ValueRequest, value};
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};

const COVER_BUDGET: f64 = 2e7;
const VALUE_BUDGET: f64 = 1e7;
/// The covers are of the beliefs reached within three times 1/(1 − γ) steps, held to this range.
const STEPS: [usize; 2] = [5, 60];

/// With the standard error of the two together, if either was sampled.
fn gap(first: Quantity, second: Quantity) -> Quantity {
    let gap = Quantity::estimate((first.to_f64() - second.to_f64()).abs());
    let noise = libm::hypot(first.standard_error.unwrap_or(0.0), second.standard_error.unwrap_or(0.0));
    if noise > 0.0 { gap.with_standard_error(noise) } else { gap }
}

/// The chosen cover is the one whose radius is nearest to 1/`bins`.
pub fn compute(
    model: &Model,
    target: &Policy,
    compiled: &dyn CompiledPolicy,
    discount: f64,
    bins: usize,
    progress: Progress,
) -> Result<AbstractionErrorData> {
    let steps = (3 * effective_horizon(discount)).clamp(STEPS[0], STEPS[1]);
    let covers = Covers::new(model, steps, DEFAULT_SEED, Budget::new(COVER_BUDGET))?;
    let stability = Stability::of(model, target, compiled).on_reachable(model, compiled, &covers.reachable);
    let slopes = covers.slopes(compiled, stability.constant().to_f64(), discount);
    let value_of = |policy| {
        let request = ValueRequest {
            discount: Some(discount),
            budget: Some(VALUE_BUDGET),
            ..ValueRequest::new(policy, None)
        };
        value(model, &request, Progress::none())
    };
    let (truth, mut costs) = (value_of(target.clone())?, Vec::new());
    for (done, (epsilon, centers)) in
        covers.nets.iter().filter(|net| net.0 * MOST_BINS as f64 > 0.5).enumerate()
    {
        progress.tick(done, covers.nets.len())?;
        let lifted =
            value_of(target.lifted(Abstraction::Cover { centers: Some(centers.to_dense()), epsilon: None }))?;
        let binned = Quantity::estimate(covers.abstract_value(centers, compiled, discount));
        let gaps = [gap(truth, binned), gap(lifted, binned), gap(truth, lifted)];
        costs.insert(
            0,
            CoverCost::new((*epsilon, centers.len()), [lifted, binned], gaps, &slopes.smoothness, stability),
        );
    }
    let distance = |index: &usize| libm::log(costs[*index].epsilon * bins as f64).abs();
    let failure = stability.failure();
    let notes = [
        "Value curves and the certificate need two states. Here the values and gaps are those at the start of an \
         episode, and the largest gap over all beliefs may be wider.",
        failure.unwrap_or(slopes.note()),
    ];
    Ok(AbstractionErrorData {
        curves: None,
        chosen: (0..costs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0),
        covers: costs,
        value: truth,
        discount,
        trivial: slopes.smoothness.trivial_bound(),
        policy_lipschitz: stability.constant(),
        value_lipschitz: failure.is_none().then(|| Quantity::estimate(slopes.smoothness.value)),
        notes: notes.map(str::to_owned).into(),
    })
}
