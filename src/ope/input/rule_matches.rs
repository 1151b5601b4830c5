//! How many of the log's rows each rule of a policy decides.

use super::column_rules::AppliedRules;
use super::evaluation_input::EvaluationInput;
use super::target::label_windows;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::log::Log;
use crate::numeric::words::{listed, listed_labels};
use crate::policy::{CompiledPolicy, Policy, Table};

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
        let name = |rule: usize| format!("[{}]", listed_labels(&rules[rule].window));
        let mut found = Self::tally(input.log, &of_row, (rules.len(), &name), otherwise.is_some());
        found.has_unknown_label = input.target_names.observations.len() > input.names.observations.len();
        if !found.unmatched.is_empty() {
            let (unmatched, seen) = (listed(&found.unmatched), listed_labels(input.log.observations()));
            found.warnings.push(format!("These rules of the target match no row of the log: {unmatched}. The log's observations are {seen}."));
        }
        Ok(Some(found))
    }

    /// Counts so many rules, each with a name. Without a default, a row with no choice of action needs no rule.
    fn tally(
        log: &Log,
        of_row: &[u32],
        (rules, name): (usize, &dyn Fn(usize) -> String),
        has_default: bool,
    ) -> Self {
        let (mut rows, mut otherwise) = (vec![0; rules], 0);
        for (row, &rule) in of_row.iter().enumerate() {
            match rows.get_mut(rule as usize) {
                Some(rows) => *rows += 1,
                None => otherwise += usize::from(has_default || log.has_choice(row)),
            }
        }
        let unmatched = (0..rules).filter(|&rule| rows[rule] == 0).map(name).collect();
        Self { rows, otherwise, has_default, unmatched, has_unknown_label: false, warnings: Vec::new() }
    }
}

/// The rows that each rule of a policy decides, for the page's live counts. None unless it has rules on columns.
pub fn count_rules(log: &Log, policy: &Policy) -> Result<Option<RuleMatches>> {
    let Policy::Rules { rules, otherwise } = policy.unsoftened() else { return Ok(None) };
    let AppliedRules { of_row, mut warnings, has_unknown_label } = AppliedRules::new(log, rules)?;
    let name = |rule| format!("rule {}", rule + 1);
    let found = RuleMatches::tally(log, &of_row, (rules.len(), &name), otherwise.is_some());
    if !found.unmatched.is_empty() {
        warnings.push(format!(
            "These rules of the target decide no row of the log: {}.",
            listed(&found.unmatched)
        ));
    }
    Ok(Some(RuleMatches { has_unknown_label, warnings, ..found }))
}
