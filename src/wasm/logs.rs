//! Calls that read and write logs, and reports on them.

use super::convert::{byte_array, field, read, read_without, set, with_progress, write};
use super::handles::{Log, log_of, model_in};
use crate::error::{Error, Result};
use js_sys::{Function, Object, Uint8Array};
use wasm_bindgen::prelude::*;

/// Reads CSV, TSV or JSON Lines with one row for each step. Columns that are not named are guessed.
#[wasm_bindgen(js_name = readLog)]
pub fn read_log(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array | ArrayBuffer")] source: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "LogOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Log> {
    let file = byte_array(source)?;
    read_stretches(file.length().into(), &|start, end| Some(file.subarray(start, end)), options, progress)
}

/// Makes a log from an object of arrays or typed arrays, or from an array of row objects. It takes `readLog`'s options.
#[wasm_bindgen(js_name = logFromColumns)]
pub fn log_from_columns(
    #[wasm_bindgen(unchecked_param_type = "Record<string, ArrayLike<unknown>> | readonly object[]")] columns: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "LogOptions")] options: &JsValue,
) -> Result<Log> {
    let options = read(options)?;
    crate::log::build(super::columns::table(columns)?, &options, crate::Progress::none()).map(Log::from)
}

/// Which columns of a Parquet file to decode. The package does not export it.
#[wasm_bindgen(js_name = columnsWorthReading, unchecked_return_type = "boolean[]")]
pub fn columns_worth_reading(
    #[wasm_bindgen(
        unchecked_param_type = "{ rows: number; columns: { name: string; bytes: number; fields: number }[] }"
    )]
    table: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "LogOptions")] options: &JsValue,
) -> Result<JsValue> {
    write(&crate::log::columns_worth_reading(read(table)?, &read(options)?)?)
}

/// How `logFromColumns` would take these columns. The package does not export it.
#[wasm_bindgen(js_name = previewColumns, unchecked_return_type = "LogPreview")]
pub fn preview_columns(
    #[wasm_bindgen(unchecked_param_type = "Record<string, ArrayLike<unknown>> | readonly object[]")] columns: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "LogOptions")] options: &JsValue,
) -> Result<JsValue> {
    write(&crate::formats::preview_table(&super::columns::table(columns)?, &read(options)?)?)
}

/// A log as CSV.
#[wasm_bindgen(js_name = writeLog, unchecked_return_type = "Written")]
pub fn write_log(#[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue) -> Result<JsValue> {
    let log = log_of(log)?;
    write(&crate::write_log(&log)?)
}

/// Divides a log's episodes at random, so that a policy can be learnt on some and judged on the others.
#[wasm_bindgen(js_name = splitLog, unchecked_return_type = "{ training: Log; heldOut: Log }")]
pub fn split_log(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "SplitRequest")] request: &JsValue,
) -> Result<JsValue> {
    let split = crate::split_log(&*log_of(log)?, &read(request)?)?;
    let parts = Object::new();
    for (name, part) in [("training", split.training), ("heldOut", split.held_out)] {
        set(&parts, name, &Log::from(part).into());
    }
    Ok(parts.into())
}

/// Writes up the result of `evaluate` or `compare`, as a page and as a few lines of text.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn report(
    #[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReportRequest")] request: &JsValue,
) -> Result<JsValue> {
    let log = log_of(log)?;
    let mut fields: serde_json::Value = read_without(request, &["request"])?;
    let asked = field(request, "request");
    if let Some(asked) = &asked {
        fields["request"] = read_without(asked, &["model"])?;
    }
    let model = asked.as_ref().map(model_in).transpose()?.flatten();
    write(&crate::report(&log, model.as_deref(), &crate::runtime::request::decode(fields)?)?)
}

/// Reads a file a range of bytes at a time. It stays in JavaScript's memory, so WebAssembly's holds only the log.
pub(super) fn read_stretches(
    size: u64,
    range: &dyn Fn(u32, u32) -> Option<Uint8Array>,
    options: &JsValue,
    progress: Option<Function>,
) -> Result<Log> {
    let fetch = |start: usize, out: &mut [u8]| {
        let found = range(start as u32, (start + out.len()) as u32);
        let found = found.filter(|found| found.length() as usize == out.len());
        found.map(|found| found.copy_to(out)).ok_or_else(|| {
            Error::request("The file could not be read, perhaps because it has changed. Choose it again.")
        })
    };
    let options = read(options)?;
    with_progress(progress, |progress| crate::formats::read_log_from(size, &fetch, &options, progress))
        .map(Log::from)
}
