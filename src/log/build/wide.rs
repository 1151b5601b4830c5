//! Turns a wide table, with a row for each episode and columns for each stage, into one with a row for each step.

use super::roles::{find, share_of, shown};
use super::wide_covariates::Later;
use super::wide_rewards::{self, fault};
use crate::error::{Error, Result};
use crate::limits;
use crate::log::candidates::stage_of;
use crate::log::column::{Column, key_of};
use crate::log::design::Asker;
use crate::log::invalid;
use crate::log::number::{Decimal, is_missing_label};
use crate::log::options::{
    LogColumns, Names, NumberOrColumn, ObservationColumn, Stage, TreatmentProbability, set,
};
use crate::log::table::Table;
use crate::numeric::words::{listed, quoted};

/// Refuses stages that can't be read, whatever the rows hold.
pub fn check(table: &Table, roles: &LogColumns) -> Result<()> {
    let stages = roles.stage_list();
    if stages.is_empty() {
        return Err(Error::request(
            "stages is empty. Give one for each decision, such as { action: \"A1\" }.",
        ));
    }
    let LogColumns {
        action,
        step,
        time,
        available,
        target_probability,
        terminated,
        truncated,
        done,
        first,
        closing,
        ..
    } = roles;
    let rivals = [
        ("action", action),
        ("step", step),
        ("time", time),
        ("available", available),
        ("behaviorLogProbability", &roles.behavior_log_probability),
        ("targetProbability", target_probability),
        ("terminated", terminated),
        ("truncated", truncated),
        ("done", done),
        ("first", first),
        ("closing", closing),
    ];
    let rival = rivals.into_iter().find(|rival| set(rival.1).is_some()).map(|rival| rival.0);
    if let Some(rival) = rival.or(set(&roles.fitted_values).map(|_| "fittedValues")) {
        return Err(Error::request(format!(
            "columns has both stages and {rival}, which needs a row for each step. Give one of the two."
        )));
    }
    roles.named().into_iter().try_for_each(|name| find(table, name).map(drop))?;
    let actions: Vec<String> = stages.iter().map(|stage| quoted(&stage.action)).collect();
    if let Some(index) = (1..stages.len())
        .find(|&index| stages[..index].iter().any(|stage| stage.action == stages[index].action))
    {
        return Err(Error::request(format!(
            "Two stages have the action {}. Give each its own column.",
            actions[index]
        )));
    }
    if stages.iter().all(|stage| stage.reward.is_none()) && set(&roles.reward).or(set(&roles.cost)).is_none()
    {
        let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
        let mut example: Vec<String> = actions.iter().map(|action| format!("{{ action: {action}")).collect();
        example[stages.len() - 1] += ", reward: { from: …, to: …, change: \"percentFall\" }";
        let error = invalid(format!(
            "Each row is an episode, with the actions of its stages in {}, but no column is known to hold the reward. \
            Say which does: {}. If it is a change between two columns, give stages: [{} }}].",
            listed(&actions),
            shown(&names),
            example.join(" }, ")
        ));
        return Err(Error { line: table.source.header_line, ..error });
    }
    Ok(())
}

pub struct Long {
    /// With a row for each stage that was reached.
    pub table: Table,
    pub roles: LogColumns,
    /// Whether only the last outcome counts.
    pub pays_once: bool,
    pub later: Vec<Later>,
}

pub fn lengthen(mut wide: Table, roles: &LogColumns, decimal: Decimal, asker: Asker) -> Result<Long> {
    check(&wide, roles)?;
    if set(&roles.episode).is_some() {
        // Two stages are copies only if their whole rows are.
        let whole: Vec<&Column> = wide.columns.iter().filter(|column| column.len() == wide.rows).collect();
        wide.source.digests =
            (0..wide.rows).map(|row| key_of(&whole, row) as u32 ^ wide.source.digest(row)).collect();
    }
    let mut long = Lengthener::new(&wide, roles.stage_list(), decimal)?;
    let mut named = LogColumns {
        episode: roles.episode.clone(),
        cluster: roles.cluster.clone(),
        count: roles.count.clone(),
        weight: roles.weight.clone(),
        strata: roles.strata.clone(),
        ..LogColumns::default().settled()
    };
    long.carry_covariates(roles, &mut named, asker)?;
    let identities = [&roles.episode, &roles.cluster, &roles.count, &roles.weight, &roles.strata]
        .into_iter()
        .filter_map(set)
        .map(String::as_str);
    for name in identities.chain(roles.observed().iter().map(ObservationColumn::name)) {
        long.carry(name, 0)?;
    }
    // Unused columns of the baseline may still show something of the design.
    let taken = roles.named();
    for column in wide.columns.iter().filter(|column| !taken.contains(&column.name.as_str())) {
        if find(&wide, &column.name).is_ok() && stage_of(&column.name, &wide, roles) == Some(0) {
            long.carry(&column.name, 0)?;
        }
    }
    if set(&roles.episode).is_none() {
        let rows = Column::numbers("row", long.cells.iter().map(|cell| cell.row + 1));
        named.episode = Some(Some(long.add(rows)));
    }
    let name = if wide.column("stage").is_some() { "step" } else { "stage" };
    let stage = long.add(Column::numbers(name, long.cells.iter().map(|cell| cell.stage + 1)));
    let observed =
        [ObservationColumn::Labels(stage.clone())].into_iter().chain(roles.observed().iter().cloned());
    named = named.with_step(stage).with_observation(observed.collect::<Vec<_>>());
    named.action = Some(Some(long.actions()));
    let pays_once = long.rewards(roles, &mut named, asker)?;
    long.probabilities(roles, &mut named)?;

    let Lengthener { cells, columns, later, faults, warnings, .. } = long;
    let mut table = Table::new(columns)?;
    table.source = wide.source.repeated(cells.iter().map(|cell| cell.row).collect());
    table.source.warnings.extend(warnings);
    faults.into_iter().for_each(|(row, because)| table.source.add_fault(row, because));
    table.decimal = Some(decimal);
    Ok(Long { table, roles: named, pays_once, later })
}

/// A row of the long table.
#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    stage: u32,
}

struct Lengthener<'a> {
    wide: &'a Table,
    stages: &'a [Stage],
    actions: Vec<&'a Column>,
    decimal: Decimal,
    /// Each row's number of stages.
    reached: Vec<usize>,
    cells: Vec<Cell>,
    columns: Vec<Column>,
    later: Vec<Later>,
    /// Rows of the long table, with what is wrong with them.
    faults: Vec<(usize, String)>,
    warnings: Vec<String>,
}

impl<'a> Lengthener<'a> {
    fn new(wide: &'a Table, stages: &'a [Stage], decimal: Decimal) -> Result<Self> {
        let actions: Vec<&Column> =
            stages.iter().map(|stage| find(wide, &stage.action)).collect::<Result<_>>()?;
        let blank: Vec<_> = actions.iter().map(|column| column.to_labels().map(is_missing_action)).collect();
        let (mut cells, mut lengths, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..wide.rows {
            let reached = blank.iter().take_while(|stage| !stage[row]).count();
            if reached == 0 || blank[reached..].iter().any(|stage| !stage[row]) {
                let remedy = match reached {
                    0 => "Give the first stage's action, or remove the row.",
                    _ => {
                        "That ends the episode, but a later stage has an action. Give this stage one, such as \"none\"."
                    }
                };
                faults.push((cells.len(), fault(actions[reached], row, remedy)));
            }
            cells.extend((0..reached.max(1) as u32).map(|stage| Cell { row: row as u32, stage }));
            lengths.push(reached.max(1));
            limits::ROWS.check(cells.len() as u64)?;
        }
        let (columns, later, warnings) = Default::default();
        Ok(Self { wide, stages, actions, decimal, reached: lengths, cells, columns, later, faults, warnings })
    }

    /// Adds a column of our own making, and returns a name that no other column has.
    fn add(&mut self, mut column: Column) -> String {
        while self
            .columns
            .iter()
            .chain(self.later.iter().map(|later| &later.column))
            .any(|other| other.name == column.name)
        {
            column.name.push('_');
        }
        self.columns.push(column);
        self.columns[self.columns.len() - 1].name.clone()
    }

    /// Repeats a column of the wide table in each stage from this one on.
    fn carry(&mut self, name: &str, known_from: usize) -> Result<()> {
        if self.columns.iter().all(|column| column.name != name) {
            let rows = self
                .cells
                .iter()
                .map(|cell| (cell.stage as usize >= known_from).then_some(cell.row as usize));
            self.columns.push(find(self.wide, name)?.at(rows));
        }
        Ok(())
    }

    /// An action is a covariate of the stages after its own.
    fn carry_covariates(&mut self, roles: &LogColumns, named: &mut LogColumns, asker: Asker) -> Result<()> {
        let stages = self.stages;
        let given = roles
            .covariate_names()
            .into_iter()
            .filter(|name| stages.iter().all(|stage| stage.action != *name));
        let given = given.map(|name| (name, roles.first_stage_of(name), roles.is_categorical(name)));
        let actions =
            stages.iter().zip(1..stages.len()).map(|(stage, next)| (stage.action.as_str(), next, true));
        let (all, mut covariates, mut categorical) =
            (Vec::from_iter(given.chain(actions)), Vec::new(), Vec::new());
        limits::COVARIATES.check(all.len() as u64)?;
        for (name, stage, is_categorical) in all {
            asker.go_on()?;
            let (column, is_observed) =
                (find(self.wide, name)?, roles.observed().iter().any(|one| one.name() == name));
            let later = || Later::new(column, is_categorical, stage, &self.reached, self.decimal);
            if let Some(later) = (stage > 0 && !is_observed).then(later).flatten() {
                self.later.push(later);
                continue;
            }
            self.carry(name, stage)?;
            covariates.push(name);
            categorical.extend(is_categorical.then_some(name));
        }
        (named.covariates, named.categorical) =
            (Some(Some(covariates.into())), Some(Some(categorical.into())));
        Ok(())
    }

    fn actions(&mut self) -> String {
        let name = either(self.actions.iter().map(|column| column.name.as_str()));
        let (mut names, mut stages) = (Vec::new(), Vec::new());
        for labels in self.actions.iter().map(|column| column.to_labels()) {
            stages.push((names.len() as u32, labels.codes.clone()));
            names.extend(labels.texts().map(str::to_owned));
        }
        let code =
            |cell: &Cell| stages[cell.stage as usize].0 + stages[cell.stage as usize].1[cell.row as usize];
        self.add(Column::coded(name, &names, &Vec::from_iter(self.cells.iter().map(code))))
    }

    /// Returns whether only each episode's last outcome counts.
    fn rewards(&mut self, roles: &LogColumns, named: &mut LogColumns, asker: Asker) -> Result<bool> {
        let has_faults = !(self.faults.is_empty() && self.wide.source.malformed.is_empty());
        // A fault is reported before anything is asked.
        let asker =
            Asker { is_quiet: asker.is_quiet || (has_faults && !asker.options.drop_invalid), ..asker };
        let mut found = wide_rewards::read(self.wide, roles, &self.reached, self.decimal, asker)?;
        self.faults.append(&mut found.faults);
        self.warnings.append(&mut found.warnings);
        named.reward =
            Some(Some(self.add(Column::numbers(either(roles.outcome_names().into_iter()), found.of_cell))));
        if found.is_cut.contains(&true) {
            let ends = self
                .cells
                .iter()
                .zip(found.is_cut)
                .map(|(cell, is_cut)| is_cut || cell.stage as usize + 1 == self.stages.len());
            named.truncated = Some(Some(self.add(Column::numbers("truncated", ends))));
        }
        Ok(found.pays_once)
    }

    fn probabilities(&mut self, roles: &LogColumns, named: &mut LogColumns) -> Result<()> {
        let mut given = Vec::new();
        for stage in self.stages {
            let own = (stage.behavior_probability.as_ref(), stage.treatment_probability.as_ref());
            let shared = (set(&roles.behavior_probability), set(&roles.treatment_probability));
            given.push(if own == (None, None) { shared } else { own });
        }
        let logged: Option<Vec<_>> = given.iter().map(|stage| stage.0).collect();
        let treatments: Option<Vec<_>> = given.iter().map(|stage| stage.1).collect();
        match (logged, treatments) {
            _ if given.iter().all(|stage| *stage == (None, None)) => {}
            (Some(logged), None) => named.behavior_probability = Some(Some(self.probability(&logged)?)),
            (None, Some(treatments))
                if treatments.iter().all(|other| other.action() == treatments[0].action()) =>
            {
                let column =
                    self.probability(&Vec::from_iter(treatments.iter().map(|given| given.column())))?;
                named.treatment_probability = Some(Some(match treatments[0].action() {
                    Some(action) => TreatmentProbability::of(action, column),
                    None => TreatmentProbability::OfActionOne(column),
                }));
            }
            _ => {
                return Err(Error::request(
                    "The stages give their probabilities in different ways. \
                    Give every stage a behaviorProbability, or every stage a treatmentProbability of one action.",
                ));
            }
        }
        Ok(())
    }

    /// One number or column from each stage's.
    fn probability(&mut self, given: &[&NumberOrColumn]) -> Result<NumberOrColumn> {
        if matches!(given[0], NumberOrColumn::Number(_)) && given.iter().all(|other| *other == given[0]) {
            return Ok(given[0].clone());
        }
        let mut values = vec![0.0; self.cells.len()];
        let firsts = Vec::from_iter((0..self.cells.len()).filter(|&index| self.cells[index].stage == 0));
        for (stage, given) in (0..).zip(given) {
            let cells = firsts.iter().map(|first| first + stage as usize);
            let cells = cells
                .filter_map(|index| Some((index, self.cells.get(index).filter(|cell| cell.stage == stage)?)));
            match given {
                NumberOrColumn::Number(p) if *p > 0.0 && *p <= 1.0 => {
                    cells.for_each(|cell| values[cell.0] = *p)
                }
                NumberOrColumn::Number(p) => {
                    return Err(Error::request(format!(
                        "The probability of stage {} is {p}. Give a number above 0 and at most 1.",
                        stage + 1
                    )));
                }
                NumberOrColumn::ByAction(split) => {
                    for (index, cell) in cells {
                        let action = self.actions[stage as usize].text(cell.row as usize);
                        // A blank first action has its fault already.
                        values[index] =
                            if is_missing_action(&action) { 1.0 } else { share_of(&action, split)? };
                    }
                }
                NumberOrColumn::Column(name) => {
                    let column = find(self.wide, name)?;
                    let numbers = column.to_numbers(self.decimal);
                    for (index, cell) in cells {
                        values[index] = numbers[cell.row as usize];
                        if values[index].is_nan() {
                            let remedy = "Give a probability, or leave out the episode.";
                            self.faults.push((index, fault(column, cell.row as usize, remedy)));
                        }
                    }
                }
            }
        }
        let name = either(given.iter().flat_map(|given| given.names()));
        Ok(NumberOrColumn::Column(
            self.add(Column::numbers(if name.is_empty() { "probability".into() } else { name }, values)),
        ))
    }
}

/// SAS and Stata write a stage that was not reached as a point.
fn is_missing_action(label: &str) -> bool {
    is_missing_label(label) || matches!(label, "." | "null" | "na" | "n/a")
}

/// The name of a column that is made from several, as messages should give it.
fn either<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.collect();
    names.dedup();
    names.join(" or ")
}
