//! The ladder of pooled weights on a linear Q, and the choice of its memory and its rung.
//!
//! Both choices start where noise is low, and move towards fewer assumptions. An estimate leaves the interval only on
//! significant evidence, so a false alarm costs width and never the truth.

use super::sweep::{Rung, sweep};
use crate::error::Result;
use crate::ope::inference::scores::Guarded;
use crate::ope::input::fitted_values::FittedValues;
use crate::ope::nuisance::linear_q::LinearQ;
use crate::ope::nuisance::memory::{Memories, MemoryLevel};
use crate::ope::nuisance::summary::Summary;
use crate::ope::nuisance::targeting::Targeting;
use crate::ope::thresholds::{
    AMPLE_EPISODES, FAR, FIRST_KEPT, FIRST_NOISE, FITTED_FEATURES, SUSPICIOUS, WORTH_THE_NOISE, significant,
};
use crate::runtime::Progress;

const KEPT: [Option<f64>; 8] =
    [None, Some(0.0), Some(0.5), Some(0.7), Some(0.8), Some(0.9), Some(0.95), Some(1.0)];

pub struct Ladder {
    pub memory: MemoryLevel,
    /// From the most pooled to the least.
    pub rungs: Vec<Rung>,
    pub values: FittedValues,
    pub weights: usize,
    /// How far the target leads from the log's states, in standard deviations.
    shift: f64,
}

pub struct Choice {
    pub rungs: Vec<Rung>,
    pub index: usize,
    pub scores: Guarded,
    /// Why the rung can't be trusted, if it can't.
    pub unsettled: Option<&'static str>,
}

impl Choice {
    pub fn of_last(rungs: Vec<Rung>) -> Self {
        let index = rungs.len() - 1;
        Self { scores: rungs[index].scores.clone().into(), rungs, index, unsettled: None }
    }
}

/// How many standard errors apart two estimates from the same episodes are.
fn distance(one: &Rung, other: &Rung) -> f64 {
    one.scores.minus(&other.scores).standard_score(one.scores.value).abs()
}

impl Ladder {
    pub fn fit(
        targeting: &Targeting,
        (summary, memories): (&Summary, &Memories),
        memory: MemoryLevel,
        progress: Progress,
    ) -> Result<Self> {
        let design = memories.design(summary, memory);
        let (states, q) = (design.states, LinearQ::fit(targeting, design, progress.part(0.0, 0.4))?);
        let values = q.values();
        let rungs = sweep(targeting, (&values, Some(&q)), KEPT, progress.part(0.4, 1.0))?;
        // A V can't correct for the action without a ratio.
        let rungs = rungs.into_iter().filter(|rung| targeting.by_action || rung.kept.is_some()).collect();
        Ok(Self { memory, rungs, values, weights: q.size(), shift: q.shift(states) })
    }

    /// Where the weights of whole histories are ample, nothing is pooled, and the first level of memory only cancels noise.
    pub fn climb(
        targeting: &Targeting,
        features: (&Summary, &Memories),
        levels: &[MemoryLevel],
        is_ample: bool,
        progress: Progress,
    ) -> Result<(Self, Choice)> {
        let fit =
            |index: usize| Self::fit(targeting, features, levels[index], progress.share(index, levels.len()));
        let mut ladder = fit(0)?;
        if is_ample {
            let choice = Choice::of_last(ladder.rungs.clone());
            return Ok((ladder, choice));
        }
        let (first, is_far) = (first_rung(&ladder.rungs), ladder.shift > FAR);
        // Each doubt has a fixed place, so that two targets' doubts are compared like with like.
        let mut doubts: Vec<Option<Vec<Rung>>> = vec![None; levels.len() - 1];
        for (index, doubt) in (1..).zip(&mut doubts) {
            // Far from the log a linear Q extrapolates, and no test can vouch for that. Near it, products only add noise.
            let is_curved = levels[index] == MemoryLevel::Curved;
            if is_curved && !is_far {
                continue;
            }
            let longer = fit(index)?;
            match distance(&longer.rungs[first], &ladder.rungs[first]) {
                gap if gap > significant(1) => ladder = longer,
                _ if is_curved => *doubt = Some(longer.rungs),
                gap if gap > WORTH_THE_NOISE => *doubt = Some(std::mem::replace(&mut ladder, longer).rungs),
                _ => {}
            }
        }
        let choice = choose_rung(ladder.rungs.clone(), first, &doubts, is_far);
        Ok((ladder, choice))
    }
}

/// The highest rung that has ample episodes and adds little noise, or else the lowest.
fn first_rung(rungs: &[Rung]) -> usize {
    let is_ample =
        |rung: &Rung| rung.kept.is_some_and(|kept| kept <= FIRST_KEPT) && rung.episodes >= AMPLE_EPISODES;
    let noises = rungs.iter().filter(|rung| is_ample(rung)).map(|rung| rung.scores.standard_error());
    let most = FIRST_NOISE * noises.fold(f64::INFINITY, f64::min);
    rungs.iter().rposition(|rung| is_ample(rung) && rung.scores.standard_error() <= most).unwrap_or(0)
}

/// Lepski's rule: climbs from `first` until no rung above differs significantly. `others` are the ladders of other levels
/// of memory, which the interval must hold.
fn choose_rung(rungs: Vec<Rung>, first: usize, others: &[Option<Vec<Rung>>], is_far: bool) -> Choice {
    let above = |index: usize| rungs[index + 1..].iter().filter(|rung| rung.is_usable());
    let is_settled =
        |&index: &usize| above(index).all(|rung| distance(rung, &rungs[index]) <= significant(1));
    let index = (first..rungs.len()).find(is_settled).unwrap_or(first);
    let chosen = &rungs[index];
    let suspect = above(index).rfind(|rung| distance(rung, chosen) > SUSPICIOUS);
    // The next rung has less of any bias that is too small to be seen.
    let next = above(index).next().filter(|_| chosen.kept.is_some());
    let doubts = others.iter().map(|rungs| rungs.as_ref().map(|rungs| &rungs[index])).chain([suspect, next]);
    let doubts = doubts.map(|rung| rung.map(|rung| rung.scores.clone())).collect();
    let unsettled = match chosen.kept {
        Some(1.0) => None,
        _ if index > first && above(index).next().is_none() => Some(
            "The estimate is still moving where the weights give out, as less of each history is pooled. So the summary misses something, and the log can't say how much.",
        ),
        kept if is_far && (kept.is_none() || chosen.episodes < AMPLE_EPISODES) => Some(
            "The target leads to states that the log seldom reaches. A regression can only extrapolate there, and the weights leave too few episodes to correct it.",
        ),
        _ => None,
    };
    let scores = Guarded { scores: chosen.scores.clone(), doubts, widening: FITTED_FEATURES };
    Choice { unsettled, scores, rungs, index }
}
