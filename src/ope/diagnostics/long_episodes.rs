//! What is worth saying of long episodes beyond their total: the value for each step, and an action's immediate effect.

use super::estimate::{Difference, Estimate};
use super::overlap::Overlap;
use crate::log::{Log, TreatmentProbability, is_action};
use crate::model::discounted_steps;
use crate::ope::inference::bootstrap::Bootstrap;
use crate::ope::inference::interval::Precision;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::linear_q::Question;
use crate::quantity::Quantity;
use serde::Serialize;

/// Episodes are few and long if there are fewer independent ones than the first number, with at least the second of steps.
const FEW_AND_LONG: [usize; 2] = [200, 20];
const FEWEST_UNITS: usize = 10;
const NO_TREATMENT: [&str; 8] = ["control", "placebo", "none", "nothing", "no", "off", "wait", "usual"];

/// The headline, divided by the number of steps in an episode.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PerStep {
    /// The divisor: the exact mean number of steps in the log's episodes, each counted with its discount.
    pub steps: f64,
    /// The target's mean reward for a step.
    pub value: Quantity,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// The behaviour policy's mean reward for a step.
    pub behavior_value: Quantity,
    /// The first less the second.
    pub difference: Option<Difference>,
}

/// What one of two actions adds to the reward of its own step, on average over the rows where the logger had a choice.
/// It leaves out every later effect, so it is not the value of any policy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ImmediateEffect {
    /// The treatment.
    pub action: String,
    /// The action that it is compared with.
    pub versus: String,
    /// A doubly robust estimate, adjusted for the covariates.
    pub value: Quantity,
    /// A 95% interval, unless the episodes are too few or the propensities can't be trusted.
    pub interval: Option<[f64; 2]>,
    /// The exact number of rows that it averages over.
    pub rows: usize,
}

impl PerStep {
    /// None unless the episodes are few and long.
    pub(crate) fn new(
        input: &EvaluationInput,
        headline: &Estimate,
        behavior_value: Quantity,
    ) -> Option<Self> {
        let log = input.log;
        (input.units < FEW_AND_LONG[0] && log.rows() >= FEW_AND_LONG[1] * log.episodes()).then_some(())?;
        // Episodes that are cut off count as if they had gone on.
        let lengths = log
            .spans()
            .zip(&log.terminated)
            .map(|(rows, &ended)| if ended { rows.len() } else { input.horizon });
        let steps = lengths.map(|length| discounted_steps(input.discount, length)).sum::<f64>()
            / log.episodes() as f64;
        let quantity = |total: Quantity| {
            Quantity::estimate(total.to_f64() / steps)
                .with_standard_error(total.standard_error.unwrap_or(f64::NAN) / steps)
        };
        let interval = |ends: Option<[f64; 2]>| ends.map(|ends| ends.map(|end| end / steps));
        let difference = headline.difference.as_ref()?;
        Some(Self {
            steps,
            value: quantity(headline.value?),
            interval: interval(headline.interval),
            behavior_value: quantity(behavior_value),
            difference: Some(Difference {
                value: quantity(difference.value),
                interval: interval(difference.interval),
                ..*difference
            }),
        })
    }
}

impl ImmediateEffect {
    /// None unless there are two actions and long episodes, and the logger's probabilities are logged or regressed.
    pub(crate) fn new(input: &EvaluationInput, overlap: &Overlap, bootstrap: &Bootstrap) -> Option<Self> {
        let log = input.log;
        (log.actions().len() == 2 && !input.is_staged() && input.units > 1 && input.ratios().is_ok())
            .then_some(())?;
        let (behavior, regressors) = (input.behavior().ok()?, input.design().regressors());
        let untreated = untreated(log);
        // Under a policy that takes the other action than the logged one, Q and V are the two actions' rewards.
        let policy = &|row: usize, out: &mut [f64]| {
            out.copy_from_slice(&[log.action[row], 1 - log.action[row]].map(f64::from))
        };
        let fitted =
            Question { prepared: input, regressors: &regressors, policy, discount: 0.0 }.cross_fit().ok()?;
        let effect = |row: usize| {
            let (action, logged) = (log.action[row] as usize, fitted.of_action[row]);
            let gain =
                logged - fitted.of_history[row] + (log.reward[row] - logged) / behavior.at(row)[action];
            if action == untreated { -gain } else { gain }
        };
        let had_choice = |row: &usize| behavior.at(*row).iter().all(|&p| p > 0.0);
        let rows = (0..log.rows()).filter(had_choice).count();
        let mean = Some((0..log.rows()).filter(had_choice).map(effect).sum::<f64>() / rows as f64)
            .filter(|mean| mean.is_finite())?;
        let scale = log.episodes() as f64 / rows as f64;
        let influence = |rows: std::ops::Range<usize>| {
            mean + scale * rows.filter(had_choice).map(|row| effect(row) - mean).sum::<f64>()
        };
        let replicates = bootstrap.of_mean(&log.spans().map(influence).collect::<Vec<_>>());
        let precision =
            Precision { episodes: log.episodes() as f64, units: input.units as f64, extremes: [0.0; 2] };
        let interval = precision
            .interval(&replicates)
            .filter(|_| input.units >= FEWEST_UNITS && overlap.trusts_propensities());
        Some(Self {
            action: log.actions()[1 - untreated].clone(),
            versus: log.actions()[untreated].clone(),
            value: Quantity::estimate(mean)
                .with_standard_error(interval.and(replicates.standard_error()).unwrap_or(f64::NAN)),
            interval,
            rows,
        })
    }
}

/// Which of two actions the other is compared with.
fn untreated(log: &Log) -> usize {
    let named = |is_it: &dyn Fn(&str) -> bool| log.actions().iter().position(|name| is_it(name));
    match (&log.available, &log.roles().treatment_probability) {
        (Some(available), _) => Some(available.untreated as usize),
        (_, Some(Some(TreatmentProbability::Of { action, .. }))) => named(&|name| !is_action(name, action)),
        _ => named(&|name| is_action(name, "0") || NO_TREATMENT.contains(&&*name.to_lowercase())),
    }
    .unwrap_or(0)
}
