//! Follows a history, remembering what some policies and an abstraction need of it.

use super::compiled::{Actor, Recall, View};
use crate::model::{Belief, Filter, Model, Window};

/// What is remembered of one history.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub window: Window,
    /// Empty unless something needs it.
    pub belief: Belief,
    /// The policies' own memories, end to end.
    pub memory: Vec<f64>,
}

impl Context {
    /// Copies all but the belief, without allocating.
    pub fn copy_memory(&mut self, source: &Self) {
        self.window.copy_from(&source.window);
        self.memory.clone_from(&source.memory);
    }

    /// Copies everything, without allocating.
    pub fn copy_from(&mut self, source: &Self) {
        self.copy_memory(source);
        self.belief.clone_from(&source.belief);
    }
}

#[derive(Clone)]
pub struct Tracker<'a> {
    /// Each actor, with the span of its memory.
    actors: Vec<(&'a dyn Actor, usize, usize)>,
    recall: Recall,
    filter: Option<Filter<'a>>,
    work: usize,
}

impl<'a> Tracker<'a> {
    /// `also` is what the caller needs beyond the actors. Beliefs are followed only with a model.
    pub fn new(model: Option<&'a Model>, actors: &[&'a dyn Actor], also: Recall) -> Self {
        let mut recall = Recall { memory: 0, discrete: true, ..also };
        let mut spans = Vec::new();
        for &actor in actors {
            let own = actor.recall();
            spans.push((actor, recall.memory, recall.memory + own.memory));
            recall.window = recall.window.max(own.window);
            recall.belief |= own.belief;
            recall.memory += own.memory;
            recall.discrete &= own.discrete || own.memory == 0;
        }
        Self { actors: spans, recall, filter: model.filter(|_| recall.belief).map(Filter::new), work: 0 }
    }

    pub fn recall(&self) -> Recall {
        self.recall
    }

    pub fn actors(&self) -> usize {
        self.actors.len()
    }

    /// For each number of the memory, whether it is a label.
    pub fn labels(&self) -> Vec<bool> {
        self.actors
            .iter()
            .flat_map(|&(actor, from, to)| std::iter::repeat_n(actor.recall().discrete, to - from))
            .collect()
    }

    /// Begins a history. Returns false if beliefs are followed and the model says that the observation is impossible.
    pub fn start(&mut self, context: &mut Context, observation: u32) -> bool {
        context.window.start(observation, self.recall.window);
        context.memory.clear();
        context.memory.resize(self.recall.memory, 0.0);
        self.remember(context, None, observation);
        self.filter.as_mut().is_none_or(|filter| filter.start(observation, &mut context.belief) > 0.0)
    }

    /// Extends a history. Returns false if beliefs are followed and the observation is impossible.
    #[inline]
    pub fn advance(&mut self, context: &mut Context, action: u32, observation: u32) -> bool {
        self.record(context, action, observation);
        self.filter
            .as_mut()
            .is_none_or(|filter| filter.update(&mut context.belief, action, observation) > 0.0)
    }

    /// The context that follows, for a caller that already has its belief.
    pub fn follow(&mut self, context: &Context, action: u32, observation: u32, belief: Belief) -> Context {
        let mut next = Context { window: context.window.clone(), belief, memory: context.memory.clone() };
        self.record(&mut next, action, observation);
        next
    }

    /// Extends the window and the memories, and leaves the belief to the caller.
    #[inline]
    pub fn record(&mut self, context: &mut Context, action: u32, observation: u32) {
        context.window.push(action, observation, self.recall.window);
        self.remember(context, Some(action), observation);
    }

    #[inline]
    fn remember(&mut self, context: &mut Context, action: Option<u32>, observation: u32) {
        self.work = self.work.wrapping_add(8 + context.window.symbols().len());
        for &(actor, from, to) in self.actors.iter().filter(|span| span.1 < span.2) {
            actor.remember(&mut context.memory[from..to], action, observation);
        }
    }

    /// Writes the action probabilities of the actor at this place in the list.
    #[inline]
    pub fn act(&mut self, actor: usize, context: &Context, out: &mut [f64]) {
        let (actor, from, to) = self.actors[actor];
        self.work = self.work.wrapping_add(4 * out.len() + actor.work_per_state() * context.belief.len());
        actor.act(
            View { window: &context.window, belief: &context.belief, memory: &context.memory[from..to] },
            out,
        );
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> usize {
        let filtering = self.filter.as_mut().map_or(0, |filter| std::mem::take(&mut filter.work));
        let own = std::mem::take(&mut self.work).wrapping_add(filtering);
        self.actors.iter().fold(own, |work, span| work.wrapping_add(span.0.take_work()))
    }
}
