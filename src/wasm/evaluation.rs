//! Calls that learn from a log.

use super::convert::{read_without, with_progress, write};
use super::handles::{log_of, model_in};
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
