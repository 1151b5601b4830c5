//! What the theorems need to know about a policy: its Lipschitz constant, and the range of its probabilities.

use crate::coverage::Comparison;
use crate::model::{Model, l1};
use crate::numeric::Rng;
use crate::policy::{CompiledPolicy, Memory, Policy, Tracker, softmax_lipschitz};
use crate::quantity::{Basis, Quantity};
use crate::simulation::{Episode, Reachable};

/// The most pairs of vectors, times states, that are compared one by one.
const MOST_COMPARISONS: f64 = 1e7;
/// The steps that are simulated to find the range of a policy's probabilities, where no formula gives it.
const SAMPLED_STEPS: usize = 5_000;

/// Whether the policy is a function of the belief alone, as Assumption 1 supposes.
pub fn acts_on_beliefs(policy: &dyn CompiledPolicy) -> bool {
    let Memory { window, memory, .. } = policy.memory_needed();
    window == 0 && memory == 0
}

/// How a policy stands to Assumption 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stability {
    /// With this L_π.
    Lipschitz(Quantity),
    /// It acts on the belief, but switches abruptly from one action to another.
    Jumps,
    /// It acts on a memory of its own.
    NotOnBeliefs,
}

impl Stability {
    /// Over all beliefs, reachable or not.
    pub fn of(model: &Model, policy: &Policy, compiled: &dyn CompiledPolicy) -> Self {
        if !acts_on_beliefs(compiled) {
            return Self::NotOnBeliefs;
        }
        if !compiled.memory_needed().belief {
            return Self::Lipschitz(Quantity::exact(0.0));
        }
        if let Some(slope) = compiled.measured_slope() {
            return if slope.is_finite() { Self::Lipschitz(Quantity::estimate(slope)) } else { Self::Jumps };
        }
        lipschitz(model, policy)
            .map_or(Self::Jumps, |bound| Self::Lipschitz(Quantity::new(bound, Basis::AtMost)))
    }

    /// A policy that jumps still has a constant on a finite set of beliefs. Later steps may reach more, hence "at least".
    pub fn on_reachable(self, model: &Model, compiled: &dyn CompiledPolicy, reachable: &Reachable) -> Self {
        let (beliefs, actions) = (&reachable.beliefs, model.actions().len());
        let work = beliefs.rows() as f64 * (beliefs.stored() + beliefs.rows() * actions) as f64;
        if self != Self::Jumps || reachable.basis() != Basis::Exact || work > MOST_COMPARISONS {
            return self;
        }
        let mut rows = vec![0.0; beliefs.rows() * actions];
        compiled.prepare_at(beliefs.iter());
        beliefs
            .iter()
            .zip(rows.chunks_exact_mut(actions))
            .for_each(|(belief, row)| compiled.act_at(belief, row));
        let row = |index: usize| &rows[index * actions..][..actions];
        let mut steepest: f64 = 0.0;
        for (first, second) in
            (0..beliefs.rows()).flat_map(|first| (0..first).map(move |second| (first, second)))
        {
            let change: f64 = row(first).iter().zip(row(second)).map(|(p, q)| (p - q).abs()).sum();
            steepest = steepest.max(change / l1(beliefs.row(first), beliefs.row(second)));
        }
        Self::Lipschitz(Quantity::new(steepest, Basis::AtLeast))
    }

    /// L_π, which is infinite where the assumption fails.
    pub fn constant(self) -> Quantity {
        if let Self::Lipschitz(constant) = self { constant } else { Quantity::INFINITE }
    }

    /// Why Theorems 2 and 7 say nothing about this target, if they don't.
    pub fn failure(self) -> Option<&'static str> {
        match self {
            Self::Lipschitz(_) => None,
            Self::Jumps => Some(
                "The target switches abruptly between actions, so it has no Lipschitz constant (Assumption 1), and \
                 Theorems 2 and 7 give no bound on a cover. Use a softmax or Boltzmann form of it.",
            ),
            Self::NotOnBeliefs => Some(
                "The target acts on its own memory, not on the belief, so Assumption 1 fails, and Theorems 2 and 7 \
                 give no bound on a cover. Theorem 10 is the one for such a policy.",
            ),
        }
    }
}

/// An upper bound on L_π, for the kinds of policy that are continuous in the belief.
fn lipschitz(model: &Model, policy: &Policy) -> Option<f64> {
    match policy {
        Policy::Softmax { weights, beta } => Some(softmax_lipschitz(weights, *beta)),
        Policy::EpsilonGreedy { epsilon: 1.0, .. } => Some(0.0),
        Policy::EpsilonGreedy { policy, epsilon } => Some((1.0 - epsilon) * lipschitz(model, policy)?),
        Policy::Boltzmann { policy, beta } => boltzmann_lipschitz(model, policy, *beta),
        _ => None,
    }
}

/// Each logit is piecewise linear in the belief, so the softmax's bound applies to the pieces.
fn boltzmann_lipschitz(model: &Model, inner: &Policy, beta: f64) -> Option<f64> {
    let vectors = inner.vectors(model)?;
    // A vector that applies to some beliefs only makes the logit jump where it stops applying.
    if vectors.iter().any(|vector| vector.states.is_some()) {
        return None;
    }
    let has_vector = |action| vectors.iter().any(|vector| vector.check(model).is_ok_and(|own| own == action));
    let work = (vectors.len() as f64).powi(2) * model.states().len() as f64;
    if work <= MOST_COMPARISONS && (0..model.actions().len() as u32).all(has_vector) {
        let pieces: Vec<_> = vectors.iter().map(|vector| vector.values.clone()).collect();
        return Some(softmax_lipschitz(&pieces, beta));
    }
    // An action with no vector is valued one step ahead, so its pieces are a reward plus a discounted mean of vectors.
    let values = vectors.iter().flat_map(|vector| vector.values.iter().copied());
    let span = values.clone().fold(f64::NEG_INFINITY, f64::max) - values.fold(f64::INFINITY, f64::min);
    let (low, high) = model.reward_range();
    Some(beta.abs() / 2.0 * span.max(high - low + model.planning_discount() * span))
}

/// Bounds on each action's probability over all histories, as [least, greatest], for the kinds that have a formula.
fn probability_ranges(policy: &Policy, actions: usize) -> Option<Vec<[f64; 2]>> {
    // The policy's input lies in the hull of some corners, and each difference of logits is linear in it.
    let of_softmax = |weights: &[Vec<f64>], beta: f64, with_origin: bool| {
        let range = |own: &Vec<f64>| {
            let mut sums = [0.0; 2];
            for other in weights {
                let gaps =
                    other.iter().zip(own).map(|(x, y)| beta * (x - y)).chain(with_origin.then_some(0.0));
                sums[0] += libm::exp(gaps.clone().fold(f64::NEG_INFINITY, f64::max));
                sums[1] += libm::exp(gaps.fold(f64::INFINITY, f64::min));
            }
            sums.map(f64::recip)
        };
        weights.iter().map(range).collect()
    };
    match policy {
        Policy::Uniform {} => Some(vec![[1.0 / actions as f64; 2]; actions]),
        Policy::Softmax { weights, beta } => Some(of_softmax(weights, *beta, false)),
        Policy::Leaky { weights, beta, .. } => Some(of_softmax(weights, *beta, true)),
        Policy::EpsilonGreedy { policy, epsilon } => {
            let inner = probability_ranges(policy, actions).unwrap_or_else(|| vec![[0.0, 1.0]; actions]);
            Some(
                inner
                    .iter()
                    .map(|range| range.map(|p| (1.0 - epsilon) * p + epsilon / actions as f64))
                    .collect(),
            )
        }
        _ => None,
    }
}

/// min π_b(a | τ), and C_μ, the largest importance ratio of one step.
pub fn overlap(target: &Policy, behavior: &Policy, comparison: &Comparison, horizon: usize) -> [Quantity; 2] {
    let actions = comparison.model.actions().len();
    let Some(logged) = probability_ranges(behavior, actions) else {
        return sampled_overlap(comparison, horizon);
    };
    let wanted = probability_ranges(target, actions).unwrap_or_else(|| vec![[0.0, 1.0]; actions]);
    let least = logged.iter().map(|range| range[0]).fold(1.0, f64::min);
    let ratio = wanted.iter().zip(&logged).map(|(wanted, logged)| wanted[1] / logged[0]).fold(1.0, f64::max);
    let basis = if matches!(behavior, Policy::Uniform {}) { Basis::Exact } else { Basis::AtLeast };
    [Quantity::new(least, basis), Quantity::new(ratio, Basis::AtMost)]
}

/// The extremes along episodes of random actions, which can reach every history.
fn sampled_overlap(comparison: &Comparison, horizon: usize) -> [Quantity; 2] {
    let Comparison { model, target, behavior, seed, .. } = *comparison;
    let mut tracker = Tracker::new(Some(model), &[target, behavior], Memory::default());
    let (mut rng, mut episode) = (Rng::stream(seed, 6), Episode::default());
    let [mut wanted, mut logged] = [0; 2].map(|_| vec![0.0; model.actions().len()]);
    let (mut least, mut ratio) = (1.0_f64, 1.0_f64);
    let mut waiting = Vec::new();
    for step in 0..SAMPLED_STEPS {
        if step % horizon == 0 {
            episode.restart(model, &mut tracker, &mut rng);
        }
        waiting.push(episode.agent_state.clone());
        episode.step(model, &mut tracker, rng.below(logged.len()) as u32, &mut rng);
        if waiting.len() < tracker.batch() && step + 1 < SAMPLED_STEPS {
            continue;
        }
        tracker.prepare(waiting.iter());
        for agent_state in waiting.drain(..) {
            tracker.act(0, &agent_state, &mut wanted);
            tracker.act(1, &agent_state, &mut logged);
            for (wanted, logged) in wanted.iter().zip(&logged) {
                // `max` passes over the NaN of 0/0.
                (least, ratio) = (least.min(*logged), ratio.max(wanted / logged));
            }
        }
    }
    [Quantity::estimate(least), Quantity::estimate(ratio)]
}
