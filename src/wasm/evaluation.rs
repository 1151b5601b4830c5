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

/// Estimates the value of several policies, and says which can't be ruled out as the best.
#[wasm_bindgen(unchecked_return_type = "Comparison")]
pub fn compare(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "CompareRequest & { model?: Model }")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (log, model) = (log_of(log)?, model_in(request)?);
    let request = read_without(request, &["model"])?;
    write(&with_progress(progress, |progress| crate::compare(&log, model.as_deref(), &request, progress))?)
}

/// The rows that each rule of a policy decides. The package does not export it.
#[wasm_bindgen(js_name = countRules, unchecked_return_type = "RuleMatches | null")]
pub fn count_rules(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "Policy")] policy: &JsValue,
) -> Result<JsValue> {
    write(&crate::internal::count_rules(&*log_of(log)?, &read(policy)?)?)
}

/// Runs so many rounds of EM on a log's covariates, for the benchmark. The package does not export it.
#[wasm_bindgen(js_name = emRounds, unchecked_return_type = "{ logLikelihood: number }")]
pub fn em_rounds(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "{ states: number; rounds: number }")] request: &JsValue,
) -> Result<JsValue> {
    #[derive(serde::Deserialize)]
    struct Request {
        states: u32,
        rounds: u32,
    }
    let Request { states, rounds } = read(request)?;
    write(
        &serde_json::json!({ "logLikelihood": crate::internal::em_rounds(&*log_of(log)?, states, rounds)? }),
    )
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
