//! Two states: every belief can be drawn, and the gaps are the largest over all of them.

use super::{AbstractionErrorData, CoverCost, MOST_BINS, sharpened};
use crate::error::Result;
use crate::figures::curve::log_spaced;
use crate::guarantees::{Binned, LineValues, largest_gap};
use crate::model::Model;
use crate::planning::on_line;
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::Quantity;
use crate::simulation::compile_on;
use serde::Serialize;

/// The fine grid has several points in the narrowest bin.
const INTERVALS: usize = 1_200;
const SWEPT_BINS: [usize; 7] = [MOST_BINS, 100, 50, 20, 10, 5, 2];
/// The factors on β between which the policy's curve can be dragged, and the number of stops.
const SHARPNESS: (f64, f64, usize) = (0.25, 10.0, 49);

/// Where the policy's curve can be dragged: at one belief, the action's probability for each factor on β.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SharpnessHandle {
    belief: f64,
    factors: Vec<f64>,
    probabilities: Vec<f64>,
}

/// Functions of the first state's probability.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ValueCurves {
    states: Vec<String>,
    beliefs: Vec<f64>,
    true_values: Vec<f64>,
    lifted_values: Vec<f64>,
    binned_values: Vec<f64>,
    /// The index at which the gap of Theorem 2, 11 or 12 is widest.
    widest: [usize; 3],
    /// The action whose probability changes most, that probability, and the lifted policy's in each bin.
    action: String,
    policy: Vec<f64>,
    lifted_policy: Vec<f64>,
    handle: Option<SharpnessHandle>,
}

fn widest(first: &[f64], second: &[f64]) -> usize {
    let gap = |point: &usize| (first[*point] - second[*point]).abs();
    (0..first.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}

fn probability(model: &Model, policy: &dyn CompiledPolicy, action: usize, belief: f64) -> f64 {
    let mut row = vec![0.0; model.actions().len()];
    policy.act_at(&on_line(belief), &mut row);
    row[action]
}

/// The handle sits where the curve moves most evenly over the factors: where its smallest move between stops is largest.
fn handle(model: &Model, given: &Policy, action: usize) -> Result<Option<SharpnessHandle>> {
    let factors: Vec<_> = log_spaced(SHARPNESS.0, SHARPNESS.1, SHARPNESS.2).collect();
    let Some(policies) = factors.iter().map(|&factor| sharpened(given, factor)).collect::<Option<Vec<_>>>()
    else {
        return Ok(None);
    };
    let policies = policies.iter().map(|policy| compile_on(model, policy, 1)).collect::<Result<Vec<_>>>()?;
    let at = |belief: f64| {
        let probabilities: Vec<_> =
            policies.iter().map(|policy| probability(model, &**policy, action, belief)).collect();
        let least_move = probabilities.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(1.0, f64::min);
        (least_move, belief, probabilities)
    };
    // A symmetric policy has two such beliefs, and rounding must not choose between them.
    let best = (2..=38)
        .map(|point| at(f64::from(point) / 40.0))
        .reduce(|a, b| if b.0 > 0.999 * a.0 { b } else { a });
    Ok(best.filter(|best| best.0 > 0.0).map(|(_, belief, probabilities)| SharpnessHandle {
        belief,
        factors,
        probabilities,
    }))
}

fn cost(line: &LineValues, bins: usize, Binned { lifted, binned }: &Binned) -> Result<CoverCost> {
    let truth = &line.values.v;
    let values = [lifted, binned].map(|values| Quantity::estimate(line.at_start(values)));
    let gaps = [(truth, binned), (lifted, binned), (truth, lifted)]
        .map(|(x, y)| Quantity::estimate(largest_gap(x, y)));
    let cost = CoverCost::new((1.0 / bins as f64, bins), values, gaps, &line.smoothness, line.stability);
    Ok(CoverCost { certificate: line.certificate(bins)?, ..cost })
}

/// `target` is `given` at the chosen sharpness.
pub fn compute(
    model: &Model,
    [given, target]: [&Policy; 2],
    discount: f64,
    bins: usize,
    sweep: bool,
) -> Result<AbstractionErrorData> {
    let line = LineValues::new(model, target, discount, INTERVALS)?;
    let (truth, values) = (&line.values.v, line.binned(bins)?);
    let others = SWEPT_BINS.into_iter().filter(|&other| sweep && other != bins);
    let mut covers =
        others.map(|other| cost(&line, other, &line.binned(other)?)).collect::<Result<Vec<_>>>()?;
    let chosen = covers.partition_point(|other| other.balls > bins);
    covers.insert(chosen, cost(&line, bins, &values)?);

    let [unsharpened, compiled] = [compile_on(model, given, 1)?, compile_on(model, target, 1)?];
    let change = |action| {
        (probability(model, &*unsharpened, action, 1.0) - probability(model, &*unsharpened, action, 0.0))
            .abs()
    };
    // The first action, unless another changes clearly more.
    let action = (0..model.actions().len())
        .fold(0, |best, other| if change(other) > change(best) + 0.01 { other } else { best });
    let beliefs: Vec<_> = (0..=INTERVALS).map(|point| point as f64 / INTERVALS as f64).collect();
    let policy_at = |belief| probability(model, &*compiled, action, belief);
    let Binned { lifted, binned } = values;
    let failure = line.stability.failure();
    Ok(AbstractionErrorData {
        curves: Some(ValueCurves {
            states: model.states().to_vec(),
            widest: [widest(truth, &binned), widest(&lifted, &binned), widest(truth, &lifted)],
            true_values: truth.clone(),
            lifted_values: lifted,
            binned_values: binned,
            action: model.actions()[action].clone(),
            policy: beliefs.iter().copied().map(policy_at).collect(),
            lifted_policy: (0..bins).map(|bin| policy_at((bin as f64 + 0.5) / bins as f64)).collect(),
            handle: handle(model, given, action)?,
            beliefs,
        }),
        covers,
        chosen,
        value: Quantity::estimate(line.at_start(truth)),
        discount,
        trivial: line.smoothness.trivial_bound(),
        policy_lipschitz: line.stability.constant(),
        value_lipschitz: failure.is_none().then(|| Quantity::estimate(line.smoothness.value)),
        notes: failure.map(str::to_owned).into_iter().collect(),
    })
}
