//! Whether the file bears out a probability that is the same for everyone.

use super::clusters::draws;
use super::evidence::are_unexpected;
use super::periods::{self, totals};
use super::reading::Reading;
use crate::error::Result;
use crate::log::Log;
use crate::log::options::{NumberOrColumn, set};
use crate::numeric::words::{listed, number, percent, quoted};
use serde_json::{Map, Value, json};

pub fn check(log: &mut Log, reading: &Reading) -> Result<()> {
    // Over several steps the choices on offer may change, and weights say that rows were left out on purpose.
    if log.horizon() > 1 || log.weights.is_some() {
        return Ok(());
    }
    let rows: Vec<usize> = draws(log).into_iter().filter(|&row| log.has_choice(row)).collect();
    let Some(propensities) = log.behavior_probabilities() else {
        return periods::check_without_propensities(log, &rows, reading);
    };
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
    periods::check(log, &rows, reading)?;
    let typed = set(&log.roles.behavior_probability)
        .or(set(&log.roles.treatment_probability).map(|given| given.column()));
    if typed.is_some_and(|typed| !matches!(typed, NumberOrColumn::Column(_))) {
        in_all(log, &rows, &stated, reading)?;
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
