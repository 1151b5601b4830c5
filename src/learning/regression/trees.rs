//! Boosted trees on histograms. The folds are boosted side by side, and stop when their held-out error stops falling.
//!
//! The crates that do this need threads, or the platform's `exp`, so they would not give the same bits in WebAssembly.

use super::examples::Examples;
use super::loss::Problem;
use super::tree::{Binned, Growth, Seen, Tree};
use crate::error::Result;
use crate::numeric::Rng;
use crate::runtime::{Progress, each_in_parallel};

/// With more rows than this, trees take larger steps, and search longer for an interaction that no single split shows.
const MANY_ROWS: usize = 50_000;
const MOST_ROUNDS: usize = 250;
/// Each tree sees this share of the rows, and of the columns.
const SEEN: [f64; 2] = [0.6, 0.7];
/// A leaf holds at least this many rows, and is shrunk by as many.
const LEAF_ROWS: f64 = 4.0;

/// The boosting that leaves one fold out.
struct Boosting {
    training: Vec<usize>,
    scores: Vec<f64>,
    trees: Vec<Tree>,
    rng: Rng,
}

impl Boosting {
    fn round(&mut self, columns: &[&Binned], problem: Problem, growth: Growth) {
        let rows = self.training.iter().filter(|_| self.rng.happens(SEEN[0]));
        let mut seen: Vec<Seen> = rows
            .map(|&row| Seen { row: row as u32, node: 0, sums: problem.derivatives(row, self.scores[row]) })
            .collect();
        let mut order: Vec<usize> = (0..columns.len()).collect();
        self.rng.shuffle(&mut order);
        order.truncate(((SEEN[1] * order.len() as f64) as usize).max(6));
        let tree = Tree::grow(columns, &order, &mut seen, growth);
        tree.add_to(&mut self.scores, columns);
        self.trees.push(tree);
    }
}

/// For each fold, the trees that were grown without it.
pub struct Trees(Vec<Vec<Tree>>);

impl Trees {
    /// Learns what to add to each fold's `start`. Also returns each example's score, from the fold that did not see it.
    pub fn fit(
        examples: &Examples,
        columns: &[&Binned],
        problem: Problem,
        start: &(dyn Fn(usize) -> Vec<f64> + Sync),
        mut rng: Rng,
        progress: Progress,
    ) -> Result<(Self, Vec<f64>)> {
        let without = |fold: usize| {
            let training =
                (0..examples.len()).filter(|&row| usize::from(examples.fold_of[row]) != fold).collect();
            Boosting { training, scores: start(fold), trees: Vec::new(), rng: rng.fork() }
        };
        let mut folds: Vec<Boosting> = (0..examples.folds).map(without).collect();
        let held_out = |folds: &[Boosting]| {
            let rows = examples.fold_of.iter().enumerate();
            let scores: Vec<f64> = rows.map(|(row, &fold)| folds[usize::from(fold)].scores[row]).collect();
            (problem.total(&scores), scores)
        };
        let (mut best, mut rounds) = (held_out(&folds), 0);
        // Boosting stops after `patience` rounds that gain nothing.
        let (rate, patience) = if examples.len() > MANY_ROWS { (0.25, 20) } else { (0.15, 12) };
        let (depth, least) =
            ((examples.len().ilog2() / 3).clamp(2, 5), LEAF_ROWS * problem.loss.derivatives(0.0, 0.0)[1]);
        let growth = Growth { depth, least, rate };
        for round in 1..=MOST_ROUNDS {
            progress.report(round as f64 / MOST_ROUNDS as f64)?;
            each_in_parallel(&mut folds, |fold| fold.round(columns, problem, growth));
            let (error, scores) = held_out(&folds);
            // A gain of under a twentieth of a row's own error is not worth another round.
            if error < best.0 - 0.05 * best.0.max(1e-3) / examples.len() as f64 {
                (best, rounds) = ((error, scores), round);
            } else if round - rounds >= patience {
                break;
            }
        }
        folds.iter_mut().for_each(|fold| fold.trees.truncate(rounds));
        Ok((Self(folds.into_iter().map(|fold| fold.trees).collect()), best.1))
    }

    /// `inputs` has a value for each of the columns.
    #[inline]
    pub fn predict(&self, inputs: &[f64], fold: usize) -> f64 {
        Tree::sum(&self.0[fold], inputs)
    }
}
