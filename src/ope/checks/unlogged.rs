//! Lack of overlap: where the target takes actions that the log never does.

use super::check::Level::{Unsupported, Weak};
use super::check::{Check, CheckCode};
use crate::numeric::words::{count, percent, quoted};
use crate::ope::input::EvaluationInput;
use crate::ope::thresholds::{EXPECTED_CASES, ROUNDING, UNLOGGED, significant};
use crate::quantity::Quantity;
use rustc_hash::FxHashSet;

const PLACES_NAMED: usize = 5;
/// A probability this near 1 leaves no room for another action.
const CERTAIN: f64 = 1.0 - 1e-9;

/// The target's mass on actions that the log never takes after the same observation.
#[apply(data!)]
#[derive(Default)]
pub struct Unlogged {
    /// As a share of all logged steps. It leaves out observations so rare that chance explains the gap. It is an
    /// estimate where the target gives only the logged action's probability, and null if it can't even be that.
    pub mass: Option<Quantity>,
    /// The largest parts of it.
    pub places: Vec<UnloggedPlace>,
}

/// An observation and an action that the target takes there, and the log never does.
#[apply(data!)]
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
    /// The mean of 1/π_b estimates how many actions the behaviour policy can take.
    fn are_many(&self) -> bool {
        self.rows >= EXPECTED_CASES * self.inverse / self.rows
    }
}

struct Gap {
    /// Summed over rows.
    mass: f64,
    observation: Option<u32>,
    action: Option<u32>,
}

impl Unlogged {
    /// Also returns the check on it.
    pub(super) fn find(input: &EvaluationInput) -> (Self, Check) {
        let mut visits = vec![Visits::default(); input.names.observations.len()];
        let taken = input.target.is_complete().then(|| pairs_taken(input));
        let pairs = visits.len() as u64 * input.target_names.actions.len() as u64;
        let has_every_pair = taken.as_ref().is_some_and(|taken| taken.len() as u64 == pairs);
        for row in 0..if has_every_pair { 0 } else { input.log.rows() } {
            let visits = &mut visits[input.observation(row) as usize];
            visits.rows += 1.0;
            visits.inverse += 1.0 / input.propensities[row];
            if taken.is_none() {
                let ratio = input.ratio(row);
                visits.ratios += ratio;
                visits.squares += ratio * ratio;
            }
        }
        let (mut gaps, label): (_, fn(f64) -> Quantity) = match &taken {
            Some(taken) => (absent_actions(input, taken, &visits), Quantity::exact),
            None => (shortfalls(&visits), Quantity::estimate),
        };
        let (rows, proof) = (input.log.rows() as f64, Proof::find(input));
        let mass = gaps.iter().fold(0.0, |sum, gap| sum + gap.mass) / rows;
        gaps.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let place = |gap: &Gap| UnloggedPlace {
            observation: gap.observation.map(|index| input.names.observations[index as usize].clone()),
            action: gap.action.map(|index| input.target_names.actions[index as usize].clone()),
            probability: gap.mass / gap.observation.map_or(rows, |index| visits[index as usize].rows),
        };
        let places = gaps.iter().take(PLACES_NAMED).map(place).collect();
        let unlogged = Self { mass: Some(label(mass.max(proof.mass))), places };
        let check = unlogged.check(input, mass, &proof);
        (unlogged, check)
    }

    /// `mass` is that of the places alone.
    fn check(&self, input: &EvaluationInput, mass: f64, proof: &Proof) -> Check {
        let episodes = input.log.episodes() as f64;
        let met = 1.0 - libm::pow((1.0 - mass.max(proof.mass)).max(0.0), input.log.rows() as f64 / episodes);
        // A gap that is proven is never supported, however small.
        let proven = (proof.rows > 0).then(|| Weak.above(0.0));
        let thresholds: Vec<_> = proven.into_iter().chain([Unsupported.above(UNLOGGED)]).collect();
        let mut sentences = Vec::new();
        if let Some(first) = self.places.first() {
            let places =
                self.places.iter().take(3).map(UnloggedPlace::describe).collect::<Vec<_>>().join("; ");
            let more = if self.places.len() > 3 { "; and others" } else { "" };
            let about = if first.action.is_some() { "" } else { "about " };
            sentences.push(format!(
                "In {about}{} of its choices, the target takes an action that the log never takes there: {places}{more}.",
                percent(mass)
            ));
            if first.action.is_none() && proof.rows == 0 {
                sentences.push("Or else a column of probabilities is wrong.".into());
            }
        }
        if proof.rows > 0 {
            sentences.push(format!(
                "In {} the logging policy took its action with probability 1, and the target would take another, so the two don't overlap.",
                count(proof.rows, "row")
            ));
        }
        if sentences.is_empty() {
            sentences.push("The log holds examples of the actions that the target takes.".into());
        }
        Check::of(CheckCode::UnloggedActions, met, &thresholds).saying(sentences.join(" "))
    }
}

impl UnloggedPlace {
    fn describe(&self) -> String {
        let share = percent(self.probability);
        match (self.observation.as_deref().map(quoted), self.action.as_deref().map(quoted)) {
            (Some(seen), Some(action)) => format!("{action} after {seen} ({share} of its choices there)"),
            (None, action) => format!("{}, which is logged nowhere ({share})", action.unwrap_or_default()),
            (Some(seen), None) => format!("about {share} of its choices after {seen}"),
        }
    }
}

/// The rows with a logged propensity of 1 at which the target may take another action. One is a proof, however rare its observation.
#[derive(Default)]
struct Proof {
    rows: usize,
    /// The target's mass on the other actions, as a share of all rows.
    mass: f64,
}

impl Proof {
    fn find(input: &EvaluationInput) -> Self {
        let logged = input.log.behavior_probability.as_deref().filter(|_| !input.estimates_propensities);
        let logged = logged.unwrap_or_default().iter().enumerate();
        let gaps = logged.filter(|(_, p)| **p >= CERTAIN).map(|(row, _)| 1.0 - input.probability(row));
        let gaps = gaps.filter(|&gap| gap > 1.0 - CERTAIN).map(|gap| gap / input.log.rows() as f64);
        gaps.fold(Self::default(), |Self { rows, mass }, gap| Self { rows: rows + 1, mass: mass + gap })
    }
}

/// The (observation, action) of every row. The search ends once all pairs are found.
fn pairs_taken(input: &EvaluationInput) -> FxHashSet<(u32, u32)> {
    let observations = input.names.observations.len();
    let (mut taken, pairs) = (FxHashSet::default(), observations as u64 * input.names.actions.len() as u64);
    // A bit for each of the first actions saves nearly every row a look-up in the set.
    let mut met = vec![0u64; observations];
    for row in 0..input.log.rows() {
        let (observation, action) = (input.observation(row), input.action(row));
        let (met, bit) = (&mut met[observation as usize], 1u64.unbounded_shl(action));
        if *met & bit == 0 {
            *met |= bit;
            if taken.insert((observation, action)) && taken.len() as u64 == pairs {
                break;
            }
        }
    }
    taken
}

fn absent_actions(input: &EvaluationInput, taken: &FxHashSet<(u32, u32)>, visits: &[Visits]) -> Vec<Gap> {
    let (rows, actions) = (0..input.log.rows(), 0..input.target_names.actions.len() as u32);
    let mut anywhere = vec![false; actions.len()];
    taken.iter().for_each(|&(_, action)| anywhere[action as usize] = true);
    // An action that is logged nowhere is one gap. Any other is missing only where chance doesn't explain it.
    let gap = |observation, action| Gap { mass: 0.0, observation, action: Some(action) };
    let (known, unknown): (Vec<u32>, Vec<u32>) = actions.partition(|&action| anywhere[action as usize]);
    let mut everywhere: Vec<Gap> = unknown.into_iter().map(|action| gap(None, action)).collect();
    let missing = |(observation, visits): (u32, &Visits)| -> Vec<Gap> {
        let candidates = if visits.are_many() { &known[..] } else { &[] };
        let absent = candidates.iter().filter(|&&action| !taken.contains(&(observation, action)));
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
    // Even the target's own log would often lack an action that it takes so seldom.
    let least = EXPECTED_CASES.min(input.log.rows() as f64 / 4.0);
    everywhere.into_iter().chain(missing.into_iter().flatten()).filter(|gap| gap.mass >= least).collect()
}

/// The mean ratio after an observation estimates the target's mass on the actions that can be logged there.
fn shortfalls(visits: &[Visits]) -> Vec<Gap> {
    let clearly = significant(visits.len());
    let gap = |(observation, visits): (u32, &Visits)| {
        let Visits { rows, ratios, squares, .. } = *visits;
        // The spread is taken about 1, which is the mean if nothing is missing.
        let (mass, spread) = (rows - ratios, (squares - 2.0 * ratios + rows).max(0.0).sqrt());
        let clear = visits.are_many() && mass > clearly * spread && mass > ROUNDING * rows;
        clear.then_some(Gap { mass, observation: Some(observation), action: None })
    };
    (0..).zip(visits).filter_map(gap).collect()
}
