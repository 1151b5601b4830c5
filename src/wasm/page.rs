//! The page's own entry point, which the package does not export.

use super::convert::{parse, read_without, with_progress};
use super::handles::model_in;
use crate::error::Result;
use crate::figures::Subject;
use crate::policy::Policy;
use js_sys::Function;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FigureRequest {
    settings: serde_json::Value,
    target: Option<Policy>,
    behavior: Option<Policy>,
}

/// The data of one figure.
#[wasm_bindgen(unchecked_return_type = "unknown")]
pub fn figure(
    name: &str,
    #[wasm_bindgen(
        unchecked_param_type = "{ settings: object; model?: Model; target?: Policy; behavior?: Policy }"
    )]
    request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let model = model_in(request)?;
    let FigureRequest { settings, target, behavior } = read_without(request, &["model"])?;
    let subject = Subject { model: model.as_deref(), target, behavior };
    parse(&with_progress(progress, |progress| crate::figures::figure(name, settings, subject, progress))?)
}
