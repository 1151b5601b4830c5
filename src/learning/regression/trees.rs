//! Boosted trees on histograms. The folds are boosted side by side, and stop when their held-out error stops falling.
//!
//! The crates that do this need threads, or the platform's `exp`, so they would not give the same bits in WebAssembly.

use super::examples::Examples;
use super::loss::Loss;
use crate::error::Result;
use crate::learning::spread_indices;
use crate::numeric::Rng;
use crate::runtime::Progress;

const LEARNING_RATE: f64 = 0.15;
const MOST_ROUNDS: usize = 250;
const PATIENCE: usize = 12;
/// Each tree sees this share of the rows, up to a limit, and of the columns.
const SEEN: f64 = 0.6;
const MOST_ROWS_SEEN: f64 = 8000.0;
/// A leaf holds at least this many rows, and is shrunk by as many.
const LEAF_ROWS: f64 = 4.0;

/// A column, as the index of each row's bin.
pub struct Binned {
    /// A value above edge i is in a bin after i.
    edges: Vec<f64>,
    bins: Vec<u16>,
}

impl Binned {
    /// A cut-off is placed no more finely than the bins, and what it misplaces is a bias. So they grow with the rows.
    pub fn new(values: &[f64]) -> Self {
        let count = (4.0 * (values.len() as f64).sqrt()) as usize;
        let mut sorted: Vec<f64> = spread_indices(values.len(), 20 * count).map(|row| values[row]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let edge = |bin: usize| {
            let below = sorted[bin * sorted.len() / count];
            sorted.get(sorted.partition_point(|&value| value <= below)).map(|above| below.midpoint(*above))
        };
        let mut edges: Vec<f64> = (0..count).filter_map(edge).collect();
        edges.dedup();
        let bins = values.iter().map(|&value| edges.partition_point(|&edge| edge < value) as u16).collect();
        Self { edges, bins }
    }
}

#[derive(Clone, Copy)]
struct Split {
    column: usize,
    /// Rows in later bins, or above the edge, go right.
    bin: u16,
    edge: f64,
}

const NO_SPLIT: Split = Split { column: 0, bin: u16::MAX, edge: f64::INFINITY };

/// A complete binary tree: node i has the children 2i + 1 and 2i + 2.
struct Tree {
    splits: Vec<Split>,
    leaves: Vec<f64>,
}

impl Tree {
    #[inline]
    fn leaf(&self, goes_right: impl Fn(&Split) -> bool) -> f64 {
        let mut node = 0;
        while let Some(split) = self.splits.get(node) {
            node = 2 * node + 1 + usize::from(goes_right(split));
        }
        self.leaves[node - self.splits.len()]
    }
}

/// One row's gradient and curvature, and its node within the level that is being split.
struct Seen {
    row: usize,
    node: usize,
    sums: [f64; 2],
}

fn plus(left: [f64; 2], right: [f64; 2]) -> [f64; 2] {
    [left[0] + right[0], left[1] + right[1]]
}

/// `least` is the curvature of the smallest leaf.
fn grow(columns: &[&Binned], tried: &[usize], seen: &mut [Seen], depth: u32, least: f64) -> Tree {
    let merit = |[gradient, curvature]: [f64; 2]| gradient * gradient / (curvature + least);
    let totals = |seen: &[Seen], nodes: usize| {
        let mut totals = vec![[0.0; 2]; nodes];
        seen.iter().for_each(|one| totals[one.node] = plus(totals[one.node], one.sums));
        totals
    };
    let (mut splits, mut histogram) = (Vec::new(), Vec::new());
    for nodes in (0..depth).map(|level| 1 << level) {
        let totals = totals(seen, nodes);
        // The margin keeps rounding from choosing between splits that are equally good.
        let mut best: Vec<(f64, Split)> = totals.iter().map(|&all| (merit(all) + 1e-9, NO_SPLIT)).collect();
        for &column in tried {
            let Binned { edges, bins } = columns[column];
            histogram.clear();
            histogram.resize(nodes * (edges.len() + 1), [0.0; 2]);
            for one in seen.iter() {
                let cell = &mut histogram[one.node * (edges.len() + 1) + usize::from(bins[one.row])];
                *cell = plus(*cell, one.sums);
            }
            for ((cells, all), best) in histogram.chunks_exact(edges.len() + 1).zip(&totals).zip(&mut best) {
                let mut left = [0.0; 2];
                for (bin, (&cell, &edge)) in cells.iter().zip(edges).enumerate() {
                    left = plus(left, cell);
                    let right = [all[0] - left[0], all[1] - left[1]];
                    if cell[1] > 0.0 && left[1] >= least && right[1] >= least {
                        let gain = merit(left) + merit(right);
                        if gain > best.0 {
                            *best = (gain + 1e-9, Split { column, bin: bin as u16, edge });
                        }
                    }
                }
            }
        }
        for one in seen.iter_mut() {
            let split = best[one.node].1;
            one.node = 2 * one.node + usize::from(columns[split.column].bins[one.row] > split.bin);
        }
        splits.extend(best.into_iter().map(|best| best.1));
    }
    let leaves = totals(seen, 1 << depth).into_iter();
    Tree { splits, leaves: leaves.map(|sums| LEARNING_RATE * sums[0] / (sums[1] + least)).collect() }
}

/// For each fold, the trees that were grown without it.
pub struct Trees(Vec<Vec<Tree>>);

impl Trees {
    /// Learns what to add to `start`. Also returns that for each example, from the trees that did not see it.
    pub fn fit(
        examples: &Examples,
        columns: &[&Binned],
        (outcomes, loss): (&[f64], Loss),
        start: &[f64],
        rng: &mut Rng,
        progress: Progress,
    ) -> Result<(Self, Vec<f64>)> {
        let count = examples.len();
        let depth = (count.ilog2() / 3).clamp(2, 5);
        let (least, share) =
            (LEAF_ROWS * loss.derivatives(0.0, 0.0)[1], SEEN.min(MOST_ROWS_SEEN / count as f64));
        let mut scores = vec![start.to_vec(); examples.folds];
        let held_out = |scores: &[Vec<f64>]| -> Vec<f64> {
            examples.fold_of.iter().enumerate().map(|(row, &fold)| scores[usize::from(fold)][row]).collect()
        };
        let mut by_fold: Vec<Vec<Tree>> = scores.iter().map(|_| Vec::new()).collect();
        let mut best = (loss.total(examples, outcomes, start), 0, start.to_vec());
        let (mut order, mut seen) = ((0..columns.len()).collect::<Vec<_>>(), Vec::new());
        for round in 1..=MOST_ROUNDS {
            progress.report(round as f64 / MOST_ROUNDS as f64)?;
            for (fold, (scores, trees)) in scores.iter_mut().zip(&mut by_fold).enumerate() {
                let rows = (0..count).filter(|&row| usize::from(examples.fold_of[row]) != fold);
                seen.clear();
                seen.extend(rows.filter(|_| rng.happens(share)).map(|row| {
                    let sums = loss.derivatives(outcomes[row], scores[row]);
                    Seen { row, node: 0, sums: sums.map(|sum| examples.weights[row] * sum) }
                }));
                rng.shuffle(&mut order);
                let tried = ((SEEN * order.len() as f64) as usize).max(order.len().min(6));
                let tree = grow(columns, &order[..tried], &mut seen, depth, least);
                for (row, score) in scores.iter_mut().enumerate() {
                    *score += tree.leaf(|split| columns[split.column].bins[row] > split.bin);
                }
                trees.push(tree);
            }
            let predicted = held_out(&scores);
            let error = loss.total(examples, outcomes, &predicted);
            // A gain of under a twentieth of a row's own error is not worth another round.
            if error < best.0 - 0.05 * best.0.max(1e-3) / count as f64 {
                best = (error, round, predicted);
            } else if round >= best.1 + PATIENCE {
                break;
            }
        }
        by_fold.iter_mut().for_each(|trees| trees.truncate(best.1));
        Ok((Self(by_fold), best.2.iter().zip(start).map(|(score, start)| score - start).collect()))
    }

    /// `inputs` has a value for each of the columns.
    #[inline]
    pub fn predict(&self, inputs: &[f64], fold: usize) -> f64 {
        self.0[fold].iter().map(|tree| tree.leaf(|split| inputs[split.column] > split.edge)).sum()
    }
}
