//! Classic problems, written from their published descriptions.

mod maintenance;
mod maze;
mod rock_sample;
mod t_maze;
mod tiger;

pub use maintenance::maintenance;
pub use maze::maze;
pub use rock_sample::rock_sample;
pub use t_maze::t_maze;
pub use tiger::tiger;

use crate::model::{Entry, SparseMatrix};

const COMPASS: [&str; 4] = ["north", "south", "east", "west"];

/// A matrix for each action, from `row(action, state)`, whose entries may repeat and come in any order.
fn tables(actions: usize, states: usize, row: &dyn Fn(usize, usize) -> Vec<Entry>) -> Vec<SparseMatrix> {
    let table = |action| {
        let mut matrix = SparseMatrix::default();
        (0..states).for_each(|state| matrix.push_sums(&mut row(action, state)));
        matrix
    };
    (0..actions).map(table).collect()
}

fn surely(index: usize) -> Vec<Entry> {
    vec![(index as u32, 1.0)]
}
