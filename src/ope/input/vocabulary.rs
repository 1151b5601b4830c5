//! Matches a log's names with those of a model and a target.

use crate::error::{Error, ErrorCode, Result};
use crate::log::Log;
use crate::model::{Model, NameIndex};
use crate::numeric::words::listed;
use crate::policy::{Policy, Probabilities};
use std::collections::BTreeSet;

/// The model's names, or the log's if there is no model, and then any others that the target uses.
pub struct Vocabulary {
    pub actions: Vec<String>,
    pub observations: Vec<String>,
    /// For each of the log's names, its place here.
    pub action_of: Vec<u32>,
    pub observation_of: Vec<u32>,
}

impl Vocabulary {
    pub fn new(log: &Log, model: Option<&Model>, target: &Policy) -> Result<Self> {
        let mut vocabulary = match model {
            Some(model) => Self::of_model(log, model)?,
            None => Self {
                actions: log.action_names.clone(),
                observations: log.observation_names.clone(),
                action_of: (0..log.action_names.len() as u32).collect(),
                observation_of: (0..log.observation_names.len() as u32).collect(),
            },
        };
        let (mut observations, mut actions) = (BTreeSet::new(), BTreeSet::new());
        names_in(target, &mut observations, &mut actions);
        extend(&mut vocabulary.observations, observations);
        // A model lists every action, so there another name is a mistake, which the policy reports.
        if model.is_none() {
            extend(&mut vocabulary.actions, actions);
        }
        Ok(vocabulary)
    }

    fn of_model(log: &Log, model: &Model) -> Result<Self> {
        let action_of = indices(&log.action_names, model.actions(), "action");
        let mut observation_of = indices(&log.observation_names, model.symbols(), "observation");
        // Where the model emits nothing at first, a log may call that anything.
        if let Some(start) = model.start_symbol() {
            for rows in log.spans() {
                observation_of[log.observation[rows.start] as usize].get_or_insert(start);
            }
        }
        Ok(Self {
            action_of: complete(action_of, &log.action, &log.action_names, model.actions(), "action")?,
            observation_of: complete(
                observation_of,
                &log.observation,
                &log.observation_names,
                model.symbols(),
                "observation",
            )?,
            actions: model.actions().to_vec(),
            observations: model.symbols().to_vec(),
        })
    }
}

/// By name; or by index from 0, as in a `.pomdp` file, if the model's own names are not numbers.
fn indices(logged: &[String], known: &[String], what: &str) -> Vec<Option<u32>> {
    let index = NameIndex::new(known, what);
    let worded = known.iter().all(|name| name.parse::<u32>().is_err());
    let by_number = |name: &str| name.parse().ok().filter(|&place| worded && (place as usize) < known.len());
    logged.iter().map(|name| index.get(name).or_else(|| by_number(name))).collect()
}

/// Refuses a name that some row holds and the model lacks.
fn complete(
    indices: Vec<Option<u32>>,
    rows: &[u32],
    logged: &[String],
    known: &[String],
    what: &str,
) -> Result<Vec<u32>> {
    if indices.contains(&None)
        && let Some(&stray) = rows.iter().find(|&&name| indices[name as usize].is_none())
    {
        let (name, shown) = (&logged[stray as usize], listed(known));
        return Err(Error::new(
            ErrorCode::InvalidLog,
            format!(
                "The log has the {what} \"{name}\", and the model has only {shown}. Use the same names in both."
            ),
        ));
    }
    Ok(indices.into_iter().map(Option::unwrap_or_default).collect())
}

fn names_in<'p>(policy: &'p Policy, observations: &mut BTreeSet<&'p str>, actions: &mut BTreeSet<&'p str>) {
    match policy {
        Policy::Table { rules, otherwise } => {
            for rule in rules {
                observations.extend(rule.window.iter().step_by(2).map(String::as_str));
                actions.extend(rule.window.iter().skip(1).step_by(2).map(String::as_str));
            }
            for row in rules.iter().map(|rule| &rule.probabilities).chain(otherwise) {
                if let Probabilities::ByName(row) = row {
                    actions.extend(row.keys().map(String::as_str));
                }
            }
        }
        Policy::Columns { names } => actions.extend(names.keys().map(String::as_str)),
        Policy::Lifted { policy, .. } | Policy::EpsilonGreedy { policy, .. } => {
            names_in(policy, observations, actions)
        }
        _ => {}
    }
}

fn extend(names: &mut Vec<String>, mut others: BTreeSet<&str>) {
    names.iter().for_each(|name| _ = others.remove(name.as_str()));
    names.extend(others.into_iter().map(str::to_owned));
}
