//! The workbench's sample trial: a simulated log with measurements, and rules whose true values are known.
//!
//! Each week, a nurse visits a patient or waits, at the toss of a coin. The patient is well, strained or unwell, which
//! nobody sees, and reports pain and sleep. A visit is a burden that week, and helps later unless the patient is well.

use crate::numeric::Rng;
use crate::quantity::Quantity;
use serde::Serialize;
use serde_json::{Value, json};
use std::f64::consts::{SQRT_2, TAU};

const PATIENTS: usize = 600;
const WEEKS: u32 = 10;
const SEED: u32 = 1;
const SITES: [&str; 3] = ["north", "south", "west"];

/// One number for each hidden state: well, strained and unwell.
type ByState = [f64; 3];

const INITIAL: ByState = [0.4, 0.4, 0.2];
const AFTER_WAITING: [ByState; 3] = [[0.75, 0.2, 0.05], [0.05, 0.65, 0.3], [0.0, 0.08, 0.92]];
const AFTER_VISIT: [ByState; 3] = [[0.8, 0.17, 0.03], [0.5, 0.45, 0.05], [0.15, 0.45, 0.4]];
const BURDEN: f64 = 1.2;

/// A normal variable whose mean depends on the hidden state.
struct Reading {
    means: ByState,
    deviation: f64,
}

/// Logged in whole points, from 0 to 10.
const PAIN: Reading = Reading { means: [2.5, 5.0, 7.0], deviation: 1.5 };
/// Logged in tenths of an hour.
const SLEEP: Reading = Reading { means: [7.3, 6.6, 5.9], deviation: 1.0 };
const WELLBEING: Reading = Reading { means: [8.0, 6.0, 4.0], deviation: 1.0 };

impl Reading {
    /// Box and Muller's method.
    fn draw(&self, state: usize, rng: &mut Rng) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - rng.uniform())).sqrt();
        self.means[state] + self.deviation * radius * libm::cos(TAU * rng.uniform())
    }

    fn probability_below(&self, threshold: f64) -> ByState {
        self.means.map(|mean| libm::erfc((mean - threshold) / (self.deviation * SQRT_2)) / 2.0)
    }
}

/// The log, as CSV. `visit_minutes` is measured after the action, as a column that must not be a covariate.
pub fn trial_csv() -> String {
    simulate(PATIENTS)
}

fn simulate(patients: usize) -> String {
    let mut rng = Rng::new(SEED);
    let mut text = "patient,step,age,site,pain,sleep,action,behavior_prob,visit_minutes,outcome\n".to_owned();
    for patient in 1..=patients {
        let (age, site) = (40 + rng.below(41), SITES[rng.below(SITES.len())]);
        let mut state = rng.choose(INITIAL);
        for week in 1..=WEEKS {
            let pain = libm::round(PAIN.draw(state, &mut rng)).min(10.0) as u32;
            let sleep = SLEEP.draw(state, &mut rng);
            let (action, minutes, burden, transitions) = match rng.uniform() < 0.5 {
                true => ("visit", 15 + rng.below(31), BURDEN, AFTER_VISIT),
                false => ("wait", 0, 0.0, AFTER_WAITING),
            };
            let outcome = WELLBEING.draw(state, &mut rng) - burden;
            text += &format!(
                "{patient},{week},{age},{site},{pain},{sleep:.1},{action},0.5,{minutes},{outcome:.1}\n"
            );
            state = rng.choose(transitions[state]);
        }
    }
    text
}

/// One of the rules that the sample compares.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TrialTarget {
    name: &'static str,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Policy & { kind: \"rules\" }"))]
    policy: Value,
    value: Quantity,
}

/// The sample's rules, each with its exact value over the first `horizon` weeks.
pub fn trial_targets(discount: f64, horizon: u32) -> Vec<TrialTarget> {
    let always = |action: &str| json!({ "kind": "rules", "rules": [], "otherwise": { action: 1 } });
    let visit_when = |when: Value| {
        let rule = json!({ "when": when, "probabilities": { "visit": 1 } });
        json!({ "kind": "rules", "rules": [rule], "otherwise": { "wait": 1 } })
    };
    // A threshold on a rounded reading lies half a unit lower on the reading itself.
    let (in_pain, sleepless) = (PAIN.probability_below(4.5).map(|p| 1.0 - p), SLEEP.probability_below(5.95));
    let rules = [
        ("Always visit", always("visit"), [1.0; 3]),
        ("Never visit", always("wait"), [0.0; 3]),
        ("Visit if in pain", visit_when(json!({ "pain": { "atLeast": 5 } })), in_pain),
        ("Visit if sleepless", visit_when(json!({ "sleep": { "below": 6 } })), sleepless),
    ];
    let value = |visits| Quantity::exact(true_value(visits, discount, horizon.min(WEEKS)));
    rules
        .into_iter()
        .map(|(name, policy, visits)| TrialTarget { name, policy, value: value(visits) })
        .collect()
}

/// Backward induction, for a policy that visits with these probabilities. Given the state, a reading tells nothing more.
fn true_value(visits: ByState, discount: f64, weeks: u32) -> f64 {
    let mean =
        |distribution: ByState, values: ByState| (0..3).map(|i| distribution[i] * values[i]).sum::<f64>();
    let values = (0..weeks).fold([0.0; 3], |next, _| {
        std::array::from_fn(|state| {
            let visiting = discount * mean(AFTER_VISIT[state], next) - BURDEN;
            let waiting = discount * mean(AFTER_WAITING[state], next);
            WELLBEING.means[state] + visits[state] * visiting + (1.0 - visits[state]) * waiting
        })
    });
    mean(INITIAL, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Over two weeks, a quarter of the patients follow any one rule, so weighting them needs no model.
    #[test]
    fn the_true_values_are_those_of_the_simulated_patients() {
        let text = simulate(30_000);
        let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
        let number = |row: &[&str], column: usize| row[column].parse::<f64>().unwrap();
        type Rule<'a> = &'a dyn Fn(&[&str]) -> bool;
        let rules: [Rule; 4] =
            [&|_| true, &|_| false, &|row| number(row, 4) >= 5.0, &|row| number(row, 5) < 6.0];
        for (target, visits) in trial_targets(0.9, 2).iter().zip(rules) {
            let truth = target.value.to_f64();
            let errors: Vec<f64> = rows
                .chunks(WEEKS as usize)
                .filter(|weeks| weeks[..2].iter().all(|row| visits(row) == (row[6] == "visit")))
                .map(|weeks| number(&weeks[0], 9) + 0.9 * number(&weeks[1], 9) - truth)
                .collect();
            assert!(crate::numeric::standard_score(&errors).abs() < 3.0, "{}", target.name);
        }
    }
}
