//! Calls that read and write models and policies.

use super::convert::{bytes, read, write};
use super::handles::{Model, model_of};
use crate::error::Result;
use wasm_bindgen::prelude::*;

/// Reads a `.pomdp`, MDP, POMDPX or JSON model. The format is told by the content.
#[wasm_bindgen(js_name = readModel)]
pub fn read_model(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array | ArrayBuffer")] source: &JsValue,
) -> Result<Model> {
    crate::read_model(bytes(source)?).map(Model::from)
}

/// Writes a model, and says what the format could not hold.
#[wasm_bindgen(js_name = writeModel, unchecked_return_type = "Written")]
pub fn write_model(
    #[wasm_bindgen(unchecked_param_type = "Model")] model: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "WriteModelRequest")] request: JsValue,
) -> Result<JsValue> {
    write(&crate::write_model(&*model_of(model)?, &read(&request)?)?)
}
