//! Resamples of whole episodes. Every estimator sees the same ones, so that differences are paired.

use crate::error::Result;
use crate::log::Log;
use crate::numeric::Rng;
use crate::numeric::Sample;
use crate::ope::estimators::method::Fit;
use crate::quantity::Quantity;
use crate::runtime::Progress;

const RESAMPLES: usize = 1000;
/// A slow estimator gets as many resamples as this work buys, but never fewer than `FEWEST`.
const WORK: f64 = 2e8;
const FEWEST: usize = 40;
/// Past this, even the fewest would take tens of seconds.
const MOST_WORK: f64 = 2e9;
/// With fewer resamples the tails are too coarse for percentiles.
const FOR_PERCENTILES: usize = 400;
/// Episodes are dealt into groups, which are resampled in their place. Primes don't beat with a rota in the log's order.
const GROUPS: usize = 997;
const GROUPS_OF_A_LARGE_LOG: usize = 251;
pub const LARGE_LOG: usize = 200_000;
const Z: f64 = 1.959964;

pub struct Bootstrap {
    groups: usize,
    /// For each resample, how often it takes each group.
    counts: Vec<f64>,
}

impl Bootstrap {
    pub fn new(log: &Log, seed: u32) -> Self {
        let groups = log.episodes().min(if log.rows() > LARGE_LOG { GROUPS_OF_A_LARGE_LOG } else { GROUPS });
        let (mut counts, mut rng) = (vec![0.0; RESAMPLES * groups], Rng::stream(seed, 2));
        for counts in counts.chunks_exact_mut(groups) {
            (0..groups).for_each(|_| counts[rng.below(groups)] += 1.0);
        }
        Self { groups, counts }
    }

    /// An estimator on each resample. There are none if that would take too long.
    pub fn of_fit(&self, fit: &Fit, progress: Progress) -> Result<Replicates> {
        let (estimate, work) = (fit.value.to_f64(), fit.resample_work(self.groups));
        if work * FEWEST as f64 > MOST_WORK {
            return Ok(Replicates { estimate, values: Vec::new() });
        }
        let resamples = ((WORK / work) as usize).clamp(FEWEST, RESAMPLES);
        let resampler = fit.resampler(self.groups);
        let values =
            self.counts.chunks_exact(self.groups).take(resamples).enumerate().map(|(index, counts)| {
                progress.tick(index, resamples)?;
                Ok(resampler.estimate(counts).map_or(f64::NAN, Quantity::to_f64))
            });
        Ok(Replicates { estimate, values: values.collect::<Result<_>>()? })
    }

    /// The mean of one number for each episode, on each resample.
    pub fn of_mean(&self, numbers: &[f64]) -> Replicates {
        let mut groups = vec![(0.0, 0.0); self.groups];
        for (episode, number) in numbers.iter().enumerate() {
            let (sum, size) = &mut groups[episode % self.groups];
            (*sum, *size) = (*sum + number, *size + 1.0);
        }
        let mean = |counts: &[f64]| {
            let taken = groups.iter().zip(counts);
            let (sum, size) = taken.fold((0.0, 0.0), |all, (one, n)| (all.0 + n * one.0, all.1 + n * one.1));
            sum / size
        };
        let values = self.counts.chunks_exact(self.groups).map(mean).collect();
        Replicates { estimate: mean(&vec![1.0; self.groups]), values }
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

    /// The values, unless more than one in forty is missing, which is a whole tail of the interval.
    fn finite(&self) -> Option<Vec<f64>> {
        let finite: Vec<f64> = self.values.iter().copied().filter(|value| value.is_finite()).collect();
        (!finite.is_empty() && 40 * finite.len() >= 39 * self.values.len()).then_some(finite)
    }

    pub fn standard_error(&self) -> Option<f64> {
        Some(Sample::new(&self.finite()?).variance.sqrt()).filter(|error| error.is_finite())
    }

    /// A 95% interval, widened as Student's is for a sample of `size` independent episodes.
    pub fn interval(&self, size: f64) -> Option<[f64; 2]> {
        let mut values = self.finite()?;
        let interval = if values.len() < FOR_PERCENTILES {
            let reach = student(size.min(values.len() as f64)) * self.standard_error()?;
            [self.estimate - reach, self.estimate + reach]
        } else {
            values.sort_unstable_by(f64::total_cmp);
            let (tail, stretch) = (values.len() / 40, student(size) / Z);
            let low = values[tail - 1].min(self.estimate);
            let high = values[values.len() - tail].max(self.estimate);
            [low, high].map(|end| self.estimate + stretch * (end - self.estimate))
        };
        interval.iter().all(|end| end.is_finite()).then_some(interval)
    }

    /// Whether the figure lies more than three standard errors from 0, and further than rounding at this scale.
    pub fn is_clearly_not_zero(&self, scale: f64) -> bool {
        self.standard_error().is_some_and(|error| self.estimate.abs() > 3.0 * error + 1e-9 * scale.abs())
    }
}

/// Student's 97.5% point with `size` − 1 degrees of freedom, by Fisher's expansion. The last factor undoes the
/// bootstrap's own narrowness.
fn student(size: f64) -> f64 {
    let freedom = (size - 1.0).max(2.0);
    (Z + 2.3723 / freedom + 2.8225 / (freedom * freedom)) * (1.0 + 1.0 / freedom).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widening_follows_students_table() {
        for (size, point) in [(10.0, 2.262), (31.0, 2.042), (121.0, 1.980)] {
            assert!((student(size) / (size / (size - 1.0)).sqrt() - point).abs() < 0.005);
        }
    }
}
