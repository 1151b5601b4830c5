//! What the core needs from its JavaScript host: a clock, and a way to explain a trap.

use super::convert::field;
use crate::error::Result;
use crate::model::Model;
use crate::planning::{Solution, SolveRequest, solve_with_clock};
use crate::runtime::Progress;
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use web_sys::Performance;

// The generated declarations mention these browser types. Declaring them here lets a Node project check its types
// without the DOM's library.
#[wasm_bindgen(typescript_custom_section)]
const BROWSER_TYPES: &str = r#"
type Blob = object;
type BufferSource = object;
type RequestInfo = string | object;
type Response = object;
type URL = object;
declare namespace WebAssembly {
  type Memory = typeof globalThis extends { WebAssembly: { Memory: { prototype: infer Real } } } ? Real : object;
  type Module = object;
  type Table = object;
}
"#;

/// Plans for the infinite discounted sum, until the bounds meet or the work, time or memory allowed runs out.
pub fn solve(model: &Model, request: &SolveRequest, progress: Progress) -> Result<Solution> {
    // Windows, workers and Node each have their own kind of global object, but all have `performance`.
    let clock: Performance = field(&js_sys::global(), "performance").unwrap_or_default().unchecked_into();
    let start = clock.now();
    solve_with_clock(model, request, &|| (clock.now() - start) / 1000.0, progress)
}

thread_local! {
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps the message of any later panic for `takePanic`.
#[wasm_bindgen(js_name = recordPanics)]
pub fn record_panics() {
    std::panic::set_hook(Box::new(|panic| PANIC.set(Some(panic.to_string()))));
}

/// The message of the panic that caused the last trap. A failed allocation traps too, but leaves no message.
#[wasm_bindgen(js_name = takePanic)]
pub fn take_panic() -> Option<String> {
    PANIC.take()
}
