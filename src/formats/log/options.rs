//! What a caller may say about a log file. Whatever is left out is guessed.

use serde::{Deserialize, Deserializer, Serialize};

/// How [`read_log`](super::read_log) should read a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct LogOptions {
    /// The column that plays each role.
    pub columns: LogColumns,
    /// The character between fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The decimal mark: a point or a comma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<char>,
    /// Whether to leave out each episode that has a faulty row, with a warning, instead of refusing the file.
    pub drop_invalid: bool,
}

/// A role that is left out (`None`) is guessed. One that is null (`Some(None)`) has no column.
type Role<T = String> = Option<Option<T>>;

/// Tells null from absent, which serde otherwise merges.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Role<T>, D::Error> {
    Option::deserialize(field).map(Some)
}

macro_rules! log_columns {
    ($($(#[$doc:meta])* $role:ident: $kind:ty = $typescript:literal,)*) => {
        /// The column that plays each role. A role that is left out is guessed, and one that is null has no column.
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
    };
}

log_columns! {
    /// The episode's id. Without it, flags or a step that starts again divide the rows; failing those, each row is an episode.
    episode: String = "string | null",
    /// A count of steps, in which a gap is an error, or a timestamp. Without it or `time`, the file's order holds.
    step: String = "string | null",
    /// A number or timestamp that only orders the rows of an episode.
    time: String = "string | null",
    /// What was seen before acting.
    observation: ObservationColumns = "ObservationColumns | null",
    /// The action taken.
    action: String = "string | null",
    /// The reward for that action.
    reward: String = "string | null",
    /// The chance that the behaviour policy gave that action, or one chance for every row.
    behavior_probability: NumberOrColumn = "NumberOrColumn | null",
    /// The natural logarithm of that chance.
    behavior_log_probability: String = "string | null",
    /// The target's chance of that action. It must hold probabilities; other columns are kept if they do.
    target_probability: String = "string | null",
    /// True on the last row of an episode that ended by itself.
    terminated: String = "string | null",
    /// True on the last row of an episode that was cut off.
    truncated: String = "string | null",
    /// True on the last row of an episode, however it ended.
    done: String = "string | null",
    /// True on the first row of an episode.
    first: String = "string | null",
}

/// A column, or one number for every row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected a column's name, or a number")]
#[non_exhaustive]
pub enum NumberOrColumn {
    /// The same in every row.
    Number(f64),
    /// A column's name.
    Column(String),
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

impl ObservationColumns {
    pub(super) fn as_slice(&self) -> &[ObservationColumn] {
        match self {
            Self::Several(columns) => columns,
            Self::One(column) => std::slice::from_ref(column),
        }
    }
}

impl ObservationColumn {
    pub(super) fn name(&self) -> &str {
        let (Self::Labels(name) | Self::Quantiles { name, .. } | Self::Edges { name, .. }) = self;
        name
    }
}
