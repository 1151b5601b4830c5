//! A compiled policy: one that has been checked against a model or a log, and can act.

use crate::abstraction::{Centers, CoverSource};
use crate::error::{Error, Result};
use crate::model::{Entry, Model, Window};

/// What a policy acts on. With a model, the names are the model's actions and symbols.
#[derive(Clone, Copy)]
pub struct Domain<'m, 'a> {
    pub actions: &'a [String],
    pub observations: &'a [String],
    pub model: Option<&'m Model>,
    /// Builds the cover of a lifted policy that names only a radius.
    pub net: &'a dyn Fn(f64) -> Result<Centers>,
}

impl<'m: 'a, 'a> Domain<'m, 'a> {
    pub fn of(model: &'m Model, net: &'a dyn Fn(f64) -> Result<Centers>) -> Self {
        Self { actions: model.actions(), observations: model.symbols(), model: Some(model), net }
    }
}

impl<'m, 'a> Domain<'m, 'a> {
    pub fn cover_source(self) -> Option<CoverSource<'a>> {
        self.model.map(|model| CoverSource { states: model.states().len(), net: self.net })
    }

    pub fn require_model(self, kind: &str) -> Result<&'m Model> {
        self.model.ok_or_else(|| {
            Error::policy(format!("{kind} acts on beliefs. Give a model, or use a table policy."))
        })
    }
}

/// What must be remembered of a history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory {
    /// Observations at the end of the history.
    pub window: usize,
    pub belief: bool,
    /// Numbers that the policy updates itself.
    pub memory: usize,
    /// Whether those numbers are labels, such as a graph's node, which can't be averaged.
    pub discrete: bool,
}

impl Memory {
    pub const BELIEF: Self = Self { window: 0, belief: true, memory: 0, discrete: false };
    /// The whole history: a window that no episode outlasts.
    pub const HISTORY: Self = Self { window: 1 << 24, belief: false, memory: 0, discrete: false };

    pub fn window(window: usize) -> Self {
        Self { window, ..Self::default() }
    }

    /// Whether a window of `length` observations holds all of it.
    pub fn fits_window(self, length: usize) -> bool {
        !self.belief && self.memory == 0 && self.window <= length
    }

    /// Whether only finitely many things can be remembered.
    pub fn is_finite(self) -> bool {
        !self.belief && (self.memory == 0 || self.discrete) && self.window != Self::HISTORY.window
    }
}

/// What is remembered of one history. Only what the policy's [`Memory`] asks for is filled in.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub window: &'a Window,
    pub belief: &'a [Entry],
    pub memory: &'a [f64],
}

pub trait CompiledPolicy {
    fn memory_needed(&self) -> Memory;

    /// Takes an observation into the policy's own memory. At the first step there is no action, and the memory is zero.
    fn remember(&self, _memory: &mut [f64], _action: Option<u32>, _observation: u32) {}

    /// Writes the probability of each action.
    fn act(&self, view: View, out: &mut [f64]);

    /// How many histories it would rather be asked about at once.
    fn batch(&self) -> usize {
        1
    }

    /// Says which views [`Self::act`] will be given next, in order. It changes only the time taken.
    fn prepare(&self, _views: &mut dyn Iterator<Item = View>) {}

    /// For a function of beliefs, the steepest slope that a search finds. It is infinite at a jump.
    fn measured_slope(&self) -> Option<f64> {
        None
    }

    /// The work of one [`Self::act`] for each state that the belief holds, for budgets.
    fn work_per_state(&self) -> usize {
        0
    }

    /// Any further work done since this was last called.
    fn take_work(&self) -> usize {
        0
    }
}

impl dyn CompiledPolicy + '_ {
    /// Prepares to [`Self::act_at`] each of these beliefs.
    pub fn prepare_at(&self, beliefs: impl Iterator<Item = impl AsRef<[Entry]>>) {
        if self.batch() > 1 {
            let (beliefs, window): (Vec<_>, _) = (beliefs.collect(), &Window::default());
            self.prepare(&mut beliefs.iter().map(|belief| View {
                window,
                belief: belief.as_ref(),
                memory: &[],
            }));
        }
    }

    /// Acts on a belief alone, for a policy that remembers nothing else.
    pub fn act_at(&self, belief: &[Entry], out: &mut [f64]) {
        self.act(View { window: &Window::default(), belief, memory: &[] }, out);
    }
}
