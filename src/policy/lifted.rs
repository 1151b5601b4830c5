//! The paper's [π^φ]_true: a policy that sees a history only through an abstraction.

use super::compiled::{CompiledPolicy, Domain, Memory, View};
use super::tracker::{AgentState, Tracker};
use crate::abstraction::{Abstraction, Bins, Centers};
use crate::error::{Error, Result};
use crate::model::{Belief, Filter, Model};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};

/// The most numbers in the cache of a windowed policy's probabilities.
const MEMO_SIZE: usize = 1 << 22;

pub fn lift<'m>(
    inner: Box<dyn CompiledPolicy + 'm>,
    abstraction: &Abstraction,
    domain: Domain<'m, '_>,
) -> Result<Box<dyn CompiledPolicy + 'm>> {
    let memory_needed = inner.memory_needed();
    Ok(match Bins::new(abstraction, domain.cover_source())? {
        Bins::History(_) => inner,
        Bins::Cover(_) if memory_needed.window > 0 || memory_needed.memory > 0 => {
            return Err(Error::policy(
                "Only a policy that acts on beliefs can be lifted to a cover. Use a window.",
            ));
        }
        Bins::Cover(centers) => {
            let actions = domain.actions.len();
            let mut rows = vec![0.0; centers.len() * actions];
            inner.prepare_at(centers.iter());
            for (belief, out) in centers.iter().zip(rows.chunks_exact_mut(actions)) {
                inner.act_at(belief, out);
            }
            Box::new(AtCenters { centers, rows })
        }
        window => Box::new(Restarted {
            inner,
            model: domain.model,
            actions: domain.actions.len(),
            length: window.memory_needed(),
            memo: RefCell::default(),
            restarts: RefCell::default(),
            work: Cell::new(0),
        }),
    })
}

struct AtCenters {
    centers: Centers,
    rows: Vec<f64>,
}

impl CompiledPolicy for AtCenters {
    fn memory_needed(&self) -> Memory {
        Memory::BELIEF
    }

    fn act(&self, view: View, out: &mut [f64]) {
        let center = self.centers.nearest(view.belief).0 as usize;
        out.copy_from_slice(&self.rows[center * out.len()..][..out.len()]);
    }

    fn work_per_state(&self) -> usize {
        self.centers.search_work(&[(0, 1.0)])
    }
}

/// Runs the inner policy afresh from the window's oldest observation.
struct Restarted<'m> {
    inner: Box<dyn CompiledPolicy + 'm>,
    model: Option<&'m Model>,
    actions: usize,
    length: usize,
    memo: RefCell<FxHashMap<Vec<u32>, Vec<f64>>>,
    /// The belief to restart from, by observation.
    restarts: RefCell<FxHashMap<u32, Belief>>,
    work: Cell<usize>,
}

impl Restarted<'_> {
    /// The agent state at the end of a window, and whether the window is possible from where it was started.
    fn replay(&self, tracker: &mut Tracker, window: &[u32], whole_history: bool) -> (AgentState, bool) {
        let mut agent_state = AgentState::default();
        let mut possible = tracker.start(&mut agent_state, window[0]);
        if let Some(model) = self.model.filter(|_| !whole_history && tracker.memory_needed().belief) {
            let mut restarts = self.restarts.borrow_mut();
            let belief = restarts.entry(window[0]).or_insert_with(|| restart_belief(model, window[0]));
            possible = !belief.is_empty();
            if possible {
                agent_state.belief.clone_from(belief);
            }
        }
        for pair in window[1..].chunks_exact(2) {
            possible &= tracker.advance(&mut agent_state, pair[0], pair[1]);
        }
        (agent_state, possible)
    }

    /// Adds these windows to the memo, which starts afresh when it is full.
    fn learn(&self, windows: &[&[u32]]) {
        let mut tracker = Tracker::new(self.model, &[&*self.inner], Memory::default());
        let restarted = |window: &&[u32]| {
            let short = window.len() < 2 * self.length - 1;
            let whole_history = short || self.model.and_then(Model::start_symbol) == Some(window[0]);
            let (agent_state, possible) = self.replay(&mut tracker, window, whole_history);
            // A full window that only the first emission can explain is a whole history too.
            if possible || whole_history { agent_state } else { self.replay(&mut tracker, window, true).0 }
        };
        let agent_states: Vec<_> = windows.iter().map(restarted).collect();
        let mut memo = self.memo.borrow_mut();
        if memo.len() > MEMO_SIZE / (windows.first().map_or(0, |window| window.len()) + self.actions + 8) {
            memo.clear();
        }
        tracker.prepare(agent_states.iter());
        for (window, agent_state) in windows.iter().zip(&agent_states) {
            let mut probabilities = vec![0.0; self.actions];
            tracker.act(0, agent_state, &mut probabilities);
            memo.insert(window.to_vec(), probabilities);
        }
        self.work.set(self.work.get().wrapping_add(100 * windows.len() + tracker.take_work()));
    }
}

impl CompiledPolicy for Restarted<'_> {
    fn memory_needed(&self) -> Memory {
        Memory::window(self.length)
    }

    fn take_work(&self) -> usize {
        self.work.take()
    }

    fn batch(&self) -> usize {
        self.inner.batch()
    }

    fn prepare(&self, views: &mut dyn Iterator<Item = View>) {
        if self.batch() > 1 {
            let (windows, mut seen) = (views.map(|view| view.window.last(self.length)), FxHashSet::default());
            let is_new =
                |window: &&[u32]| !self.memo.borrow().contains_key(*window) && seen.insert(window.to_vec());
            self.learn(&windows.filter(is_new).collect::<Vec<_>>());
        }
    }

    fn act(&self, view: View, out: &mut [f64]) {
        let window = view.window.last(self.length);
        if let Some(row) = self.memo.borrow().get(window) {
            return out.copy_from_slice(row);
        }
        self.learn(&[window]);
        out.copy_from_slice(&self.memo.borrow()[window]);
    }
}

/// Uniform, conditioned on the observation with the emissions averaged over actions.
fn restart_belief(model: &Model, observation: u32) -> Belief {
    let actions = 0..model.actions().len() as u32;
    let likelihood =
        |state| actions.clone().map(|action| model.emission(action).get(state as usize, observation)).sum();
    let mut belief: Belief = (0..model.states().len() as u32)
        .map(|state| (state, likelihood(state)))
        .filter(|entry| entry.1 > 0.0)
        .collect();
    Filter::normalize(&mut belief);
    belief
}
