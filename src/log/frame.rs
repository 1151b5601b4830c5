//! A log beside a caller's data frame: its rows as named columns, and a target that the caller worked out for each row.

use super::Log;
use super::build::build;
use super::column::Column;
use super::covariates::Values;
use super::number::is_probability;
use super::options::{LogOptions, Role, set};
use super::table::Table;
use crate::error::{Error, Result};
use crate::numeric::words::quoted;
use crate::policy::Policy;
use crate::runtime::Progress;
use std::collections::BTreeMap;

/// As [`log_from_columns`](crate::log_from_columns), and the log remembers the table's row for each of its own.
pub fn log_from_frame(columns: Vec<Column>, options: &LogOptions, progress: Progress) -> Result<Log> {
    let mut table = Table::new(columns)?;
    table.source.keeps_rows = true;
    build(table, options, progress)
}

/// For each of the log's rows, its index in the table that [`log_from_frame`] read.
pub fn table_rows(log: &Log) -> Option<&[u32]> {
    log.table_rows.as_deref()
}

/// Adds a column of probabilities for each action, with one for each of the log's rows, and gives the policy that reads them.
pub fn add_target(log: &mut Log, by_action: Vec<(String, Vec<f64>)>) -> Result<Policy> {
    let mut names = BTreeMap::new();
    let index = |row: usize| log.table_rows.as_ref().map_or(row, |rows| rows[row] as usize);
    let fault = |row: usize, fault: String| {
        Err(Error::policy(format!("In row {} (index {}), the target's {fault}", index(row) + 1, index(row))))
    };
    let mut sums = vec![0.0; log.rows()];
    for (action, probabilities) in &by_action {
        assert_eq!(probabilities.len(), log.rows());
        if let Some(row) = probabilities.iter().position(|&p| !is_probability(p)) {
            let (action, p) = (quoted(action), probabilities[row]);
            return fault(row, format!("probability of {action} is {p}. Give a number from 0 to 1."));
        }
        sums.iter_mut().zip(probabilities).for_each(|(sum, p)| *sum += p);
    }
    if let Some(row) = sums.iter().position(|sum| (sum - 1.0).abs() > 1e-3) {
        return fault(
            row,
            format!("probabilities sum to {:.6}. Give one for each action that it takes.", sums[row]),
        );
    }
    for (action, mut probabilities) in by_action {
        let (stem, taken) = (format!("P({action})"), log.columns());
        let is_free =
            |name: &String| !taken.contains(name) && log.unkept_columns.iter().all(|other| other.0 != *name);
        let numbered = (2..).map(|number| format!("{stem} {number}"));
        let name = std::iter::once(stem.clone()).chain(numbered).find(is_free).unwrap_or_default();
        probabilities.iter_mut().for_each(|p| *p = p.min(1.0));
        log.columns.push((name.clone(), probabilities));
        names.insert(action, name);
    }
    Ok(Policy::Columns { names })
}

/// What the log holds of each row, under the file's names where it has them.
pub fn log_frame(log: &Log) -> Result<Vec<(String, Values)>> {
    let named = |role: &Role, usual: &str| set(role).map_or(usual, String::as_str).to_owned();
    let by_episode = |names: Vec<String>, code: &dyn Fn(usize) -> u32| {
        let codes = log.spans().enumerate().flat_map(|(episode, rows)| rows.map(move |_| code(episode)));
        Values::Categories { names, codes: codes.collect() }
    };
    let episodes = (0..log.episodes()).map(|episode| log.episode_name(episode)).collect();
    let mut frame =
        vec![(named(&log.roles.episode, "episode"), by_episode(episodes, &|episode| episode as u32))];
    if let Some(clusters) = &log.clusters {
        let names = (0..log.cluster_ids.len()).map(|index| log.cluster_ids.get(index).to_owned()).collect();
        frame.push((named(&log.roles.cluster, "cluster"), by_episode(names, &|episode| clusters[episode])));
    }
    for column in log.rule_columns() {
        let values = log.values(&column.name)?.into_owned();
        frame.push((column.name, values));
    }
    let actions = Values::of_labels(&log.action_names).at(log.action.iter().map(|&action| action as usize));
    frame.push((named(&log.roles.action, "action"), actions));
    let mut rewards = log.reward.clone();
    let unrecorded = log.spans().zip(log.unrecorded.iter().flatten()).filter(|episode| *episode.1);
    unrecorded.for_each(|(rows, _)| rewards[rows.end - 1] = f64::NAN);
    frame.push((named(&log.roles.reward, "reward"), Values::Numbers(rewards)));
    if let Some(weights) = &log.weights {
        let of_rows = log.spans().zip(weights).flat_map(|(rows, &weight)| rows.map(move |_| weight));
        frame.push(("sample_weight".into(), Values::Numbers(of_rows.collect())));
    }
    let propensities = log.behavior_probability.clone().map(Values::Numbers);
    let name = || log.behavior_column.clone().unwrap_or("behavior_prob".into());
    frame.extend(propensities.map(|values| (name(), values)));
    frame.extend(log.columns.iter().map(|(name, values)| (name.clone(), Values::Numbers(values.clone()))));
    frame.extend(simulated_columns(log).into_iter().map(|(name, values)| (name.into(), values)));
    Ok(frame)
}

/// What only a simulator knows.
fn simulated_columns(log: &Log) -> Vec<(&'static str, Values)> {
    let labelled =
        |names: &[String], codes: &[u32]| Values::Categories { names: names.into(), codes: codes.into() };
    let mut columns = Vec::new();
    if let Some(hidden) = &log.hidden_states {
        columns.push(("hidden_state", labelled(&hidden.names, &hidden.of_row)));
    }
    if let Some(second) = &log.second_samples {
        let later = log
            .spans()
            .zip(&second.final_observation)
            .flat_map(|(rows, last)| log.observation[rows.start + 1..rows.end].iter().chain([last]).copied());
        columns.extend([
            ("next_observation", labelled(&log.observation_names, &later.collect::<Vec<_>>())),
            ("second_next_observation", labelled(&log.observation_names, &second.next_observation)),
            ("second_reward", Values::Numbers(second.reward.clone())),
        ]);
    }
    columns
}
