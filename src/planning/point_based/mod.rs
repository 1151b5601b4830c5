//! Point-based value iteration (Pineau, Gordon and Thrun, 2003), with an upper bound.
//!
//! Four kinds of step share the work. Expansion adds the successor farthest from the stored beliefs, as in the paper's
//! Section 2. Sweeps back up the beliefs in turn. Trials descend to where the gap between the bounds is widest,
//! as in Smith and Simmons's HSVI (2004). Rollouts back up the beliefs that the current policy visits.

mod blocks;
mod lower;
mod meter;
mod upper;

pub use meter::Meter;

use super::qmdp::qmdp_while;
use crate::model::{Belief, Entry, Filter, Model, dot, effective_horizon, l1};
use crate::numeric::Rng;
use crate::policy::AlphaVector;
use crate::simulation::{Interner, Signature};
use lower::Lower;
use upper::{Upper, fast_informed_bound};

/// The shares of the work for trials, rollouts, sweeps and expansion.
const SHARES: [f64; 4] = [0.55, 0.25, 0.15, 0.05];
/// A trial aims to shrink the gap at the start to this fraction.
const TARGET_GAP: f64 = 0.7;
/// The most steps in a trial or a rollout.
const MOST_DEPTH: usize = 1000;
/// Expansion skips a successor that is this near to a stored belief.
const LEAST_DISTANCE: f64 = 1e-3;
/// The most numbers that the stored beliefs may hold, and likewise the alpha vectors.
const MOST_CELLS: usize = 4_000_000;
/// The work of setting up one successor.
const BRANCH_WORK: usize = 20;

struct Point {
    belief: Belief,
    bundle: usize,
    /// For each action, an upper bound on its value here.
    upper_q: Vec<f64>,
    /// The index of this belief's point in the sawtooth upper bound, if it has one.
    tooth: Option<usize>,
}

pub struct Solver<'m> {
    model: &'m Model,
    discount: f64,
    pub meter: Meter<'m>,
    filter: Filter<'m>,
    rng: Rng,
    lower: Lower<'m>,
    upper: Upper,
    points: Vec<Point>,
    /// The points of each bundle.
    members: Vec<Vec<usize>>,
    known: Interner,
    /// The probability and the point of each first belief.
    starts: Vec<(f64, usize)>,
    /// How many numbers the points hold.
    cells: usize,
    /// The size of the lower bound at which to prune it next.
    prune_at: usize,
    /// Improvements below this are rounding error.
    tolerance: f64,
    spent: [f64; 4],
    /// The points that a sweep has still to visit, and the next to expand.
    unswept: usize,
    unexpanded: usize,
    work: usize,
}

impl<'m> Solver<'m> {
    /// The upper bound begins as the fast informed bound if `informed`, and otherwise as QMDP's.
    pub fn new(model: &'m Model, discount: f64, seed: u32, informed: bool, mut meter: Meter<'m>) -> Self {
        let lower = Lower::new(model, discount, &mut meter);
        let mut values = qmdp_while(model, discount, &mut |work| meter.spend(work / 2));
        if informed {
            fast_informed_bound(model, discount, &mut values, &mut meter);
        }
        let upper = Upper::new(values, lower.bundles());
        let (least, most) = model.reward_range();
        let mut solver = Self {
            model,
            discount,
            meter,
            filter: Filter::new(model),
            rng: Rng::new(seed),
            members: vec![Vec::new(); lower.bundles()],
            prune_at: 2 * lower.cells,
            lower,
            upper,
            points: Vec::new(),
            known: Interner::default(),
            starts: Vec::new(),
            cells: 0,
            tolerance: 1e-11 * least.abs().max(most.abs()) / (1.0 - discount),
            spent: [0.0; 4],
            unswept: 0,
            unexpanded: 0,
            work: 0,
        };
        solver.starts =
            solver.filter.starts().into_iter().map(|(_, p, belief)| (p, solver.add(belief))).collect();
        solver
    }

    pub fn points(&self) -> usize {
        self.points.len()
    }

    /// The upper bound's `Q[action][state]`.
    pub fn action_values(&self) -> &[Vec<f64>] {
        &self.upper.values
    }

    /// The lower and the upper bound on the optimal value at the start.
    pub fn bounds(&mut self) -> (f64, f64) {
        let (low, high) = (0..self.starts.len()).fold((0.0, 0.0), |sums, start| {
            let (p, point) = self.starts[start];
            let (low, high) = self.bounds_at(point);
            (sums.0 + p * low, sums.1 + p * high)
        });
        (low, high.max(low))
    }

    fn bounds_at(&mut self, point: usize) -> (f64, f64) {
        let Point { belief, bundle, .. } = &self.points[point];
        (self.lower.best(belief).1, self.upper.value(*bundle, belief))
    }

    /// Does one batch of work on the bounds, whose current gap is given. Returns false once the work, time or memory has run out.
    pub fn step(&mut self, gap: f64) -> bool {
        let behind = |kind: usize| self.spent[kind] / SHARES[kind];
        let kind =
            (1..SHARES.len()).fold(0, |least, kind| if behind(kind) < behind(least) { kind } else { least });
        let before = self.meter.work;
        // Enough that reading the bounds between steps is a small part of the work.
        let until = before * 1.01 + 1000.0;
        while self.may_continue() && self.meter.work < until {
            match kind {
                0 => self.trial(gap),
                1 => self.roll_out(),
                2 => self.sweep(),
                _ => self.expand(),
            }
            if self.lower.cells > self.prune_at && !self.meter.stopped {
                self.prune();
            }
        }
        self.spent[kind] += self.meter.work - before;
        self.may_continue()
    }

    fn may_continue(&mut self) -> bool {
        let counters = [&mut self.work, &mut self.filter.work, &mut self.lower.work, &mut self.upper.work];
        self.meter.spend(counters.map(std::mem::take).iter().sum())
            && self.cells.max(self.lower.cells) < MOST_CELLS
    }

    pub fn into_vectors(mut self) -> Vec<AlphaVector> {
        self.prune();
        self.lower.vectors()
    }

    fn add(&mut self, belief: Belief) -> usize {
        let (point, fresh) = self.known.intern(Signature::default().belief(&belief));
        self.work += BRANCH_WORK + 2 * belief.len();
        if fresh {
            let bundle = self.lower.bundle_of(&belief);
            let upper_q: Vec<f64> = self.upper.values.iter().map(|q| dot(&belief, q)).collect();
            self.cells += 8 + belief.len() + upper_q.len();
            self.members[bundle].push(point as usize);
            self.points.push(Point { belief, bundle, upper_q, tooth: None });
        }
        point as usize
    }

    /// The expected reward of an action at a point, and each observation with its probability and posterior.
    fn look_ahead(&mut self, point: usize, action: u32) -> (f64, Vec<(u32, f64, Belief)>) {
        let belief = &self.points[point].belief;
        let successors = self.filter.successors(belief, action);
        self.work += BRANCH_WORK * successors.len();
        (self.model.expected_reward(belief, action), successors)
    }

    /// The actions that the bounds have not ruled out at a point, and the point's lower bound.
    fn candidate_actions(&mut self, point: usize) -> (Vec<u32>, f64) {
        let Point { belief, upper_q, .. } = &self.points[point];
        let lower_bound = self.lower.best(belief).1;
        let open = (0..).zip(upper_q).filter(|&(_, &bound)| bound > lower_bound + self.tolerance);
        (open.map(|(action, _)| action).collect(), lower_bound)
    }

    /// Raises the lower bound at a point by one backup.
    fn back_up_lower(&mut self, point: usize) {
        let (actions, mut lower_bound) = self.candidate_actions(point);
        let mut best = None;
        for action in actions {
            let (mut value, successors) = self.look_ahead(point, action);
            let mut chosen = Vec::with_capacity(successors.len());
            for (observation, p, next) in successors {
                let (vector, later) = self.lower.best(&next);
                value += self.discount * p * later;
                chosen.push((observation, vector));
            }
            if value > lower_bound + self.tolerance {
                (lower_bound, best) = (value, Some((action, chosen)));
            }
        }
        if let Some((action, chosen)) = best {
            self.lower.back_up(self.points[point].bundle, action, &chosen);
        }
    }

    /// Lowers the upper bound at a point by one backup. Returns the probability, the bound and the belief of each
    /// successor under the most promising action.
    fn back_up_upper(&mut self, point: usize) -> Vec<(f64, f64, Belief)> {
        let mut fresh = vec![None; self.model.actions().len()];
        loop {
            let Point { belief, bundle, upper_q, tooth } = &mut self.points[point];
            let top = (1..upper_q.len())
                .fold(0, |top, action| if upper_q[action] > upper_q[top] { action } else { top });
            if let Some(successors) = fresh[top].take() {
                self.upper.lower_to(*bundle, belief, upper_q[top], tooth);
                return successors;
            }
            let (mut value, successors) = self.look_ahead(point, top as u32);
            let bounded = successors.into_iter().map(|(_, p, next)| {
                let later = self.upper.value(self.lower.bundle_of(&next), &next);
                value += self.discount * p * later;
                (p, later, next)
            });
            fresh[top] = Some(bounded.collect());
            let bound = &mut self.points[point].upper_q[top];
            *bound = bound.min(value);
        }
    }

    fn trial(&mut self, gap: f64) {
        let mut allowed = TARGET_GAP * gap;
        let mut next = argmax((0..self.starts.len()).map(|start| {
            let (p, point) = self.starts[start];
            let (low, high) = self.bounds_at(point);
            (p * (high - low - allowed), point)
        }));
        let mut path = Vec::new();
        while let Some(point) = next.filter(|_| path.len() < MOST_DEPTH && self.may_continue()) {
            path.push(point);
            allowed /= self.discount;
            let successors = self.back_up_upper(point).into_iter();
            let excesses =
                successors.map(|(p, high, next)| (p * (high - self.lower.best(&next).1 - allowed), next));
            next = argmax(excesses).map(|belief| self.add(belief));
        }
        while let Some(point) = path.pop().filter(|_| self.may_continue()) {
            self.back_up_lower(point);
            self.back_up_upper(point);
        }
    }

    fn roll_out(&mut self) {
        let mut path = vec![self.starts[self.rng.choose(self.starts.iter().map(|start| start.0))].1];
        let steps = effective_horizon(self.discount).min(MOST_DEPTH);
        while path.len() < steps && self.may_continue() {
            let point = path[path.len() - 1];
            let action = self.lower.action(&self.points[point].belief);
            let next = self.sample_successor(point, action);
            path.push(self.add(next));
        }
        while let Some(point) = path.pop().filter(|_| self.may_continue()) {
            self.back_up_lower(point);
        }
    }

    fn sample_successor(&mut self, point: usize, action: u32) -> Belief {
        let mut successors = self.look_ahead(point, action).1;
        successors.swap_remove(self.rng.choose(successors.iter().map(|successor| successor.1))).2
    }

    /// Backs up one point. The newest go first, so that their values reach the start within a sweep.
    fn sweep(&mut self) {
        self.unswept = self.unswept.checked_sub(1).unwrap_or(self.points.len() - 1);
        self.back_up_lower(self.unswept);
        if self.points[self.unswept].tooth.is_some() {
            self.back_up_upper(self.unswept);
        }
    }

    /// Draws a successor of one point for each action, and adds the one that is farthest from the stored points.
    fn expand(&mut self) {
        let point = self.unexpanded % self.points.len();
        self.unexpanded = point + 1;
        let candidates = self.candidate_actions(point).0.into_iter().map(|action| {
            let next = self.sample_successor(point, action);
            (self.distance(&next) - LEAST_DISTANCE, next)
        });
        if let Some(farthest) = argmax(candidates) {
            self.add(farthest);
        }
    }

    fn distance(&mut self, belief: &[Entry]) -> f64 {
        let members = &self.members[self.lower.bundle_of(belief)];
        self.work += members.len() * (2 + belief.len());
        members.iter().map(|&point| l1(belief, &self.points[point].belief)).fold(2.0, f64::min)
    }

    /// Keeps the vectors that are best at a point, or at one of its successors under the current policy.
    fn prune(&mut self) {
        let mut marks = self.lower.marks();
        for point in 0..self.points.len() {
            let action = self.lower.mark(&self.points[point].belief, &mut marks);
            for (_, _, next) in self.look_ahead(point, action).1 {
                self.lower.mark(&next, &mut marks);
            }
        }
        self.lower.retain(&marks);
        self.prune_at = (2 * self.lower.cells).min((self.lower.cells + MOST_CELLS) / 2);
    }
}

/// The item with the largest score, if that is positive.
fn argmax<T>(items: impl Iterator<Item = (f64, T)>) -> Option<T> {
    items.fold((0.0, None), |best, (score, item)| if score > best.0 { (score, Some(item)) } else { best }).1
}
