//! Calls that learn from a log.

use super::convert::{read, read_without, with_progress, write};
use super::handles::{Model, log_of, model_in};
use crate::error::Result;
use js_sys::Function;
use wasm_bindgen::prelude::*;

/// Estimates a policy's value from a log.
#[wasm_bindgen(unchecked_return_type = "Evaluation")]
pub fn evaluate(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "EvaluateRequest & { model?: Model }")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (log, model) = (log_of(log)?, model_in(request)?);
    let request = read_without(request, &["model"])?;
    write(&with_progress(progress, |progress| crate::evaluate(&log, model.as_deref(), &request, progress))?)
}

/// Fits a POMDP to a log, so that it can have beliefs.
#[wasm_bindgen(js_name = fitModel)]
pub fn fit_model(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "FitRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Model> {
    let (log, request) = (log_of(log)?, read(request)?);
    with_progress(progress, |progress| crate::fit_model(&log, &request, progress)).map(Model::from)
}
