//! The public function that updates a belief, and the validation of a user's beliefs.

use super::filter::Filter;
use super::names::Reference;
use super::pomdp::{Model, ROW_TOLERANCE};
use super::sparse::{Belief, to_dense, to_sparse};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// A belief, and the action and observation that follow it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UpdateRequest {
    /// One probability for each state.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "ArrayLike<number>"))]
    pub belief: Vec<f64>,
    /// The action taken.
    pub action: Reference,
    /// The observation that followed.
    pub observation: Reference,
}

impl UpdateRequest {
    /// The action and the observation may each be a name or an index.
    pub fn new(belief: Vec<f64>, action: impl Into<Reference>, observation: impl Into<Reference>) -> Self {
        Self { belief, action: action.into(), observation: observation.into() }
    }
}

/// The result of [`update_belief`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct BeliefUpdate {
    /// The posterior; none if the observation is impossible.
    pub belief: Option<Vec<f64>>,
    /// The observation's probability, given the belief and the action.
    pub probability: f64,
}

/// One step of Bayes' filter.
///
/// ```
/// use beliefcover::{PresetRequest, UpdateRequest, preset, update_belief};
///
/// let tiger = preset(&PresetRequest::Tiger {})?.model;
/// let request = UpdateRequest::new(tiger.initial(), "listen", "hear-left");
/// assert_eq!(update_belief(&tiger, &request)?.probability, 0.5);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn update_belief(model: &Model, request: &UpdateRequest) -> Result<BeliefUpdate> {
    let states = model.states().len();
    let mut belief = belief_from_dense(&request.belief, states).map_err(|error| error.within("belief"))?;
    let action = request.action.resolve(model.actions(), "action")?;
    let observation = request.observation.resolve(model.observations(), "observation")?;
    Filter::normalize(&mut belief);
    let probability = Filter::new(model).update(&mut belief, action, observation);
    Ok(BeliefUpdate { belief: (probability > 0.0).then(|| to_dense(&belief, states)), probability })
}

/// Checks that a user's numbers are a distribution over `states` states.
pub fn belief_from_dense(dense: &[f64], states: usize) -> Result<Belief> {
    if dense.len() != states {
        return Err(Error::request(format!(
            "it has {} numbers. Give {states}: one for each state.",
            dense.len()
        )));
    }
    if let Some(p) = dense.iter().find(|p| !(0.0..=1.0 + ROW_TOLERANCE).contains(*p)) {
        return Err(Error::request(format!("{p} is not a probability. Give numbers from 0 to 1.")));
    }
    let sum: f64 = dense.iter().sum();
    if (sum - 1.0).abs() > ROW_TOLERANCE {
        return Err(Error::request(format!("the probabilities sum to {sum:.6}. Make them sum to 1.")));
    }
    Ok(to_sparse(dense))
}
