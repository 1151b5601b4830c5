//! Calls that run a policy on a model, or find one for it.

use super::convert::{read, with_progress, write};
use super::handles::{Log, model_of};
use crate::error::Result;
use js_sys::Function;
use wasm_bindgen::prelude::*;

/// A policy's expected discounted sum of rewards.
#[wasm_bindgen(unchecked_return_type = "Quantity")]
pub fn value(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ValueRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, request) = (model_of(model)?, read(request)?);
    write(&with_progress(progress, |progress| crate::value(&model, &request, progress))?)
}

/// Runs a policy on a model, and logs what an agent would see.
#[wasm_bindgen]
pub fn simulate(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "SimulateRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Log> {
    let (model, request) = (model_of(model)?, read(request)?);
    with_progress(progress, |progress| crate::simulate(&model, &request, progress)).map(Log::from)
}

/// Finds a policy, with bounds on the optimal value.
#[wasm_bindgen(unchecked_return_type = "Solution")]
pub fn solve(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "SolveRequest")] request: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (model, request) = (model_of(model)?, read(&request)?);
    write(&with_progress(progress, |progress| crate::solve(&model, &request, progress))?)
}
