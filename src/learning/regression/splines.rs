//! Linear splines and products, which let a ridge or a logistic fit bend.

use super::examples::Examples;
use crate::learning::spread_indices;

const KNOTS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
/// Only the first columns are bent, since a fit takes time cubic in its features.
const MOST_COLUMNS: usize = 30;
/// Products are taken among the first so many of those. Each factor is held within so many standard deviations.
const MULTIPLIED: usize = 10;
const FURTHEST: f64 = 3.0;
const ROWS_SORTED: usize = 2000;

/// By default, the features stay as they are.
#[derive(Clone, Default)]
pub struct Splines {
    /// Each a column, a knot, and the side on which it rises.
    hinges: Vec<(usize, f64, f64)>,
    products: Vec<(usize, usize)>,
}

impl Splines {
    /// None if no column has enough distinct values to bend.
    pub fn new(examples: &Examples) -> Option<Self> {
        let hinges = |column: usize| {
            let rows = spread_indices(examples.len(), ROWS_SORTED);
            let mut sorted: Vec<f64> =
                rows.map(|row| examples.features[row * examples.width + column]).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            // Each hinge rises towards the nearer end, so most rows have a 0 in it.
            let hinge = |share: f64| {
                (column, sorted[(share * sorted.len() as f64) as usize], 1f64.copysign(share - 0.5))
            };
            let mut hinges = KNOTS.map(hinge).to_vec();
            hinges.dedup_by_key(|hinge| hinge.1);
            hinges.retain(|hinge| sorted[0] < hinge.1 && hinge.1 < sorted[sorted.len() - 1]);
            hinges
        };
        let bent: Vec<_> =
            (1..examples.width).map(hinges).filter(|all| !all.is_empty()).take(MOST_COLUMNS).collect();
        let factors: Vec<usize> = bent.iter().take(MULTIPLIED).map(|hinges| hinges[0].0).collect();
        let products =
            (0..factors.len()).flat_map(|last| factors[..last].iter().map(move |&first| (first, last)));
        let products = products.map(|(first, last)| (first, factors[last])).collect();
        (!bent.is_empty()).then(|| Self { hinges: bent.concat(), products })
    }

    pub fn len(&self) -> usize {
        self.hinges.len() + self.products.len()
    }

    /// The features, and then the hinges and the products.
    #[inline]
    pub fn expand(&self, features: &[f64]) -> Vec<f64> {
        let hinges =
            self.hinges.iter().map(|&(column, knot, side)| (side * (features[column] - knot)).max(0.0));
        let factor = |column: usize| features[column].clamp(-FURTHEST, FURTHEST);
        let products = self.products.iter().map(|&(first, second)| factor(first) * factor(second) / 2.0);
        let mut all = Vec::with_capacity(features.len() + self.len());
        all.extend_from_slice(features);
        all.extend(hinges);
        all.extend(products);
        all
    }
}
