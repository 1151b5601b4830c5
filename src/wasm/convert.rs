//! JavaScript values in and out. Everything passes through JSON's data model, so that one decoder serves every request.

use crate::abstraction::Points;
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::runtime::request::{decode, encode};
use crate::runtime::{Progress, reserved};
use js_sys::{Array, ArrayBuffer, Float64Array, Function, JSON, Object, Reflect, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use std::cell::Cell;
use std::ops::ControlFlow;
use wasm_bindgen::prelude::*;
use web_sys::TextEncoder;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Is called with the fraction of a long call that is done, from 0 to 1. If it throws, the call stops and rethrows. */
export type Progress = (fraction: number) => void;
/** What every function throws on bad input. */
export interface BeliefcoverError extends Error { code: ErrorCode; line?: number; question?: Question }
"#;

thread_local! {
    /// What a progress callback threw. It is kept here until the core has returned, since an `Error` can't hold it.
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
        if let Some(question) = &error.question {
            set(&thrown, "question", &write(question).unwrap_or_default());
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

/// The length of an array, or of a typed array of any kind.
fn length(array: &JsValue) -> u64 {
    field(array, "length").and_then(|length| length.as_f64()).unwrap_or(0.0) as u64
}

fn is_list(value: &JsValue) -> bool {
    Array::is_array(value) || ArrayBuffer::is_view(value)
}

/// Decodes a request. One that is left out counts as `{}`.
pub fn read<T: DeserializeOwned>(request: &JsValue) -> Result<T> {
    read_without(request, &[])
}

/// Decodes a request, except for the named fields, which hold handles or bulk data that the caller reads itself.
pub fn read_without<T: DeserializeOwned>(request: &JsValue, skipped: &[&str]) -> Result<T> {
    if request.is_undefined() {
        return decode(json!({}));
    }
    if !request.is_object() || is_list(request) {
        return Err(Error::request("The request is not an object. Give one with named fields."));
    }
    // Decoding straight to `T` would look up only the fields that `T` has, and so miss a misspelt one.
    decode(to_json(request, skipped, "request", 0)?)
}

/// `JSON.stringify` and serde-wasm-bindgen would read NaN as null, and neither reads a typed array as a list.
fn to_json(value: &JsValue, skipped: &[&str], name: &str, depth: u64) -> Result<Value> {
    if let Some(number) = value.as_f64() {
        return json_number(number, name);
    }
    if value.is_null_or_undefined() {
        return Ok(Value::Null);
    }
    if !value.is_object() {
        let whole = || i64::try_from(value.clone()).ok().map(Value::from);
        let plain = value.as_string().map(Value::from).or(value.as_bool().map(Value::from)).or_else(whole);
        return plain.ok_or_else(|| not_plain(name));
    }
    limits::NESTING.check(depth)?;
    if is_list(value) {
        limits::ENTRIES.check(length(value))?;
        if ArrayBuffer::is_view(value) && field(value, "0").is_some_and(|first| first.as_f64().is_some()) {
            return Float64Array::new(value)
                .to_vec()
                .into_iter()
                .map(|item| json_number(item, name))
                .collect();
        }
        return Array::from(value).iter().map(|item| to_json(&item, &[], name, depth + 1)).collect();
    }
    // What `cover` returns has row numbers for its centres, and their beliefs beside them.
    if let Some(centers) = field(value, "centerBeliefs").filter(|_| name == "abstraction") {
        return Ok(json!({ "kind": "cover", "centers": to_json(&centers, &[], name, depth + 1)? }));
    }
    let mut fields = Map::new();
    for key in Object::keys(value.unchecked_ref::<Object>()) {
        let (name, item) =
            (key.as_string().unwrap_or_default(), Reflect::get(value, &key).unwrap_or_default());
        if !item.is_undefined() && !skipped.contains(&name.as_str()) {
            let item = to_json(&item, &[], &name, depth + 1)?;
            fields.insert(name, item);
        }
    }
    Ok(fields.into())
}

/// A whole number becomes an integer, so that it may stand for a count.
fn json_number(number: f64, name: &str) -> Result<Value> {
    if !number.is_finite() {
        return Err(Error::request(format!("{name} holds {number}. Give a finite number.")));
    }
    let is_whole = number.fract() == 0.0 && number.abs() <= js_sys::Number::MAX_SAFE_INTEGER;
    Ok(if is_whole { (number as i64).into() } else { number.into() })
}

fn not_plain(name: &str) -> Error {
    Error::request(format!("{name} is not plain data. Give numbers, text, arrays and objects."))
}

/// A result as JavaScript values. The engine's own JSON parser builds them faster than one call for each field would.
pub fn write<T: Serialize>(result: &T) -> Result<JsValue> {
    parse(&encode(result)?)
}

pub fn parse(json: &str) -> Result<JsValue> {
    JSON::parse(json).map_err(|_| Error::request("The result is too large for this browser. Ask for less."))
}

/// A file's content, from a string, a `Uint8Array` or an `ArrayBuffer`. It stays in JavaScript's memory.
pub fn byte_array(source: &JsValue) -> Result<Uint8Array> {
    let array = if source.is_string() {
        utf8(source)
    } else if source.is_instance_of::<ArrayBuffer>() {
        Some(Uint8Array::new(source))
    } else {
        source.dyn_ref().cloned()
    };
    let array = array.ok_or_else(|| {
        Error::request(
            "The source is neither text nor bytes. Give the file's content as a string or a Uint8Array.",
        )
    })?;
    limits::FILE_BYTES.check(length(&array))?;
    Ok(array)
}

/// `TextEncoder::encode_with_input` takes a Rust string, so it would copy a whole log into WebAssembly's memory.
fn utf8(text: &JsValue) -> Option<Uint8Array> {
    let encoder = TextEncoder::new().ok()?;
    Some(field(&encoder, "encode")?.unchecked_into::<Function>().call1(&encoder, text).ok()?.unchecked_into())
}

/// A file's content, copied into WebAssembly's memory.
pub fn bytes(source: &JsValue) -> Result<Vec<u8>> {
    let array = byte_array(source)?;
    let mut bytes = reserved(array.length() as usize)?;
    bytes.resize(array.length() as usize, 0);
    array.copy_to(&mut bytes);
    Ok(bytes)
}

/// The `beliefs` of a request, from a `Float64Array` or any other array.
pub fn belief_array(request: &JsValue) -> Result<Float64Array> {
    let list = field(request, "beliefs").filter(is_list);
    let list =
        list.ok_or_else(|| Error::request("beliefs is not an array. Give a row-major Float64Array."))?;
    limits::COVER_CELLS.check(length(&list))?;
    if field(&list, "0").is_some_and(|first| is_list(&first)) {
        return Err(Error::request(
            "beliefs holds arrays. Give their numbers end to end, as beliefs.flat() does.",
        ));
    }
    Ok(list.dyn_into().unwrap_or_else(|list| Float64Array::new(&list)))
}

/// Beliefs to cover. They are copied in chunks that fit the cache.
pub fn points(list: &Float64Array, dimension: usize) -> Result<Points> {
    let length = list.length() as usize;
    let mut points = Points::new(length, dimension)?;
    let mut chunk = vec![0.0; 8192usize.next_multiple_of(dimension)];
    for start in (0..length).step_by(chunk.len()) {
        chunk.truncate(length - start);
        list.subarray(start as u32, (start + chunk.len()) as u32).copy_to(&mut chunk);
        points.extend(&chunk)?;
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
