//! Ridge regression with a model for each action, each shrunk towards one that all actions share.
//!
//! It minimises Σ_a (‖y − X w_a‖² + λ‖w_a − m‖²) + λ‖m‖², so an action with few rows borrows from the others, and
//! duplicated or constant features do no harm. The shared constant is all but free.

use crate::numeric::vector::{add_scaled, times};
use nalgebra::DMatrix;

/// The shared constant's penalty, as a share of λ.
const FREE: f64 = 1e-6;

/// Σ x xᵀ over the rows of each action. Only the lower triangles are kept up to date.
#[derive(Clone)]
pub struct Gram {
    width: usize,
    blocks: Vec<f64>,
}

impl Gram {
    pub fn new(actions: usize, width: usize) -> Self {
        Self { width, blocks: vec![0.0; actions * width * width] }
    }

    #[inline]
    pub fn add(&mut self, action: usize, weight: f64, features: &[f64]) {
        let block = &mut self.blocks[action * self.width * self.width..];
        for (index, (row, &feature)) in block.chunks_exact_mut(self.width).zip(features).enumerate() {
            if feature != 0.0 {
                add_scaled(&mut row[..=index], weight * feature, features);
            }
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        add_scaled(&mut sum.blocks, 1.0, &other.blocks);
        sum
    }

    /// (G + λI)⁻¹ for each action. None if the sums are not finite.
    pub fn inverses(&self, penalty: f64) -> Option<Vec<DMatrix<f64>>> {
        let inverse = |block: &[f64]| {
            let mut matrix = DMatrix::from_row_slice(self.width, self.width, block);
            (0..self.width).for_each(|index| matrix[(index, index)] += penalty);
            Some(matrix.cholesky()?.inverse())
        };
        self.blocks.chunks_exact(self.width * self.width).map(inverse).collect()
    }
}

/// The map from Σ x y to the weights. It is symmetric.
pub struct Ridge {
    penalty: f64,
    inverses: Vec<DMatrix<f64>>,
    shared: DMatrix<f64>,
}

impl Ridge {
    /// A penalty that grows with the number of weights for each row, and fades as the data grows.
    pub fn penalty(actions: usize, width: usize, rows: usize) -> f64 {
        ((actions * width) as f64 * width as f64 / rows as f64).max(1e-3)
    }

    pub fn new(gram: &Gram, penalty: f64) -> Option<Self> {
        let inverses = gram.inverses(penalty)?;
        let mut shared = DMatrix::zeros(gram.width, gram.width);
        inverses.iter().for_each(|inverse| add_scaled(shared.as_mut_slice(), -penalty, inverse.as_slice()));
        for index in 0..gram.width {
            shared[(index, index)] += inverses.len() as f64 + if index == 0 { FREE } else { 1.0 };
        }
        Some(Self { penalty, inverses, shared: shared.cholesky()?.inverse() })
    }

    /// The weights of each action in turn, from its Σ x y.
    pub fn solve(&self, sums: &[f64]) -> Vec<f64> {
        let by_action = || self.inverses.iter().zip(sums.chunks_exact(self.shared.nrows()));
        let mut total = vec![0.0; self.shared.nrows()];
        by_action().for_each(|(inverse, sums)| add_scaled(&mut total, 1.0, &times(inverse.as_slice(), sums)));
        let shared = times(self.shared.as_slice(), &total);
        let weights = by_action().flat_map(|(inverse, sums)| {
            let mut sums = sums.to_vec();
            add_scaled(&mut sums, self.penalty, &shared);
            times(inverse.as_slice(), &sums)
        });
        weights.collect()
    }
}

#[test]
fn it_recovers_each_line_and_lends_one_to_an_action_without_rows() {
    let (mut gram, mut sums) = (Gram::new(3, 3), [0.0; 9]);
    for (action, [intercept, slope]) in [[100.0, 2.0], [104.0, -1.0]].into_iter().enumerate() {
        for x in (-20..=20).map(f64::from) {
            // The third feature repeats the second.
            gram.add(action, 1.0, &[1.0, x, x]);
            add_scaled(&mut sums[3 * action..], intercept + slope * x, &[1.0, x, x]);
        }
    }
    let weights = Ridge::new(&gram, 1e-3).unwrap().solve(&sums);
    let expected = [100.0, 1.0, 1.0, 104.0, -0.5, -0.5, 102.0];
    assert!(weights.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3));
}
