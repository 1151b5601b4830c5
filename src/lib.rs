//! Belief updates, covers of belief space and off-policy evaluation for POMDPs.
//!
//! This is the core of a playground for Zhu and Lu's *A Covering Framework for Offline POMDPs Learning using Belief Space
//! Metric*. The same seed gives the same bits natively and in WebAssembly.
//!
//! Requests and results may gain fields. Make a request with `new` or `default`, and set the rest with its `with_…` methods:
//!
//! ```
//! use beliefcover::{PresetRequest, Progress, SimulateRequest, preset, simulate};
//!
//! let wear = preset(&PresetRequest::Wear {})?;
//! let request = SimulateRequest::new(wear.behavior, 100, 20).with_seed(7);
//! assert_eq!(simulate(&wear.model, &request, Progress::none())?.rows(), 2000);
//! # Ok::<(), beliefcover::Error>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]
#![cfg_attr(feature = "internal-figures-only", allow(dead_code, unused_imports))]

mod error;
mod limits;
mod quantity;

// Each of these imports only from those above it. tests/native/layout.rs checks that.
mod numeric;

mod runtime;

mod model;

mod abstraction;

mod policy;

mod log;

mod simulation;

mod occupancy;

mod planning;

mod coverage;

mod guarantees;

mod learning;

mod ope;

mod benchmark;

mod formats;

#[cfg(not(feature = "internal-figures-only"))]
mod report;

mod presets;

mod figures;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub use abstraction::{Abstraction, Cover, cover};
pub use coverage::{Coverage, CoverageCoefficients, CoverageRequest, FdvfRatio, coverage};
pub use coverage::{
    CoveringRequest, CoveringRow, ForgettingRequest, ForgettingRow, covering_numbers, forgetting,
};
pub use error::{Choice, Error, ErrorCode, Question, Result};
pub use formats::{
    ModelFormat, PolicyFormat, WriteModelRequest, WritePolicyRequest, Written, read_log, read_model,
    read_policy, write_log, write_model, write_policy,
};
pub use guarantees::{Condition, Constant, Guarantee, Guarantees, GuaranteesRequest, guarantees};
pub use learning::{ColumnProfile, FitRequest, StateProfile, fit_model};
pub use log::{
    Assigned, Blank, Change, Column, ColumnNames, Duplicates, Ends, EpisodeOutcome, FittedValues, Log,
    LogColumns, LogOptions, NumberOrColumn, ObservationColumn, ObservationColumns, RuleColumn, Split,
    SplitRequest, Stage, StageReward, TreatmentProbability, log_from_columns, split_log,
};
pub use model::{BeliefUpdate, Model, ModelArrays, Reference, UpdateRequest, update_belief};
pub use occupancy::{ValueRequest, q_values, value};
pub use ope::{ActionProbabilities, Rows, action_probabilities};
pub use ope::{
    Advice, BellmanOptions, Check, Diagnostics, Difference, Estimate, Estimator, EstimatorDetails,
    EvaluateRequest, Evaluation, FdvfOptions, Features, Headline, Level, Remedy, StepWeights, Unlogged,
    UnloggedPlace, Verdict, evaluate,
};
pub use ope::{
    BeliefBall, BeliefCover, EpisodeBeliefs, HiddenStates, ImmediateEffect, MemoryLevel, PerStep,
    PropensityHistogram, PropensityHistograms, Rung,
};
pub use ope::{Benchmark, BiasBound, Confounding, Plan};
pub use ope::{CheckCode, Direction, Need, RuleMatches, Threshold};
pub use ope::{CompareRequest, ComparedTarget, Comparison, Contrast, compare};
pub use ope::{LoggedBeliefs, LoggedBeliefsRequest, logged_beliefs};
#[cfg(not(target_arch = "wasm32"))]
pub use planning::solve;
pub use planning::{Solution, SolveMethod, SolveRequest};
pub use policy::{AlphaVector, ColumnRule, ColumnTest, ColumnValue, GraphNode, Policy, Probabilities, Rule};
pub use policy::{Function, PolicyFunction, PolicyInput};
pub use presets::{Mixing, Preset, PresetRequest, preset};
pub use quantity::{Basis, Quantity};
#[cfg(not(feature = "internal-figures-only"))]
pub use report::{Report, ReportRequest, SplitChoice, SplitPart, report};
pub use runtime::Progress;
pub use simulation::{ReachableBeliefs, ReachableRequest, SimulateRequest, reachable_beliefs, simulate};
#[cfg(target_arch = "wasm32")]
pub use wasm::solve;

/// What the project's own page, tests and benchmarks need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::benchmark::{Accuracy, AccuracyRequest, Answer, accuracy};
    pub use crate::benchmark::{EstimateRequest, LogRequest, benchmark_estimate, benchmark_log};
    pub use crate::figures::{Subject, figure, model_view, place_beliefs};
    pub use crate::formats::{FileInspection, LogPreview, inspect_file, preview_log, read_log_with_rows};
    pub use crate::learning::{FitReport, em_rounds, fit_and_report};
    pub use crate::log::{MISSING, Values, add_target, log_frame, log_from_frame, table_rows};
    pub use crate::log::{column_table, logged_table};
    pub use crate::ope::{EvaluationPlan, count_rules, plan_evaluation};
    pub use crate::ope::{fill_beliefs, logged_belief_count};
    pub use crate::presets::{trial_csv, trial_targets};
    pub use crate::runtime::request::decode;
    #[cfg(target_arch = "wasm32")]
    pub use crate::wasm::exports;
}
