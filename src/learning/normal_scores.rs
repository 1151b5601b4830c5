//! Normal scores: a column's ranks, put on the scale of a standard normal, so that skew and outliers do no harm.

use crate::numeric::normal;

/// Ranks are taken among this many of the values, and kept for at most `KNOTS` of those.
const SAMPLED: usize = 4096;
const KNOTS: usize = 256;

pub struct NormalScores {
    /// Rising values, each with its score.
    knots: Vec<(f64, f64)>,
}

/// At most `most` of the indices below `count`, spread by the golden ratio so that they follow no period of the log.
pub fn spread_indices(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let offset = |index: usize| (index as f64 * std::f64::consts::GOLDEN_RATIO).fract();
    (0..count.min(most)).map(move |index| match count > most {
        true => (((index as f64 + offset(index)) * count as f64 / most as f64) as usize).min(count - 1),
        false => index,
    })
}

impl NormalScores {
    /// Missing values are NaN. Ties share their middle rank.
    pub fn new(values: &[f64]) -> Self {
        let sampled = spread_indices(values.len(), SAMPLED).map(|row| values[row]);
        let mut sorted: Vec<f64> = sampled.filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().saturating_sub(1);
        let mut chosen: Vec<f64> =
            (0..=KNOTS).filter_map(|knot| sorted.get(knot * last / KNOTS).copied()).collect();
        chosen.dedup();
        let score = |value: f64| {
            let ranks = sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value);
            (value, normal::quantile(ranks as f64 / (2 * sorted.len()) as f64))
        };
        Self { knots: chosen.into_iter().map(score).collect() }
    }

    /// The distinct values, if they are few. Rare ones may be left out.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = f64> {
        self.knots.iter().map(|knot| knot.0)
    }

    /// NaN stays NaN.
    #[inline]
    pub fn of(&self, value: f64) -> f64 {
        if value.is_nan() {
            return value;
        }
        let above = self.knots.partition_point(|knot| knot.0 < value);
        match (self.knots.get(above.wrapping_sub(1)), self.knots.get(above)) {
            (Some(low), Some(high)) => {
                let share = (value / 2.0 - low.0 / 2.0) / (high.0 / 2.0 - low.0 / 2.0);
                low.1 + share.min(1.0) * (high.1 - low.1)
            }
            (low, high) => low.or(high).map_or(0.0, |knot| knot.1),
        }
    }
}

#[test]
fn a_log_normal_column_gets_its_logarithm_back() {
    let logarithms: Vec<f64> =
        (0..2000).map(|rank| normal::quantile((f64::from(rank) + 0.5) / 2000.0)).collect();
    let values: Vec<f64> = logarithms.iter().map(|&z| libm::exp(2.0 * z)).collect();
    let scores = NormalScores::new(&values);
    for (z, value) in logarithms.iter().zip(values).filter(|(z, _)| z.abs() < 2.0) {
        assert!((scores.of(value) - z).abs() < 0.01);
    }
}
