//! Calls that read and write models and policies.

use super::convert::{bytes, read, write};
use super::handles::{Model, model_of};
use crate::error::Result;
use js_sys::Array;
use wasm_bindgen::prelude::*;

/// Reads a `.pomdp`, MDP, POMDPX or JSON model. The format is detected from the content.
#[wasm_bindgen(js_name = readModel)]
pub fn read_model(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array | ArrayBuffer")] source: &JsValue,
) -> Result<Model> {
    crate::read_model(bytes(source)?).map(Model::from)
}

/// Writes a model, with a warning for anything that the format can't hold.
#[wasm_bindgen(js_name = writeModel, unchecked_return_type = "Written")]
pub fn write_model(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "WriteModelRequest")] request: JsValue,
) -> Result<JsValue> {
    write(&crate::write_model(&*model_of(model)?, &read(&request)?)?)
}

/// Reads a policy for a model: an `.alpha` file, a `.pg` file, both of those, SARSOP's `.policy`, or JSON.
#[wasm_bindgen(js_name = readPolicy, unchecked_return_type = "Policy")]
pub fn read_policy(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(
        unchecked_param_type = "string | Uint8Array | ArrayBuffer | (string | Uint8Array | ArrayBuffer)[]"
    )]
    sources: &JsValue,
) -> Result<JsValue> {
    let list = sources.dyn_ref::<Array>().cloned().unwrap_or_else(|| Array::of1(sources));
    let sources = list.iter().map(|source| bytes(&source)).collect::<Result<Vec<_>>>()?;
    write(&crate::read_policy(&*model_of(model)?, &sources)?)
}

/// Writes a policy for a model, with a warning for anything that the format can't hold.
#[wasm_bindgen(js_name = writePolicy, unchecked_return_type = "Written")]
pub fn write_policy(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "Policy")] policy: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "WritePolicyRequest")] request: JsValue,
) -> Result<JsValue> {
    let policy = read(policy).map_err(|error| error.within("policy"))?;
    write(&crate::write_policy(&*model_of(model)?, &policy, &read(&request)?)?)
}
