//! JavaScript values in and out. Everything passes through JSON's data model, so that one decoder serves every request.

use crate::abstraction::Points;
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::runtime::Progress;
use crate::runtime::request::{decode, encode};
use js_sys::{Array, ArrayBuffer, Float64Array, Function, JSON, Object, Reflect, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::cell::Cell;
use std::ops::ControlFlow;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Hears the fraction of a long call that is done, from 0 to 1. If it throws, the call stops and throws the same. */
export type Progress = (fraction: number) => void;
/** What every function throws on bad input. */
export interface BeliefcoverError extends Error { code: ErrorCode; line?: number }
"#;

thread_local! {
    /// What a progress callback threw. It waits here while the core unwinds, since an `Error` can't hold it.
    static THROWN: Cell<Option<JsValue>> = const { Cell::new(None) };
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        if let Some(thrown) = THROWN.take().filter(|_| error.code == ErrorCode::Cancelled) {
            return thrown;
        }
        let thrown = js_sys::Error::new(&error.to_string());
        set(&thrown, "code", &write(&error.code).unwrap_or_default());
        if let Some(line) = error.line {
            set(&thrown, "line", &line.into());
        }
        thrown.into()
    }
}

pub fn set(object: &JsValue, field: &str, value: &JsValue) {
    _ = Reflect::set(object, &field.into(), value);
}

/// A field of an object, unless it is missing or null.
pub fn field(object: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(object, &name.into()).ok().filter(|value| !value.is_null_or_undefined())
}

fn size(object: &JsValue, name: &str) -> f64 {
    field(object, name).and_then(|size| size.as_f64()).unwrap_or(0.0)
}

/// Decodes a request. One that is left out counts as `{}`.
pub fn read<T: DeserializeOwned>(request: &JsValue) -> Result<T> {
    read_without(request, &[])
}

/// Decodes a request but for the named fields, which hold handles or bulk data that the caller takes itself.
pub fn read_without<T: DeserializeOwned>(request: &JsValue, skipped: &[&str]) -> Result<T> {
    if request.is_undefined() {
        return decode(Value::Object(Map::new()));
    }
    if !request.is_object() || Array::is_array(request) {
        return Err(Error::request("The request is not an object. Give one with named fields."));
    }
    decode(plain(request, skipped, "request", 0)?)
}

fn plain(value: &JsValue, skipped: &[&str], name: &str, depth: u64) -> Result<Value> {
    if let Some(number) = value.as_f64() {
        return plain_number(number, name);
    }
    if let Some(text) = value.as_string() {
        return Ok(Value::String(text));
    }
    if value.is_null_or_undefined() || value.as_bool().is_some() {
        return Ok(value.as_bool().map_or(Value::Null, Value::Bool));
    }
    limits::NESTING.check(depth)?;
    if !value.is_object() {
        return Err(Error::request(format!(
            "{name} is not plain data. Give numbers, text, arrays and objects."
        )));
    }
    if ArrayBuffer::is_view(value) || Array::is_array(value) {
        let items: &Array = value.unchecked_ref();
        let length = size(value, "length");
        limits::ENTRIES.check(length as u64)?;
        return (0..length as u32).map(|index| plain(&items.get(index), &[], name, depth + 1)).collect();
    }
    let mut fields = Map::new();
    for key in Object::keys(value.unchecked_ref::<Object>()).iter() {
        let name = key.as_string().unwrap_or_default();
        let item = Reflect::get(value, &key).unwrap_or_default();
        if !item.is_undefined() && !skipped.contains(&name.as_str()) {
            let item = plain(&item, &[], &name, depth + 1)?;
            fields.insert(name, item);
        }
    }
    Ok(Value::Object(fields))
}

fn plain_number(number: f64, name: &str) -> Result<Value> {
    if !number.is_finite() {
        return Err(Error::request(format!(
            "{name} holds a value that is not a finite number. Give one that is."
        )));
    }
    // Whole numbers must decode as counts too.
    Ok(if number.abs() < 9e15 && (number as i64) as f64 == number {
        (number as i64).into()
    } else {
        number.into()
    })
}

pub fn write<T: Serialize>(result: &T) -> Result<JsValue> {
    parse(&encode(result)?)
}

pub fn parse(json: &str) -> Result<JsValue> {
    JSON::parse(json).map_err(|_| Error::request("The result is too large for this browser. Ask for less."))
}

#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Uint8Array;
}

/// A file's content, from a string, a `Uint8Array` or an `ArrayBuffer`. It is not yet copied in.
pub fn byte_array(source: &JsValue) -> Result<Uint8Array> {
    let array = if source.is_string() {
        TextEncoder::new().encode(source)
    } else if source.is_instance_of::<ArrayBuffer>() {
        Uint8Array::new(source)
    } else {
        source.clone().dyn_into().map_err(|_| {
            Error::request(
                "The source is neither text nor bytes. Give the file's content as a string or a Uint8Array.",
            )
        })?
    };
    limits::FILE_BYTES.check(size(&array, "length") as u64)?;
    Ok(array)
}

/// The same, copied in.
pub fn bytes(source: &JsValue) -> Result<Vec<u8>> {
    Ok(byte_array(source)?.to_vec())
}

/// The `beliefs` of a request, from a `Float64Array` or any other array. They cross in pieces that stay in the cache.
pub fn points(request: &JsValue, dimension: usize) -> Result<Points> {
    let list = field(request, "beliefs").filter(|list| ArrayBuffer::is_view(list) || Array::is_array(list));
    let list =
        list.ok_or_else(|| Error::request("beliefs is not an array. Give a row-major Float64Array."))?;
    let length = limits::COVER_CELLS.check(size(&list, "length") as u64)?;
    let mut points = Points::new(length, dimension)?;
    let list = list.dyn_into::<Float64Array>().unwrap_or_else(|list| Float64Array::new(&list));
    let mut piece = vec![0.0; 8192usize.next_multiple_of(dimension)];
    for start in (0..length).step_by(piece.len()) {
        piece.truncate(length - start);
        list.subarray(start as u32, (start + piece.len()) as u32).copy_to(&mut piece);
        points.extend(&piece)?;
    }
    Ok(points)
}

/// Runs `work` with a JavaScript callback, which is called at each further percent, and cancels the work by throwing.
pub fn with_progress<T>(listener: Option<Function>, work: impl FnOnce(Progress) -> T) -> T {
    let Some(listener) = listener else { return work(Progress::none()) };
    let reported = Cell::new(-1.0);
    let report = |fraction: f64| {
        if fraction >= reported.get() + 0.01 || (fraction == 1.0 && reported.get() < 1.0) {
            reported.set(fraction);
            if let Err(thrown) = listener.call1(&JsValue::UNDEFINED, &fraction.into()) {
                THROWN.set(Some(thrown));
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    };
    work(Progress::cancellable(&report))
}
