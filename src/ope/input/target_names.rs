//! Matches the labels in a target with those of the log.

use super::prepared_log::PreparedLog;
use crate::abstraction::Centers;
use crate::error::Result;
use crate::log::fold_label;
use crate::numeric::words::{listed_labels, quoted};
use crate::policy::{CompiledPolicy, Domain, Policy, Probabilities};
use std::collections::{BTreeMap, BTreeSet};

/// The prepared log's names, followed by any others that the target uses.
pub struct TargetNames {
    pub actions: Vec<String>,
    pub observations: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Observation,
    Action,
}

impl TargetNames {
    /// Respells the policy's labels where they differ from the log's only as "1.0" does from "1", or in spelling.
    /// A model lists every name, so with a model no name is added, and compiling the policy refuses an unknown one.
    pub fn match_to_log(prepared: &PreparedLog, policy: &mut Policy) -> Self {
        let mut names = [prepared.names.observations.clone(), prepared.names.actions.clone()];
        let mut used = [BTreeSet::new(), BTreeSet::new()];
        visit_labels(policy, &mut |kind, label| _ = used[kind as usize].insert(label.clone()));
        let mut warnings = Vec::new();
        let respellings = [Kind::Observation, Kind::Action].map(|kind| {
            let (names, used) = (&mut names[kind as usize], &used[kind as usize]);
            let (respelled, unknown) = respell(used, names, prepared.model.is_none(), kind == Kind::Action);
            if let Some((given, logged)) = respelled.iter().find(|(given, _)| given.parse::<f64>().is_err()) {
                let (given, logged) = (quoted(given), quoted(logged));
                warnings.push(format!("The target's {given} is read as the log's {logged}."));
            }
            if prepared.model.is_none() {
                if kind == Kind::Action && !unknown.is_empty() {
                    let (unknown, logged) = (listed_labels(&unknown), listed_labels(names));
                    warnings.push(format!(
                        "The target names actions that the log lacks: {unknown}. The log has {logged}."
                    ));
                }
                names.extend(unknown);
            }
            respelled
        });
        visit_labels(policy, &mut |kind, label| {
            if let Some(logged) = respellings[kind as usize].get(label) {
                label.clone_from(logged);
            }
        });
        let [observations, actions] = names;
        if prepared.model.is_none() && is_positional(policy) {
            warnings.push(format!(
                "The target gives its actions by position. They are taken in this order: {}. Give them by name to be sure.",
                listed_labels(&actions)
            ));
        }
        Self { actions, observations, warnings }
    }

    pub fn compile<'a>(
        &self,
        prepared: &PreparedLog<'a>,
        policy: &Policy,
    ) -> Result<Box<dyn CompiledPolicy + 'a>> {
        policy.compile(self.domain(prepared, &|epsilon| prepared.net(epsilon)))
    }

    pub fn domain<'a, 'd>(
        &'d self,
        prepared: &PreparedLog<'a>,
        net: &'d dyn Fn(f64) -> Result<Centers>,
    ) -> Domain<'a, 'd> {
        Domain { actions: &self.actions, observations: &self.observations, model: prepared.model, net }
    }
}

/// The labels that are another spelling of exactly one of `names`, each with that name; and the labels that are unknown.
fn respell(
    used: &BTreeSet<String>,
    names: &[String],
    any_case: bool,
    may_join: bool,
) -> (BTreeMap<String, String>, Vec<String>) {
    let mut missing: BTreeSet<&String> = used.iter().collect();
    names.iter().for_each(|name| _ = missing.remove(name));
    let (mut respelled, mut unknown) = (BTreeMap::new(), Vec::new());
    if missing.is_empty() {
        return (respelled, unknown);
    }
    // Long whole numbers are ids, which would collide as doubles.
    let plain = |label: &str| match label.trim().replace(',', ".").parse::<f64>() {
        Ok(number) if number.abs() < 1e15 => (number + 0.0).to_string(),
        _ if any_case => fold_label(label.trim()),
        _ => label.to_owned(),
    };
    let mut spellings = BTreeMap::<String, Vec<&String>>::new();
    names.iter().for_each(|name| spellings.entry(plain(name)).or_default().push(name));
    for label in missing {
        match spellings.get(&plain(label)).map(Vec::as_slice) {
            Some(&[name]) if may_join || !used.contains(name) => {
                _ = respelled.insert(label.clone(), name.clone())
            }
            _ => unknown.push(label.clone()),
        }
    }
    (respelled, unknown)
}

fn visit_labels(policy: &mut Policy, visit: &mut dyn FnMut(Kind, &mut String)) {
    fn visit_keys<T>(by_action: &mut BTreeMap<String, T>, visit: &mut dyn FnMut(Kind, &mut String)) {
        for (mut action, value) in std::mem::take(by_action) {
            visit(Kind::Action, &mut action);
            by_action.insert(action, value);
        }
    }
    for distribution in distributions(policy) {
        if let Probabilities::ByName(by_action) = distribution {
            // The probabilities of two spellings of one action add up.
            for (mut action, probability) in std::mem::take(by_action) {
                visit(Kind::Action, &mut action);
                *by_action.entry(action).or_default() += probability;
            }
        }
    }
    match policy {
        Policy::Table { rules, .. } => {
            for rule in rules.iter_mut() {
                let kinds = [Kind::Observation, Kind::Action].into_iter().cycle();
                kinds.zip(&mut rule.window).for_each(|(kind, label)| visit(kind, label));
            }
        }
        Policy::Tilted { odds } => visit_keys(odds, visit),
        Policy::Columns { names } => visit_keys(names, visit),
        Policy::Lifted { policy, .. } | Policy::EpsilonGreedy { policy, .. } => visit_labels(policy, visit),
        _ => {}
    }
}

/// The probabilities that a policy's own rules give.
fn distributions(policy: &mut Policy) -> Vec<&mut Probabilities> {
    match policy {
        Policy::Table { rules, otherwise } => {
            rules.iter_mut().map(|rule| &mut rule.probabilities).chain(otherwise).collect()
        }
        Policy::Rules { rules, otherwise } => {
            rules.iter_mut().map(|rule| &mut rule.probabilities).chain(otherwise).collect()
        }
        _ => Vec::new(),
    }
}

fn is_positional(policy: &mut Policy) -> bool {
    match policy {
        Policy::Leaky { .. } => true,
        Policy::Lifted { policy, .. } | Policy::EpsilonGreedy { policy, .. } => is_positional(policy),
        _ => distributions(policy).iter().any(|given| matches!(given, Probabilities::InOrder(_))),
    }
}
