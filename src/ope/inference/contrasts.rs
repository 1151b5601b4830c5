//! Simultaneous intervals for the differences between several estimates, by a multiplier bootstrap of the largest t statistic.

use super::scores::Scores;
use crate::numeric::vector::dot;
use crate::numeric::{Rng, normal, pairs};

const DRAWS: usize = 2000;
const GROUPS: usize = 256;
const MULTIPLIER_STREAM: u32 = 2;

/// The number of standard errors that, with probability `level`, no pair's difference strays beyond.
pub fn critical_value(estimates: &[&Scores], level: f64, seed: u32) -> f64 {
    let count = estimates.len();
    let [single, bonferroni] = [1, (count * count.saturating_sub(1) / 2).max(1)]
        .map(|pairs| normal::quantile(1.0 - (1.0 - level) / 2.0 / pairs as f64));
    if count <= 2 {
        return single;
    }
    let groups = estimates.iter().map(|scores| scores.grouped(GROUPS).len()).min().unwrap_or(1);
    let terms: Vec<Vec<f64>> = estimates.iter().map(|scores| scores.grouped(groups)).collect();
    let spread = |(first, second): (usize, usize)| {
        let gaps: Vec<f64> = terms[first].iter().zip(&terms[second]).map(|(a, b)| a - b).collect();
        (first, second, dot(&gaps, &gaps).sqrt())
    };
    let pairs: Vec<_> = pairs(count).map(spread).filter(|pair| pair.2 > 0.0).collect();
    // Normal multipliers make the draws normal however few the groups. They come from a table of quantiles, for speed.
    let table: Vec<f64> = (0..1024).map(|rank| normal::quantile((f64::from(rank) + 0.5) / 1024.0)).collect();
    let mut rng = Rng::stream(seed, MULTIPLIER_STREAM);
    let mut largest = |_| {
        let multipliers: Vec<f64> = (0..groups).map(|_| table[rng.below(table.len())]).collect();
        let errors: Vec<f64> = terms.iter().map(|terms| dot(terms, &multipliers)).collect();
        pairs.iter().map(|&(a, b, spread)| (errors[a] - errors[b]).abs() / spread).fold(0.0, f64::max)
    };
    let mut largest: Vec<f64> = (0..DRAWS).map(&mut largest).collect();
    largest.sort_unstable_by(f64::total_cmp);
    largest[(level * DRAWS as f64) as usize].clamp(single, bonferroni)
}
