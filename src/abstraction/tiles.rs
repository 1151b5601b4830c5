//! The coarse pass of a search in L1: 16-bit SIMD that rules out most centres. The caller measures the rest exactly.
//!
//! For points that are not negative, ‖p − c‖₁ = ‖p‖₁ + ‖c‖₁ − 2 Σ min(pᵢ, cᵢ). That sum, the overlap, runs over the support
//! of p alone, so one kernel serves dense and sparse beliefs.

use crate::error::Result;
use crate::limits;
use crate::model::Entry;
use std::ops::Range;
use wide::i16x8;

const LANES: usize = 8;
/// SIMD vectors in a tile. With more, the sums and their operands no longer fit in registers.
const VECTORS: usize = 6;
const TILE: usize = LANES * VECTORS;
/// The integer that stands for a mass of 1. It leaves room in 16 bits for a belief that sums to a little over 1.
const UNIT: f64 = 32_000.0;

/// One number for each centre of a tile.
type Column = [i16x8; VECTORS];

/// Centres in tiles, each stored coordinate by coordinate. Centres and queries sum to 1, within 1%.
#[derive(Clone, Debug)]
pub struct Tiles {
    dimension: usize,
    len: usize,
    /// Each tile has an allocation of its own, since growing a shared one would treble the peak memory of a large cover.
    tiles: Vec<Vec<Column>>,
    least_mass: f64,
}

/// A point to search for, with the search's buffers.
#[derive(Clone, Debug, Default)]
pub struct Query {
    coordinates: Vec<(u32, i16)>,
    /// The coarse overlap of a centre of mass m at distance d is at least this, plus (m − d) / 2 in units.
    base: f64,
    overlaps: Vec<Column>,
    /// For each tile, the greatest overlap in each lane.
    peaks: Vec<i16x8>,
}

/// `mass` in units, rounded down by at most 1. A cast would give the same, but is slow in WebAssembly.
#[inline]
fn quantise(mass: f64) -> i16 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (mass * UNIT - 0.5 + ROUNDER).to_bits() as i16
}

impl Query {
    /// `entries` may leave out some of the point's `mass`, which speeds the pass and lets more centres through it.
    #[inline]
    pub fn load(&mut self, entries: impl Iterator<Item = Entry>, mass: f64) {
        self.coordinates.clear();
        let mut kept = 0;
        entries.for_each(|(state, mass)| {
            self.coordinates.push((state, quantise(mass)));
            kept += i32::from(quantise(mass));
        });
        // The overlap loses at most the mass that was not kept, and one unit for each centre's coordinate.
        self.base = f64::from(kept) - self.coordinates.len() as f64 - mass / 2.0 * UNIT - 1.0;
    }
}

impl Tiles {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, len: 0, tiles: Vec::new(), least_mass: 2.0 }
    }

    pub fn push(&mut self, point: impl Iterator<Item = Entry>) -> Result<()> {
        let (tile, index) = (self.len / TILE, self.len % TILE);
        if index == 0 {
            limits::COVER_CELLS.check((self.len + TILE) as u64 * self.dimension as u64)?;
            self.tiles.push(vec![[i16x8::ZERO; VECTORS]; self.dimension]);
        }
        let mut total = 0.0;
        for (state, mass) in point {
            let column = &mut self.tiles[tile][state as usize];
            column[index / LANES].as_mut_array()[index % LANES] = quantise(mass);
            total += mass;
        }
        self.least_mass = self.least_mass.min(total);
        self.len += 1;
        Ok(())
    }

    /// Calls `visit` with each centre that may be within `radius`, in order, until it returns true.
    pub fn any(&self, query: &Query, radius: f64, mut visit: impl FnMut(usize) -> bool) -> bool {
        let threshold = self.least_overlap(query, radius);
        self.tiles.iter().enumerate().any(|(tile, columns)| {
            let sums = overlap(columns, &query.coordinates);
            reaches(peak(&sums), threshold) && self.reaching(tile, &sums, threshold).any(&mut visit)
        })
    }

    /// Calls `visit` with each centre from `first` on that may be within `radius`. `visit` returns the radius to go on with.
    #[inline]
    pub fn narrowing_search(
        &self,
        query: &mut Query,
        first: usize,
        radius: f64,
        mut visit: impl FnMut(usize) -> f64,
    ) {
        let tiles = first / TILE..self.len.div_ceil(TILE);
        let top = self.scan(query, tiles.clone());
        let mut threshold = self.least_overlap(query, radius);
        if top < threshold {
            return;
        }
        // The centre with the greatest overlap goes first, so that its distance rules out nearly all the rest.
        let top_tile = tiles.clone().find(|&tile| reaches(query.peaks[tile], top));
        let best = top_tile.and_then(|tile| self.reaching(tile, &query.overlaps[tile], top).next());
        if let Some(center) = best.filter(|&center| center >= first) {
            threshold = self.least_overlap(query, visit(center));
        }
        for tile in tiles.filter(|&tile| reaches(query.peaks[tile], threshold)) {
            let others = self.reaching(tile, &query.overlaps[tile], threshold);
            others
                .filter(|&center| center >= first && Some(center) != best)
                .for_each(|center| _ = visit(center));
        }
    }

    /// Fills the query's buffers for these tiles, and returns the greatest overlap.
    #[inline(never)]
    fn scan(&self, query: &mut Query, tiles: Range<usize>) -> i16 {
        query.overlaps.resize(tiles.end, [i16x8::ZERO; VECTORS]);
        query.peaks.resize(tiles.end, i16x8::ZERO);
        let (mut top, coordinates) = (i16x8::splat(-1), &query.coordinates[..]);
        let buffers = query.overlaps[tiles.start..].iter_mut().zip(&mut query.peaks[tiles.start..]);
        for ((sums, most), tile) in buffers.zip(&self.tiles[tiles.start..]) {
            *sums = overlap(tile, coordinates);
            *most = peak(sums);
            top = top.max(*most);
        }
        top.reduce_max()
    }

    /// The least coarse overlap that a centre within `distance` can have.
    #[inline]
    fn least_overlap(&self, query: &Query, distance: f64) -> i16 {
        ((query.base + (self.least_mass - distance) / 2.0 * UNIT) as i32).clamp(0, i16::MAX.into()) as i16
    }

    /// The centres of a tile whose overlap is at least `threshold`.
    #[inline]
    fn reaching(&self, tile: usize, sums: &Column, threshold: i16) -> impl Iterator<Item = usize> {
        let (below, mut lanes) = (i16x8::splat(threshold - 1), 0);
        for (vector, sum) in sums.iter().enumerate() {
            lanes |= u64::from(sum.simd_gt(below).to_bitmask()) << (vector * LANES);
        }
        std::iter::from_fn(move || {
            let center = tile * TILE + lanes.trailing_zeros() as usize;
            let found = lanes != 0 && center < self.len;
            lanes &= lanes.wrapping_sub(1);
            found.then_some(center)
        })
    }
}

#[inline(always)]
fn overlap(tile: &[Column], coordinates: &[(u32, i16)]) -> Column {
    let mut sums = [i16x8::ZERO; VECTORS];
    let Some(last) = tile.len().checked_sub(1) else { return sums };
    for &(state, mass) in coordinates {
        // The clamp never changes the index. It removes the bounds check, at which browsers would spill registers.
        let (column, mass) = (&tile[last.min(state as usize)], i16x8::splat(mass));
        for vector in 0..VECTORS {
            sums[vector] += mass.min(column[vector]);
        }
    }
    sums
}

#[inline(always)]
fn peak(sums: &Column) -> i16x8 {
    sums[1..].iter().fold(sums[0], |most, &sum| most.max(sum))
}

#[inline(always)]
fn reaches(sums: i16x8, threshold: i16) -> bool {
    sums.simd_gt(i16x8::splat(threshold - 1)).any()
}
