//! The behaviour policy's probability of each logged action: the log's own, or an estimate.

use super::abstract_states::AbstractStates;
use super::needs::{Need, needs};
use super::prepared_log::{Behavior, EstimatedPropensities, PreparedLog};
use crate::abstraction::Abstraction;
use crate::error::{Error, Result};

const LONGEST_WINDOW: usize = 6;

/// Dividing by a smaller propensity could overflow.
const LEAST_PROPENSITY: f64 = 1e-200;

impl PreparedLog<'_> {
    /// π_b of the logged action, for each row.
    pub fn propensities(&self) -> Result<&[f64]> {
        if self.estimates_propensities {
            return self.estimated_propensities();
        }
        match &self.log.behavior_probability {
            Some(logged) if *self.divisible.get_or_init(|| logged.iter().all(|&p| p >= LEAST_PROPENSITY)) => {
                Ok(logged)
            }
            Some(_) => Err(needs("behaviour probabilities of at least 1e-200. Check that column")),
            None => Err(Need::Propensities.unmet()),
        }
    }

    /// From the covariates if there are any, and otherwise from a window of observations.
    pub fn estimated_propensities(&self) -> Result<&[f64]> {
        if !self.has_covariates() {
            return Ok(&self.window_propensities()?.of_row);
        }
        let of_logged = |behavior: &Behavior| {
            (0..).zip(&self.log.action).map(|(row, &action)| behavior.at(row)[action as usize]).collect()
        };
        let regressed = self.regressed.get_or_init(|| match self.estimates_propensities {
            true => self.behavior().map(of_logged),
            false => self.regressed_behavior().map(|behavior| of_logged(&behavior)),
        });
        regressed.as_deref().map_err(Error::clone)
    }

    /// How strongly the logger's choices depend on observations that were binned. It is 0 if none were.
    pub fn dependence_on_bins(&self) -> Result<f64> {
        Ok(if self.log.binned { self.window_propensities()?.dependence(self) } else { 0.0 })
    }

    pub fn window_propensities(&self) -> Result<&EstimatedPropensities> {
        self.estimated.get_or_init(|| EstimatedPropensities::new(self)).as_ref().map_err(Error::clone)
    }
}

impl EstimatedPropensities {
    /// Lengthens the window for as long as the Bayesian information criterion improves.
    pub fn new(prepared: &PreparedLog) -> Result<Self> {
        let penalty = libm::log(prepared.log.rows() as f64) / 2.0;
        let score = |fit: &Self| fit.log_likelihood - fit.parameters * penalty;
        let mut best = Self::on_window(prepared, 1)?;
        for window in 2..=LONGEST_WINDOW.min(prepared.horizon) as u32 {
            match Self::on_window(prepared, window) {
                Ok(longer) if score(&longer) > score(&best) => best = longer,
                _ => break,
            }
        }
        Ok(best)
    }

    fn on_window(prepared: &PreparedLog, window: u32) -> Result<Self> {
        let states = AbstractStates::new(prepared, Some(&Abstraction::Window { length: window }))?;
        let (pairs, mut visits) = (states.pairs(prepared), vec![0.0; states.count]);
        pairs.iter().for_each(|&((state, _), count)| visits[state as usize] += f64::from(count));
        let share = |&((state, _), count): &((u32, u32), u32)| f64::from(count) / visits[state as usize];
        let of_row = states.of_row.iter().enumerate().map(|(row, &state)| {
            share(&pairs[pairs.partition_point(|pair| pair.0 < (state, prepared.action(row)))])
        });
        Ok(Self {
            of_row: of_row.collect(),
            window,
            log_likelihood: pairs.iter().map(|pair| f64::from(pair.1) * libm::log(share(pair))).sum(),
            parameters: states.count as f64 * (prepared.log.actions().len() - 1) as f64,
        })
    }

    /// How strongly the actions depend on the window: the likelihood-ratio statistic, in standard deviations above its mean.
    fn dependence(&self, prepared: &PreparedLog) -> f64 {
        let (log, mut counts) = (prepared.log, vec![0.0; prepared.log.actions().len()]);
        log.action.iter().for_each(|&action| counts[action as usize] += 1.0);
        let taken = counts.iter().filter(|&&count| count > 0.0);
        let independent: f64 = taken.map(|count| count * libm::log(count / log.rows() as f64)).sum();
        let freedom = (self.parameters - (counts.len() - 1) as f64).max(1.0);
        (2.0 * (self.log_likelihood - independent) - freedom) / (2.0 * freedom).sqrt()
    }
}
