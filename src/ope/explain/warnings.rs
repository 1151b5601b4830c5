//! What was doubtful in matching a model and a target to the log.

use crate::numeric::words::quoted;
use crate::ope::checks::LogChecks;
use crate::ope::input::{EvaluationInput, PreparedLog};
use crate::ope::nuisance::Summary;
use crate::ope::thresholds::SLIGHT;

pub fn of_log(prepared: &PreparedLog, summary: &Summary) -> Vec<String> {
    let pooled = summary.pooled.iter().filter(|(_, share)| *share > SLIGHT).map(|(name, _)| {
        format!("{} has too many rare categories for a regression, so they are merged.", quoted(name))
    });
    prepared.names.warnings.iter().chain(&prepared.names.ambiguities).cloned().chain(pooled).collect()
}

pub fn of_target(input: &EvaluationInput, checks: &LogChecks) -> Vec<String> {
    let of_rules = checks.rules.iter().flat_map(|rules| &rules.warnings);
    input.target_names.warnings.iter().chain(of_rules).cloned().collect()
}
