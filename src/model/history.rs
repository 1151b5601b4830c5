//! Histories and their windows.

/// The placeholder first observation of a model that has no first emission. Its index follows the real observations.
pub const START: &str = "(start)";

/// The end of a history: observation, action, …, observation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window(Vec<u32>);

impl Window {
    /// Begins a history, keeping at most `length` observations.
    pub fn start(&mut self, observation: u32, length: usize) {
        self.0.clear();
        if length > 0 {
            self.0.push(observation);
        }
    }

    /// Extends the history, keeping at most `length` observations.
    #[inline]
    pub fn push(&mut self, action: u32, observation: u32, length: usize) {
        if length == 0 {
            return;
        }
        self.0.extend([action, observation]);
        let extra = self.0.len() - self.last(length).len();
        self.0.drain(..extra);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    pub fn symbols(&self) -> &[u32] {
        &self.0
    }

    /// The last `length` observations and the actions between them; nothing, for a length of 0.
    #[inline]
    pub fn last(&self, length: usize) -> &[u32] {
        &self.0[self.0.len().saturating_sub(length.saturating_mul(2).saturating_sub(1))..]
    }
}
