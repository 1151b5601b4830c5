//! Covariates that are empty, constant, copies of each other or ids, and categories too rare to learn about.

use super::{ColumnWarning, Findings};
use crate::error::Result;
use crate::log::Log;
use crate::log::covariates::{Covariate, MISSING, Values};
use crate::log::names::is_id_name;
use crate::log::privacy::units_with;
use crate::numeric::words::{count, listed, number, quoted};
use crate::runtime::Progress;

/// With fewer rows or episodes than this, values are often unique or in line by chance.
const FEW: usize = 20;
/// Text with more categories than this is more likely a measurement with its unit, or a time.
const MANY_CATEGORIES: usize = 50;
/// What exports write for a missing number.
const SENTINELS: [f64; 7] = [-9999.0, -999.0, -99.0, -9.0, 999.0, 9999.0, 99999.0];

pub fn defects(log: &Log, findings: &mut Findings, progress: Progress) -> Result<()> {
    for (index, Covariate { name, values, .. }) in log.covariates.iter().enumerate() {
        progress.report(0.0)?;
        let warning = |finding: String| ColumnWarning {
            name: name.clone(),
            reason: format!("The covariate {} {finding}", quoted(name)),
        };
        let original = || log.covariates[..index].iter().find(|other| is_copy(values, &other.values));
        let useless = uninformative(values, log.rows())
            .map(str::to_owned)
            .or_else(|| {
                original().map(|other| format!("duplicates {}, so it adds nothing.", quoted(&other.name)))
            })
            .or_else(|| {
                is_id(log, values)
                    .then(|| "looks like an id, which says nothing about other episodes.".into())
            });
        match useless {
            Some(finding) => findings.useless.push(warning(finding + " Leave it out.")),
            None => findings.doubtful.extend(doubt(log, name, values).map(warning)),
        }
    }
    Ok(())
}

fn uninformative(values: &Values, rows: usize) -> Option<&'static str> {
    let mut given = (0..rows).filter(|&row| !values.is_missing(row));
    let Some(first) = given.next() else { return Some("is empty: it is missing in every row.") };
    let constant = match values {
        Values::Numbers(numbers) => given.all(|row| numbers[row] == numbers[first]),
        Values::Categories { codes, .. } => given.all(|row| codes[row] == codes[first]),
    };
    constant.then_some("is constant: it has one value wherever it is given.")
}

/// Whether two covariates are the same, apart from their units or the names of their categories.
fn is_copy(values: &Values, other: &Values) -> bool {
    match (values, other) {
        (Values::Numbers(x), Values::Numbers(y)) if x.len() >= FEW => {
            let Some(first) = x.iter().position(|x| !x.is_nan()) else { return false };
            let Some(second) = x.iter().position(|other| (other - x[first]).abs() > 0.0) else {
                return false;
            };
            let slope = (y[second] - y[first]) / (x[second] - x[first]);
            let in_line = |(&at, &found): (&f64, &f64)| {
                let rise = slope * (at - x[first]);
                (at.is_nan() && found.is_nan())
                    || (found - y[first] - rise).abs() <= 1e-6 * (rise.abs() + (y[second] - y[first]).abs())
            };
            slope != 0.0 && x.iter().zip(y).all(in_line)
        }
        (Values::Categories { names, codes }, Values::Categories { names: others, codes: other_codes })
            if codes.len() >= FEW && names.len() == others.len() =>
        {
            let mut twins = vec![None; names.len()];
            codes.iter().zip(other_codes).all(|(&code, &other)| match code == MISSING || other == MISSING {
                true => code == other,
                false => *twins[code as usize].get_or_insert(other) == other,
            })
        }
        _ => values == other,
    }
}

/// Text of which nearly every episode has its own, or whole numbers that count the rows or the episodes.
fn is_id(log: &Log, values: &Values) -> bool {
    match values {
        Values::Categories { names, codes } => {
            let own =
                units_with(log, names.len(), codes).into_iter().filter(|&episodes| episodes == 1).count();
            own >= FEW && 2 * own > if log.episodes() >= FEW { log.episodes() } else { log.rows() }
        }
        Values::Numbers(numbers) => {
            if numbers.iter().any(|number| number.fract() != 0.0) {
                return false;
            }
            let lasting = log.spans().all(|rows| numbers[rows].windows(2).all(|pair| pair[0] == pair[1]));
            let mut ids =
                if lasting { log.spans().map(|rows| numbers[rows.start]).collect() } else { numbers.clone() };
            ids.sort_unstable_by(f64::total_cmp);
            // Measurements this close together would have ties.
            let crowded = ids[ids.len() - 1] - ids[0] < (ids.len() * ids.len() / 20) as f64;
            ids.len() >= FEW && log.episodes() > 1 && crowded && ids.windows(2).all(|pair| pair[0] < pair[1])
        }
    }
}

fn doubt(log: &Log, name: &str, values: &Values) -> Option<String> {
    match values {
        Values::Numbers(_) if is_id_name(name) => {
            Some("is named like an id, but was read as a measurement. If its numbers are codes, name it in categorical.".into())
        }
        Values::Numbers(numbers) => {
            let [low, high] = values.range()?;
            let sentinel = SENTINELS.into_iter().find(|&sentinel| sentinel == low || sentinel == high)?;
            let [low, high] = Values::Numbers(numbers.iter().copied().filter(|&number| number != sentinel).collect()).range()?;
            let gap = (low - sentinel).max(sentinel - high);
            (gap > (high - low).min(0.9 * sentinel.abs()) && gap > 0.5 * sentinel.abs()).then(|| {
                format!("is {sentinel} in some rows, far from its other values. If that means missing, list it in missing, or leave those rows blank.")
            })
        }
        Values::Categories { names, .. } if names.len() > MANY_CATEGORIES => Some(format!(
            "has {} categories. If it is a measurement or a time, give plain numbers, without units.",
            number(names.len() as f64)
        )),
        Values::Categories { names, codes } => {
            let mut seen = vec![0; names.len()];
            codes.iter().filter(|&&code| code != MISSING).for_each(|&code| seen[code as usize] += 1);
            if log.episodes() >= FEW {
                seen = units_with(log, names.len(), codes);
            }
            let rare: Vec<String> = names.iter().zip(seen).filter(|name| name.1 == 1).map(|name| quoted(name.0)).collect();
            (!rare.is_empty()).then(|| {
                format!(
                    "has {} seen only once, about which nothing can be learnt: {}. Check the spelling, or join rare categories.",
                    count(rare.len(), "value"),
                    listed(&rare)
                )
            })
        }
    }
}
