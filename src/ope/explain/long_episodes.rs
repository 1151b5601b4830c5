//! What is worth saying of long episodes beyond their total: the value for each step, and an action's immediate effect.

use crate::learning::regression::Learners;
use crate::log::{Log, TreatmentProbability, is_action};
use crate::model::discounted_steps;
use crate::numeric::effective_count;
use crate::ope::inference::{Difference, Scores};
use crate::ope::input::{EvaluationInput, Place};
use crate::ope::nuisance::{CrossFit, Summary};
use crate::ope::thresholds::LEAST_CLUSTERS;
use crate::quantity::Quantity;
use crate::runtime::Progress;

/// Episodes are few and long if there are fewer independent ones than the first number, with at least the second of steps.
const FEW_AND_LONG: [usize; 2] = [200, 20];
const NO_TREATMENT: [&str; 8] = ["control", "placebo", "none", "nothing", "no", "off", "wait", "usual"];

/// The answer, divided by the number of steps in an episode.
#[apply(data!)]
pub struct PerStep {
    /// The divisor: the exact mean number of steps in the log's episodes, each counted with its discount.
    pub steps: f64,
    /// The target's mean reward for a step.
    pub value: Quantity,
    /// Its interval.
    pub interval: Option<[f64; 2]>,
    /// The logging policy's mean reward for a step.
    pub behavior_value: Quantity,
    /// The first less the second.
    pub difference: Option<Difference>,
}

/// What one of two actions adds to the reward of its own step, on average over the rows where the logger had a choice.
/// It leaves out every later effect, so it is not the value of any policy.
#[apply(data!)]
pub struct ImmediateEffect {
    /// The treatment.
    pub action: String,
    /// The action that it is compared with.
    pub versus: String,
    /// A doubly robust estimate, adjusted for the covariates.
    pub value: Quantity,
    /// Its interval.
    pub interval: Option<[f64; 2]>,
    /// The exact number of rows that it averages over.
    pub rows: usize,
}

impl PerStep {
    /// None unless the episodes are few and long.
    pub(crate) fn new(
        input: &EvaluationInput,
        (value, ends): (Quantity, Option<[f64; 2]>),
        gap: &Difference,
        behavior_value: Quantity,
    ) -> Option<Self> {
        let log = input.log;
        if input.units >= FEW_AND_LONG[0] || log.rows() < FEW_AND_LONG[1] * log.episodes() {
            return None;
        }
        // Episodes that are cut off count as if they had gone on.
        let length = |episode| if log.terminated[episode] { log.span(episode).len() } else { input.horizon };
        let steps = (0..log.episodes()).map(|episode| discounted_steps(input.discount, length(episode)));
        let steps = steps.sum::<f64>() / log.episodes() as f64;
        let quantity = |total: Quantity| {
            Quantity::estimate(total.to_f64() / steps)
                .with_standard_error(total.standard_error.unwrap_or(f64::NAN) / steps)
        };
        let interval = |ends: Option<[f64; 2]>| ends.map(|ends| ends.map(|end| end / steps));
        let difference =
            Some(Difference { value: quantity(gap.value), interval: interval(gap.interval), ..*gap });
        let (value, interval, behavior_value) = (quantity(value), interval(ends), quantity(behavior_value));
        Some(Self { steps, value, interval, behavior_value, difference })
    }
}

impl ImmediateEffect {
    /// None unless there are two actions, and enough episodes for an interval.
    pub(crate) fn new(input: &EvaluationInput, summary: &Summary, z: f64) -> Option<Self> {
        let (log, behavior) = (input.log, input.behavior.as_ref().filter(|all| all.actions == 2)?);
        let (untreated, propensities) = (untreated(log), &input.propensities);
        let is_recorded = |place: Place| !input.is_unrecorded(place.0) || !input.is_last(place);
        let had_choice = |&place: &Place| is_recorded(place) && behavior.at(place.1).iter().all(|&p| p > 0.0);
        let places: Vec<Place> = input.places().filter(had_choice).collect();
        // For each unit, its rows and their effects.
        let (mut rows, mut effects) = (vec![0.0; input.units], vec![0.0; input.units]);
        let fit = CrossFit { prepared: input, regressors: &summary.regressors(), learners: Learners::Smooth };
        let mut add = |(episode, row): Place, found: &[f64]| {
            let (action, unit, weight) =
                (log.action[row] as usize, input.unit(episode), input.sampling_weight(episode));
            let gain =
                found[action] - found[1 - action] + (log.reward[row] - found[action]) / propensities[row];
            rows[unit] += weight;
            effects[unit] += weight * if action == untreated { -gain } else { gain };
        };
        places.first()?;
        fit.regress((&places, &places), (2, &|(_, row)| log.reward[row]), Progress::none(), &mut add).ok()?;
        let (total, size) = (rows.iter().sum::<f64>(), effective_count(rows.iter().copied()));
        let mean = effects.iter().sum::<f64>() / total;
        let terms = effects.iter().zip(rows).map(|(sum, rows)| (sum - rows * mean) / total);
        let scores = Scores::new(mean, terms.collect(), size);
        Some(Self {
            interval: Some(scores.interval(z).filter(|_| size >= LEAST_CLUSTERS)?),
            action: log.actions()[1 - untreated].clone(),
            versus: log.actions()[untreated].clone(),
            value: scores.estimate(),
            rows: places.len(),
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
