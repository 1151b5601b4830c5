//! The shape of every estimator: sum some moments over the episodes, then solve.
//!
//! So memory grows with the features and not with the data, and the jackknife is only another weighted sum.

use super::rows::Rows;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::limits::MOMENTS;
use crate::ope::input::{AbstractStates, PreparedLog, needs};
use crate::ope::nuisance::MemoryLevel;
use crate::quantity::Quantity;
use crate::runtime::Progress;

/// The most multiplications in one solve, which is about a minute.
const SOLVE_WORK: f64 = 3e10;
/// The jackknife has as many groups, within these bounds, as fit in the first number of multiplications. Past the
/// second, even the fewest would take tens of seconds.
const JACKKNIFE_WORK: [f64; 2] = [5e7, 2e9];
const GROUPS: [usize; 2] = [32, 1024];
/// Reading a log in order is much quicker, so one pass serves as many groups as have this many moments.
const MOMENTS_AT_ONCE: usize = 500_000;

pub trait Method {
    /// The number of moments.
    fn size(&self) -> usize;

    /// Adds one episode's moments, `count` times.
    fn add(&self, episode: usize, count: f64, moments: &mut [f64]);

    /// Solves, and says what was chosen and how well the data supports it. None if these episodes determine no finite value.
    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity>;

    /// The value alone, which may be quicker to find.
    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        self.explain(moments, &mut EstimatorDetails::default())
    }

    /// Each row's weight and fitted values.
    fn rows(&self, moments: &[f64]) -> Option<Rows>;

    /// How many equally weighted episodes it rests on. A regression learns from every row, as far as the target goes there.
    fn effective_size(&self, prepared: &PreparedLog, details: &EstimatorDetails) -> f64 {
        prepared.log.rows() as f64 / details.coverage.unwrap_or(1.0)
    }

    /// Roughly the multiplications in one solve.
    fn work(&self) -> f64 {
        self.size() as f64
    }
}

/// What an estimator chose, and how well the data supports it. Each reports what has meaning for it.
#[apply(data!)]
#[derive(Default)]
pub struct EstimatorDetails {
    /// The window or the centres that were used.
    pub abstraction: Option<Abstraction>,
    /// How much of the past a linear Q sees.
    pub memory: Option<MemoryLevel>,
    /// The share λ of each pooled weight that is kept as it was.
    pub kept: Option<f64>,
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
        let (pairs, alone) = states.occupancy(prepared);
        let (abstraction, epsilon) = (Some(states.abstraction.clone()), states.epsilon);
        Self { abstraction, epsilon, cells: Some(pairs), singleton_share: Some(alone), ..Self::default() }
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
    if method.work() > SOLVE_WORK { Err(needs(remedy)) } else { Ok(()) }
}

/// An estimate, unless it is not a finite number.
pub fn finite(value: f64) -> Option<Quantity> {
    value.is_finite().then(|| Quantity::estimate(value))
}

/// The moments of all the episodes.
pub fn moments(method: &dyn Method, prepared: &PreparedLog, progress: Progress) -> Result<Vec<f64>> {
    let (mut moments, episodes) = (vec![0.0; method.size()], prepared.log.episodes());
    for episode in 0..episodes {
        progress.tick(episode, episodes)?;
        method.add(episode, prepared.sampling_weight(episode), &mut moments);
    }
    Ok(moments)
}

/// An estimator that has been run on a log.
pub struct Fit<'r> {
    pub value: Quantity,
    pub details: EstimatorDetails,
    pub(in crate::ope) method: Box<dyn Method + 'r>,
    sums: Vec<f64>,
}

impl<'r> Fit<'r> {
    pub(super) fn new(
        method: Box<dyn Method + 'r>,
        prepared: &PreparedLog,
        progress: Progress,
    ) -> Result<Self> {
        MOMENTS.check(method.size() as u64)?;
        check_work(&*method)?;
        let mut details = EstimatorDetails::default();
        let sums = moments(&*method, prepared, progress)?;
        let value = method.explain(&sums, &mut details).ok_or_else(|| {
            needs("an episode that the target could have produced, and weights that don't overflow")
        })?;
        Ok(Self { value, details, method, sums })
    }

    pub fn rows(&self) -> Option<Rows> {
        self.method.rows(&self.sums)
    }

    pub(super) fn effective_size(&self, prepared: &PreparedLog) -> f64 {
        self.method.effective_size(prepared, &self.details).min(prepared.log.episodes() as f64)
    }

    /// The number of moments, which is all that the estimator keeps of the episodes.
    pub fn moments(&self) -> usize {
        self.method.size()
    }

    /// Each group's part in the error, from how the estimate moves when half of the group's weight is taken away. Taking
    /// all of it could leave a sum of mere rounding. The cover, the window and a doubly robust estimator's Q stay as they are.
    /// None if that would take too long, or gives no value.
    pub fn jackknife(&self, prepared: &PreparedLog, progress: Progress) -> Result<Option<Vec<f64>>> {
        let work = self.method.work() + self.sums.len() as f64;
        if work * GROUPS[0] as f64 > JACKKNIFE_WORK[1] {
            return Ok(None);
        }
        let count = ((JACKKNIFE_WORK[0] / work) as usize).clamp(GROUPS[0], GROUPS[1]).next_power_of_two();
        let (groups, mut terms) = (count.min(prepared.units), Vec::new());
        let at_once = (MOMENTS_AT_ONCE / self.sums.len()).max(1);
        for first in (0..groups).step_by(at_once) {
            let part = progress.share(first / at_once, groups.div_ceil(at_once));
            let (summing, solving) = (part.part(0.0, 0.5), part.part(0.5, 1.0));
            let mut all = vec![self.sums.clone(); at_once.min(groups - first)];
            for episode in 0..prepared.log.episodes() {
                summing.tick(episode, prepared.log.episodes())?;
                if let Some(sums) = all.get_mut((prepared.unit(episode) % count).wrapping_sub(first)) {
                    self.method.add(episode, -0.5 * prepared.sampling_weight(episode), sums);
                }
            }
            for (index, sums) in all.iter().enumerate() {
                solving.tick(index, all.len())?;
                let moved = self.value.to_f64() - self.method.solve(sums).map_or(f64::NAN, Quantity::to_f64);
                terms.push((2.0 - 1.0 / groups as f64) * moved);
            }
        }
        Ok(terms.iter().all(|term| term.is_finite()).then_some(terms))
    }
}
