//! Q for short episodes: a cross-fitted regression for each step, from the last backwards.

use super::cross_fit::{CrossFit, Place};
use super::targeting::Targeting;
use crate::error::Result;
use crate::numeric::vector::dot;
use crate::ope::input::FittedValues;
use crate::runtime::Progress;

/// Some rows, each with a prediction for each action.
pub struct Predictions {
    actions: usize,
    places: Vec<Place>,
    values: Vec<f64>,
}

impl Predictions {
    /// The mean reward at the last step, which is the same for every target.
    pub fn of_last_step(fit: CrossFit, actions: usize, progress: Progress) -> Result<Self> {
        Self::new(
            fit,
            fit.prepared.horizon - 1,
            (actions, &|(_, row)| fit.prepared.log.reward[row]),
            progress,
        )
    }

    fn new(
        fit: CrossFit,
        step: usize,
        outcome: (usize, &dyn Fn(Place) -> f64),
        progress: Progress,
    ) -> Result<Self> {
        let (actions, places) = (outcome.0, fit.prepared.at_step(step).collect::<Vec<_>>());
        let followed: Vec<Place> =
            places.iter().copied().filter(|place| fit.prepared.censoring_weight(place.1) > 0.0).collect();
        let mut values = Vec::with_capacity(places.len() * actions);
        if !followed.is_empty() {
            fit.regress((&followed, &places), outcome, progress, &mut |_, found| {
                values.extend_from_slice(found)
            })?;
        }
        Ok(Self { actions, places, values })
    }

    fn write(&self, targeting: &Targeting, fitted: &mut FittedValues) {
        let mut probabilities = vec![1.0 / self.actions as f64; self.actions];
        for (&(_, row), values) in self.places.iter().zip(self.values.chunks_exact(self.actions)) {
            let behavior = targeting.prepared.behavior.as_ref().filter(|_| self.actions > 1);
            match (targeting.target, behavior) {
                (Some(target), _) => target.distribution(row, &mut probabilities),
                (None, Some(behavior)) => probabilities.copy_from_slice(behavior.at(row)),
                (None, None) => {}
            }
            fitted.of_history[row] = dot(values, &probabilities);
            fitted.of_action[row] = match targeting.by_action {
                true => values[targeting.prepared.log.action[row] as usize],
                false => fitted.of_history[row],
            };
        }
    }
}

/// Each step regresses Retrace's return (Munos et al., 2016), which adds back part of what later fits have missed.
pub fn stepwise_q(
    fit: CrossFit,
    targeting: &Targeting,
    last_step: &Predictions,
    progress: Progress,
) -> Result<FittedValues> {
    let (prepared, log) = (fit.prepared, fit.prepared.log);
    let (mut fitted, mut later) = (FittedValues::zeros(log.rows()), vec![0.0; log.episodes()]);
    for step in (0..prepared.horizon).rev() {
        let outcome = |(episode, row): Place| log.reward[row] + targeting.discount * later[episode];
        if step + 1 == prepared.horizon {
            last_step.write(targeting, &mut fitted);
        } else {
            let part = progress.share(prepared.horizon - 2 - step, prepared.horizon - 1);
            Predictions::new(fit, step, (last_step.actions, &outcome), part)?.write(targeting, &mut fitted);
        }
        for (episode, row) in prepared.at_step(step).filter(|_| step > 0) {
            let error = log.reward[row] + targeting.discount * later[episode] - fitted.of_action[row];
            let trace = (targeting.ratios[row] * prepared.censoring_weight(row)).min(1.0);
            later[episode] = fitted.of_history[row] + trace * error;
        }
    }
    Ok(fitted)
}

/// From the user's own Q, which is a column for each action.
pub fn given_q(columns: &[Vec<f64>], targeting: &Targeting) -> FittedValues {
    let places: Vec<Place> = super::cross_fit::all_places(targeting.prepared).collect();
    let values = places.iter().flat_map(|place| columns.iter().map(|column| column[place.1])).collect();
    let mut fitted = FittedValues::zeros(places.len());
    Predictions { actions: columns.len(), places, values }.write(targeting, &mut fitted);
    fitted
}
