//! What a figure is about: a preset that its settings name, or the user's own model and policies.

use crate::error::{Error, Result};
use crate::model::Model;
use crate::planning::default_target;
use crate::policy::Policy;
use crate::presets::preset_named;
use crate::runtime::Budget;
use std::borrow::Cow;

const OWN_MODEL_ALLOWANCE: f64 = 6.0;

/// What the user brought, if anything.
#[derive(Clone, Debug, Default)]
pub struct Subject<'a> {
    /// Takes the place of the figure's preset.
    pub model: Option<&'a Model>,
    /// Takes the place of the preset's target, or of a model's default one.
    pub target: Option<Policy>,
    /// Takes the place of uniform behaviour.
    pub behavior: Option<Policy>,
    /// Multiplies a figure's budgets. Tests lower it to see what a figure says when its work runs out.
    pub effort: Option<f64>,
}

/// A model with both of its policies.
pub struct Problem<'a> {
    pub model: Cow<'a, Model>,
    pub target: Policy,
    pub behavior: Policy,
}

impl<'a> Subject<'a> {
    pub(crate) fn own_model(&self) -> Result<&'a Model> {
        self.model.ok_or_else(|| Error::request("This view needs a model. Give one."))
    }

    /// `quick` keeps a slider smooth on a preset. A user's model is usually larger, and worth waiting for.
    pub(crate) fn budget(&self, quick: f64) -> Budget {
        self.allowance(if self.model.is_some() { OWN_MODEL_ALLOWANCE * quick } else { quick })
    }

    /// The same work for a preset and for a user's model.
    pub(crate) fn allowance(&self, work: f64) -> Budget {
        Budget::new(work * self.effort.unwrap_or(1.0))
    }

    /// For a figure that needs no policies.
    pub(crate) fn model_or_preset(&self, name: &str) -> Result<Cow<'a, Model>> {
        self.model.map_or_else(|| Ok(Cow::Owned(preset_named(name)?.model)), |model| Ok(Cow::Borrowed(model)))
    }

    /// The user's own model if there is one, and otherwise the preset of this name.
    pub(crate) fn or_preset(&self, name: &str) -> Result<Problem<'a>> {
        self.or_else(|| preset_named(name).map(|preset| (preset.model, preset.target)))
    }

    /// The user's own model if there is one, and otherwise this model and target.
    pub(crate) fn or_else(&self, built_in: impl FnOnce() -> Result<(Model, Policy)>) -> Result<Problem<'a>> {
        let (model, target) = match self.model {
            Some(model) => {
                (Cow::Borrowed(model), self.target.clone().unwrap_or_else(|| default_target(model)))
            }
            None => built_in()
                .map(|(model, target)| (Cow::Owned(model), self.target.clone().unwrap_or(target)))?,
        };
        Ok(Problem { model, target, behavior: self.behavior.clone().unwrap_or_default() })
    }
}
