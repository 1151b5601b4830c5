//! Calls that read and write logs.

use super::convert::{bytes, read, with_progress, write};
use super::handles::{Log, log_of};
use crate::error::Result;
use js_sys::Function;
use wasm_bindgen::prelude::*;

/// Reads CSV, TSV or JSON Lines with one row for each step. Columns that are not named are guessed.
#[wasm_bindgen(js_name = readLog)]
pub fn read_log(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array | ArrayBuffer")] source: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "LogOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Progress")] progress: Option<Function>,
) -> Result<Log> {
    let (source, options) = (bytes(source)?, read(options)?);
    with_progress(progress, |progress| crate::read_log(&source, &options, progress)).map(Log::from)
}

/// A log as CSV.
#[wasm_bindgen(js_name = writeLog, unchecked_return_type = "Written")]
pub fn write_log(#[wasm_bindgen(unchecked_param_type = "Log")] log: &JsValue) -> Result<JsValue> {
    let log = log_of(log)?;
    write(&crate::write_log(&log))
}

/// How a file would be read, from its first megabyte.
#[wasm_bindgen(js_name = previewLog, unchecked_return_type = "LogPreview")]
pub fn preview_log(
    head: &[u8],
    #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
) -> Result<JsValue> {
    write(&crate::formats::preview_log(head, &read(options)?)?)
}

/// Reads a log from chunks, without holding the file.
#[wasm_bindgen]
pub struct LogReader(crate::formats::LogReader);

#[wasm_bindgen]
impl LogReader {
    /// `size` is the file's length in bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "LogOptions")] options: &JsValue,
        size: f64,
    ) -> Result<Self> {
        crate::formats::LogReader::new(read(options)?, size as u64).map(Self)
    }

    /// Takes the next bytes of the file.
    pub fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.0.push(chunk)
    }

    /// The log. The reader is then freed.
    pub fn finish(self) -> Result<Log> {
        self.0.finish().map(Log::from)
    }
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
