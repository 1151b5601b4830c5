//! The tests of whether there is enough data: episodes, clusters and events.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::effective_count;
use crate::numeric::words::{count, number};
use crate::ope::input::prepared_log::PreparedLog;
use crate::ope::thresholds::{AMPLE_CLUSTERS, AMPLE_EPISODES, AMPLE_EVENTS, LEAST_CLUSTERS, LEAST_EPISODES};

pub fn effective_sample_size(size: f64, episodes: usize, has_assumption: bool) -> Check {
    let thresholds = [Weak.below(AMPLE_EPISODES), Unsupported.below(LEAST_EPISODES)];
    let check = Check::of(CheckCode::EffectiveSampleSize, size, &thresholds);
    let meaning = match check.level {
        Unsupported => format!("An interval needs {LEAST_EPISODES}."),
        Weak => format!("A firm answer needs {AMPLE_EPISODES}."),
        _ => "That is enough.".into(),
    };
    check.saying(format!(
        "{}, the log's {} an effective sample size of {}. {meaning}",
        if has_assumption { "Under the estimator's assumption" } else { "Reweighted for the target" },
        count(episodes, "episode") + if episodes == 1 { " has" } else { " have" },
        number(size)
    ))
}

/// None if the log has no clusters.
pub fn clusters(prepared: &PreparedLog, effective: f64) -> Option<Check> {
    let check = Check::of(
        CheckCode::Clusters,
        effective,
        &[Weak.below(AMPLE_CLUSTERS), Unsupported.below(LEAST_CLUSTERS)],
    );
    let meaning = match check.level {
        Unsupported => format!("An interval needs {LEAST_CLUSTERS}."),
        Weak => format!("A firm answer needs {AMPLE_CLUSTERS}."),
        _ => "That is enough.".into(),
    };
    let text = format!(
        "The log has {}, or effectively {} once reweighted for the target. {meaning}",
        count(prepared.units, "independent cluster"),
        number(effective)
    );
    (prepared.units < prepared.log.episodes()).then(|| check.saying(text))
}

/// The effective number of episodes whose return differs from the median, or of those that the target's `weights` leave.
/// It is 0 only if none differs: an arm with no event is judged by the others' events.
pub fn effective_events(returns: &[f64], weights: impl Iterator<Item = f64>) -> f64 {
    let median = *returns.to_vec().select_nth_unstable_by(returns.len() / 2, f64::total_cmp).1;
    let gaps = || returns.iter().map(|value| (value - median).abs());
    let weighted = effective_count(gaps().zip(weights).map(|(gap, weight)| gap * weight));
    effective_count(gaps()).min(weighted.max(1.0))
}

/// None unless the events are few, in a log that is not merely small.
pub fn rare_rewards(events: f64, episodes: usize) -> Option<Check> {
    let check =
        Check::of(CheckCode::RareRewards, events, &[Weak.below(AMPLE_EVENTS), Unsupported.below(1.0 - 1e-9)]);
    if check.level == Weak && (episodes as f64) < AMPLE_EPISODES {
        return None;
    }
    check.if_failed(|| match events {
        0.0 => "Every episode in the log has the same return, so a rare reward or loss would go unseen.".into(),
        _ => format!(
            "Nearly all the variation in the returns comes from about {}. One more like that would move the estimate.",
            count(events.round() as usize, "unusual episode")
        ),
    })
}
