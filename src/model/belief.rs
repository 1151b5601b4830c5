//! The public function that updates a belief, and the validation of a user's beliefs.

use super::belief_updates::{checked_total, update_beliefs};
use super::names::Reference;
use super::pomdp::Model;
use super::sparse::{Belief, to_sparse};
use crate::error::{Error, Result};
use crate::runtime::Progress;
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
    check_length(&request.belief, model.states().len()).map_err(|error| error.within("belief"))?;
    let action = request.action.resolve(model.actions(), "action")?;
    let observation = request.observation.resolve(model.observations(), "observation")?;
    let mut belief = request.belief.clone();
    let probability = update_beliefs(model, &mut belief, &[action], &[observation], Progress::none())?[0];
    Ok(BeliefUpdate { belief: (probability > 0.0).then_some(belief), probability })
}

/// Checks that a user's numbers are a distribution over `states` states.
pub fn belief_from_dense(dense: &[f64], states: usize) -> Result<Belief> {
    check_length(dense, states)?;
    checked_total(dense).map(|_| to_sparse(dense))
}

fn check_length(dense: &[f64], states: usize) -> Result<()> {
    let message = || format!("it has {} numbers. Give {states}: one for each state.", dense.len());
    if dense.len() == states { Ok(()) } else { Err(Error::request(message())) }
}
