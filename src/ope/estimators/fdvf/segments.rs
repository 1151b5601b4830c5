//! The stretch of an episode around a row that FDVF reads: instrument, memory, future, and the next row's future.

use crate::error::Result;
use crate::limits::MOMENTS;
use crate::ope::input::PreparedLog;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Pads an episode before its first row.
const START: u32 = u32::MAX;
/// Pads an episode that ended by itself.
const TERMINATED: u32 = u32::MAX - 1;
/// Pads an episode that was cut off, where the log doesn't say what came next.
const UNKNOWN: u32 = u32::MAX - 2;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// T: the memory z holds T − 1 pairs of an observation and an action, and always the last action.
    pub window: usize,
    /// The further pairs that the instrument g holds.
    pub reach: usize,
    /// M: the observations in a future.
    pub future: usize,
    /// Whether all steps share their moments.
    pub pooled: bool,
}

impl Shape {
    /// The pairs before the current observation that a segment holds.
    fn past(self) -> usize {
        (self.window - 1 + self.reach).max(1)
    }
}

/// Numbers sequences of symbols in the order in which they first appear.
#[derive(Default)]
pub struct Sequences(IndexSet<Box<[u32]>, FxBuildHasher>);

impl Sequences {
    #[inline]
    pub fn index_of(&mut self, symbols: &[u32]) -> u32 {
        self.0.get_index_of(symbols).unwrap_or_else(|| self.0.insert_full(symbols.into()).0) as u32
    }

    pub fn get(&self, symbols: &[u32]) -> Option<u32> {
        self.0.get_index_of(symbols).map(|index| index as u32)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// The distinct segments of a log.
pub struct Segments {
    pub shape: Shape,
    /// One list for each step, or one for all.
    lists: Vec<Sequences>,
    /// For each list, the number of each of its segments among all of them.
    numbers: Vec<Vec<u32>>,
}

impl Segments {
    /// Also returns the segment of each row.
    pub fn new(prepared: &PreparedLog, shape: Shape) -> Result<(Self, Vec<u32>)> {
        let count = if shape.pooled { 1 } else { prepared.horizon };
        let (mut lists, mut numbers) = (Vec::new(), vec![Vec::new(); count]);
        lists.resize_with(count, Sequences::default);
        let length = 2 * (shape.past() + shape.future) + 1;
        let (mut padded, mut of_row, mut total) = (Vec::new(), Vec::with_capacity(prepared.log.rows()), 0);
        for (rows, &terminated) in prepared.log.spans().zip(&prepared.log.terminated) {
            padded.clear();
            padded.resize(2 * shape.past(), START);
            padded.extend(rows.flat_map(|row| [prepared.observation(row), prepared.action(row)]));
            padded.resize(padded.len() + 2 * shape.future - 1, if terminated { TERMINATED } else { UNKNOWN });
            for (step, segment) in padded.windows(length).step_by(2).enumerate() {
                let list = step.min(count - 1);
                let index = lists[list].index_of(segment) as usize;
                if index == numbers[list].len() {
                    numbers[list].push(total);
                    total += 1;
                    MOMENTS.check(u64::from(total) * (12 + length as u64))?;
                }
                of_row.push(numbers[list][index]);
            }
        }
        Ok((Self { shape, lists, numbers }, of_row))
    }

    pub fn len(&self) -> usize {
        self.numbers.iter().map(Vec::len).sum()
    }

    /// The segments that count at a step, each with its number.
    pub fn at_step(&self, step: usize) -> impl Iterator<Item = (u32, Segment<'_>)> {
        let list = step.min(self.lists.len() - 1);
        let segments = self.lists[list].0.iter().map(|symbols| Segment { symbols, shape: self.shape });
        self.numbers[list].iter().copied().zip(segments)
    }
}

#[derive(Clone, Copy)]
pub struct Segment<'s> {
    symbols: &'s [u32],
    shape: Shape,
}

impl<'s> Segment<'s> {
    /// The memory of this row (`ahead` = 0) or the next, followed by so many observations with the actions between.
    pub fn memory_and(self, ahead: usize, observations: usize) -> &'s [u32] {
        let now = 2 * (self.shape.past() + ahead);
        &self.symbols[now - (2 * (self.shape.window - 1)).max(1)..now + (2 * observations).saturating_sub(1)]
    }

    /// The instrument g, which never holds the current observation.
    pub fn instrument(self) -> &'s [u32] {
        let now = 2 * self.shape.past();
        &self.symbols[now - (2 * (self.shape.window - 1 + self.shape.reach)).max(1)..now]
    }

    /// Whether the log says what was seen so many steps after this row.
    pub fn knows(self, ahead: usize) -> bool {
        self.symbols[2 * (self.shape.past() + ahead)] != UNKNOWN
    }

    pub fn is_first(self) -> bool {
        self.symbols[2 * self.shape.past() - 1] == START
    }

    pub fn terminates(self) -> bool {
        self.symbols[2 * (self.shape.past() + 1)] == TERMINATED
    }
}
