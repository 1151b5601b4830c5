//! One regression tree, grown on histograms. A split is found among coarse bins, and then placed among fine ones.

use crate::learning::spread_indices;

const COARSE_BINS: usize = 64;
const MOST_BINS: usize = 8192;

/// A column, as the index of each row's bin.
pub struct Binned {
    /// A value above edge i is in a bin after i.
    edges: Vec<f64>,
    bins: Vec<u16>,
    /// A bin's index, shifted right by this, is that of its coarse bin.
    shift: u32,
}

impl Binned {
    /// A cut-off is placed no more finely than the bins, and what it misplaces is a bias. So a bin has two rows if it can.
    pub fn new(values: &[f64]) -> Self {
        let count = values.len().div_ceil(2).min(MOST_BINS);
        let mut sorted: Vec<f64> = spread_indices(values.len(), 8 * count).map(|row| values[row]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let edge = |bin: usize| {
            let below = sorted[bin * sorted.len() / count];
            sorted.get(sorted.partition_point(|&value| value <= below)).map(|above| below.midpoint(*above))
        };
        let mut edges: Vec<f64> = (0..count).filter_map(edge).collect();
        edges.dedup();
        let bins = values.iter().map(|&value| edges.partition_point(|&edge| edge < value) as u16).collect();
        Self { shift: (edges.len() / COARSE_BINS + 1).next_power_of_two().ilog2(), edges, bins }
    }
}

#[derive(Clone, Copy)]
struct Split {
    column: u32,
    /// Rows in later bins, or above the edge, go right.
    bin: u16,
    edge: f64,
}

const NO_SPLIT: Split = Split { column: 0, bin: u16::MAX, edge: f64::INFINITY };

/// A gradient and a curvature.
type Sums = [f64; 2];

/// A split between two coarse bins: its column, the first of their fine bins, and its gain.
type Coarse = (usize, usize, f64);

/// A row that a tree learns from, with its node in the level that is being split.
#[derive(Clone, Copy)]
pub struct Seen {
    pub row: u32,
    pub node: u32,
    pub sums: Sums,
}

fn plus(left: Sums, right: Sums) -> Sums {
    [left[0] + right[0], left[1] + right[1]]
}

fn minus(left: Sums, right: Sums) -> Sums {
    [left[0] - right[0], left[1] - right[1]]
}

/// The best cell to split after, with its gain, if any gains more than `best`. `least` is the curvature of the smallest leaf.
fn best_cell(cells: &[Sums], all: Sums, least: f64, mut best: f64) -> Option<(usize, f64)> {
    let merit = |[gradient, curvature]: Sums| gradient * gradient / (curvature + least);
    let (mut left, mut found, whole) = ([0.0; 2], None, merit(all));
    for (index, &cell) in cells.iter().enumerate() {
        left = plus(left, cell);
        // The margins keep rounding from choosing between splits that are equally good.
        if cell[1] > 1e-9 && left[1].min(all[1] - left[1]) > least - 1e-9 {
            let gain = merit(left) + merit(minus(all, left)) - whole;
            if gain > best * (1.0 + 1e-7) + 1e-9 {
                (best, found) = (gain, Some((index, gain)));
            }
        }
    }
    found
}

#[derive(Clone, Copy)]
pub struct Growth {
    pub depth: u32,
    /// The curvature of the smallest leaf.
    pub least: f64,
    /// The share of Newton's step that a leaf takes.
    pub rate: f64,
}

/// A complete binary tree: node i has the children 2i + 1 and 2i + 2.
pub struct Tree {
    splits: Vec<Split>,
    leaves: Vec<f64>,
}

impl Tree {
    /// It splits on the `tried` columns.
    pub fn grow(columns: &[&Binned], tried: &[usize], seen: &mut [Seen], growth: Growth) -> Self {
        let Growth { depth, least, rate } = growth;
        let totals = |seen: &[Seen], nodes: usize| {
            let mut totals = vec![[0.0; 2]; nodes];
            seen.iter().for_each(|one| totals[one.node as usize] = plus(totals[one.node as usize], one.sums));
            totals
        };
        let (mut splits, mut histograms) = (Vec::new(), vec![Vec::new(); tried.len()]);
        for nodes in (0..depth).map(|level| 1 << level) {
            let totals = totals(seen, nodes);
            // The heavier of two children has what the lighter leaves of their parent's histogram.
            let is_summed: Vec<bool> = (0..nodes)
                .map(|node| nodes == 1 || (totals[node & !1][1] <= totals[node | 1][1]) == (node % 2 == 0))
                .collect();
            let summed: Vec<Seen> = seen.iter().copied().filter(|one| is_summed[one.node as usize]).collect();
            let mut best: Vec<Option<Coarse>> = vec![None; nodes];
            for (&column, parents) in tried.iter().zip(&mut histograms) {
                let Binned { bins, shift, edges } = columns[column];
                let width = (edges.len() >> shift) + 1;
                let mut cells = vec![[0.0; 2]; nodes * width];
                for one in &summed {
                    let cell =
                        &mut cells[one.node as usize * width + usize::from(bins[one.row as usize] >> shift)];
                    *cell = plus(*cell, one.sums);
                }
                for (node, best) in best.iter_mut().enumerate() {
                    for bin in (0..width).filter(|_| !is_summed[node]) {
                        let parents: &Vec<Sums> = parents;
                        cells[node * width + bin] =
                            minus(parents[node / 2 * width + bin], cells[(node ^ 1) * width + bin]);
                    }
                    let so_far = best.map_or(0.0, |best| best.2);
                    let better = best_cell(&cells[node * width..][..width], totals[node], least, so_far);
                    *best = better.map(|(bin, gain)| (column, bin << shift, gain)).or(*best);
                }
                *parents = cells;
            }
            let level = placed(columns, seen, (&best, &totals), least);
            for one in seen.iter_mut() {
                let split = level[one.node as usize];
                one.node = 2 * one.node
                    + u32::from(columns[split.column as usize].bins[one.row as usize] > split.bin);
            }
            splits.extend(level);
        }
        let leaves = totals(seen, 1 << depth).into_iter();
        Self { splits, leaves: leaves.map(|sums| rate * sums[0] / (sums[1] + least)).collect() }
    }

    /// Adds each row's leaf to its score. A block of rows goes down a level at a time, so that none waits for another.
    pub fn add_to(&self, scores: &mut [f64], columns: &[&Binned]) {
        let tests: Vec<(&[u16], u16)> =
            self.splits.iter().map(|split| (&columns[split.column as usize].bins[..], split.bin)).collect();
        for (first, scores) in (0..).step_by(64).zip(scores.chunks_mut(64)) {
            let mut nodes = [0; 64];
            for _ in 0..self.leaves.len().ilog2() {
                for (row, node) in (first..first + scores.len()).zip(&mut nodes) {
                    let (bins, last) = tests[*node];
                    *node = 2 * *node + 1 + usize::from(bins[row] > last);
                }
            }
            scores.iter_mut().zip(nodes).for_each(|(score, node)| *score += self.leaves[node - tests.len()]);
        }
    }

    /// The sum of the leaves of trees of one depth. `inputs` has a value for each of the columns.
    pub fn sum(trees: &[Self], inputs: &[f64]) -> f64 {
        let mut sum = 0.0;
        for trees in trees.chunks(8) {
            let mut nodes = [0; 8];
            for _ in 0..trees[0].leaves.len().ilog2() {
                for (tree, node) in trees.iter().zip(&mut nodes) {
                    let split = &tree.splits[*node];
                    *node = 2 * *node + 1 + usize::from(inputs[split.column as usize] > split.edge);
                }
            }
            let leaves = trees.iter().zip(nodes).map(|(tree, node)| tree.leaves[node - tree.splits.len()]);
            sum += leaves.sum::<f64>();
        }
        sum
    }
}

/// Places each node's split among the fine bins of the two coarse ones that it parts.
fn placed(
    columns: &[&Binned],
    seen: &[Seen],
    (coarse, totals): (&[Option<Coarse>], &[Sums]),
    least: f64,
) -> Vec<Split> {
    // The first cell holds all the earlier bins, and the last all the later ones.
    let mut windows: Vec<(&[u16], usize, Vec<Sums>)> = (coarse.iter().map(|split| split.unwrap_or_default()))
        .map(|(column, first, _)| {
            (&columns[column].bins[..], first, vec![[0.0; 2]; (2 << columns[column].shift) + 2])
        })
        .collect();
    for one in seen {
        let (bins, first, cells) = &mut windows[one.node as usize];
        let index = (usize::from(bins[one.row as usize]) + 1).saturating_sub(*first).min(cells.len() - 1);
        cells[index] = plus(cells[index], one.sums);
    }
    let split = |node: usize| {
        let (column, first, _) = coarse[node]?;
        let bin = first + best_cell(&windows[node].2, totals[node], least, 0.0)?.0 - 1;
        Some(Split { column: column as u32, bin: bin as u16, edge: *columns[column].edges.get(bin)? })
    };
    (0..coarse.len()).map(|node| split(node).unwrap_or(NO_SPLIT)).collect()
}
