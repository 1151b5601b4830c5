//! A policy that sometimes acts at random.

use super::compiled::{CompiledPolicy, Memory, View};

pub struct EpsilonGreedy<'m> {
    pub inner: Box<dyn CompiledPolicy + 'm>,
    pub epsilon: f64,
}

impl CompiledPolicy for EpsilonGreedy<'_> {
    fn memory_needed(&self) -> Memory {
        self.inner.memory_needed()
    }

    fn remember(&self, memory: &mut [f64], action: Option<u32>, observation: u32) {
        self.inner.remember(memory, action, observation);
    }

    fn act(&self, view: View, out: &mut [f64]) {
        self.inner.act(view, out);
        let share = self.epsilon / out.len() as f64;
        out.iter_mut().for_each(|p| *p = (1.0 - self.epsilon) * *p + share);
    }

    fn batch(&self) -> usize {
        self.inner.batch()
    }

    fn prepare(&self, views: &mut dyn Iterator<Item = View>) {
        self.inner.prepare(views);
    }

    fn measured_slope(&self) -> Option<f64> {
        self.inner
            .measured_slope()
            .map(|slope| if self.epsilon < 1.0 { (1.0 - self.epsilon) * slope } else { 0.0 })
    }

    fn work_per_state(&self) -> usize {
        self.inner.work_per_state()
    }

    fn take_work(&self) -> usize {
        self.inner.take_work()
    }
}
