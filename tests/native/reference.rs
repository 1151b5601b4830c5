//! Answers from an independent implementation that enumerates every history.

use crate::support::{assert_close, parse};
use beliefcover::{Basis, Progress, Quantity, coverage, read_model, value};
use serde_json::{Value, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn check(cases: &str) -> usize {
    let cases: Vec<Value> = serde_json::from_str(cases).unwrap();
    for case in &cases {
        println!("{}", case["name"]);
        let model = read_model(case["model"].to_string().as_bytes()).unwrap();
        if case["call"] == "value" {
            let found = value(&model, &parse(case["request"].clone()), Progress::none()).unwrap();
            assert_eq!(found.basis, Basis::Exact);
            assert_close(found.to_f64(), case["value"].as_f64().unwrap(), 1e-8);
            continue;
        }
        let found = json!(coverage(&model, &parse(case["request"].clone()), Progress::none()).unwrap());
        for (side, rows) in case["log10"].as_object().unwrap() {
            for (row, expected) in rows.as_object().unwrap() {
                let figure: Quantity = parse(found[side][row].clone());
                assert_eq!(
                    figure.basis,
                    if expected == "infinite" { Basis::Infinite } else { Basis::Exact },
                    "{side} {row}"
                );
                assert_close(figure.log10.unwrap_or(0.0), expected.as_f64().unwrap_or(0.0), 1e-8);
            }
        }
    }
    cases.len()
}

#[test]
fn presets_match_brute_force() {
    assert_eq!(check(include_str!("../reference/presets.json")), 8);
}

#[test]
fn sparse_asymmetric_models_match_brute_force() {
    assert_eq!(check(include_str!("../reference/sparse-models.json")), 48);
}
