//! Policies that look up the end of the history.

use super::compiled::{CompiledPolicy, Domain, Memory, View};
use crate::error::{Error, Result};
use crate::model::{NameIndex, ROW_TOLERANCE, Window};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One line of a table policy.
#[apply(data!)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Names: observation, action, …, observation.
    pub window: Vec<String>,
    /// What to do after that window.
    pub probabilities: Probabilities,
}

impl Rule {
    /// What to do after a window of names.
    pub fn new(window: Vec<String>, probabilities: Probabilities) -> Self {
        Self { window, probabilities }
    }
}

/// A distribution over actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected an array of probabilities, or an object of them by action name")]
#[non_exhaustive]
pub enum Probabilities {
    /// In the order of the actions.
    InOrder(Vec<f64>),
    /// By name. An action that is left out has probability 0.
    ByName(#[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, number>"))] BTreeMap<String, f64>),
}

impl Probabilities {
    pub(crate) fn resolve(&self, actions: &NameIndex, count: usize) -> Result<Vec<f64>> {
        let mut row = vec![0.0; count];
        match self {
            Self::InOrder(given) if given.len() == count => row.copy_from_slice(given),
            Self::InOrder(given) => {
                let found = given.len();
                return Err(Error::policy(format!(
                    "there are {found} probabilities. Give {count}: one for each action."
                )));
            }
            Self::ByName(given) => {
                for (name, &p) in given {
                    row[actions.require(name)? as usize] = p;
                }
            }
        }
        let sum: f64 = row.iter().sum();
        if row.iter().any(|&p| p < 0.0) || !(1.0 - ROW_TOLERANCE..=1.0 + ROW_TOLERANCE).contains(&sum) {
            return Err(Error::policy(format!(
                "the probabilities sum to {sum:.6}. Give numbers from 0 to 1 that sum to 1."
            )));
        }
        if (sum - 1.0).abs() > 1e-12 {
            row.iter_mut().for_each(|p| *p /= sum);
        }
        Ok(row)
    }
}

pub struct Table {
    /// The index of each rule, by its window.
    rules: FxHashMap<Vec<u32>, usize>,
    distributions: Vec<Vec<f64>>,
    longest: usize,
    otherwise: Vec<f64>,
}

impl Table {
    pub fn new(rules: &[Rule], otherwise: Option<&Probabilities>, domain: Domain) -> Result<Self> {
        let count = domain.actions.len();
        let actions = NameIndex::new(domain.actions, "action");
        let observations =
            NameIndex::new(if rules.is_empty() { &[] } else { domain.observations }, "observation");
        let otherwise = match otherwise {
            Some(given) => given.resolve(&actions, count).map_err(|error| error.within("otherwise"))?,
            None => vec![1.0 / count as f64; count],
        };
        let mut table =
            Self { rules: FxHashMap::default(), distributions: Vec::new(), longest: 0, otherwise };
        for (index, rule) in rules.iter().enumerate() {
            table
                .add(rule, &observations, &actions)
                .map_err(|error| error.within(&format!("rules[{index}]")))?;
        }
        Ok(table)
    }

    /// The index of the longest rule that matches.
    pub fn matching_rule(&self, window: &Window) -> Option<usize> {
        (1..=self.longest).rev().find_map(|length| self.rules.get(window.last(length))).copied()
    }

    fn add(&mut self, rule: &Rule, observations: &NameIndex, actions: &NameIndex) -> Result<()> {
        if rule.window.len().is_multiple_of(2) {
            return Err(Error::policy(
                "a window must begin and end with an observation, with actions between.",
            ));
        }
        let lists = [observations, actions].into_iter().cycle();
        let window = rule
            .window
            .iter()
            .zip(lists)
            .map(|(name, list)| list.require(name))
            .collect::<Result<Vec<_>>>()?;
        self.longest = self.longest.max(window.len().div_ceil(2));
        self.distributions.push(rule.probabilities.resolve(actions, self.otherwise.len())?);
        match self.rules.insert(window, self.distributions.len() - 1) {
            Some(_) => Err(Error::policy("an earlier rule has the same window. Remove one of them.")),
            None => Ok(()),
        }
    }
}

impl CompiledPolicy for Table {
    fn memory_needed(&self) -> Memory {
        Memory::window(self.longest)
    }

    fn act(&self, view: View, out: &mut [f64]) {
        out.copy_from_slice(
            self.matching_rule(view.window).map_or(&self.otherwise, |rule| &self.distributions[rule]),
        );
    }
}
