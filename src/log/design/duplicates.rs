//! Rows that an export has repeated, which are not further steps.

use super::evidence::{CLEAR_SURPRISE, SEVERAL};
use super::question::Asker;
use crate::error::{Error, ErrorCode, Result};
use crate::log::column::{Column, key_of};
use crate::log::options::Duplicates;
use crate::log::table::Source;
use crate::numeric::words::count;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

/// What is needed to tell copies from rows that are alike by chance.
pub struct Copies<'a> {
    pub asker: Asker<'a>,
    pub reward: &'a Column,
    /// The action, and then the observation's columns: what may well decide a reward.
    pub causes: Vec<&'a Column>,
    /// All the other columns that are held whole.
    pub others: Vec<&'a Column>,
}

impl Copies<'_> {
    /// The rows to leave out. `has_steps` says that a column counts the steps, so that no two rows can be alike by chance.
    pub fn find<'r>(
        &self,
        episodes: impl Iterator<Item = &'r [u32]> + Clone,
        has_steps: bool,
        source: &Source,
    ) -> Result<Vec<u32>> {
        let given = self.asker.options.duplicates;
        let is_certain = has_steps || given == Some(Duplicates::Drop);
        let (mut copies, mut keyed) = (Vec::new(), Vec::new());
        let besides_reward =
            |row: usize| (key_of(&self.causes, row), key_of(&self.others, row), source.digest(row));
        let repeating =
            episodes.clone().filter(|episode| episode.len() > 1 && given != Some(Duplicates::Keep));
        for (index, episode) in repeating.enumerate() {
            if index % 4096 == 0 {
                self.asker.go_on()?;
            }
            keyed.clear();
            keyed.extend(
                episode.iter().map(|&row| (besides_reward(row as usize), self.reward.key(row as usize), row)),
            );
            keyed.sort_unstable();
            for pair in keyed.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                match pair[0].1 == pair[1].1 {
                    true => copies.push(pair[1].2),
                    // Rows that are alike in all else have their own rewards, so those that agree do so by chance.
                    false if !is_certain => return Ok(Vec::new()),
                    false => {}
                }
            }
        }
        let is_sure = copies.is_empty() || is_certain || self.has_key(&copies);
        if !is_sure && self.surprise(&copies) <= CLEAR_SURPRISE {
            return Ok(Vec::new());
        }
        if source.has_unread && !copies.is_empty() {
            // The caller then reads every column.
            return Err(Error::new(
                ErrorCode::Unsupported,
                "Some rows may be copies, and only the unread columns can tell.",
            ));
        }
        if is_sure {
            return Ok(copies);
        }
        let arm = |row: &u32| self.causes[0].key(*row as usize);
        if episodes.clone().all(|episode| episode.iter().all(|row| arm(row) == arm(&episode[0]))) {
            return Ok(copies);
        }
        let cause = format!(
            "The file has {} that exactly repeat another of the same episode, which is more than chance would give. Are they duplicates?",
            count(copies.len(), "row")
        );
        let choices = vec![
            ("Yes: count each once".into(), json!({ "duplicates": "drop" })),
            ("No: they are further steps".into(), json!({ "duplicates": "keep" })),
        ];
        self.asker.ask("duplicates", cause, choices).map(|()| Vec::new())
    }

    /// Whether some column differs on every row but the few copies, as a visit's id does.
    fn has_key(&self, copies: &[u32]) -> bool {
        let rows = self.reward.len();
        let distinct = |column: &Column| (0..rows).map(|row| column.key(row)).collect::<FxHashSet<_>>().len();
        SEVERAL * copies.len() <= rows
            && self.others.iter().any(|column| distinct(column) == rows - copies.len())
    }

    /// How surprising it is that the copies have their originals' rewards, if they are rows of their own.
    fn surprise(&self, copies: &[u32]) -> f64 {
        let mut rows = FxHashMap::<(u64, Option<u64>), f64>::default();
        let keys =
            |row: usize| [None, Some(self.reward.key(row))].map(|reward| (key_of(&self.causes, row), reward));
        (0..self.reward.len()).flat_map(keys).for_each(|key| *rows.entry(key).or_default() += 1.0);
        copies
            .iter()
            .map(|&row| keys(row as usize))
            .map(|[all, alike]| libm::log(rows[&all] / rows[&alike]))
            .sum()
    }
}
