//! What may be said of a log to someone who doesn't have it: its columns' names, and the labels that many episodes share.
//!
//! A sentence gives a cell's text only through [`quoted`]. So whatever is in quotation marks and is not known to be safe is
//! withheld, whichever code wrote the sentence.

use super::Log;
use super::covariates::{MISSING, Values};
use crate::numeric::words::quoted;
use rustc_hash::FxHashSet;

pub const WITHHELD: &str = "(withheld)";
/// A label may identify someone unless this many episodes or clusters share it, or a quarter of those in a small log.
const MANY: usize = 10;

pub struct Disclosure {
    /// Each as it is quoted.
    safe: FxHashSet<String>,
    rare: FxHashSet<String>,
}

impl Disclosure {
    pub fn of(log: &Log) -> Self {
        let mut disclosure =
            Self { safe: log.header.iter().map(|name| quoted(name)).collect(), rare: FxHashSet::default() };
        let units = if log.clusters.is_some() { log.cluster_ids.len() } else { log.episodes() };
        // A simulated log has no header, and its labels are a model's.
        let enough = if log.header.is_empty() { 0 } else { (units / 4).clamp(2, MANY) };
        let mut add = |names: &[String], codes: &[u32]| {
            for (name, units) in names.iter().zip(units_with(log, names.len(), codes)) {
                match units >= enough {
                    true => disclosure.safe.insert(quoted(name)),
                    false => disclosure.rare.insert(name.clone()),
                };
            }
        };
        add(&log.action_names, &log.action);
        add(&log.observation_names, &log.observation);
        for (_, values) in log.covariate_columns().chain(log.observation_columns()) {
            if let Values::Categories { names, codes } = &*values {
                add(names, codes);
            }
        }
        disclosure.rare.retain(|name| !disclosure.safe.contains(&quoted(name)));
        disclosure
    }

    /// Whether this is a label of the log that few episodes share.
    pub fn is_rare(&self, label: &str) -> bool {
        self.rare.contains(label)
    }

    /// Counts what a rule looks for as rare if it is a rare label in another spelling, or may be one that the log has forgotten.
    pub fn look_for(&mut self, log: &Log, column: &str, label: &str) {
        if self.is_rare(label) || self.safe.contains(&quoted(label)) {
            return;
        }
        let is_alike = |name: &String, other: &str| name.to_lowercase() == other.trim().to_lowercase();
        let is_unknown = !self.safe.iter().any(|safe| is_alike(safe, &quoted(label)));
        let may_be_rare = log.redacted.iter().any(|name| is_alike(name, column))
            || self.rare.iter().any(|rare| is_alike(rare, label));
        if is_unknown && may_be_rare {
            self.rare.insert(label.to_owned());
        }
    }

    /// Lets sentences quote a text that did not come from the log's cells, such as a target's name.
    pub fn allow(&mut self, text: &str) {
        if !self.is_rare(text) {
            self.safe.insert(quoted(text));
        }
    }

    /// The text without any quotation that is not known to be safe.
    pub fn redacted(&self, text: &str) -> String {
        let (mut redacted, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('"')
            && let Some((inner, after)) = after.split_once('"')
        {
            let quotation = format!("\"{inner}\"");
            if self.safe.contains(&quotation) {
                redacted.extend([before, &quotation]);
            } else if !(before == ", " && redacted.ends_with(WITHHELD)) {
                redacted.extend([before, WITHHELD]);
            }
            rest = after;
        }
        redacted + rest
    }
}

/// For each label, the number of clusters that have it, or of episodes if there are no clusters.
pub(super) fn units_with(log: &Log, labels: usize, codes: &[u32]) -> Vec<usize> {
    let unit = |episode: usize| log.clusters().map_or(episode, |clusters| clusters[episode] as usize);
    let mut episodes: Vec<usize> = (0..log.episodes()).collect();
    episodes.sort_by_key(|&episode| unit(episode));
    let (mut units, mut latest) = (vec![0; labels], vec![usize::MAX; labels]);
    for episode in episodes {
        for &code in codes[log.span(episode)].iter().filter(|&&code| code != MISSING) {
            let before = std::mem::replace(&mut latest[code as usize], unit(episode));
            units[code as usize] += usize::from(before != unit(episode));
        }
    }
    units
}
