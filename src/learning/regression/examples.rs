//! The rows that a regression learns from.

use crate::learning::features::by_frequency;

const CELLS_BENT: usize = 10_000_000;

/// What is known of a row before its label.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The first is a constant of 1.
    pub features: &'a [f64],
    /// A category with too many values for each to be a feature, or 0.
    pub key: u32,
    pub fold: usize,
}

pub struct Examples {
    pub width: usize,
    pub folds: usize,
    /// The number of actions or classes.
    pub labels: usize,
    pub(super) features: Vec<f64>,
    keys: Vec<u32>,
    pub(super) fold_of: Vec<u8>,
    pub(super) label_of: Vec<u32>,
    pub(super) weights: Vec<f64>,
}

impl Examples {
    pub fn new(width: usize, folds: usize, labels: usize) -> Self {
        let (features, keys, fold_of, label_of, weights) = Default::default();
        Self { width, folds, labels, features, keys, fold_of, label_of, weights }
    }

    /// Weights should average about 1, since penalties are measured in rows.
    pub fn push(&mut self, row: Row, label: u32, weight: f64) {
        self.features.extend_from_slice(row.features);
        self.keys.push(row.key);
        self.fold_of.push(row.fold as u8);
        self.label_of.push(label);
        self.weights.push(weight);
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        let rows = self.features.chunks_exact(self.width).zip(&self.keys).zip(&self.fold_of);
        rows.map(|((features, &key), &fold)| Row { features, key, fold: fold.into() })
    }

    /// Curves take long, and have little to gain from very many rows. So a fit of this width sees one row in so many.
    pub(super) fn stride(&self, width: usize) -> usize {
        if width > self.width { self.len() * width / CELLS_BENT + 1 } else { 1 }
    }

    pub(super) fn column(&self, feature: usize) -> Vec<f64> {
        self.features.iter().skip(feature).step_by(self.width).copied().collect()
    }

    /// Whether any feature varies. If none does, a learner could only tell the folds apart.
    pub(super) fn has_features(&self) -> bool {
        self.rows().any(|row| row.features != &self.features[..self.width])
    }

    pub(super) fn has_keys(&self) -> bool {
        self.keys.iter().any(|&key| key != self.keys[0])
    }

    /// The commonest labels, each with its rows.
    pub(super) fn commonest(&self, most: usize) -> Vec<(u32, usize)> {
        by_frequency(&self.label_of).into_iter().take(most).collect()
    }
}
