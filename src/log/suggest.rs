//! Suggests covariates from the first rows of a file, by reading them with every candidate and seeing which get a warning.

use super::build::build_and_screen;
use super::candidates::{is_plain, stage_of};
use super::column::Column;
use super::design::Asker;
use super::kinds::{Census, Kind};
use super::number::Decimal;
use super::options::{ColumnNames, LogColumns, LogOptions, Stage, set};
use super::screen::{ColumnWarning, Findings};
use super::table::Table;
use crate::limits;
use crate::runtime::Progress;

pub struct Suggestions {
    /// Of a wide table, those of the baseline.
    pub covariates: Vec<String>,
    pub stages: Option<Vec<Stage>>,
    pub after_action: Vec<ColumnWarning>,
}

/// `roles` are the table's, as given or guessed.
pub fn suggest(table: &Table, roles: &LogColumns, decimal: Decimal) -> Suggestions {
    let stages = roles.stage_list();
    let candidates = candidates(table, roles, decimal);
    let placed: Vec<(&str, Option<usize>)> = candidates
        .iter()
        .map(|column| (column.name.as_str(), stage_of(&column.name, table, roles)))
        .collect();
    let at =
        |stage: usize| placed.iter().filter(move |column| column.1 == Some(stage)).map(|column| column.0);

    let mut trial = LogColumns { covariates: Some(Some(at(0).into())), ..roles.clone() };
    for (index, stage) in trial.stages.iter_mut().flatten().flatten().enumerate() {
        stage.covariates = if index == 0 { Vec::new() } else { at(index).map(str::to_owned).collect() };
    }
    // The head of a shuffled file has gaps in every episode, so its rows are then taken one by one.
    let unordered = LogColumns { covariates: trial.covariates.clone(), ..LogColumns::default().settled() };
    let unordered = LogColumns { reward: roles.reward.clone(), cost: roles.cost.clone(), ..unordered };
    let mut findings =
        screen(table, trial, decimal).or_else(|| screen(table, unordered, decimal)).unwrap_or_default();
    for (name, _) in placed.iter().filter(|column| !stages.is_empty() && column.1 == Some(stages.len())) {
        findings.add_leak(name, "its name puts it after the last stage");
    }

    let is_good = |name: &&str| {
        let mut warnings = findings.useless.iter().chain(&findings.after_action);
        !warnings.any(|found| found.name == *name)
            && table.column(name).is_some_and(|column| is_plain(column, decimal))
    };
    let good = |stage: usize| at(stage).filter(is_good).map(str::to_owned).collect();
    let stage = |(index, stage): (usize, &Stage)| Stage {
        covariates: if index == 0 { Vec::new() } else { good(index) },
        ..stage.clone()
    };
    Suggestions {
        covariates: good(0),
        stages: (!stages.is_empty()).then(|| stages.iter().enumerate().map(stage).collect()),
        after_action: findings.after_action,
    }
}

/// The chosen covariates, and the columns that have no role and could be read as covariates.
fn candidates<'a>(table: &'a Table, roles: &LogColumns, decimal: Decimal) -> Vec<&'a Column> {
    let chosen = roles.covariate_names();
    let mut others = LogColumns { covariates: None, categorical: None, ..roles.clone() };
    for stage in others.stages.iter_mut().flatten().flatten() {
        (stage.covariates, stage.reward) = (Vec::new(), None);
    }
    let taken = others.named();
    let is_readable = |column: &Column| {
        let once = table.columns.iter().filter(|other| other.name == column.name).count() == 1;
        once && match Kind::of(column, decimal) {
            _ if roles.is_categorical(&column.name) => true,
            Kind::Numbers => Census::of(column, decimal).words == 0,
            Kind::Dates => false,
            Kind::Categories => true,
        }
    };
    let is_open = |name: &str| chosen.contains(&name) || !taken.contains(&name);
    let mut columns: Vec<_> =
        table.columns.iter().filter(|column| is_open(&column.name) && is_readable(column)).collect();
    let room = (limits::COVARIATES.most as usize).saturating_sub(roles.stage_list().len());
    if columns.len() > room {
        columns.sort_by_key(|column| !chosen.contains(&column.name.as_str()));
        columns.truncate(room);
    }
    columns
}

/// Reads the table with these roles. A constant stands in for an action or a reward that has no column yet.
fn screen(table: &Table, mut roles: LogColumns, decimal: Decimal) -> Option<Findings> {
    let mut columns = table.columns.clone();
    let blank = "\0".to_owned();
    columns.push(Column::numbers(&blank, vec![0.0; table.rows]));
    let stages = roles.stage_list();
    if set(&roles.reward).or(set(&roles.cost)).is_none() && stages.iter().all(|stage| stage.reward.is_none())
    {
        roles.reward = Some(Some(blank.clone()));
    }
    if set(&roles.action).is_none() && set(&roles.stages).is_none() {
        roles = roles.with_action(blank).without_treatment_probability().without_fitted_values();
        roles = roles.with_behavior_probability(1.0).without_behavior_log_probability();
    }
    let used = LogColumns { categorical: None, ..roles.clone() };
    let categorical = used.covariate_names().into_iter().filter(|name| roles.is_categorical(name));
    roles.categorical = Some(Some(ColumnNames::from(categorical.collect::<Vec<_>>())));
    let mut table = Table::new(columns).ok()?;
    table.decimal = Some(decimal);
    let options = LogOptions::default().with_columns(roles).with_drop_invalid(true);
    build_and_screen(table, Asker { options: &options, is_quiet: true, progress: Progress::none() })
        .ok()
        .map(|built| built.1)
}
