//! One simulated episode in progress.

use crate::model::Model;
use crate::numeric::Rng;
use crate::policy::{AgentState, Tracker};

/// The hidden state, the last observation, and what the policy remembers.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    pub state: u32,
    pub observation: u32,
    pub agent_state: AgentState,
}

impl Episode {
    pub fn restart(&mut self, model: &Model, tracker: &mut Tracker, rng: &mut Rng) {
        (self.state, self.observation) = model.sample_start(rng);
        tracker.start(&mut self.agent_state, self.observation);
    }

    /// Takes an action, and returns the reward.
    #[inline]
    pub fn step(&mut self, model: &Model, tracker: &mut Tracker, action: u32, rng: &mut Rng) -> f64 {
        let reward;
        (self.state, self.observation, reward) = model.sample_step(self.state, action, rng);
        tracker.advance(&mut self.agent_state, action, self.observation);
        reward
    }
}
