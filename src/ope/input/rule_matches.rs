//! How many of the log's rows each rule of a table policy decides.

use super::evaluation_input::EvaluationInput;
use super::target::index_windows;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::numeric::words::listed;
use crate::policy::{CompiledPolicy, Policy, Table};
use serde::Serialize;

/// The rows that each rule of a table target matched.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct RuleMatches {
    /// The exact number of rows for each rule, in the order given.
    pub rows: Vec<usize>,
    /// The exact number of rows that no rule matched.
    pub otherwise: usize,
    /// Whether the target says what to do at those rows. If not, it is taken to act uniformly.
    #[serde(skip)]
    pub(crate) has_default: bool,
    /// The windows of the rules that matched no row.
    #[serde(skip)]
    pub(crate) unmatched: Vec<String>,
    /// Whether some rule names a label that the log lacks, which may be a misspelling.
    #[serde(skip)]
    pub(crate) has_unknown_label: bool,
}

impl RuleMatches {
    /// None unless the target is a table, or is made from one.
    pub(crate) fn new(input: &EvaluationInput) -> Result<Option<Self>> {
        let (mut policy, mut longest) = (&input.policy, usize::MAX);
        while let Policy::Lifted { policy: inner, .. } | Policy::EpsilonGreedy { policy: inner, .. } = policy
        {
            if let Policy::Lifted { abstraction: Abstraction::Window { length }, .. } = policy {
                longest = longest.min(*length as usize);
            }
            policy = inner;
        }
        let Policy::Table { rules, otherwise } = policy else { return Ok(None) };
        let net = |epsilon| input.net(epsilon);
        let table = Table::new(rules, otherwise.as_ref(), input.target_names.domain(input, &net))?;
        let mut rule_of_window = Vec::new();
        let windows = index_windows(input, table.memory_needed().window.min(longest), &mut |window| {
            rule_of_window.push(table.matching_rule(window).unwrap_or(rules.len()));
            Ok(())
        })?;
        let mut rows = vec![0; rules.len() + 1];
        windows.iter().for_each(|&window| rows[rule_of_window[window as usize]] += 1);
        let unmatched = rules.iter().zip(&rows).filter(|(_, rows)| **rows == 0);
        Ok(Some(Self {
            unmatched: unmatched.map(|(rule, _)| format!("[{}]", rule.window.join(", "))).collect(),
            otherwise: rows.pop().unwrap_or(0),
            rows,
            has_default: otherwise.is_some(),
            has_unknown_label: input.target_names.observations.len() > input.names.observations.len(),
        }))
    }

    pub(crate) fn warning(&self, observations: &[String]) -> Option<String> {
        (!self.unmatched.is_empty()).then(|| {
            format!(
                "These rules of the target match no row of the log: {}. The log's observations are {}.",
                listed(&self.unmatched),
                listed(observations)
            )
        })
    }
}
