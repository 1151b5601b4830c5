//! The machine of Smallwood and Sondik, "The optimal control of partially observable Markov processes over a finite
//! horizon" (1973), with a discount in place of their horizon.
//!
//! It has two identical parts, and the state counts those that are broken. A sound product earns 1.

use super::{surely, tables};
use crate::error::Result;
use crate::model::{Model, ModelParts, RewardTable};
use crate::presets::names;

/// The probability that a part breaks while a product is made.
const BREAKS: f64 = 0.1;
/// The probability of a sound product, by the number of broken parts. Each of those spoils half of the products.
const SOUND: [f64; 3] = [1.0, 0.5, 0.25];

pub fn maintenance() -> Result<Model> {
    let holds = 1.0 - BREAKS;
    let wear =
        [[holds * holds, 2.0 * holds * BREAKS, BREAKS * BREAKS], [0.0, holds, BREAKS], [0.0, 0.0, 1.0]];
    let rewards = |broken: usize| {
        let profit: f64 = wear[broken].iter().zip(SOUND).map(|(p, sound)| p * sound).sum();
        // Looking at the product costs ¼, opening the machine ½, and a new part 1.
        [profit, profit - 0.25, -0.5 - broken as f64, -2.0]
    };
    Model::new(ModelParts {
        states: names(&["none-broken", "one-broken", "two-broken"]),
        actions: names(&["manufacture", "examine", "inspect", "replace"]),
        observations: names(&["nothing", "sound", "defective"]),
        discount: 0.95,
        initial: vec![1.0, 0.0, 0.0],
        transition: tables(4, 3, &|action, broken| {
            if action < 2 { (0..).zip(wear[broken]).collect() } else { surely(0) }
        }),
        emission: tables(4, 3, &|action, broken| {
            if action == 1 { vec![(1, SOUND[broken]), (2, 1.0 - SOUND[broken])] } else { surely(0) }
        }),
        first_emission: None,
        reward: RewardTable::ByAction((0..3).flat_map(rewards).collect()),
        warnings: Vec::new(),
    })
}
