//! A future-dependent value function on the two-state machine, and how well the past can check one.

use super::Subject;
use crate::coverage::fdvf_ratio_of;
use crate::error::{Error, Result, in_range};
use crate::model::to_sparse;
use crate::presets::Workshop;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use nalgebra::{Matrix2, Vector2};
use serde::{Deserialize, Serialize};

/// The target always takes this action, which is to run the machine, so the states' values don't move with the sensor.
const RUN: u32 = 0;
/// An average has landed when it is this near to its state's value. It allows for prices in steps of a tenth.
const NEAR: f64 = 0.15;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FdvfSettings {
    accuracy: f64,
    /// One for each sound.
    prices: [f64; 2],
    /// Whether to take the prices that work, in place of those.
    solve: bool,
    /// The difference between two older histories' beliefs, which lie evenly about one half.
    spread: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FdvfState {
    name: String,
    /// The probability of each sound.
    sounds: [f64; 2],
    value: Quantity,
    average: Quantity,
    landed: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FdvfData {
    discount: f64,
    sounds: Vec<String>,
    states: [FdvfState; 2],
    prices: [f64; 2],
    /// The prices whose average in each state is its value.
    solution: [Quantity; 2],
    /// The probability of the first state after each older history.
    pasts: [f64; 2],
    /// The largest error in the states, for an error of 1 in the mixtures that those histories test.
    ratio: Quantity,
}

pub fn compute(settings: &FdvfSettings, _: &Subject, _: Progress) -> Result<FdvfData> {
    let model = Workshop { accuracy: settings.accuracy, ..Workshop::USUAL }.model()?;
    let transition = Matrix2::from_fn(|from, to| model.transition(RUN).get(from, to as u32));
    let sensor = Matrix2::from_fn(|state, sound| model.emission(RUN).get(state, sound as u32));
    let solved = |matrix: Matrix2<f64>, right: Vector2<f64>| {
        let alike = || {
            Error::request("At an accuracy of 0.5 both states sound alike, so no prices work. Give another.")
        };
        matrix.try_inverse().map(|inverse| inverse * right).ok_or_else(alike)
    };
    let rewards = Vector2::from_fn(|state, _| model.rewards(state as u32)[RUN as usize]);
    let values = solved(Matrix2::identity() - model.discount() * transition, rewards)?;
    let solution = solved(sensor, values)?;
    let prices = if settings.solve { solution } else { settings.prices.into() };
    let averages = sensor * prices;
    let spread = in_range("spread", settings.spread, 0.0, 1.0)?;
    let pasts = [0.5 + spread / 2.0, 0.5 - spread / 2.0];
    Ok(FdvfData {
        discount: model.discount(),
        sounds: model.observations().to_vec(),
        states: [0, 1].map(|state| FdvfState {
            name: model.states()[state].clone(),
            sounds: [0, 1].map(|sound| sensor[(state, sound)]),
            value: Quantity::exact(values[state]),
            average: Quantity::exact(averages[state]),
            landed: (averages[state] - values[state]).abs() <= NEAR,
        }),
        prices: prices.into(),
        solution: [0, 1].map(|sound| Quantity::exact(solution[sound])),
        pasts,
        ratio: fdvf_ratio_of(pasts.map(|first| to_sparse(&[first, 1.0 - first])).into()),
    })
}
