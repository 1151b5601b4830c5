//! A log's columns as the features of a regression.

use super::normal_scores::NormalScores;
use crate::log::{MISSING, Values};

/// A column gets its normal scores as a second feature if its skewness or its excess kurtosis is larger than these.
const SKEWED: [f64; 2] = [0.75, 3.0];
/// A column with fewer distinct values has no shape for normal scores to mend.
pub const CONTINUOUS: usize = 8;
/// Categories with fewer rows are pooled.
const RARE: usize = 3;

/// One number for each row. Single precision halves the memory, and is ample for a regression.
pub type Feature = Vec<f32>;

/// The features of one regression. A constant comes before them.
#[derive(Clone, Default)]
pub struct Regressors<'a>(Vec<&'a [f32]>);

impl<'a> Regressors<'a> {
    pub fn with(mut self, features: impl IntoIterator<Item = &'a Feature>) -> Self {
        self.0.extend(features.into_iter().map(Vec::as_slice));
        self
    }

    pub fn width(&self) -> usize {
        1 + self.0.len()
    }

    #[inline]
    pub fn write(&self, row: usize, out: &mut [f64]) {
        out[0] = 1.0;
        out[1..].iter_mut().zip(&self.0).for_each(|(out, feature)| *out = feature[row].into());
    }
}

/// With mean 0 and variance 1, and 0 where it is missing. None if it is constant.
pub fn standardized(values: &[f64]) -> Option<Feature> {
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    // Dividing by the largest first keeps the squares finite.
    let (largest, count) = known().fold((0.0, 0usize), |(largest, count), value| {
        (if value.abs() > largest { value.abs() } else { largest }, count + 1)
    });
    let (unit, count) = (1.0 / largest, count as f64);
    let mean = known().map(|value| value * unit).sum::<f64>() / count;
    let squares: f64 = known().map(|value| (value * unit - mean) * (value * unit - mean)).sum();
    let (first, scale) = (known().next()?, (count / squares).sqrt());
    let scaled = |value: &f64| if value.is_nan() { 0.0 } else { ((value * unit - mean) * scale) as f32 };
    (scale.is_finite() && known().any(|value| value != first)).then(|| values.iter().map(scaled).collect())
}

/// 1 where a row passes a test. None if all rows do, or none.
pub fn indicator(rows: usize, test: impl Fn(usize) -> bool) -> Option<Feature> {
    (1..rows).any(|row| test(row) != test(0)).then(|| (0..rows).map(|row| f32::from(test(row))).collect())
}

/// The value, its normal score if it is skewed, and whether it is missing.
pub fn of_numbers(values: &[f64]) -> Vec<Feature> {
    let mut features = Vec::from_iter(standardized(values));
    if features.first().is_some_and(is_skewed) {
        let scores = NormalScores::new(values);
        let score = |&value: &f64| if value.is_nan() { 0.0 } else { scores.of(value) as f32 };
        features.extend((scores.levels().len() >= CONTINUOUS).then(|| values.iter().map(score).collect()));
    }
    features.extend(indicator(values.len(), |row| values[row].is_nan()));
    features
}

fn is_skewed(standardized: &Feature) -> bool {
    let powers = |[second, third, fourth]: [f64; 3], &z: &f32| {
        let (z, square) = (f64::from(z), f64::from(z * z));
        [second + square, third + square * z, fourth + square * square]
    };
    let [count, third, fourth] = standardized.iter().fold([0.0; 3], powers);
    (third / count).abs() > SKEWED[0] || fourth / count - 3.0 > SKEWED[1]
}

/// The codes that occur, each with its count, the commonest first. A missing value is a category too.
pub fn by_frequency(codes: &[u32]) -> Vec<(u32, usize)> {
    let mut counts = Vec::new();
    for code in codes {
        let slot = code.wrapping_sub(MISSING) as usize;
        counts.resize(counts.len().max(slot + 1), 0);
        counts[slot] += 1;
    }
    let slots = (0u32..).zip(counts).filter(|slot| slot.1 > 0);
    let mut categories: Vec<_> = slots.map(|(slot, count)| (slot.wrapping_add(MISSING), count)).collect();
    categories.sort_by_key(|item| std::cmp::Reverse(item.1));
    categories
}

/// An indicator for each category but the commonest, up to `most` of them, and one for all the others. Also the number
/// of rows in those others.
pub fn of_categories(codes: &[u32], most: usize) -> (Vec<Feature>, usize) {
    let categories = by_frequency(codes);
    let kept = categories.iter().take(most + 1).take_while(|category| category.1 >= RARE);
    let kept: Vec<u32> = kept.map(|category| category.0).collect();
    let own = kept.iter().skip(1).filter_map(|&code| indicator(codes.len(), |row| codes[row] == code));
    let pooled = categories[kept.len()..].iter().map(|category| category.1).sum();
    let others = (pooled > 0).then(|| indicator(codes.len(), |row| !kept.contains(&codes[row])));
    (own.chain(others.flatten()).collect(), pooled)
}

/// The features of a column of either kind, and the number of rows whose categories were pooled.
pub fn of_column(values: &Values, most_categories: usize) -> (Vec<Feature>, usize) {
    match values {
        Values::Numbers(numbers) => (of_numbers(numbers), 0),
        Values::Categories { codes, .. } => of_categories(codes, most_categories),
    }
}
