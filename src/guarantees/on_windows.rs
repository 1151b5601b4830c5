//! Theorems 9 and 10 on a given model: their constants, what each window forgets, and the FDVF ratio.

use super::abstraction::Smoothness;
use super::analysis::{Analysis, Candidate, Formula, constant};
use super::fdvf::{FdvfBound, Pipeline};
use super::policies::{Stability, overlap};
use super::setup::{Setup, Theorem};
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{Comparison, Forgetting, policy_diameter};
use crate::error::Result;
use crate::model::{Filter, Model};
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::{Reachable, compile_on};

const LONGEST_WINDOW: usize = 5;
/// The FDVF ratio needs every history, so it is found at this step, or the deepest that the budget allows.
const RATIO_STEP: usize = 8;

/// Assumption 7 for one policy: ε(T) for each window, and L_π, whose product bounds how far the policy can move.
fn policy_forgetting(
    model: &Model,
    policy: &Policy,
    compiled: &dyn CompiledPolicy,
    belief_diameters: &[Quantity],
) -> (Vec<f64>, f64) {
    let lipschitz = Stability::of(model, policy, compiled).constant().to_f64();
    let (mut epsilons, mut constant) = (Vec::new(), 0.0_f64);
    for (length, &beliefs) in (1..).zip(belief_diameters) {
        let mut moved = policy_diameter(policy, compiled, length, beliefs).to_f64();
        if lipschitz.is_finite() {
            // Lemma 2.
            moved = moved.min(lipschitz * beliefs.to_f64());
        }
        // Only the product L_π·ε is fixed by the assumption. ε is what the policy's own memory has lost, where that is known.
        let epsilon = match policy {
            _ if moved == 0.0 => 0.0,
            Policy::Leaky { keep, .. } => libm::pow(*keep, length as f64),
            _ if lipschitz.is_finite() => beliefs.to_f64(),
            _ => moved,
        };
        // `max` passes over the NaN of 0/0.
        constant = constant.max(moved / epsilon);
        epsilons.push(epsilon);
    }
    (epsilons, constant)
}

/// min P(o | τ). No history makes an observation rarer than some state does. If a state rules one out, that bound is 0,
/// and the beliefs that were reached give an estimate instead.
fn least_observation(model: &Model, reachable: &Reachable) -> Quantity {
    let (actions, observations) = (0..model.actions().len() as u32, model.observations().len());
    let mut filter = Filter::new(model);
    let first = filter.starts().iter().fold(1.0, |least, start| start.1.min(least));
    let mut rarest = |belief: &[(u32, f64)]| {
        let after = |action| {
            let outcomes = filter.successors(belief, action);
            outcomes
                .iter()
                .fold(f64::from(outcomes.len() == observations), |least, outcome| outcome.1.min(least))
        };
        Some(actions.clone().map(after).fold(first, f64::min)).filter(|&least| least > 0.0)
    };
    let of_states = (0..model.states().len() as u32)
        .try_fold(1.0, |least, state| Some(rarest(&[(state, 1.0)])?.min(least)));
    match of_states {
        Some(least) => Quantity::new(least, Basis::AtLeast),
        None => (reachable.beliefs.iter().try_fold(1.0, |least, belief| Some(rarest(belief)?.min(least))))
            .map_or(Quantity::exact(0.0), Quantity::estimate),
    }
}

pub(super) fn analyse(setup: &Setup, comparison: Comparison, progress: Progress) -> Result<Analysis> {
    let Setup { model, horizon, conventions, seed, budget, .. } = *setup;
    let cuts_model = setup.theorem == Theorem::Nine;
    let reachable = Reachable::by_any_policy(model, LONGEST_WINDOW, seed, budget.share(0.25))?;
    let diameters = Forgetting::new(model, &reachable, LONGEST_WINDOW, budget).upper;
    let [(target_epsilons, target_constant), (behavior_epsilons, behavior_constant)] =
        [(setup.target, comparison.target), (setup.behavior, comparison.behavior)]
            .map(|(policy, compiled)| policy_forgetting(model, policy, compiled, &diameters));

    let (mut abstractions, mut step) = (Vec::new(), RATIO_STEP.min(horizon) as u32);
    for length in (1..=LONGEST_WINDOW).rev() {
        progress.tick(LONGEST_WINDOW - length, LONGEST_WINDOW)?;
        let window = Abstraction::Window { length: length as u32 };
        let cut = |policy: &Policy| match policy {
            Policy::Uniform {} => compile_on(model, policy, horizon),
            _ => compile_on(model, &policy.lifted(window.clone()), horizon),
        };
        let (target, behavior) = (cut(setup.target)?, cut(setup.behavior)?);
        let [_, binned] = Comparison { target: &*target, behavior: &*behavior, ..comparison }
            .fdvf(&Bins::window(length), RATIO_STEP.min(horizon));
        step = step.min(binned.step);
        let policies = target_epsilons[length - 1].max(behavior_epsilons[length - 1]);
        let epsilon = if cuts_model { policies.max(diameters[length - 1].to_f64()) } else { policies };
        abstractions.push(Candidate {
            epsilon,
            size: Some(length),
            coverage: binned.ratio,
            l2_coverage: None,
        });
    }
    let [whole, _] = comparison.fdvf(&Bins::window(1), RATIO_STEP.min(horizon));
    let histories = Candidate { epsilon: 0.0, size: None, coverage: whole.ratio, l2_coverage: None };

    let [least_action, largest_ratio] = overlap(setup.target, setup.behavior, &comparison, horizon);
    let rarest = cuts_model.then(|| least_observation(model, &reachable));
    let (low, high) = model.reward_range();
    let (range, policy) = ((high - low) * horizon as f64, target_constant.max(behavior_constant));
    let formula = FdvfBound {
        pipeline: match rarest {
            Some(rarest) => Pipeline::ModelAndPolicy { least_observation: rarest.to_f64() },
            None => {
                Pipeline::PolicyOnly { constants: [conventions.first_constant, conventions.second_constant] }
            }
        },
        smoothness: Smoothness {
            reward_span: high - low,
            discount: 1.0,
            horizon: horizon as f64,
            policy,
            value: range,
        },
        value_bound: range,
        critic_bound: range,
        largest_ratio: largest_ratio.to_f64(),
        least_action: least_action.to_f64(),
        log_classes: conventions.log_class,
        failure: conventions.failure,
        slack: conventions.slack,
    };
    let is_measured =
        [comparison.target, comparison.behavior].iter().any(|each| each.measured_slope().is_some());
    let slope_basis = if is_measured { Basis::Estimate } else { Basis::AtMost };
    let mut constants = vec![
        constant("R_max", "span of the rewards", Quantity::exact(high - low)),
        constant("L_pi", "how far a unit of ε moves a policy", Quantity::new(policy, slope_basis)),
        constant(
            "norms",
            "largest values in the classes, taken as the range of returns",
            Quantity::estimate(range),
        ),
        constant("C_mu", "largest importance ratio of one step", largest_ratio),
        constant("min_pi_b", "probability of the rarest logged action", least_action),
        constant("c", "constant of Equation 82", Quantity::exact(formula.constant())),
        constant("L_phi", "what a unit of ε costs the value", Quantity::estimate(formula.meta().abstraction)),
        constant("L_E", "what a unit of ε costs the loss", Quantity::estimate(formula.meta().loss)),
        constant("h", "step at which the FDVF ratio is found", Quantity::exact(step.into())),
    ];
    if let Some(rarest) = rarest {
        constants.push(constant(
            "L_V",
            "slope of the value, taken as the range of returns",
            Quantity::estimate(range),
        ));
        constants.push(constant("min_P_o", "probability of the rarest observation", rarest));
    }
    let infinite_ratio = format!(
        "The FDVF ratio is infinite for every window up to {LONGEST_WINDOW}, at step {step}: the histories that share a \
         window can't tell the hidden states apart, or the target leaves the logged actions."
    );
    let notes = [
        (
            least_action.sign == 0,
            "The behaviour policy rules some action out, so the conditions fail unless a window holds all that both policies remember.",
        ),
        (
            rarest.is_some_and(|rarest| rarest.sign == 0),
            "Some history rules an observation out, which Condition 2 doesn't allow. Theorem 10 has no such condition.",
        ),
        (abstractions.iter().all(|each| each.coverage.basis == Basis::Infinite), &infinite_ratio),
        (
            abstractions[0].epsilon >= 1.0,
            "The longest window that is computed still can't be shown to forget what came before it.",
        ),
    ];
    let notes = notes.iter().filter(|note| note.0).map(|note| note.1.to_owned()).collect();
    Ok(Analysis { formula: Formula::Fdvf(formula), abstractions, histories, growth: None, constants, notes })
}
