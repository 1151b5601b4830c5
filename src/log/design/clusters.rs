//! Groups, such as clinics, that were assigned whole.

use super::evidence::{CLEAR_SURPRISE, SEVERAL, surprise_of_action};
use super::reading::{Reading, first_rows};
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::names::{is_id_name, is_place_name, says_after};
use crate::log::number::{is_missing, label_number};
use crate::log::options::set;
use crate::numeric::words::{count, quoted};
use rustc_hash::FxHashMap;
use serde_json::json;

/// One episode for each time that an action was drawn: all of them, or one from each cluster if those keep to one action.
pub fn draws(log: &Log) -> Vec<usize> {
    let all = || (0..log.episodes()).collect();
    let Some(clusters) = log.clusters() else { return all() };
    let (action, mut firsts) =
        (|episode: usize| log.action[log.span(episode).start], vec![None; log.cluster_ids.len()]);
    let mut episodes = clusters.iter().enumerate();
    match episodes.all(|(episode, &cluster)| {
        action(*firsts[cluster as usize].get_or_insert(episode)) == action(episode)
    }) {
        true => firsts.into_iter().flatten().collect(),
        false => all(),
    }
}

pub fn find(log: &mut Log, reading: &Reading) -> Result<()> {
    if reading.options().columns.cluster.is_some()
        || (log.horizon() > 1 && !reading.is_wide)
        || log.actions().len() < 2
    {
        return Ok(());
    }
    let is_place = |column: &Column| is_place_name(&column.name);
    let places = reading.covariates.iter().filter(|column| is_place(column));
    let columns = reading.open(reading.unused.iter().chain(places).chain(&reading.time));
    let (draws, rows) = (draws(log), first_rows(log));
    let found = columns.into_iter().filter(|column| !says_after(&column.name)).filter_map(|column| {
        let groups = groups_by_arm(log, column, &draws, &rows)?;
        // A column with a value or two for each arm only names or details the arm, unless its own name says otherwise.
        let is_finer = groups.iter().filter(|&&groups| groups >= 2).count() >= 2;
        let may_be_group =
            || is_finer && is_label(column, &rows, reading) && !gives_reward_away(log, column, &rows);
        (is_place(column) || may_be_group()).then(|| (column, groups.iter().sum::<usize>()))
    });
    // Of classes within schools, the schools were assigned.
    let Some((column, groups)) = found.min_by_key(|&(column, groups)| (!is_place(column), groups)) else {
        return Ok(());
    };
    let name = quoted(&column.name);
    if is_place(column) && groups > log.actions().len() {
        log.cluster_by(&column.unified(reading.decimal), rows.into_iter().map(std::iter::once));
        log.roles.cluster = Some(Some(column.name.clone()));
        log.warnings.push(format!(
            "The action never varies within a {name}, so each was taken to be assigned whole, as a cluster."
        ));
        return Ok(());
    }
    let cause = format!(
        "Rows that share a value of {name} always have the same action, in {}. Were those assigned whole?",
        count(groups, "group")
    );
    let mut choices = vec![
        ("Yes: they are clusters, such as clinics".into(), json!({ "columns": { "cluster": column.name } })),
        ("No: each row was assigned by itself".into(), reading.asker.ignoring(&[&column.name])),
    ];
    if set(&log.roles.episode).is_none() && !reading.is_wide {
        let as_episode = json!({ "columns": { "episode": column.name } });
        choices.insert(
            usize::from(rows.len() > SEVERAL * groups),
            ("Yes: each is one person, with a row for each visit".into(), as_episode),
        );
    }
    reading.asker.ask("cluster", cause, choices)
}

/// Whether a column's values name things. Unlike ages, numbers that do so count from 0 or 1, are long, or come in runs.
fn is_label(column: &Column, rows: &[usize], reading: &Reading) -> bool {
    let least = column.to_numbers(reading.decimal).iter().copied().fold(f64::INFINITY, f64::min);
    let runs = rows.chunk_by(|&a, &b| column.key(a) == column.key(b)).count();
    is_id_name(&column.name) || least == 0.0 || least == 1.0 || least >= 100.0 || 2 * runs <= rows.len()
}

/// Whether each of a column's values has one reward, as in a copy of the outcome.
fn gives_reward_away(log: &Log, column: &Column, rows: &[usize]) -> bool {
    let mut rewards = FxHashMap::default();
    let is_constant = log.spans().zip(rows).all(|(span, &row)| {
        let reward = log.reward[span.end - 1];
        *rewards.entry(column.key(row)).or_insert(reward) == reward
    });
    // Many people, each with one outcome on all their rows, are another matter.
    is_constant && rewards.len() < 2 * SEVERAL
}

/// For each action, the number of the column's values that have it, if no value has two and chance can't explain that.
fn groups_by_arm(log: &Log, column: &Column, draws: &[usize], rows: &[usize]) -> Option<Vec<usize>> {
    let (surprise_of, mut surprise) = (surprise_of_action(log), 0.0);
    let (mut arms, mut groups) = (FxHashMap::default(), vec![0; log.actions().len()]);
    for &episode in draws {
        let (first, row) = (log.span(episode).start, rows[episode]);
        let Some(arm) = arms.insert(column.key(row), log.action[first]) else {
            groups[log.action[first] as usize] += 1;
            continue;
        };
        let text = column.text(row);
        if is_missing(&text) {
            continue;
        }
        if arm != log.action[first] || label_number(&text).is_some_and(|number| number.fract() != 0.0) {
            return None;
        }
        surprise += surprise_of(first);
    }
    (surprise > CLEAR_SURPRISE && groups.iter().sum::<usize>() > 1).then_some(groups)
}
