//! Inverse probability of censoring weights, for episodes that are cut off and for outcomes that were not recorded.

use super::cross_fit::CrossFit;
use super::summary::ACTIONS_REMEMBERED;
use crate::error::Result;
use crate::learning::features::{of_categories, standardized};
use crate::ope::input::Place;
use crate::runtime::Progress;

/// Keeps the weights finite where an episode is nearly always lost.
const LARGEST_HAZARD: f64 = 0.98;

/// For each row: 0 if its episode is lost there, and otherwise 1 / P(not lost there).
pub fn censoring_weights(fit: CrossFit, progress: Progress) -> Result<Vec<f64>> {
    let (prepared, log) = (fit.prepared, fit.prepared.log);
    let mut weights = vec![1.0; log.rows()];

    let (actions, _) = of_categories(&log.action, 3 * ACTIONS_REMEMBERED);
    let regressors = &fit.regressors.clone().with(&actions);
    let is_unrecorded = |place: Place| prepared.is_last(place) && prepared.is_unrecorded(place.0);
    let fit = CrossFit { regressors, ..fit };
    weigh(fit, &|_| true, &is_unrecorded, &mut weights, progress.part(0.0, 0.5))?;

    // An episode is cut off after its reward is seen, so the reward may be the reason.
    let reward = standardized(&log.reward);
    let fit = CrossFit { regressors: &regressors.clone().with(&reward), ..fit };
    let is_cut = |place: Place| prepared.is_last(place) && prepared.is_cut_off(place.0);
    weigh(
        fit,
        &|place| !prepared.is_last(place) || is_cut(place),
        &is_cut,
        &mut weights,
        progress.part(0.5, 1.0),
    )?;
    Ok(weights)
}

/// Multiplies the weights by those for one way of being lost.
fn weigh(
    fit: CrossFit,
    is_at_risk: &dyn Fn(Place) -> bool,
    is_lost: &dyn Fn(Place) -> bool,
    weights: &mut [f64],
    progress: Progress,
) -> Result<()> {
    let prepared = fit.prepared;
    let step = |place| prepared.step(place);
    let mut has_losses = vec![false; prepared.horizon];
    prepared.places().filter(|&place| is_lost(place)).for_each(|place| has_losses[step(place)] = true);
    let places: Vec<Place> =
        prepared.places().filter(|&place| has_losses[step(place)] && is_at_risk(place)).collect();
    if places.is_empty() {
        return Ok(());
    }
    // For each step, the rows at risk, and the weight of those that go on.
    let mut sums = vec![[0.0; 2]; prepared.horizon];
    fit.classify(&places, (2, &|place| is_lost(place).into()), progress, &mut |place, found| {
        let weight = if is_lost(place) { 0.0 } else { 1.0 / (1.0 - found[1].min(LARGEST_HAZARD)) };
        let (sums, count) = (&mut sums[step(place)], prepared.sampling_weight(place.0));
        weights[place.1] *= weight;
        *sums = [sums[0] + count, sums[1] + count * weight];
    })?;
    // Those that go on make up for exactly those that were lost at their step. With no features, this is Kaplan and Meier's.
    for &place in places.iter().filter(|&&place| !is_lost(place)) {
        weights[place.1] *= sums[step(place)][0] / sums[step(place)][1].max(f64::MIN_POSITIVE);
    }
    Ok(())
}
