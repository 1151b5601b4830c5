//! Plain data in and out, with errors that name the field at fault.

use crate::error::{Error, Result};
use crate::limits;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(explain)
}

fn explain(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    if let Some(refusal) = past_limit(&error.path().to_string(), &error.inner().to_string()) {
        return refusal;
    }
    // Callers in other languages don't know Rust's names for types.
    let message =
        [("u32", "a whole number from 0 to 4294967295"), ("f64", "a number"), ("a sequence", "an array")]
            .iter()
            .fold(error.inner().to_string(), |message, (rust, plain)| {
                message.replace(&format!("expected {rust}"), &format!("expected {plain}"))
            });
    match error.path().to_string().as_str() {
        "." => Error::request(message),
        path => Error::request(message).within(path),
    }
}

/// A count that is too large even to decode is refused by its own limit, not by that of its type.
fn past_limit(path: &str, message: &str) -> Option<Error> {
    let limit = match path.rsplit('.').next()? {
        "episodes" => limits::ROWS,
        "horizon" => limits::HORIZON,
        _ => return None,
    };
    let count: f64 = message.split('`').nth(1)?.parse().ok()?;
    limit.check(count as u64).err()
}

pub fn encode<T: serde::Serialize>(result: &T) -> Result<String> {
    serde_json::to_string(result).map_err(|error| Error::request(error.to_string()))
}
