//! Tests that run both natively and in browsers: `wasm-pack test --headless --chrome --firefox --test wasm`.

#[path = "native/support.rs"]
#[allow(dead_code)]
mod support;

#[path = "native/reference.rs"]
mod reference;

#[cfg(target_arch = "wasm32")]
#[path = "wasm/exports.rs"]
mod exports;

use beliefcover::internal::{Subject, figure};
use beliefcover::{
    Abstraction, CoverageRequest, ErrorCode, Progress, ReachableRequest, SimulateRequest, SolveRequest,
    ValueRequest, cover, coverage, evaluate, reachable_beliefs, simulate, solve, value, write_log,
};
use serde_json::{Value, json};
use support::{named, parse};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// FNV-1a. JSON prints each double so that it reads back exactly, so equal text means equal bits.
fn digest(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Seeded results that between them use sampling, exp and ln, the SIMD kernel and linear algebra.
fn results() -> Vec<(&'static str, String)> {
    let (ring, quiet) = (named("C"), Progress::none());
    let (model, target) = (&ring.model, &ring.target);
    let request = SimulateRequest::new(ring.behavior.clone(), 200, 12).with_seed(7).with_double_sample(true);
    let log = simulate(model, &request, quiet).unwrap();
    let reached = reachable_beliefs(model, &ReachableRequest::new(target.clone(), 30), quiet).unwrap();
    let net = json!({ "kind": "cover", "epsilon": 0.3 });
    let estimators = json!([
        { "kind": "wpdis" },
        { "kind": "fqe", "abstraction": net },
        { "kind": "fdvf", "window": 2 },
        { "kind": "doubleSampling", "epsilon": 0.5 },
    ]);
    let evaluation = json!({ "target": target, "discount": 0.9, "estimators": estimators, "seed": 7 });
    let comparison = CoverageRequest::new(ring.behavior.clone(), target.clone(), 25, Abstraction::cover(0.3))
        .with_fdvf(true)
        .with_budget(2e6);
    let drawn = |name, settings: Value| figure(name, settings, Subject::default(), quiet).unwrap();
    vec![
        ("simulate", write_log(&log).unwrap().text),
        ("cover", json!(cover(&reached.beliefs, reached.dimension, 0.1, quiet).unwrap()).to_string()),
        (
            "value",
            json!(value(model, &ValueRequest::new(target.clone(), None).with_budget(1e5), quiet).unwrap())
                .to_string(),
        ),
        ("coverage", json!(coverage(model, &comparison, quiet).unwrap()).to_string()),
        ("evaluate", json!(evaluate(&log, Some(model), &parse(evaluation), quiet).unwrap()).to_string()),
        (
            "solve",
            json!(
                solve(&named("rockSample").model, &SolveRequest::default().with_budget(2e6), quiet).unwrap()
            )
            .to_string(),
        ),
        ("histories", drawn("histories", json!({ "model": "C", "horizon": 8, "epsilon": 0.2, "seed": 7 }))),
        (
            "weights",
            drawn(
                "weights",
                json!({ "model": "A", "horizon": 20, "lean": 0.8, "episodes": 50, "seed": 7, "pool": false, "epsilon": 0.4 }),
            ),
        ),
    ]
}

/// Both builds are held to one file. After a deliberate change, a native run with `UPDATE_DIGESTS=1` rewrites it.
#[test]
fn a_seed_gives_the_same_bits_natively_and_in_a_browser() {
    let found: String =
        results().iter().map(|(name, text)| format!("{:016x} {name}\n", digest(text))).collect();
    if std::env::var_os("UPDATE_DIGESTS").is_some() {
        return std::fs::write("tests/digests.txt", found).unwrap();
    }
    assert_eq!(found, include_str!("digests.txt"));
}

#[test]
fn a_size_that_overflows_32_bits_is_refused() {
    let ring = named("A");
    let request = SimulateRequest::new(ring.behavior, 65536, 65536);
    assert_eq!(simulate(&ring.model, &request, Progress::none()).unwrap_err().code, ErrorCode::Limit);
}
