//! Rules on a log's columns, as plain data.

use super::table::Probabilities;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One line of a policy of rules.
///
/// ```
/// use beliefcover::{ColumnRule, ColumnTest, Policy, Probabilities};
///
/// let always = |action: &str| Probabilities::ByName([(action.into(), 1.0)].into());
/// let elderly = ColumnRule::new([("age", ColumnTest::default().with_at_least(65.0))], always("treat"));
/// let policy = Policy::Rules { rules: vec![elderly], otherwise: Some(always("wait")) };
/// ```
#[apply(data!)]
#[serde(deny_unknown_fields)]
pub struct ColumnRule {
    /// The test of each column. All must hold.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, ColumnTest>"))]
    pub when: BTreeMap<String, ColumnTest>,
    /// What to do then.
    pub probabilities: Probabilities,
}

/// What a column's value must be. Every part that is given must hold, and a missing value passes only `missing`.
#[apply(request!)]
#[derive(Default, PartialEq, Serialize)]
#[serde(default)]
pub struct ColumnTest {
    /// Equal to this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is: Option<ColumnValue>,
    /// Equal to one of these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_of: Option<Vec<ColumnValue>>,
    /// Greater than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    /// This or greater.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    /// Less than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    /// This or less.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    /// Whether the value is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<bool>,
}

/// A value that a column may hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected a number, a category's name, or true or false")]
#[non_exhaustive]
pub enum ColumnValue {
    /// The same as 1 or 0.
    Flag(bool),
    /// A number.
    Number(f64),
    /// A category.
    Text(String),
}

impl std::fmt::Display for ColumnValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl ColumnRule {
    /// What to do where each named column passes its test.
    pub fn new<'a>(
        when: impl IntoIterator<Item = (&'a str, ColumnTest)>,
        probabilities: Probabilities,
    ) -> Self {
        Self { when: when.into_iter().map(|(name, test)| (name.into(), test)).collect(), probabilities }
    }
}

impl ColumnTest {
    pub(crate) fn has_bounds(&self) -> bool {
        [self.above, self.at_least, self.below, self.at_most].iter().any(Option::is_some)
    }

    #[inline]
    pub(crate) fn bounds_hold(&self, value: f64) -> bool {
        self.above.is_none_or(|bound| value > bound)
            && self.at_least.is_none_or(|bound| value >= bound)
            && self.below.is_none_or(|bound| value < bound)
            && self.at_most.is_none_or(|bound| value <= bound)
    }
}
