//! Linear splines and products, which let a ridge or a logistic fit bend.

use super::examples::Examples;
use crate::learning::spread_indices;
use crate::numeric::pairs;

const KNOTS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
/// Only the first columns are bent, since a fit takes time cubic in its features.
const MOST_COLUMNS: usize = 30;
/// Products are taken among the first so many of those. Each factor is held within so many standard deviations.
const MULTIPLIED: usize = 10;
const FURTHEST: f64 = 3.0;
const ROWS_SORTED: usize = 2000;

/// It rises from its knot towards the nearer end of the values, so most rows have a 0 in it.
#[derive(Clone, Copy)]
pub struct Hinge {
    knot: f64,
    side: f64,
}

impl Hinge {
    /// None at a knot that is the least or the greatest value, so an indicator has none.
    pub fn all(rows: usize, value: impl Fn(usize) -> f64) -> Vec<Self> {
        let mut sorted: Vec<f64> = spread_indices(rows, ROWS_SORTED).map(value).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let knot = |share: f64| sorted[(share * sorted.len() as f64) as usize];
        let mut all =
            KNOTS.map(|share| Self { knot: knot(share), side: 1f64.copysign(share - 0.5) }).to_vec();
        all.dedup_by_key(|hinge| hinge.knot);
        all.retain(|hinge| sorted[0] < hinge.knot && hinge.knot < sorted[sorted.len() - 1]);
        all
    }

    #[inline]
    pub fn at(self, value: f64) -> f64 {
        (self.side * (value - self.knot)).max(0.0)
    }
}

/// By default, the features stay as they are.
#[derive(Clone, Default)]
pub struct Splines {
    hinges: Vec<(usize, Hinge)>,
    products: Vec<(usize, usize)>,
}

impl Splines {
    /// None if no column has enough distinct values to bend.
    pub fn new(examples: &Examples) -> Option<Self> {
        let hinges = |column: usize| {
            let knots = Hinge::all(examples.len(), |row| examples.features[row * examples.width + column]);
            knots.into_iter().map(|hinge| (column, hinge)).collect::<Vec<_>>()
        };
        let bent: Vec<_> =
            (1..examples.width).map(hinges).filter(|all| !all.is_empty()).take(MOST_COLUMNS).collect();
        let factors: Vec<usize> = bent.iter().take(MULTIPLIED).map(|hinges| hinges[0].0).collect();
        let products = pairs(factors.len()).map(|(last, first)| (factors[first], factors[last])).collect();
        (!bent.is_empty()).then(|| Self { hinges: bent.concat(), products })
    }

    pub fn len(&self) -> usize {
        self.hinges.len() + self.products.len()
    }

    /// The features, and then the hinges and the products.
    #[inline]
    pub fn expand(&self, features: &[f64]) -> Vec<f64> {
        let hinges = self.hinges.iter().map(|&(column, hinge)| hinge.at(features[column]));
        let factor = |column: usize| features[column].clamp(-FURTHEST, FURTHEST);
        let products = self.products.iter().map(|&(first, second)| factor(first) * factor(second) / 2.0);
        let mut all = Vec::with_capacity(features.len() + self.len());
        all.extend_from_slice(features);
        all.extend(hinges);
        all.extend(products);
        all
    }
}
