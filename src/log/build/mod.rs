//! The one builder of logs. It gives columns their meaning, whether they came from a file or from arrays.

mod availability;
mod covariates;
mod episodes;
mod grouping;
mod observations;
mod roles;
mod rows;
mod steps;
mod wide;
mod wide_covariates;
mod wide_rewards;

use super::column::Column;
use super::covariates::Availability;
use super::design::{self, Asker, Copies, Reading};
use super::guess::{Guess, guess, is_action};
use super::names::{CLUSTER, CUSTOMER, EPISODE, USER, is_among};
use super::number::{Decimal, is_probability};
use super::options::{Assigned, LogColumns, LogOptions, set};
use super::screen::{self, Findings};
use super::spellings::coded;
use super::table::Table;
use super::{Log, invalid};
use crate::error::{Error, Result};
use crate::limits;
use crate::numeric::words::{listed, quoted};
use crate::runtime::Progress;
use episodes::Episodes;
use roles::{Form, Position, Propensities, Roles, UNAVAILABLE, share_of};
use rows::{Rows, TARGET_REMEDY};
use std::rc::Rc;

/// Makes a log from columns with one value for each step. Roles that `options` doesn't name are guessed, as for a file.
///
/// ```
/// # use beliefcover::{Column, LogColumns, LogOptions, log_from_columns};
/// let columns = [
///     Column::labels("user", ["ann", "ann", "bob"]),
///     Column::labels("action", ["wait", "call", "call"]),
///     Column::numbers("profit", [0.0, 1.5, 2.0]),
/// ];
/// let roles = LogColumns::default().with_reward("profit").with_behavior_probability(0.5);
/// let log = log_from_columns(columns, &LogOptions::default().with_columns(roles))?;
/// assert_eq!(log.rewards()[log.span(0)], [0.0, 1.5]);
/// assert_eq!(log.select(&[1])?.episode_name(0), "bob");
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn log_from_columns(columns: impl IntoIterator<Item = Column>, options: &LogOptions) -> Result<Log> {
    build(Table::new(columns.into_iter().collect())?, options, Progress::none())
}

/// Refuses at once what the header of a large file shows to be wrong.
pub fn check_roles(table: &Table, options: &LogOptions) -> Result<()> {
    let roles = guess(table, options)?.roles;
    if set(&roles.stages).is_some() {
        return wide::check(table, &roles);
    }
    let header = table.columns.iter().map(|column| Column::new(&column.name)).collect();
    Roles::new(header, 0, &roles, table.source.header_line).map(drop)
}

pub fn build(table: Table, options: &LogOptions, progress: Progress) -> Result<Log> {
    let (mut log, findings) = build_and_screen(table, Asker { options, is_quiet: false, progress })?;
    log.warnings.extend(findings.into_warnings());
    Ok(log)
}

/// A log, and apart from its warnings what was found among its covariates.
pub fn build_and_screen(mut table: Table, asker: Asker) -> Result<(Log, Findings)> {
    let options = asker.options;
    spell_ids(&mut table, asker)?;
    let Guess { mut roles, decimal, warnings, .. } = guess(&table, options)?;
    asker.go_on()?;
    table.check_decoded(&roles.named())?;
    table.mark_totals(set(&roles.episode), decimal);
    design::mark_codes(&mut table, &roles, decimal, asker)?;
    let late_keys = table.late_key_warning();
    table.source.warnings.extend(late_keys.into_iter().chain(warnings));
    let header: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
    let (mut findings, keeps_rows) =
        (Findings::default(), table.source.keeps_rows && set(&roles.stages).is_none());
    let covariates = roles.covariate_names();
    screen::by_name(covariates.iter().copied().filter(|name| roles.first_stage_of(name) == 0), &mut findings);
    let (mut log, later) = if set(&roles.stages).is_some() {
        for (index, outcome) in
            roles.stage_list().iter().enumerate().filter_map(|(index, stage)| Some((index, stage.outcome()?)))
        {
            if covariates.contains(&outcome) && roles.first_stage_of(outcome) <= index {
                findings.add_leak(outcome, &format!("it is the outcome of stage {}", index + 1));
            }
        }
        roles::refuse_rivals(&roles)?;
        let wide::Long { mut table, roles: long, pays_once, later } =
            wide::lengthen(table, &roles, decimal, asker)?;
        // Every role is given now, but the propensities are still compared with the actions.
        let long = guess(&table, &options.clone().with_columns(long))?;
        table.source.warnings.extend(long.warnings);
        let log = from_steps(table, &long.roles, decimal, asker, true, &mut Findings::default())?;
        (Log { pays_once, ..log }, later)
    } else {
        (from_steps(table, &roles, decimal, asker, false, &mut findings)?, Vec::new())
    };
    let returns: Vec<f64> = log.spans().map(|rows| log.reward[rows].iter().sum()).collect();
    screen::by_values(&log, &returns, &mut findings, asker.progress)?;
    screen::defects(&log, &mut findings, asker.progress)?;
    wide_covariates::add(&mut log, later, &returns, decimal, &mut findings, asker.progress)?;
    log.table_rows.take_if(|_| !keeps_rows);
    log.header = header.into_iter().chain(log.kept.iter().map(|kept| kept.0.clone())).collect();
    roles.cluster = log.roles.cluster.take();
    (log.roles, log.options) = (roles, options.clone().with_columns(LogColumns::default()));
    Ok((log, findings))
}

/// Ids are compared as text. Those that a frame holds as numbers are spelled once, and not by each guess that looks at them.
fn spell_ids(table: &mut Table, asker: Asker) -> Result<()> {
    let LogColumns { episode, cluster, .. } = &asker.options.columns;
    for column in &mut table.columns {
        let is_id = [set(episode), set(cluster)].contains(&Some(&column.name))
            || is_among(&column.name, &[EPISODE, USER, CUSTOMER, CLUSTER]);
        let is_whole = || column.to_numbers(Decimal::Point).iter().all(|id| id.fract() == 0.0);
        if is_id && !column.discarded && column.rows_held_as_numbers() > 0 && is_whole() {
            column.hold_as_text(0);
            asker.go_on()?;
        }
    }
    Ok(())
}

/// Makes a log of a table that has a row for each step. Its `table_rows` are those of the wide table, if there was one.
/// A column is dropped as soon as nothing more is needed of it, so that few are ever held twice.
fn from_steps(
    table: Table,
    named: &LogColumns,
    decimal: Decimal,
    asker: Asker,
    is_wide: bool,
    findings: &mut Findings,
) -> Result<Log> {
    let header_line = table.source.header_line;
    let empty = || invalid("There are no rows. Give one row for each step.");
    if table.columns.is_empty() {
        return Err(empty());
    }
    let Roles {
        position,
        observed,
        mut covariates,
        available,
        fitted,
        action,
        reward,
        negated,
        propensities,
        target,
        count,
        weight,
        strata,
        spares,
    } = Roles::new(table.columns, table.rows, named, header_line)?;
    if table.rows == 0 {
        return Err(empty());
    }

    let options = asker.options;
    let episode =
        position.episode.as_ref().filter(|_| !is_wide && options.assigned != Some(Assigned::EachStep));
    let filled =
        episode.and_then(|episode| design::with_arm_on_every_row(&action, &reward, episode, decimal));
    let (has_events, action) = (filled.is_some(), filled.map_or(action, Rc::new));
    let mut rows = Rows::new(table.source, table.rows, position, decimal, options.drop_invalid);
    rows.read_flags(&action, &reward);
    let untreated =
        available.map(|column| availability::check(&mut rows, &column, &action, propensities.as_ref()));
    asker.go_on()?;
    rows.check_propensities(&action, propensities.as_ref());
    rows.check_rewards(&reward, |blanks| !is_wide && design::drops_blanks(blanks, table.rows, options));
    count.iter().for_each(|column| rows.check_count(column));
    weight.iter().for_each(|column| rows.check_weight(column));
    observed.iter().for_each(|(column, how)| rows.check_observation(column, how));
    target.iter().for_each(|target| rows.check_target(target));
    fitted.iter().for_each(|(_, column)| covariates::check_fitted(&mut rows, column));
    let kinds = (covariates.iter())
        .map(|column| {
            asker
                .go_on()
                .and_then(|()| covariates::check(&mut rows, column, named.is_categorical(&column.name)))
        })
        .collect::<Result<Vec<_>>>()?;
    let unused: Vec<_> = spares.iter().filter(|column| column.len() == table.rows).cloned().collect();
    let Episodes { order, mut log } = {
        let Position { episode, cluster, step, .. } = &rows.position;
        let propensity = propensities.as_ref().and_then(|given| given.column.clone());
        let singles = [episode, cluster, step, &propensity, &target, &count, &weight, &strata];
        let others: Vec<_> =
            singles.into_iter().flatten().chain(&covariates).chain(&unused).cloned().collect();
        let causes =
            [&action].into_iter().chain(observed.iter().map(|column| &column.0)).map(|column| &**column);
        let copies = Copies {
            asker,
            reward: &reward,
            causes: causes.collect(),
            others: others.iter().map(|column| &**column).collect(),
        };
        episodes::group(&mut rows, &action, &copies)?
    };
    let time = std::mem::take(&mut rows.position).step.filter(|_| set(&named.time).is_some());
    asker.go_on()?;
    let others = covariates
        .iter()
        .chain(observed.iter().map(|column| &column.0))
        .chain(&spares)
        .chain([&action, &reward]);
    let others: Vec<&Column> = others.map(|column| &**column).collect();
    screen::by_next_row(&log, &order, &others[..covariates.len()], &others, findings);

    ((log.action_names, log.action), log.spellings.actions) =
        coded(&action, &order, decimal, &mut rows.source.warnings);
    limits::ACTIONS.check(log.action_names.len() as u64).map_err(|mut error| {
        error.message += " Actions must be a few distinct choices, not measurements.";
        error.within(&format!("Column {}", quoted(&action.name)))
    })?;
    drop(action);
    for (column, kind) in covariates.iter().zip(kinds) {
        asker.go_on()?;
        log.covariates.push(covariates::covariate(column, kind, &order, decimal, &mut rows.source.warnings));
    }
    // The design needs a covariate's own column only where an episode may be one decision.
    covariates.retain(|_| log.horizon() == 1 || set(&named.step).is_none() || is_wide);
    observations::fill(&mut log, observed, &order, decimal, &mut rows.source.warnings)?;
    asker.go_on()?;
    let gather = |column: &Column| gather(&column.to_numbers(decimal), &order);
    if !fitted.is_empty() {
        let columns = covariates::fitted_columns(&fitted, &log.action_names, &mut rows.source.warnings)?;
        log.fitted_values = Some(columns.into_iter().map(gather).collect());
    }
    drop(fitted);
    let is_available = |row: &u32| rows.flags[*row as usize] & UNAVAILABLE == 0;
    log.available = untreated.map(|name| {
        let untreated = log.action_names.iter().position(|action| Some(action) == name.as_ref());
        Availability {
            of_row: order.iter().map(is_available).collect(),
            untreated: untreated.unwrap_or(0) as u32,
        }
    });
    // An unavailable row's action is certain, whatever a column says.
    let certain_where_unavailable = |mut probabilities: Vec<f64>| {
        probabilities.iter_mut().zip(&order).filter(|row| !is_available(row.1)).for_each(|row| *row.0 = 1.0);
        at_most_one(probabilities)
    };
    log.reward = gather(&reward);
    if negated {
        log.reward.iter_mut().for_each(|cost| *cost = 0.0 - *cost);
    }
    if let Some(Propensities { column, constant, form }) = propensities {
        let mut values = column.as_deref().map_or_else(|| vec![constant; order.len()], gather);
        match &form {
            Form::Logged => log.behavior_column = column.map(|column| column.name.clone()),
            Form::Logarithm => values.iter_mut().for_each(|value| *value = libm::exp(*value)),
            Form::Treatment(treated) => of_logged_action(&mut values, treated, &log)?,
            Form::Split(split) => {
                let shares = log
                    .action_names
                    .iter()
                    .map(|action| share_of(action, split))
                    .collect::<Result<Vec<_>>>()?;
                values = log.action.iter().map(|&action| shares[action as usize]).collect();
            }
        }
        log.behavior_probability = Some(certain_where_unavailable(values));
    }
    log.columns
        .extend(target.map(|column| (column.name.clone(), certain_where_unavailable(gather(&column)))));
    for column in spares.into_iter().filter(|_| !is_wide) {
        asker.go_on()?;
        let (name, numbers) = (column.name.clone(), column.to_numbers(decimal));
        let stray =
            order.iter().filter(|&&row| numbers.get(row as usize).is_some_and(|&p| !is_probability(p))).min();
        match stray {
            Some(&row) => log.unkept_columns.push((name, rows.fault(&column, row as usize, TARGET_REMEDY))),
            None if column.len() == rows.flags.len() => {
                log.columns.push((name, at_most_one(gather(&column))))
            }
            None => log.unkept_columns.push((name, not_kept(&column))),
        }
    }
    (log.table_rows, log.roles, log.warnings) =
        (Some(order), named.clone(), std::mem::take(&mut rows.source.warnings));
    let source = &rows.source;
    let reading = Reading {
        asker,
        source,
        decimal,
        is_wide,
        has_events,
        reward,
        time,
        count,
        weight,
        strata,
        covariates,
        unused,
    };
    let mut log = design::work_out(log, &reading)?;
    log.table_rows.iter_mut().flatten().for_each(|row| *row = source.origin(*row as usize) as u32);
    Ok(log)
}

/// The numbers of the table's rows, in the log's order.
fn gather(numbers: &[f64], order: &[u32]) -> Vec<f64> {
    order.iter().map(|&row| numbers[row as usize]).collect()
}

/// Turns the probabilities of the treatment into those of the logged actions.
fn of_logged_action(probabilities: &mut [f64], treatment: &str, log: &Log) -> Result<()> {
    let names = &log.action_names;
    let treated: Vec<bool> = names.iter().map(|name| is_action(name, treatment)).collect();
    if names.len() > 2 {
        return Err(Error::request(format!(
            "treatmentProbability needs two actions, and the log has {}: {}. \
            Give the probability of the logged action as behaviorProbability.",
            names.len(),
            listed(names)
        )));
    }
    if treated.iter().filter(|&&treated| treated).count() != 1
        && !(names.len() == 1 && is_action(&names[0], "0"))
    {
        return Err(Error::request(format!(
            "treatmentProbability is for the action {}, and the log has {}. Name one of those, as {{ column, action }}.",
            quoted(treatment),
            listed(names)
        )));
    }
    let untreated = probabilities.iter_mut().zip(&log.action).filter(|row| !treated[*row.1 as usize]);
    untreated.for_each(|(probability, _)| *probability = 1.0 - *probability);
    Ok(())
}

/// Removes the excess that [`is_probability`] allows for rounding.
fn at_most_one(mut probabilities: Vec<f64>) -> Vec<f64> {
    probabilities.iter_mut().filter(|p| **p > 1.0).for_each(|p| *p = 1.0);
    probabilities
}

fn not_kept(column: &Column) -> Error {
    Error::policy(format!(
        "The column {} was not kept, to save memory. Read the log with it as the target probability.",
        quoted(&column.name)
    ))
}
