//! A table of any size, as a grid that can be drawn.

use crate::model::Entry;
use serde::Serialize;

/// A longer list is pooled into about this many runs of neighbours.
const MOST_CELLS: usize = 64;

pub fn run_for(count: usize) -> usize {
    count.div_ceil(MOST_CELLS)
}

/// One side of a heat map.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HeatAxis {
    labels: Vec<String>,
    /// The items that each label stands for. The last may stand for fewer.
    pub run: usize,
}

impl HeatAxis {
    pub fn new(names: &[String]) -> Self {
        let run = run_for(names.len());
        let label = |names: &[String]| match names {
            [first, .., last] => format!("{first} to {last}"),
            _ => names.concat(),
        };
        Self { labels: names.chunks(run).map(label).collect(), run }
    }

    /// Sums a sparse vector by run.
    pub fn pool(&self, entries: impl IntoIterator<Item = Entry>) -> Vec<f64> {
        let mut sums = vec![0.0; self.labels.len()];
        entries.into_iter().for_each(|(index, value)| sums[index as usize / self.run] += value);
        sums
    }
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HeatMap {
    rows: HeatAxis,
    columns: HeatAxis,
    /// Summed over a run of columns, and averaged over a run of rows.
    cells: Vec<Vec<f64>>,
}

impl HeatMap {
    pub fn new(row_names: &[String], column_names: &[String], row: &dyn Fn(usize) -> Vec<Entry>) -> Self {
        let (rows, columns) = (HeatAxis::new(row_names), HeatAxis::new(column_names));
        let cells = (0..row_names.len()).step_by(rows.run).map(|first| {
            let run = first..row_names.len().min(first + rows.run);
            let count = run.len() as f64;
            columns.pool(run.flat_map(row)).iter().map(|sum| sum / count).collect()
        });
        Self { cells: cells.collect(), rows, columns }
    }
}
