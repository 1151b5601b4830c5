//! The centres of a cover, with exact nearest-neighbour search in L1.

use super::tiles::{Query, Tiles};
use crate::error::Result;
use crate::model::{Entry, SparseMatrix, l1, to_dense};
use std::cell::{RefCell, RefMut};

/// Distances are compared to this precision. Ties are common in L1, and rounding must not send one belief to two balls.
const TIE: f64 = 1e-10;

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
        let mut best = (u64::MAX, 0, f64::INFINITY);
        self.tiles.narrowing_search(&mut self.query(point), 0, best.2, |center| {
            let distance = l1(point, self.get(center));
            let candidate = ((distance / TIE + 0.5) as u64, center as u32, distance);
            best = if candidate < best { candidate } else { best };
            best.2 + TIE
        });
        (best.1, best.2)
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

#[test]
fn rounding_does_not_decide_a_tie() {
    let mut centers = Centers::new(2);
    [0.1, 0.5].iter().for_each(|&first| centers.push(&[(0, first), (1, 1.0 - first)]).unwrap());
    let nearest = |first: f64| centers.nearest(&[(0, first), (1, 1.0 - first)]).0;
    assert_eq!([0.3 - 1e-15, 0.3, 0.1 + 0.2, 0.3 + 1e-15, 0.3 + 1e-8].map(nearest), [0, 0, 0, 0, 1]);
}
