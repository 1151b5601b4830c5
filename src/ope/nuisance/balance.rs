//! Balancing (Deville and Särndal, 1992): moves estimated ratios until each action's rows have the mean features that the
//! target gives that action.
//!
//! Q and the propensities are both shrunk, to predict well. With many weak confounders, what both miss is a bias that no
//! interval shows. Balanced weights leave none that is linear in the features, and their noise does show.

use super::targeting::Targeting;
use crate::error::Result;
use crate::learning::features::Regressors;
use crate::learning::regression::Gram;
use crate::learning::spread_indices;
use crate::numeric::vector::{add_outer, dot};
use crate::runtime::Progress;

/// In rows for each feature. It keeps the weights steady where an action has hardly more rows than features.
const PENALTY: f64 = 0.1;
/// The features' spread among an action's rows is taken from this many of them for each feature.
const ROWS_FOR_A_FEATURE: usize = 200;
/// No ratio is multiplied or divided by more.
const FURTHEST: f64 = 10.0;

/// Logged propensities are right, and so are left alone.
pub fn balance(targeting: &mut Targeting, regressors: &Regressors, progress: Progress) -> Result<()> {
    let Targeting { prepared, ratios, target, by_action, .. } = targeting;
    let Some(target) = target.filter(|target| *by_action && target.has_estimated_propensities) else {
        return Ok(());
    };
    let (log, width, actions) = (prepared.log, regressors.width(), prepared.log.actions().len());
    let (mut features, mut shares) = (vec![0.0; width], vec![0.0; actions]);
    for step in 0..prepared.horizon {
        let (mut gaps, mut taken) = (vec![0.0; actions * width], vec![Vec::new(); actions]);
        for (episode, row) in prepared.at_step(step).filter(|place| prepared.is_available(place.1)) {
            progress.share(step, prepared.horizon).tick(episode, log.episodes())?;
            let (action, weight) = (log.action[row] as usize, prepared.sampling_weight(episode));
            regressors.write(row, &mut features);
            target.distribution(row, &mut shares);
            shares[action] -= ratios[row];
            add_outer(&mut gaps, weight, &shares, &features);
            taken[action].extend((ratios[row] > 0.0).then_some((row, weight * ratios[row])));
        }
        for (rows, gap) in taken.iter().zip(gaps.chunks_exact(width)).filter(|one| 2 * one.0.len() >= width) {
            let (sample, mut gram) =
                (spread_indices(rows.len(), ROWS_FOR_A_FEATURE * width), Gram::new(width));
            let stands_for = rows.len() as f64 / sample.len() as f64;
            for (row, weight) in sample.map(|index| rows[index]) {
                regressors.write(row, &mut features);
                gram.add(stands_for * weight, &features);
            }
            let mean = rows.iter().map(|one| one.1).sum::<f64>() / rows.len() as f64;
            let Some(slopes) = gram.solve(PENALTY * width as f64 * mean, gap) else { continue };
            for &(row, _) in rows {
                regressors.write(row, &mut features);
                ratios[row] *= (1.0 + dot(&slopes, &features)).clamp(1.0 / FURTHEST, FURTHEST);
            }
        }
    }
    Ok(())
}
