//! The logged episodes' discounted returns, and the range of returns that their rewards allow.

use crate::log::Log;
use crate::model::discounted_steps;
use crate::ope::thresholds::EXPECTED_CASES;

/// The least and the greatest of some numbers.
pub fn range(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    // Comparisons are several times quicker in WebAssembly than `min` and `max`.
    let widen = |[low, high]: [f64; 2], next: f64| {
        [if next < low { next } else { low }, if next > high { next } else { high }]
    };
    numbers.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

pub fn logged_returns(log: &Log, discount: f64) -> Vec<f64> {
    let discounted = |rewards: &[f64]| rewards.iter().rfold(0.0, |later, reward| reward + discount * later);
    log.spans().map(|rows| discounted(&log.reward[rows])).collect()
}

/// The least and the greatest return of any policy, if it earns only rewards like the log's, and where the log does.
/// Rewards that come only on an episode's last row, such as survival, count once and not at every step.
pub fn possible_returns(log: &Log, discount: f64) -> [f64; 2] {
    let (horizon, lasts) = (log.horizon(), range(log.spans().map(|rows| log.reward[rows.end - 1])));
    if horizon == 1 {
        return lasts;
    }
    let before_last = log.spans().flat_map(|rows| log.reward[rows.start..rows.end - 1].iter().copied());
    let before_last = range(before_last);
    let anywhere = range([before_last, lasts].concat());
    let shortest = if log.terminated.contains(&true) { 1 } else { horizon };
    let extremes = [shortest, horizon].into_iter().flat_map(|length| {
        let (earlier, last) =
            (discounted_steps(discount, length - 1), libm::pow(discount, (length - 1) as f64));
        [0, 1].map(|end| before_last[end] * earlier + anywhere[end] * last)
    });
    let [low, high] = range(extremes);
    if earns_once(log) {
        [low.max(anywhere[0].min(0.0)), high.min(anywhere[1].max(0.0))]
    } else {
        [low, high]
    }
}

/// Whether no episode earns two rewards, although chance would have made several do so.
fn earns_once(log: &Log) -> bool {
    let earned = log.spans().map(|rows| log.reward[rows].iter().filter(|&&reward| reward != 0.0).count());
    if earned.clone().any(|count| count > 1) {
        return false;
    }
    let rate = earned.sum::<usize>() as f64 / log.rows() as f64;
    let pairs: f64 = log.spans().map(|rows| rows.len() as f64 * (rows.len() - 1) as f64 / 2.0).sum();
    rate * rate * pairs >= EXPECTED_CASES
}
