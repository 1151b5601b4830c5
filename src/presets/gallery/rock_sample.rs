//! RockSample(n, k), of Smith and Simmons, "Heuristic search value iteration for POMDPs" (2004).
//!
//! A rover that knows its position on an n × n grid checks k rocks from afar, samples the good ones and leaves by the
//! east. Leaving by any other side, or sampling where there is no rock, costs 100 and ends the episode.

use super::{COMPASS, surely, tables};
use crate::error::{Result, in_range};
use crate::limits;
use crate::model::{Model, ModelParts, RewardTable};
use crate::numeric::Rng;
use crate::presets::names;

const REWARD: f64 = 10.0;
const ILLEGAL: f64 = -100.0;
const READINGS: [&str; 3] = ["none", "good", "bad"];
const SAMPLE: usize = COMPASS.len();

/// The distance at which the sensor's efficiency has halved. In (4, 4), the efficiency is exp(−d).
fn half_efficiency_distance(size: usize, rocks: usize) -> f64 {
    if (size, rocks) == (4, 4) { std::f64::consts::LN_2 } else { 20.0 }
}

/// The rocks' cells, as x·n + y: the published ones for (4, 4) and (7, 8), and otherwise a fixed draw.
fn layout(size: usize, rocks: usize) -> Vec<usize> {
    let published: &[(usize, usize)] = match (size, rocks) {
        (4, 4) => &[(3, 1), (2, 1), (1, 3), (1, 0)],
        (7, 8) => &[(2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6)],
        _ => &[],
    };
    if !published.is_empty() {
        return published.iter().map(|(x, y)| x * size + y).collect();
    }
    let (mut free, mut rng): (Vec<_>, _) =
        ((0..size * size).filter(|&cell| cell != size / 2).collect(), Rng::new(0));
    (0..rocks).map(|_| free.swap_remove(rng.below(free.len()))).collect()
}

pub fn rock_sample(size: u32, rocks: u32) -> Result<Model> {
    let size = in_range("size", size.into(), 2.0, 100.0)? as usize;
    let count = in_range("rocks", rocks.into(), 1.0, (size * size - 1).min(16) as f64)? as usize;
    // A state is the cell, and then a bit for each rock that is good. The last is the exit.
    let exit = limits::STATES.check((((size * size) as u64) << count) + 1)? - 1;
    let (rocks, actions) = (layout(size, count), SAMPLE + 1 + count);
    let outcome = |action: usize, state: usize| {
        let cell = state >> count;
        let (x, y, rock) = (cell / size, cell % size, rocks.iter().position(|&rock| rock == cell));
        match (action, rock) {
            _ if state == exit => (exit, 0.0),
            (0, _) if y + 1 < size => (state + (1 << count), 0.0),
            (1, _) if y > 0 => (state - (1 << count), 0.0),
            (2, _) if x + 1 < size => (state + (size << count), 0.0),
            (2, _) => (exit, REWARD),
            (3, _) if x > 0 => (state - (size << count), 0.0),
            (SAMPLE, Some(rock)) => {
                (state & !(1 << rock), if state >> rock & 1 == 1 { REWARD } else { -REWARD })
            }
            (..=SAMPLE, _) => (exit, ILLEGAL),
            _ => (state, 0.0),
        }
    };
    let reading = |action: usize, state: usize| {
        let cell = state >> count;
        let Some(rock) = action.checked_sub(SAMPLE + 1).filter(|_| state != exit) else {
            return surely(3 * cell);
        };
        let (dx, dy) =
            ((cell / size).abs_diff(rocks[rock] / size), (cell % size).abs_diff(rocks[rock] % size));
        let distance = ((dx * dx + dy * dy) as f64).sqrt();
        let right = (1.0 + libm::exp2(-distance / half_efficiency_distance(size, count))) / 2.0;
        let good = if state >> rock & 1 == 1 { right } else { 1.0 - right };
        vec![(3 * cell as u32 + 1, good), (3 * cell as u32 + 2, 1.0 - good)]
    };
    let position = |cell: usize| format!("x{}y{}", cell / size, cell % size);
    let quality = |state: usize| (0..count).map(|rock| ['B', 'G'][state >> rock & 1]).collect::<String>();
    let with_exit = |list: &mut dyn Iterator<Item = String>| list.chain(["exit".to_owned()]).collect();
    let checks = (0..count).map(|rock| format!("check-{rock}"));
    Model::new(ModelParts {
        states: with_exit(
            &mut (0..exit).map(|state| format!("{}-{}", position(state >> count), quality(state))),
        ),
        actions: names(&COMPASS).into_iter().chain(["sample".to_owned()]).chain(checks).collect(),
        observations: with_exit(
            &mut (0..3 * size * size).map(|seen| format!("{}-{}", position(seen / 3), READINGS[seen % 3])),
        ),
        discount: 0.95,
        initial: (0..=exit)
            .map(|state| f64::from(state >> count == size / 2) / f64::from(1 << count))
            .collect(),
        transition: tables(actions, exit + 1, &|action, state| surely(outcome(action, state).0)),
        emission: tables(actions, exit + 1, &reading),
        first_emission: None,
        reward: RewardTable::ByAction(
            (0..(exit + 1) * actions).map(|cell| outcome(cell % actions, cell / actions).1).collect(),
        ),
        warnings: Vec::new(),
    })
}
