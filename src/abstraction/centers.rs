//! The centres of a cover, with exact nearest-neighbour search in L1.

use super::tiles::{Query, Tiles};
use crate::error::Result;
use crate::model::{Entry, SparseMatrix, l1, to_dense};
use std::cell::{RefCell, RefMut};

/// The centres of a cover. Centres and queries are beliefs: they sum to 1, within 1%.
#[derive(Clone, Debug)]
pub struct Centers {
    dimension: usize,
    points: SparseMatrix,
    tiles: Tiles,
    query: RefCell<Query>,
}

impl Centers {
    pub fn new(dimension: usize) -> Self {
        Self {
            dimension,
            points: SparseMatrix::default(),
            tiles: Tiles::new(dimension),
            query: RefCell::default(),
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
        self.tiles.push(point.iter().copied())?;
        self.points.push_row(point.iter().copied());
        Ok(())
    }

    /// Roughly how far apart the centres are: the smallest distance among the first 64.
    pub fn separation(&self) -> f64 {
        let pairs = (0..self.len().min(64)).flat_map(|first| (0..first).map(move |second| (first, second)));
        pairs.map(|(first, second)| l1(self.get(first), self.get(second))).fold(2.0, f64::min)
    }

    /// The work of one search, for budgets.
    pub fn search_work(&self, point: &[Entry]) -> usize {
        point.len() * (2 + self.len() / 32)
    }

    /// The nearest centre and its distance; the first, in a tie. There must be a centre.
    pub fn nearest(&self, point: &[Entry]) -> (u32, f64) {
        let mut best = (f64::INFINITY, 0);
        self.tiles.narrowing_search(&mut self.query(point), 0, best.0, |center| {
            let candidate = (l1(point, self.get(center)), center as u32);
            best = if candidate < best { candidate } else { best };
            best.0
        });
        (best.1, best.0)
    }

    /// Whether any centre is within `radius`.
    pub fn covers(&self, point: &[Entry], radius: f64) -> bool {
        self.tiles.any(&self.query(point), radius, |center| l1(point, self.get(center)) <= radius)
    }

    /// Every centre within `radius`, in order, with its distance.
    pub fn within(&self, point: &[Entry], radius: f64, out: &mut Vec<Entry>) {
        out.clear();
        self.tiles.any(&self.query(point), radius, |center| {
            out.extend(Some((center as u32, l1(point, self.get(center)))).filter(|entry| entry.1 <= radius));
            false
        });
    }

    fn query(&self, point: &[Entry]) -> RefMut<'_, Query> {
        let mut query = self.query.borrow_mut();
        query.load(point.iter().copied(), point.iter().map(|entry| entry.1).sum());
        query
    }
}
