use beliefcover::{Preset, preset};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A request or a policy, written as a JavaScript caller would write it.
pub fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn named(name: &str) -> Preset {
    preset(&parse(json!({ "name": name }))).unwrap()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} within {tolerance}");
}
