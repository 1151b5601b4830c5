//! The behaviour policy's probability of every action: from the logged propensities, or else estimated.

use super::cross_fit::CrossFit;
use super::summary::SHORT_EPISODES;
use crate::error::Result;
use crate::limits::TARGET_PROBABILITIES;
use crate::ope::input::{Behavior, Place, PreparedLog};
use crate::runtime::Progress;

/// Logged propensities are the same within this factor, which allows for rounding.
const SAME: f64 = 1.02;

/// None unless the logged propensities settle it: there are two actions, or the logger is the same in all rows, or in all
/// with the same observation and step.
pub fn logged_behavior(prepared: &PreparedLog) -> Option<Behavior> {
    let (log, actions) = (prepared.log, prepared.log.actions().len());
    let logged = log.behavior_probability.as_deref()?;
    TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64).ok()?;
    let mut probabilities = match actions {
        ..=2 => vec![1.0; log.rows() * actions],
        _ => tabulate(prepared, logged, false).or_else(|| tabulate(prepared, logged, true))?,
    };
    // The other actions share what the logged one leaves.
    for ((row, &action), &p) in probabilities.chunks_exact_mut(actions).zip(&log.action).zip(logged) {
        row[action as usize] = 0.0;
        let rest: f64 = row.iter().sum();
        row.iter_mut().for_each(|other| *other *= (1.0 - p) / rest.max(f64::MIN_POSITIVE));
        row[action as usize] = if rest > 0.0 { p } else { 1.0 };
    }
    Some(Behavior { actions, probabilities, estimated: None })
}

fn tabulate(prepared: &PreparedLog, logged: &[f64], by_observation: bool) -> Option<Vec<f64>> {
    let (log, actions) = (prepared.log, prepared.log.actions().len());
    let steps = if prepared.horizon <= SHORT_EPISODES { prepared.horizon } else { 1 };
    let keys = log.spans().flat_map(|rows| rows.enumerate()).map(|(step, row)| {
        usize::from(by_observation) * (log.observation[row] as usize * steps + step.min(steps - 1))
    });
    let size = (keys.clone().max()? + 1) as u64 * actions as u64;
    let mut table = vec![0.0; TARGET_PROBABILITIES.check(size).ok()?];
    let free = || keys.clone().enumerate().filter(|&(row, _)| prepared.is_available(row));
    for (row, key) in free() {
        let known = &mut table[key * actions + log.action[row] as usize];
        *known = if *known > 0.0 { *known } else { logged[row] };
        if !(1.0 / SAME..=SAME).contains(&(logged[row] / *known)) {
            return None;
        }
    }
    let sums: Vec<f64> = table.chunks_exact(actions).map(|row| row.iter().sum()).collect();
    let is_whole = free().all(|(_, key)| sums[key] > 1.0 / SAME);
    is_whole.then(|| keys.flat_map(|key| table[key * actions..][..actions].to_vec()).collect())
}

/// Classifies the actions at all steps together. Short episodes may have another logger at each step, so they are also
/// classified step by step, and whichever predicts the held-out actions better is taken.
pub fn estimated_behavior(fit: CrossFit, progress: Progress) -> Result<Behavior> {
    let (prepared, is_short) = (fit.prepared, (2..=SHORT_EPISODES).contains(&fit.prepared.horizon));
    let pooled =
        classify(fit, vec![prepared.places().collect()], progress.share(0, 1 + usize::from(is_short)))?;
    if !is_short {
        return Ok(pooled);
    }
    let steps = (0..prepared.horizon).map(|step| prepared.at_step(step).collect()).collect();
    let by_step = classify(fit, steps, progress.share(1, 2))?;
    let likelihood =
        |behavior: &Behavior| behavior.estimated.iter().flatten().map(|&p| libm::log(p)).sum::<f64>();
    Ok(if likelihood(&by_step) > likelihood(&pooled) { by_step } else { pooled })
}

fn classify(fit: CrossFit, mut groups: Vec<Vec<Place>>, progress: Progress) -> Result<Behavior> {
    let (prepared, log, actions) = (fit.prepared, fit.prepared.log, fit.prepared.log.actions().len());
    let mut probabilities = vec![0.0; TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?];
    let mut estimated = vec![1.0; log.rows()];
    (0..log.rows()).for_each(|row| probabilities[row * actions + log.action[row] as usize] = 1.0);
    groups.iter_mut().for_each(|places| places.retain(|place| prepared.is_available(place.1)));
    for (index, places) in groups.iter().enumerate().filter(|group| !group.1.is_empty()) {
        let floors = floors(actions, places.iter().map(|place| log.action[place.1]));
        let part = progress.share(index, groups.len());
        fit.classify(places, (actions, &|(_, row)| log.action[row]), part, &mut |(_, row), found| {
            let action = log.action[row] as usize;
            probabilities[row * actions..][..actions].copy_from_slice(found);
            estimated[row] = found[action].max(floors[action]);
        })?;
    }
    Ok(Behavior { actions, probabilities, estimated: Some(estimated) })
}

/// The least estimate for each action: its share of these rows, times the bound 5 / (√n ln n) of Gruber et al. (2022).
/// Otherwise one held-out row that the fit finds unlikely would outweigh all the others.
fn floors(actions: usize, taken: impl Iterator<Item = u32>) -> Vec<f64> {
    let mut counts = vec![0.0; actions];
    taken.for_each(|action| counts[action as usize] += 1.0);
    let rows: f64 = counts.iter().sum();
    let bound = (5.0 / (rows.sqrt() * libm::log(rows))).min(0.1);
    counts.iter().map(|count| bound * count / rows).collect()
}
