//! The L1 kernel: exact nearest-centre search, with a coarse first pass in 16-bit SIMD.
//!
//! For points that are not negative, ‖p − c‖₁ = ‖p‖₁ + ‖c‖₁ − 2 Σ min(pᵢ, cᵢ). The sum runs over the support of p
//! alone, so one kernel serves dense and sparse beliefs. The coarse sums only rule centres out; those that remain are
//! measured in doubles.

use crate::error::Result;
use crate::limits;
use crate::model::{Entry, SparseMatrix, l1, to_dense};
use std::cell::RefCell;
use wide::i16x8;

const LANES: usize = 8;
const VECTORS: usize = 4;
/// Centres in a tile, which is stored coordinate by coordinate.
const TILE: usize = LANES * VECTORS;
/// Quantised mass of a belief, with room for one that sums to a little over 1.
const UNIT: f64 = 32_000.0;

/// The centres of a cover. Centres and queries are beliefs: they sum to 1, within 1%.
#[derive(Clone, Debug)]
pub struct Centers {
    dimension: usize,
    points: SparseMatrix,
    tiles: Vec<[i16x8; VECTORS]>,
    least_mass: f64,
    scratch: RefCell<Scratch>,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    query: Vec<(u32, i16x8)>,
    overlaps: Vec<[i16x8; VECTORS]>,
    /// The query's mass, and how much of it quantising lost.
    mass: f64,
    lost: f64,
}

impl Centers {
    pub fn new(dimension: usize) -> Self {
        Self {
            dimension,
            points: SparseMatrix::default(),
            tiles: Vec::new(),
            least_mass: 2.0,
            scratch: RefCell::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.points.rows()
    }

    pub fn get(&self, center: usize) -> &[Entry] {
        self.points.row(center)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Entry]> {
        self.points.iter()
    }

    pub fn to_dense(&self) -> Vec<Vec<f64>> {
        self.iter().map(|center| to_dense(center, self.dimension)).collect()
    }

    pub fn push(&mut self, point: &[Entry]) -> Result<()> {
        let (tile, place) = (self.len() / TILE, self.len() % TILE);
        if place == 0 {
            limits::COVER_CELLS.check((self.len() + TILE) as u64 * self.dimension as u64)?;
            self.tiles.resize((tile + 1) * self.dimension, [i16x8::ZERO; VECTORS]);
        }
        for &(state, mass) in point {
            self.tiles[tile * self.dimension + state as usize][place / LANES].as_mut_array()[place % LANES] =
                (mass * UNIT) as i16;
        }
        self.least_mass = self.least_mass.min(point.iter().map(|entry| entry.1).sum());
        self.points.push_row(point.iter().copied());
        Ok(())
    }

    /// About how far apart the centres are: the least distance among the first few dozen.
    pub fn separation(&self) -> f64 {
        let pairs = (0..self.len().min(64)).flat_map(|first| (0..first).map(move |second| (first, second)));
        pairs.map(|(first, second)| l1(self.get(first), self.get(second))).fold(2.0, f64::min)
    }

    /// The work of one search, for budgets.
    pub fn search_work(&self, point: &[Entry]) -> usize {
        point.len() * (2 + self.len() / TILE)
    }

    /// The nearest centre and its distance; the first, in a tie. There must be a centre.
    pub fn nearest(&self, point: &[Entry]) -> (u32, f64) {
        self.nearest_from(0, point, (0, f64::INFINITY))
    }

    /// The nearest of `best` and the centres from `first` on.
    pub fn nearest_from(&self, first: usize, point: &[Entry], mut best: (u32, f64)) -> (u32, f64) {
        if first + 2 >= self.len() {
            for center in first..self.len() {
                best = self.closer(best, center, point);
            }
            return best;
        }
        let scratch = &mut *self.scratch.borrow_mut();
        scratch.load(point);
        let mut top = i16x8::ZERO;
        for tile in first / TILE..self.len().div_ceil(TILE) {
            let sums = self.overlap(tile, &scratch.query);
            top = top.max(sums[0].max(sums[1]).max(sums[2].max(sums[3])));
            scratch.overlaps.push(sums);
        }
        // The coarse winner goes first, so that its exact distance rules out nearly all the rest.
        let mut floor = top.reduce_max();
        while floor >= self.least_overlap(scratch, best.1) {
            for (tile, sums) in (first / TILE..).zip(&scratch.overlaps) {
                self.each_reaching(tile, sums, floor, |center| best = self.closer(best, center, point));
            }
            let needed = self.least_overlap(scratch, best.1);
            if needed >= floor {
                break;
            }
            floor = needed;
        }
        best
    }

    /// Whether any centre is within `radius`.
    pub fn covers(&self, point: &[Entry], radius: f64) -> bool {
        let scratch = &mut *self.scratch.borrow_mut();
        scratch.load(point);
        let floor = self.least_overlap(scratch, radius);
        (0..self.len().div_ceil(TILE)).any(|tile| {
            let mut found = false;
            self.each_reaching(tile, &self.overlap(tile, &scratch.query), floor, |center| {
                found = found || l1(point, self.get(center)) <= radius;
            });
            found
        })
    }

    /// Every centre within `radius`, in order, with its distance.
    pub fn within(&self, point: &[Entry], radius: f64, out: &mut Vec<Entry>) {
        let scratch = &mut *self.scratch.borrow_mut();
        scratch.load(point);
        let floor = self.least_overlap(scratch, radius);
        out.clear();
        for tile in 0..self.len().div_ceil(TILE) {
            self.each_reaching(tile, &self.overlap(tile, &scratch.query), floor, |center| {
                out.extend(
                    Some((center as u32, l1(point, self.get(center)))).filter(|entry| entry.1 <= radius),
                );
            });
        }
    }

    #[inline]
    fn closer(&self, best: (u32, f64), center: usize, point: &[Entry]) -> (u32, f64) {
        if best.0 as usize == center && best.1.is_finite() {
            return best;
        }
        let distance = l1(point, self.get(center));
        if (distance, center as u32) < (best.1, best.0) { (center as u32, distance) } else { best }
    }

    /// Σ min(pᵢ, cᵢ), quantised, for each centre of a tile.
    #[inline]
    fn overlap(&self, tile: usize, query: &[(u32, i16x8)]) -> [i16x8; VECTORS] {
        let tile = &self.tiles[tile * self.dimension..][..self.dimension];
        let mut sums = [i16x8::ZERO; VECTORS];
        for &(state, mass) in query {
            let column = &tile[state as usize];
            for vector in 0..VECTORS {
                sums[vector] += mass.min(column[vector]);
            }
        }
        sums
    }

    /// The least coarse overlap that a centre within `distance` can have.
    fn least_overlap(&self, scratch: &Scratch, distance: f64) -> i16 {
        ((scratch.mass + self.least_mass - distance) / 2.0 * UNIT - scratch.lost - 1.0).max(0.0) as i16
    }

    #[inline]
    fn each_reaching(&self, tile: usize, sums: &[i16x8; VECTORS], floor: i16, mut visit: impl FnMut(usize)) {
        let below = i16x8::splat(floor - 1);
        if !sums[0].max(sums[1]).max(sums[2].max(sums[3])).simd_gt(below).any() {
            return;
        }
        let mut lanes =
            (0..VECTORS).fold(0, |lanes, v| lanes | sums[v].simd_gt(below).to_bitmask() << (v * LANES));
        while lanes != 0 {
            let center = tile * TILE + lanes.trailing_zeros() as usize;
            if center < self.len() {
                visit(center);
            }
            lanes &= lanes - 1;
        }
    }
}

impl Scratch {
    fn load(&mut self, point: &[Entry]) {
        self.query.clear();
        self.overlaps.clear();
        (self.mass, self.lost) = (0.0, 0.0);
        for &(state, mass) in point {
            let coarse = (mass * UNIT) as i16;
            self.mass += mass;
            // Rounding down costs each term under one unit, and never more than the term itself.
            self.lost += (mass * UNIT).min(1.0);
            if coarse > 0 {
                self.query.push((state, i16x8::splat(coarse)));
            }
        }
    }
}
