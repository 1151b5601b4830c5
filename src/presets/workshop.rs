//! The machine that runs through the article. It wears when it runs, recovers when it is serviced, and is judged by its sound.

use super::{identity, names};
use crate::error::{Result, in_range};
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix};
use crate::policy::Policy;

/// When the two-state machine's state is redrawn, the probability that running leaves it worn, or service leaves it good.
const AS_EXPECTED: f64 = 0.9;

/// The machine with two states, good and worn.
#[derive(Clone, Copy, Debug)]
pub struct Workshop {
    /// ρ: the probability that a step of running redraws the state. Service does so twice as often.
    pub mixing: f64,
    /// The probability that the sound matches the state.
    pub accuracy: f64,
}

impl Workshop {
    /// It mixes slowly, which is where covers pay.
    pub const USUAL: Self = Self { mixing: 0.1, accuracy: 0.75 };
    /// The inverse temperature of the presets' targets.
    pub const BETA: f64 = 3.0;

    pub fn model(&self) -> Result<Model> {
        let mixing = in_range("mixing", self.mixing, 0.0, 1.0)?;
        let right = in_range("accuracy", self.accuracy, 0.0, 1.0)?;
        let redrawn = |rate: f64, good: f64| {
            let (mends, wears) = (rate * good, rate * (1.0 - good));
            [[1.0 - wears, wears], [mends, 1.0 - mends]]
        };
        let transition = [redrawn(mixing, 1.0 - AS_EXPECTED), redrawn((2.0 * mixing).min(1.0), AS_EXPECTED)];
        build(transition, [[right, 1.0 - right], [1.0 - right, right]], [1.0, 0.0])
    }

    /// Running always wears it, service always mends it, and the sound never misleads, so every belief is one-hot.
    pub fn one_hot() -> Result<Model> {
        build([[[0.0, 1.0]; 2], [[1.0, 0.0]; 2]], [[1.0, 0.0], [0.0, 1.0]], [1.0, 0.0])
    }

    /// The machine with a third state, broken, and a third sound.
    pub fn three_states() -> Result<Model> {
        let run = [[0.85, 0.12, 0.03], [0.03, 0.85, 0.12], [0.02, 0.03, 0.95]];
        let service = [[0.94, 0.04, 0.02], [0.25, 0.72, 0.03], [0.15, 0.1, 0.75]];
        build([run, service], [[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7]], [1.0, 0.5, 0.0])
    }

    /// Runs the two-state machine as far as it believes that the machine is good.
    pub fn softmax(beta: f64) -> Policy {
        Policy::Softmax { weights: identity(2, 2), beta }
    }

    /// The same for three states.
    pub fn three_state_softmax(beta: f64) -> Policy {
        Policy::Softmax { weights: vec![vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 1.0]], beta }
    }

    /// Runs the two-state machine as far as it has lately been quiet.
    pub fn leaky(keep: f64, beta: f64) -> Policy {
        Policy::Leaky { weights: identity(2, 2), keep, beta }
    }
}

/// `output` is the reward for running in each state. A step of service pays 0.4 in any state.
fn build<const N: usize>(
    transition: [[[f64; N]; N]; 2],
    sensor: [[f64; N]; N],
    output: [f64; N],
) -> Result<Model> {
    let matrix = |table: &[[f64; N]; N]| SparseMatrix::from_fn(N, N, |row, column| table[row][column]);
    Model::new(ModelParts {
        states: names(&["good", "worn", "broken"][..N]),
        actions: names(&["run", "service"]),
        observations: names(&["quiet", "rattle", "grind"][..N]),
        discount: 0.9,
        initial: vec![1.0 / N as f64; N],
        transition: transition.iter().map(matrix).collect(),
        emission: vec![matrix(&sensor); 2],
        first_emission: Some(matrix(&sensor)),
        reward: RewardTable::ByAction(output.iter().flat_map(|&output| [output, 0.4]).collect()),
        warnings: Vec::new(),
    })
}
