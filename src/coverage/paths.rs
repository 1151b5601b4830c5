//! The ratios on histories, where there are too many to enumerate.

use super::comparison::{Comparison, CoverageCoefficients};
use super::exact::ratio;
use crate::error::Result;
use crate::model::Filter;
use crate::numeric::Rng;
use crate::numeric::Scaled;
use crate::policy::{AgentState, Memory, Tracker};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::Episode;

/// Independent runs, whose spread gives the standard error.
const RUNS: usize = 8;
const MOST_PARTICLES: usize = 2000;
/// How many of a history's actions the search follows, those of largest μ first.
const BRANCHES: usize = 2;

pub fn ratios(
    comparison: &Comparison,
    horizons: &[usize],
    progress: Progress,
) -> Result<Vec<CoverageCoefficients>> {
    let last = horizons[horizons.len() - 1];
    let mut tracker = comparison.tracker(Memory::default());
    let affordable =
        comparison.budget.left() / 3.0 / comparison.step_work(&mut tracker) / (RUNS * last) as f64;
    let particles = (affordable as usize).clamp(2, MOST_PARTICLES);
    let mut first_violation = usize::MAX;
    let runs: Vec<_> = (0..RUNS)
        .map(|run| {
            progress.report(run as f64 / (RUNS + 2) as f64)?;
            let mut rng = Rng::stream(comparison.seed, 16 + run as u32);
            Ok(second_moments(comparison, &mut tracker, particles, last, &mut rng, &mut first_violation))
        })
        .collect::<Result<_>>()?;
    let best = best_paths(comparison, last, &mut first_violation);
    let at = |&horizon: &usize| {
        // One possible history on which μ is infinite is a proof, not a sample's artefact.
        let figure = |found: Quantity, actions: usize| {
            if first_violation <= actions { Quantity::INFINITE } else { found }
        };
        let bound = |actions: usize| figure(best[actions].quantity(Basis::AtLeast), actions);
        let l2 = mean_of_runs(runs.iter().map(|run| run[horizon - 1]));
        CoverageCoefficients::new(bound(horizon), figure(l2, horizon - 1), bound(horizon - 1))
    };
    Ok(horizons.iter().map(at).collect())
}

/// Both policies' action probabilities at a history.
struct ActionProbabilities {
    target: Vec<f64>,
    behavior: Vec<f64>,
}

impl ActionProbabilities {
    fn new(actions: usize) -> Self {
        Self { target: vec![0.0; actions], behavior: vec![0.0; actions] }
    }

    /// Asks both policies, and lowers `first_violation` to this step if the target can do what the behaviour policy can't.
    fn ask(
        &mut self,
        tracker: &mut Tracker,
        agent_state: &AgentState,
        step: usize,
        first_violation: &mut usize,
    ) {
        tracker.act(0, agent_state, &mut self.target);
        tracker.act(1, agent_state, &mut self.behavior);
        if self.pairs().any(|[target, behavior]| target > 0.0 && behavior == 0.0) {
            *first_violation = step.min(*first_violation);
        }
    }

    fn pairs(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.target.iter().zip(&self.behavior).map(|(&target, &behavior)| [target, behavior])
    }
}

/// E_b[(Π μ)²] at each step, without bias. Actions are drawn ∝ π_e²/π_b, since a sample under π_b misses nearly all of
/// the moment, and particles are resampled so that their weights stay even over a long horizon.
fn second_moments(
    comparison: &Comparison,
    tracker: &mut Tracker,
    count: usize,
    last: usize,
    rng: &mut Rng,
    first_violation: &mut usize,
) -> Vec<Scaled> {
    let model = comparison.model;
    let mut particles = vec![Episode::default(); count];
    particles.iter_mut().for_each(|particle| particle.restart(model, tracker, rng));
    let mut weights = vec![1.0 / count as f64; count];
    let mut probabilities = ActionProbabilities::new(model.actions().len());
    let mut moments = vec![Scaled::ONE; last];
    for step in 1..last {
        tracker.prepare(particles.iter().map(|particle| &particle.agent_state));
        for (particle, weight) in particles.iter_mut().zip(&mut weights) {
            probabilities.ask(tracker, &particle.agent_state, step, first_violation);
            let tilted = probabilities.pairs().map(|[e, b]| if b > 0.0 { (e * e / b).min(1e200) } else { e });
            let total: f64 = tilted.clone().sum();
            *weight *= total;
            particle.step(
                model,
                tracker,
                rng.choose(tilted.map(|probability| probability / total)) as u32,
                rng,
            );
        }
        let growth: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= growth);
        moments[step] = moments[step - 1] * Scaled::new(growth);
        if weights.iter().map(|weight| weight * weight).sum::<f64>() * count as f64 > 2.0 {
            particles = resampled(&particles, &weights, rng);
            weights.fill(1.0 / count as f64);
        }
    }
    moments
}

/// Systematic resampling.
fn resampled(particles: &[Episode], weights: &[f64], rng: &mut Rng) -> Vec<Episode> {
    let (offset, mut source, mut reached) = (rng.uniform(), 0, weights[0]);
    let pick = |index: usize| {
        while reached * (weights.len() as f64) <= index as f64 + offset && source + 1 < weights.len() {
            source += 1;
            reached += weights[source];
        }
        particles[source].clone()
    };
    (0..particles.len()).map(pick).collect()
}

/// The standard error is withheld when a few runs carry the mean, since it is then far too small.
fn mean_of_runs(runs: impl Iterator<Item = Scaled> + Clone) -> Quantity {
    let mean = runs.clone().fold(Scaled::ZERO, |sum, run| sum + run) * (1.0 / RUNS as f64);
    let spread =
        runs.map(|run| (run / mean).to_f64() - 1.0).map(|gap| gap * gap).sum::<f64>() / (RUNS - 1) as f64;
    let estimate = mean.quantity(Basis::Estimate);
    if spread > 0.25 {
        estimate
    } else {
        estimate.with_standard_error(mean.to_f64() * (spread / RUNS as f64).sqrt())
    }
}

/// A history in the search, with its product of μ, and its most promising actions with theirs.
struct Candidate {
    agent_state: AgentState,
    moves: Vec<(u32, Scaled)>,
}

/// For 0 to `last` actions, the largest Π μ that a beam search finds.
fn best_paths(comparison: &Comparison, last: usize, first_violation: &mut usize) -> Vec<Scaled> {
    let mut budget = comparison.budget.keeping().share(0.15);
    let mut tracker = comparison.tracker(Memory::BELIEF);
    let mut filter = Filter::new(comparison.model);
    let mut probabilities = ActionProbabilities::new(comparison.model.actions().len());
    let mut candidate = |tracker: &mut Tracker, agent_state: AgentState, product: Scaled, step: usize| {
        probabilities.ask(tracker, &agent_state, step, first_violation);
        let mut moves: Vec<_> = (0..).zip(probabilities.pairs().map(|pair| product * ratio(pair))).collect();
        moves.retain(|next| !next.1.is_zero());
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        moves.truncate(BRANCHES);
        (!moves.is_empty()).then_some(Candidate { agent_state, moves })
    };
    let mut rank = |tracker: &mut Tracker, waiting: &mut Vec<(AgentState, Scaled)>, step: usize| {
        tracker.prepare(waiting.iter().map(|child| &child.0));
        waiting
            .drain(..)
            .filter_map(|(child, product)| candidate(tracker, child, product, step))
            .collect::<Vec<_>>()
    };
    let mut waiting = Vec::new();
    for (observation, ..) in filter.starts() {
        let mut agent_state = AgentState::default();
        tracker.start(&mut agent_state, observation);
        waiting.push((agent_state, Scaled::ONE));
    }
    let mut beam = rank(&mut tracker, &mut waiting, 1);
    let mut best = vec![Scaled::ONE];
    for step in 1..=last {
        beam.sort_by(|a, b| b.moves[0].1.total_cmp(&a.moves[0].1));
        best.push(beam.first().map_or(Scaled::ZERO, |first| first.moves[0].1).max(best[step - 1]));
        let floor = budget.left() * (1.0 - 1.0 / (last + 1 - step) as f64);
        for parent in std::mem::take(&mut beam).into_iter().filter(|_| step < last) {
            for (action, product) in parent.moves {
                for (observation, _, belief) in filter.successors(&parent.agent_state.belief, action) {
                    let agent_state = tracker.follow(&parent.agent_state, action, observation, belief);
                    waiting.push((agent_state, product));
                    budget.spend(60);
                }
            }
            if waiting.len() >= tracker.batch() {
                beam.extend(rank(&mut tracker, &mut waiting, step + 1));
            }
            budget.spend(tracker.take_work() + std::mem::take(&mut filter.work));
            if budget.left() <= floor {
                break;
            }
        }
        beam.extend(rank(&mut tracker, &mut waiting, step + 1));
    }
    best
}
