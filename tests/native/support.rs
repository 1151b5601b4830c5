use beliefcover::{Abstraction, Policy, Preset, Probabilities, preset};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A request or a policy, written as a JavaScript caller would write it.
pub fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn named(name: &str) -> Preset {
    preset(&parse(json!({ "name": name }))).unwrap()
}

pub fn window(length: u32) -> Abstraction {
    Abstraction::Window { length }
}

/// The policy that takes the actions with these probabilities, whatever it has seen.
pub fn always(probabilities: &[f64]) -> Policy {
    Policy::Table { rules: Vec::new(), otherwise: Some(Probabilities::InOrder(probabilities.to_vec())) }
}

pub fn lifted(policy: Policy, abstraction: Abstraction) -> Policy {
    Policy::Lifted { policy: Box::new(policy), abstraction }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} within {tolerance}");
}

/// A folder of public files that the project does not hold. Mark a test that calls this `#[ignore]`: `npm test` includes
/// the ignored tests when BELIEFCOVER_DATA is set.
pub fn public_data(folder: &str) -> std::path::PathBuf {
    let root =
        std::env::var_os("BELIEFCOVER_DATA").expect("BELIEFCOVER_DATA names the folder of public files");
    std::path::Path::new(&root).join(folder)
}

/// One of the project's own small files.
pub fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
