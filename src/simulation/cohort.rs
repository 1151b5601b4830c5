//! Episodes that are simulated side by side, so that a policy can be asked about all of them at once.

use super::episode::Episode;
use crate::model::Model;
use crate::numeric::Rng;
use crate::policy::Tracker;

/// A step draws the action, the next state and the observation.
pub const DRAWS_IN_A_STEP: usize = 3;
/// The most steps of history that a cohort remembers.
const MOST_STEPS: usize = 1 << 22;

/// Each episode has the stretch of the random stream that it would have if they ran in turn. So the episodes don't depend
/// on the cohort's size.
#[derive(Default)]
pub struct Cohort(pub Vec<(Episode, Rng)>);

impl Cohort {
    /// Begins as many episodes as the policy likes to be asked about, up to `most`.
    pub fn restart(
        &mut self,
        model: &Model,
        tracker: &mut Tracker,
        [most, steps]: [usize; 2],
        rng: &mut Rng,
    ) {
        let count = tracker.batch().min(most).min(MOST_STEPS / steps).max(1);
        self.0.resize_with(count, || (Episode::default(), rng.clone()));
        for (episode, own) in &mut self.0 {
            episode.restart(model, tracker, rng);
            *own = rng.split_off(DRAWS_IN_A_STEP * steps);
        }
    }

    /// Readies the policy to act on each episode, in order.
    #[inline]
    pub fn prepare(&self, tracker: &Tracker) {
        tracker.prepare(self.0.iter().map(|member| &member.0.agent_state));
    }
}
