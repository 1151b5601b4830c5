//! Models and logs, which are parsed once and stay in wasm memory.

use super::convert::field;
use crate::error::{Error, Result};
use js_sys::Function;
use std::rc::Rc;
use wasm_bindgen::convert::TryFromJsValue;
use wasm_bindgen::prelude::*;

/// The value behind a handle. A wrong or freed handle is refused like any other bad input.
fn share<T: TryFromJsValue>(handle: &JsValue, remedy: &str) -> Result<T> {
    // Converting a handle consumes it, so a clone is converted and the caller's stays valid.
    let clone = field(handle, "clone").and_then(|clone| clone.dyn_into::<Function>().ok());
    let copy = clone.and_then(|clone| clone.call0(handle).ok());
    copy.and_then(|copy| T::try_from_js_value(copy).ok()).ok_or_else(|| Error::request(remedy))
}

pub fn model_of(handle: &JsValue) -> Result<Rc<crate::Model>> {
    share::<Model>(handle, "model is not a Model, or was freed. Give what readModel or preset returned.")
        .map(|model| model.0)
}

pub fn log_of(handle: &JsValue) -> Result<Rc<crate::Log>> {
    share::<Log>(handle, "log is not a Log, or was freed. Give what readLog or simulate returned.")
        .map(|log| log.0)
}

/// The `model` field of a request, if it has one.
pub fn model_in(request: &JsValue) -> Result<Option<Rc<crate::Model>>> {
    field(request, "model").as_ref().map(model_of).transpose()
}

/// A finite POMDP. `free()` or the garbage collector releases it.
#[wasm_bindgen]
pub struct Model(Rc<crate::Model>);

impl From<crate::Model> for Model {
    fn from(model: crate::Model) -> Self {
        Self(Rc::new(model))
    }
}

#[wasm_bindgen]
impl Model {
    /// The names of the states.
    #[wasm_bindgen(getter)]
    pub fn states(&self) -> Vec<String> {
        self.0.states().to_vec()
    }

    /// The names of the actions.
    #[wasm_bindgen(getter)]
    pub fn actions(&self) -> Vec<String> {
        self.0.actions().to_vec()
    }

    /// The names of the observations.
    #[wasm_bindgen(getter)]
    pub fn observations(&self) -> Vec<String> {
        self.0.observations().to_vec()
    }

    /// The discount γ.
    #[wasm_bindgen(getter)]
    pub fn discount(&self) -> f64 {
        self.0.discount()
    }

    /// The distribution of the first state.
    #[wasm_bindgen(getter, unchecked_return_type = "number[]")]
    pub fn initial(&self) -> JsValue {
        js_sys::Array::from(&js_sys::Float64Array::from(self.0.initial().as_slice())).into()
    }

    /// Departures from the file's format that were accepted, or notes on how the model was fitted.
    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// Another handle to the same model, which is freed separately.
    #[wasm_bindgen(js_name = clone, skip_typescript)]
    pub fn second_handle(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Logged episodes. `free()` or the garbage collector releases them.
#[wasm_bindgen]
pub struct Log(Rc<crate::Log>);

impl From<crate::Log> for Log {
    fn from(log: crate::Log) -> Self {
        Self(Rc::new(log))
    }
}

#[wasm_bindgen]
impl Log {
    /// The number of episodes.
    #[wasm_bindgen(getter)]
    pub fn episodes(&self) -> usize {
        self.0.episodes()
    }

    /// The number of steps in all episodes.
    #[wasm_bindgen(getter)]
    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The length of the longest episode.
    #[wasm_bindgen(getter)]
    pub fn horizon(&self) -> usize {
        self.0.horizon()
    }

    /// The names of the actions.
    #[wasm_bindgen(getter)]
    pub fn actions(&self) -> Vec<String> {
        self.0.actions().to_vec()
    }

    /// The names of the observations.
    #[wasm_bindgen(getter)]
    pub fn observations(&self) -> Vec<String> {
        self.0.observations().to_vec()
    }

    /// The names of the columns that a column policy can name.
    #[wasm_bindgen(getter)]
    pub fn columns(&self) -> Vec<String> {
        self.0.columns()
    }

    /// The names of the covariates.
    #[wasm_bindgen(getter)]
    pub fn covariates(&self) -> Vec<String> {
        self.0.covariate_names()
    }

    /// The columns that a rule can test, each with its categories or its range.
    #[cfg(not(feature = "internal-figures-only"))]
    #[wasm_bindgen(getter, js_name = ruleColumns, unchecked_return_type = "RuleColumn[]")]
    pub fn rule_columns(&self) -> Result<JsValue> {
        super::convert::write(&self.0.rule_columns())
    }

    /// The column that was taken for each role, guessed or given, or null. It can be passed back as `columns`.
    #[wasm_bindgen(getter, unchecked_return_type = "LogColumns")]
    pub fn roles(&self) -> Result<JsValue> {
        super::convert::write(self.0.roles())
    }

    /// What was taken to be the study, in a sentence.
    #[cfg(not(feature = "internal-figures-only"))]
    #[wasm_bindgen(getter)]
    pub fn study(&self) -> String {
        self.0.study()
    }

    /// What was assumed or ignored while reading the log.
    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// Another handle to the same log, which is freed separately.
    #[wasm_bindgen(js_name = clone, skip_typescript)]
    pub fn second_handle(&self) -> Self {
        Self(self.0.clone())
    }
}
