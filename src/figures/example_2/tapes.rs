//! Two histories that share their last T observations, with the belief and the policy's choice along each.

use super::settings::Example2Settings;
use crate::coverage::policy_diameter;
use crate::error::{Error, Result, in_range};
use crate::figures::subject::Subject;
use crate::model::{Model, to_dense};
use crate::policy::{AgentState, CompiledPolicy, Memory, Tracker};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::compile_on;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example2TapeSettings {
    #[serde(flatten)]
    example: Example2Settings,
    /// Observations, 0 or 1. Inside the window, the second tape is overwritten by the first.
    first_tape: Vec<u32>,
    second_tape: Vec<u32>,
    window_length: u32,
}

#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example2Tape {
    observations: Vec<u32>,
    /// After each observation: the probability of the second state, and that the target takes the second action.
    belief: Vec<f64>,
    policy: Vec<f64>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example2Tapes {
    observations: Vec<String>,
    /// The names of the second state and the second action.
    state: String,
    action: String,
    tapes: [Example2Tape; 2],
    /// The L1 distance between the two tapes after each observation.
    belief_gaps: Vec<Quantity>,
    policy_gaps: Vec<Quantity>,
    /// The most by which the target can differ on any two histories that share the window, where that is known.
    policy_bound: Option<Quantity>,
}

/// Before each observation, the action is the first under which that observation is possible.
fn follow(model: &Model, target: &dyn CompiledPolicy, observations: Vec<u32>) -> Result<Example2Tape> {
    let mut tracker = Tracker::new(Some(model), &[target], Memory::BELIEF);
    let (mut tape, mut agent_state, mut probabilities) =
        (Example2Tape::default(), AgentState::default(), [0.0; 2]);
    for (step, &observation) in observations.iter().enumerate() {
        let after = |action: u32| {
            let mut next = agent_state.clone();
            let possible = match step {
                _ if observation > 1 => false,
                0 => tracker.start(&mut next, observation),
                _ => tracker.advance(&mut next, action, observation),
            };
            possible.then_some(next)
        };
        agent_state = (0..2).find_map(after).ok_or_else(|| {
            Error::request(format!(
                "Observation {} of a tape is impossible in this model. Change it.",
                step + 1
            ))
        })?;
        tracker.act(0, &agent_state, &mut probabilities);
        tape.belief.push(to_dense(&agent_state.belief, 2)[1]);
        tape.policy.push(probabilities[1]);
    }
    Ok(Example2Tape { observations, ..tape })
}

/// On the figure's own models, which have two states, actions and observations.
pub fn tapes(settings: &Example2TapeSettings, subject: &Subject, _: Progress) -> Result<Example2Tapes> {
    let (first, length) = (&settings.first_tape, settings.first_tape.len());
    if subject.model.is_some() || settings.second_tape.len() != length {
        return Err(Error::request("The tapes need a built-in model, and must be equally long."));
    }
    let window = in_range("windowLength", settings.window_length.into(), 1.0, length as f64)? as usize;
    let problem = settings.example.problem(subject)?;
    let model = &*problem.model;
    let target = compile_on(model, &problem.target, length).map_err(|error| error.within("target"))?;
    let second = [&settings.second_tape[..length - window], &first[length - window..]].concat();
    let tapes = [follow(model, &*target, first.clone())?, follow(model, &*target, second)?];
    let gaps = |first: &[f64], second: &[f64]| {
        first.iter().zip(second).map(|(a, b)| Quantity::exact(2.0 * (a - b).abs())).collect()
    };
    let bound = policy_diameter(&problem.target, &*target, window, Quantity::new(2.0, Basis::AtMost));
    Ok(Example2Tapes {
        observations: model.observations().to_vec(),
        state: model.states()[1].clone(),
        action: model.actions()[1].clone(),
        belief_gaps: gaps(&tapes[0].belief, &tapes[1].belief),
        policy_gaps: gaps(&tapes[0].policy, &tapes[1].policy),
        policy_bound: Some(bound).filter(|bound| bound.to_f64() < 2.0),
        tapes,
    })
}
