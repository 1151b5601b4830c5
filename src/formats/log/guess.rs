//! Gives each role a column: the one that the caller names, or else one whose name is in common use.

use super::layout::Layout;
use super::number::{Decimal, parse_number};
use super::options::{LogColumns, NumberOrColumn, ObservationColumn, ObservationColumns};

// Names are compared in lower case and without punctuation. Earlier ones win.
const EPISODE: &str = "episode episodeid epsid mdpid trajectory trajectoryid trajid traj ep session sessionid \
    id user userid subject subjectid patient patientid participant participantid";
const STEP: &str = "step t timestep sequencenumber stepid stepindex";
const TIME: &str = "timestamp time datetime date";
const OBSERVATION: &str = "obs observation observations state states context position";
const ACTION: &str = "action actions itemid act arm treatment";
const REWARD: &str = "reward rewards click rew outcome";
const BEHAVIOR: &str = "actionprob pscore propensityscore actionprobability behaviorprob behaviourprob \
    behaviorprobability behaviourprobability propensity loggingprob";
const BEHAVIOR_LOG: &str = "actionlogp actionlogprob logprob logp behaviorlogprob behaviourlogprob";
const TARGET: &str = "targetprob targetprobability evaluationprob evalprob";
const TERMINATED: &str = "terminated terminateds terminations terminals terminal isterminal";
const TRUNCATED: &str = "truncated truncateds truncations timeouts timeout";
const DONE: &str = "done dones islast";
const FIRST: &str = "isfirst episodestart episodestarts";
const ALL: [&str; 13] = [
    EPISODE,
    STEP,
    TIME,
    OBSERVATION,
    ACTION,
    REWARD,
    BEHAVIOR,
    BEHAVIOR_LOG,
    TARGET,
    TERMINATED,
    TRUNCATED,
    DONE,
    FIRST,
];

/// A column of fractions with more distinct values than this is a measurement, to be binned.
const MOST_LEVELS: usize = 20;
const DEFAULT_BINS: u32 = 4;

pub fn plain(name: &str) -> String {
    // A unit or remark in brackets is no part of the name.
    let name = name.split('(').next().unwrap_or(name);
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn is_known_name(name: &str) -> bool {
    let name = plain(name);
    ALL.iter().flat_map(|names| names.split_ascii_whitespace()).any(|known| known == name)
}

impl LogColumns {
    /// The names of the columns that have a role.
    pub(super) fn named(&self) -> Vec<&str> {
        let simple = [
            &self.episode,
            &self.step,
            &self.time,
            &self.action,
            &self.reward,
            &self.behavior_log_probability,
            &self.target_probability,
            &self.terminated,
            &self.truncated,
            &self.done,
            &self.first,
        ];
        let simple = simple.into_iter().flatten().flatten().map(String::as_str);
        simple
            .chain(self.observed().iter().map(ObservationColumn::name))
            .chain(self.behavior_column())
            .collect()
    }

    pub(super) fn observed(&self) -> &[ObservationColumn] {
        self.observation.iter().flatten().next().map_or(&[], ObservationColumns::as_slice)
    }

    pub(super) fn behavior_column(&self) -> Option<&str> {
        if let Some(Some(NumberOrColumn::Column(name))) = &self.behavior_probability {
            Some(name)
        } else {
            None
        }
    }

    /// The same, with every role that was left out filled in.
    pub(super) fn completed(&self, layout: &Layout) -> Self {
        let taken = self.named();
        let free = || layout.names.iter().filter(|name| !taken.contains(&name.as_str()));
        let find = |known: &str| {
            // A vector of one, as JSON often holds an action, is the column `action.0`.
            let alone = |name: &&String| {
                name.strip_suffix(".0").is_some_and(|stem| !layout.names.contains(&format!("{stem}.1")))
            };
            let wrapped =
                |known: &str| free().filter(alone).find(|name| plain(&name[..name.len() - 2]) == known);
            let mut known = known.split_ascii_whitespace();
            known
                .find_map(|known| free().find(|name| plain(name) == known).or_else(|| wrapped(known)))
                .cloned()
        };
        let role = |given: &Option<Option<String>>, known: &str| given.clone().or_else(|| Some(find(known)));
        let is_set = |role: &Option<Option<String>>| matches!(role, Some(Some(_)));

        let step = role(&self.step, if is_set(&self.time) { "" } else { STEP });
        let behavior = self.behavior_probability.clone().unwrap_or_else(|| {
            find(BEHAVIOR).filter(|_| !is_set(&self.behavior_log_probability)).map(NumberOrColumn::Column)
        });
        let episode = role(&self.episode, EPISODE);
        let observation = self.observation.clone().unwrap_or_else(|| {
            let parts = |known| free().filter(|name| is_part_of(name, known)).cloned().collect::<Vec<_>>();
            let names = find(OBSERVATION).map(|name| vec![name]);
            let names =
                names.or_else(|| OBSERVATION.split(' ').map(parts).find(|names| !names.is_empty()))?;
            Some(ObservationColumns::Several(
                names.into_iter().map(|name| binned_if_measured(name, layout)).collect(),
            ))
        });
        Self {
            time: role(&self.time, if is_set(&step) || !is_set(&episode) { "" } else { TIME }),
            episode,
            step,
            observation: Some(observation),
            action: role(&self.action, ACTION),
            reward: role(&self.reward, REWARD),
            behavior_log_probability: role(
                &self.behavior_log_probability,
                if behavior.is_some() { "" } else { BEHAVIOR_LOG },
            ),
            behavior_probability: Some(behavior),
            target_probability: role(&self.target_probability, TARGET),
            terminated: role(&self.terminated, TERMINATED),
            truncated: role(&self.truncated, TRUNCATED),
            done: role(&self.done, DONE),
            first: role(&self.first, FIRST),
        }
    }
}

/// Whether a name is like `obs_speed`, `obs.0` or `obs2`, for the stem `obs`. What follows the step is not.
fn is_part_of(name: &str, stem: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()) && !rest.contains("next"))
}

fn binned_if_measured(name: String, layout: &Layout) -> ObservationColumn {
    let column = layout.names.iter().position(|known| *known == name).unwrap_or(0);
    let mut levels = Vec::new();
    for number in layout
        .values(column)
        .filter_map(|value| parse_number(value.replace(',', ".").as_bytes(), Decimal::Point).ok())
    {
        if number.fract() != 0.0 && !levels.contains(&number) {
            levels.push(number);
        }
        if levels.len() > MOST_LEVELS {
            return ObservationColumn::Quantiles { name, bins: DEFAULT_BINS };
        }
    }
    ObservationColumn::Labels(name)
}
