//! The entry points that an embedded figure needs, which are all that the smaller core for figures exports.

use super::convert::{parse, read_without, with_progress};
use super::handles::model_in;
use crate::error::{Error, ErrorCode, Result};
use crate::figures::Subject;
use crate::policy::Policy;
use crate::runtime::Progress;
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
    figure_data(crate::figures::figure, name, request, progress)
}

/// A random seed for the "New seed" button. It is below a million, so that it is easy to read and to type.
#[wasm_bindgen(js_name = freshSeed)]
pub fn fresh_seed() -> Result<u32> {
    let refusal =
        |_| Error::new(ErrorCode::Unsupported, "This browser gives no random numbers. Type a seed.");
    Ok(getrandom::u32().map_err(refusal)? % 1_000_000)
}

pub(super) fn figure_data(
    compute: impl FnOnce(&str, serde_json::Value, Subject, Progress) -> Result<String>,
    name: &str,
    request: &JsValue,
    progress: Option<Function>,
) -> Result<JsValue> {
    let model = model_in(request)?;
    let FigureRequest { settings, target, behavior } = read_without(request, &["model"])?;
    let subject = Subject { model: model.as_deref(), target, behavior, effort: None };
    parse(&with_progress(progress, |progress| compute(name, settings, subject, progress))?)
}
