//! Q for short episodes: a cross-fitted regression for each step, from the last backwards.

use super::cross_fit::CrossFit;
use super::targeting::Targeting;
use crate::error::Result;
use crate::numeric::vector::dot;
use crate::ope::input::{FittedValues, Place};
use crate::runtime::Progress;

/// Some rows, each with a prediction for each action.
struct Predictions {
    actions: usize,
    places: Vec<Place>,
    values: Vec<f64>,
}

impl Predictions {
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
            fit.regress((&followed, &places), outcome, progress, &mut |_, found| values.extend(found))?;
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

/// What the regressions of every target share.
pub struct StepwiseQ<'a> {
    fit: CrossFit<'a>,
    last_step: Predictions,
}

impl<'a> StepwiseQ<'a> {
    /// With one action, Q is V.
    pub fn new(fit: CrossFit<'a>, actions: usize, progress: Progress) -> Result<Self> {
        let (step, reward) = (fit.prepared.horizon - 1, |(_, row): Place| fit.prepared.log.reward[row]);
        Ok(Self { fit, last_step: Predictions::new(fit, step, (actions, &reward), progress)? })
    }

    /// Each step regresses Retrace's return (Munos et al., 2016), which adds back part of what later fits have missed.
    pub fn values(&self, targeting: &Targeting, progress: Progress) -> Result<FittedValues> {
        let (prepared, log) = (self.fit.prepared, self.fit.prepared.log);
        let (mut fitted, mut later) = (FittedValues::zeros(log.rows()), vec![0.0; log.episodes()]);
        self.last_step.write(targeting, &mut fitted);
        for step in (1..prepared.horizon).rev() {
            for (episode, row) in prepared.at_step(step) {
                let error = log.reward[row] + targeting.discount * later[episode] - fitted.of_action[row];
                let trace = (targeting.ratios[row] * prepared.censoring_weight(row)).min(1.0);
                later[episode] = fitted.of_history[row] + trace * error;
            }
            let outcome = |(episode, row): Place| log.reward[row] + targeting.discount * later[episode];
            let part = progress.share(prepared.horizon - 1 - step, prepared.horizon - 1);
            Predictions::new(self.fit, step - 1, (self.last_step.actions, &outcome), part)?
                .write(targeting, &mut fitted);
        }
        Ok(fitted)
    }
}

/// From the user's own Q, which is a column for each action.
pub fn given_q(columns: &[Vec<f64>], targeting: &Targeting) -> FittedValues {
    let places: Vec<Place> = targeting.prepared.places().collect();
    let values = places.iter().flat_map(|place| columns.iter().map(|column| column[place.1])).collect();
    let mut fitted = FittedValues::zeros(places.len());
    Predictions { actions: columns.len(), places, values }.write(targeting, &mut fitted);
    fitted
}
