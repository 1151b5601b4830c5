//! The model and the target of Example 2.

use crate::error::{Error, Result};
use crate::figures::subject::{Problem, Subject};
use crate::presets::{Ring, Workshop};
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Example2Model {
    Workshop,
    OneHot,
    Ring,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example2Settings {
    /// A study brings its own model, and may name none.
    #[serde(default)]
    model: Option<Example2Model>,
    mixing: f64,
    keep: f64,
    pub epsilon: f64,
    beta: f64,
    accuracy: f64,
    pub horizon: u32,
    pub seed: u32,
}

impl Example2Settings {
    pub fn problem<'a>(&self, subject: &Subject<'a>) -> Result<Problem<'a>> {
        let Self { mixing, accuracy, .. } = *self;
        subject.or_else(|| {
            let model = match self
                .model
                .ok_or_else(|| Error::request("model is missing. Name one, or give your own."))?
            {
                Example2Model::Workshop => Workshop { mixing, accuracy }.model(),
                Example2Model::OneHot => Workshop::one_hot(),
                Example2Model::Ring => Ring { mixing: [mixing; 2], accuracy, ..Ring::A }.model(),
            };
            Ok((model?, Workshop::leaky(self.keep, self.beta)))
        })
    }
}
