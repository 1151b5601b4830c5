//! Whether the file bears out a probability that is the same for everyone: in all, and day by day.

use super::clusters::draws;
use super::evidence::are_unexpected;
use super::reading::{Reading, table_row};
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::kinds::Kind;
use crate::log::labels::Labels;
use crate::log::names::{PERIOD, has_word, is_among, says_after};
use crate::log::number::Decimal;
use crate::log::options::{NumberOrColumn, set};
use crate::log::time::{DAY, Times};
use crate::numeric::words::{listed, number, percent, quoted};
use serde_json::{Map, Value, json};

/// A period needs about this many rows to show its own split.
const ROWS_IN_A_PERIOD: usize = 20;

pub fn check(log: &mut Log, reading: &Reading) -> Result<()> {
    let has_choice = |row: &usize| log.available.as_ref().is_none_or(|available| available.of_row[*row]);
    if let Some(column) = &reading.strata {
        let (strata, rows) =
            (periods(column, reading.decimal), Vec::from_iter((0..log.rows()).filter(has_choice)));
        let (counts, mut shares) = (counts(log, &rows, &strata), vec![1.0; log.rows()]);
        for row in rows {
            let counts = &counts[strata.codes[table_row(log, row)] as usize];
            shares[row] = counts[log.action[row] as usize] / counts.iter().sum::<f64>();
        }
        (log.behavior_probability, log.behavior_column) = (Some(shares), None);
        return Ok(());
    }
    // Over several steps the choices on offer may change, and weights say that rows were left out on purpose.
    let Some(propensities) =
        log.behavior_probabilities().filter(|_| log.horizon() == 1 && log.weights.is_none())
    else {
        return Ok(());
    };
    let rows: Vec<usize> = draws(log).into_iter().filter(has_choice).collect();
    let mut stated = vec![None; log.actions().len()];
    if !rows
        .iter()
        .all(|&row| *stated[log.action[row] as usize].get_or_insert(propensities[row]) == propensities[row])
    {
        return Ok(());
    }
    let stated: Vec<f64> = stated.into_iter().map(|probability| probability.unwrap_or(0.0)).collect();
    if stated.iter().sum::<f64>() > 1.02 && (log.observations().len() > 1 || stated.contains(&1.0)) {
        return Ok(());
    }
    by_period(log, &rows, reading)?;
    let typed = set(&log.roles.behavior_probability)
        .or(set(&log.roles.treatment_probability).map(|given| given.column()));
    if typed.is_some_and(|typed| !matches!(typed, NumberOrColumn::Column(_))) {
        in_all(log, &rows, &stated, reading)?;
    }
    Ok(())
}

/// Each row's period or stratum: its own label, unless those are times too fine to compare.
fn periods(column: &Column, decimal: Decimal) -> Labels {
    let labels = column.unified(decimal).into_owned();
    let is_coarse = |labels: &Labels| labels.distinct() * ROWS_IN_A_PERIOD <= column.len();
    if is_coarse(&labels) {
        return labels;
    }
    let readings = Times::new(column, None, decimal).readings;
    let times = &readings[0];
    if times.iter().any(|time| time.is_nan()) {
        return labels;
    }
    let days =
        Labels::keyed(times.iter().map(|time| libm::floor(time / DAY).to_bits()), |day| day.to_string());
    if days.distinct() > 1 && is_coarse(&days) {
        return days;
    }
    let mut sorted = times.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let size = (sorted.len() / 20).max(ROWS_IN_A_PERIOD);
    let part = |time: &f64| (sorted.partition_point(|other| other < time) / size) as u64;
    Labels::keyed(times.iter().map(part), |part| part.to_string())
}

/// For each period, the number of these rows that took each action.
fn counts(log: &Log, rows: &[usize], periods: &Labels) -> Vec<Vec<f64>> {
    let mut counts = vec![Vec::new(); periods.distinct()];
    for &row in rows {
        let counts = &mut counts[periods.codes[table_row(log, row)] as usize];
        counts.resize(log.actions().len(), 0.0);
        counts[log.action[row] as usize] += 1.0;
    }
    counts
}

fn totals(log: &Log, rows: &[usize]) -> Vec<f64> {
    let mut totals = vec![0.0; log.actions().len()];
    rows.iter().for_each(|&row| totals[log.action[row] as usize] += 1.0);
    totals
}

fn by_period(log: &Log, rows: &[usize], reading: &Reading) -> Result<()> {
    // A flag such as `day_7_retention` is no period.
    let is_period = |column: &Column| {
        is_among(&column.name, &[PERIOD])
            || (has_word(&column.name, &[PERIOD]) && column.to_labels().distinct() > 2)
    };
    let is_time = |column: &&std::rc::Rc<Column>| {
        !says_after(&column.name) && (is_period(column) || Kind::of(column, reading.decimal) == Kind::Dates)
    };
    let others = reading.unused.iter().chain(&reading.covariates).filter(is_time);
    let totals = totals(log, rows);
    for column in reading.open(reading.time.iter().chain(others)) {
        let periods = periods(column, reading.decimal);
        // A date that some rows lack is that of something that followed, such as a purchase.
        if periods.texts().any(str::is_empty) || periods.distinct() * ROWS_IN_A_PERIOD > 2 * column.len() {
            continue;
        }
        let mut counts = counts(log, rows, &periods);
        counts.retain(|counts| !counts.is_empty());
        let cells = counts.iter().flat_map(|counts| {
            let share = counts.iter().sum::<f64>() / rows.len() as f64;
            counts.iter().zip(&totals).map(move |(&found, total)| (found, share * total))
        });
        if are_unexpected(cells, (counts.len() + totals.len()).saturating_sub(1)) {
            let name = quoted(&column.name);
            let cause = format!(
                "The split between the arms changes with {name}, as in a ramp-up, so no one probability holds for all rows. \
                Were rows assigned at random within each period?"
            );
            let choices = vec![
                (
                    "Yes: compare the arms within each period".into(),
                    json!({ "columns": { "strata": column.name } }),
                ),
                (format!("No: {name} followed the assignment"), reading.asker.ignoring(&[&column.name])),
            ];
            return reading.asker.ask("changingSplit", cause, choices);
        }
    }
    Ok(())
}

fn in_all(log: &mut Log, rows: &[usize], stated: &[f64], reading: &Reading) -> Result<()> {
    let (totals, all) = (totals(log, rows), rows.len() as f64);
    // The file may lack some of the arms, so the others are compared among themselves.
    let expected =
        |shares: &[f64]| Vec::from_iter(shares.iter().map(|share| all * share / shares.iter().sum::<f64>()));
    let contradicts = |shares: &[f64]| are_unexpected(totals.iter().copied().zip(expected(shares)), 1);
    if !contradicts(stated) {
        return Ok(());
    }
    if reading.options().trust_probability {
        // The fewest rows that were lost, if the arm that has most for its share lost none.
        let fullest =
            totals.iter().zip(expected(stated)).map(|(found, expected)| found / expected).fold(1.0, f64::max);
        log.left_out = 1.0 - (1.0 - log.left_out) / fullest;
        log.warnings.push(format!(
            "If the stated split is right, the file lacks at least {} of the rows.",
            percent(1.0 - 1.0 / fullest)
        ));
        return Ok(());
    }
    let each = |values: &[f64], show: &dyn Fn(f64) -> String| {
        listed(&Vec::from_iter(values.iter().map(|&value| show(value))))
    };
    let sizes =
        log.actions().iter().zip(&totals).map(|(arm, &rows)| format!("{} in {}", number(rows), quoted(arm)));
    let cause = format!(
        "The arms' sizes ({}) are too far from the stated split ({}) to be chance: a sample ratio mismatch. What was the split?",
        listed(&sizes.collect::<Vec<_>>()),
        each(&expected(stated), &|rows| percent(rows / all))
    );
    let with =
        |split: Value| json!({ "columns": { "behaviorProbability": split, "treatmentProbability": null } });
    let mut choices = vec![
        ("It is not known: estimate it".into(), with(Value::Null)),
        ("As stated: some rows were lost".into(), json!({ "trustProbability": true })),
    ];
    let round: Vec<f64> = totals.iter().map(|rows| libm::round(20.0 * rows / all) / 20.0).collect();
    if !round.contains(&0.0) && (round.iter().sum::<f64>() - 1.0).abs() < 1e-9 && !contradicts(&round) {
        let split: Map<_, _> =
            log.actions().iter().cloned().zip(round.iter().map(|share| json!(share))).collect();
        choices.insert(0, (format!("It was {}", each(&round, &percent)), with(split.into())));
    }
    reading.asker.ask("sampleRatio", cause, choices)
}
