//! The emissions as a dense table for the filter: for each action and observation, its probability in every state.

use super::sparse::SparseMatrix;

/// A larger model uses only its sparse tables.
const MOST_CELLS: u64 = 1 << 19;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Likelihoods {
    probabilities: Vec<f64>,
    symbols: usize,
    width: usize,
}

impl Likelihoods {
    /// Rows are filled with zeros to a multiple of this.
    pub const PADDING: usize = 4;

    pub fn new(emission: &[SparseMatrix], symbols: usize) -> Option<Self> {
        let width = emission.first()?.rows().next_multiple_of(Self::PADDING);
        if emission.len() as u64 * symbols as u64 * width as u64 > MOST_CELLS {
            return None;
        }
        let mut probabilities = vec![0.0; emission.len() * symbols * width];
        for (table, probabilities) in emission.iter().zip(probabilities.chunks_exact_mut(symbols * width)) {
            for (state, row) in table.iter().enumerate() {
                row.iter()
                    .for_each(|&(observation, p)| probabilities[observation as usize * width + state] = p);
            }
        }
        Some(Self { probabilities, symbols, width })
    }

    #[inline]
    pub fn get(&self, action: u32, observation: u32) -> &[f64] {
        &self.probabilities[(action as usize * self.symbols + observation as usize) * self.width..]
            [..self.width]
    }
}
