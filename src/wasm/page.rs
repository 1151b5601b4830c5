//! The page's own entry points, which the package does not export.

use super::convert::{parse, read, read_without, set, with_progress, write};
use super::handles::{Log, Model, log_of, model_in};
use super::logs::read_stretches;
use crate::error::Result;
use crate::figures::Subject;
use crate::policy::Policy;
use crate::runtime::Progress;
use js_sys::{Function, Uint8Array};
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
    draw(crate::figures::figure, name, request, progress)
}

/// The data of one of the model workbench's views.
#[wasm_bindgen(js_name = modelView, unchecked_return_type = "unknown")]
pub fn model_view(
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "{ settings: object; model: Model; target?: Policy }")]
    request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    draw(crate::figures::model_view, name, request, progress)
}

/// Tells a file's format, and decodes it.
#[wasm_bindgen(js_name = inspectFile, unchecked_return_type = "FileInspection")]
pub fn inspect_file(bytes: &[u8]) -> Result<JsValue> {
    write(&crate::formats::inspect_file(bytes)?)
}

/// Fits a POMDP to a log, and gives the evidence for its number of states.
#[wasm_bindgen(js_name = fitAndReport, unchecked_return_type = "FitReport & { model: Model }")]
pub fn fit_and_report(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "FitRequest")] request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    let (log, request) = (log_of(log)?, read(request)?);
    let (model, report) =
        with_progress(progress, |progress| crate::learning::fit_and_report(&log, &request, progress))?;
    write(&report).inspect(|report| set(report, "model", &Model::from(model).into()))
}

/// How a file would be read, from its head.
#[wasm_bindgen(js_name = previewLog, unchecked_return_type = "LogPreview")]
pub fn preview_log(
    head: &[u8],
    #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
) -> Result<JsValue> {
    write(&crate::formats::preview_log(head, &read(options)?)?)
}

/// Reads a log of `size` bytes that the page fetches a stretch at a time.
#[wasm_bindgen(js_name = readLogFrom)]
pub fn read_log_from(
    size: f64,
    #[wasm_bindgen(unchecked_param_type = "(start: number, end: number) => Uint8Array")] fetch: &Function,
    #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Log> {
    let stretch = |start: u32, end: u32| {
        fetch.call2(&JsValue::UNDEFINED, &start.into(), &end.into()).ok()?.dyn_into::<Uint8Array>().ok()
    };
    read_stretches(size as u64, &stretch, options, progress)
}

/// A table for the page to start from: the one that a column spells out, or with no column the logged frequencies.
#[wasm_bindgen(js_name = tabulateLog, unchecked_return_type = "(Policy & { kind: \"table\" }) | null")]
pub fn tabulate_log(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    column: Option<String>,
) -> Result<JsValue> {
    let log = log_of(log)?;
    write(&column.map_or_else(
        || crate::internal::logged_table(&log),
        |name| crate::internal::column_table(&log, &name),
    ))
}

/// A function pointer here would keep the workbench's code in the part of the core that embedded figures download.
fn draw(
    compute: impl FnOnce(&str, serde_json::Value, Subject, Progress) -> Result<String>,
    name: &str,
    request: &JsValue,
    progress: Option<Function>,
) -> Result<JsValue> {
    let model = model_in(request)?;
    let FigureRequest { settings, target, behavior } = read_without(request, &["model"])?;
    let subject = Subject { model: model.as_deref(), target, behavior };
    parse(&with_progress(progress, |progress| compute(name, settings, subject, progress))?)
}
