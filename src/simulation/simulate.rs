//! Draws a log from a model.

use super::cohort::{Cohort, DRAWS_IN_A_STEP};
use super::reachable::compile_on;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::{Log, SecondSamples, TrueStates};
use crate::model::Model;
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{Memory, Policy, Tracker, with_functions};
use crate::runtime::{Progress, reserved};

/// The arguments of [`simulate`].
#[apply(request!)]
pub struct SimulateRequest {
    /// The behaviour policy.
    pub policy: Policy,
    /// The number of episodes.
    pub episodes: u32,
    /// The steps in each episode.
    pub horizon: u32,
    /// The same seed gives the same log on any machine, and asking for more episodes leaves the earlier ones unchanged.
    #[serde(default)]
    pub seed: Option<u32>,
    /// Whether to draw a second outcome at each step, which double sampling needs.
    #[serde(default)]
    pub double_sample: bool,
    /// Whether the log keeps each row's hidden state. No estimator reads it. Only Rust and Python can.
    #[serde(default)]
    #[cfg_attr(target_arch = "wasm32", serde(skip))]
    pub keep_states: bool,
}

impl SimulateRequest {
    /// With the default seed, and no second samples.
    pub fn new(policy: Policy, episodes: u32, horizon: u32) -> Self {
        Self { policy, episodes, horizon, seed: None, double_sample: false, keep_states: false }
    }
}

/// Runs a policy on a model, and logs what an agent would see, with the probability of each action taken.
pub fn simulate(model: &Model, request: &SimulateRequest, progress: Progress) -> Result<Log> {
    with_functions(|| drawn(model, request, progress))
}

fn drawn(model: &Model, request: &SimulateRequest, progress: Progress) -> Result<Log> {
    let horizon = limits::horizon(request.horizon)?;
    if request.episodes == 0 {
        return Err(Error::request("episodes is 0. Give at least 1."));
    }
    let rows = limits::ROWS.check(u64::from(request.episodes) * horizon as u64)?;
    let episodes = request.episodes as usize;
    let compiled = compile_on(model, &request.policy, horizon).map_err(|error| error.within("policy"))?;
    let mut tracker = Tracker::new(
        Some(model),
        &[&*compiled],
        Memory { belief: request.double_sample, ..Memory::default() },
    );
    // Second samples have their own random stream, so that asking for them leaves the episodes unchanged.
    let seed = request.seed.unwrap_or(DEFAULT_SEED);
    let (mut rng, mut second_rng) = (Rng::new(seed), Rng::stream(seed, 1));
    let mut log = Log {
        observation_names: model.symbols().to_vec(),
        action_names: model.actions().to_vec(),
        starts: (0..=request.episodes).map(|episode| episode * request.horizon).collect(),
        terminated: vec![false; episodes],
        observation: reserved(rows)?,
        action: reserved(rows)?,
        reward: reserved(rows)?,
        second_samples: request.double_sample.then(SecondSamples::default),
        hidden_states: (request.keep_states)
            .then(|| TrueStates { names: model.states().to_vec(), of_row: Vec::new() }),
        ..Log::blank()
    };
    let mut propensities = reserved(rows)?;
    let mut probabilities = vec![0.0; model.actions().len()];
    let (mut cohort, mut second_rngs, mut steps) = (Cohort::default(), Vec::new(), Vec::new());
    let mut done = 0;
    while done < episodes {
        cohort.restart(model, &mut tracker, [episodes - done, horizon], &mut rng);
        let count = cohort.0.len();
        (done..done + count).try_for_each(|index| progress.tick(index, episodes))?;
        if request.double_sample {
            second_rngs = (0..count).map(|_| second_rng.split_off(DRAWS_IN_A_STEP * horizon)).collect();
        }
        steps.resize(count * horizon, Step::default());
        for step in 0..horizon {
            cohort.prepare(&tracker);
            for (index, (episode, rng)) in cohort.0.iter_mut().enumerate() {
                tracker.act(0, &episode.agent_state, &mut probabilities);
                let action = rng.choose(probabilities.iter().copied()) as u32;
                let second = second_rngs.get_mut(index).map(|rng| {
                    // Reusing the true state would correlate the two samples, given the belief.
                    let state = rng.draw(&episode.agent_state.belief);
                    model.sample_step(state, action, rng)
                });
                steps[index * horizon + step] = Step {
                    state: episode.state,
                    observation: episode.observation,
                    action,
                    propensity: probabilities[action as usize],
                    reward: episode.step(model, &mut tracker, action, rng),
                    second: second.map_or((0, 0.0), |(_, observation, reward)| (observation, reward)),
                };
            }
        }
        log.observation.extend(steps.iter().map(|step| step.observation));
        log.action.extend(steps.iter().map(|step| step.action));
        log.reward.extend(steps.iter().map(|step| step.reward));
        propensities.extend(steps.iter().map(|step| step.propensity));
        if let Some(hidden) = &mut log.hidden_states {
            hidden.of_row.extend(steps.iter().map(|step| step.state));
        }
        if let Some(second) = &mut log.second_samples {
            second.next_observation.extend(steps.iter().map(|step| step.second.0));
            second.reward.extend(steps.iter().map(|step| step.second.1));
            second.final_observation.extend(cohort.0.iter().map(|member| member.0.observation));
        }
        done += count;
    }
    log.behavior_probability = Some(propensities);
    progress.report(1.0)?;
    Ok(log)
}

#[derive(Clone, Copy, Default)]
struct Step {
    state: u32,
    observation: u32,
    action: u32,
    propensity: f64,
    reward: f64,
    /// The second sample's next observation and reward.
    second: (u32, f64),
}
