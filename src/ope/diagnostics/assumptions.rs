//! What every estimate assumes.

use crate::numeric::words::{count, number};
use crate::ope::input::evaluation_input::EvaluationInput;

pub fn assumptions(input: &EvaluationInput) -> Vec<String> {
    let units = if input.units < input.log.episodes() { "Clusters" } else { "Episodes" };
    let mut list = vec![
        "No unmeasured confounding: whatever the logging policy used is in the log's observations or covariates, or in its behaviour probabilities.".into(),
        "The target was chosen without this log. A policy that was learned or tuned on it must be judged on other episodes.".into(),
        format!("{units} are independent, and the target would meet the same conditions as the log did."),
        "No reward is much larger, or smaller, than those in the log. A log can't show an event that it holds no example of.".into(),
    ];
    if !input.log.covariates.is_empty() {
        list.push("Each covariate was measured before the action in its row.".into());
    }
    if input.horizon > 1 {
        let (steps, discount) = (input.horizon, number(input.discount));
        list.push(format!("A value is the sum of rewards over the first {steps} steps, with a discount of {discount}. Nothing is added for later steps."));
    }
    if let Some(censoring) = &input.censoring {
        let given = if censoring.stratified {
            "the step and the last observation, action and reward"
        } else {
            "the step"
        };
        list.push(format!(
            "Independent censoring: the log cuts off {} before step {}. Given {given}, they would have gone on like the episodes that were not cut off.",
            count(censoring.episodes, "episode"),
            input.horizon
        ));
    }
    list
}
