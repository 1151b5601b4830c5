//! How many of the log's rows each rule of a policy decides.

use super::column_rules::AppliedRules;
use super::evaluation_input::EvaluationInput;
use super::target::label_windows;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::log::Log;
use crate::numeric::words::{listed, listed_labels};
use crate::policy::{ColumnRule, CompiledPolicy, Policy, Table};

/// The rows that each rule of the target decided.
#[apply(data!)]
pub struct RuleMatches {
    /// The exact number of rows for each rule, in the order given.
    pub rows: Vec<usize>,
    /// The exact number of rows that no rule matched.
    pub otherwise: usize,
    /// Whether the target says what to do at those rows. If not, there is no answer.
    #[serde(skip)]
    pub(crate) has_default: bool,
    /// The rules that matched no row.
    #[serde(skip)]
    pub(crate) unmatched: Vec<String>,
    /// Whether some rule names a label that the log lacks, which may be a misspelling.
    #[serde(skip)]
    pub(crate) has_unknown_label: bool,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

impl RuleMatches {
    /// None unless the target has rules, or is made from a policy that has.
    pub(crate) fn new(input: &EvaluationInput) -> Result<Option<Self>> {
        let (mut policy, mut longest) = (&input.policy, usize::MAX);
        while let Policy::Lifted { policy: inner, .. } | Policy::EpsilonGreedy { policy: inner, .. } = policy
        {
            if let Policy::Lifted { abstraction: Abstraction::Window { length }, .. } = policy {
                longest = longest.min(*length as usize);
            }
            policy = inner;
        }
        let Policy::Table { rules, otherwise } = policy else { return count_rules(input.log, policy) };
        let net = |epsilon| input.net(epsilon);
        let table = Table::new(rules, otherwise.as_ref(), input.target_names.domain(input, &net))?;
        let of_row = label_windows(input, table.memory_needed().window.min(longest), &mut |window| {
            Ok(table.matching_rule(window).unwrap_or(rules.len()) as u32)
        })?;
        let (rows, left) = tally(input.log, &of_row, rules.len(), otherwise.is_some());
        let unmatched = rules.iter().zip(&rows).filter(|(_, rows)| **rows == 0);
        let unmatched: Vec<String> =
            unmatched.map(|(rule, _)| format!("[{}]", listed_labels(&rule.window))).collect();
        let warning = (!unmatched.is_empty()).then(|| {
            format!(
                "These rules of the target match no row of the log: {}. The log's observations are {}.",
                listed(&unmatched),
                listed_labels(input.log.observations())
            )
        });
        Ok(Some(Self {
            warnings: Vec::from_iter(warning),
            unmatched,
            otherwise: left,
            rows,
            has_default: otherwise.is_some(),
            has_unknown_label: input.target_names.observations.len() > input.names.observations.len(),
        }))
    }

    fn of_columns(log: &Log, rules: &[ColumnRule], has_default: bool) -> Result<Self> {
        let AppliedRules { of_row, mut warnings, has_unknown_label } = AppliedRules::new(log, rules)?;
        let (rows, otherwise) = tally(log, &of_row, rules.len(), has_default);
        let unmatched: Vec<String> = (0..rules.len())
            .filter(|&rule| rows[rule] == 0)
            .map(|rule| format!("rule {}", rule + 1))
            .collect();
        warnings.extend(
            (!unmatched.is_empty()).then(|| {
                format!("These rules of the target decide no row of the log: {}.", listed(&unmatched))
            }),
        );
        Ok(Self { rows, otherwise, has_default, unmatched, has_unknown_label, warnings })
    }
}

/// The rows of each rule, and those of none. Without a default, a row with no choice of action needs no rule.
fn tally(log: &Log, of_row: &[u32], rules: usize, has_default: bool) -> (Vec<usize>, usize) {
    let (mut rows, mut left) = (vec![0; rules], 0);
    for (row, &rule) in of_row.iter().enumerate() {
        match rows.get_mut(rule as usize) {
            Some(rows) => *rows += 1,
            None => left += usize::from(has_default || log.has_choice(row)),
        }
    }
    (rows, left)
}

/// The rows that each rule of a policy decides, for the page's live counts. None unless it has rules on columns.
pub fn count_rules(log: &Log, policy: &Policy) -> Result<Option<RuleMatches>> {
    let Policy::Rules { rules, otherwise } = policy.unsoftened() else { return Ok(None) };
    RuleMatches::of_columns(log, rules, otherwise.is_some()).map(Some)
}
