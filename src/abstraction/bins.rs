//! The abstraction φ: a map from a history to an abstract state, or bin. Histories, windows and covers all take this form.

use super::centers::Centers;
use super::net::{Cover, check_epsilon};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Entry, Window, belief_from_dense};
use crate::runtime::make_room;
use rustc_hash::FxHashMap;

/// Which histories are treated as the same state.
#[apply(data!)]
#[serde(tag = "kind", deny_unknown_fields)]
pub enum Abstraction {
    /// No abstraction: each history is a state of its own.
    History {},
    /// Histories that end in the same observations and actions.
    Window {
        /// The number of observations kept, T.
        length: u32,
    },
    /// Histories whose beliefs have the same nearest centre. Give `centers` or `epsilon`.
    Cover {
        /// The centres, each a belief. They are row numbers only in what `cover` returns, which is given whole.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(target_arch = "wasm32", tsify(type = "ArrayLike<number>[] | Cover['centers']"))]
        centers: Option<Vec<Vec<f64>>>,
        /// The L1 radius of a cover to build.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epsilon: Option<f64>,
    },
}

impl Abstraction {
    /// A cover of radius `epsilon`, of whichever beliefs the call works on.
    pub fn cover(epsilon: f64) -> Self {
        Self::Cover { centers: None, epsilon: Some(epsilon) }
    }
}

impl From<Cover> for Abstraction {
    fn from(net: Cover) -> Self {
        Self::Cover { centers: Some(net.center_beliefs), epsilon: None }
    }
}

/// The beliefs that a cover is made from: their number of states, and a function that builds their ε-net.
#[derive(Clone, Copy)]
pub struct CoverSource<'a> {
    pub states: usize,
    pub net: &'a dyn Fn(f64) -> Result<Centers>,
}

/// An [`Abstraction`] ready for use. A key is the index of an abstract state; keys count up from 0.
#[derive(Clone, Debug)]
pub enum Bins {
    History(NextKeys),
    Window(Windows),
    Cover(Centers),
}

/// The next key, for each key, action and observation.
type NextKeys = FxHashMap<(u32, u32, u32), u32>;

#[derive(Clone, Debug, Default)]
pub struct Windows {
    length: usize,
    /// The key of each observation. With a length of 1 this replaces `steps`, and saves hashing.
    of_observation: Vec<Option<u32>>,
    steps: NextKeys,
    keys: FxHashMap<Vec<u32>, u32>,
    windows: Vec<Window>,
    symbols: u64,
}

/// The memory that a stored window takes beyond its actions and observations, in units of one of those.
const WINDOW_OVERHEAD: u64 = 16;

pub fn window_length(length: u32) -> Result<usize> {
    if length == 0 {
        return Err(Error::request("The window's length is 0. Give at least 1 observation."));
    }
    limits::WINDOW.check(length.into())
}

impl Bins {
    /// `source` is none where there are no beliefs, as for a log without a model.
    pub fn new(abstraction: &Abstraction, source: Option<CoverSource>) -> Result<Self> {
        let (centers, epsilon) = match abstraction {
            Abstraction::History {} => return Ok(Self::History(NextKeys::default())),
            Abstraction::Window { length } => return Ok(Self::window(window_length(*length)?)),
            Abstraction::Cover { centers, epsilon } => (centers, epsilon),
        };
        let source =
            source.ok_or_else(|| Error::request("A cover needs beliefs. Give a model, or fit one."))?;
        match (centers, epsilon) {
            (Some(given), None) if !given.is_empty() => {
                let mut centers = Centers::new(source.states);
                for (index, center) in given.iter().enumerate() {
                    let within = |error: Error| error.within(&format!("centers[{index}]"));
                    centers.push(&belief_from_dense(center, source.states).map_err(within)?)?;
                }
                Ok(Self::Cover(centers))
            }
            (None, Some(epsilon)) => Ok(Self::Cover((source.net)(check_epsilon(*epsilon)?)?)),
            _ => Err(Error::request(
                "A cover takes either epsilon or at least one belief in centers. Give one of the two.",
            )),
        }
    }

    /// A length of 0 puts every history in one bin.
    pub fn window(length: usize) -> Self {
        Self::Window(Windows { length, ..Windows::default() })
    }

    /// How many keys there are so far.
    pub fn count(&self) -> usize {
        match self {
            Self::History(steps) => steps.len(),
            Self::Window(windows) => windows.windows.len(),
            Self::Cover(centers) => centers.len(),
        }
    }

    /// Fails if the windows stored so far, plus those of `steps` more steps, could exceed the limit on memory.
    #[inline]
    pub fn check_room(&self, steps: usize) -> Result<()> {
        let Self::Window(Windows { length, symbols, .. }) = self else { return Ok(()) };
        let longest = 2 * steps.min(*length) as u64 + WINDOW_OVERHEAD;
        limits::WINDOW_SYMBOLS.check(symbols + steps as u64 * longest).map(drop)
    }

    pub fn centers(&self) -> Option<&Centers> {
        if let Self::Cover(centers) = self { Some(centers) } else { None }
    }

    /// How many observations at the end of a history decide its key.
    pub fn memory_needed(&self) -> usize {
        match self {
            Self::History(_) => usize::MAX,
            Self::Window(windows) => windows.length,
            Self::Cover(_) => 0,
        }
    }

    /// The key of a history, from the key and action of the step before, if there was one.
    /// Only a cover reads `belief`.
    #[inline]
    pub fn next(&mut self, before: Option<(u32, u32)>, observation: u32, belief: &[Entry]) -> u32 {
        let (key, action) = before.unwrap_or((u32::MAX, 0));
        let step = (key, action, observation);
        match self {
            Self::History(steps) => {
                let fresh = steps.len() as u32;
                *steps.entry(step).or_insert(fresh)
            }
            Self::Window(windows) => windows.next(step),
            Self::Cover(centers) => centers.nearest(belief).0,
        }
    }

    /// The key of a history, from at least [`Self::memory_needed`] observations at its end, and its belief.
    pub fn key(&mut self, window: &Window, belief: &[Entry]) -> u32 {
        let symbols = window.last(self.memory_needed());
        let mut key = self.next(None, symbols.first().copied().unwrap_or(0), belief);
        for pair in symbols.get(1..).unwrap_or(&[]).chunks_exact(2) {
            key = self.next(Some((key, pair[0])), pair[1], belief);
        }
        key
    }
}

impl Windows {
    #[inline]
    fn next(&mut self, step: (u32, u32, u32)) -> u32 {
        let known = if self.length == 1 {
            self.of_observation.get(step.2 as usize).copied().flatten()
        } else {
            self.steps.get(&step).copied()
        };
        known.unwrap_or_else(|| self.add(step))
    }

    #[cold]
    fn add(&mut self, step: (u32, u32, u32)) -> u32 {
        let (key, action, observation) = step;
        let mut window = self.windows.get(key as usize).cloned().unwrap_or_default();
        if key == u32::MAX {
            window.start(observation, self.length);
        } else {
            window.push(action, observation, self.length);
        }
        let key = *self.keys.entry(window.symbols().to_vec()).or_insert_with(|| {
            make_room();
            self.symbols += window.symbols().len() as u64 + WINDOW_OVERHEAD;
            self.windows.push(window);
            self.windows.len() as u32 - 1
        });
        if self.length == 1 {
            self.of_observation.resize(self.of_observation.len().max(observation as usize + 1), None);
            self.of_observation[observation as usize] = Some(key);
        } else {
            self.steps.insert(step, key);
        }
        key
    }
}
