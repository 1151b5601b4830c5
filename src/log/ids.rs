//! The ids of episodes and of their clusters.

use super::column::Column;
use super::labels::Labels;
use super::number::{Decimal, is_missing};
use std::borrow::Cow;

/// Each row's episode, and whether episodes are numbered within their clusters. Then "ann/2" is the second of "ann".
pub fn episode_ids<'a>(
    episode: &'a Column,
    cluster: Option<&Column>,
    decimal: Decimal,
) -> (Cow<'a, Labels>, bool) {
    let ids = episode.unified(decimal);
    let clusters =
        cluster.map(|cluster| cluster.unified(decimal)).filter(|clusters| varies_within(clusters, &ids));
    let Some(clusters) = clusters else { return (ids, false) };
    let pairs =
        clusters.codes.iter().zip(&ids.codes).map(|(&cluster, &id)| u64::from(cluster) << 32 | u64::from(id));
    let name = |pair: u64| format!("{}/{}", clusters.text((pair >> 32) as u32), ids.text(pair as u32));
    (Cow::Owned(Labels::keyed(pairs, name)), true)
}

/// Whether the rows of some episode have different labels, apart from missing ones.
pub fn varies_within(labels: &Labels, episodes: &Labels) -> bool {
    let missing: Vec<bool> = labels.texts().map(is_missing).collect();
    let mut first = vec![None; episodes.distinct()];
    let mut rows = labels.codes.iter().zip(&episodes.codes).filter(|row| !missing[*row.0 as usize]);
    rows.any(|(&label, &episode)| *first[episode as usize].get_or_insert(label) != label)
}

/// Whether an id is like 8.96749E+17, which stands for many.
pub fn is_rounded(id: &str) -> bool {
    let Some((digits, exponent)) = id.split_once('E').filter(|parts| parts.0.contains(['.', ','])) else {
        return false;
    };
    digits.replace(',', ".").parse::<f64>().is_ok()
        && exponent.parse::<usize>().is_ok_and(|exponent| exponent >= 10 && exponent + 2 > digits.len())
}
