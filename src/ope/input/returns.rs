//! The logged episodes' discounted returns, and the range of returns that their rewards allow.

use super::prepared_log::PreparedLog;
use crate::log::Log;
use crate::model::discounted_steps;

/// Episodes are taken to earn at most one reward if none earns two, although chance would have made this many do so.
const EXPECTED_REPEATS: f64 = 5.0;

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

/// For each episode, a number whose mean is the behaviour policy's value with censoring allowed for. It is the
/// episode's influence on the sum of each step's weighted mean reward, so its spread gives that sum's standard error.
pub fn uncensored_returns(prepared: &PreparedLog, discount: f64) -> Vec<f64> {
    let rewards = &prepared.log.reward;
    let means = step_means(prepared, rewards);
    weighted_sums(prepared, discount, rewards, &means, |_, _| 1.0)
}

/// The mean of a term at each step, under the behaviour policy. An episode that has terminated adds 0.
pub fn step_means(prepared: &PreparedLog, terms: &[f64]) -> Vec<f64> {
    let (mut sums, mut ended) = (vec![[0.0; 2]; prepared.horizon], vec![0.0; prepared.horizon + 1]);
    for rows in prepared.log.spans() {
        let mut weight = 1.0;
        for (sums, row) in sums.iter_mut().zip(rows.clone()) {
            *sums = [sums[0] + weight * terms[row], sums[1] + weight];
            weight *= prepared.censoring_weight(row);
        }
        ended[rows.len()] += weight;
    }
    let mut gone = 0.0;
    let mean = |([sum, running], ended): ([f64; 2], f64)| {
        gone += ended;
        sum / (running + gone)
    };
    sums.into_iter().zip(ended).map(mean).collect()
}

/// For each episode, Σ_h γ^h (m_h + w_h (term_h − m_h)), where m is `means` and w is `weight(episode, step)` times the
/// censoring weight. `weight` is called for each step in turn, and once more for all the steps after the episode's end.
pub fn weighted_sums(
    prepared: &PreparedLog,
    discount: f64,
    terms: &[f64],
    means: &[f64],
    mut weight: impl FnMut(usize, usize) -> f64,
) -> Vec<f64> {
    let mut remaining = vec![0.0; means.len() + 1];
    (0..means.len()).rev().for_each(|step| remaining[step] = means[step] + discount * remaining[step + 1]);
    let sum = |episode: usize| {
        let rows = prepared.rows(episode);
        let (mut sum, mut scale) = (remaining[0], 1.0);
        for (step, row) in rows.clone().enumerate() {
            sum += scale * weight(episode, step) * (terms[row] - means[step]);
            scale *= discount * prepared.censoring_weight(row);
        }
        sum - scale * weight(episode, rows.len()) * remaining[rows.len()]
    };
    (0..prepared.log.episodes()).map(sum).collect()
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

fn earns_once(log: &Log) -> bool {
    let earned = log.spans().map(|rows| log.reward[rows].iter().filter(|&&reward| reward != 0.0).count());
    if earned.clone().any(|count| count > 1) {
        return false;
    }
    let rate = earned.sum::<usize>() as f64 / log.rows() as f64;
    let pairs: f64 = log.spans().map(|rows| rows.len() as f64 * (rows.len() - 1) as f64 / 2.0).sum();
    rate * rate * pairs >= EXPECTED_REPEATS
}
