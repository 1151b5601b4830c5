//! Belief updates, covers of belief space and off-policy evaluation for POMDPs.
//!
//! This is the core of a playground for Zhu and Lu's *A Covering Framework for Offline POMDPs Learning using Belief Space
//! Metric*. The same seed gives the same bits natively and in WebAssembly.
//!
//! The root holds each function, with its request and its result. The modules hold the types that those are made of.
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

#[macro_use(apply)]
extern crate macro_rules_attribute;

#[macro_use]
mod attributes;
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
pub use coverage::{Coverage, CoverageRequest, coverage, covering_numbers, forgetting};
pub use error::{Error, ErrorCode, Result};
pub use formats::{WriteModelRequest, WritePolicyRequest, Written};
pub use formats::{read_log, read_model, read_policy, write_log, write_model, write_policy};
pub use guarantees::{Guarantees, GuaranteesRequest, guarantees};
pub use learning::{FitRequest, fit_model};
pub use log::{Change, Column, Log, LogColumns, LogOptions, Stage, StageReward, log_from_columns};
pub use log::{Split, SplitRequest, split_log};
pub use model::{BeliefUpdate, Model, ModelArrays, UpdateRequest, update_belief, update_beliefs};
pub use occupancy::{ValueRequest, q_values, value};
pub use ope::{CompareRequest, Comparison, Estimator, EvaluateRequest, Evaluation, Level, compare, evaluate};
pub use ope::{LoggedBeliefs, LoggedBeliefsRequest, action_probabilities, logged_beliefs};
#[cfg(not(target_arch = "wasm32"))]
pub use planning::solve;
pub use planning::{Solution, SolveRequest};
pub use policy::{ColumnRule, ColumnTest, Policy, Probabilities};
pub use presets::{Preset, PresetRequest, preset};
pub use quantity::{Basis, Quantity};
#[cfg(not(feature = "internal-figures-only"))]
pub use report::{Report, ReportRequest, report};
pub use runtime::Progress;
#[cfg(not(target_arch = "wasm32"))]
pub use runtime::set_threads;
pub use simulation::{ReachableBeliefs, ReachableRequest, SimulateRequest, reachable_beliefs, simulate};
#[cfg(target_arch = "wasm32")]
pub use wasm::solve;

/// The options of presets, of the solver and of model files.
pub mod models {
    pub use crate::formats::ModelFormat;
    pub use crate::model::Reference;
    pub use crate::planning::SolveMethod;
    pub use crate::presets::Mixing;
}

/// The parts of a [`Policy`], and policies that are code.
pub mod policies {
    pub use crate::formats::PolicyFormat;
    pub use crate::ope::ActionProbabilities;
    pub use crate::policy::{
        AlphaVector, ColumnValue, Function, GraphNode, PolicyFunction, PolicyInput, Rule,
    };
}

/// The roles of a [`Log`]'s columns, and the questions that reading one may raise.
pub mod logs {
    pub use crate::error::{Choice, Question};
    pub use crate::log::{Assigned, Blank, Duplicates, Ends, EpisodeOutcome};
    pub use crate::log::{ColumnNames, FittedValues, NumberOrColumn, RuleColumn, TreatmentProbability};
    pub use crate::log::{ObservationColumn, ObservationColumns};
    #[cfg(not(feature = "internal-figures-only"))]
    pub use crate::report::{SplitChoice, SplitPart};
}

/// The paper's quantities: coverage coefficients, covering numbers, forgetting, and the parts of its bounds.
pub mod theory {
    pub use crate::coverage::{CoverageCoefficients, FdvfRatio};
    pub use crate::coverage::{CoveringRequest, CoveringRow, ForgettingRequest, ForgettingRow};
    pub use crate::guarantees::{Condition, Constant, Guarantee};
}

/// The options of an [`Estimator`], and the estimates in an [`Evaluation`] or a [`Comparison`].
pub mod estimates {
    pub use crate::ope::{BellmanOptions, FdvfOptions, Features, Need};
    pub use crate::ope::{
        ComparedTarget, Contrast, Difference, Estimate, EstimatorDetails, Headline, Plan, Rows,
    };
}

/// How far to trust an estimate: checks, verdicts, advice, and what explains them.
pub mod diagnostics {
    pub use crate::learning::{ColumnProfile, StateProfile};
    pub use crate::ope::{Advice, Check, CheckCode, Direction, Remedy, Threshold, Verdict};
    pub use crate::ope::{
        BeliefBall, BeliefCover, EpisodeBeliefs, HiddenStates, ImmediateEffect, MemoryLevel,
    };
    pub use crate::ope::{Benchmark, BiasBound, Confounding, PerStep, Rung};
    pub use crate::ope::{Diagnostics, PropensityHistogram, PropensityHistograms, RuleMatches, StepWeights};
    pub use crate::ope::{Unlogged, UnloggedPlace};
}

/// What the project's own page, tests and benchmarks need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::benchmark::accuracy;
    pub use crate::benchmark::{EstimateRequest, LogRequest, benchmark_estimate, benchmark_log};
    pub use crate::figures::{Subject, figure, model_view, place_beliefs};
    pub use crate::formats::{FileInspection, LogPreview, inspect_file, preview_log, read_log_with_rows};
    pub use crate::learning::{FitReport, em_rounds, fit_and_report};
    pub use crate::limits::{FILE_BYTES, ROWS};
    pub use crate::log::{MISSING, Values, add_target, log_frame, log_from_frame, table_rows};
    pub use crate::log::{TableSize, column_table, columns_worth_reading, logged_table};
    pub use crate::model::indices_of;
    pub use crate::ope::{EvaluationPlan, count_rules, plan_evaluation};
    pub use crate::ope::{fill_beliefs, logged_belief_count};
    pub use crate::presets::{trial_csv, trial_targets};
    pub use crate::runtime::request::decode;
    #[cfg(feature = "internal-python")]
    pub use crate::runtime::{abandon_when, is_abandoned};
    #[cfg(target_arch = "wasm32")]
    pub use crate::wasm::exports;
}
