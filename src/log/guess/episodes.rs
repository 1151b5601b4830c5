//! Guesses the columns that say where a row belongs: its episode, its cluster, its step and the flags.

use super::{Guesser, MOST_ARMS, date_column};
use crate::log::column::Column;
use crate::log::ids::{episode_ids, varies_within};
use crate::log::labels::Labels;
use crate::log::names::{
    CLUSTER, CUSTOMER, DONE, EPISODE, FIRST, STEP, TERMINATED, TIME, TRUNCATED, USER, is_among, is_end_flag,
    plain,
};
use crate::log::number::{is_missing, parse_flag};
use crate::log::options::{Names, set};
use crate::log::time::Times;
use crate::numeric::words::quoted;

impl<'a> Guesser<'a> {
    pub(super) fn episodes(&mut self) {
        if set(&self.given.time).is_none() {
            self.roles.step = self.pick(&self.given.step, "step", STEP);
        }
        self.identities();
        if set(&self.roles.time).is_some() {
            self.considered.extend(date_column(&self.table.columns).map(|date| date.name.as_str()));
        } else if self.given.time.is_none() && set(&self.roles.step).is_none() {
            self.time();
        }
        self.flags();
    }

    pub(super) fn identities(&mut self) {
        if self.given.episode.is_none() {
            self.episode();
        }
        if self.given.cluster.is_none() {
            self.cluster();
        }
        if self.given.episode.is_none() && self.given.cluster.is_none() && self.is_assigned_by_cluster() {
            self.roles.episode = self.roles.cluster.replace(None);
        }
    }

    /// Whether the rows have no episode of their own, and are the visits of customers who each keep one arm.
    fn is_assigned_by_cluster(&self) -> bool {
        let roles = &self.roles;
        let (None, Some(customer), Some(action)) =
            (set(&roles.episode), self.column(&roles.cluster), self.column(&roles.action))
        else {
            return false;
        };
        let (customers, arms) = (customer.to_labels(), action.choices(self.decimal));
        let propensities = set(&roles.behavior_probability).map(Names::names).unwrap_or_default();
        let is_certain = |name: &&str| {
            self.table.column(name).is_some_and(|column| column.to_numbers(self.decimal).contains(&1.0))
        };
        is_among(&customer.name, &[CUSTOMER])
            && !self.table.columns.iter().any(|column| is_end_flag(&column.name))
            && !propensities.iter().any(is_certain)
            && arms.distinct() > 1
            && customers.distinct() + 10 <= customer.len()
            && !customers.texts().any(is_missing)
            && !varies_within(&arms, &customers)
    }

    /// The columns with one of these names, less those whose values are no ids: `member` may say who is one, and `subject`
    /// what is taught.
    fn ids(&mut self, lists: &[&str]) -> Vec<&'a Column> {
        let mut candidates = self.candidates(lists);
        candidates.retain(|column| {
            let labels = column.to_labels();
            let is_named_id =
                plain(&column.name).ends_with("id") || is_among(&column.name, &[EPISODE, CLUSTER]);
            if is_named_id || labels.distinct() > MOST_ARMS || column.len() < 10 * labels.distinct() {
                return true;
            }
            let are_flags = labels.texts().all(|text| parse_flag(text).is_some() || is_missing(text));
            let are_words = !labels.texts().any(|text| text.contains(|c: char| c.is_ascii_digit()));
            let is_covariate = self.given.covariate_names().contains(&column.name.as_str());
            let has_order =
                self.table.columns.iter().any(|other| is_among(&other.name, &[EPISODE, STEP, TIME]));
            // A few people may each have a long episode, whose steps are then counted.
            let has_steps = set(&self.roles.step).is_some() && set(&self.roles.episode).is_none();
            !(is_covariate || are_flags || are_words || (is_scattered(&labels) && !has_order))
                || (has_steps && !self.ids_start_again(&labels))
        });
        candidates
    }

    fn episode(&mut self) {
        let mut candidates = self.ids(&[EPISODE, USER]);
        let repeats = |column: &Column| column.to_labels().distinct() < column.len();
        if let Some(&key) = candidates.first().filter(|first| plain(&first.name) == "id" && !repeats(first))
            && self.roles.stage_list().is_empty()
            && let Some(user) = self.ids(&[USER, CUSTOMER]).into_iter().find(|user| repeats(user))
        {
            let (key, name) = (quoted(&key.name), quoted(&user.name));
            self.warnings.push(format!(
                "{name} was taken as the episode, and not {key}, which differs on every row as a database's key does. \
                If each row is an episode, name {key} as the episode."
            ));
            candidates = vec![user];
        }
        // A user beside an episode is no rival, but a candidate for the cluster.
        if candidates.first().is_some_and(|first| is_among(&first.name, &[EPISODE])) {
            candidates.retain(|column| !is_among(&column.name, &[USER]));
        }
        self.roles.episode = Some(self.choose("episode", &candidates));
    }

    fn cluster(&mut self) {
        let episode = self.column(&self.roles.episode);
        let mut candidates = self.ids(&[CLUSTER, USER, CUSTOMER]);
        candidates.retain(|column| episode.is_none_or(|episode| episode.name != column.name));
        let Some(episode) = episode else {
            candidates.retain(|column| (2..column.len()).contains(&column.to_labels().distinct()));
            return self.roles.cluster = Some(self.choose("cluster", &candidates));
        };
        let ids = episode.to_labels();
        candidates.retain(|column| {
            let users = column.to_labels();
            if !varies_within(&users, &ids) {
                return (2..ids.distinct()).contains(&users.distinct());
            }
            let numbered_within = self.ids_start_again(&ids) && !is_among(&episode.name, &[USER]);
            if !numbered_within {
                let (name, episode) = (quoted(&column.name), quoted(&episode.name));
                self.warnings.push(format!(
                    "{name} changes within one {episode}, so it was not used. \
                    If episodes are numbered within each {name}, name it as the cluster."
                ));
            }
            numbered_within
        });
        self.roles.cluster = Some(self.choose("cluster", &candidates));
    }

    /// Whether one id seems to stand for several episodes: its first step comes more than once, or its rows are apart.
    fn ids_start_again(&self, ids: &Labels) -> bool {
        let Some(step) = self.column(&self.roles.step) else { return is_scattered(ids) };
        let steps = step.to_numbers(self.decimal);
        let first = steps.iter().copied().fold(f64::INFINITY, f64::min);
        steps.iter().filter(|&&step| step == first).count() > ids.distinct()
    }

    /// A guessed time never blocks or reorders a file that seems to be in order.
    fn time(&mut self) {
        let mut candidates = self.candidates(&[TIME]);
        let Some(&column) = candidates.first() else { return };
        let date = date_column(&self.table.columns);
        let times = Times::new(column, date, self.decimal);
        candidates.retain(|other| times.numeric || other.name == column.name || plain(&other.name) != "date");
        let Some(episode) = self.column(&self.roles.episode) else {
            // Without ids, a time can only order episodes of one step.
            if times.all_readable() && !times.undated {
                self.roles.time = Some(self.choose("time", &candidates));
            }
            return;
        };
        let ids = episode_ids(episode, self.column(&self.roles.cluster), self.decimal).0;
        let doubt = match times.reading_in_order(&ids) {
            Some(_) if !times.all_readable() => "holds values that can't be read as times",
            None if times.undated && !is_scattered(&ids) => "has no dates, and may pass midnight",
            _ => return self.roles.time = Some(self.choose("time", &candidates)),
        };
        self.warnings
            .push(format!("{} {doubt}, so the rows of each episode keep their order.", quoted(&column.name)));
    }

    fn flags(&mut self) {
        let given = self.given;
        self.roles.terminated = self.pick(&given.terminated, "flag of a real end", TERMINATED);
        self.roles.truncated = self.pick(&given.truncated, "flag of an episode that was cut off", TRUNCATED);
        self.roles.first = self.pick(&given.first, "flag of a first step", FIRST);
        if given.done.is_some() {
            return;
        }
        let mut candidates = self.candidates(&[DONE]);
        if let Some(index) =
            candidates.iter().position(|column| given.closing.is_none() && self.is_rlds_closing(column))
        {
            self.roles.closing = Some(Some(candidates.remove(index).name.clone()));
        }
        // Beside d3rlpy's flag of every end, `done` is the real end.
        if let [every, real] = candidates[..]
            && plain(&every.name).starts_with("episode")
            && given.terminated.is_none()
            && set(&self.roles.terminated).is_none()
        {
            self.roles.terminated = Some(Some(real.name.clone()));
            candidates.pop();
        }
        self.roles.done = Some(self.choose("flag of an episode's end", &candidates));
        if let (Some(done), Some(terminal)) =
            (self.column(&self.roles.done), self.column(&self.roles.terminated))
            && (&given.terminated, &given.truncated, set(&self.roles.truncated)) == (&None, &None, None)
            && self.is_scope_rl(done, terminal)
        {
            let (real, limit) = (quoted(&done.name), quoted(&terminal.name));
            self.warnings.push(format!(
                "As in SCOPE-RL, {real} was taken as a real end and {limit} as the step limit. \
                If that is wrong, name the terminated and truncated columns."
            ));
            self.roles.truncated = self.roles.terminated.take();
            self.roles.terminated = self.roles.done.take();
        }
    }

    /// In RLDS, the `is_last` row holds only the final observation. Other logs use that name for their last real step.
    fn is_rlds_closing(&self, last: &Column) -> bool {
        if plain(&last.name) != "islast" {
            return false;
        }
        let flags = last.flags();
        let rows = || (0..flags.len()).filter(|&row| flags[row] == Some(true));
        let alone = |row: usize| row == 0 || flags[row - 1] == Some(true);
        let has = |name| self.table.columns.iter().any(|column| plain(&column.name) == name);
        let reward = self.column(&self.roles.reward).or(self.column(&self.roles.cost));
        let unrewarded = reward
            .map(|reward| reward.to_numbers(self.decimal))
            .is_some_and(|rewards| rows().all(|row| rewards[row] == 0.0 || rewards[row].is_nan()));
        let in_file_order =
            !self.column(&self.roles.episode).is_some_and(|ids| is_scattered(&ids.to_labels()));
        (unrewarded || (has("isfirst") && has("isterminal"))) && !(in_file_order && rows().any(alone))
    }

    /// In SCOPE-RL, `terminal` is the step limit. Elsewhere it marks the real ends, among those that `done` marks.
    fn is_scope_rl(&self, done: &Column, terminal: &Column) -> bool {
        if !is_among(&done.name, &["done dones"]) || !is_among(&terminal.name, &["terminal terminals"]) {
            return false;
        }
        let flags: Vec<_> = done.flags().into_iter().zip(terminal.flags()).collect();
        let episodes = || flags.split_inclusive(|&(done, _)| done == Some(true));
        let longest = episodes().map(<[_]>::len).max().unwrap_or(0);
        let only_at_limit =
            episodes().all(|rows| rows.len() == longest || rows[rows.len() - 1].1 != Some(true));
        flags.contains(&(Some(false), Some(true)))
            || (only_at_limit && self.table.columns.iter().any(|column| plain(&column.name) == "pscore"))
    }
}

/// Whether the rows of some episode are apart.
fn is_scattered(ids: &Labels) -> bool {
    ids.codes.chunk_by(|a, b| a == b).count() > ids.distinct()
}
