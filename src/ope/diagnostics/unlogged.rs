//! Where the target takes actions that the log never does.

use crate::ope::input::evaluation_input::EvaluationInput;
use crate::quantity::Quantity;
use rustc_hash::FxHashMap;
use serde::Serialize;

const PLACES_NAMED: usize = 5;
/// An action is missing by more than chance if its observation was seen this often for each action that is taken there.
const VISITS: f64 = 5.0;
/// How many standard errors the mean ratio must fall short of 1.
const CLEARLY: f64 = 4.0;
/// Columns are often rounded to two or three decimals.
const ROUNDING: f64 = 0.005;

/// The target's mass on actions that the log never takes after the same observation.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Unlogged {
    /// As a share of all logged steps. It leaves out observations so rare that chance explains the gap. It is an
    /// estimate where the target gives only the logged action's probability, and null if it can't even be that.
    pub mass: Option<Quantity>,
    /// The largest parts of it.
    pub places: Vec<UnloggedPlace>,
}

/// One place at which the target leaves the log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct UnloggedPlace {
    /// The observation, or null for an action that is logged nowhere.
    pub observation: Option<String>,
    /// The action, unless the target gives only the logged action's probability.
    pub action: Option<String>,
    /// The target's mean probability of it there.
    pub probability: f64,
}

/// The rows of one observation: their number, Σ1/π_b, Σμ and Σμ².
#[derive(Clone, Copy, Default)]
struct Visits {
    rows: f64,
    inverse: f64,
    ratios: f64,
    squares: f64,
}

impl Visits {
    /// The mean of 1/π_b estimates how many actions the behaviour policy can take. Without it, `actions` stands in.
    fn are_many(&self, actions: usize) -> bool {
        self.rows
            >= VISITS * if self.inverse > 0.0 { self.inverse / self.rows } else { actions.max(1) as f64 }
    }
}

struct Gap {
    /// Summed over rows.
    mass: f64,
    observation: Option<u32>,
    action: Option<u32>,
}

impl Unlogged {
    pub(super) fn new(input: &EvaluationInput) -> Self {
        let (ratios, mut visits) =
            (input.ratios().ok(), vec![Visits::default(); input.names.observations.len()]);
        for row in 0..input.log.rows() {
            let visits = &mut visits[input.observation(row) as usize];
            visits.rows += 1.0;
            if let Some(ratios) = ratios {
                visits.inverse += 1.0 / ratios.behavior(row);
            }
            if let Some(ratios) = ratios.filter(|_| !input.target.is_complete()) {
                let ratio = ratios.at(row);
                visits.ratios += ratio;
                visits.squares += ratio * ratio;
            }
        }
        let (mut gaps, label): (_, fn(f64) -> Quantity) = match ratios {
            _ if input.target.is_complete() => (absent_actions(input, &visits), Quantity::exact),
            Some(_) => (shortfalls(&visits), Quantity::estimate),
            None => return Self::default(),
        };
        let rows = input.log.rows() as f64;
        let mass = gaps.iter().fold(0.0, |sum, gap| sum + gap.mass) / rows;
        let mut places = Vec::new();
        while places.len() < PLACES_NAMED && !gaps.is_empty() {
            let largest = (0..gaps.len())
                .fold(0, |best, next| if gaps[next].mass > gaps[best].mass { next } else { best });
            let Gap { mass, observation, action } = gaps.remove(largest);
            places.push(UnloggedPlace {
                observation: observation.map(|place| input.names.observations[place as usize].clone()),
                action: action.map(|action| input.names.actions[action as usize].clone()),
                probability: mass / observation.map_or(rows, |place| visits[place as usize].rows),
            });
        }
        Self { mass: Some(label(mass)), places }
    }
}

fn absent_actions(input: &EvaluationInput, visits: &[Visits]) -> Vec<Gap> {
    let (rows, actions) = (0..input.log.rows(), 0..input.names.actions.len() as u32);
    let (mut taken, mut anywhere) = (FxHashMap::<(u32, u32), u32>::default(), vec![false; actions.len()]);
    // A bit for each of the first actions spares nearly every row its look-up.
    let mut met = vec![0u64; visits.len()];
    for row in rows.clone() {
        let (observation, action) = (input.observation(row), input.action(row));
        let (met, bit) = (&mut met[observation as usize], 1u64.unbounded_shl(action));
        if *met & bit == 0 {
            *met |= bit;
            taken.entry((observation, action)).or_default();
            anywhere[action as usize] = true;
        }
    }
    // An action that is logged nowhere is one gap. Any other is missing only where chance doesn't explain it.
    let gap = |observation, action| Gap { mass: 0.0, observation, action: Some(action) };
    let (known, unknown): (Vec<u32>, Vec<u32>) = actions.partition(|&action| anywhere[action as usize]);
    let mut everywhere: Vec<Gap> = unknown.into_iter().map(|action| gap(None, action)).collect();
    let missing = |(observation, visits): (u32, &Visits)| -> Vec<Gap> {
        let candidates = if visits.are_many(known.len()) { &known[..] } else { &[] };
        let absent = candidates.iter().filter(|&&action| !taken.contains_key(&(observation, action)));
        absent.map(|&action| gap(Some(observation), action)).collect()
    };
    let mut missing: Vec<Vec<Gap>> = (0..).zip(visits).map(missing).collect();
    if everywhere.is_empty() && missing.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    for row in rows {
        for gap in everywhere.iter_mut().chain(&mut missing[input.observation(row) as usize]) {
            gap.mass += gap.action.map_or(0.0, |action| input.target.probability(row, action));
        }
    }
    everywhere.into_iter().chain(missing.into_iter().flatten()).filter(|gap| gap.mass > 0.0).collect()
}

/// The mean ratio after an observation estimates the target's mass on the actions that can be logged there.
fn shortfalls(visits: &[Visits]) -> Vec<Gap> {
    let gap = |(observation, visits): (u32, &Visits)| {
        let Visits { rows, ratios, squares, .. } = *visits;
        // The spread is taken about 1, which is the mean if nothing is missing.
        let (mass, spread) = (rows - ratios, (squares - 2.0 * ratios + rows).max(0.0).sqrt());
        let clear = visits.are_many(0) && mass > CLEARLY * spread && mass > ROUNDING * rows;
        clear.then_some(Gap { mass, observation: Some(observation), action: None })
    };
    (0..).zip(visits).filter_map(gap).collect()
}
