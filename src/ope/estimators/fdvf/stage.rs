//! FDVF's equations at one step: for each memory z, (NᵀD⁻¹N + λ·diag p̂(f | z)) δ = NᵀD⁻¹e.
//!
//! N[g, f] counts the rows with instrument g and future f, D holds N's row sums, and e[g] = Σ μ(y − c).

use super::segments::{Segment, Segments, Sequences};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

/// Keeps a block solvable when there is no shrinkage.
const RIDGE: f64 = 1e-9;
const RELATIVE_RIDGE: f64 = 1e-14;

/// The (z, o) cells and the (z, f) columns of all stages.
#[derive(Default)]
pub struct Symbols {
    cells: Sequences,
    columns: Sequences,
}

/// Where V is read: a cell and a column.
#[derive(Clone, Copy)]
struct ValueIndex {
    cell: u32,
    column: u32,
}

impl Symbols {
    fn index(&mut self, segment: Segment, ahead: usize, observations: usize) -> ValueIndex {
        ValueIndex {
            cell: self.cells.index_of(segment.memory_and(ahead, 1)),
            column: self.columns.index_of(segment.memory_and(ahead, observations)),
        }
    }
}

/// V = c + δ at one step. All is 0 to begin with.
pub struct Values {
    /// Σμy and Σμ by cell.
    sums: Vec<[f64; 2]>,
    /// What a cell with no weight is worth.
    mean: f64,
    corrections: Vec<f64>,
    /// What was last written, so that a step costs no more than its own equations.
    written: Vec<ValueIndex>,
}

impl Values {
    pub fn new(symbols: &Symbols) -> Self {
        let (sums, corrections) = (vec![[0.0; 2]; symbols.cells.len()], vec![0.0; symbols.columns.len()]);
        Self { sums, mean: 0.0, corrections, written: Vec::new() }
    }

    fn base(&self, cell: u32) -> f64 {
        let [sum, weight] = self.sums[cell as usize];
        if weight > 0.0 { sum / weight } else { self.mean }
    }

    /// V at a segment's own row, which sees so many observations. A future that had no equation has no correction.
    pub fn of(&self, symbols: &Symbols, segment: Segment, observations: usize) -> f64 {
        let base = symbols.cells.get(segment.memory_and(0, 1)).map_or(self.mean, |cell| self.base(cell));
        let column = symbols.columns.get(segment.memory_and(0, observations));
        base + column.map_or(0.0, |column| self.corrections[column as usize])
    }

    fn at(&self, index: ValueIndex) -> f64 {
        self.base(index.cell) + self.corrections[index.column as usize]
    }
}

/// One segment's part in the equations.
struct Term {
    segment: u32,
    instrument: u32,
    /// The future's index within its block.
    future: u32,
    here: ValueIndex,
    /// None if nothing more is earned.
    next: Option<ValueIndex>,
    first: bool,
}

/// The terms of one memory, in order of instrument, and the column of each of its futures.
#[derive(Default)]
struct Block {
    terms: Vec<Term>,
    columns: Vec<u32>,
}

impl Block {
    /// For each instrument that has data: its terms, and its entry of D.
    fn rows<'b>(&'b self, moments: &'b [[f64; 3]]) -> impl Iterator<Item = (&'b [Term], f64)> {
        let rows = self.terms.chunk_by(|a, b| a.instrument == b.instrument);
        let count = |terms: &[Term]| terms.iter().map(|term| moments[term.segment as usize][0]).sum();
        rows.map(move |terms| (terms, count(terms))).filter(|row| row.1 > 0.0)
    }
}

pub struct Stage {
    blocks: Vec<Block>,
}

impl Stage {
    /// For a step, counted from 0, that `later` steps follow.
    pub fn new(segments: &Segments, step: usize, later: usize, symbols: &mut Symbols) -> Self {
        let (here, next) = (segments.shape.future.min(later + 1), segments.shape.future.min(later));
        let (mut memories, mut instruments, mut futures) = Default::default();
        let mut blocks: Vec<Block> = Vec::new();
        // A row whose successor is unknown is left out. Counting that successor as 0 would bias every step.
        for (number, segment) in segments.at_step(step).filter(|(_, segment)| segment.knows(next)) {
            let memory = Sequences::index_of(&mut memories, segment.memory_and(0, 0)) as usize;
            blocks.resize_with(blocks.len().max(memory + 1), Block::default);
            let (block, here) = (&mut blocks[memory], symbols.index(segment, 0, here));
            let future = *rustc_hash::FxHashMap::entry(&mut futures, here.column).or_insert_with(|| {
                block.columns.push(here.column);
                block.columns.len() as u32 - 1
            });
            block.terms.push(Term {
                segment: number,
                instrument: Sequences::index_of(&mut instruments, segment.instrument()),
                future,
                here,
                next: (next > 0 && !segment.terminates()).then(|| symbols.index(segment, 1, next)),
                first: segment.is_first(),
            });
        }
        for block in &mut blocks {
            block.terms.sort_unstable_by_key(|term| (term.instrument, term.segment));
        }
        Self { blocks }
    }

    /// The numbers that the terms and the factors hold.
    pub fn size(&self) -> u64 {
        self.blocks.iter().map(|one| 4 * one.terms.len() as u64 + (one.columns.len() as u64).pow(2)).sum()
    }

    pub fn work(&self) -> f64 {
        let cube = |block: &Block| libm::pow(block.columns.len() as f64, 3.0) / 3.0 + 100.0;
        4.0 * self.size() as f64 + self.blocks.iter().map(cube).sum::<f64>()
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.blocks.iter().flat_map(|block| &block.terms)
    }

    /// Factors each block's matrix, which doesn't depend on V. A block that can't be factored gets no correction.
    pub fn factor(&self, moments: &[[f64; 3]], shrinkage: f64) -> Vec<Option<Cholesky<f64, Dyn>>> {
        let factor = |block: &Block| {
            let size = block.columns.len();
            let (mut matrix, mut row) = (DMatrix::zeros(size, size), vec![0.0; size]);
            let total: f64 = block.rows(moments).map(|row| row.1).sum();
            let mut seen = Vec::new();
            for (terms, rows) in block.rows(moments) {
                for term in terms {
                    let (future, count) = (term.future as usize, moments[term.segment as usize][0]);
                    if row[future] == 0.0 && count > 0.0 {
                        seen.push(future);
                    }
                    row[future] += count;
                }
                for &i in &seen {
                    seen.iter().for_each(|&j| matrix[(j, i)] += row[i] * row[j] / rows);
                    matrix[(i, i)] += shrinkage * row[i] / total;
                }
                seen.drain(..).for_each(|future| row[future] = 0.0);
            }
            (0..size).for_each(|i| matrix[(i, i)] += RIDGE + RELATIVE_RIDGE * total);
            matrix.cholesky()
        };
        self.blocks.iter().map(factor).collect()
    }

    /// Finds V_h from V_{h+1}.
    pub fn back_up(
        &self,
        moments: &[[f64; 3]],
        factors: &[Option<Cholesky<f64, Dyn>>],
        discount: f64,
        later: &Values,
        values: &mut Values,
    ) {
        for index in values.written.drain(..) {
            (values.sums[index.cell as usize], values.corrections[index.column as usize]) = ([0.0; 2], 0.0);
        }
        // Σμy and Σμ.
        let target = |term: &Term| {
            let [_, ratios, rewards] = moments[term.segment as usize];
            [rewards + discount * ratios * term.next.map_or(0.0, |next| later.at(next)), ratios]
        };
        let mut all = [0.0; 2];
        for term in self.terms() {
            let [sum, weight] = target(term);
            for sums in [&mut values.sums[term.here.cell as usize], &mut all] {
                *sums = [sums[0] + sum, sums[1] + weight];
            }
            values.written.push(term.here);
        }
        values.mean = if all[1] > 0.0 { all[0] / all[1] } else { later.mean };
        for (block, factor) in self.blocks.iter().zip(factors) {
            let Some(factor) = factor else { continue };
            let mut right = DVector::zeros(block.columns.len());
            for (terms, rows) in block.rows(moments) {
                let residual = |term: &Term| {
                    let [sum, weight] = target(term);
                    sum - weight * values.base(term.here.cell)
                };
                let mean = terms.iter().map(residual).sum::<f64>() / rows;
                terms
                    .iter()
                    .for_each(|term| right[term.future as usize] += moments[term.segment as usize][0] * mean);
            }
            factor.solve_mut(&mut right);
            for (&column, &correction) in block.columns.iter().zip(right.iter()) {
                values.corrections[column as usize] = correction;
            }
        }
    }

    /// The mean of V over the episodes' first rows.
    pub fn mean_at_start(&self, moments: &[[f64; 3]], values: &Values) -> f64 {
        let firsts =
            self.terms().filter(|term| term.first).map(|term| (moments[term.segment as usize][0], term));
        let (sum, episodes) = firsts
            .fold((0.0, 0.0), |(sum, all), (count, term)| (sum + count * values.at(term.here), all + count));
        sum / episodes
    }
}
