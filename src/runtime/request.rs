//! Decodes requests from JSON values and encodes results. An error names the field at fault, in the caller's terms.

use crate::error::{Error, Result};
use crate::limits;
use crate::numeric::words::quoted;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A request from its JSON.
pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| explain(&error.path().to_string(), &error.inner().to_string()))
}

pub fn encode<T: serde::Serialize>(result: &T) -> Result<String> {
    serde_json::to_string(result).map_err(|error| Error::request(error.to_string()))
}

fn explain(path: &str, message: &str) -> Error {
    past_limit(path, message).unwrap_or_else(|| match path {
        "." => Error::request(reworded(message)),
        _ => Error::request(reworded(message)).within(path),
    })
}

/// A count too large for its integer type is past our own limit too, which is the more useful thing to say.
fn past_limit(path: &str, message: &str) -> Option<Error> {
    let limit = match path.rsplit('.').next()? {
        "episodes" => limits::ROWS,
        "horizon" => limits::HORIZON,
        _ => return None,
    };
    let count: f64 = message.split('`').nth(1)?.parse().ok()?;
    limit.check(count as u64).err()
}

/// Serde's messages speak of Rust's types, which mean nothing to a caller in another language.
fn reworded(message: &str) -> String {
    let (fault, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let between_ticks =
        || fault.split_once('`').and_then(|(_, rest)| rest.rsplit_once('`')).unwrap_or_default().0;
    let choices = || expected.trim_start_matches("one of ").replace(" or ", ", ").replace('`', "");
    if let Some(found) = fault.strip_prefix("invalid type: ").or(fault.strip_prefix("invalid value: ")) {
        format!("Expected {}, but found {}.", expected_kind(expected), found_value(found))
    } else if let Some(length) = fault.strip_prefix("invalid length ") {
        format!("Expected {}, but found an array of length {length}.", expected_kind(expected))
    } else if fault.starts_with("missing field ") {
        format!("This is missing the field {}. Add it.", quoted(between_ticks()))
    } else if fault.starts_with("unknown field ") && expected.is_empty() {
        format!("There is no field {} here. Remove it.", quoted(between_ticks()))
    } else if fault.starts_with("unknown field ") {
        format!("There is no field {}. Use one of: {}.", quoted(between_ticks()), choices())
    } else if fault.starts_with("unknown variant ") {
        format!("{} is not one of the choices. Use one of: {}.", quoted(between_ticks()), choices())
    } else if fault.starts_with("duplicate field ") {
        format!("The field {} is given twice, under two names. Remove one.", quoted(between_ticks()))
    } else if let Some(forms) = message.strip_prefix("expected ") {
        format!("Expected {forms}.")
    } else if message.starts_with("data did not match") {
        "This is not in any of the forms that are accepted here. See docs/api.md.".to_owned()
    } else {
        message.to_owned()
    }
}

fn expected_kind(expected: &str) -> String {
    let kind = match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "usize" => "a whole number from 0 to 4294967295",
        "u64" => "a whole number from 0 up",
        "i8" | "i16" | "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "a character" => "text",
        "a sequence" => "an array",
        "a map" => "an object",
        "unit" | "variant identifier" | "string or map" | "map with a single key" => "the name of a choice",
        "fewer elements in array" => "a shorter array",
        _ if expected.starts_with("enum ") || expected.starts_with("variant index") => "the name of a choice",
        _ if expected.contains("tagged enum") => "an object, such as { \"kind\": … } or { \"name\": … }",
        _ if expected.starts_with("struct ") || expected.contains(" in sequence") => "an object",
        _ => return expected.replace("a tuple of size", "an array of length"),
    };
    kind.to_owned()
}

fn found_value(found: &str) -> String {
    if let Some(text) = found.strip_prefix("string \"") {
        return format!("the text {}", quoted(text.strip_suffix('"').unwrap_or(text)));
    }
    match found {
        "map" | "newtype variant" | "struct variant" => "an object",
        "sequence" => "an array",
        "null" | "unit value" => "null",
        _ => found.split('`').nth(1).unwrap_or("something else"),
    }
    .to_owned()
}
