//! The behaviour policy's probability of every action, where the log gives at most that of the logged one.

use super::prepared_log::{Behavior, PreparedLog};
use crate::error::{Error, Result};
use crate::learning::{Logistic, spread_indices};
use crate::limits::TARGET_PROBABILITIES;

/// A logistic regression is fitted on at most as many rows as cost this many multiplications in one pass.
const FITTING_WORK: usize = 4_000_000;
const FEWEST_ROWS_FITTED: usize = 10_000;
/// Logged propensities are the same within this factor, which allows for rounding.
const SAME: f64 = 1.02;

impl PreparedLog<'_> {
    /// It agrees with [`Self::propensities`] on the logged actions, wherever those are known.
    pub fn behavior(&self) -> Result<&Behavior> {
        self.behavior.get_or_init(|| self.complete_behavior()).as_ref().map_err(Error::clone)
    }

    /// From the covariates alone, whatever propensities the log holds.
    pub(super) fn regressed_behavior(&self) -> Result<Behavior> {
        let actions = self.log.actions().len();
        TARGET_PROBABILITIES.check(self.log.rows() as u64 * actions as u64)?;
        Ok(Behavior { actions, probabilities: self.regress_actions(), is_exact: false })
    }

    fn complete_behavior(&self) -> Result<Behavior> {
        let (log, actions) = (self.log, self.log.actions().len());
        TARGET_PROBABILITIES.check(log.rows() as u64 * actions as u64)?;
        let logged = log.behavior_probability.as_deref().filter(|_| !self.estimates_propensities);
        let propensities = match logged {
            Some(logged) => logged,
            None if self.has_covariates() => return self.regressed_behavior(),
            None => &self.window_propensities()?.of_row,
        };
        let known = match actions {
            ..=2 => Some(vec![1.0; log.rows() * actions]),
            _ => self.tabulate(propensities, false).or_else(|| self.tabulate(propensities, true)),
        };
        let is_exact = known.is_some() && logged.is_some();
        let mut probabilities = known.unwrap_or_else(|| self.regress_actions());
        // The other actions share what the logged one leaves.
        for ((row, &action), &p) in probabilities.chunks_exact_mut(actions).zip(&log.action).zip(propensities)
        {
            row[action as usize] = 0.0;
            let rest: f64 = row.iter().sum();
            row.iter_mut().for_each(|other| *other *= (1.0 - p) / rest.max(f64::MIN_POSITIVE));
            row[action as usize] = if rest > 0.0 { p } else { 1.0 };
        }
        Ok(Behavior { actions, probabilities, is_exact })
    }

    /// Every row's distribution, if the logged propensities show the logger to be the same in all rows, or in all with
    /// the same observation and stage.
    fn tabulate(&self, propensities: &[f64], by_observation: bool) -> Option<Vec<f64>> {
        let (log, actions, stages) = (self.log, self.log.actions().len(), self.stages());
        let keys = log.spans().flat_map(|rows| rows.enumerate()).map(|(step, row)| {
            usize::from(by_observation) * (log.observation[row] as usize * stages + step.min(stages - 1))
        });
        let size = (keys.clone().max()? + 1) as u64 * actions as u64;
        let mut table = vec![0.0; TARGET_PROBABILITIES.check(size).ok()?];
        let free = || keys.clone().enumerate().filter(|&(row, _)| self.is_available(row));
        for (row, key) in free() {
            let known = &mut table[key * actions + log.action[row] as usize];
            *known = if *known > 0.0 { *known } else { propensities[row] };
            (1.0 / SAME..=SAME).contains(&(propensities[row] / *known)).then_some(())?;
        }
        let sums: Vec<f64> = table.chunks_exact(actions).map(|row| row.iter().sum()).collect();
        free().all(|(_, key)| sums[key] > 1.0 / SAME).then_some(())?;
        Some(keys.flat_map(|key| table[key * actions..][..actions].to_vec()).collect())
    }

    /// Multinomial logistic regression on the design, for each stage, and fitted on the folds that a row is not in.
    fn regress_actions(&self) -> Vec<f64> {
        let (log, actions, regressors) = (self.log, self.log.actions().len(), self.design().regressors());
        let (width, folds, stages) = (regressors.width(), self.regression_folds(), self.stages());
        let mut probabilities = vec![0.0; log.rows() * actions];
        let mut groups = vec![vec![Vec::new(); folds]; stages];
        for (episode, rows) in log.spans().enumerate() {
            for (step, row) in rows.enumerate() {
                match self.is_available(row) {
                    true => groups[step.min(stages - 1)][self.fold_of(episode, folds)].push(row),
                    false => probabilities[row * actions + log.action[row] as usize] = 1.0,
                }
            }
        }
        let (most_rows, mut features) =
            ((FITTING_WORK / (width * actions)).max(FEWEST_ROWS_FITTED), vec![0.0; width]);
        for by_fold in &groups {
            let floors = floors(actions, by_fold.iter().flatten().map(|&row| log.action[row]));
            for (fold, held_out) in by_fold.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                let others = [&by_fold[..fold], &by_fold[fold + 1..]].concat().concat();
                let others = if others.is_empty() { held_out } else { &others };
                let rows: Vec<usize> =
                    spread_indices(others.len(), most_rows).map(|index| others[index]).collect();
                let labels: Vec<usize> = rows.iter().map(|&row| log.action[row] as usize).collect();
                let model = Logistic::fit(&regressors.matrix(&rows), width, &labels);
                for &row in held_out {
                    let out = &mut probabilities[row * actions..][..actions];
                    regressors.write(row, &mut features);
                    model.predict(&features, out);
                    out.iter_mut().zip(&floors).for_each(|(p, &floor)| *p = p.max(floor));
                    crate::numeric::vector::normalize(out);
                }
            }
        }
        probabilities
    }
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
