//! Makes one observation from several columns, and from numbers by binning.

use super::gather;
use crate::error::{Error, Result, in_range};
use crate::limits;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::covariates::{Kept, Values};
use crate::log::labels::{BLANK, renumber};
use crate::log::number::{Decimal, is_missing_label, missing_among};
use crate::log::options::ObservationColumn;
use crate::log::spellings::{Coded, coded};
use crate::numeric::words::{listed, number, quoted};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MOST_BINS: f64 = 1000.0;
/// The name of the one observation of a log that has no column for it.
const NOTHING: &str = "(none)";
/// In a smaller log, observations are often unique by chance.
const FEW_ROWS: usize = 20;

/// Gives the log its observations. `order` holds the table's row for each of the log's.
pub fn fill(
    log: &mut Log,
    columns: Vec<(Rc<Column>, ObservationColumn)>,
    order: &[u32],
    decimal: Decimal,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let names: Vec<String> = columns.iter().map(|column| quoted(&column.0.name)).collect();
    let mut joint: Option<Coded> = None;
    // Each column of labels, by its index in `log.kept`, with its labels and each row's index among them.
    let mut labelled = Vec::new();
    let steps = std::mem::take(&mut log.kept);
    for (column, how) in columns {
        log.binned |= !matches!(how, ObservationColumn::Labels(_));
        let (mut values, spelt) = values(&column, &how, order, decimal, warnings)?;
        log.spellings.observations = spelt.filter(|_| names.len() == 1);
        too_many(values.0.len())
            .map_err(|error| error.within(&format!("Column {}", quoted(&column.name))))?;
        let kept = match how {
            ObservationColumn::Labels(_) => Kept::Observation,
            _ => Kept::OfRow(Values::Numbers(gather(&column.to_numbers(decimal), order))),
        };
        log.kept.push((column.name.clone(), kept));
        if names.len() > 1 && matches!(how, ObservationColumn::Labels(_)) {
            labelled.push((log.kept.len() - 1, Values::of_labels(&values.0), values.1.clone()));
            values.0.iter_mut().for_each(|value| *value = format!("{} = {value}", column.name));
        }
        joint = Some(match joint {
            Some(joint) => combine(joint, values)?,
            None => values,
        });
    }
    (log.observation_names, log.observation) =
        joint.unwrap_or_else(|| (vec![NOTHING.to_owned()], vec![0; order.len()]));
    for (index, labels, codes) in labelled {
        let mut of_observation = vec![0; log.observation_names.len()];
        log.observation
            .iter()
            .zip(codes)
            .for_each(|(&seen, code)| of_observation[seen as usize] = code as usize);
        log.kept[index].1 = Kept::OfObservation(labels.at(of_observation.into_iter()));
    }
    log.kept.extend(steps);
    let mut visits = vec![0_u32; log.observation_names.len()];
    log.observation.iter().for_each(|&observation| visits[observation as usize] += 1);
    if order.len() >= FEW_ROWS && 2 * visits.iter().filter(|&&visits| visits == 1).count() > order.len() {
        warnings.push(format!(
            "Nearly every row is its own observation ({} in {} rows of {}), so nothing can be learnt about any one of \
            them. Give each number a column of its own and put it into bins, or observe fewer columns.",
            number(visits.len() as f64),
            number(order.len() as f64),
            listed(&names)
        ));
    }
    Ok(())
}

/// A column's values and, if some labels were joined, the same as they were spelt.
fn values(
    column: &Column,
    how: &ObservationColumn,
    order: &[u32],
    decimal: Decimal,
    warnings: &mut Vec<String>,
) -> Result<(Coded, Option<Coded>)> {
    let name = quoted(&column.name);
    let warn_of_missing = |warnings: &mut Vec<String>, shown: &str, count: usize| {
        let warning = || format!("{name} is {shown} in {count} of the rows, which counts as an observation.");
        warnings.extend((count > 0).then(warning));
    };
    let (edges, numbers) = match how {
        ObservationColumn::Labels(_) => {
            let ((names, codes), spelt) = coded(column, order, decimal, warnings);
            let is_missing = missing_among(names.iter().map(String::as_str));
            for (code, label) in (0..)
                .zip(&names)
                .filter(|label| label.1 == BLANK || (is_missing_label(label.1) && is_missing(label.1)))
            {
                let shown = if label == BLANK { "blank".to_owned() } else { format!("missing ({label})") };
                warn_of_missing(warnings, &shown, codes.iter().filter(|&&other| other == code).count());
            }
            return Ok(((names, codes), spelt));
        }
        ObservationColumn::Edges { edges, .. } if edges.is_sorted_by(|a, b| a < b) => {
            (edges.clone(), column.to_numbers(decimal))
        }
        ObservationColumn::Edges { .. } => {
            return Err(Error::request(format!("Give the edges of {name} in rising order, each once.")));
        }
        ObservationColumn::Quantiles { bins, .. } => {
            in_range("bins", f64::from(*bins), 1.0, MOST_BINS)?;
            let numbers = column.to_numbers(decimal);
            (quantiles(order.iter().map(|&row| numbers[row as usize]), *bins as usize), numbers)
        }
    };
    let mut codes: Vec<u32> = order.iter().map(|&row| bin(numbers[row as usize], &edges)).collect();
    warn_of_missing(warnings, "blank", codes.iter().filter(|&&bin| bin as usize > edges.len()).count());
    if matches!(how, ObservationColumn::Quantiles { .. }) {
        warnings.push(format!("The numbers in {name} were put into {} bins.", edges.len() + 1));
    }
    let names = bin_names(&column.name, &edges);
    let used = renumber(&mut codes, names.len(), &|a, b| a.cmp(&b));
    if matches!(how, ObservationColumn::Edges { .. }) && !edges.is_empty() {
        let mut filled = used.iter().filter(|&&bin| bin as usize <= edges.len());
        if let (Some(&only), None) = (filled.next(), filled.next()) {
            let only = quoted(&names[only as usize]);
            warnings.push(format!(
                "Every number in {name} falls in one bin, {only}. Check the edges and their units."
            ));
        }
    }
    Ok(((used.into_iter().map(|bin| names[bin as usize].clone()).collect(), codes), None))
}

fn too_many(count: usize) -> Result<()> {
    limits::OBSERVATIONS.check(count as u64).map(drop).map_err(|mut error| {
        error.message += " Put numbers into bins, or observe fewer columns.";
        error
    })
}

/// A missing number goes after the last bin.
fn bin(number: f64, edges: &[f64]) -> u32 {
    (if number.is_nan() { edges.len() + 1 } else { edges.partition_point(|&edge| edge <= number) }) as u32
}

fn bin_names(name: &str, edges: &[f64]) -> Vec<String> {
    let range = |bin: usize| match (bin.checked_sub(1).map(|below| edges[below]), edges.get(bin)) {
        (Some(low), Some(high)) => format!("{low} ≤ {name} < {high}"),
        (Some(low), None) => format!("{name} ≥ {low}"),
        (None, Some(high)) => format!("{name} < {high}"),
        (None, None) => format!("any {name}"),
    };
    (0..=edges.len()).map(range).chain([format!("{name} = {BLANK}")]).collect()
}

/// Edges that divide the numbers about equally. Each has the fewest digits that keep it near its quantile.
fn quantiles(numbers: impl Iterator<Item = f64>, bins: usize) -> Vec<f64> {
    let mut sorted: Vec<f64> = numbers.filter(|number| !number.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let slack = sorted.len() / bins / 50;
    let mut edges = Vec::new();
    for rank in (1..bins)
        .map(|bin| (bin as u64 * sorted.len() as u64 / bins as u64) as usize)
        .filter(|&rank| rank > 0)
    {
        let (low, exact, high) = (sorted[rank - 1 - slack.min(rank - 1)], sorted[rank], sorted[rank + slack]);
        let mut rounded = (0..15).filter_map(|digits| format!("{exact:.digits$e}").parse::<f64>().ok());
        let mut edge = rounded.find(|&edge| low < edge && edge <= high).unwrap_or(exact);
        if edge == sorted[0] {
            // The least value fills a bin by itself.
            edge = sorted.iter().copied().find(|&number| number > edge).unwrap_or(edge);
        }
        if edge > *edges.last().unwrap_or(&sorted[0]) {
            edges.push(edge);
        }
    }
    edges
}

/// The pairs of values that occur.
fn combine((first_names, mut codes): Coded, (second_names, seconds): Coded) -> Result<Coded> {
    let (mut known, mut pairs) = (FxHashMap::default(), Vec::new());
    for (code, second) in codes.iter_mut().zip(seconds) {
        *code = *known.entry((*code, second)).or_insert_with(|| {
            pairs.push((*code as usize, second as usize));
            pairs.len() as u32 - 1
        });
        too_many(pairs.len())?;
    }
    let order = renumber(&mut codes, pairs.len(), &|a, b| pairs[a].cmp(&pairs[b]));
    let name = |(first, second): (usize, usize)| format!("{}, {}", first_names[first], second_names[second]);
    Ok((order.into_iter().map(|pair| name(pairs[pair as usize])).collect(), codes))
}
