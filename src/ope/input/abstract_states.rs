//! The key of each row under an abstraction, and the automatic choice of ε and T.

use super::prepared_log::PreparedLog;
use crate::abstraction::{Abstraction, Bins, CoverSource};
use crate::error::{ErrorCode, Result};
use crate::ope::estimators::method::EstimatorDetails;
use crate::policy::Memory;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// An automatic setting is the finest at which no more than this share of rows is alone in its (key, action) cell.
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
    /// Where keys belong to one step: the first key of each step, and then their number. Otherwise empty.
    pub steps: Vec<u32>,
}

fn windows(prepared: &PreparedLog) -> Vec<Abstraction> {
    (1..=LONGEST_WINDOW.min(prepared.horizon) as u32).map(|length| Abstraction::Window { length }).collect()
}

impl AbstractStates {
    /// No abstraction asks for a window of automatic length, and a cover with no settings for an automatic radius.
    pub fn new(prepared: &PreparedLog, abstraction: Option<&Abstraction>) -> Result<Self> {
        match abstraction {
            None => Self::remembered(prepared, &prepared.chosen[0], &windows(prepared)),
            Some(Abstraction::Cover { centers: None, epsilon: None }) => {
                Self::remembered(prepared, &prepared.chosen[1], &RADII.map(Abstraction::cover))
            }
            Some(abstraction) => Self::given(prepared, abstraction),
        }
    }

    /// The automatic window, or a shorter one if that would have too many cells.
    pub fn window_within(prepared: &PreparedLog, most_cells: usize) -> Result<Self> {
        Ok(Self::finest(prepared, &windows(prepared), most_cells)?.0)
    }

    fn remembered(
        prepared: &PreparedLog,
        chosen: &OnceCell<Abstraction>,
        ladder: &[Abstraction],
    ) -> Result<Self> {
        if let Some(abstraction) = chosen.get() {
            return Self::given(prepared, abstraction);
        }
        let (keys, index) = Self::finest(prepared, ladder, usize::MAX)?;
        chosen.get_or_init(|| ladder[index].clone());
        Ok(keys)
    }

    /// Also returns its place on the ladder.
    fn finest(prepared: &PreparedLog, ladder: &[Abstraction], most_cells: usize) -> Result<(Self, usize)> {
        let (mut best, mut index, mut too_fine, mut stride) =
            (Self::given(prepared, &ladder[0])?, 0, ladder.len(), 1);
        while index + 1 < too_fine {
            let next = (index + stride).min(too_fine - 1);
            let tried = match Self::given(prepared, &ladder[next]) {
                Err(error) if error.code != ErrorCode::Limit => return Err(error),
                keys => keys.ok().map(|keys| (keys.occupancy(prepared), keys)),
            };
            match tried.filter(|((cells, alone), _)| *alone <= SINGLETON_SHARE && *cells <= most_cells) {
                // While the cells are few, a rung can be skipped.
                Some(((cells, _), keys)) => {
                    let few = (cells as f64) < SINGLETON_SHARE * prepared.log.rows() as f64;
                    (best, index, stride) = (keys, next, 1 + usize::from(few));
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
        for rows in prepared.log.spans() {
            bins.check_room(rows.len())?;
            let mut before = None;
            for row in rows.clone() {
                let belief = cursor.as_mut().map_or(&[][..], |cursor| {
                    cursor.enter(row, rows.start);
                    &cursor.agent_state.belief
                });
                let key = bins.next(before, prepared.observation(row), belief);
                of_row.push(key);
                before = Some((key, prepared.action(row)));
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
            suffixes.of_row.iter().for_each(|&key| seen[key as usize] += 1);
            if length > 1 && seen.iter().all(|&times| times < least) {
                break;
            }
            for (key, &suffix) in self.of_row.iter_mut().zip(&suffixes.of_row) {
                if length == 1 || seen[suffix as usize] >= least {
                    *key = self.count as u32 + suffix;
                }
            }
            self.count += suffixes.count;
        }
        Ok(self)
    }

    /// Tells the same key at different steps apart, and numbers the keys step by step.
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

    /// The number of rows in each (key, action) cell that has any, in order.
    pub fn cells(&self, prepared: &PreparedLog) -> Vec<((u32, u32), u32)> {
        let actions = prepared.names.actions.len();
        // A full table is several times quicker than a map, where it is no larger than the log.
        if self.count <= self.of_row.len() / actions {
            let mut counts = vec![0; self.count * actions];
            for (row, &key) in self.of_row.iter().enumerate() {
                counts[key as usize * actions + prepared.action(row) as usize] += 1;
            }
            let held = (0..).zip(counts).filter(|cell| cell.1 > 0);
            return held
                .map(|(cell, count)| ((cell / actions as u32, cell % actions as u32), count))
                .collect();
        }
        let mut counts: FxHashMap<(u32, u32), u32> = FxHashMap::default();
        for (row, &key) in self.of_row.iter().enumerate() {
            *counts.entry((key, prepared.action(row))).or_default() += 1;
        }
        let mut cells: Vec<_> = counts.into_iter().collect();
        cells.sort_unstable();
        cells
    }

    /// The number of cells, and the share of rows that are alone in theirs.
    fn occupancy(&self, prepared: &PreparedLog) -> (usize, f64) {
        let cells = self.cells(prepared);
        (cells.len(), cells.iter().filter(|cell| cell.1 == 1).count() as f64 / self.of_row.len() as f64)
    }

    pub fn details(&self, prepared: &PreparedLog) -> EstimatorDetails {
        let (cells, singleton_share) = self.occupancy(prepared);
        EstimatorDetails {
            abstraction: Some(self.abstraction.clone()),
            epsilon: self.epsilon,
            cells: Some(cells),
            singleton_share: Some(singleton_share),
            ..EstimatorDetails::default()
        }
    }
}
