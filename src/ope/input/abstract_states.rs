//! The abstract state of each row under an abstraction, and the automatic choice of ε and T.

use super::prepared_log::PreparedLog;
use crate::abstraction::{Abstraction, Bins, CoverSource};
use crate::error::{ErrorCode, Result};
use crate::policy::Memory;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// An automatic setting is the finest at which no more than this share of rows is alone in its state-action pair.
const SINGLETON_SHARE: f64 = 0.01;
const LONGEST_WINDOW: usize = 12;
/// The radii that are tried, coarsest first. The first gives one bin.
pub const RADII: [f64; 12] = [2.1, 1.8, 1.5, 1.0, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01];

pub struct AbstractStates {
    pub of_row: Vec<u32>,
    pub count: usize,
    /// With its centres, if it is a cover.
    pub abstraction: Abstraction,
    pub epsilon: Option<f64>,
    /// Where states belong to one step: the first state of each step, and then their number. Otherwise empty.
    pub steps: Vec<u32>,
}

fn windows(prepared: &PreparedLog) -> Vec<Abstraction> {
    (1..=LONGEST_WINDOW.min(prepared.horizon) as u32).map(|length| Abstraction::Window { length }).collect()
}

impl AbstractStates {
    /// Given no abstraction, it chooses a window from the data. Given a cover with no settings, it chooses a radius.
    pub fn new(prepared: &PreparedLog, abstraction: Option<&Abstraction>) -> Result<Self> {
        match abstraction {
            None => Self::remembered(prepared, &prepared.automatic[0], &windows(prepared)),
            Some(Abstraction::Cover { centers: None, epsilon: None }) => {
                Self::remembered(prepared, &prepared.automatic[1], &RADII.map(Abstraction::cover))
            }
            Some(abstraction) => Self::given(prepared, abstraction),
        }
    }

    /// The automatic window, or a shorter one if that would have too many pairs.
    pub fn window_within(prepared: &PreparedLog, most_pairs: usize) -> Result<Self> {
        Ok(Self::finest(prepared, &windows(prepared), most_pairs)?.0)
    }

    fn remembered(
        prepared: &PreparedLog,
        chosen: &OnceLock<Abstraction>,
        candidates: &[Abstraction],
    ) -> Result<Self> {
        if let Some(abstraction) = chosen.get() {
            return Self::given(prepared, abstraction);
        }
        let (states, index) = Self::finest(prepared, candidates, usize::MAX)?;
        chosen.get_or_init(|| candidates[index].clone());
        Ok(states)
    }

    /// The finest of some abstractions, which run from coarse to fine, that the data supports; and its index among them.
    fn finest(
        prepared: &PreparedLog,
        candidates: &[Abstraction],
        most_pairs: usize,
    ) -> Result<(Self, usize)> {
        let (mut best, mut index, mut too_fine, mut stride) =
            (Self::given(prepared, &candidates[0])?, 0, candidates.len(), 1);
        while index + 1 < too_fine {
            let next = (index + stride).min(too_fine - 1);
            let tried = match Self::given(prepared, &candidates[next]) {
                Err(error) if error.code != ErrorCode::Limit => return Err(error),
                states => states.ok().map(|states| (states.occupancy(prepared), states)),
            };
            match tried.filter(|((pairs, alone), _)| *alone <= SINGLETON_SHARE && *pairs <= most_pairs) {
                // While the pairs are few, every other candidate can be skipped.
                Some(((pairs, _), states)) => {
                    let few = (pairs as f64) < SINGLETON_SHARE * prepared.log.rows() as f64;
                    (best, index, stride) = (states, next, 1 + usize::from(few));
                }
                None => too_fine = next,
            }
        }
        Ok((best, index))
    }

    fn given(prepared: &PreparedLog, abstraction: &Abstraction) -> Result<Self> {
        let (net, mut epsilon, mut source) = (|epsilon| prepared.net(epsilon), None, None);
        if let Abstraction::Cover { epsilon: radius, .. } = abstraction {
            epsilon = *radius;
            source = Some(CoverSource { states: prepared.require_model()?.states().len(), net: &net });
        }
        let mut bins = Bins::new(abstraction, source)?;
        let mut cursor = source.map(|_| prepared.cursor(&[], Memory::BELIEF));
        let mut of_row = Vec::with_capacity(prepared.log.rows());
        for (episode, rows) in prepared.log.spans().enumerate() {
            bins.check_room(rows.len())?;
            let mut before = None;
            for row in rows {
                let belief = cursor.as_mut().map_or(&[][..], |cursor| {
                    cursor.enter((episode, row));
                    &cursor.agent_state.belief
                });
                let state = bins.next(before, prepared.observation(row), belief);
                of_row.push(state);
                before = Some((state, prepared.action(row)));
            }
        }
        let abstraction = match bins.centers() {
            Some(centers) => Abstraction::Cover { centers: Some(centers.to_dense()), epsilon: None },
            None => abstraction.clone(),
        };
        Ok(Self { of_row, count: bins.count(), abstraction, epsilon, steps: Vec::new() })
    }

    /// Gives each row the longest suffix of its window that the log holds at least `least` times.
    pub fn backed_off(mut self, prepared: &PreparedLog, least: u32) -> Result<Self> {
        let Abstraction::Window { length } = self.abstraction else { return Ok(self) };
        self.count = 0;
        for length in 1..=length.min(prepared.horizon as u32) {
            let suffixes = Self::given(prepared, &Abstraction::Window { length })?;
            let mut seen = vec![0; suffixes.count];
            suffixes.of_row.iter().for_each(|&state| seen[state as usize] += 1);
            if length > 1 && seen.iter().all(|&times| times < least) {
                break;
            }
            for (state, &suffix) in self.of_row.iter_mut().zip(&suffixes.of_row) {
                if length == 1 || seen[suffix as usize] >= least {
                    *state = self.count as u32 + suffix;
                }
            }
            self.count += suffixes.count;
        }
        Ok(self)
    }

    /// Tells the same state at different steps apart, and numbers the states step by step.
    pub fn by_step(mut self, prepared: &PreparedLog) -> Self {
        let (mut renamed, mut count) = (vec![None; self.count], 0);
        for step in 0..prepared.horizon {
            let first = count;
            self.steps.push(first);
            for (_, row) in prepared.at_step(step) {
                let name = &mut renamed[self.of_row[row] as usize];
                self.of_row[row] = name.filter(|&name| name >= first).unwrap_or_else(|| {
                    count += 1;
                    *name.insert(count - 1)
                });
            }
        }
        self.steps.push(count);
        Self { count: count as usize, ..self }
    }

    /// The number of rows in each state-action pair that has any, in order.
    pub fn pairs(&self, prepared: &PreparedLog) -> Vec<((u32, u32), u32)> {
        let actions = prepared.names.actions.len();
        // A full table is several times quicker than a map, where it is no larger than the log.
        if self.count <= self.of_row.len() / actions {
            let mut counts = vec![0; self.count * actions];
            for (row, &state) in self.of_row.iter().enumerate() {
                counts[state as usize * actions + prepared.action(row) as usize] += 1;
            }
            let held = (0..).zip(counts).filter(|pair| pair.1 > 0);
            return held.map(|(at, count)| ((at / actions as u32, at % actions as u32), count)).collect();
        }
        let mut counts: FxHashMap<(u32, u32), u32> = FxHashMap::default();
        for (row, &state) in self.of_row.iter().enumerate() {
            *counts.entry((state, prepared.action(row))).or_default() += 1;
        }
        let mut pairs: Vec<_> = counts.into_iter().collect();
        pairs.sort_unstable();
        pairs
    }

    /// The number of pairs, and the share of rows that are alone in theirs.
    pub fn occupancy(&self, prepared: &PreparedLog) -> (usize, f64) {
        let pairs = self.pairs(prepared);
        (pairs.len(), pairs.iter().filter(|pair| pair.1 == 1).count() as f64 / self.of_row.len() as f64)
    }
}
