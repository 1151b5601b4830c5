//! Blocks of states in a ring. Beliefs span one dimension for each block, however many states there are.

use super::{identity, names, reactive};
use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix, numbered};
use crate::policy::Policy;
use serde::Deserialize;

/// The probability that a ring's block is redrawn at a step.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected mixing to be a number, or a pair with one for each action")]
#[non_exhaustive]
pub enum Mixing {
    /// For both actions.
    Same(f64),
    /// For keeping the block, and for advancing it.
    ByAction([f64; 2]),
}

impl Mixing {
    pub(crate) fn by_action(self) -> [f64; 2] {
        match self {
            Self::Same(probability) => [probability; 2],
            Self::ByAction(probabilities) => probabilities,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub blocks: u32,
    pub states: u32,
    pub mixing: [f64; 2],
    pub accuracy: f64,
}

impl Ring {
    pub const A: Self = Self { blocks: 2, states: 2, mixing: [0.4, 0.4], accuracy: 0.8 };
    pub const B: Self = Self { mixing: [0.4, 0.2], ..Self::A };
    pub const C: Self = Self { blocks: 3, states: 3, mixing: [0.2, 0.1], accuracy: 0.6 };

    fn block(&self, state: usize) -> usize {
        (state as u64 * u64::from(self.blocks) / u64::from(self.states)) as usize
    }

    fn check(&self) -> Result<()> {
        if self.blocks < 2 || self.states < self.blocks {
            return Err(Error::request(
                "A ring needs at least 2 blocks, and at least as many states as blocks.",
            ));
        }
        limits::ENTRIES.check(u64::from(self.states).pow(2))?;
        in_range("accuracy", self.accuracy, 0.0, 1.0)?;
        self.mixing.iter().try_for_each(|&probability| in_range("mixing", probability, 0.0, 1.0).map(drop))
    }

    pub fn model(&self) -> Result<Model> {
        self.check()?;
        let (states, blocks) = (self.states as usize, self.blocks as usize);
        let block: Vec<usize> = (0..states).map(|state| self.block(state)).collect();
        let sizes: Vec<f64> = block.chunk_by(|a, b| a == b).map(|run| run.len() as f64).collect();
        let moves = |action: usize| {
            let redraw = self.mixing[action];
            let mut table = SparseMatrix::default();
            for run in block.chunk_by(|a, b| a == b) {
                let aim = (run[0] + action) % blocks;
                let probability =
                    |to: usize| (f64::from(to == aim) * (1.0 - redraw) + redraw / blocks as f64) / sizes[to];
                table.push_row((0..).zip(block.iter().map(|&to| probability(to))));
                table.repeat_row(run.len() - 1);
            }
            table
        };
        let wrong = (1.0 - self.accuracy) / (blocks - 1) as f64;
        let sensor =
            SparseMatrix::from_fn(states, blocks, |s, o| if block[s] == o { self.accuracy } else { wrong });
        Model::new(ModelParts {
            states: numbered("s", states),
            actions: names(&["keep", "advance"]),
            observations: numbered("o", blocks),
            discount: 0.9,
            initial: vec![1.0 / states as f64; states],
            transition: vec![moves(0), moves(1)],
            emission: vec![sensor.clone(); 2],
            first_emission: Some(sensor),
            reward: RewardTable::ByAction(
                block.iter().flat_map(|&block| [f64::from(block == 0); 2]).collect(),
            ),
            warnings: Vec::new(),
        })
    }

    /// Keeps after seeing block 0, and advances otherwise, with this probability.
    pub fn follow(&self, probability: f64) -> Policy {
        reactive("o0", (probability, 1.0 - probability))
    }

    /// Leans towards keeping as far as it believes that it is in block 0.
    pub fn softmax(&self, beta: f64) -> Policy {
        let row =
            |keep: bool| (0..self.states as usize).map(|s| f64::from((self.block(s) == 0) == keep)).collect();
        Policy::Softmax { weights: vec![row(true), row(false)], beta }
    }

    pub fn leaky(&self, keep: f64, beta: f64) -> Policy {
        Policy::Leaky { weights: identity(2, self.blocks as usize), keep, beta }
    }
}
