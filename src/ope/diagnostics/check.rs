//! One test of a log or of an estimate, and the verdict that several tests add up to.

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

/// Which test a [`Check`] is. Each variant's comment says what the check's `figure` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum CheckCode {
    /// The least effective sample size of the weights at any step.
    EffectiveSampleSize,
    /// The mean weight at the worst step.
    MeanWeight,
    /// The heaviest episode's share of the weight.
    HeaviestEpisode,
    /// The Pareto shape of the largest weights.
    WeightTail,
    /// No figure: the weights fail only where the discount leaves little value.
    LateSteps,
    /// The effective number of clusters.
    Clusters,
    /// The effective number of episodes whose return differs from the median.
    RareRewards,
    /// The probability that an episode of the target meets an action that is never logged there.
    UnloggedActions,
    /// No figure: the log has no behaviour probabilities.
    MissingPropensities,
    /// No figure: the behaviour probabilities are estimates.
    EstimatedPropensities,
    /// The relative gap between an action's frequency and the one that the behaviour probabilities imply.
    ActionFrequencies,
    /// The trend of the logger's choices over time, in standard errors.
    LoggerDrift,
    /// The dependence of the logger's choices on binned numbers, in standard errors.
    BinnedConfounder,
    /// The share of episodes that are cut off before the horizon.
    Censoring,
    /// The dependence of those cuts on earlier rewards, in standard errors.
    InformativeCensoring,
    /// The share of rows that no rule of the target matches.
    UnmatchedRows,
    /// The share of rows that the model rules out.
    ImpossibleRows,
    /// No figure: the log's numbered labels could be counted from 0 or from 1.
    AmbiguousLabels,
    /// The share of rows whose behaviour probability differs from the others of their state-action pair.
    SeveralPropensities,
    /// The number of independent episodes that an estimator's data is worth.
    EffectiveEpisodes,
    /// The share of the target's steps that follow a state-action pair with no data.
    UnvisitedPairs,
    /// The share of rows that are alone in their state-action pair.
    SingletonPairs,
    /// The estimate, against the range of possible returns.
    PossibleReturns,
    /// No figure: the estimator is biased on any log.
    KnownBias,
    /// The estimate's distance from weighted per-decision IS.
    Agreement,
    /// The effect of forgotten actions on the remaining return, in standard errors.
    Markov,
    /// The effective number of episodes that the evidence of that test rests on.
    MarkovPower,
    /// The share of the unexplained variance of rewards that lies in the episodes' last rows.
    DelayedRewards,
    /// How many times more often than the log the target visits a rare state of a fitted model.
    RareFittedState,
    /// The estimate's distance from one that allows for the step and the forgotten past.
    Specification,
    /// No figure: the estimate rests on an assumption.
    Assumption,
    /// No figure: the bootstrap gave no interval.
    Resampling,
    /// The share of the target's choices that the logger hardly ever makes in such rows.
    Positivity,
    /// No figure: the estimator ignores covariates, or categories of one, that may confound it.
    IgnoredCovariates,
    /// The estimate's distance from one with a longer memory.
    LongerMemory,
}

impl CheckCode {
    fn name(self) -> &'static str {
        match self {
            Self::EffectiveSampleSize => "Effective sample size",
            Self::MeanWeight => "Mean weight",
            Self::HeaviestEpisode => "Heaviest episode",
            Self::WeightTail => "Tail of the weights",
            Self::LateSteps => "Late steps",
            Self::Clusters => "Clusters",
            Self::RareRewards => "Rare rewards",
            Self::UnloggedActions => "Actions never logged",
            Self::MissingPropensities | Self::EstimatedPropensities => "Behaviour probabilities",
            Self::ActionFrequencies => "Frequencies of the actions",
            Self::LoggerDrift => "Drift of the logger",
            Self::Positivity => "Overlap",
            Self::BinnedConfounder | Self::SeveralPropensities | Self::IgnoredCovariates => "Confounding",
            Self::Censoring | Self::InformativeCensoring => "Censoring",
            Self::UnmatchedRows => "Rows with no rule",
            Self::ImpossibleRows | Self::AmbiguousLabels | Self::RareFittedState => "Model",
            Self::EffectiveEpisodes | Self::UnvisitedPairs | Self::SingletonPairs => "Data",
            Self::PossibleReturns => "Possible returns",
            Self::KnownBias => "Bias",
            Self::Agreement => "Agreement",
            Self::Markov
            | Self::MarkovPower
            | Self::DelayedRewards
            | Self::LongerMemory
            | Self::Specification
            | Self::Assumption => "Assumption",
            Self::Resampling => "Resampling",
        }
    }
}

/// What follows when a check's figure lies below one number, or above another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Threshold {
    /// A smaller figure crosses the threshold.
    pub below: Option<f64>,
    /// A larger figure crosses the threshold.
    pub above: Option<f64>,
    /// The best verdict that is then left.
    pub level: Level,
    /// Whether there is then no interval.
    pub withholds_interval: bool,
}

/// What a failed test costs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Weak,
    NoInterval,
    Unsupported,
}

impl Outcome {
    fn always(self) -> Threshold {
        let level = if self == Self::Unsupported { Level::Unsupported } else { Level::Weak };
        Threshold { below: None, above: None, level, withholds_interval: self != Self::Weak }
    }

    pub fn below(self, low: f64) -> Threshold {
        Threshold { below: Some(low), ..self.always() }
    }

    pub fn above(self, high: f64) -> Threshold {
        Threshold { above: Some(high), ..self.always() }
    }

    pub fn outside(self, [low, high]: [f64; 2]) -> Threshold {
        Threshold { below: Some(low), ..self.above(high) }
    }
}

impl Threshold {
    fn is_crossed(&self, figure: f64) -> bool {
        self.below.is_some_and(|low| figure < low) || self.above.is_some_and(|high| figure > high)
    }
}

/// One test of a log or of an estimate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Check {
    /// Which test this is. Codes stay the same from one release to the next; `name` and `text` may not.
    pub code: CheckCode,
    /// What was tested, in a few words.
    pub name: &'static str,
    /// The best verdict that the finding allows.
    pub level: Level,
    /// The finding.
    pub text: String,
    /// The number that was tested, if there is one and a double can hold it.
    pub figure: Option<f64>,
    /// What it was tested against, mildest first.
    pub thresholds: Vec<Threshold>,
    /// Whether the finding rules out an interval.
    pub withholds_interval: bool,
}

impl Check {
    /// Tests a figure. The text is added with [`Self::saying`], since it depends on the result.
    pub(super) fn of(code: CheckCode, figure: f64, thresholds: &[Threshold]) -> Self {
        let crossed = || thresholds.iter().filter(|threshold| threshold.is_crossed(figure));
        Self {
            code,
            name: code.name(),
            level: crossed().map(|threshold| threshold.level).max().unwrap_or(Level::Supported),
            text: String::new(),
            figure: figure.is_finite().then_some(figure),
            thresholds: thresholds.to_vec(),
            withholds_interval: crossed().any(|threshold| threshold.withholds_interval),
        }
    }

    /// A finding that has no figure.
    pub(super) fn finding(code: CheckCode, outcome: Outcome, text: impl Into<String>) -> Self {
        let Threshold { level, withholds_interval, .. } = outcome.always();
        Self { level, withholds_interval, ..Self::of(code, f64::NAN, &[]).saying(text) }
    }

    pub(super) fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub(super) fn fails(&self) -> bool {
        self.level > Level::Supported
    }

    /// The check with this text if it fails. Some tests are worth reporting only then.
    pub(super) fn if_failed(self, text: impl FnOnce() -> String) -> Option<Self> {
        self.fails().then(|| self.saying(text()))
    }
}

impl Level {
    pub(super) fn worst(checks: &[Check]) -> Self {
        checks.iter().map(|check| check.level).max().unwrap_or(Self::Supported)
    }
}

impl Verdict {
    pub(super) fn of(checks: &[Check]) -> Self {
        let level = Level::worst(checks);
        let at = |level| checks.iter().filter(move |check| check.level == level);
        let rest = if level == Level::Supported { level } else { Level::Weak };
        Self {
            level,
            reasons: at(Level::Unsupported).chain(at(rest)).map(|check| check.text.clone()).collect(),
        }
    }
}
