//! What a hidden state emits: normal scores, categories and rewards.

use crate::learning::features::by_frequency;
use crate::learning::normal_scores::{NormalScores, spread_indices};
use crate::log::{Log, MISSING, Values};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;
use std::ops::Range;

/// Numbers with no more values than this are categories. A Gaussian would give each value a state of its own.
const FEW_VALUES: usize = 4;
const MOST_CATEGORIES: usize = 60;
/// A column that changes less than this from step to step, as a share of its variance, is left out. The likelihood would
/// spend its states on sorting people by age, and a regression sees such a column anyway.
const SLOWEST: f64 = 0.05;
const PAIRS_SAMPLED: usize = 4096;

pub struct Numeric<'a> {
    pub name: &'a str,
    pub values: Cow<'a, [f64]>,
    pub scores: NormalScores,
}

pub struct Categorical<'a> {
    pub name: &'a str,
    pub labels: Vec<String>,
    pub contexts: usize,
    /// The weight of the table that is pooled over contexts, in rows of data.
    pub prior: f64,
    /// A row's cell of the table, or `NO_CELL`.
    pub cell: Box<dyn Fn(usize) -> u32 + 'a>,
}

pub const NO_CELL: u32 = u32::MAX;
pub const WEAK_PRIOR: f64 = 0.1;

pub struct Measurements<'a> {
    pub log: &'a Log,
    pub numeric: Vec<Numeric<'a>>,
    pub categorical: Vec<Categorical<'a>>,
    /// How many of the first categorical columns are seen before acting.
    pub before_acting: usize,
    /// None unless the reward is Gaussian.
    pub rewards: Option<NormalScores>,
}

/// Some episodes' measurements, packed row by row.
#[derive(Default)]
pub struct Batch {
    pub spans: Vec<Range<usize>>,
    /// For each row, its row of the log.
    pub rows: Vec<usize>,
    /// The number of numeric columns.
    pub width: usize,
    pub before_acting: usize,
    /// Row-major normal scores, with 0 where missing.
    pub scores: Vec<f64>,
    /// For each row, the index of its pattern of known columns.
    pub pattern: Vec<u32>,
    pub patterns: Vec<Vec<usize>>,
    /// Row-major.
    pub cells: Vec<u32>,
    pub actions: Vec<usize>,
    /// The normal score of each reward, or nothing if the reward is categorical.
    pub rewards: Vec<f64>,
}

impl<'a> Measurements<'a> {
    pub fn new(log: &'a Log) -> Self {
        let mut all =
            Self { log, numeric: Vec::new(), categorical: Vec::new(), before_acting: 0, rewards: None };
        let later: Vec<usize> =
            spread_indices(log.rows(), PAIRS_SAMPLED).filter(|&row| !log.is_first(row)).collect();
        all.add_categorical("observation", log.observations(), Cow::Borrowed(&log.observation), &later);
        for (name, values) in log.covariate_columns() {
            match values {
                Cow::Borrowed(Values::Numbers(values)) => all.add_numeric(name, values.into(), &later),
                Cow::Owned(Values::Numbers(values)) => all.add_numeric(name, values.into(), &later),
                Cow::Borrowed(Values::Categories { names, codes }) => {
                    all.add_categorical(name, names, codes.into(), &later)
                }
                Cow::Owned(Values::Categories { names, codes }) => {
                    all.add_categorical(name, &names, codes.into(), &later)
                }
            }
        }
        all.before_acting = all.categorical.len();
        let rewards = NormalScores::new(&log.reward);
        let edges: Vec<f64> = rewards.levels().skip(1).collect();
        match edges.len() < FEW_VALUES {
            true => all.add_results(edges, false),
            false => all.rewards = Some(rewards),
        }
        all
    }

    /// Adds a column for each action's result: the level of its reward, by the least reward of each level but the first.
    /// `with_endings` doubles the levels, the later ones being for a row at which an episode ends by itself.
    pub fn add_results(&mut self, edges: Vec<f64>, with_endings: bool) {
        let (log, levels) = (self.log, edges.len() + 1);
        let outcomes = levels << usize::from(with_endings);
        let cell = Box::new(move |row: usize| {
            let next = with_endings.then(|| log.starts.binary_search(&(row as u32 + 1)).ok()).flatten();
            let ends = next.is_some_and(|next| log.terminated[next - 1]);
            let level = edges.partition_point(|&edge| edge <= log.reward[row]) + usize::from(ends) * levels;
            (log.action[row] as usize * outcomes + level) as u32
        });
        let (labels, contexts) = (vec![String::new(); outcomes], log.actions().len());
        self.categorical.push(Categorical { name: "", labels, contexts, prior: WEAK_PRIOR, cell });
    }

    fn add_numeric(&mut self, name: &'a str, values: Cow<'a, [f64]>, later: &[usize]) {
        let scores = NormalScores::new(&values);
        if scores.levels().len() <= FEW_VALUES {
            let code = |&value: &f64| {
                scores.levels().position(|level| level == value).map_or(MISSING, |at| at as u32)
            };
            let labels: Vec<String> = scores.levels().map(|level| level.to_string()).collect();
            return self.add_categorical(name, &labels, values.iter().map(code).collect(), later);
        }
        let changes = later.iter().map(|&row| scores.of(values[row]) - scores.of(values[row - 1]));
        let squares: Vec<f64> =
            changes.filter(|change| !change.is_nan()).map(|change| change * change).collect();
        if squares.is_empty() || squares.iter().sum::<f64>() >= 2.0 * SLOWEST * squares.len() as f64 {
            self.numeric.push(Numeric { name, values, scores });
        }
    }

    fn add_categorical(&mut self, name: &'a str, names: &[String], codes: Cow<'a, [u32]>, later: &[usize]) {
        let common = by_frequency(&codes).into_iter().filter(|category| category.0 != MISSING);
        let common: Vec<u32> = common.take(MOST_CATEGORIES).map(|category| category.0).collect();
        let changes = later.iter().filter(|&&row| codes[row] != codes[row - 1]).count();
        if common.len() > 1 && changes as f64 >= SLOWEST / 4.0 * later.len() as f64 {
            let mut symbol_of = vec![NO_CELL; names.len()];
            (0..).zip(&common).for_each(|(symbol, &code)| symbol_of[code as usize] = symbol);
            let labels = common.iter().map(|&code| names[code as usize].clone()).collect();
            let cell = Box::new(move |row: usize| *symbol_of.get(codes[row] as usize).unwrap_or(&NO_CELL));
            self.categorical.push(Categorical { name, labels, contexts: 1, prior: WEAK_PRIOR, cell });
        }
    }

    /// Each span of the log's rows is one sequence.
    pub fn batch(&self, spans: impl IntoIterator<Item = Range<usize>>) -> Batch {
        let mut batch =
            Batch { width: self.numeric.len(), before_acting: self.before_acting, ..Batch::default() };
        let (mut patterns, mut known) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        for rows in spans {
            batch.spans.push(batch.actions.len()..batch.actions.len() + rows.len());
            for row in rows {
                known.clear();
                for (index, column) in self.numeric.iter().enumerate() {
                    let score = column.scores.of(column.values[row]);
                    known.extend((!score.is_nan()).then_some(index));
                    batch.scores.push(if score.is_nan() { 0.0 } else { score });
                }
                let pattern =
                    patterns.get_index_of(&known).unwrap_or_else(|| patterns.insert_full(known.clone()).0);
                batch.pattern.push(pattern as u32);
                batch.cells.extend(self.categorical.iter().map(|column| (column.cell)(row)));
                batch.actions.push(self.log.action[row] as usize);
                batch.rewards.extend(self.rewards.as_ref().map(|scores| scores.of(self.log.reward[row])));
                batch.rows.push(row);
            }
        }
        Batch { patterns: patterns.into_iter().collect(), ..batch }
    }
}

impl Batch {
    pub fn rows(&self) -> usize {
        self.actions.len()
    }

    #[inline]
    pub fn scores(&self, row: usize) -> &[f64] {
        &self.scores[row * self.width..][..self.width]
    }

    /// The mean of x xᵀ, with each pair of columns taken over the rows that have both.
    pub fn second_moments(&self) -> Vec<f64> {
        let width = self.width;
        let (mut sums, mut counts) = (vec![0.0; width * width], vec![0.0; width * width]);
        for scores in self.scores.chunks_exact(width.max(1)) {
            crate::numeric::vector::add_outer(&mut sums, 1.0, scores, scores);
        }
        let mut rows = vec![0.0; self.patterns.len()];
        self.pattern.iter().for_each(|&pattern| rows[pattern as usize] += 1.0);
        for (known, rows) in self.patterns.iter().zip(rows) {
            known.iter().for_each(|i| known.iter().for_each(|j| counts[i * width + j] += rows));
        }
        sums.iter().zip(counts).map(|(sum, count)| sum / f64::max(count, 1.0)).collect()
    }
}
