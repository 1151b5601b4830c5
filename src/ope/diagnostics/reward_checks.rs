//! Rare and heavy-tailed rewards: the test for them, and how far they stretch an interval.
//!
//! Both look at the whole log. A large reward that fell to another action shows what the target's episodes may lack.

use super::check::Outcome::{NoInterval, Weak};
use super::check::{Check, CheckCode};
use super::weight_checks::{AMPLE_SIZE, LEAST_SIZE};
use super::weight_summary::{Diagnostics, telling_episodes};
use crate::numeric::words::number;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::returns::range;

/// Rewards are rare if the spread of the returns rests on fewer episodes than this.
pub const TELLING_EPISODES: f64 = 20.0;
/// They are not rare if it rests on this share of the episodes. For normal returns the share is 2/π.
const ORDINARY: f64 = 0.45;
/// The same among the episodes that the target gives weight.
const TELLING_FOR_TARGET: f64 = 10.0;
/// With fewer, the log has no power to test what an estimator assumes about memory.
const TELLING_FOR_ASSUMPTION: f64 = 10.0;
/// The largest returns whose spacing measures the tail.
const TAIL: usize = 5;

pub struct RewardTail {
    /// The effective number of episodes, in the whole log, whose return differs from the median.
    pub telling: f64,
}

impl RewardTail {
    pub fn new(input: &EvaluationInput) -> Self {
        Self { telling: telling_episodes(input.returns(), |_| 1.0) }
    }

    /// None unless the rewards are rare. A log that is merely small fails other tests.
    pub fn check(&self, episodes: f64) -> Option<Check> {
        (episodes >= LEAST_SIZE && self.telling < ORDINARY * episodes).then_some(())?;
        let thresholds = [Weak.below(TELLING_EPISODES), NoInterval.below(0.5)];
        Check::of(CheckCode::RareRewards, self.telling, &thresholds).if_failed(|| match self.telling {
            0.0 => "Every episode in the log has the same return. A rare reward or loss would go unseen, so there is no interval.".into(),
            telling => format!(
                "The spread of the returns rests on a few episodes, which count as {}. One more like them would move the estimate, and the interval allows for that.",
                number(telling)
            ),
        })
    }

    /// Rewards that are common in the log may be rare in the episodes that the target would produce.
    pub fn check_for_target(&self, diagnostics: &Diagnostics) -> Option<Check> {
        let size = diagnostics.effective_sample_size?;
        (self.telling >= TELLING_EPISODES && size >= AMPLE_SIZE).then_some(())?;
        // With none at all the target's return is constant, which the interval's allowance for skew covers.
        let telling = diagnostics.telling_episodes.filter(|&telling| telling > 0.0)?;
        Check::of(CheckCode::RareRewards, telling, &[Weak.below(TELLING_FOR_TARGET)]).if_failed(|| {
            format!(
                "Most episodes that the target would produce have the same return, and the few that differ count as {}. One more would move the estimate.",
                number(telling)
            )
        })
    }

    pub fn check_for_assumption(&self) -> Option<Check> {
        (self.telling > 0.0).then_some(())?;
        Check::of(CheckCode::RareRewards, self.telling, &[NoInterval.below(TELLING_FOR_ASSUMPTION)])
            .if_failed(|| "Rewards are too rare to test its assumption, so there is no interval.".into())
    }
}

/// How far below and above `center` one more extreme episode, or cluster, would lie. The log's own extremes are moved
/// outwards by the mean excess of its most extreme few: that is 0 for a bounded reward such as a click, and large for
/// revenue, where the next record is likely to be well past the last.
pub fn extremes(input: &EvaluationInput, center: f64) -> [f64; 2] {
    let mut gaps = input.sum_by_unit(input.returns().iter().map(|value| value - center));
    [(); 2].map(|()| {
        gaps.iter_mut().for_each(|gap| *gap = -*gap);
        let Some(index) = gaps.len().checked_sub(TAIL + 1) else {
            return range(gaps.iter().copied())[1].max(0.0);
        };
        let (_, &mut threshold, tail) = gaps.select_nth_unstable_by(index, f64::total_cmp);
        let excess = tail.iter().map(|gap| gap - threshold).sum::<f64>() / TAIL as f64;
        (range(tail.iter().copied())[1] + excess).max(0.0)
    })
}
