//! The workbench's own entry points, which the package does not export.

use super::convert::{read, set, with_progress, write};
use super::figures::figure_data;
use super::handles::{Log, Model, log_of};
use super::logs::read_stretches;
use crate::error::Result;
use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

/// The data of one of the model workbench's views.
#[wasm_bindgen(js_name = modelView, unchecked_return_type = "unknown")]
pub fn model_view(
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "{ settings: object; model: Model; target?: Policy }")]
    request: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<JsValue> {
    figure_data(crate::figures::model_view, name, request, progress)
}

/// Detects a file's format, and decodes its text.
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

/// Where to draw the beliefs of a log's hidden states.
#[wasm_bindgen(js_name = placeBeliefs, unchecked_return_type = "PlacedBeliefs")]
pub fn place_beliefs(
    #[wasm_bindgen(unchecked_param_type = "{ states: string[]; beliefs: number[][] }")] request: &JsValue,
) -> Result<JsValue> {
    write(&crate::internal::place_beliefs(&read(request)?))
}

/// The sample trial's log.
#[wasm_bindgen(js_name = trialCsv)]
pub fn trial_csv() -> String {
    crate::internal::trial_csv()
}

/// The sample trial's rules, with their true values.
#[wasm_bindgen(js_name = trialTargets, unchecked_return_type = "TrialTarget[]")]
pub fn trial_targets(discount: f64, horizon: u32) -> Result<JsValue> {
    write(&crate::internal::trial_targets(discount, horizon))
}

/// How a log would be read, judged from the beginning of its file.
#[wasm_bindgen(js_name = previewLog, unchecked_return_type = "LogPreview")]
pub fn preview_log(
    head: &[u8],
    #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
) -> Result<JsValue> {
    write(&crate::formats::preview_log(head, &read(options)?)?)
}

/// Reads a log from a Blob a chunk at a time, so that the file is never in memory as a whole. Only a worker can do this.
#[wasm_bindgen(js_name = readLogBlob)]
pub fn read_log_blob(
    blob: &Blob,
    #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Log> {
    let chunk = |start: u32, end: u32| {
        let part = blob.slice_with_f64_and_f64(start.into(), end.into()).ok()?;
        Some(Uint8Array::new(FileReaderSync::new().ok()?.read_as_array_buffer(&part).ok()?.as_ref()))
    };
    read_stretches(blob.size() as u64, &chunk, options, progress)
}

/// A table policy for the page to start from: a column's probabilities, or without a column the logged frequencies.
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

/// The estimators that the log workbench runs for a request: at once, and in its two sweeps.
#[wasm_bindgen(js_name = planEvaluation, unchecked_return_type = "EvaluationPlan")]
pub fn plan_evaluation(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "EvaluateRequest")] request: &JsValue,
) -> Result<JsValue> {
    write(&crate::internal::plan_evaluation(&*log_of(log)?, &read(request)?))
}
