//! The binned ratios past the exact pass, by a weighted ensemble of histories (Huber and Kim, 1996).
//!
//! Each history carries its mass under both policies, and is followed through every observation. When there are too many,
//! some are dropped at random, and the rest take their mass. So the pass is exact until then, and an estimate afterwards.
//! The largest ratio is in a bin that the behaviour policy seldom reaches, so such bins keep histories too.

use super::comparison::{Comparison, CoverageCoefficients, needs};
use super::tally::{RUNS, Tally};
use crate::abstraction::Bins;
use crate::error::Result;
use crate::model::Filter;
use crate::numeric::Rng;
use crate::policy::{AgentState, Memory, Tracker};
use crate::runtime::Progress;

/// A largest ratio needs more samples than a mean does, so this pass may spend this multiple of the budget.
const ALLOWANCE: f64 = 10.0;
/// The work of keeping one history, and one cell of a tally. Budgets are capped, so these bound the memory too.
const HISTORY_WORK: usize = 60;
const CELL_WORK: usize = 600;
/// The most work of one step, and the most states in its beliefs, since each may take a cell of a tally.
const STEP_WORK: f64 = 6e7;
const STEP_STATES: f64 = 2e6;
/// A step matters to a later horizon by this factor for each step between them, and to every horizon by at least the floor.
const FADING: f64 = 0.85;
const FLOOR: f64 = 0.02;
/// In a ball that keeps n histories, each one's ratio moves 1/(n + this) of the way to the ball's at every step.
const PATIENCE: f64 = 3.0;

struct History {
    agent_state: AgentState,
    key: u32,
    /// Under the target, and under the behaviour policy.
    mass: [f64; 2],
}

/// A history with its next action.
#[derive(Clone, Copy)]
struct Move {
    history: u32,
    /// The history's key, and the action.
    cell: (u32, u32),
    mass: [f64; 2],
}

/// For each step, the share of the remaining work that it may use.
fn shares(horizons: &[usize], discount: f64) -> Vec<f64> {
    let last = horizons[horizons.len() - 1];
    let (mut shares, mut nearness, mut later) = (vec![0.0; last], 0.0, 0.0);
    for step in (1..=last).rev() {
        nearness = FADING * nearness + f64::from(horizons.contains(&step)) / horizons.len() as f64;
        let own = libm::pow(discount, step as f64) + nearness + FLOOR;
        later += own;
        shares[step - 1] = own / later;
    }
    shares
}

fn totals(moves: &[Move]) -> [f64; 2] {
    [0, 1].map(|policy| moves.iter().map(|each| each.mass[policy]).sum())
}

/// How many copies of each of some moves, which are sorted by cell, are due if `quota` are to be kept. At most one is.
fn dues(moves: &[Move], quota: f64) -> Vec<f64> {
    let mut scores = Vec::with_capacity(moves.len());
    for cell in moves.chunk_by(|a, b| a.cell == b.cell) {
        // A cell's share goes as the root of its mass, which favours rare cells.
        let scales = totals(cell).map(|total| if total > 0.0 { total.sqrt().recip() } else { 0.0 });
        scores.extend(cell.iter().map(|each| each.mass[0] * scales[0] + each.mass[1] * scales[1]));
    }
    let mut scale = 0.0;
    // Moves that are sure to be kept leave their excess to the others.
    for _ in 0..4 {
        let unsure = scores.iter().filter(|&&score| score * scale < 1.0);
        let sure = scores.len() - unsure.clone().count();
        scale = ((quota - sure as f64) / unsure.sum::<f64>()).max(scale);
    }
    scores.into_iter().map(|score| score * scale).collect()
}

/// Left alone, each history's ratio drifts to 0 or to infinity, and a ball with few histories loses one policy's mass.
/// Those in one ball have nearly the same future, so they share a little of their masses. The ball's totals stay as they
/// are, and the bias vanishes as the budget grows.
fn share_masses(moves: &mut [Move], mut dues: &[f64]) {
    for cell in moves.chunk_by_mut(|a, b| a.cell == b.cell) {
        let own;
        (own, dues) = dues.split_at(cell.len());
        let (totals, kept) = (totals(cell), own.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        for (each, due) in cell.iter_mut().zip(own) {
            for (mass, total) in each.mass.iter_mut().zip(totals) {
                *mass += (due / kept * total - *mass) / (kept + PATIENCE);
            }
        }
    }
}

/// Systematic sampling. Similar moves are neighbours, so each cell keeps close to its share of every kind.
fn thinned(mut moves: Vec<Move>, quota: f64, in_balls: bool, rng: &mut Rng) -> Vec<Move> {
    if moves.len() as f64 <= quota {
        return moves;
    }
    let dues = dues(&moves, quota);
    if in_balls {
        share_masses(&mut moves, &dues);
    }
    let (mut kept, mut next) = (Vec::new(), rng.uniform());
    for (each, chance) in moves.iter().zip(dues.iter().map(|due| due.min(1.0))) {
        next -= chance;
        if next < 0.0 {
            next += 1.0;
            kept.push(Move { mass: each.mass.map(|mass| mass / chance), ..*each });
        }
    }
    let totals = totals(&kept).map(|total| total.max(f64::MIN_POSITIVE));
    kept.iter_mut().for_each(|each| each.mass = [each.mass[0] / totals[0], each.mass[1] / totals[1]]);
    kept
}

struct Ensemble<'a> {
    tracker: Tracker<'a>,
    filter: Filter<'a>,
    bins: &'a mut Bins,
    actions: usize,
    work: usize,
}

impl Ensemble<'_> {
    fn history(
        &mut self,
        agent_state: AgentState,
        before: Option<(u32, u32)>,
        observation: u32,
        mass: [f64; 2],
    ) -> History {
        let (belief, known) = (&agent_state.belief, self.bins.count());
        let key = self.bins.next(before, observation, belief);
        self.work += HISTORY_WORK
            + self.bins.centers().map_or(belief.len(), |centers| centers.search_work(belief))
            + (self.bins.count() - known)
                * CELL_WORK
                * (self.actions + agent_state.window.symbols().len() / 40);
        History { agent_state, key, mass }
    }

    fn starts(&mut self) -> Vec<History> {
        let starts = self.filter.starts().into_iter();
        let start = |(observation, probability, _)| {
            let mut agent_state = AgentState::default();
            self.tracker.start(&mut agent_state, observation);
            self.history(agent_state, None, observation, [probability; 2])
        };
        starts.map(start).collect()
    }

    /// Every action that either policy takes, sorted by cell and then by ratio.
    fn moves(&mut self, histories: &[History]) -> Vec<Move> {
        let (mut moves, mut rows) = (Vec::new(), [0, 1].map(|_| vec![0.0; self.actions]));
        self.tracker.prepare(histories.iter().map(|history| &history.agent_state));
        for (index, History { agent_state, key, mass }) in (0..).zip(histories) {
            (0..2).for_each(|policy| self.tracker.act(policy, agent_state, &mut rows[policy]));
            moves.extend((0..self.actions).map(|action| Move {
                history: index,
                cell: (*key, action as u32),
                mass: [0, 1].map(|policy| mass[policy] * rows[policy][action]),
            }));
        }
        moves.retain(|each| each.mass != [0.0; 2]);
        let ratio = |each: &Move| each.mass[0] / each.mass[1];
        moves.sort_by(|a, b| a.cell.cmp(&b.cell).then_with(|| ratio(a).total_cmp(&ratio(b))));
        self.work += 20 * moves.len();
        moves
    }

    fn successors(&mut self, histories: &[History], moves: &[Move]) -> Vec<History> {
        let mut next = Vec::new();
        for &Move { history, cell, mass } in moves {
            let parent = &histories[history as usize].agent_state;
            for (observation, probability, belief) in self.filter.successors(&parent.belief, cell.1) {
                let child = self.tracker.follow(parent, cell.1, observation, belief);
                next.push(self.history(child, Some(cell), observation, mass.map(|mass| mass * probability)));
            }
        }
        next
    }

    fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.filter.work) + self.tracker.take_work()
    }
}

pub fn ratios(
    comparison: &Comparison,
    bins: &mut Bins,
    horizons: &[usize],
    progress: Progress,
) -> Result<Vec<CoverageCoefficients>> {
    let (model, last) = (comparison.model, horizons[horizons.len() - 1]);
    let tracker = comparison.tracker(Memory { belief: true, ..needs(bins) });
    let mut ensemble =
        Ensemble { tracker, filter: Filter::new(model), bins, actions: model.actions().len(), work: 0 };
    let (mut budget, mut rng) =
        (comparison.budget.share(ALLOWANCE).keeping(), Rng::stream(comparison.seed, 5));
    let shares = shares(horizons, model.discount());
    // The runs are one until the first history is dropped.
    let mut runs = vec![ensemble.starts()];
    let (mut by_action, mut found, mut weight, mut followed) = (Tally::default(), Vec::new(), 1.0, 1);
    for step in 1..=last {
        progress.report((step - 1) as f64 / last as f64)?;
        let columns = |run: usize| if runs.len() == 1 { 0..RUNS } else { run..run + 1 };
        let moves: Vec<_> = runs.iter().map(|histories| ensemble.moves(histories)).collect();
        for (run, moves) in moves.iter().enumerate() {
            moves
                .iter()
                .for_each(|each| by_action.add(each.cell, columns(run), each.mass.map(|mass| weight * mass)));
        }
        if horizons[found.len()] == step {
            let mut by_state = Tally::default();
            for (run, histories) in runs.iter().enumerate() {
                for History { agent_state, key, mass } in histories {
                    for &(state, share) in &agent_state.belief {
                        by_state.add((*key, state), columns(run), mass.map(|mass| share * mass));
                    }
                }
            }
            let ([bellman_l2, bellman], [l2, linf]) =
                (by_action.moments(runs.len() == 1), by_state.moments(runs.len() == 1));
            found.push(CoverageCoefficients {
                bellman_l2: Some(bellman_l2),
                ..CoverageCoefficients::new(bellman, l2, linf)
            });
        }
        let Some(next_share) = shares.get(step) else { break };
        let work = ensemble.take_work();
        budget.spend(work);
        let states: usize = runs.iter().flatten().map(|history| history.agent_state.belief.len()).sum();
        let affordable = (budget.left() * next_share).min(STEP_WORK) / work as f64;
        let quota = affordable.min(STEP_STATES / states as f64) * followed as f64;
        let count = if runs.len() == 1 && moves[0].len() as f64 <= quota { 1 } else { RUNS };
        followed = 0;
        let advance = |run: usize| {
            let (quota, in_balls) = ((quota / count as f64).max(2.0), ensemble.bins.centers().is_some());
            let kept = thinned(moves[run % runs.len()].clone(), quota, in_balls, &mut rng);
            ensemble.bins.check_room(kept.len())?;
            followed += kept.len();
            Ok(ensemble.successors(&runs[run % runs.len()], &kept))
        };
        runs = (0..count).map(advance).collect::<Result<_>>()?;
        weight *= model.discount();
    }
    Ok(found)
}
