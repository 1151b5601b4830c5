//! The batch filter for two states, where a step is one product with a 2 × 2 matrix.

use super::{BatchFilter, RESCALE_BELOW, Sparse, Steps};
use crate::model::{Likelihoods, Model};

pub struct Pair {
    /// For each action: the rows of T·diag(O) for each observation, and then those of T.
    operators: Vec<[[f64; 2]; 2]>,
    symbols: usize,
    /// For each observation: the first belief, and whether it is possible.
    first_beliefs: Vec<([f64; 2], bool)>,
}

impl Pair {
    pub fn new(model: &Model, likelihoods: &Likelihoods) -> Self {
        let symbols = model.symbols().len();
        let mut operators = Vec::new();
        for action in 0..model.actions().len() as u32 {
            let transition = model.transition(action);
            let rows = [0, 1].map(|from| [transition.get(from, 0), transition.get(from, 1)]);
            for observation in 0..symbols as u32 {
                let probabilities = likelihoods.get(action, observation);
                operators.push(rows.map(|row| [row[0] * probabilities[0], row[1] * probabilities[1]]));
            }
            operators.push(rows);
        }
        let mut sparse = Sparse::new(model);
        let first = |observation| {
            let (possible, mut belief) = (sparse.start(observation), [0.0; 2]);
            sparse.write(&mut belief);
            (belief, possible)
        };
        Self { operators, symbols, first_beliefs: (0..symbols as u32).map(first).collect() }
    }

    /// Calls `visit` with the unnormalised belief before each action. Returns the last, and the number of observations ignored.
    #[inline(never)]
    fn run(&self, steps: Steps, mut visit: impl FnMut([f64; 2])) -> ([f64; 2], usize) {
        let (operators, symbols) = (&self.operators[..], self.symbols);
        let product = |mass: [f64; 2], action: u32, symbol: usize| {
            let [first, second] = operators[action as usize * (symbols + 1) + symbol];
            [mass[0] * first[0] + mass[1] * second[0], mass[0] * first[1] + mass[1] * second[1]]
        };
        let (mut mass, possible) = self.first_beliefs[steps.first() as usize];
        let mut impossible = usize::from(!possible);
        for (action, observation) in steps.transitions() {
            visit(mass);
            let mut joint = product(mass, action, observation as usize);
            if joint[0] + joint[1] < RESCALE_BELOW {
                std::hint::cold_path();
                joint = product(normalized(mass), action, observation as usize);
                if joint == [0.0; 2] {
                    joint = product(mass, action, symbols);
                    impossible += 1;
                }
                joint = normalized(joint);
            }
            mass = joint;
        }
        (mass, impossible)
    }
}

#[inline(always)]
fn normalized([first, second]: [f64; 2]) -> [f64; 2] {
    [first / (first + second), second / (first + second)]
}

impl BatchFilter for Pair {
    fn follow(&mut self, steps: Steps, out: &mut [f64]) -> usize {
        let (earlier, last) = out.split_at_mut(out.len() - 2);
        let mut earlier = earlier.as_chunks_mut().0.iter_mut();
        let (mass, impossible) = match earlier.len() {
            0 => self.run(steps, drop),
            _ => self.run(steps, |mass| _ = earlier.next().map(|out| *out = normalized(mass))),
        };
        last.copy_from_slice(&normalized(mass));
        impossible
    }
}
