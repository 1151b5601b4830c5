//! Checks a setup, and hands it to the analysis on covers or on windows.

use super::analysis::Analysis;
use super::setup::{Setup, Theorem};
use super::{on_covers, on_windows};
use crate::coverage::Comparison;
use crate::error::{Error, ErrorCode, Result, in_range};
use crate::runtime::Progress;
use crate::simulation::compile_on;

const LONGEST_HORIZON: f64 = 1_000.0;

impl Analysis {
    pub fn new(setup: &Setup, progress: Progress) -> Result<Self> {
        let Setup { model, horizon, seed, budget, .. } = *setup;
        in_range("horizon", horizon as f64, 1.0, LONGEST_HORIZON)?;
        setup.conventions.check()?;
        let (low, high) = model.reward_range();
        if low == high {
            let message =
                "Every reward is the same, so there is no error to bound. Give a model whose rewards differ.";
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        let target = compile_on(model, setup.target, horizon).map_err(|error| error.within("target"))?;
        let behavior =
            compile_on(model, setup.behavior, horizon).map_err(|error| error.within("behavior"))?;
        let comparison = Comparison { model, target: &*target, behavior: &*behavior, seed, budget };
        match setup.theorem {
            Theorem::Seven => on_covers::analyse(setup, comparison, progress),
            Theorem::Nine | Theorem::Ten => on_windows::analyse(setup, comparison, progress),
        }
    }
}
