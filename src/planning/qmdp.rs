//! QMDP: the action values that a model would have if its state were seen.

use crate::model::Model;
use crate::policy::Policy;

/// A model without discount has no finite values, so it is planned with this one.
const STAND_IN_DISCOUNT: f64 = 0.95;
const TOLERANCE: f64 = 1e-10;
/// Table entries that value iteration may touch.
const MOST_WORK: usize = 400_000_000;

/// `Q[action][state]`, by value iteration from above, so that it bounds the optimal value wherever it stops.
pub fn qmdp(model: &Model) -> Vec<Vec<f64>> {
    let discount = if model.discount() < 1.0 { model.discount() } else { STAND_IN_DISCOUNT };
    let (states, actions) = (model.states().len(), model.actions().len());
    let (least, most) = model.reward_range();
    let mut values = vec![most / (1.0 - discount); states];
    let mut q = vec![vec![0.0; states]; actions];
    let sweep_work: usize =
        (0..actions as u32).map(|action| model.transition(action).stored() + states + 8).sum();
    for _ in 0..(MOST_WORK / sweep_work).max(1) {
        for (action, q) in q.iter_mut().enumerate() {
            model.transition(action as u32).apply(&values, q);
            (0..).zip(q).for_each(|(state, q)| *q = model.rewards(state)[action] + discount * *q);
        }
        let mut change: f64 = 0.0;
        for (state, value) in values.iter_mut().enumerate() {
            let best = q.iter().map(|q| q[state]).fold(f64::NEG_INFINITY, f64::max);
            change = change.max((*value - best).abs());
            *value = best;
        }
        if change <= TOLERANCE * (most - least) {
            break;
        }
    }
    q
}

/// The target for a model that comes with no policy: a softmax over its QMDP values, with
/// β = 2 / the mean over states of (max Q − min Q).
pub fn default_target(model: &Model) -> Policy {
    let weights = qmdp(model);
    let spread = |state: usize| {
        let values = weights.iter().map(|q| q[state]);
        values.clone().fold(f64::NEG_INFINITY, f64::max) - values.fold(f64::INFINITY, f64::min)
    };
    let states = model.states().len();
    let mean = (0..states).map(spread).sum::<f64>() / states as f64;
    let (least, most) = model.reward_range();
    // Where actions differ only by rounding, a softmax would magnify noise.
    let beta = if mean > 1e-9 * least.abs().max(most.abs()) { (2.0 / mean).min(1e150) } else { 0.0 };
    Policy::Softmax { weights, beta }
}
