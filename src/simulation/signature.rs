//! Recognises equal agent states, so that the histories that lead to them can be merged.

use crate::model::Entry;
use crate::policy::AgentState;
use crate::runtime::make_room;
use rustc_hash::FxHashMap;

/// Low bits of a double that are ignored as rounding error: numbers merge when they agree to 1 part in 10¹².
/// The test is relative, because Bayes' rule can magnify any small probability.
const ROUNDING_BITS: u32 = 12;

/// A hashable encoding of an agent state, built in a reusable buffer.
#[derive(Default)]
pub struct Signature(Vec<u64>);

impl Signature {
    pub fn clear(&mut self) -> &mut Self {
        self.0.clear();
        self
    }

    pub fn word(&mut self, word: u64) -> &mut Self {
        self.0.push(word);
        self
    }

    pub fn symbols(&mut self, symbols: &[u32]) -> &mut Self {
        self.0.push(symbols.len() as u64);
        self.0.extend(symbols.iter().map(|&symbol| u64::from(symbol)));
        self
    }

    pub fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        self.0.extend(numbers.iter().map(|&number| rounded(number)));
        self
    }

    pub fn belief(&mut self, belief: &[Entry]) -> &mut Self {
        self.0.extend(belief.iter().flat_map(|&(state, mass)| [u64::from(state), rounded(mass)]));
        self
    }

    pub fn agent_state(&mut self, agent_state: &AgentState) -> &mut Self {
        self.symbols(agent_state.window.symbols()).numbers(&agent_state.memory).belief(&agent_state.belief)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

fn rounded(number: f64) -> u64 {
    ((number + 0.0).to_bits() + (1 << (ROUNDING_BITS - 1))) >> ROUNDING_BITS
}

/// Gives signatures consecutive indices, in the order in which they first appear.
#[derive(Default)]
pub struct Interner(FxHashMap<Box<[u64]>, u32>);

impl Interner {
    /// The signature's index, and whether it is new.
    pub fn intern(&mut self, signature: &Signature) -> (u32, bool) {
        if let Some(&known) = self.0.get(signature.0.as_slice()) {
            return (known, false);
        }
        make_room();
        let fresh = self.0.len() as u32;
        self.0.insert(signature.0.as_slice().into(), fresh);
        (fresh, true)
    }
}
