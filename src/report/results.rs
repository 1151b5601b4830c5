//! The parts of an evaluation and of a comparison that a report reads, as they stand in JSON. Callers in other languages
//! hold nothing else.

use crate::error::Error;
use crate::quantity::Quantity;
use serde::Deserialize;

pub type Interval = Option<[f64; 2]>;

pub fn not_of(call: &str) -> Error {
    Error::request(format!("result is not what {call} returned for this request. Give that, whole."))
}

/// What both kinds of result have.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shared {
    pub behavior_value: Quantity,
    pub assumptions: Vec<String>,
    pub advice: Vec<Advice>,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    #[serde(flatten)]
    pub shared: Shared,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub headline: Option<Headline>,
    pub estimates: Vec<Estimate>,
    pub ladder: Vec<Rung>,
    pub per_step: Option<PerStep>,
    pub immediate_effect: Option<ImmediateEffect>,
}

#[derive(Deserialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub shared: Shared,
    pub label: String,
    pub why: String,
    pub targets: Vec<Estimate>,
    pub contrasts: Vec<Contrast>,
    pub best: Vec<String>,
}

/// One estimator's answer, or one compared target's.
#[derive(Deserialize)]
pub struct Estimate {
    /// The estimator's, which also has a `label`; or the target's.
    pub name: String,
    #[serde(default)]
    pub label: String,
    pub value: Option<Quantity>,
    pub interval: Interval,
    pub difference: Option<Difference>,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub assumption: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    Supported,
    Weak,
    Unsupported,
}

#[derive(Deserialize)]
pub struct Verdict {
    pub level: Level,
    pub reasons: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Check {
    pub name: String,
    pub level: Level,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Advice {
    pub text: String,
}

#[derive(Deserialize)]
pub struct Headline {
    pub index: usize,
    pub why: String,
}

#[derive(Deserialize)]
pub struct Difference {
    pub value: Quantity,
    pub interval: Interval,
    pub direction: Direction,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Direction {
    Better,
    Worse,
    Unclear,
    Same,
}

#[derive(Deserialize)]
pub struct Rung {
    pub index: usize,
    pub name: String,
    pub lasts: String,
    pub difference: Difference,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PerStep {
    pub value: Quantity,
    pub interval: Interval,
    pub behavior_value: Quantity,
}

#[derive(Deserialize)]
pub struct ImmediateEffect {
    pub action: String,
    pub versus: String,
    pub value: Quantity,
    pub interval: Interval,
}

#[derive(Deserialize)]
pub struct Contrast {
    pub first: String,
    pub second: String,
    pub value: Option<Quantity>,
    pub interval: Interval,
}

impl Estimate {
    /// An estimate of the infinite sum has no difference from the logging policy's return.
    pub fn is_infinite_sum(&self) -> bool {
        self.quotable().is_some() && self.difference.is_none()
    }

    /// None if the number says nothing reliable, so that no reader can quote it.
    pub fn quotable(&self) -> Option<Quantity> {
        self.value.filter(|_| self.verdict.level < Level::Unsupported)
    }
}

impl Level {
    pub fn word(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::Weak => "weak",
            Self::Unsupported => "unsupported",
        }
    }
}
