//! What every estimate assumes.

use crate::ope::input::EvaluationInput;

pub fn assumptions(input: &EvaluationInput) -> Vec<String> {
    let units = if input.units < input.log.episodes() { "Clusters" } else { "Episodes" };
    let mut list = vec![
        "No unmeasured confounding: whatever the logging policy used is in the log's observations or covariates, or in its logged probabilities.".into(),
        "The target was chosen without this log. A policy that was learned or tuned on it must be judged on other episodes.".into(),
        format!("{units} are independent, and the target would meet the same conditions as the log did."),
        "No reward is much larger, or smaller, than those in the log. A log can't show an event that it holds no example of.".into(),
    ];
    if !input.log.covariates.is_empty() {
        list.push("Each covariate was measured before the action in its row.".into());
    }
    if input.horizon > 1 {
        let steps = input.horizon;
        let discount = match input.discount {
            1.0 => "no discount".into(),
            discount => format!("a discount of {discount}"),
        };
        list.push(format!("A value is the sum of rewards over the first {steps} steps, with {discount}. Nothing is added for later steps."));
    }
    if input.censoring.is_some() {
        list.push("Independent censoring: given its covariates and history, an episode with a missing outcome would have gone on like those that were followed.".into());
    }
    list
}
