//! Seeded randomness that gives the same bits natively and in wasm.

use rand::{Rng as _, SeedableRng};
use rand_pcg::Pcg32;

/// The seed of a request that names none.
pub const DEFAULT_SEED: u32 = 1;

/// PCG with 64 bits of state: wasm has no 128-bit multiply.
#[derive(Clone, Debug)]
pub struct Rng(Pcg32);

impl Rng {
    pub fn new(seed: u32) -> Self {
        Self::stream(seed, 0)
    }

    /// One of many independent generators under a seed.
    pub fn stream(seed: u32, stream: u32) -> Self {
        Self(Pcg32::seed_from_u64(u64::from(stream) << 32 | u64::from(seed)))
    }

    /// A generator of its own, for work that may run on another thread.
    pub fn fork(&mut self) -> Self {
        Self(Pcg32::seed_from_u64(self.0.next_u64()))
    }

    /// A generator of the next `draws` numbers, which this one then skips.
    pub fn split_off(&mut self, draws: usize) -> Self {
        let own = self.clone();
        // A draw takes two of PCG's 32-bit outputs.
        self.0.advance(2 * draws as u64);
        own
    }

    /// Uniform on [0, 1).
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with this probability, to 32 bits.
    #[inline]
    pub fn happens(&mut self, probability: f64) -> bool {
        f64::from(self.0.next_u32()) < probability * 4_294_967_296.0
    }

    /// Uniform on `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// Fisher and Yates's shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|index| items.swap(index, self.below(index + 1)));
    }

    /// An index into `probabilities`, which sum to 1. Rounding never selects a zero.
    pub fn choose(&mut self, probabilities: impl IntoIterator<Item = f64>) -> usize {
        let mut left = self.uniform();
        let mut last = 0;
        for (index, p) in probabilities.into_iter().enumerate() {
            if p > 0.0 {
                if left < p {
                    return index;
                }
                left -= p;
                last = index;
            }
        }
        last
    }

    /// An index drawn from a sparse distribution.
    pub fn draw(&mut self, entries: &[(u32, f64)]) -> u32 {
        entries[self.choose(entries.iter().map(|entry| entry.1))].0
    }
}
