//! Makes one observation from several columns, and from numbers by binning.

use super::labels::{BLANK, Labels, sort_indices, sort_names};
use super::number::{Decimal, Unreadable, parse_number};
use super::options::ObservationColumn;
use crate::error::{Error, Result, in_range};
use crate::limits;
use rustc_hash::FxHashMap;

const MOST_BINS: f64 = 1000.0;
/// The name of the one observation of a log that has no column for it.
const NOTHING: &str = "(none)";

/// One column of the observation, as it is being read.
pub struct Observed {
    pub place: usize,
    column: ObservationColumn,
    labels: Labels,
    rows: Vec<u32>,
    /// For a column to be binned. A missing number is NaN.
    numbers: Vec<f64>,
}

impl Observed {
    pub fn new(place: usize, column: &ObservationColumn, capacity: usize) -> Result<Self> {
        let (mut rows, mut numbers) = (Vec::new(), Vec::new());
        match column {
            ObservationColumn::Labels(_) => rows.reserve_exact(capacity),
            ObservationColumn::Quantiles { bins, .. } => {
                in_range("bins", f64::from(*bins), 1.0, MOST_BINS)?;
                numbers.reserve_exact(capacity);
            }
            ObservationColumn::Edges { edges, .. } if edges.is_sorted_by(|a, b| a < b) => {
                rows.reserve_exact(capacity)
            }
            ObservationColumn::Edges { .. } => return Err(Error::request("Give the edges in rising order.")),
        }
        Ok(Self { place, column: column.clone(), labels: Labels::new(), rows, numbers })
    }

    /// Adds a row, even if it can't be read.
    #[inline]
    pub fn push(&mut self, field: &[u8], decimal: Decimal) -> std::result::Result<(), Unreadable> {
        if let ObservationColumn::Labels(_) = self.column {
            self.rows.push(self.labels.intern(field));
            return Ok(());
        }
        let number = parse_number(field, decimal);
        match &self.column {
            ObservationColumn::Edges { edges, .. } => self.rows.push(bin(number.unwrap_or(f64::NAN), edges)),
            _ => self.numbers.push(number.unwrap_or(f64::NAN)),
        }
        let missing = || {
            ["", "NA", "N/A", "NaN", "null"].iter().any(|word| field.eq_ignore_ascii_case(word.as_bytes()))
        };
        number.map(drop).or_else(|why| if missing() { Ok(()) } else { Err(why) })
    }

    pub fn check_size(&self) -> Result<()> {
        too_many(self.labels.len())
            .map_err(|error| error.within(&format!("Column \"{}\"", self.column.name())))
    }

    /// The names of this column's values, in order, and the value of each row.
    fn finish(mut self, among_others: bool, warnings: &mut Vec<String>) -> (Vec<String>, Vec<u32>) {
        let name = self.column.name();
        let names = match &self.column {
            ObservationColumn::Labels(_) => {
                let names = sort_names(self.labels.names(), &mut self.rows);
                names
                    .into_iter()
                    .map(|value| if among_others { format!("{name} = {value}") } else { value })
                    .collect()
            }
            ObservationColumn::Edges { edges, .. } => bin_names(name, edges),
            ObservationColumn::Quantiles { bins, .. } => {
                let edges = quantiles(&self.numbers, *bins as usize);
                self.rows = self.numbers.iter().map(|&number| bin(number, &edges)).collect();
                warnings.push(format!("The numbers in \"{name}\" were put into {} bins.", edges.len() + 1));
                bin_names(name, &edges)
            }
        };
        if let Some(blank) = names.iter().position(|value: &String| value.ends_with(BLANK)) {
            let count = self.rows.iter().filter(|&&value| value as usize == blank).count();
            if count > 0 {
                warnings.push(format!(
                    "\"{name}\" is blank in {count} of the rows, which counts as an observation."
                ));
            }
        }
        (names, self.rows)
    }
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
fn quantiles(numbers: &[f64], bins: usize) -> Vec<f64> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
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

/// The names of the combinations that occur, in order, and the combination of each row.
pub fn combine(
    columns: Vec<Observed>,
    rows: usize,
    warnings: &mut Vec<String>,
) -> Result<(Vec<String>, Vec<u32>)> {
    if columns.is_empty() {
        warnings.push("No column is taken as the observation, so every row has the same one.".into());
    }
    let several = columns.len() > 1;
    let mut joint: Option<(Vec<String>, Vec<u32>)> = None;
    for column in columns {
        let (values, more) = column.finish(several, warnings);
        let Some((names, rows)) = &mut joint else {
            joint = Some((values, more));
            continue;
        };
        let mut places = FxHashMap::<(u32, u32), u32>::default();
        let mut pairs = Vec::new();
        for (row, value) in rows.iter_mut().zip(more) {
            *row = *places.entry((*row, value)).or_insert_with(|| {
                pairs.push((*row, value));
                pairs.len() as u32 - 1
            });
            too_many(pairs.len())?;
        }
        let mut order: Vec<u32> = (0..pairs.len() as u32).collect();
        sort_indices(&mut order, &|a, b| pairs[a].cmp(&pairs[b]));
        let mut ranks = vec![0; order.len()];
        (0..).zip(&order).for_each(|(rank, &pair)| ranks[pair as usize] = rank);
        rows.iter_mut().for_each(|row| *row = ranks[*row as usize]);
        let name = |&pair: &u32| {
            let (first, second) = pairs[pair as usize];
            format!("{}, {}", names[first as usize], values[second as usize])
        };
        *names = order.iter().map(name).collect();
    }
    Ok(joint.unwrap_or_else(|| (vec![NOTHING.to_owned()], vec![0; rows])))
}

/// Removes the names that no row has.
pub fn drop_unused(names: &mut Vec<String>, rows: &mut [u32]) {
    let mut places = vec![0; names.len()];
    rows.iter().for_each(|&value| places[value as usize] = 1);
    let mut used = places.iter();
    names.retain(|_| used.next() == Some(&1));
    places.iter_mut().fold(0, |count, place| count + std::mem::replace(place, count));
    rows.iter_mut().for_each(|value| *value = places[*value as usize]);
}
