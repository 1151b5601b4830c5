//! The ladder: estimates on a linear Q, each of which assumes less than the one before.
//!
//! First Q's memory grows, with no weights. Then weights correct the last Q, and look ever further back.

use super::sweep::{Rung, sweep};
use crate::error::Result;
use crate::ope::input::FittedValues;
use crate::ope::nuisance::{LinearQ, Memories, MemoryLevel, Summary, Targeting};
use crate::ope::thresholds::FAR;
use crate::runtime::{Progress, in_parallel};

const KEPT: [Option<f64>; 5] = [None, Some(0.0), Some(0.7), Some(0.9), Some(1.0)];

pub struct Ladder {
    pub rungs: Vec<Rung>,
    /// The last Q, its memory, and its number of weights.
    pub values: FittedValues,
    pub memory: MemoryLevel,
    pub weights: usize,
    /// How far the target leads from the log's states, in standard deviations.
    pub shift: f64,
}

impl Ladder {
    /// The rungs on one Q.
    pub fn on<const N: usize>(
        targeting: &Targeting,
        (summary, memories): (&Summary, &Memories),
        (memory, kept): (MemoryLevel, [Option<f64>; N]),
        progress: Progress,
    ) -> Result<Self> {
        let further = memories.further(targeting.prepared, summary, memory);
        let design = memories.design(summary, memory, &further);
        let (states, q) = (design.states, LinearQ::fit(targeting, design, progress.part(0.0, 0.4))?);
        let values = q.values();
        let rungs = sweep(targeting, (&values, Some(&q)), kept, progress.part(0.4, 1.0))?;
        let rungs = rungs.into_iter().map(|rung| Rung { memory: Some(memory), ..rung }).collect();
        Ok(Self { rungs, values, memory, weights: q.size(), shift: q.shift(states) })
    }

    /// Far from the log a linear Q extrapolates, so it is then given products too. Near it, they only add noise.
    pub fn new(
        targeting: &Targeting,
        features: (&Summary, &Memories),
        levels: &[MemoryLevel],
        progress: Progress,
    ) -> Result<Self> {
        // A V can't correct for the action without a ratio.
        let first = usize::from(!targeting.by_action);
        let fit = |(level, is_last): (MemoryLevel, bool), progress: Progress| match is_last {
            true => Self::on(targeting, features, (level, KEPT), progress).map(|mut ladder| {
                ladder.rungs.drain(..first);
                ladder
            }),
            false => Self::on(targeting, features, (level, [KEPT[first]]), progress),
        };
        let jobs = levels.iter().map(|level| (*level, Some(level) == levels.last()));
        let mut all = in_parallel(jobs, progress.part(0.0, 0.7), fit)?;
        // A short memory loses track of a slow state, and so understates how far the target moves it.
        let shift = all[all.len() - 1].shift;
        if shift > FAR[0] {
            all.iter_mut().for_each(|ladder| ladder.rungs.truncate(1));
            all.push(fit((MemoryLevel::Curved, true), progress.part(0.7, 1.0))?);
        }
        let rungs = all.iter_mut().flat_map(|ladder| std::mem::take(&mut ladder.rungs)).collect();
        Ok(Self { rungs, shift, ..all.swap_remove(all.len() - 1) })
    }

    /// The rung on the last Q whose weights are fully pooled.
    pub fn pooled(&self) -> &Rung {
        &self.rungs[self.rungs.len() + 1 - KEPT.len()]
    }
}
