//! QMDP: the action values that a model would have if its state were fully observed.

use super::value_iteration::value_iteration;
use crate::model::Model;
use crate::policy::Policy;

/// `Q[action][state]`, by value iteration from above, so that it bounds the optimal value wherever it stops.
pub fn qmdp(model: &Model) -> Vec<Vec<f64>> {
    qmdp_while(model, model.planning_discount(), &mut |_| true)
}

/// The same at any discount below 1, until `may_continue`, which is given the work of each sweep, returns false.
pub(super) fn qmdp_while(
    model: &Model,
    discount: f64,
    may_continue: &mut dyn FnMut(usize) -> bool,
) -> Vec<Vec<f64>> {
    let actions = 0..model.actions().len() as u32;
    let mut values = vec![model.reward_range().1 / (1.0 - discount); model.states().len()];
    value_iteration(model, actions.clone(), discount, &mut values, may_continue);
    let action_values = |action: u32| {
        let mut q = vec![0.0; values.len()];
        model.transition(action).apply(&values, &mut q);
        (0..).zip(&mut q).for_each(|(state, q)| *q = model.rewards(state)[action as usize] + discount * *q);
        q
    };
    actions.map(action_values).collect()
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
