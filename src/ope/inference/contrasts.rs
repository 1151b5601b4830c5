//! Simultaneous 95% intervals for the differences between several estimates, by the bootstrap of the largest t statistic.

use super::bootstrap::Replicates;
use super::interval::{FOR_PERCENTILES, Precision, hull};
use crate::numeric::normal;

/// An estimate that has an interval.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub replicates: &'a Replicates,
    /// Another estimate that its interval also holds, to allow for bias.
    pub alternative: Option<&'a Replicates>,
    pub precision: Precision,
}

/// The number of standard errors that no pair's difference strays beyond, in 95% of the resamples.
pub fn critical_value(contenders: &[Contender]) -> f64 {
    let pairs = contenders.iter().enumerate().flat_map(|(index, first)| {
        contenders[index + 1..].iter().map(|second| first.replicates.minus(second.replicates))
    });
    let scores: Vec<Vec<f64>> = pairs.filter_map(|gap| gap.standard_scores()).collect();
    let [single, bonferroni] =
        [1, scores.len().max(1)].map(|pairs| normal::quantile(1.0 - 0.025 / pairs as f64));
    let resamples = scores.iter().map(Vec::len).min().unwrap_or(0);
    if resamples < FOR_PERCENTILES {
        return bonferroni;
    }
    let mut largest: Vec<f64> = (0..resamples)
        .map(|index| scores.iter().fold(0.0, |top: f64, pair| top.max(pair[index].abs())))
        .collect();
    largest.sort_unstable_by(f64::total_cmp);
    largest[resamples - resamples / 20].clamp(single, bonferroni)
}

/// The interval of the first less the second.
pub fn contrast_interval(first: Contender, second: Contender, critical_value: f64) -> Option<[f64; 2]> {
    let gap = first.replicates.minus(second.replicates);
    // An extreme episode moves the difference less where the two estimates move together.
    let apart = libm::hypot(first.replicates.standard_error()?, second.replicates.standard_error()?);
    let share = if apart > 0.0 { (gap.standard_error()? / apart).min(1.0) } else { 1.0 };
    let shift =
        |contender: Contender, end: usize| contender.precision.extremes[end] / contender.precision.episodes;
    let precision = Precision {
        episodes: 1.0,
        units: first.precision.units.min(second.precision.units),
        extremes: [0, 1].map(|end| share * shift(first, end).max(shift(second, 1 - end))),
    };
    let [ours, theirs] =
        [first, second].map(|contender| contender.alternative.unwrap_or(contender.replicates));
    let interval = |gap: &Replicates| precision.symmetric_interval(gap, critical_value);
    hull(interval(&gap), Some(interval(&ours.minus(theirs))))
}
