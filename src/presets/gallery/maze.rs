//! The cheese maze of McCallum, "Overcoming incomplete perception with utile distinction memory" (1993).
//!
//! A corridor of five cells has three arms that run south, with the cheese at the end of the middle one. The mouse
//! feels only the walls around it, and after eating it is moved to another cell at random.

use super::{COMPASS, surely, tables};
use crate::error::{Result, in_range};
use crate::model::{Model, ModelParts, RewardTable};
use crate::presets::names;

/// Row and column. The last holds the cheese.
const CELLS: [(i32, i32); 11] =
    [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (1, 2), (1, 4), (2, 0), (2, 4), (2, 2)];
const STEPS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, 1), (0, -1)];
const CHEESE: usize = CELLS.len() - 1;

fn moved(cell: usize, direction: usize) -> usize {
    let wanted = (CELLS[cell].0 + STEPS[direction].0, CELLS[cell].1 + STEPS[direction].1);
    CELLS.iter().position(|&other| other == wanted).unwrap_or(cell)
}

fn feeling(cell: usize) -> String {
    let walls =
        (0..4).filter(|&direction| moved(cell, direction) == cell).map(|direction| &COMPASS[direction][..1]);
    if cell == CHEESE { "cheese".to_owned() } else { format!("walls-{}", walls.collect::<String>()) }
}

/// With probability `slip`, a move goes in a direction drawn at random.
pub fn maze(slip: f64) -> Result<Model> {
    in_range("slip", slip, 0.0, 1.0)?;
    let mut observations = Vec::new();
    let felt = (0..CELLS.len()).map(feeling).map(|name| {
        observations.iter().position(|known| *known == name).unwrap_or_else(|| {
            observations.push(name);
            observations.len() - 1
        })
    });
    let felt: Vec<usize> = felt.collect();
    let initial: Vec<f64> = (0..CELLS.len()).map(|cell| f64::from(cell != CHEESE) / CHEESE as f64).collect();
    let row = |action: usize, cell: usize| match cell {
        CHEESE => (0..).zip(initial.iter().copied()).collect(),
        _ => (0..4)
            .map(|way| (moved(cell, way) as u32, slip / 4.0 + (1.0 - slip) * f64::from(way == action)))
            .collect(),
    };
    Model::new(ModelParts {
        states: CELLS.iter().map(|(row, column)| format!("row{row}-column{column}")).collect(),
        actions: names(&COMPASS),
        observations,
        discount: 0.95,
        transition: tables(4, CELLS.len(), &row),
        emission: tables(4, CELLS.len(), &|_, cell| surely(felt[cell])),
        initial,
        first_emission: None,
        reward: RewardTable::ByOutcome(&|_, _, next, _| f64::from(next as usize == CHEESE)),
        warnings: Vec::new(),
    })
}
