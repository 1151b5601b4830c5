//! What a caller may say about a log's columns. Whatever is left out is guessed.

mod answers;
mod references;
mod stages;

pub use answers::{Assigned, Blank, Duplicates, Ends, EpisodeOutcome};
pub(super) use references::Names;
pub use stages::{Change, Stage, StageReward};

use crate::policy::ColumnValue;
use serde::de::{MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

/// How [`read_log`](crate::read_log) and [`log_from_columns`](crate::log_from_columns) should read their input.
///
/// ```
/// # use beliefcover::{LogColumns, LogOptions};
/// let columns = LogColumns::default().with_reward("profit").with_behavior_probability(0.5).without_episode();
/// let options = LogOptions::default().with_columns(columns).with_decimal(',');
/// ```
#[apply(request!)]
#[derive(Default, PartialEq, Serialize)]
#[serde(default)]
pub struct LogOptions {
    /// The column that has each role.
    #[serde(deserialize_with = "by_role")]
    pub columns: LogColumns,
    /// The character between a file's fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The decimal mark: a point or a comma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<char>,
    /// Whether to leave out each episode that has an invalid row, with a warning, instead of refusing the log.
    pub drop_invalid: bool,
    /// Further values that mean "not recorded" in an outcome or a covariate, such as −99. An empty list says that there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[setters(skip)]
    pub missing: Option<Vec<ColumnValue>>,
    /// What a blank outcome means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blank: Option<Blank>,
    /// Whether an episode's outcomes add up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<EpisodeOutcome>,
    /// How often an episode's action was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned: Option<Assigned>,
    /// What became of episodes that are shorter than the longest, where no column says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends: Option<Ends>,
    /// What to do with a row that exactly repeats another of its episode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<Duplicates>,
    /// Whether the rows of a file with no times are in order of time. If so, the arms are compared within each stretch of
    /// rows that has one split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chronological: Option<bool>,
    /// Whether the stated probability stands even if the arms' sizes contradict it. Rows then count as lost.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trust_probability: bool,
    /// Columns that have no part in the study's design, and so are not asked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
}

impl LogOptions {
    /// Sets the further values that mean "not recorded".
    pub fn with_missing(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { missing: Some(values.into_iter().map(ColumnValue::Number).collect()), ..self }
    }
}

/// Refuses an array, which serde would read as the roles in order.
fn by_role<'de, D: Deserializer<'de>>(field: D) -> Result<LogColumns, D::Error> {
    struct Roles;
    impl<'de> Visitor<'de> for Roles {
        type Value = LogColumns;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object with a column for each role")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<LogColumns, A::Error> {
            LogColumns::deserialize(MapAccessDeserializer::new(map))
        }
    }
    field.deserialize_map(Roles)
}

/// A role that is left out (`None`) is guessed. One that is null (`Some(None)`) has no column.
pub(super) type Role<T = String> = Option<Option<T>>;

/// What a role is set to, if anything.
pub(super) fn set<T>(role: &Role<T>) -> Option<&T> {
    role.as_ref()?.as_ref()
}

/// Tells null from absent, which serde otherwise merges.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Role<T>, D::Error> {
    Option::deserialize(field).map(Some)
}

macro_rules! log_columns {
    ($($(#[$doc:meta])* $role:ident, $with:ident, $without:ident: $kind:ty = $typescript:literal,)*) => {
        /// The column that has each role. A role that is left out is guessed, and one that is null has no column.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase", deny_unknown_fields, default)]
        #[non_exhaustive]
        pub struct LogColumns {$(
            $(#[$doc])*
            #[serde(deserialize_with = "given", skip_serializing_if = "Option::is_none")]
            #[cfg_attr(target_arch = "wasm32", tsify(type = $typescript))]
            pub $role: Role<$kind>,
        )*}

        impl LogColumns {
            $(
                #[doc = concat!("Sets [`", stringify!($role), "`](Self::", stringify!($role), ").")]
                pub fn $with(self, column: impl Into<$kind>) -> Self {
                    Self { $role: Some(Some(column.into())), ..self }
                }

                #[doc = concat!("Gives `", stringify!($role), "` no column, so that none is guessed.")]
                pub fn $without(self) -> Self {
                    Self { $role: Some(None), ..self }
                }
            )*

            /// The same, with no column for any role that was left out.
            pub(crate) fn settled(self) -> Self {
                Self { $($role: self.$role.or(Some(None)),)* }
            }

            /// Gives each column that has a role a new name.
            pub(super) fn rename(&mut self, new: &dyn Fn(&str) -> String) {
                $(self.$role.iter_mut().flatten().for_each(|role| role.rename(new));)*
            }

            /// The names of the columns that have a role.
            pub(crate) fn named(&self) -> Vec<&str> {
                [$(set(&self.$role).map(Names::names),)*].into_iter().flatten().flatten().collect()
            }
        }
    };
}

log_columns! {
    /// The episode's id. Without it, flags or a step that starts again divide the rows; failing those, each row is an episode.
    episode, with_episode, without_episode: String = "string | null",
    /// Who or what an episode belongs to, such as a user. Episodes that share it are resampled together.
    cluster, with_cluster, without_cluster: String = "string | null",
    /// The number of identical episodes that a row stands for, as in a table that was grouped.
    count, with_count, without_count: String = "string | null",
    /// A sampling weight: how many of the population an episode stands for. A column named `pdrop` gives 1 / (1 − pdrop).
    weight, with_weight, without_weight: String = "string | null",
    /// A count of steps, in which a gap is an error, or a timestamp. Without it or `time`, the rows keep their order.
    step, with_step, without_step: String = "string | null",
    /// A number or timestamp that only orders the rows of an episode.
    time, with_time, without_time: String = "string | null",
    /// What was seen before acting.
    observation, with_observation, without_observation: ObservationColumns = "ObservationColumns | null",
    /// Whatever else was known before acting. Numbers stay numbers, text stays categories, and blanks are missing.
    /// They are never guessed.
    covariates, with_covariates, without_covariates: ColumnNames = "string[] | null",
    /// Covariates whose numbers are only codes, such as those of sites, and are read as categories.
    categorical, with_categorical, without_categorical: ColumnNames = "string[] | null",
    /// False where no treatment could be given. Neither the logger nor any target treats there.
    available, with_available, without_available: String = "string | null",
    /// The action taken.
    action, with_action, without_action: String = "string | null",
    /// The reward for that action.
    reward, with_reward, without_reward: String = "string | null",
    /// Minus the reward, in place of `reward`.
    cost, with_cost, without_cost: String = "string | null",
    /// The behaviour policy's probability of the logged action, one probability for every row, or one for each action.
    behavior_probability, with_behavior_probability, without_behavior_probability:
        NumberOrColumn = "NumberOrColumn | null",
    /// The natural logarithm of that probability, in its place.
    behavior_log_probability, with_behavior_log_probability, without_behavior_log_probability:
        String = "string | null",
    /// With two actions, the behaviour policy's probability of action 1 whichever was logged, in place of the other two.
    treatment_probability, with_treatment_probability, without_treatment_probability:
        TreatmentProbability = "TreatmentProbability | null",
    /// Days or groups within each of which actions were drawn at random. Their shares there replace any other probability.
    strata, with_strata, without_strata: String = "string | null",
    /// The target's probability of the logged action. Other columns are kept too, if they hold only probabilities.
    target_probability, with_target_probability, without_target_probability: String = "string | null",
    /// For each action, the column of your own model's value for taking it and then following the target.
    fitted_values, with_fitted_values, without_fitted_values: FittedValues = "Record<string, string> | null",
    /// For a wide table, which has a row for each episode: the columns of each stage, in place of `action` and `step`.
    /// `covariates` are then those of the baseline, and `reward` is paid at the last stage that was reached.
    stages, with_stages, without_stages: Vec<Stage> = "Stage[] | null",
    /// True on the last row of an episode that ended by itself.
    terminated, with_terminated, without_terminated: String = "string | null",
    /// True on the last row of an episode that was cut off.
    truncated, with_truncated, without_truncated: String = "string | null",
    /// True on the last row of an episode, however it ended.
    done, with_done, without_done: String = "string | null",
    /// True on the first row of an episode.
    first, with_first, without_first: String = "string | null",
    /// True on a row that closes an episode with its final observation. Its action and reward are ignored.
    closing, with_closing, without_closing: String = "string | null",
}

/// The names of some columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ColumnNames(pub Vec<String>);

impl<I: IntoIterator<Item: Into<String>>> From<I> for ColumnNames {
    fn from(names: I) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

/// The name of a column for each action's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FittedValues(pub BTreeMap<String, String>);

impl<A: Into<String>, C: Into<String>, I: IntoIterator<Item = (A, C)>> From<I> for FittedValues {
    fn from(columns: I) -> Self {
        Self(columns.into_iter().map(|(action, column)| (action.into(), column.into())).collect())
    }
}

/// The probability that the behaviour policy gave to one action of two: a propensity score, as causal inference uses the term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a column's name, a number, or { column, action }"
)]
#[non_exhaustive]
pub enum TreatmentProbability {
    /// Of a named action.
    Of {
        /// A column's name, or one probability for every row.
        column: NumberOrColumn,
        /// The action's name.
        #[serde(deserialize_with = "label")]
        #[cfg_attr(target_arch = "wasm32", tsify(type = "string | number"))]
        action: String,
    },
    /// Of the action named 1 or true. Unless the other is named 0, a warning says which action was taken.
    OfActionOne(NumberOrColumn),
}

/// An action's name, which may be a number.
fn label<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    Ok(match NumberOrColumn::deserialize(field)? {
        NumberOrColumn::Number(number) => number.to_string(),
        NumberOrColumn::Column(name) => name,
        NumberOrColumn::ByAction(_) => return Err(serde::de::Error::custom("expected an action's name")),
    })
}

/// A column, one number for every row, or one for each action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected a column's name, a number, or a number for each action")]
#[non_exhaustive]
pub enum NumberOrColumn {
    /// The same in every row.
    Number(f64),
    /// A column's name.
    Column(String),
    /// A known split, such as 0.9 for `control` and 0.1 for `test`.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, number>"))]
    ByAction(BTreeMap<String, f64>),
}

/// The columns that together make the observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(
    untagged,
    expecting = "expected a column's name, { name, bins }, { name, edges }, or an array of those"
)]
#[non_exhaustive]
pub enum ObservationColumns {
    /// Each combination of their values is one observation.
    Several(Vec<ObservationColumn>),
    /// A single column.
    One(ObservationColumn),
}

/// One column of the observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, deny_unknown_fields)]
#[non_exhaustive]
pub enum ObservationColumn {
    /// Each distinct value is an observation.
    Labels(String),
    /// Numbers, in bins that hold about equally many rows.
    Quantiles {
        /// The column's name.
        name: String,
        /// The number of bins.
        bins: u32,
    },
    /// Numbers, in bins that each begin at an edge. A first bin holds what is below them all.
    Edges {
        /// The column's name.
        name: String,
        /// In rising order.
        edges: Vec<f64>,
    },
}

impl TreatmentProbability {
    /// The probability of the named action.
    pub fn of(action: impl Into<String>, column: impl Into<NumberOrColumn>) -> Self {
        Self::Of { column: column.into(), action: action.into() }
    }

    pub(super) fn action(&self) -> Option<&str> {
        if let Self::Of { action, .. } = self { Some(action) } else { None }
    }

    pub(super) fn column(&self) -> &NumberOrColumn {
        let (Self::OfActionOne(column) | Self::Of { column, .. }) = self;
        column
    }
}

impl ObservationColumn {
    pub(super) fn name(&self) -> &str {
        let (Self::Labels(name) | Self::Quantiles { name, .. } | Self::Edges { name, .. }) = self;
        name
    }
}

impl ObservationColumns {
    fn as_slice(&self) -> &[ObservationColumn] {
        match self {
            Self::Several(columns) => columns,
            Self::One(column) => std::slice::from_ref(column),
        }
    }
}

impl LogColumns {
    pub(super) fn observed(&self) -> &[ObservationColumn] {
        set(&self.observation).map_or(&[], ObservationColumns::as_slice)
    }

    /// None unless the table is wide.
    pub(crate) fn stage_list(&self) -> &[Stage] {
        set(&self.stages).map_or(&[], Vec::as_slice)
    }

    /// The index of the stage from which a covariate is known.
    pub(super) fn first_stage_of(&self, name: &str) -> usize {
        self.stage_list().iter().position(|stage| stage.covariates.iter().any(|own| own == name)).unwrap_or(0)
    }

    /// The covariates, with the categorical ones and those of stages, each once.
    pub(super) fn covariate_names(&self) -> Vec<&str> {
        let given = [&self.covariates, &self.categorical].into_iter().filter_map(set).flat_map(Names::names);
        let mut seen = rustc_hash::FxHashSet::default();
        let of_stages = self.stage_list().iter().flat_map(|stage| &stage.covariates).map(String::as_str);
        given.chain(of_stages).filter(|&name| seen.insert(name)).collect()
    }

    /// The columns that rewards are made from.
    pub(super) fn outcome_names(&self) -> Vec<&str> {
        let of_stages = self.stage_list().iter().flat_map(|stage| &stage.reward).flat_map(Names::names);
        [&self.reward, &self.cost].into_iter().filter_map(set).map(String::as_str).chain(of_stages).collect()
    }

    pub(super) fn is_categorical(&self, name: &str) -> bool {
        set(&self.categorical).is_some_and(|names| names.names().contains(&name))
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr,)*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                $convert(value.into())
            }
        }
    )*};
}

conversions! {
    &str => NumberOrColumn: Self::Column,
    f64 => NumberOrColumn: Self::Number,
    &str => TreatmentProbability: Self::OfActionOne,
    f64 => TreatmentProbability: Self::OfActionOne,
    &str => ObservationColumn: Self::Labels,
    &str => ObservationColumns: Self::One,
    ObservationColumn => ObservationColumns: Self::One,
    Vec<ObservationColumn> => ObservationColumns: Self::Several,
}
