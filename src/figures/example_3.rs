//! Example 3: one observation can drive near beliefs far apart, but on average no further than twice their distance.

use super::Subject;
use crate::error::{Result, in_range};
use crate::model::{Model, ModelParts, RewardTable, Separation, SparseMatrix, l1, to_dense, to_sparse};
use crate::presets::Workshop;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

const STATES: [&str; 4] = ["state 1", "state 2", "state 3", "state 4"];
const OBSERVATIONS: [&str; 4] = ["o1", "o2", "o3", "o4"];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Example3Pair {
    /// b₁ = (0, 1) and b₂ = (2ξ, 1 − 2ξ).
    Paper,
    /// With `first` and `second` as the probabilities of state 1.
    Dragged,
    /// Four states, on which Lemma 1's factor 2 is reached as η → 0.
    Sharp,
    /// Beliefs that are each sure of one state (Proposition 1).
    OneHot,
}

/// The sensor of a pair on two states.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Example3Model {
    /// The article's machine, with a third sound that it makes half of the time when worn, and with probability ξ when good.
    Machine,
    Paper,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example3Settings {
    model: Example3Model,
    pair: Example3Pair,
    xi: f64,
    eta: f64,
    first: f64,
    second: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example3Outcome {
    observation: String,
    probabilities: [Quantity; 2],
    posteriors: [Option<Vec<f64>>; 2],
    /// The posteriors' distance. If one belief rules the observation out, it counts as 2, in the mean and the worst case alike.
    distance: Quantity,
    /// That distance over the priors'; none if the priors are equal, or both rule the observation out.
    ratio: Option<Quantity>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example3Data {
    states: Vec<String>,
    beliefs: [Vec<f64>; 2],
    distance: Quantity,
    outcomes: Vec<Example3Outcome>,
    /// With observations drawn under each belief: the index in `outcomes` of the largest ratio that can occur, the
    /// expected distance, and the expected ratio.
    worst: [Option<usize>; 2],
    mean_distance: [Quantity; 2],
    expected: [Option<Quantity>; 2],
    /// Whether that expectation counted an observation that the other belief rules out.
    flagged: [bool; 2],
    /// The most that the expected ratio can be: 2 by Lemma 1, or 1 for one-hot beliefs. And the distance that this allows.
    limit: Quantity,
    limit_distance: Quantity,
}

/// A model with one action, whose state never changes.
fn still_model(state_names: &[&str], observation_names: &[&str], sensor: &[&[f64]]) -> Result<Model> {
    let (states, observations) = (sensor.len(), sensor[0].len());
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    Model::new(ModelParts {
        states: owned(&state_names[..states]),
        actions: owned(&["wait"]),
        observations: owned(&observation_names[..observations]),
        discount: 1.0,
        initial: vec![1.0 / states as f64; states],
        transition: vec![SparseMatrix::from_fn(states, states, |from, to| f64::from(from == to))],
        emission: vec![SparseMatrix::from_fn(states, observations, |state, seen| sensor[state][seen])],
        first_emission: None,
        reward: RewardTable::ByAction(vec![0.0; states]),
        warnings: Vec::new(),
    })
}

/// The figure at this ξ or η.
fn at(settings: &Example3Settings, small: f64) -> Result<Example3Data> {
    let (model, beliefs) = if settings.pair == Example3Pair::Sharp {
        let rest = (1.0 - small) / 2.0;
        let (odd, even): (&[f64], &[f64]) = (&[1.0, 0.0], &[0.0, 1.0]);
        (
            still_model(&STATES, &OBSERVATIONS, &[odd, even, odd, even])?,
            [vec![small, 0.0, rest, rest], vec![0.0, small, rest, rest]],
        )
    } else {
        let first_state = match settings.pair {
            Example3Pair::Dragged => [settings.first, settings.second],
            Example3Pair::OneHot => [0.0, 1.0],
            Example3Pair::Paper | Example3Pair::Sharp => [0.0, 2.0 * small],
        };
        let model = match settings.model {
            Example3Model::Paper => still_model(
                &STATES,
                &OBSERVATIONS,
                &[&[0.5, 0.0, 0.5 - small, small], &[0.0, 0.5, small, 0.5 - small]],
            )?,
            Example3Model::Machine => {
                let right = Workshop::USUAL.accuracy;
                let sounds =
                    |grind: f64, quiet: f64| [grind, (1.0 - grind) * (1.0 - quiet), (1.0 - grind) * quiet];
                still_model(
                    &["worn", "good"],
                    &["grind", "rattle", "quiet"],
                    &[&sounds(0.5, 1.0 - right), &sounds(small, right)],
                )?
            }
        };
        (model, first_state.map(|probability| vec![probability, 1.0 - probability]))
    };
    let sparse = [to_sparse(&beliefs[0]), to_sparse(&beliefs[1])];
    let distance = l1(&sparse[0], &sparse[1]);
    let ratio = |after: f64| (distance > 1e-12).then(|| Quantity::exact(after / distance));
    let separations = Separation::all(&model, [&sparse[0], &sparse[1]], 0);
    let apart = |separation: &Separation| {
        separation.distance().or(Some(2.0).filter(|_| separation.probabilities != [0.0; 2]))
    };
    let outcome = |(separation, name): (&Separation, &String)| Example3Outcome {
        observation: name.clone(),
        probabilities: separation.probabilities.map(Quantity::exact),
        posteriors: separation
            .posteriors
            .each_ref()
            .map(|after| Some(to_dense(after.as_ref()?, model.states().len()))),
        distance: Quantity::exact(apart(separation).unwrap_or(0.0)),
        ratio: apart(separation).and_then(ratio),
    };
    let outcomes: Vec<_> = separations.iter().zip(model.observations()).map(outcome).collect();
    let worst = |under: usize| {
        let possible =
            outcomes.iter().enumerate().filter(|(_, outcome)| outcome.probabilities[under].sign > 0);
        let ratios = possible.filter_map(|(index, outcome)| Some((index, outcome.ratio?.to_f64())));
        ratios.max_by(|a, b| a.1.total_cmp(&b.1)).map(|worst| worst.0)
    };
    let limit = if sparse.iter().all(|belief| belief.len() == 1) { 1.0 } else { 2.0 };
    Ok(Example3Data {
        states: model.states().to_vec(),
        beliefs,
        distance: Quantity::exact(distance),
        worst: [0, 1].map(worst),
        outcomes,
        mean_distance: [0, 1].map(|under| Quantity::exact(Separation::expected(&separations, under))),
        limit: Quantity::exact(limit),
        limit_distance: Quantity::exact((limit * distance).min(2.0)),
        expected: [0, 1].map(|under| ratio(Separation::expected(&separations, under))),
        flagged: [0, 1]
            .map(|under| separations.iter().any(|s| s.probabilities[under] > 0.0 && s.distance().is_none())),
    })
}

pub fn compute(settings: &Example3Settings, _: &Subject, _: Progress) -> Result<Example3Data> {
    in_range("first", settings.first, 0.0, 1.0)?;
    in_range("second", settings.second, 0.0, 1.0)?;
    let small = match settings.pair {
        Example3Pair::Sharp => in_range("eta", settings.eta, 1e-6, 0.9)?,
        _ => in_range("xi", settings.xi, 1e-6, 0.25)?,
    };
    at(settings, small)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ratios(pair: Example3Pair, small: f64) -> ([f64; 2], [f64; 2], [bool; 2]) {
        ratios_on(Example3Model::Paper, pair, small)
    }

    fn ratios_on(model: Example3Model, pair: Example3Pair, small: f64) -> ([f64; 2], [f64; 2], [bool; 2]) {
        let data =
            at(&Example3Settings { model, pair, xi: small, eta: small, first: 0.0, second: 0.0 }, small)
                .unwrap();
        let worst = data.worst.map(|worst| data.outcomes[worst.unwrap()].ratio.unwrap().to_f64());
        (worst, data.expected.map(|ratio| ratio.unwrap().to_f64()), data.flagged)
    }

    #[test]
    fn the_papers_pair_matches_its_closed_forms() {
        for xi in [0.001, 0.05, 0.2] {
            let (worst, expected, flagged) = ratios(Example3Pair::Paper, xi);
            let rest = 1.0 - 2.0 * xi;
            let under_first = xi + 4.0 * xi * xi * rest / (4.0 * xi * xi + rest * rest);
            assert!((worst[0] - 1.0 / (4.0 * xi)).abs() < 1e-9);
            // Under b₂ the worst case is o₁, which b₁ rules out and which the mean counts as distance 2.
            assert!((worst[1] - 2.0 / (4.0 * xi)).abs() < 1e-9);
            assert!((expected[0] - under_first / (4.0 * xi)).abs() < 1e-12);
            assert!((expected[1] - 1.0).abs() < 1e-12);
            assert_eq!(flagged, [false, true]);
        }
    }

    #[test]
    fn a_grind_takes_a_faint_doubt_to_about_even_odds() {
        for xi in [0.001, 0.04, 0.2] {
            let (worst, expected, _) = ratios_on(Example3Model::Machine, Example3Pair::Paper, xi);
            // By Bayes' rule the doubt becomes 2ξ·½ / (2ξ·½ + (1 − 2ξ)ξ).
            assert!((worst[0] * 2.0 * xi - 1.0 / (2.0 - 2.0 * xi)).abs() < 1e-12);
            assert!(expected[0] < 1.0);
        }
    }

    #[test]
    fn one_hot_beliefs_never_move_further_apart() {
        let (worst, expected, _) = ratios(Example3Pair::OneHot, 0.01);
        assert!(worst.iter().chain(&expected).all(|ratio| (ratio - 1.0).abs() < 1e-12));
    }

    #[test]
    fn the_sharp_pair_approaches_two() {
        for eta in [0.001, 0.3] {
            assert!((ratios(Example3Pair::Sharp, eta).1[0] - 2.0 / (1.0 + eta)).abs() < 1e-12);
        }
    }
}
