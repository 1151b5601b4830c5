//! The tests of whether there is enough data: episodes, clusters and events.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::effective_count;
use crate::numeric::words::{count, number};
use crate::ope::input::PreparedLog;
use crate::ope::thresholds::{AMPLE_CLUSTERS, AMPLE_EPISODES, AMPLE_EVENTS, LEAST_CLUSTERS, LEAST_EPISODES};

fn enough(code: CheckCode, size: f64, [least, ample]: [f64; 2], finding: &str) -> Check {
    let check = Check::of(code, size, &[Weak.below(ample), Unsupported.below(least)]);
    match check.level {
        Unsupported => check.saying(format!("{finding} An interval needs {least}.")),
        Weak => check.saying(format!("{finding} A firm answer needs {ample}.")),
        _ => check.saying(format!("{finding} That is enough.")),
    }
}

pub fn effective_sample_size(size: f64, episodes: usize, has_assumption: bool) -> Check {
    let finding = format!(
        "{}, the log's {} an effective sample size of {}.",
        if has_assumption { "Under the estimator's assumption" } else { "Reweighted for the target" },
        count(episodes, "episode") + if episodes == 1 { " has" } else { " have" },
        number(size)
    );
    enough(CheckCode::EffectiveSampleSize, size, [LEAST_EPISODES, AMPLE_EPISODES], &finding)
}

/// None if the log has no clusters.
pub fn clusters(prepared: &PreparedLog, effective: f64) -> Option<Check> {
    let finding = format!(
        "The log has {}, or effectively {} once reweighted for the target.",
        count(prepared.units, "independent cluster"),
        number(effective)
    );
    let check = enough(CheckCode::Clusters, effective, [LEAST_CLUSTERS, AMPLE_CLUSTERS], &finding);
    (prepared.units < prepared.log.episodes()).then_some(check)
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
