//! Labels that differ only in letter case, in width or in a final full stop are one label, unless a model tells them apart.

use super::Log;
use super::column::Column;
use super::labels::{Labels, fold_label};
use super::number::Decimal;
use crate::model::Model;
use crate::numeric::words::quoted;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// The names of some values, in order, and each row's index among them.
pub type Coded = (Vec<String>, Vec<u32>);

/// The actions and the observations as the file spells them, where some were joined.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Spellings {
    pub actions: Option<Coded>,
    pub observations: Option<Coded>,
}

/// A column's labels in these rows and, if that joined any, the same as they were spelt.
pub fn coded(
    column: &Column,
    order: &[u32],
    decimal: Decimal,
    warnings: &mut Vec<String>,
) -> (Coded, Option<Coded>) {
    let spelt = column.unified(decimal);
    let joined = Labels::in_one_spelling(Cow::Borrowed(&spelt));
    let Some(lost) = spelt.texts().find(|text| joined.find(text).is_none()) else {
        return (spelt.sorted(order), None);
    };
    warnings.push(format!(
        "In {}, spellings of one label were joined, such as {}.",
        quoted(&column.name),
        quoted(lost)
    ));
    (joined.sorted(order), Some(spelt.sorted(order)))
}

impl Log {
    /// The log with its labels as they were spelt, if the model has names that would be joined.
    pub(crate) fn spelt_for(&self, model: Option<&Model>) -> Cow<'_, Self> {
        let mut log = Cow::Borrowed(self);
        let Some(model) = model else { return log };
        let tells_apart = |names: &[String]| {
            names.iter().map(|name| fold_label(name)).collect::<FxHashSet<_>>().len() < names.len()
        };
        if let Some(spelt) = self.spellings.actions.as_ref().filter(|_| tells_apart(model.actions())) {
            let log = log.to_mut();
            // What is held for each action follows it to each of its spellings.
            let joined =
                |name: &String| self.action_names.iter().position(|one| fold_label(one) == fold_label(name));
            if let Some(fitted) = &mut log.fitted_values {
                *fitted = spelt.0.iter().map(|name| fitted[joined(name).unwrap_or(0)].clone()).collect();
            }
            if let Some(available) = &mut log.available {
                let untreated = &self.action_names[available.untreated as usize];
                available.untreated = spelt.0.iter().position(|name| name == untreated).unwrap_or(0) as u32;
            }
            (log.action_names, log.action) = spelt.clone();
        }
        if let Some(spelt) =
            self.spellings.observations.as_ref().filter(|_| tells_apart(model.observations()))
        {
            let log = log.to_mut();
            (log.observation_names, log.observation) = spelt.clone();
        }
        log
    }
}
