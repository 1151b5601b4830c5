//! A user's beliefs, validated and stored densely. A run of neighbouring states that have equal mass in every belief is
//! stored once, so a model whose states come in blocks costs as little as one with a state for each block.

use crate::error::{Error, Result};
use crate::limits;
use crate::model::Entry;
use crate::runtime::reserved;
use wide::{f64x2, f64x4};

pub struct Points {
    dimension: usize,
    expected: usize,
    /// The number of states in each run of equal ones.
    sizes: Vec<f64>,
    /// For each belief and run, the mass of one state.
    values: Vec<f64>,
    masses: Vec<f64>,
    /// Values rewritten so far, because a run had to be split.
    rewritten: u64,
}

impl Points {
    /// Prepares to receive `numbers` numbers, in rows of `dimension`.
    pub fn new(numbers: usize, dimension: usize) -> Result<Self> {
        limits::COVER_CELLS.check(numbers as u64)?;
        limits::STATES.check(dimension as u64)?;
        if dimension == 0 || !numbers.is_multiple_of(dimension) {
            return Err(Error::request(format!(
                "beliefs has {numbers} numbers, which don't make rows of dimension {dimension}. Give the number of states."
            )));
        }
        let expected = limits::ROWS.check((numbers / dimension) as u64)?;
        let (sizes, masses) = (vec![dimension as f64], reserved(expected)?);
        Ok(Self { dimension, expected, sizes, values: Vec::new(), masses, rewritten: 0 })
    }

    /// Appends whole rows.
    pub fn extend(&mut self, beliefs: &[f64]) -> Result<()> {
        beliefs.chunks_exact(self.dimension).try_for_each(|belief| self.push(belief))
    }

    #[inline(never)]
    fn push(&mut self, belief: &[f64]) -> Result<()> {
        if self.runs() < self.dimension && !self.keeps_runs(belief) {
            self.split_runs(belief)?;
        }
        if self.runs() == self.dimension {
            self.values.extend_from_slice(belief);
        } else {
            self.values.extend(runs_of(belief, &self.sizes).map(|run| run[0]));
        }
        let row = &self.values[self.values.len() - self.runs()..];
        let mass = weighted_sum(&self.sizes, row, row, |mass, _| mass.abs());
        if row.iter().fold(false, |negative, &p| negative | (p < 0.0)) || !(0.99..=1.01).contains(&mass) {
            return Err(Error::request(format!(
                "Row {} of beliefs is not a distribution. Give numbers from 0 to 1 that sum to 1, and check dimension.",
                self.len()
            )));
        }
        self.masses.push(mass);
        Ok(())
    }

    fn keeps_runs(&self, belief: &[f64]) -> bool {
        runs_of(belief, &self.sizes).all(|run| {
            let (first, (fours, rest)) = (f64x2::splat(run[0]), run.as_chunks::<4>());
            let differences = fours.iter().fold(f64x2::ZERO, |bits, &[a, b, c, d]| {
                bits | ((f64x2::from_array([a, b]) ^ first) | (f64x2::from_array([c, d]) ^ first))
            });
            differences.to_array().map(f64::to_bits) == [0; 2] && rest.iter().all(|&p| p == run[0])
        })
    }

    /// Splits runs where `belief` changes. Once runs are too short or too often split to save time, it splits them
    /// into single states.
    #[cold]
    fn split_runs(&mut self, belief: &[f64]) -> Result<()> {
        let pieces = |joins: fn(&f64, &f64) -> bool| -> Vec<(usize, f64)> {
            let runs = runs_of(belief, &self.sizes).enumerate();
            runs.flat_map(|(old, run)| run.chunk_by(joins).map(move |piece| (old, piece.len() as f64)))
                .collect()
        };
        let mut runs = pieces(|a, b| a.to_bits() == b.to_bits());
        if 2 * runs.len() > self.dimension || self.rewritten > (self.expected * self.dimension / 8) as u64 {
            runs = pieces(|_, _| false);
        }
        let mut values = reserved(self.expected * runs.len())?;
        for row in self.values.chunks_exact(self.runs()) {
            values.extend(runs.iter().map(|&(old, _)| row[old]));
        }
        self.rewritten += values.len() as u64;
        (self.sizes, self.values) = (runs.iter().map(|run| run.1).collect(), values);
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.masses.len()
    }

    #[inline]
    pub fn runs(&self) -> usize {
        self.sizes.len()
    }

    #[inline]
    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.runs()..][..self.runs()]
    }

    #[inline]
    pub fn mass(&self, row: usize) -> f64 {
        self.masses[row]
    }

    /// The runs whose mass is over `threshold`, with their masses. They are collected in a bit mask, since a branch for
    /// each would often be mispredicted.
    #[inline]
    pub fn runs_above(&self, row: usize, threshold: f64) -> impl Iterator<Item = Entry> {
        let blocks = self.row(row).chunks(64).zip(self.sizes.chunks(64)).zip((0..).step_by(64));
        blocks.flat_map(move |((values, sizes), first)| {
            let (values4, sizes4) = (values.as_chunks::<4>(), sizes.as_chunks::<4>());
            let (mut bits, mut index) = (0, 0);
            for (values, sizes) in values4.0.iter().zip(sizes4.0) {
                let heavy =
                    (f64x4::from_array(*values) * f64x4::from_array(*sizes)).simd_gt(f64x4::splat(threshold));
                (bits, index) = (bits | u64::from(heavy.to_bitmask()) << index, index + 4);
            }
            for (value, size) in values4.1.iter().zip(sizes4.1) {
                (bits, index) = (bits | u64::from(value * size > threshold) << index, index + 1);
            }
            std::iter::from_fn(move || {
                let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some((first + index as u32, values[index] * sizes[index]))
            })
        })
    }

    /// The L1 distance, to within [`Self::rounding`].
    #[inline]
    pub fn quick_distance(&self, first: usize, second: usize) -> f64 {
        weighted_sum(&self.sizes, self.row(first), self.row(second), |a, b| (a - b).abs())
    }

    /// The L1 distance, summed state by state.
    pub fn distance(&self, first: usize, second: usize) -> f64 {
        let runs = self.row(first).iter().zip(self.row(second)).zip(&self.sizes);
        runs.fold(0.0, |sum, ((a, b), &size)| (0..size as usize).fold(sum, |sum, _| sum + (a - b).abs()))
    }

    /// The relative rounding error of [`Self::quick_distance`]: two that differ by more are in the right order.
    pub fn rounding(&self) -> f64 {
        4.0 * (self.dimension + 2) as f64 * f64::EPSILON
    }
}

#[inline]
fn runs_of<'a>(mut belief: &'a [f64], sizes: &'a [f64]) -> impl Iterator<Item = &'a [f64]> {
    sizes.iter().filter_map(move |&size| belief.split_off(..size as usize))
}

/// Σ weightᵢ · term(firstᵢ, secondᵢ), in an order that is the same on any machine.
#[inline(always)]
fn weighted_sum(weights: &[f64], first: &[f64], second: &[f64], term: impl Fn(f64x2, f64x2) -> f64x2) -> f64 {
    let (weights, first, second) =
        (weights.as_chunks::<4>(), first.as_chunks::<4>(), second.as_chunks::<4>());
    let mut sums = [f64x2::ZERO; 2];
    for ((weights, first), second) in weights.0.iter().zip(first.0).zip(second.0) {
        for (half, sum) in sums.iter_mut().enumerate() {
            let pair = |four: &[f64; 4]| f64x2::from_array([four[2 * half], four[2 * half + 1]]);
            *sum += pair(weights) * term(pair(first), pair(second));
        }
    }
    let [even, odd] = (sums[0] + sums[1]).to_array();
    let rest = weights.1.iter().zip(first.1).zip(second.1);
    rest.fold(even + odd, |sum, ((weight, &a), &b)| sum + weight * term(a.into(), b.into()).to_array()[0])
}
