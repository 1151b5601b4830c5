//! The model, policies and theorem that the figures `guarantees`, `pipeline` and `phase-map` analyse.

use crate::error::{Result, in_range};
use crate::figures::Subject;
use crate::figures::family::{Family, own_discount};
use crate::figures::subject::Problem;
use crate::guarantees::{Analysis, Conventions, Norm, Setup, Theorem};
use crate::presets::Ring;
use crate::runtime::Progress;
use serde::Deserialize;
use std::borrow::Cow;

/// Enough for the finest grid of a built-in model, at the longest horizon of a slider.
const BUDGET: f64 = 4e7;

/// What decides the model, the policies and the logs.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesProblem {
    pub model: Family,
    pub theorem: Theorem,
    pub norm: Norm,
    pub horizon: u32,
    pub discount: f64,
    /// For a user's model, in place of `discount`. With 0 it is the model's own.
    pub own_discount: f64,
    pub mixing: f64,
    pub beta: f64,
    pub keep: f64,
    pub seed: u32,
}

impl GuaranteesProblem {
    /// Also returns a note, if the user's model has a discount that can't be used. FDVF is analysed without a discount,
    /// and its built-in target has a fading memory.
    pub fn build<'a>(&self, subject: &Subject<'a>) -> Result<(Problem<'a>, Option<String>)> {
        in_range("horizon", self.horizon.into(), 2.0, 200.0)?;
        let on_covers = self.theorem == Theorem::Seven;
        let mut problem = subject.or_else(|| {
            let model = match (self.model, on_covers) {
                (Family::Ring, false) => Ring { mixing: [self.mixing; 2], ..Ring::A }.model()?,
                (family, _) => family.model(self.mixing, family.usual()[1])?,
            };
            let target = match on_covers {
                true => self.model.softmax(self.beta),
                false => self.model.leaky(in_range("keep", self.keep, 1e-6, 1.0)?, self.beta),
            };
            Ok((model, target))
        })?;
        let (discount, note) = match subject.model {
            _ if !on_covers => (1.0, None),
            Some(model) => own_discount(model, self.own_discount)?,
            None => (in_range("discount", self.discount, 0.001, 0.99)?, None),
        };
        if problem.model.discount() != discount {
            problem.model = Cow::Owned(problem.model.into_owned().with_discount(discount));
        }
        Ok((problem, note))
    }

    /// `share` is the part of the usual budget to use.
    pub fn analyse(
        &self,
        subject: &Subject,
        conventions: Conventions,
        share: f64,
        progress: Progress,
    ) -> Result<Analysis> {
        let (Problem { model, target, behavior }, note) = self.build(subject)?;
        let setup = Setup {
            model: &model,
            target: &target,
            behavior: &behavior,
            theorem: self.theorem,
            horizon: self.horizon as usize,
            conventions,
            seed: self.seed,
            budget: subject.allowance(share * BUDGET),
        };
        let mut analysis = Analysis::new(&setup, progress)?.in_norm(self.norm);
        analysis.notes.extend(note);
        Ok(analysis)
    }
}
