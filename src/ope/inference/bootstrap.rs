//! Resamples of whole episodes, or of whole clusters. Every estimator sees the same ones, so that differences are paired.

use crate::error::Result;
use crate::numeric::{Rng, Sample};
use crate::ope::estimators::method::Fit;
use crate::ope::input::prepared_log::PreparedLog;
use crate::quantity::Quantity;
use crate::runtime::Progress;

const RESAMPLES: usize = 1000;
/// A slow estimator gets as many resamples as fit in this many multiplications, but never fewer than `FEWEST`.
const WORK: f64 = 2e8;
const FEWEST: usize = 40;
/// Past this, even the fewest would take tens of seconds.
const MOST_WORK: f64 = 2e9;
/// Units are dealt into groups, and the groups are resampled. The number of groups is prime, so a periodic assignment in
/// the log can't line up with them.
const GROUPS: usize = 997;
const GROUPS_OF_A_LARGE_LOG: usize = 251;
pub const LARGE_LOG: usize = 200_000;

pub struct Bootstrap {
    /// The episodes of each group.
    groups: Vec<Vec<u32>>,
    /// For each resample, how often it takes each group.
    counts: Vec<f64>,
}

impl Bootstrap {
    pub fn new(prepared: &PreparedLog) -> Self {
        let count =
            prepared.units.min(if prepared.log.rows() > LARGE_LOG { GROUPS_OF_A_LARGE_LOG } else { GROUPS });
        let mut groups = vec![Vec::new(); count];
        (0..prepared.log.episodes())
            .for_each(|episode| groups[prepared.unit(episode) % count].push(episode as u32));
        let (mut counts, mut rng) = (vec![0.0; RESAMPLES * count], Rng::stream(prepared.seed, 2));
        for counts in counts.chunks_exact_mut(count) {
            (0..count).for_each(|_| counts[rng.below(count)] += 1.0);
        }
        Self { groups, counts }
    }

    fn resamples(&self) -> impl Iterator<Item = &[f64]> {
        self.counts.chunks_exact(self.groups.len())
    }

    /// An estimator on each resample. There are none if that would take too long.
    pub fn of_fit(&self, fit: &Fit, progress: Progress) -> Result<Replicates> {
        let (estimate, work) = (fit.value.to_f64(), fit.resample_work(self.groups.len()));
        if work * FEWEST as f64 > MOST_WORK {
            return Ok(Replicates { estimate, values: Vec::new() });
        }
        let resamples = ((WORK / work) as usize).clamp(FEWEST, RESAMPLES);
        let resampler = fit.resampler(&self.groups);
        let values = self.resamples().take(resamples).enumerate().map(|(index, counts)| {
            progress.tick(index, resamples)?;
            Ok(resampler.estimate(counts).map_or(f64::NAN, Quantity::to_f64))
        });
        Ok(Replicates { estimate, values: values.collect::<Result<_>>()? })
    }

    /// The mean of one number for each episode, on each resample.
    pub fn of_mean(&self, numbers: &[f64]) -> Replicates {
        let total = |group: &Vec<u32>| {
            (group.iter().map(|&episode| numbers[episode as usize]).sum(), group.len() as f64)
        };
        let groups: Vec<(f64, f64)> = self.groups.iter().map(total).collect();
        let mean = |counts: &[f64]| {
            let taken = groups.iter().zip(counts);
            let (sum, size) = taken.fold((0.0, 0.0), |all, (one, n)| (all.0 + n * one.0, all.1 + n * one.1));
            sum / size
        };
        let values = self.resamples().map(mean).collect();
        Replicates { estimate: mean(&vec![1.0; groups.len()]), values }
    }
}

/// A figure on the log, and on each resample.
#[derive(Clone)]
pub struct Replicates {
    pub estimate: f64,
    /// NaN where a resample determines no value.
    values: Vec<f64>,
}

impl Replicates {
    pub fn minus(&self, other: &Self) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(ours, theirs)| ours - theirs).collect();
        Self { estimate: self.estimate - other.estimate, values }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(ours, theirs)| ours + theirs).collect();
        Self { estimate: self.estimate + other.estimate, values }
    }

    /// Each resample's distance from the estimate, in standard errors. None if they don't vary.
    pub fn standard_scores(&self) -> Option<Vec<f64>> {
        let error = self.standard_error().filter(|&error| error > 0.0)?;
        Some(self.values.iter().map(|value| (value - self.estimate) / error).collect())
    }

    /// The values, unless more than one in forty is missing, which is a whole tail of the interval.
    pub fn finite(&self) -> Option<Vec<f64>> {
        let finite: Vec<f64> = self.values.iter().copied().filter(|value| value.is_finite()).collect();
        (!finite.is_empty() && 40 * finite.len() >= 39 * self.values.len()).then_some(finite)
    }

    pub fn standard_error(&self) -> Option<f64> {
        Some(Sample::new(&self.finite()?).variance.sqrt()).filter(|error| error.is_finite())
    }

    /// So many standard errors, plus the rounding error of numbers of this `scale`.
    pub fn margin(&self, standard_errors: f64, scale: f64) -> Option<f64> {
        Some(standard_errors * self.standard_error()? + 1e-9 * scale.abs())
    }
}
