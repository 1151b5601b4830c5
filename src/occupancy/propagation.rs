//! The exact joint distribution of agent state w and hidden state s, pushed forward one step at a time.
//!
//! x′(s′, w′) = Σ x(s, w) · π(a | w) · T(s′ | s, a) · O(o | s′, a), over the (s, w, a, o) that lead to w′.
//! With finite memory a step costs the same at any horizon.

use super::automaton::Automaton;
use crate::model::{Filter, Model};
use crate::policy::Tracker;
use crate::runtime::Budget;
use crate::runtime::MOST_CELLS;

/// The quantity that is propagated: a probability, or several under different policies. It is merged where paths meet.
pub trait Mass: Copy {
    /// The work of one operation, for budgets.
    const WORK: usize;
    /// How many masses of one step may be kept.
    const MOST_CELLS: usize = MOST_CELLS;
    /// The mass of a first state and observation that have this probability.
    fn start(probability: f64) -> Self;
    /// The mass after an action that has these probabilities under the first and the last policy; none if it is zero.
    fn chosen(self, probabilities: [f64; 2]) -> Option<Self>;
    /// The mass after a transition or an emission that has this probability.
    fn through(self, probability: f64) -> Self;
    fn merged(self, other: Self) -> Self;
}

impl Mass for f64 {
    const WORK: usize = 1;
    const MOST_CELLS: usize = 4 * MOST_CELLS;

    fn start(probability: f64) -> Self {
        probability
    }

    fn chosen(self, probabilities: [f64; 2]) -> Option<Self> {
        Some(self * probabilities[0]).filter(|&mass| mass > 0.0)
    }

    fn through(self, probability: f64) -> Self {
        self * probability
    }

    fn merged(self, other: Self) -> Self {
        self + other
    }
}

/// Sums masses by state.
struct MassByState<M> {
    by_state: Vec<Option<M>>,
    touched: Vec<u32>,
}

impl<M: Mass> MassByState<M> {
    #[inline]
    fn add(&mut self, state: u32, mass: M) {
        let cell = &mut self.by_state[state as usize];
        if cell.is_none() {
            self.touched.push(state);
        }
        *cell = Some(cell.map_or(mass, |held| held.merged(mass)));
    }

    fn drain_into(&mut self, out: &mut Vec<(u32, M)>) {
        self.touched.sort_unstable();
        out.clear();
        out.extend(
            self.touched.drain(..).filter_map(|state| Some((state, self.by_state[state as usize].take()?))),
        );
    }
}

pub struct Propagation<'a, M> {
    model: &'a Model,
    pub automaton: Automaton<'a>,
    /// (node, state, mass), in order of node. A pair may occur more than once.
    cells: Vec<(u32, u32, M)>,
    sums: MassByState<M>,
    /// The work of the last step, and of all steps.
    last_work: f64,
    total_work: f64,
}

impl<'a, M: Mass> Propagation<'a, M> {
    /// The distribution at step 1.
    pub fn new(model: &'a Model, tracker: Tracker<'a>) -> Self {
        let mut automaton = Automaton::new(model, tracker);
        let mut cells = Vec::new();
        for (observation, probability, belief) in Filter::new(model).starts() {
            let node = automaton.start(observation);
            cells.extend(belief.iter().map(|&(state, mass)| (node, state, M::start(probability * mass))));
        }
        cells.sort_by_key(|cell| cell.0);
        cells.last().inspect(|last| automaton.settle(last.0));
        let sums = MassByState { by_state: vec![None; model.states().len()], touched: Vec::new() };
        Self { model, automaton, cells, sums, last_work: 0.0, total_work: 0.0 }
    }

    /// The (node, state, mass) of this step, node by node.
    pub fn nodes(&self) -> impl Iterator<Item = &[(u32, u32, M)]> {
        self.cells.chunk_by(|a, b| a.0 == b.0)
    }

    /// Takes one of the `remaining` steps. Returns false, and can't be used again, if the budget or the memory runs out,
    /// or if an eighth of the budget is spent and the rest won't last at the present rate.
    pub fn advance(&mut self, remaining: usize, budget: &mut Budget) -> bool {
        let before = budget.left();
        if self.last_work * remaining as f64 > before && self.total_work > before / 7.0 {
            return false;
        }
        let Some(moves) = self.moves(budget) else { return false };
        let (mut next, mut vector) = (Vec::with_capacity(self.cells.len()), Vec::new());
        for group in moves.chunk_by(|a, b| a.0 == b.0) {
            let (afterstate, action, ..) = group[0];
            let mut work = 0;
            for &(_, _, from, to) in group {
                let probabilities = self.automaton.probabilities(self.cells[from].0, action);
                for &(_, state, mass) in &self.cells[from..to] {
                    mass.chosen(probabilities).into_iter().for_each(|mass| self.sums.add(state, mass));
                }
                work += 2 + to - from;
            }
            self.sums.drain_into(&mut vector);
            let transition = self.model.transition(action);
            for run in vector.chunk_by(|a, b| transition.shares_row(a.0, b.0)) {
                let mass = run[1..].iter().fold(run[0].1, |sum, cell| sum.merged(cell.1));
                let row = transition.row(run[0].0 as usize);
                row.iter().for_each(|&(state, p)| self.sums.add(state, mass.through(p)));
                work += row.len();
            }
            self.sums.drain_into(&mut vector);
            for &(state, mass) in &vector {
                let row = self.model.emission(action).row(state as usize);
                next.extend(
                    row.iter().map(|&(o, p)| (self.automaton.observe(afterstate, o), state, mass.through(p))),
                );
                work += 4 * row.len();
                if next.len() > M::MOST_CELLS || self.automaton.is_full() {
                    return false;
                }
            }
            if !budget.spend(work * M::WORK + self.automaton.take_work()) {
                return false;
            }
        }
        next.sort_by_key(|cell| cell.0);
        next.last().inspect(|last| self.automaton.settle(last.0));
        self.cells = next;
        self.last_work = before - budget.left();
        self.total_work += self.last_work;
        true
    }

    /// (afterstate, action, range of cells) for each node and each action that some policy takes, sorted by afterstate.
    fn moves(&mut self, budget: &mut Budget) -> Option<Vec<(u32, u32, usize, usize)>> {
        let (mut moves, mut from) = (Vec::new(), 0);
        for cells in self.cells.chunk_by(|a, b| a.0 == b.0) {
            for action in 0..self.model.actions().len() as u32 {
                if self.automaton.probabilities(cells[0].0, action) != [0.0; 2] {
                    moves.push((self.automaton.act(cells[0].0, action), action, from, from + cells.len()));
                }
            }
            from += cells.len();
            if !budget.spend(self.automaton.take_work()) || self.automaton.is_full() {
                return None;
            }
        }
        moves.sort_unstable();
        Some(moves)
    }
}
