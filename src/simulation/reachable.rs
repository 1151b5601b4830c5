//! The beliefs that a policy reaches: all of them while the budget lasts, and a sample after that.

use super::cohort::Cohort;
use super::signature::{Interner, Signature};
use crate::abstraction::{Centers, net};
use crate::error::Result;
use crate::limits;
use crate::model::{Entry, Filter, Model, SparseMatrix};
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{AgentState, CompiledPolicy, Domain, Memory, Policy, Tracker, with_functions};
use crate::quantity::Basis;
use crate::runtime::{Budget, Progress};

/// The work of storing one belief and covering it later, in addition to that of its entries.
const BELIEF_WORK: usize = 300;
/// Sampled episodes are kept short enough to afford at least this many.
const LEAST_EPISODES: usize = 4;

/// Distinct beliefs, in order of the step at which they were first reached.
pub struct Reachable {
    pub beliefs: SparseMatrix,
    /// For each belief, that step, from 1.
    pub steps: Vec<u32>,
    /// Up to this step the list is complete. Later beliefs are a sample.
    pub enumerated: usize,
    pub horizon: usize,
    pub dimension: usize,
}

/// Collects beliefs without repeats.
#[derive(Default)]
struct Collector {
    found: Vec<(u32, Vec<Entry>)>,
    seen: Interner,
    signature: Signature,
}

impl Collector {
    /// Returns the work done.
    fn add(&mut self, belief: &[Entry], step: usize) -> usize {
        let (index, fresh) = self.seen.intern(self.signature.clear().belief(belief));
        if fresh {
            self.found.push((step as u32, belief.to_vec()));
        }
        let first = &mut self.found[index as usize].0;
        *first = (*first).min(step as u32);
        if fresh { BELIEF_WORK + 8 * belief.len() } else { 20 + belief.len() }
    }
}

impl Reachable {
    pub fn new(
        model: &Model,
        compiled: &dyn CompiledPolicy,
        horizon: usize,
        seed: u32,
        budget: Budget,
        progress: Progress,
    ) -> Result<Self> {
        let mut tracker = Tracker::new(Some(model), &[compiled], Memory::BELIEF);
        let (mut collector, budget) = (Collector::default(), budget.keeping());
        let enumerated = enumerate(model, &mut tracker, horizon, budget.share(0.5), &mut collector);
        if enumerated < horizon {
            sample(model, &mut tracker, horizon, seed, budget.share(0.5), &mut collector, progress)?;
        }
        collector.found.sort_by_cached_key(|found| found.0);
        let mut beliefs = SparseMatrix::default();
        collector.found.iter().for_each(|found| beliefs.push_row(found.1.iter().copied()));
        let steps = collector.found.iter().map(|found| found.0).collect();
        progress.report(1.0)?;
        Ok(Self { beliefs, steps, enumerated, horizon, dimension: model.states().len() })
    }

    /// The beliefs of the uniform policy, which reaches every belief that any policy can.
    pub fn by_any_policy(model: &Model, horizon: usize, seed: u32, budget: Budget) -> Result<Self> {
        let uniform = compile_on(model, &Policy::Uniform {}, horizon)?;
        Self::new(model, &*uniform, horizon, seed, budget, Progress::none())
    }

    /// The beliefs reached within a shorter horizon.
    pub fn until(&self, horizon: usize) -> Self {
        let steps = self.steps[..self.steps.partition_point(|&step| step as usize <= horizon)].to_vec();
        let mut beliefs = SparseMatrix::default();
        self.beliefs.iter().take(steps.len()).for_each(|belief| beliefs.push_row(belief.iter().copied()));
        Self { beliefs, steps, enumerated: self.enumerated.min(horizon), horizon, dimension: self.dimension }
    }

    pub fn basis(&self) -> Basis {
        if self.enumerated >= self.horizon { Basis::Exact } else { Basis::Estimate }
    }

    pub fn net(&self, epsilon: f64) -> Result<Centers> {
        net(self.beliefs.iter(), self.dimension, epsilon)
    }
}

/// Breadth first. Returns the last step whose beliefs were all found.
fn enumerate(
    model: &Model,
    tracker: &mut Tracker,
    horizon: usize,
    mut budget: Budget,
    found: &mut Collector,
) -> usize {
    let mut filter = Filter::new(model);
    let (mut seen, mut signature) = (Interner::default(), Signature::default());
    let mut is_new = |agent_state: &AgentState| seen.intern(signature.clear().agent_state(agent_state)).1;
    let mut layer = Vec::new();
    for (observation, ..) in filter.starts() {
        let mut agent_state = AgentState::default();
        tracker.start(&mut agent_state, observation);
        layer.push(agent_state);
    }
    let mut probabilities = vec![0.0; model.actions().len()];
    for step in 1..horizon {
        layer.iter().for_each(|agent_state| _ = found.add(&agent_state.belief, step));
        let mut next = Vec::new();
        tracker.prepare(layer.iter());
        for agent_state in &layer {
            tracker.act(0, agent_state, &mut probabilities);
            for action in (0..).zip(&probabilities).filter(|(_, p)| **p > 0.0).map(|(action, _)| action) {
                for (observation, _, belief) in filter.successors(&agent_state.belief, action) {
                    let child = tracker.follow(agent_state, action, observation, belief);
                    budget.spend(40 + child.belief.len());
                    if is_new(&child) {
                        budget.spend(BELIEF_WORK + 8 * child.belief.len());
                        next.push(child);
                    }
                }
                // An unfinished step would be a biased sample, so it is dropped.
                if !budget.spend(tracker.take_work() + std::mem::take(&mut filter.work)) {
                    return step;
                }
            }
        }
        if next.is_empty() {
            return horizon;
        }
        layer = next;
    }
    layer.iter().for_each(|agent_state| _ = found.add(&agent_state.belief, horizon));
    horizon
}

fn sample(
    model: &Model,
    tracker: &mut Tracker,
    horizon: usize,
    seed: u32,
    mut budget: Budget,
    found: &mut Collector,
    progress: Progress,
) -> Result<()> {
    let total = budget.left();
    let mut rng = Rng::stream(seed, 2);
    let mut probabilities = vec![0.0; model.actions().len()];
    let (mut cohort, mut done) = (Cohort::default(), 0);
    while budget.left() > 0.0 {
        progress.report(1.0 - budget.left() / total)?;
        // Cohorts grow gradually, so that the budget cuts few episodes short.
        cohort.restart(model, tracker, [(done / 2).max(LEAST_EPISODES), horizon - 1], &mut rng);
        done += cohort.0.len();
        let stop = budget.left() - cohort.0.len() as f64 * total / LEAST_EPISODES as f64;
        for step in 2..=horizon {
            cohort.prepare(tracker);
            for (episode, rng) in &mut cohort.0 {
                tracker.act(0, &episode.agent_state, &mut probabilities);
                let action = rng.choose(probabilities.iter().copied()) as u32;
                episode.step(model, tracker, action, rng);
                budget.spend(tracker.take_work() + found.add(&episode.agent_state.belief, step));
            }
            if budget.left() <= stop.max(0.0) {
                break;
            }
        }
    }
    Ok(())
}

/// Validates and compiles a policy for a model. If the policy is lifted to a cover given by its radius, the cover is built
/// from the beliefs reachable within `horizon`.
pub fn compile_on<'m>(
    model: &'m Model,
    policy: &Policy,
    horizon: usize,
) -> Result<Box<dyn CompiledPolicy + 'm>> {
    let net = |epsilon| {
        Reachable::by_any_policy(model, horizon, DEFAULT_SEED, Budget::requested(None)?.share(0.25))?
            .net(epsilon)
    };
    policy.compile(Domain::of(model, &net))
}

/// The arguments of [`reachable_beliefs`].
#[apply(request!)]
pub struct ReachableRequest {
    /// The policy that acts.
    pub policy: Policy,
    /// Beliefs of steps 1 to `horizon` are listed.
    pub horizon: u32,
    /// The seed of the sample, if one is needed.
    #[serde(default)]
    pub seed: Option<u32>,
    /// The work allowed, in table entries touched.
    #[serde(default)]
    pub budget: Option<f64>,
}

impl ReachableRequest {
    /// With the default seed and budget.
    pub fn new(policy: Policy, horizon: u32) -> Self {
        Self { policy, horizon, seed: None, budget: None }
    }
}

/// Distinct beliefs, in order of the step at which they first occur.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ReachableBeliefs {
    /// Row-major, one row for each belief.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Float64Array"))]
    pub beliefs: Vec<f64>,
    /// The number of states.
    pub dimension: usize,
    /// Exact if they were enumerated, and an estimate if some were sampled.
    pub basis: Basis,
}

/// The beliefs that a policy can reach, ready for [`cover`](crate::cover).
pub fn reachable_beliefs(
    model: &Model,
    request: &ReachableRequest,
    progress: Progress,
) -> Result<ReachableBeliefs> {
    with_functions(|| listed(model, request, progress))
}

fn listed(model: &Model, request: &ReachableRequest, progress: Progress) -> Result<ReachableBeliefs> {
    let horizon = limits::horizon(request.horizon)?;
    let compiled = compile_on(model, &request.policy, horizon).map_err(|error| error.within("policy"))?;
    let seed = request.seed.unwrap_or(DEFAULT_SEED);
    let found =
        Reachable::new(model, &*compiled, horizon, seed, Budget::requested(request.budget)?, progress)?;
    let (count, dimension) = (found.beliefs.rows(), found.dimension);
    // If a large model's beliefs don't all fit as dense rows, an evenly spaced selection is returned.
    let kept = count.min(limits::ENTRIES.most as usize / dimension);
    let mut beliefs = vec![0.0; kept * dimension];
    for (index, row) in beliefs.chunks_exact_mut(dimension).enumerate() {
        let source = (index as u64 * count as u64 / kept as u64) as usize;
        found.beliefs.row(source).iter().for_each(|&(state, mass)| row[state as usize] = mass);
    }
    Ok(ReachableBeliefs {
        beliefs,
        dimension,
        basis: if kept < count { Basis::Estimate } else { found.basis() },
    })
}
