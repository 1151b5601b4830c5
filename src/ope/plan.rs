//! What an analysis decides about a log before anything is fitted.

use super::checks::Level;
use super::input::PreparedLog;
use super::nuisance::{MemoryLevel, SHORT_EPISODES};
use crate::limits::TARGET_PROBABILITIES;
use crate::log::Log;
use crate::numeric::Sample;
use crate::policy::Policy;

/// With more actions than this, a linear Q has no weights for them.
const MOST_ACTIONS: usize = 100;
/// Nor has a regression of single steps, if its predictions for them would be more numbers than this.
const MOST_CELLS: u64 = 25_000_000;
/// With more rows, the long memory costs little in noise, and trying each level would cost much in time.
pub(super) const LARGE_LOG: usize = 200_000;
/// A summary takes up to 400 bytes a row, and WebAssembly has 4 GB.
pub(super) const MOST_ROWS_POOLED: usize = 6_000_000;
/// The logger's other probabilities sharpen the memory of earlier actions, but are not worth fitting for more actions than this.
const ACTIONS_WORTH_FITTING: usize = 4;

/// What is fitted to a log.
#[apply(data!)]
pub struct Plan {
    /// Whether the logging policy's probabilities are estimated.
    pub estimates_propensities: bool,
    /// Whether episodes are lost, so that the chance of that is estimated.
    pub estimates_censoring: bool,
    /// Whether each step has regressions of its own. If not, the steps are pooled.
    pub by_step: bool,
    /// Whether Q tells the actions apart.
    pub by_action: bool,
    /// Whether most of the rewards' variation comes at the last step.
    pub paid_at_the_end: bool,
    /// The levels of memory on the ladder. A target that goes far gets `curved` too. Empty if weights can't be pooled.
    pub memory: Vec<MemoryLevel>,
}

impl Plan {
    pub(super) fn new(prepared: &PreparedLog, estimate_behavior: bool) -> Self {
        use MemoryLevel::{Beliefs, Long, Recent, Short, Trends, Whole};
        let (log, by_step) = (prepared.log, prepared.horizon <= SHORT_EPISODES);
        let cells = log.rows() as u64 * log.actions().len() as u64;
        let is_lost = |episode| prepared.is_cut_off(episode) || prepared.is_unrecorded(episode);
        let paid_at_the_end = prepared.horizon > 1 && is_paid_at_the_end(prepared);
        let [next, last] = if paid_at_the_end { [Long, Whole] } else { [Short, Long] };
        Self {
            paid_at_the_end,
            estimates_propensities: estimate_behavior || log.behavior_probability.is_none(),
            estimates_censoring: (0..log.episodes()).any(is_lost),
            by_step,
            by_action: TARGET_PROBABILITIES.check(cells).is_ok()
                && (log.actions().len() <= MOST_ACTIONS || prepared.horizon == 1 && cells <= MOST_CELLS),
            memory: match () {
                () if prepared.horizon == 1 || log.rows() > MOST_ROWS_POOLED => Vec::new(),
                () if log.rows() > LARGE_LOG => vec![last],
                () => vec![Beliefs, Trends, Recent, next, last],
            },
        }
    }

    /// Whether to keep the probability of every action in every row, where the logged ones settle that.
    pub(super) fn tabulates_behavior(&self, targets: &[&Policy], log: &Log) -> bool {
        let is_small = log.rows() as u64 * log.actions().len() as u64 <= MOST_CELLS;
        !self.estimates_propensities
            && (self.by_action || is_small || targets.iter().any(|target| target.is_tilted()))
    }

    /// Whether to pool the weights, where those of whole histories have this level. A Q of the user's own is kept for as long
    /// as they allow an interval.
    pub(super) fn pools(&self, log: &Log, weights: Level) -> bool {
        let least = if log.fitted_values.is_some() { Level::Unsupported } else { Level::Weak };
        weights >= least && !self.memory.is_empty()
    }

    /// Whether to estimate the probabilities of the actions that were not taken, where the log doesn't settle them.
    pub(super) fn fits_behavior(&self, prepared: &PreparedLog, targets: &[&Policy], pools: bool) -> bool {
        let sharpens = pools && !self.by_step && prepared.log.actions().len() <= ACTIONS_WORTH_FITTING;
        self.estimates_propensities || sharpens || targets.iter().any(|target| target.is_tilted())
    }
}

/// Whether the last step's rewards vary more than all the others' together. Any action may then have had a part in them.
fn is_paid_at_the_end(prepared: &PreparedLog) -> bool {
    let squares = |step: usize| {
        let rewards: Vec<f64> = prepared.at_step(step).map(|(_, row)| prepared.log.reward[row]).collect();
        (Sample::new(&rewards).variance * (rewards.len() - 1) as f64).max(0.0)
    };
    squares(prepared.horizon - 1) > (0..prepared.horizon - 1).map(squares).sum()
}
