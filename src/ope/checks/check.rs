//! One test of a log or of an estimate, and the verdict that several tests add up to.

/// How far an answer can be trusted. Worse levels compare as greater.
#[apply(data!)]
#[derive(Copy, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The estimate and its interval can be used.
    Supported,
    /// There is an interval, but it rests on little data, or on an assumption that the log can't confirm.
    Weak,
    /// There is no interval.
    Unsupported,
}

/// A level, with its reasons in plain words.
#[apply(data!)]
pub struct Verdict {
    /// The worst level that any test gave.
    pub level: Level,
    /// The findings of the tests that gave that level.
    pub reasons: Vec<String>,
}

/// Which test a [`Check`] is. Each variant's comment says what the check's `statistic` holds.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum CheckCode {
    /// The number of equally weighted episodes that the estimate rests on.
    EffectiveSampleSize,
    /// The effective number of clusters.
    Clusters,
    /// The effective number of episodes whose return differs from the median.
    RareRewards,
    /// The mean of the ratios, or of their products.
    MeanWeight,
    /// The probability that an episode of the target meets an action that is never logged there.
    UnloggedActions,
    /// The share of the target's choices that the logger hardly ever makes in such rows.
    Positivity,
    /// No statistic: the behaviour probabilities are estimates.
    EstimatedPropensities,
    /// The relative gap between an action's frequency and the one that the behaviour probabilities imply.
    ActionFrequencies,
    /// The share of rows in categories of a covariate that are too rare to adjust for.
    IgnoredCovariates,
    /// The share of episodes that are cut off before the horizon, or whose outcome was not recorded.
    Censoring,
    /// The share of the file's episodes that were left out.
    LeftOut,
    /// The share of rows that no rule of the target matches.
    UnmatchedRows,
    /// The share of rows that the model rules out.
    ImpossibleRows,
    /// No statistic: the log's numbered labels could be counted from 0 or from 1.
    AmbiguousLabels,
    /// No statistic: the estimate rests on an assumption.
    Assumption,
    /// No statistic: the weights give out before they can vouch for the summary of the history.
    LongerMemory,
    /// The estimate's distance from a steadier one, in standard errors.
    Agreement,
    /// The estimate, against the range of possible returns.
    PossibleReturns,
}

impl CheckCode {
    fn name(self) -> &'static str {
        match self {
            Self::EffectiveSampleSize => "Effective sample size",
            Self::Clusters => "Clusters",
            Self::RareRewards => "Number of events",
            Self::MeanWeight => "Mean weight",
            Self::UnloggedActions | Self::Positivity => "Overlap",
            Self::EstimatedPropensities | Self::ActionFrequencies => "Propensities",
            Self::IgnoredCovariates => "Confounding",
            Self::Censoring => "Missing outcomes",
            Self::LeftOut => "Episodes left out",
            Self::UnmatchedRows => "The target's rules",
            Self::ImpossibleRows | Self::AmbiguousLabels => "Model",
            Self::Assumption | Self::LongerMemory => "Bias",
            Self::Agreement => "Agreement",
            Self::PossibleReturns => "Possible returns",
        }
    }
}

/// What follows when a check's statistic lies below one number, or above another.
#[apply(data!)]
#[derive(Copy)]
pub struct Threshold {
    /// A smaller statistic crosses the threshold.
    pub below: Option<f64>,
    /// A larger statistic crosses the threshold.
    pub above: Option<f64>,
    /// The best verdict that is then left.
    pub level: Level,
}

impl Level {
    pub(super) fn below(self, low: f64) -> Threshold {
        Threshold { below: Some(low), above: None, level: self }
    }

    pub(super) fn above(self, high: f64) -> Threshold {
        Threshold { below: None, above: Some(high), level: self }
    }

    pub(super) fn outside(self, [low, high]: [f64; 2]) -> Threshold {
        Threshold { below: Some(low), ..self.above(high) }
    }

    pub(crate) fn worst<'c>(checks: impl IntoIterator<Item = &'c Check>) -> Self {
        checks.into_iter().map(|check| check.level).max().unwrap_or(Self::Supported)
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::Weak => "weak",
            Self::Unsupported => "unsupported",
        }
    }
}

/// One test of a log or of an estimate.
#[apply(data!)]
pub struct Check {
    /// Which test this is. Programs should read this, since `name` and `text` may change in any release.
    pub code: CheckCode,
    /// What was tested, in a few words.
    pub name: String,
    /// The best verdict that the finding allows.
    pub level: Level,
    /// The finding.
    pub text: String,
    /// The number that was tested, if there is one and a double can hold it.
    pub statistic: Option<f64>,
    /// What it was tested against, mildest first.
    pub thresholds: Vec<Threshold>,
    /// Whether the finding rules out an interval.
    pub withholds_interval: bool,
}

impl Check {
    /// Tests a statistic. The text is added with [`Self::saying`], since it depends on the result.
    pub(super) fn of(code: CheckCode, statistic: f64, thresholds: &[Threshold]) -> Self {
        let is_crossed = |one: &&Threshold| {
            one.below.is_some_and(|low| statistic < low) || one.above.is_some_and(|high| statistic > high)
        };
        let level = thresholds.iter().filter(is_crossed).map(|one| one.level).max();
        Self {
            statistic: statistic.is_finite().then_some(statistic),
            thresholds: thresholds.to_vec(),
            ..Self::finding(code, level.unwrap_or(Level::Supported), "")
        }
    }

    /// A finding that has no statistic.
    pub(super) fn finding(code: CheckCode, level: Level, text: impl Into<String>) -> Self {
        let (name, text, withholds_interval) = (code.name().into(), text.into(), level == Level::Unsupported);
        Self { code, name, level, text, statistic: None, thresholds: Vec::new(), withholds_interval }
    }

    pub(super) fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub(crate) fn fails(&self) -> bool {
        self.level > Level::Supported
    }

    /// The check with this text if it fails. Some tests are worth reporting only then.
    pub(super) fn if_failed(self, text: impl FnOnce() -> String) -> Option<Self> {
        self.fails().then(|| self.saying(text()))
    }
}

impl Verdict {
    pub(crate) fn of(checks: &[Check]) -> Self {
        let level = Level::worst(checks);
        let reasons = checks.iter().filter(|check| check.level == level).map(|check| check.text.clone());
        Self { level, reasons: reasons.collect() }
    }

    pub(crate) fn unsupported(why: String) -> Self {
        Self { level: Level::Unsupported, reasons: vec![why] }
    }
}
