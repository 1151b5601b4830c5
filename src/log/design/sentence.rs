//! What was taken to be the study, in one sentence.

use crate::log::Log;
use crate::log::names::has_word;
use crate::log::options::{Change, StageReward, set};
use crate::numeric::words::{count, number, percent, quoted};

const UNITS: [&str; 11] = [
    "session",
    "user",
    "patient",
    "subject",
    "participant",
    "customer",
    "visitor",
    "member",
    "student",
    "player",
    "client",
];
/// With more actions than this, they are not a trial's arms.
const MOST_ARMS: usize = 12;

impl Log {
    /// What was taken to be the study, in a sentence: who was assigned and how often, the outcome, and who is missing.
    pub fn study(&self) -> String {
        let (horizon, actions) = (self.horizon(), self.actions().len());
        let mut sentence = count(self.episodes(), self.unit());
        if self.clusters.is_some() {
            sentence += &format!(" in {}", count(self.cluster_ids.len(), "cluster"));
            sentence.extend(set(&self.roles.cluster).map(|name| format!(" by {}", quoted(name))));
        }
        sentence.extend(set(&self.roles.count).map(|name| format!(", counted by {}", quoted(name))));
        sentence.extend(set(&self.roles.weight).map(|name| format!(", weighted by {}", quoted(name))));
        let each = if self.episodes() == 1 { "" } else { "each " };
        sentence += &match (horizon, actions) {
            (1, 1) => format!(", {each}given the same action once"),
            (1, ..=MOST_ARMS) => format!(", {each}assigned once to one of {actions} arms"),
            (1, _) => format!(", {each}given one of {} actions", number(actions as f64)),
            _ => {
                let up_to = if self.rows() == self.episodes() * horizon { "" } else { "up to " };
                format!(
                    ", {each}followed for {up_to}{}, with {}",
                    count(horizon, "step"),
                    count(actions, "action")
                )
            }
        };
        sentence.extend(
            set(&self.roles.strata).map(|name| format!(", at random within strata of {}", quoted(name))),
        );
        sentence
            .extend((self.options.chronological == Some(true)).then_some(", at random within each period"));
        sentence += &format!("; the outcome is {}", self.outcome_in_words());
        if let Some(unrecorded) = self.unrecorded.as_ref().filter(|unrecorded| unrecorded.contains(&true)) {
            let share = unrecorded.iter().filter(|&&is| is).count() as f64 / unrecorded.len() as f64;
            sentence += &format!(", which was not recorded for {}", percent(share));
        }
        if self.left_out > 0.0 {
            sentence += &format!("; {} of the study was left out", percent(self.left_out));
        }
        sentence + "."
    }

    /// What an episode is, by the name of its column.
    pub(super) fn unit(&self) -> &'static str {
        let named = |unit: &&str| {
            set(&self.roles.episode).is_some_and(|name| has_word(name, &[unit, &format!("{unit}id")]))
        };
        UNITS.into_iter().find(named).unwrap_or("episode")
    }

    fn outcome_in_words(&self) -> String {
        let roles = &self.roles;
        let mut parts: Vec<String> =
            roles.stage_list().iter().filter_map(|stage| stage.reward.as_ref().map(in_words)).collect();
        if self.pays_once {
            parts.drain(..parts.len().saturating_sub(1));
        }
        let is_wide = !roles.stage_list().is_empty();
        let adjective = match (self.pays_once, self.joins_visits || self.horizon() > 1) {
            _ if is_wide => "",
            (true, _) => "final ",
            (false, true) => "total ",
            (false, false) => "",
        };
        parts.extend(set(&roles.reward).map(|name| format!("their {adjective}{}", quoted(name))));
        parts.extend(set(&roles.cost).map(|name| format!("minus their {adjective}{}", quoted(name))));
        if parts.is_empty() { format!("their {adjective}reward") } else { parts.join(" plus ") }
    }
}

fn in_words(reward: &StageReward) -> String {
    match reward {
        StageReward::Column(name) => quoted(name),
        StageReward::Change { from, to, change } => {
            let change = match change {
                Change::Rise => "rise",
                Change::Fall => "fall",
                Change::PercentRise => "percentage rise",
                Change::PercentFall => "percentage fall",
            };
            format!("the {change} from {} to {}", quoted(from), quoted(to))
        }
    }
}
