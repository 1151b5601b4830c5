//! Built-in models, each with a behaviour and a target policy.

mod gallery;
mod limit_cases;
mod ring;
mod trial;
mod two_state;
mod workshop;

pub use ring::{Mixing, Ring};
pub use trial::{trial_csv, trial_targets};
pub use workshop::Workshop;

use crate::error::{Error, Result};
use crate::model::Model;
use crate::planning::default_target;
use crate::policy::{Policy, Probabilities, Rule};
use serde::Deserialize;

/// A built-in model, by name.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "name", rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum PresetRequest {
    /// Blocks of states in a ring, seen through a noisy sensor, with a softmax target.
    Ring {
        /// The number of blocks, m, which is the dimension that beliefs span. The default is 3.
        #[serde(default)]
        blocks: Option<u32>,
        /// The number of states. The default is one for each block.
        #[serde(default)]
        states: Option<u32>,
        /// The probability ρ that the block is redrawn. The default is 0.2 and 0.1 for the two actions.
        #[serde(default)]
        mixing: Option<Mixing>,
        /// The probability that the sensor names the block. The default is 0.6.
        #[serde(default)]
        accuracy: Option<f64>,
    },
    /// A symmetric ring of two, with a target that follows the last observation.
    #[serde(rename = "A")]
    A {},
    /// A ring of two whose actions mix at different rates, with a softmax target.
    #[serde(rename = "B")]
    B {},
    /// The default ring of three, with a softmax target.
    #[serde(rename = "C")]
    C {
        /// The number of states. The default is 3.
        #[serde(default)]
        states: Option<u32>,
    },
    /// A machine that breaks and is repaired. It shows the curse of horizon.
    Machine {},
    /// A slow drift under a poor sensor. It shows the curse of memory.
    Drift {},
    /// A wearing part, on which short windows mislead and FDVF does not.
    Wear {},
    /// The Tiger problem of Kaelbling, Littman and Cassandra (1998), with a softmax over its QMDP values.
    Tiger {},
    /// The cheese maze of McCallum (1993), whose cells feel alike. This and the next three have Tiger's kind of target.
    Maze {
        /// The probability that a move goes in a random direction. The default is 0.
        #[serde(default)]
        slip: Option<f64>,
    },
    /// The T-maze of Bakker (2001), where a sign must be remembered along a corridor.
    TMaze {
        /// The steps from the sign to the junction. The default is 5.
        #[serde(default)]
        length: Option<u32>,
    },
    /// The machine-maintenance problem of Smallwood and Sondik (1973).
    Maintenance {},
    /// RockSample(n, k), of Smith and Simmons (2004), which has n²·2ᵏ + 1 states.
    RockSample {
        /// The side of the grid, n. The default is 4.
        #[serde(default)]
        size: Option<u32>,
        /// The number of rocks, k. The default is 4.
        #[serde(default)]
        rocks: Option<u32>,
    },
    /// A fully revealed binary tree, which no cover compresses.
    Tree {
        /// The number of levels. The default is 6.
        #[serde(default)]
        depth: Option<u32>,
    },
    /// A combination lock with one observation, which uniform data almost never opens.
    Lock {
        /// The number of positions. The default is 20.
        #[serde(default)]
        length: Option<u32>,
    },
    /// The article's machine, which wears slowly and is judged by its sound, with a softmax target.
    Workshop {
        /// 3 for good, worn and broken, which is the default, or 2 for good and worn.
        #[serde(default)]
        states: Option<u32>,
    },
}

/// A model with the policy that logs data and the policy to evaluate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preset {
    /// The POMDP.
    pub model: Model,
    /// The policy that logs data.
    pub behavior: Policy,
    /// The policy to evaluate.
    pub target: Policy,
}

/// Builds a built-in model and its policies.
pub fn preset(request: &PresetRequest) -> Result<Preset> {
    match *request {
        PresetRequest::Ring { blocks, states, mixing, accuracy } => {
            let blocks = blocks.unwrap_or(Ring::C.blocks);
            with_softmax(Ring {
                blocks,
                states: states.unwrap_or(blocks),
                mixing: mixing.map_or(Ring::C.mixing, Mixing::by_action),
                accuracy: accuracy.unwrap_or(Ring::C.accuracy),
            })
        }
        PresetRequest::A {} => preset_named("A"),
        PresetRequest::B {} => preset_named("B"),
        PresetRequest::C { states } => {
            with_softmax(Ring { states: states.unwrap_or(Ring::C.states), ..Ring::C })
        }
        PresetRequest::Machine {} => preset_named("machine"),
        PresetRequest::Drift {} => preset_named("drift"),
        PresetRequest::Wear {} => preset_named("wear"),
        PresetRequest::Tiger {} => preset_named("tiger"),
        PresetRequest::Maze { slip } => gallery::maze(slip.unwrap_or(0.0)).map(with_qmdp),
        PresetRequest::TMaze { length } => gallery::t_maze(length.unwrap_or(5)).map(with_qmdp),
        PresetRequest::Maintenance {} => gallery::maintenance().map(with_qmdp),
        PresetRequest::RockSample { size, rocks } => {
            gallery::rock_sample(size.unwrap_or(4), rocks.unwrap_or(4)).map(with_qmdp)
        }
        PresetRequest::Tree { depth } => tree(depth),
        PresetRequest::Lock { length } => lock(length),
        PresetRequest::Workshop { states: None | Some(3) } => preset_named("workshop"),
        PresetRequest::Workshop { states: Some(2) } => preset_named("workshop-2"),
        PresetRequest::Workshop { states: Some(states) } => {
            Err(Error::request(format!("The workshop's machine has 2 or 3 states, not {states}.")))
        }
    }
}

/// One of the article's presets, with its default settings. Figures use this, so as not to download the whole gallery.
pub fn preset_named(name: &str) -> Result<Preset> {
    match name {
        "workshop" => {
            Ok(with_target((Workshop::three_states()?, Workshop::three_state_softmax(Workshop::BETA))))
        }
        "workshop-2" => Ok(with_target((Workshop::USUAL.model()?, Workshop::softmax(Workshop::BETA)))),
        "A" => Ok(with_target((Ring::A.model()?, Ring::A.follow(0.8)))),
        "B" => with_softmax(Ring::B),
        "C" => with_softmax(Ring::C),
        "machine" => two_state::machine().map(with_target),
        "drift" => two_state::drift().map(with_target),
        "wear" => two_state::wear().map(with_target),
        "tiger" => gallery::tiger().map(with_qmdp),
        "tree" => tree(None),
        "lock" => lock(None),
        _ => Err(Error::request(format!(
            "Figures have no model \"{name}\". Give workshop, workshop-2, A, B, C, machine, drift, wear, tiger, tree or lock."
        ))),
    }
}

pub fn tree(depth: Option<u32>) -> Result<Preset> {
    limit_cases::tree(depth.unwrap_or(6)).map(with_target)
}

pub fn lock(length: Option<u32>) -> Result<Preset> {
    limit_cases::lock(length.unwrap_or(20)).map(with_target)
}

fn with_target((model, target): (Model, Policy)) -> Preset {
    Preset { model, behavior: Policy::Uniform {}, target }
}

fn with_softmax(ring: Ring) -> Result<Preset> {
    Ok(with_target((ring.model()?, ring.softmax(2.0))))
}

fn with_qmdp(model: Model) -> Preset {
    let target = default_target(&model);
    with_target((model, target))
}

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|&name| name.to_owned()).collect()
}

/// A policy over two actions that takes the first with probability `first.0` after `observation`, and `first.1` otherwise.
fn reactive(observation: &str, first: (f64, f64)) -> Policy {
    let row = |probability: f64| Probabilities::InOrder(vec![probability, 1.0 - probability]);
    Policy::Table {
        rules: vec![Rule { window: names(&[observation]), probabilities: row(first.0) }],
        otherwise: Some(row(first.1)),
    }
}

/// Weights that favour action i for column i.
pub fn identity(actions: usize, columns: usize) -> Vec<Vec<f64>> {
    (0..actions).map(|action| (0..columns).map(|column| f64::from(action == column)).collect()).collect()
}
