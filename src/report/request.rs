//! What a report is made from.

use crate::error::{Error, Result};
use crate::log::{Log, LogOptions, SplitRequest};
use crate::ope::{CompareRequest, Comparison, EvaluateRequest, Evaluation};
use crate::policy::Policy;
use crate::runtime::request::decode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// What [`report`](crate::report) should write up.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReportRequest {
    /// What `evaluate` or `compare` was given.
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(type = "(EvaluateRequest | CompareRequest) & { model?: Model }")
    )]
    pub request: Value,
    /// What it returned.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Evaluation | Comparison"))]
    pub result: Value,
    /// The file that the log was read from. Without it, the report has no study.
    #[serde(default)]
    pub file: Option<String>,
    /// The options that the file was read with. The default is the log's roles.
    #[serde(default)]
    pub options: Option<LogOptions>,
    /// Which part of the file the log is, if that was split.
    #[serde(default)]
    pub split: Option<SplitChoice>,
    /// The page's heading.
    #[serde(default)]
    pub title: Option<String>,
}

/// One of the two logs that [`split_log`](crate::split_log) makes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SplitChoice {
    /// As in [`SplitRequest`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// As in [`SplitRequest`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// Which of the two.
    pub part: SplitPart,
}

/// A side of a [`Split`](crate::Split).
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum SplitPart {
    /// The episodes to learn a policy on.
    Training,
    /// The episodes to judge it on.
    HeldOut,
}

pub fn not_of(call: &str) -> Error {
    Error::request(format!("result is not what {call} returned for this request. Give that, whole."))
}

/// A request and its result, decoded.
pub enum Outcome {
    One(EvaluateRequest, Box<Evaluation>),
    Several(CompareRequest, Box<Comparison>),
}

impl ReportRequest {
    /// For one target.
    pub fn of_evaluation(request: &EvaluateRequest, result: &Evaluation) -> Self {
        let EvaluateRequest {
            target,
            discount,
            estimators,
            horizon,
            estimate_behavior,
            seed,
            hidden_states,
            level,
            keep_rows: _,
        } = request;
        let request = json!({
            "target": target, "discount": discount, "estimators": estimators, "horizon": horizon,
            "estimateBehavior": estimate_behavior, "seed": seed, "hiddenStates": hidden_states, "level": level,
        });
        Self::new(request, json!(result))
    }

    /// For several.
    pub fn of_comparison(request: &CompareRequest, result: &Comparison) -> Self {
        let CompareRequest {
            targets,
            discount,
            estimator,
            horizon,
            estimate_behavior,
            seed,
            hidden_states,
            level,
        } = request;
        let targets: Map<_, _> = targets.iter().map(|(name, policy)| (name.clone(), json!(policy))).collect();
        let request = json!({
            "targets": targets, "discount": discount, "estimator": estimator, "horizon": horizon,
            "estimateBehavior": estimate_behavior, "seed": seed, "hiddenStates": hidden_states, "level": level,
        });
        Self::new(request, json!(result))
    }

    fn new(request: Value, result: Value) -> Self {
        Self { request, result, file: None, options: None, split: None, title: None }
    }

    /// Names the file that the log was read from, so that the report can give a study.
    pub fn with_file(self, file: impl Into<String>, options: LogOptions) -> Self {
        Self { file: Some(file.into()), options: Some(options), ..self }
    }

    /// Says that the log is one part of that file.
    pub fn with_split(self, split: &SplitRequest, part: SplitPart) -> Self {
        Self { split: Some(SplitChoice { seed: split.seed, share: split.share, part }), ..self }
    }

    /// Sets the page's heading.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub(super) fn outcome(&self, log: &Log) -> Result<Outcome> {
        let in_request = |error: Error| error.within("request");
        if self.request.get("target").is_some() {
            let request = decode(self.request.clone()).map_err(in_request)?;
            let result = Deserialize::deserialize(&self.result).map_err(|_| not_of("evaluate"))?;
            return Ok(Outcome::One(request, result));
        }
        let request: CompareRequest = decode(self.request.clone()).map_err(in_request)?;
        let result = Comparison::deserialize(&self.result).map_err(|_| not_of("compare"))?;
        let request = CompareRequest { targets: request.targets_on(log).into(), ..request };
        let asked: BTreeSet<_> = request.targets.iter().map(|target| &target.0).collect();
        if asked != result.targets.iter().map(|target| &target.name).collect() {
            return Err(not_of("compare"));
        }
        Ok(Outcome::Several(request, Box::new(result)))
    }
}

impl Outcome {
    /// Whether the answer is a discounted sum without end, and not one over the log's steps.
    pub fn is_infinite_sum(&self) -> bool {
        match self {
            Self::One(_, result) => result.value.is_some() && result.difference.is_none(),
            Self::Several(_, result) => {
                result.targets.iter().any(|one| one.value.is_some() && one.difference.is_none())
            }
        }
    }

    /// Each policy, under its name.
    pub fn targets(&self) -> Vec<(&str, &Policy)> {
        match self {
            Self::One(request, _) => vec![("Policy", &request.target)],
            Self::Several(request, _) => {
                request.targets.iter().map(|(name, policy)| (name.as_str(), policy)).collect()
            }
        }
    }
}
