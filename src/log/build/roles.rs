//! Finds the column that each role names, and refuses roles that are missing or exclude each other.

use crate::error::{Error, Result};
use crate::limits;
use crate::log::column::Column;
use crate::log::guess::{date_column, is_action};
use crate::log::invalid;
use crate::log::options::{LogColumns, NumberOrColumn, ObservationColumn, Role, TreatmentProbability, set};
use crate::log::table::Table;
use crate::model::Reference;
use crate::numeric::words::quoted;
use std::collections::BTreeMap;
use std::rc::Rc;

// The bits of a row's flags.
pub const TERMINATED: u8 = 1;
pub const TRUNCATED: u8 = 2;
pub const DONE: u8 = 4;
pub const ENDS: u8 = TERMINATED | TRUNCATED | DONE;
pub const FIRST: u8 = 8;
/// The row holds only the observation after an episode's last step.
pub const CLOSING: u8 = 16;
/// The row is invalid, so the log is refused or its episode is left out.
pub const INVALID: u8 = 32;
/// No treatment could be given in the row.
pub const UNAVAILABLE: u8 = 64;

/// Columns are shared, since one may have several roles, and each is freed when its last role is done with it.
pub struct Roles {
    pub position: Position,
    pub observed: Vec<(Rc<Column>, ObservationColumn)>,
    pub covariates: Vec<Rc<Column>>,
    pub available: Option<Rc<Column>>,
    /// Each action's name, with the column of its fitted values.
    pub fitted: Vec<(String, Rc<Column>)>,
    pub action: Rc<Column>,
    pub reward: Rc<Column>,
    /// Whether `reward` holds costs.
    pub negated: bool,
    pub propensities: Option<Propensities>,
    pub target: Option<Rc<Column>>,
    pub count: Option<Rc<Column>>,
    pub weight: Option<Rc<Column>>,
    pub strata: Option<Rc<Column>>,
    /// The columns without a role. A target may name those that hold probabilities.
    pub spares: Vec<Rc<Column>>,
}

/// The columns that say where a row belongs.
#[derive(Default)]
pub struct Position {
    pub episode: Option<Rc<Column>>,
    pub cluster: Option<Rc<Column>>,
    pub step: Option<Rc<Column>>,
    /// Whether `step` only orders the rows.
    pub step_is_time: bool,
    /// The dates, if `step` holds only times of day.
    pub date: Option<Rc<Column>>,
    /// Each column of flags, with the bits that it sets.
    pub flags: Vec<(Rc<Column>, u8)>,
}

pub struct Propensities {
    pub column: Option<Rc<Column>>,
    /// The value of every row, if there is no column.
    pub constant: f64,
    pub form: Form,
}

pub enum Form {
    /// The probability of the logged action.
    Logged,
    Logarithm,
    /// The probability of this action, whichever was logged.
    Treatment(String),
    /// One probability for each action, and no column.
    Split(BTreeMap<String, f64>),
}

/// An action's probability in a known split.
pub fn share_of(action: &str, split: &BTreeMap<String, f64>) -> Result<f64> {
    let alike = || split.iter().find(|share| is_action(action, share.0)).map(|share| share.1);
    split.get(action).or_else(alike).copied().filter(|&share| share > 0.0 && share <= 1.0).ok_or_else(|| {
        Error::request(format!(
            "behaviorProbability has no probability above 0 and at most 1 for the action {}. Give one for each action.",
            quoted(action)
        ))
    })
}

/// The column that a role names.
pub fn find<'a>(table: &'a Table, name: &str) -> Result<&'a Column> {
    let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
    let index = index_of(name, &names, |index| table.columns[index].len() == table.rows);
    Ok(&table.columns[index.map_err(|error| Error { line: table.source.header_line, ..error })?])
}

fn index_of(name: &str, names: &[String], is_whole: impl Fn(usize) -> bool) -> Result<usize> {
    let index = Reference::from(name).resolve(names, "column")? as usize;
    Err(invalid(if names[index + 1..].iter().any(|other| other == name) {
        format!("Two columns are named {}. Rename one of them.", quoted(name))
    } else if !is_whole(index) {
        format!("The role of {} was not clear from the first rows. Name it in columns.", quoted(name))
    } else {
        return Ok(index);
    }))
}

impl Roles {
    pub fn new(
        columns: Vec<Column>,
        rows: usize,
        roles: &LogColumns,
        header_line: Option<u32>,
    ) -> Result<Self> {
        refuse_rivals(roles)?;
        limits::COVARIATES.check(roles.covariate_names().len() as u64)?;
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let date = date_column(&columns).map(|date| date.name.clone());
        let columns: Vec<Rc<Column>> = columns.into_iter().map(Rc::new).collect();
        let at_header = |error: Error| Error { line: header_line, ..error };
        let find = |name: &str| -> Result<Rc<Column>> {
            let index = index_of(name, &names, |index| columns[index].len() >= rows).map_err(at_header)?;
            Ok(columns[index].clone())
        };
        let optional = |role: &Role| set(role).map(|name| find(name)).transpose();
        let required =
            |column: Option<Rc<Column>>, what: &str| column.ok_or_else(|| at_header(missing(what, &names)));
        let taken = roles.named();
        taken.iter().try_for_each(|name| find(name).map(drop))?;

        let mut flags = Vec::new();
        for (role, bits) in [
            (&roles.terminated, TERMINATED),
            (&roles.truncated, TRUNCATED),
            (&roles.done, DONE),
            (&roles.first, FIRST),
            (&roles.closing, CLOSING | DONE),
        ] {
            flags.extend(optional(role)?.map(|column| (column, bits)));
        }
        let position = Position {
            episode: optional(&roles.episode)?,
            cluster: optional(&roles.cluster)?,
            step: optional(&roles.step)?.or(optional(&roles.time)?),
            step_is_time: set(&roles.time).is_some(),
            date: date.and_then(|name| find(&name).ok()),
            flags,
        };
        let logarithm = set(&roles.behavior_log_probability).map(|name| NumberOrColumn::Column(name.clone()));
        let treatment = set(&roles.treatment_probability).map(|given| match given {
            TreatmentProbability::OfActionOne(column) => (column, Form::Treatment("1".to_owned())),
            TreatmentProbability::Of { column, action } => (column, Form::Treatment(action.clone())),
        });
        let logged = set(&roles.behavior_probability).map(|given| (given, Form::Logged));
        let propensities = match logged
            .or(treatment)
            .or(logarithm.as_ref().map(|name| (name, Form::Logarithm)))
        {
            None => None,
            Some((NumberOrColumn::Column(name), form)) => {
                Some(Propensities { column: Some(find(name)?), constant: 0.0, form })
            }
            Some((NumberOrColumn::ByAction(split), Form::Logged)) if split.values().sum::<f64>() < 1.02 => {
                Some(Propensities { column: None, constant: 0.0, form: Form::Split(split.clone()) })
            }
            Some((NumberOrColumn::ByAction(_), _)) => {
                return Err(Error::request(
                    "Give a split as behaviorProbability, with a share for each action. The shares must sum to 1.",
                ));
            }
            Some((&NumberOrColumn::Number(constant), form)) if constant > 0.0 && constant <= 1.0 => {
                Some(Propensities { column: None, constant, form })
            }
            Some((NumberOrColumn::Number(p), form)) => {
                let what = if matches!(form, Form::Logged) { "behaviour" } else { "treatment" };
                return Err(Error::request(format!(
                    "The {what} probability is {p}. Give a number above 0 and at most 1."
                )));
            }
        };
        Ok(Self {
            position,
            observed: roles
                .observed()
                .iter()
                .map(|how| Ok((find(how.name())?, how.clone())))
                .collect::<Result<_>>()?,
            covariates: roles.covariate_names().into_iter().map(find).collect::<Result<_>>()?,
            available: optional(&roles.available)?,
            fitted: (set(&roles.fitted_values).into_iter().flat_map(|columns| &columns.0))
                .map(|(action, name)| Ok((action.clone(), find(name)?)))
                .collect::<Result<_>>()?,
            action: required(optional(&roles.action)?, "action")?,
            reward: required(optional(&roles.reward)?.or(optional(&roles.cost)?), "reward")?,
            negated: set(&roles.cost).is_some(),
            propensities,
            target: optional(&roles.target_probability)?,
            count: optional(&roles.count)?,
            weight: optional(&roles.weight)?,
            strata: optional(&roles.strata)?,
            spares: columns.iter().filter(|column| !taken.contains(&column.name.as_str())).cloned().collect(),
        })
    }
}

pub fn refuse_rivals(roles: &LogColumns) -> Result<()> {
    let groups: [&[(&str, bool)]; 3] = [
        &[("step", set(&roles.step).is_some()), ("time", set(&roles.time).is_some())],
        &[("reward", set(&roles.reward).is_some()), ("cost", set(&roles.cost).is_some())],
        &[
            ("behaviorProbability", set(&roles.behavior_probability).is_some()),
            ("behaviorLogProbability", set(&roles.behavior_log_probability).is_some()),
            ("treatmentProbability", set(&roles.treatment_probability).is_some()),
        ],
    ];
    for group in groups {
        let mut given = group.iter().filter(|role| role.1).map(|role| role.0);
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            return Err(Error::request(format!(
                "columns has both {first} and {second}. Give one of the two."
            )));
        }
    }
    Ok(())
}

/// The columns that a message offers.
pub fn shown(names: &[String]) -> String {
    names[..names.len().min(12)].join(", ") + if names.len() > 12 { ", …" } else { "" }
}

fn missing(what: &str, names: &[String]) -> Error {
    let shown = shown(names);
    invalid(match names.iter().any(|name| name.starts_with(what) && name.ends_with(".1")) {
        true => format!(
            "Each row holds a list of {what}s. Give one {what} for each step, or say which column holds it: {shown}."
        ),
        false if what == "action" => format!(
            "No column is known to hold the action. Say which does: {shown}. \
            If each row is an episode, with a column for each stage's action, give stages."
        ),
        false => format!("No column is known to hold the {what}. Say which does: {shown}."),
    })
}
