//! Sparse vectors and matrices. Real models are sparse, and so are their beliefs.

use std::ops::Range;

/// An index and its value. A sparse vector is a slice of these in increasing order of index, without zeros.
pub type Entry = (u32, f64);

/// A distribution over states, as a sparse vector.
pub type Belief = Vec<Entry>;

/// Rows of entries. A row equal to the one before shares its storage, so a block of states with the same transitions
/// costs the memory and the time of one row.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct SparseMatrix {
    spans: Vec<(u32, u32)>,
    entries: Vec<Entry>,
}

impl SparseMatrix {
    pub fn from_fn(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut matrix = Self::default();
        for row in 0..rows {
            matrix.push_row((0..columns).map(|column| (column as u32, cell(row, column))));
        }
        matrix
    }

    /// Appends a row given in increasing order of index. Zeros are dropped.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = Entry>) {
        let start = self.entries.len();
        self.entries.extend(row.into_iter().filter(|entry| entry.1 != 0.0));
        match self.spans.last() {
            Some(&last) if self.entries[last.0 as usize..start] == self.entries[start..] => {
                self.entries.truncate(start);
                self.spans.push(last);
            }
            _ => self.spans.push((start as u32, self.entries.len() as u32)),
        }
    }

    /// Appends a row whose entries may come in any order. Those with the same index are summed.
    pub fn push_sums(&mut self, row: &mut [Entry]) {
        row.sort_by_cached_key(|entry| entry.0);
        let runs = row.chunk_by(|a, b| a.0 == b.0);
        self.push_row(runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum())));
    }

    /// Appends the last row again.
    pub fn repeat_row(&mut self, times: usize) {
        self.spans.extend(std::iter::repeat_n(self.spans[self.rows() - 1], times));
    }

    pub fn rows(&self) -> usize {
        self.spans.len()
    }

    /// The number of entries held, counting shared rows once.
    pub fn stored(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        let (start, end) = self.spans[row];
        start as usize..end as usize
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.span(row)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Entry]> {
        (0..self.rows()).map(|row| self.row(row))
    }

    #[inline]
    pub fn shares_row(&self, first: u32, second: u32) -> bool {
        self.spans[first as usize] == self.spans[second as usize]
    }

    #[inline]
    pub fn get(&self, row: usize, column: u32) -> f64 {
        let row = self.row(row);
        row.binary_search_by_key(&column, |entry| entry.0).map_or(0.0, |index| row[index].1)
    }

    /// Sets `out[row]` to the row's product with a dense vector.
    pub fn apply(&self, vector: &[f64], out: &mut [f64]) {
        for row in 0..self.rows() {
            let shared = row > 0 && self.spans[row] == self.spans[row - 1];
            out[row] = if shared { out[row - 1] } else { dot(self.row(row), vector) };
        }
    }

    /// Divides each row by its sum. A row within rounding of 1 is left alone, so that saving and loading is exact.
    pub(super) fn rescale_rows(&mut self) {
        for row in 0..self.rows() {
            if row > 0 && self.spans[row] == self.spans[row - 1] {
                continue;
            }
            let span = self.span(row);
            let sum: f64 = self.entries[span.clone()].iter().map(|entry| entry.1).sum();
            if (sum - 1.0).abs() > 2.0 * f64::EPSILON * span.len() as f64 {
                self.entries[span].iter_mut().for_each(|entry| entry.1 /= sum);
            }
        }
        self.entries.shrink_to_fit();
        self.spans.shrink_to_fit();
    }
}

#[inline]
pub fn dot(sparse: &[Entry], dense: &[f64]) -> f64 {
    sparse.iter().map(|&(index, value)| value * dense[index as usize]).sum()
}

/// The L1 distance, with the same rounding as a sum over dense vectors.
pub fn l1(first: &[Entry], second: &[Entry]) -> f64 {
    // Supports are often the same, and then there is nothing to merge.
    let (mut i, mut sum) = (0, 0.0);
    for (a, b) in first.iter().zip(second).take_while(|(a, b)| a.0 == b.0) {
        (i, sum) = (i + 1, sum + (a.1 - b.1).abs());
    }
    let mut j = i;
    while i < first.len() && j < second.len() {
        let (a, b) = (first[i], second[j]);
        let (x, y) = (if a.0 <= b.0 { a.1 } else { 0.0 }, if b.0 <= a.0 { b.1 } else { 0.0 });
        sum += (x - y).abs();
        i += usize::from(a.0 <= b.0);
        j += usize::from(b.0 <= a.0);
    }
    first[i..].iter().chain(&second[j..]).fold(sum, |sum, entry| sum + entry.1.abs())
}

pub fn to_sparse(dense: &[f64]) -> Vec<Entry> {
    (0..).zip(dense.iter().copied()).filter(|entry| entry.1 != 0.0).collect()
}

pub fn to_dense(sparse: &[Entry], length: usize) -> Vec<f64> {
    let mut dense = vec![0.0; length];
    for &(index, value) in sparse {
        dense[index as usize] = value;
    }
    dense
}
