//! Draws a log from a model.

use super::episode::Episode;
use super::reachable::compile_on;
use crate::error::{Error, Result};
use crate::limits;
use crate::log::{Log, SecondSamples};
use crate::model::Model;
use crate::numeric::{DEFAULT_SEED, Rng};
use crate::policy::{Memory, Policy, Tracker};
use crate::runtime::{Progress, reserved};
use serde::Deserialize;

/// The arguments of [`simulate`].
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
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
}

impl SimulateRequest {
    /// With the default seed, and no second samples.
    pub fn new(policy: Policy, episodes: u32, horizon: u32) -> Self {
        Self { policy, episodes, horizon, seed: None, double_sample: false }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets whether to draw a second outcome at each step.
    #[must_use]
    pub fn with_double_sample(self, double_sample: bool) -> Self {
        Self { double_sample, ..self }
    }
}

/// Runs a policy on a model, and logs what an agent would see, with the probability of each action taken.
pub fn simulate(model: &Model, request: &SimulateRequest, progress: Progress) -> Result<Log> {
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
        ..Log::blank()
    };
    let mut propensities = reserved(rows)?;
    let mut probabilities = vec![0.0; model.actions().len()];
    let mut episode = Episode::default();
    for index in 0..episodes {
        progress.tick(index, episodes)?;
        episode.restart(model, &mut tracker, &mut rng);
        for _ in 0..horizon {
            tracker.act(0, &episode.agent_state, &mut probabilities);
            let action = rng.choose(probabilities.iter().copied()) as u32;
            if let Some(second) = &mut log.second_samples {
                // Reusing the true state would correlate the two samples, given the belief.
                let state = second_rng.draw(&episode.agent_state.belief);
                let (_, observation, reward) = model.sample_step(state, action, &mut second_rng);
                second.reward.push(reward);
                second.next_observation.push(observation);
            }
            log.observation.push(episode.observation);
            log.action.push(action);
            propensities.push(probabilities[action as usize]);
            log.reward.push(episode.step(model, &mut tracker, action, &mut rng));
        }
        if let Some(second) = &mut log.second_samples {
            second.final_observation.push(episode.observation);
        }
    }
    log.behavior_probability = Some(propensities);
    progress.report(1.0)?;
    Ok(log)
}
