//! What a log knows of each row besides its observation: covariates, availability, and the columns that a rule can test.

use super::Log;
use super::labels::BLANK;
use super::names::as_headed;
use super::number::{is_missing, label_number, missing_among};
use super::options::set;
use crate::error::{Error, Result};
use crate::model::Reference;
use serde::Serialize;
use std::borrow::Cow;

/// The code of a missing category.
pub const MISSING: u32 = u32::MAX;

/// One value for each row.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub enum Values {
    /// NaN is missing. The others are finite.
    Numbers(Vec<f64>),
    /// Each code is an index into `names`, or [`MISSING`].
    #[expect(missing_docs)]
    Categories { names: Vec<String>, codes: Vec<u32> },
}

/// Something that was measured before acting.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Covariate {
    pub name: String,
    /// For each row or, with `known_from`, for each episode.
    pub(super) values: Values,
    /// The step of a wide table from which it is known. Repeated in every later row, it would cost the square of the stages.
    pub(super) known_from: Option<usize>,
}

impl Covariate {
    fn by_row(&self, log: &Log) -> Cow<'_, Values> {
        let Some(first) = self.known_from else { return Cow::Borrowed(&self.values) };
        let steps = log
            .spans()
            .enumerate()
            .flat_map(|(episode, rows)| (0..rows.len()).map(move |step| (episode, step)));
        Cow::Owned(self.values.at_or_missing(steps.map(|(episode, step)| (step >= first).then_some(episode))))
    }

    /// The covariate of a log of these episodes, which have these rows.
    pub(super) fn at(&self, episodes: &[usize], rows: &[usize]) -> Self {
        let indices = if self.known_from.is_some() { episodes } else { rows };
        Self { name: self.name.clone(), values: self.values.at(indices.iter().copied()), ..*self }
    }
}

/// The rows in which a treatment could be given.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Availability {
    pub of_row: Vec<bool>,
    /// The index of the action that is forced in the other rows.
    pub untreated: u32,
}

/// How a column of the observation, or that of the steps, is kept for rules.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub enum Kept {
    OfRow(Values),
    /// One value for each of the log's observations.
    OfObservation(Values),
    /// The labels are the observations' names.
    Observation,
    /// Every episode counts its steps from this number.
    CountFrom(f64),
}

/// A column that a rule can test.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct RuleColumn {
    /// The file's name for it.
    pub name: String,
    /// Its categories. None if it holds numbers.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string[] | null"))]
    pub categories: Option<Vec<String>>,
    /// Its least and greatest number. None if it has no numbers.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "[number, number] | null"))]
    pub range: Option<[f64; 2]>,
}

/// Missing numbers equal each other.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numbers(a), Self::Numbers(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
            }
            (Self::Categories { names, codes }, Self::Categories { names: others, codes: other_codes }) => {
                names == others && codes == other_codes
            }
            _ => false,
        }
    }
}

impl Values {
    /// One value for each of some labels: their numbers if they all are numbers, and otherwise the labels themselves.
    pub(super) fn of_labels(labels: &[String]) -> Self {
        let absent = |label: &str| label == BLANK || is_missing(label);
        let number = |label: &String| match absent(label) {
            true => Some(f64::NAN),
            false => label_number(label).filter(|number| number.abs() < 1e15),
        };
        labels
            .iter()
            .map(number)
            .collect::<Option<_>>()
            .map(Self::Numbers)
            .unwrap_or_else(|| Self::categories(labels.to_vec(), (0..labels.len() as u32).collect()))
    }

    /// Categories from labels, of which those that spell a missing value are none.
    pub(super) fn categories(names: Vec<String>, codes: Vec<u32>) -> Self {
        let is_missing = missing_among(names.iter().map(String::as_str));
        let mut values = Self::Categories { names, codes };
        values.retain_categories(|_, name| name != BLANK && !is_missing(name));
        values
    }

    /// Keeps the categories for whose code and name `keep` holds. The rows of the others are then missing.
    pub(super) fn retain_categories(&mut self, keep: impl Fn(usize, &str) -> bool) {
        let Self::Categories { names, codes } = self else { return };
        let mut renumbered = vec![MISSING; names.len()];
        for (code, name) in std::mem::take(names).into_iter().enumerate() {
            if keep(code, &name) {
                renumbered[code] = names.len() as u32;
                names.push(name);
            }
        }
        codes.iter_mut().for_each(|code| *code = renumbered.get(*code as usize).copied().unwrap_or(MISSING));
    }

    /// The values at these indices.
    pub(super) fn at(&self, indices: impl Iterator<Item = usize>) -> Self {
        self.at_or_missing(indices.map(Some))
    }

    fn at_or_missing(&self, indices: impl Iterator<Item = Option<usize>>) -> Self {
        match self {
            Self::Numbers(numbers) => {
                Self::Numbers(indices.map(|at| at.map_or(f64::NAN, |at| numbers[at])).collect())
            }
            Self::Categories { names, codes } => Self::Categories {
                names: names.clone(),
                codes: indices.map(|at| at.map_or(MISSING, |at| codes[at])).collect(),
            },
        }
    }

    /// Whether a row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Categories { codes, .. } => codes[row] == MISSING,
        }
    }

    /// The least and the greatest number, if there is any.
    pub fn range(&self) -> Option<[f64; 2]> {
        let Self::Numbers(numbers) = self else { return None };
        let [low, high] = numbers.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &number| {
            [low.min(number), high.max(number)]
        });
        (low <= high).then_some([low, high])
    }
}

impl Log {
    /// The names of the covariates.
    pub fn covariate_names(&self) -> Vec<String> {
        self.covariates.iter().map(|covariate| covariate.name.clone()).collect()
    }

    /// Each covariate's name, and its value in each row.
    pub(crate) fn covariate_columns(&self) -> impl Iterator<Item = (&str, Cow<'_, Values>)> {
        self.covariates.iter().map(|covariate| (covariate.name.as_str(), covariate.by_row(self)))
    }

    /// The columns that a rule can test: the covariates, the observation's columns, availability and the step.
    pub fn rule_columns(&self) -> Vec<RuleColumn> {
        let describe = |name: String| {
            let held = self.covariates.iter().find(|covariate| covariate.name == name);
            let values =
                held.map(|covariate| Cow::Borrowed(&covariate.values)).or_else(|| self.values(&name).ok())?;
            let categories = match &*values {
                Values::Numbers(_) => None,
                Values::Categories { names, .. } => Some(names.clone()),
            };
            Some(RuleColumn { name, categories, range: values.range() })
        };
        self.rule_column_names().into_iter().filter_map(describe).collect()
    }

    /// Each row's value in one of the [`rule_columns`](Self::rule_columns).
    pub(crate) fn values(&self, name: &str) -> Result<Cow<'_, Values>> {
        let names = self.rule_column_names();
        let name = as_headed(name, &names);
        if let Some(covariate) = self.covariates.iter().find(|covariate| covariate.name == name) {
            return Ok(covariate.by_row(self));
        }
        if let Some(available) = self.available.as_ref().filter(|_| self.availability_name() == Some(name)) {
            return Ok(Cow::Owned(Values::Numbers(available.of_row.iter().map(|&is| is.into()).collect())));
        }
        let observations = self.observation.iter().map(|&observation| observation as usize);
        Ok(match self.kept().find(|kept| kept.0 == name).ok_or_else(|| self.no_such_column(name))?.1 {
            Kept::OfRow(values) => Cow::Borrowed(values),
            Kept::OfObservation(values) => Cow::Owned(values.at(observations)),
            Kept::Observation => Cow::Owned(Values::of_labels(&self.observation_names).at(observations)),
            Kept::CountFrom(first) => {
                let steps = self.spans().flat_map(|rows| 0..rows.len());
                Cow::Owned(Values::Numbers(steps.map(|step| first + step as f64).collect()))
            }
        })
    }

    /// The columns that make up the observation, with the numbers of any that were binned.
    pub(crate) fn observation_columns(&self) -> impl Iterator<Item = (&str, Cow<'_, Values>)> {
        // The step's column is the last.
        let names = self.kept.iter().rev().skip(1).rev().map(|kept| kept.0.as_str());
        names.filter_map(|name| Some((name, self.values(name).ok()?)))
    }

    /// The file's name for the column of availability, if the log has one.
    pub(crate) fn availability_name(&self) -> Option<&str> {
        self.available.as_ref().map(|_| set(&self.roles.available).map_or("available", String::as_str))
    }

    /// The name of the column that counts the steps, unless it is "step" and counts from 0.
    pub(crate) fn own_step_name(&self) -> Option<&str> {
        self.kept().find_map(|(name, kept)| match kept {
            Kept::CountFrom(first) if name != "step" || *first != 0.0 => Some(name),
            _ => None,
        })
    }

    /// A simulated log has no file, and goes by the names that it would be written with.
    fn kept(&self) -> impl Iterator<Item = (&str, &Kept)> {
        static SIMULATED: [(&str, Kept); 2] =
            [("observation", Kept::Observation), ("step", Kept::CountFrom(0.0))];
        let simulated = SIMULATED.iter().filter(|_| self.kept.is_empty()).map(|(name, kept)| (*name, kept));
        self.kept.iter().map(|(name, kept)| (name.as_str(), kept)).chain(simulated)
    }

    fn rule_column_names(&self) -> Vec<String> {
        let mut names = self.covariate_names();
        for name in self.availability_name().into_iter().chain(self.kept().map(|kept| kept.0)) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    fn no_such_column(&self, name: &str) -> Error {
        let unknown = Reference::from(name).resolve(&self.rule_column_names(), "column").err();
        let message = unknown.map(|error| error.message).unwrap_or_default();
        Error::policy(format!("{message} To test another of the file's columns, add it to covariates."))
    }
}
