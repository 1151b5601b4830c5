//! Calls about models, beliefs and covers.

use super::convert::{belief_array, field, points, read, read_without, set, with_progress, write};
use super::handles::{Model, log_of, model_of};
use crate::abstraction::cover_points;
use crate::error::Result;
use crate::model::{Reference, indices_of};
use crate::ope::{LoggedBeliefsRequest, follow_log, logged_belief_count};
use crate::quantity::Basis;
use crate::runtime::request::decode;
use crate::runtime::{Progress, reserved};
use js_sys::{Array, Float64Array, Function, Object};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** A model with the policy that logs data and the policy to evaluate. */
export interface Preset { model: Model; behavior: Policy; target: Policy }
/** Row-major beliefs of `dimension` states each, and the L1 radius to cover them with. */
export interface CoverRequest { beliefs: ArrayLike<number>; dimension: number; epsilon: number; basis?: Basis }
export interface Cover {
  /** With this, a cover can be given wherever an abstraction goes. */
  kind: "cover";
  /** The belief in each of the rows `centers`. */
  centerBeliefs: Float64Array[];
}
/** Row-major beliefs, with an action and an observation for each of them or for all. */
export interface UpdatesRequest {
  beliefs: ArrayLike<number>;
  action: Reference | ArrayLike<Reference>;
  observation: Reference | ArrayLike<Reference>;
}
/** Row-major posteriors, and the probability of each row's observation. Where that is 0, the row is zeros. */
export interface BeliefUpdates { beliefs: Float64Array; dimension: number; probabilities: Float64Array }
/** One step of Bayes' filter. */
export function updateBelief(model: Model, request: UpdateRequest): BeliefUpdate;
/** One step of Bayes' filter on each of many beliefs. */
export function updateBelief(model: Model, request: UpdatesRequest): BeliefUpdates;
"#;

/// Builds a built-in model and its policies.
#[wasm_bindgen(unchecked_return_type = "Preset")]
pub fn preset(#[wasm_bindgen(unchecked_param_type = "PresetRequest")] request: &JsValue) -> Result<JsValue> {
    let preset = crate::preset(&read(request)?)?;
    let result = Object::new().into();
    set(&result, "behavior", &write(&preset.behavior)?);
    set(&result, "target", &write(&preset.target)?);
    set(&result, "model", &Model::from(preset.model).into());
    Ok(result)
}

/// Its two forms are declared above.
#[wasm_bindgen(js_name = updateBelief, skip_typescript)]
pub fn update_belief(model: &JsValue, request: &JsValue) -> Result<JsValue> {
    let model = model_of(model)?;
    if field(request, "beliefs").is_none() {
        return write(&crate::update_belief(&model, &read(request)?)?);
    }
    let given: UpdatesRequest = read_without(request, &["beliefs"])?;
    let indices = |given: Value, names, what: &str| {
        let reference = |item: Value| match item.as_u64().and_then(|index| u32::try_from(index).ok()) {
            Some(index) => Ok(Reference::Index(index)),
            None => decode(item).map_err(|error| error.within(what)),
        };
        let all = if let Value::Array(all) = given { all } else { vec![given] };
        indices_of(&all.into_iter().map(reference).collect::<Result<Vec<_>>>()?, names, what)
    };
    let actions = indices(given.action, model.actions(), "action")?;
    let observations = indices(given.observation, model.observations(), "observation")?;
    let array = belief_array(request)?;
    let mut beliefs = reserved(array.length() as usize)?;
    beliefs.resize(array.length() as usize, 0.0);
    array.copy_to(&mut beliefs);
    let probabilities =
        crate::update_beliefs(&model, &mut beliefs, &actions, &observations, Progress::none())?;
    let result = with_beliefs(&beliefs.as_slice().into(), &json!({ "dimension": model.states().len() }))?;
    set(&result, "probabilities", &Float64Array::from(probabilities.as_slice()));
    Ok(result)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "a result that holds beliefs can be spread into the request")]
struct UpdatesRequest {
    beliefs: Option<IgnoredAny>,
    action: Value,
    observation: Value,
    dimension: Option<IgnoredAny>,
    basis: Option<IgnoredAny>,
    impossible_rows: Option<IgnoredAny>,
    probabilities: Option<IgnoredAny>,
}

/// The beliefs that a policy can reach, ready for `cover`.
#[wasm_bindgen(js_name = reachableBeliefs, unchecked_return_type = "ReachableBeliefs")]
pub fn reachable_beliefs(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReachableRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, request) = (model_of(model)?, read(request)?);
    let mut found = with_progress(progress, |progress| crate::reachable_beliefs(&model, &request, progress))?;
    with_beliefs(&std::mem::take(&mut found.beliefs).as_slice().into(), &found)
}

/// The beliefs that a model gives to the histories in a log, ready for `cover`.
#[wasm_bindgen(js_name = loggedBeliefs, unchecked_return_type = "LoggedBeliefs")]
pub fn logged_beliefs(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "LoggedBeliefsRequest & { log: Log }")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, log) = (model_of(model)?, log_of(&field(request, "log").unwrap_or_default())?);
    let request: LoggedBeliefsRequest = read_without(request, &["log"])?;
    let numbers = logged_belief_count(&model, &log, &request)? * model.states().len();
    let (beliefs, mut filled) = (Float64Array::new_with_length(numbers as u32), 0);
    let mut take = |chunk: &[f64]| {
        beliefs.subarray(filled, filled + chunk.len() as u32).copy_from(chunk);
        filled += chunk.len() as u32;
    };
    let found = with_progress(progress, |progress| follow_log(&model, &log, &request, progress, &mut take))?;
    with_beliefs(&beliefs, &found)
}

/// A result whose beliefs are a typed array, since JSON would be slow for so many numbers.
fn with_beliefs(beliefs: &Float64Array, rest: &impl Serialize) -> Result<JsValue> {
    write(rest).inspect(|result| set(result, "beliefs", beliefs))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "a result that holds beliefs can be spread into the request")]
struct CoverRequest {
    beliefs: Option<IgnoredAny>,
    dimension: u32,
    epsilon: f64,
    basis: Option<Basis>,
    impossible_rows: Option<u32>,
    probabilities: Option<IgnoredAny>,
}

/// Covers beliefs with L1 balls of radius `epsilon`, and assigns each to its nearest centre.
#[wasm_bindgen(unchecked_return_type = "Cover")]
pub fn cover(
    #[wasm_bindgen(unchecked_param_type = "CoverRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let CoverRequest { dimension, epsilon, .. } = read_without(request, &["beliefs"])?;
    let beliefs = belief_array(request)?;
    let points = points(&beliefs, dimension as usize)?;
    let net = with_progress(progress, |progress| cover_points(&points, epsilon, progress))?;
    let belief = |&row: &u32| beliefs.slice(row * dimension, (row + 1) * dimension);
    let result = write(&net)?;
    set(&result, "kind", &"cover".into());
    set(&result, "centerBeliefs", &net.centers.iter().map(belief).collect::<Array>());
    Ok(result)
}

/// How well data from one policy covers another, on histories and on an abstraction.
#[wasm_bindgen(unchecked_return_type = "Coverage")]
pub fn coverage(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "CoverageRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, request) = (model_of(model)?, read(request)?);
    write(&with_progress(progress, |progress| crate::coverage(&model, &request, progress))?)
}

/// The paper's bounds on an estimator's error, with every constant, for a model and two policies.
#[wasm_bindgen(unchecked_return_type = "Guarantees")]
pub fn guarantees(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "GuaranteesRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, request) = (model_of(model)?, read(request)?);
    write(&with_progress(progress, |progress| crate::guarantees(&model, &request, progress))?)
}
