//! The reward of each stage that an episode of a wide table reached.

use super::roles::find;
use crate::error::Result;
use crate::log::column::Column;
use crate::log::design::{Asker, Growth, ask_about_blanks, counts_once, drops_blanks};
use crate::log::number::{Decimal, UNRECORDED, is_missing_number, parse_number};
use crate::log::options::{Blank, LogColumns, Names, StageReward, set};
use crate::log::table::Table;
use crate::numeric::words::{count, listed, quoted};

/// A cell is one stage of one episode.
#[derive(Default)]
pub struct Rewards {
    /// NaN where it was not recorded.
    pub of_cell: Vec<f64>,
    /// Whether the episode was cut off after this cell.
    pub is_cut: Vec<bool>,
    pub pays_once: bool,
    /// Cells, with what is wrong with them.
    pub faults: Vec<(usize, String)>,
    pub warnings: Vec<String>,
}

/// One source of reward.
struct Term<'a> {
    /// None if it is paid at whichever stage is the last.
    stage: Option<usize>,
    /// The outcome is the last.
    columns: Vec<&'a Column>,
    /// For each row of the table.
    values: Vec<f64>,
}

fn terms<'a>(table: &'a Table, roles: &LogColumns, decimal: Decimal) -> Result<Vec<Term<'a>>> {
    let of_stages = roles
        .stage_list()
        .iter()
        .enumerate()
        .filter_map(|(index, stage)| Some((Some(index), stage.reward.clone()?, 1.0)));
    let at_the_end = [(&roles.reward, 1.0), (&roles.cost, -1.0)].into_iter();
    let at_the_end =
        at_the_end.filter_map(|(role, sign)| Some((None, StageReward::Column(set(role)?.clone()), sign)));
    let term = |(stage, reward, sign): (Option<usize>, StageReward, f64)| {
        let columns = reward.names().into_iter().map(|name| find(table, name)).collect::<Result<Vec<_>>>()?;
        let numbers: Vec<_> = columns.iter().map(|column| column.to_numbers(decimal)).collect();
        let value = |row: usize| match &reward {
            StageReward::Column(_) => sign * numbers[0][row],
            StageReward::Change { change, .. } => change.between(numbers[0][row], numbers[1][row]),
        };
        let values = (0..table.rows).map(value).collect();
        Ok(Term { stage, columns, values })
    };
    of_stages.chain(at_the_end).map(term).collect()
}

/// Keeps only the last stage's term if the others are copies of it or lead up to it, and returns whether they are.
fn keep_last(terms: &mut Vec<Term>, rows: usize, asker: Asker) -> Result<bool> {
    let staged = terms.iter().filter(|term| term.stage.is_some()).count();
    if staged < 2 {
        return Ok(false);
    }
    let by_row: Vec<f64> =
        (0..rows).flat_map(|row| terms[..staged].iter().map(move |term| term.values[row])).collect();
    let names = listed(&Vec::from_iter(
        terms[..staged].iter().flat_map(|term| term.columns.last()).map(|column| quoted(&column.name)),
    ));
    if !counts_once(by_row.chunks(staged), &names, Growth::Suspect, asker)? {
        return Ok(false);
    }
    terms.drain(..staged - 1);
    // An event that has happened stays so, even if nothing is recorded after it.
    if by_row.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan()) {
        let happened =
            terms[0].values.iter_mut().zip(by_row.chunks(staged)).filter(|row| row.1.contains(&1.0));
        happened.for_each(|(value, _)| *value = if value.is_nan() { 1.0 } else { *value });
    }
    Ok(true)
}

/// `reached` holds each row's number of stages. An outcome that is recorded for a stage that was not reached, such as a
/// responder's, goes to the last that was.
pub fn read(
    table: &Table,
    roles: &LogColumns,
    reached: &[usize],
    decimal: Decimal,
    asker: Asker,
) -> Result<Rewards> {
    let mut terms = terms(table, roles, decimal)?;
    let pays_once = keep_last(&mut terms, table.rows, asker)?;
    let cells = reached.iter().sum();
    let mut rewards =
        Rewards { of_cell: vec![0.0; cells], is_cut: vec![false; cells], pays_once, ..Rewards::default() };
    let own_term = |stage: usize| terms.iter().find(|term| term.stage == Some(stage));
    // Where every episode with an event at some stage ends there, as with a death, its later blanks are no mystery.
    let has_event =
        |stage: usize, row: usize| own_term(stage).is_some_and(|term| term.values[row].abs() > 0.0);
    let ends_all = |stage: usize| {
        let at_risk = || (0..table.rows).filter(move |&row| reached[row] > stage);
        at_risk().any(|row| reached[row] > stage + 1)
            && at_risk().all(|row| reached[row] == stage + 1 || !has_event(stage, row))
    };
    let events_end: Vec<bool> = (0..roles.stage_list().len()).map(ends_all).collect();
    let mut blanks = Vec::new();
    for term in &terms {
        let (mut first_cell, mut moved) = (0, 0);
        for (row, &stages) in reached.iter().enumerate() {
            let (last, value) = (stages - 1, term.values[row]);
            let (cell, is_unreached) =
                (first_cell + term.stage.unwrap_or(last).min(last), term.stage > Some(last));
            first_cell += stages;
            if value.is_finite() {
                rewards.of_cell[cell] += value;
                moved += usize::from(is_unreached);
                continue;
            }
            let Some(column) = term.columns.iter().rev().find(|column| is_missing_number(&column.text(row)))
            else {
                rewards.faults.push((cell, unreadable(term, row, decimal)));
                continue;
            };
            let is_blank = column.text(row) != UNRECORDED;
            match asker.options.blank {
                _ if is_unreached && events_end[last] && has_event(last, row) => {}
                None if is_blank => blanks.push((row, cell, *column)),
                Some(Blank::Zero) if is_blank => {}
                _ if is_unreached && own_term(last).is_some() => rewards.is_cut[cell] = true,
                _ => rewards.of_cell[cell] = f64::NAN,
            }
        }
        if let Some((stage, outcome)) = term.stage.zip(term.columns.last()).filter(|_| moved > 0) {
            let (episodes, name) = (count(moved, "episode"), quoted(&outcome.name));
            rewards.warnings.push(format!("{episodes} ended before stage {}. {name} is given there, and counts at the last stage reached.", stage + 1));
        }
    }
    blanks.sort_by_key(|blank| blank.0);
    blanks.dedup_by_key(|blank| blank.0);
    if drops_blanks(blanks.len(), table.rows, asker.options) {
        rewards
            .faults
            .extend(blanks.into_iter().map(|(row, cell, column)| (cell, fault(column, row, NUMBER_REMEDY))));
    } else if let Some(&(row, _, column)) =
        blanks.first().filter(|_| rewards.faults.is_empty() || asker.options.drop_invalid)
    {
        ask_about_blanks(column, row, blanks.len(), &table.source, asker)?;
    }
    Ok(rewards)
}

const NUMBER_REMEDY: &str = "The reward needs a number there. Give one, or leave out the episode.";

fn unreadable(term: &Term, row: usize, decimal: Decimal) -> String {
    match term.columns.iter().find(|column| parse_number(&column.text(row), decimal).is_err()) {
        Some(column) => fault(column, row, NUMBER_REMEDY),
        None => fault(
            term.columns[0],
            row,
            "The change can't be computed from that. Correct it, or take the rise or the fall itself.",
        ),
    }
}

pub fn fault(column: &Column, row: usize, remedy: &str) -> String {
    format!("{}. {remedy}", column.cell(row))
}
