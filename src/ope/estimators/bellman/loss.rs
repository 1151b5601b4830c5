//! The Bellman losses as quadratics in the weights, and their minimisers.
//!
//! Write G = Σxxᵀ, X = Σxvᵀ, Y = Σv_A v_Bᵀ and z = (γw′, 1). The paper's loss is M = wᵀGw − 2wᵀXz + zᵀYz. LSTD's loss P has
//! XᵀG⁻¹X in place of Y. M ⪰ P in the population, but on small data M is indefinite, so we minimise P + t(M − P).

use crate::model::{Entry, effective_horizon};
use nalgebra::{DMatrix, DVector};

/// A prior: each weight gets this fraction of a tuple, whose reward and successor are the data's mean.
const PRIOR: f64 = 0.1;
const LEAST_MIXING: f64 = 1.0 / 64.0;

/// The moments, as they are added up.
pub struct Sums<'m> {
    weights: usize,
    /// The numbers of episodes and of tuples.
    counts: &'m mut [f64],
    start: &'m mut [f64],
    /// G, X and Y, each with rows of `weights + 1` numbers.
    tables: &'m mut [f64],
}

impl<'m> Sums<'m> {
    pub fn size(weights: usize) -> usize {
        2 + weights + (3 * weights + 1) * (weights + 1)
    }

    pub fn new(moments: &'m mut [f64], weights: usize) -> Self {
        let (counts, rest) = moments.split_at_mut(2);
        let (start, tables) = rest.split_at_mut(weights);
        Self { weights, counts, start, tables }
    }

    pub fn add_start(&mut self, count: f64, value: &[Entry]) {
        self.counts[0] += count;
        value.iter().for_each(|&(weight, height)| self.start[weight as usize] += count * height);
    }

    pub fn add(&mut self, count: f64, taken: &[Entry], [first, second]: [&[Entry]; 2]) {
        self.counts[1] += count;
        self.outer(0, count, taken, taken);
        self.outer(1, count / 2.0, taken, first);
        self.outer(1, count / 2.0, taken, second);
        self.outer(2, count, first, second);
    }

    #[inline]
    fn outer(&mut self, table: usize, count: f64, left: &[Entry], right: &[Entry]) {
        for &(i, x) in left {
            let row = &mut self.tables[(table * self.weights + i as usize) * (self.weights + 1)..];
            right.iter().for_each(|&(j, y)| row[j as usize] += count * x * y);
        }
    }
}

pub struct Quadratic {
    /// The mean of φ(b₁) ⊗ π(b₁).
    pub start: DVector<f64>,
    pub tuples: f64,
    /// None for the infinite sum, which has one block of weights. Otherwise each step has its own.
    horizon: Option<usize>,
    discount: f64,
    gram: DMatrix<f64>,
    /// X, G⁻¹X, XᵀG⁻¹X and Y. The last column of each belongs to the reward.
    cross: DMatrix<f64>,
    backup: DMatrix<f64>,
    projected: DMatrix<f64>,
    sampled: DMatrix<f64>,
    unvisited: f64,
}

/// A matrix to add to the Hessian of one block of weights.
pub type Penalty<'p> = &'p dyn Fn(usize) -> DMatrix<f64>;

impl Quadratic {
    pub fn new(moments: &[f64], weights: usize, discount: f64, horizon: Option<usize>) -> Option<Self> {
        let (episodes, tuples, tables) = (moments[0], moments[1], &moments[2 + weights..]);
        if tuples <= 0.0 || moments.iter().any(|moment| !moment.is_finite()) {
            return None;
        }
        let cell = |table: usize, i: usize, j: usize| tables[(table * weights + i) * (weights + 1) + j];
        // The features sum to 1, so the columns of X sum to Σv.
        let mean: Vec<f64> =
            (0..=weights).map(|j| (0..weights).map(|i| cell(1, i, j)).sum::<f64>() / tuples).collect();
        let start = DVector::from_column_slice(&moments[2..2 + weights]) / episodes;
        let unseen = (0..weights).filter(|&i| cell(0, i, i) == 0.0);
        let unvisited =
            unseen.fold(0.0, |sum, i| sum + (episodes * start[i] + tuples * mean[i])) / (episodes + tuples);
        let gram = DMatrix::from_fn(weights, weights, |i, j| cell(0, i, j) + PRIOR * f64::from(i == j));
        let cross = DMatrix::from_fn(weights, weights + 1, |i, j| cell(1, i, j) + PRIOR * mean[j]);
        let sampled = DMatrix::from_fn(weights + 1, weights + 1, |i, j| {
            (cell(2, i, j) + cell(2, j, i)) / 2.0 + PRIOR * weights as f64 * mean[i] * mean[j]
        });
        let backup = gram.clone().cholesky()?.solve(&cross);
        let projected = cross.tr_mul(&backup);
        Some(Self { start, tuples, horizon, discount, gram, cross, backup, projected, sampled, unvisited })
    }

    /// The share of the target's next moves, from the logged beliefs, that fall on a weight with no data.
    pub fn unvisited_mass(&self) -> f64 {
        self.unvisited
    }

    /// The first t in 1, ½, …, 1/64 for which P/2 + t(M − P) is positive definite and the estimate is a possible value, or else
    /// 0; with the weights that it gives.
    pub fn guarded(&self, [low, high]: [f64; 2]) -> Option<(f64, DVector<f64>)> {
        let halvings = std::iter::successors(Some(1.0), |mixing| Some(mixing / 2.0));
        let allowed = halvings.take_while(|&mixing| mixing >= LEAST_MIXING);
        let convex = allowed.filter(|mixing| self.eliminate(2.0 * mixing, None).is_some());
        let mut solved = convex.filter_map(|mixing| Some((mixing, self.minimize(mixing)?)));
        solved
            .find(|(_, weights)| (low..=high).contains(&self.start.dot(weights)))
            .or_else(|| Some((0.0, self.minimize(0.0)?)))
    }

    /// n·μᵀG⁻¹μ, where μ is the mean of the features under the target's fitted occupancy. With bins it is Σ d_e²/d_b.
    pub fn coverage(&self) -> Option<f64> {
        let moves = self.discount * self.backup.columns(0, self.start.len());
        let steps = self.horizon.unwrap_or_else(|| effective_horizon(self.discount));
        let occupancy = (1..steps).fold(self.start.clone(), |later, _| &self.start + moves.tr_mul(&later));
        let mean = &occupancy / occupancy.sum();
        Some(self.tuples * mean.dot(&self.gram.clone().cholesky()?.solve(&mean)))
            .filter(|coverage| coverage.is_finite())
    }

    /// The weights of the first step that minimise P + t(M − P).
    pub fn minimize(&self, mixing: f64) -> Option<DVector<f64>> {
        if mixing > 0.0 {
            return self.eliminate(mixing, None)?.into_iter().next();
        }
        // P is 0 at a fixed point, which can be found without squaring the condition number.
        let weights = self.start.len();
        let (moves, rewards) =
            (self.discount * self.backup.columns(0, weights), self.backup.column(weights).into_owned());
        match self.horizon {
            Some(steps) => Some((1..steps).fold(rewards.clone(), |later, _| &rewards + &moves * later)),
            None => (DMatrix::identity(weights, weights) - moves).lu().solve(&rewards),
        }
    }

    /// Solves the block-tridiagonal normal equations from the last step backwards. None if they are not positive definite.
    /// Returns the weights of the first step, and with a penalty those of every step.
    pub fn eliminate(&self, mixing: f64, penalty: Option<Penalty>) -> Option<Vec<DVector<f64>>> {
        let (weights, discount) = (self.start.len(), self.discount);
        let successor = (1.0 - mixing) * &self.projected + mixing * &self.sampled;
        let later_hessian = discount * discount * successor.view((0, 0), (weights, weights));
        let later_gradient = discount * successor.column(weights).rows(0, weights);
        let coupling = (discount * self.cross.columns(0, weights)).transpose();
        let rewards = self.cross.column(weights).into_owned();
        let own =
            |step: usize| penalty.map_or_else(|| self.gram.clone(), |penalty| penalty(step) + &self.gram);
        let Some(steps) = self.horizon else {
            let hessian = own(0) + later_hessian - coupling.transpose() - coupling;
            return Some(vec![hessian.cholesky()?.solve(&(rewards - later_gradient))]);
        };
        // Each block is then `offset + gain·(the block before)`.
        let mut blocks: Vec<(DVector<f64>, DMatrix<f64>)> = Vec::new();
        for step in (0..steps).rev() {
            let (mut hessian, mut right) = (own(step), rewards.clone());
            if let Some((offset, gain)) = blocks.last() {
                hessian -= coupling.tr_mul(gain);
                right += coupling.tr_mul(offset);
            }
            if step > 0 {
                hessian += &later_hessian;
                right -= &later_gradient;
            }
            let factor = hessian.cholesky()?;
            if penalty.is_none() {
                blocks.clear();
            }
            blocks.push((factor.solve(&right), factor.solve(&coupling)));
        }
        let mut solved: Vec<DVector<f64>> = Vec::new();
        for (offset, gain) in blocks.into_iter().rev() {
            solved.push(match solved.last() {
                Some(before) => offset + gain * before,
                None => offset,
            });
        }
        Some(solved)
    }
}
