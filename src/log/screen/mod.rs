//! Looks for covariates that can't help, and for those that were probably measured after the action.

mod defects;
mod leaks;

pub use defects::defects;
pub use leaks::{by_name, by_next_row, by_values};

use crate::numeric::words::quoted;
use serde::Serialize;

/// A warning about one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ColumnWarning {
    /// The column's name.
    pub name: String,
    /// What was found and what to do, in whole sentences.
    pub reason: String,
}

/// What was found among a log's covariates.
#[derive(Default)]
pub struct Findings {
    /// Covariates that are empty, constant, copies or ids.
    pub useless: Vec<ColumnWarning>,
    /// Covariates that can be used, though perhaps not as they were read.
    pub doubtful: Vec<ColumnWarning>,
    pub after_action: Vec<ColumnWarning>,
}

impl Findings {
    /// Adds a finding, unless the covariate already has one of the kind.
    pub fn add_leak(&mut self, name: &str, evidence: &str) {
        if self.after_action.iter().all(|found| found.name != name) {
            let reason = format!(
                "{} was probably measured after the action: {evidence}. \
                If so, leave it out of the covariates, or it will bias the estimates.",
                quoted(name)
            );
            self.after_action.push(ColumnWarning { name: name.to_owned(), reason });
        }
    }

    pub fn into_warnings(self) -> impl Iterator<Item = String> {
        [self.after_action, self.useless, self.doubtful].into_iter().flatten().map(|found| found.reason)
    }
}
