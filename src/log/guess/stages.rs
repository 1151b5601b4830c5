//! Recognises a wide table by names such as A1 and A2, and guesses its stages.

use super::{Guesser, MOST_ARMS};
use crate::log::column::Column;
use crate::log::names::{BEHAVIOR, ENDS, EPISODE, OUTCOME_STEMS, STEP, USER, is_among, numbered};
use crate::log::options::{Stage, set};
use crate::numeric::words::{listed, quoted};

const ACTION_STEMS: &str = "a action act treatment treat trt tx arm intervention";

/// Whether a column may get a role if the values show its table to be wide.
pub fn is_stage_name(name: &str) -> bool {
    is_among(name, &[OUTCOME_STEMS])
        || numbered(name).is_some_and(|(stem, _)| is_among(&stem, &[ACTION_STEMS, OUTCOME_STEMS, BEHAVIOR]))
}

impl<'a> Guesser<'a> {
    /// Only a table with no column for the action is taken to be wide.
    pub(super) fn stages(&mut self) {
        if self.given.stages.is_some() || set(&self.roles.action).is_some() || self.is_long() {
            return;
        }
        let series = ACTION_STEMS.split(' ').map(|stem| self.series(stem));
        let Some(actions) = series.into_iter().find(|series| are_actions(series)) else { return };
        let beside = |stems: &str| {
            let numbers = |series: &[(u32, &Column)]| Vec::from_iter(series.iter().map(|column| column.0));
            stems
                .split_ascii_whitespace()
                .map(|stem| self.series(stem))
                .find(|series| numbers(series) == numbers(&actions))
        };
        let given = self.given;
        let rewards = beside(OUTCOME_STEMS).filter(|_| set(&given.reward).or(set(&given.cost)).is_none());
        // R1 and R2 as often say who responded, so a column of outcomes beside them wins.
        let rewards =
            rewards.filter(|_| !self.free().iter().any(|column| is_among(&column.name, &[OUTCOME_STEMS])));
        let open = given.behavior_probability.is_none() && set(&given.treatment_probability).is_none();
        let probabilities = beside(BEHAVIOR).filter(|_| open);

        let names = |series: &[(u32, &Column)]| {
            listed(&Vec::from_iter(series.iter().map(|column| quoted(&column.1.name))))
        };
        let mut warning = format!(
            "Each row was taken as an episode, with the actions of its stages in {}",
            names(&actions)
        );
        for (series, what) in [(&rewards, "rewards"), (&probabilities, "probabilities")] {
            warning.extend(series.as_ref().map(|series| format!(", their {what} in {}", names(series))));
        }
        warning += ". If that is wrong, name the action or the stages.";
        if set(&given.covariates).is_some_and(|names| !names.0.is_empty()) {
            warning +=
                " The covariates count as known before the first stage: name later ones in their stages.";
        }
        self.warnings.push(warning);
        let stage = |index: usize| {
            let name = |series: &Option<Vec<(u32, &'a Column)>>| {
                series.as_ref().map(|series| series[index].1.name.as_str())
            };
            Stage {
                reward: name(&rewards).map(Into::into),
                behavior_probability: name(&probabilities).map(Into::into),
                ..Stage::new(&actions[index].1.name)
            }
        };
        self.roles.stages = Some(Some((0..actions.len()).map(stage).collect()));
    }

    /// The roles of a wide table's other columns.
    pub(super) fn beside_stages(&mut self) {
        if self.roles.stage_list().iter().all(|stage| stage.reward.is_none()) {
            self.reward();
            if self.given.reward.is_none() && set(&self.roles.reward).or(set(&self.roles.cost)).is_none() {
                self.roles.reward = self.pick(&None, "reward", "y");
            }
        }
        self.identities();
    }

    /// Whether the table has a row for each step. Its numbered actions are then the parts of one.
    fn is_long(&self) -> bool {
        let is_id = |column: &Column| match set(&self.given.episode) {
            Some(name) => *name == column.name,
            None => is_among(&column.name, &[EPISODE, USER]),
        };
        set(&self.given.step).is_some()
            || self.table.columns.iter().any(|column| {
                is_among(&column.name, &[STEP])
                    || is_among(&column.name, &ENDS)
                    || (is_id(column) && 4 * column.to_labels().distinct() < 3 * column.len())
            })
    }

    /// The free columns that are named by this stem and a number, in the numbers' order.
    fn series(&self, stem: &str) -> Vec<(u32, &'a Column)> {
        let member = |column: &'a Column| {
            numbered(&column.name).filter(|name| name.0 == stem).map(|name| (name.1, column))
        };
        let mut series: Vec<_> = self.free().into_iter().filter_map(member).collect();
        series.sort_by_key(|column| column.0);
        series
    }
}

/// Whether the columns are numbered in turn and hold a few choices each, and are neither a list nor one action's dummies.
fn are_actions(series: &[(u32, &Column)]) -> bool {
    let [(first @ (0 | 1), column), _, ..] = series else { return false };
    let in_turn = series.iter().zip(*first..).all(|(column, number)| column.0 == number);
    if !in_turn
        || column.name.ends_with(".0")
        || series.iter().any(|column| column.1.to_labels().distinct() > MOST_ARMS)
    {
        return false;
    }
    let flags: Vec<_> = series.iter().map(|column| column.1.flags()).collect();
    let is_dummy = |row: usize| {
        let ones = flags.iter().map(|flags| flags.get(row).copied().flatten().map(usize::from));
        ones.sum::<Option<usize>>() == Some(1)
    };
    !(0..column.len()).all(is_dummy)
}
