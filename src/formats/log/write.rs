//! Writes a log as CSV that [`read_log`](super::read_log) reads back.

use crate::error::Result;
use crate::formats::Written;
use crate::limits;
use crate::log::{
    Assigned, Blank, Log, LogColumns, LogOptions, Values, is_action, is_known_name, is_target_name,
};
use std::borrow::Cow;
use std::fmt::Write;

/// A log as CSV, one row for each step. Costs are written as rewards, and every propensity as that of the logged action.
/// Covariates, availability and fitted values keep their names, and [`Written::options`] gives them their roles again.
pub fn write_log(log: &Log) -> Result<Written> {
    let Extras { columns: extras, mut roles } = Extras::of(log)?;
    let is_extra = |name: &str| extras.iter().any(|column| column.0 == name);
    // Roles are guessed without punctuation, so a column that yields its name to a covariate keeps its role.
    let mut header = Vec::new();
    let mut own = |name: &str| {
        let mut name = name.to_owned();
        while is_extra(&name) {
            name.push('_');
        }
        header.push(name.clone());
        Some(Some(name))
    };
    roles.episode = own("episode");
    roles.step = roles.step.or(own("step"));
    (roles.observation, roles.action) =
        (own("observation").flatten().map(|name| Some(name.as_str().into())), own("action"));
    (roles.reward, roles.terminated, roles.truncated) = (own("reward"), own("terminated"), own("truncated"));
    roles.cluster = log.clusters.as_ref().and_then(|_| own("cluster"));
    roles.weight = log.weights.as_ref().and_then(|_| own("sample_weight"));
    let behavior = log.behavior_probability.as_ref().and_then(|_| own("behavior_prob").flatten());
    roles.behavior_probability = behavior.map(|name| Some(name.as_str().into()));

    // A column with a role's name could take that role when the file is read.
    let is_taken = |name: &str| (is_known_name(name) && !is_target_name(name)) || is_extra(name);
    let (clashing, spares): (Vec<_>, Vec<_>) = log.columns.iter().partition(|column| is_taken(&column.0));
    let numbers: Vec<_> =
        log.behavior_probability.iter().chain(spares.iter().map(|column| &column.1)).collect();
    header
        .extend(spares.iter().map(|column| &column.0).chain(extras.iter().map(|column| &column.0)).cloned());
    limits::WRITTEN_CELLS.check(log.rows() as u64 * header.len() as u64)?;

    let (observations, actions) = (cells(log.observations()), cells(log.actions()));
    let categories = |(_, values): &(String, Cow<Values>)| match &**values {
        Values::Numbers(_) => Vec::new(),
        Values::Categories { names, .. } => cells(names),
    };
    let categories: Vec<_> = extras.iter().map(categories).collect();
    let mut text = cells(&header).join(",");
    for (episode, rows) in log.spans().enumerate() {
        let id = cell(&log.episode_name(episode));
        let cluster = log.clusters().map(|clusters| log.cluster_ids.get(clusters[episode] as usize));
        let cluster = cluster.map_or_else(String::new, |name| format!(",{}", cell(name)));
        let weight =
            log.weights.as_ref().map_or_else(String::new, |weights| format!(",{}", weights[episode]));
        let is_unrecorded = log.unrecorded.as_ref().is_some_and(|unrecorded| unrecorded[episode]);
        for (step, row) in rows.clone().enumerate() {
            let (observation, action) = (log.observation[row] as usize, log.action[row] as usize);
            let end = match (row + 1 == rows.end, log.terminated[episode]) {
                (false, _) => "0,0",
                (true, true) => "1,0",
                (true, false) => "0,1",
            };
            _ = write!(text, "\n{id},{step},{},{},", observations[observation], actions[action]);
            if !(is_unrecorded && row + 1 == rows.end) {
                _ = write!(text, "{}", log.reward[row]);
            }
            _ = write!(text, ",{end}{cluster}{weight}");
            numbers.iter().for_each(|values| _ = write!(text, ",{}", values[row]));
            for ((_, values), categories) in extras.iter().zip(&categories) {
                text.push(',');
                match &**values {
                    values if values.is_missing(row) => {}
                    Values::Numbers(numbers) => _ = write!(text, "{}", numbers[row]),
                    Values::Categories { codes, .. } => text += &categories[codes[row] as usize],
                }
            }
        }
    }
    text.push('\n');
    let mut warnings = Vec::new();
    if log.second_samples.is_some() {
        warnings.push(
            "The second samples are not written, so double sampling can't run on this file.".to_owned(),
        );
    }
    if log.hidden_states.is_some() {
        warnings.push("The hidden states are not written.".to_owned());
    }
    if let Some((name, _)) = log.unkept_columns.first() {
        warnings.push(format!("Columns that were not kept, such as \"{name}\", are not written."));
    }
    if let Some((name, _)) = clashing.first() {
        warnings.push(format!(
            "The column \"{name}\" is not written, because its name would give it another role."
        ));
    }
    let blank = log.unrecorded.as_ref().map(|_| Blank::Unrecorded);
    let assigned = log.options.assigned.filter(|&assigned| assigned == Assigned::EachStep);
    let chronological = log.options.chronological.filter(|&is| !is);
    let has_answers = blank.is_some() || assigned.is_some() || chronological.is_some();
    let options = (!extras.is_empty() || has_answers).then(|| LogOptions {
        chronological,
        blank,
        assigned,
        ..LogOptions::default().with_columns(roles.settled())
    });
    Ok(Written { text, warnings, options })
}

/// The columns that keep the file's names, with their roles.
struct Extras<'a> {
    columns: Vec<(String, Cow<'a, Values>)>,
    roles: LogColumns,
}

impl<'a> Extras<'a> {
    fn of(log: &'a Log) -> Result<Self> {
        let mut extras = Self { columns: Vec::new(), roles: LogColumns::default() };
        if !log.covariates.is_empty() {
            log.covariate_columns().for_each(|(name, values)| extras.add(name, values));
            let categorical =
                extras.columns.iter().filter(|column| matches!(*column.1, Values::Categories { .. }));
            extras.roles = (extras.roles.with_covariates(log.covariate_names()))
                .with_categorical(categorical.map(|column| &column.0));
        }
        if let Some(name) = log.availability_name() {
            extras.add(name, log.values(name)?);
            extras.roles = extras.roles.with_available(name);
        }
        if let Some((fitted, given)) =
            log.fitted_values.as_ref().zip(log.roles.fitted_values.clone().flatten())
        {
            let mut columns = Vec::new();
            for (action, values) in log.actions().iter().zip(fitted) {
                let alike = || given.0.iter().find(|given| is_action(action, given.0)).map(|given| given.1);
                let name = given.0.get(action).or_else(alike).unwrap_or(action);
                extras.add(name, Cow::Owned(Values::Numbers(values.clone())));
                columns.push((action, name));
            }
            extras.roles = extras.roles.with_fitted_values(columns);
        }
        // Rules may test the file's own count of steps, such as the stage.
        if let Some(name) = log.own_step_name().filter(|_| !extras.columns.is_empty()) {
            extras.add(name, log.values(name)?);
            extras.roles = extras.roles.with_step(name);
        }
        Ok(extras)
    }

    /// A column with two roles is written once.
    fn add(&mut self, name: &str, values: Cow<'a, Values>) {
        if self.columns.iter().all(|column| column.0 != name) {
            self.columns.push((name.to_owned(), values));
        }
    }
}

fn cells(names: &[String]) -> Vec<String> {
    names.iter().map(|name| cell(name)).collect()
}

/// Quotes a name where CSV needs it, and puts an apostrophe before one that a spreadsheet would run as a formula.
fn cell(name: &str) -> String {
    let formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && !name.parse::<f64>().is_ok_and(f64::is_finite);
    let name = format!("{}{name}", if formula { "'" } else { "" });
    if name.contains([',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name
    }
}
