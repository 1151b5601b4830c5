//! The shape of every estimator: sum some moments over the episodes, then solve.
//!
//! So memory grows with the features and not with the data, and a resample is only another weighted sum.

use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::limits::MOMENTS;
use crate::log::Log;
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::memory::MemoryLevel;
use crate::ope::input::needs::needs;
use crate::ope::input::prepared_log::PreparedLog;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::Serialize;

/// The most multiplications in one solve, which is about a minute.
const SOLVE_WORK: f64 = 3e10;
/// The most numbers that a [`Resampler`] keeps.
const KEPT_MOMENTS: usize = 8_000_000;
const CACHED_MOMENTS: usize = 16_000;

pub trait Method {
    /// The number of moments.
    fn size(&self) -> usize;

    /// Adds one episode's moments, `count` times.
    fn add(&self, episode: usize, count: f64, moments: &mut [f64]);

    /// None if these episodes determine no finite value.
    fn solve(&self, moments: &[f64]) -> Option<Quantity>;

    /// Solves, and says what was chosen and how well the data supports it.
    fn explain(&self, moments: &[f64], _details: &mut EstimatorDetails) -> Option<Quantity> {
        self.solve(moments)
    }

    /// Roughly the multiplications in adding one row, and in one solve.
    fn work(&self) -> (f64, f64) {
        (10.0, self.size() as f64)
    }
}

/// What an estimator chose, and how well the data supports it. Each reports what has meaning for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EstimatorDetails {
    /// The window or the centres that were used.
    pub abstraction: Option<Abstraction>,
    /// The rung of the ladder of memory, for linear FQE.
    pub memory: Option<MemoryLevel>,
    /// The radius of the cover, given or chosen.
    pub epsilon: Option<f64>,
    /// The number of state-action pairs that the log visits, or of features.
    pub cells: Option<usize>,
    /// The share of rows that are alone in their state-action pair.
    pub singleton_share: Option<f64>,
    /// The share of the target's discounted steps that come at or after a pair with no data, and so are guessed.
    pub unvisited_mass: Option<f64>,
    /// Σ d_e²/d_b over the pairs with data, where d_e is the target's occupancy as fitted.
    pub coverage: Option<f64>,
    /// How far double sampling's guard let the loss go from LSTD's (0) towards the paper's (1).
    pub guard: Option<f64>,
    /// The shrinkage λ of FDVF towards FQE, given or chosen.
    pub shrinkage: Option<f64>,
    /// Appendix G's score: the mean gap in fitted value between logged beliefs within ε of each other. Lower is more stable.
    pub stability: Option<f64>,
    /// Whether the solution lay outside the range of returns that the logged rewards allow, and was moved to its edge.
    pub clipped: bool,
}

impl EstimatorDetails {
    pub(crate) fn of_states(states: &AbstractStates, prepared: &PreparedLog) -> Self {
        let (pairs, singleton_share) = states.occupancy(prepared);
        Self {
            abstraction: Some(states.abstraction.clone()),
            epsilon: states.epsilon,
            cells: Some(pairs),
            singleton_share: Some(singleton_share),
            ..Self::default()
        }
    }

    pub(crate) fn window(&self) -> Option<usize> {
        let Some(Abstraction::Window { length }) = self.abstraction else { return None };
        Some(length as usize)
    }

    /// Holds the solution of a linear system, which may be nearly singular, within a range, and records if that moved it.
    pub(crate) fn clip(&mut self, value: f64, [low, high]: [f64; 2]) -> Option<Quantity> {
        let held = value.clamp(low, high);
        self.clipped = (held - value).abs() > 1e-6 * low.abs().max(high.abs());
        finite(held)
    }
}

pub fn check_work(method: &dyn Method) -> Result<()> {
    let remedy = "too much work to solve. Use a shorter window, a larger epsilon or shorter episodes";
    if method.work().1 > SOLVE_WORK { Err(needs(remedy)) } else { Ok(()) }
}

/// An estimate, unless it is not a finite number.
pub fn finite(value: f64) -> Option<Quantity> {
    value.is_finite().then(|| Quantity::estimate(value))
}

/// The moments of all the episodes.
pub fn moments(method: &dyn Method, episodes: usize, progress: Progress) -> Result<Vec<f64>> {
    let mut moments = vec![0.0; method.size()];
    for episode in 0..episodes {
        progress.tick(episode, episodes)?;
        method.add(episode, 1.0, &mut moments);
    }
    Ok(moments)
}

/// An estimator that has been run on a log.
pub struct Fit<'r> {
    pub value: Quantity,
    pub details: EstimatorDetails,
    method: Box<dyn Method + 'r>,
    rows: usize,
}

impl<'r> Fit<'r> {
    pub(super) fn new(method: Box<dyn Method + 'r>, log: &Log, progress: Progress) -> Result<Self> {
        MOMENTS.check(method.size() as u64)?;
        check_work(&*method)?;
        let mut details = EstimatorDetails::default();
        let sums = moments(&*method, log.episodes(), progress)?;
        let value = method.explain(&sums, &mut details).ok_or_else(|| {
            needs("an episode that the target could have produced, and sums that a double can hold")
        })?;
        Ok(Self { value, details, method, rows: log.rows() })
    }

    /// The number of moments, which is all that the estimator keeps of the episodes.
    pub fn moments(&self) -> usize {
        self.method.size()
    }

    /// Whether to keep the moments of each group for resampling.
    fn keeps(&self, groups: usize) -> bool {
        let size = groups as f64 * self.method.size() as f64;
        size <= KEPT_MOMENTS as f64 && size / 4.0 < self.rows as f64 * self.method.work().0
    }

    /// Roughly the multiplications in one [`Resampler::estimate`], for choosing the number of resamples.
    pub fn resample_work(&self, groups: usize) -> f64 {
        let (row, solve) = self.method.work();
        solve
            + if self.keeps(groups) {
                (groups * self.method.size()) as f64 / 4.0
            } else {
                self.rows as f64 * row
            }
    }

    /// Prepares to reweigh groups of whole episodes.
    /// The cover, the window and a doubly robust estimator's Q stay as they were fitted.
    pub fn resampler<'f>(&'f self, groups: &'f [Vec<u32>]) -> Resampler<'f> {
        let size = self.method.size();
        let by_group = self.keeps(groups.len()).then(|| {
            let mut kept = vec![0.0; groups.len() * size];
            // Neighbouring groups hold neighbouring episodes, so a batch reads the log in runs while its sums stay in the cache.
            let batch = (CACHED_MOMENTS / size).max(1);
            for (groups, kept) in groups.chunks(batch).zip(kept.chunks_mut(batch * size)) {
                for index in 0..groups.iter().map(Vec::len).max().unwrap_or(0) {
                    for (group, sums) in groups.iter().zip(kept.chunks_exact_mut(size)) {
                        if let Some(&episode) = group.get(index) {
                            self.method.add(episode as usize, 1.0, sums);
                        }
                    }
                }
            }
            kept
        });
        Resampler { method: &*self.method, groups, by_group }
    }
}

pub struct Resampler<'f> {
    method: &'f dyn Method,
    groups: &'f [Vec<u32>],
    /// Each group's moments, if keeping them is cheaper than adding its episodes again.
    by_group: Option<Vec<f64>>,
}

impl Resampler<'_> {
    /// The estimate when each group is taken `counts[group]` times.
    pub fn estimate(&self, counts: &[f64]) -> Option<Quantity> {
        let size = self.method.size();
        let mut sums = vec![0.0; size];
        for (group, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            match &self.by_group {
                Some(kept) => sums
                    .iter_mut()
                    .zip(&kept[group * size..])
                    .for_each(|(sum, moment)| *sum += count * moment),
                None => self.groups[group]
                    .iter()
                    .for_each(|&episode| self.method.add(episode as usize, count, &mut sums)),
            }
        }
        self.method.solve(&sums)
    }
}
