//! Whether a log can answer, how far each estimate can be trusted, and what would help.
//!
//! The thresholds are tried against true values by the calibration study, which `docs/logs.md` reports.

mod advice;
mod assumptions;
mod checks;
mod diagnostics;
mod headline;
mod overlap;
mod reliability;
mod residuals;
mod tail;
mod unlogged;

pub use advice::{Advice, Remedy, advise};
pub use assumptions::assumptions;
pub use diagnostics::{Diagnostics, HeaviestEpisode, StepWeights};
pub use headline::headline;
pub use overlap::Overlap;
pub use reliability::Runner;
pub use unlogged::{Unlogged, UnloggedPlace};

use serde::Serialize;

/// How far an answer can be trusted. Worse levels compare as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Level {
    /// The estimate and its interval can be used.
    Supported,
    /// The estimate is a guide: it rests on little data, or on an assumption that the log can't confirm.
    Weak,
    /// The number says nothing reliable about the target.
    Unsupported,
}

/// A level, with its reasons in plain words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Verdict {
    /// The worst level that any test gave.
    pub level: Level,
    /// The tests that failed, worst first; or if none did, those that passed.
    pub reasons: Vec<String>,
}

/// One test of a log or of an estimate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Check {
    /// What was tested, in a few words.
    pub name: &'static str,
    /// The best verdict that the finding allows.
    pub level: Level,
    /// The finding.
    pub text: String,
    /// Whether the finding rules out an interval.
    #[serde(skip)]
    withholds: bool,
}

impl Check {
    fn new(name: &'static str, level: Level, text: String) -> Self {
        Self { name, level, text, withholds: level == Level::Unsupported }
    }

    fn withholding(self, withholds: bool) -> Self {
        Self { withholds: self.withholds || withholds, ..self }
    }
}

impl Level {
    fn of(weak: bool, unsupported: bool) -> Self {
        match (weak, unsupported) {
            (_, true) => Self::Unsupported,
            (true, _) => Self::Weak,
            _ => Self::Supported,
        }
    }

    fn worst(checks: &[Check]) -> Self {
        checks.iter().map(|check| check.level).max().unwrap_or(Self::Supported)
    }
}

impl Verdict {
    fn of(checks: &[Check]) -> Self {
        let level = Level::worst(checks);
        let at = |level| checks.iter().filter(move |check| check.level == level);
        let rest = if level == Level::Supported { level } else { Level::Weak };
        Self {
            level,
            reasons: at(Level::Unsupported).chain(at(rest)).map(|check| check.text.clone()).collect(),
        }
    }
}
