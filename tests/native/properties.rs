//! The paper's lemmas and theorems, and the net property, on random sparse models.

use crate::support::{always, lifted, window};
use beliefcover::{
    Abstraction, CoverageRequest, Model, ModelArrays, Policy, Progress, UpdateRequest, ValueRequest, cover,
    coverage, update_belief, value,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const STATES: usize = 3;
const SYMBOLS: u32 = 2;

fn distribution(length: usize) -> impl Strategy<Value = Vec<f64>> + Clone {
    let weights = vec(prop_oneof![1 => Just(0.0), 2 => 0.001..1.0], length);
    (weights, 0..length).prop_map(|(mut weights, sure)| {
        weights[sure] += 0.01;
        let sum: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / sum).collect()
    })
}

fn tables() -> impl Strategy<Value = ModelArrays> {
    let rows = |columns| vec(vec(distribution(columns), STATES), 2);
    (distribution(STATES), rows(STATES), rows(SYMBOLS as usize), vec(vec(-1.0..1.0, 2), STATES)).prop_map(
        |(initial, transition, emission, reward)| {
            ModelArrays::new(&transition, &emission, &reward, 0.9).with_initial(&initial)
        },
    )
}

fn build(tables: &ModelArrays) -> Model {
    Model::from_arrays(tables.clone()).unwrap()
}

fn distance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).sum()
}

/// For each observation after action 0: its probability, and the posterior.
fn outcomes(model: &Model, belief: &[f64]) -> Vec<(f64, Option<Vec<f64>>)> {
    let update = |seen: u32| UpdateRequest::new(belief.to_vec(), 0, seen);
    (0..SYMBOLS)
        .map(|seen| update_belief(model, &update(seen)).unwrap())
        .map(|found| (found.probability, found.belief))
        .collect()
}

/// E_{o ~ first}‖first′ − second′‖₁, with 2 for an observation that `second` rules out.
fn expected_distance(model: &Model, first: &[f64], second: &[f64]) -> f64 {
    let pairs = outcomes(model, first).into_iter().zip(outcomes(model, second));
    pairs.map(|((p, a), (_, b))| p * a.zip(b).map_or(2.0, |(a, b)| distance(&a, &b))).sum()
}

fn policy() -> impl Strategy<Value = Policy> {
    vec(vec(-1.0..1.0, STATES), 2).prop_map(|weights| Policy::Softmax { weights, beta: 2.0 })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lemma_1_an_update_at_most_doubles_a_distance_on_average(tables in tables(), first in distribution(STATES), second in distribution(STATES)) {
        prop_assert!(expected_distance(&build(&tables), &first, &second) <= 2.0 * distance(&first, &second) + 1e-12);
    }

    #[test]
    fn proposition_1_one_hot_beliefs_never_move_apart(mut tables in tables(), moves in vec(0..STATES, STATES), pair in vec(0..STATES, 2)) {
        let one_hot = |state: usize| (0..STATES).map(|other| f64::from(other == state)).collect::<Vec<_>>();
        tables.transition[0] = moves.into_iter().map(one_hot).collect();
        let (first, second) = (one_hot(pair[0]), one_hot(pair[1]));
        prop_assert!(expected_distance(&build(&tables), &first, &second) <= distance(&first, &second) + 1e-12);
    }

    #[test]
    fn lemma_4_rewards_are_lipschitz_in_the_belief(mut tables in tables(), first in distribution(STATES), second in distribution(STATES)) {
        let rewards = tables.reward.concat();
        let span = rewards.iter().fold(0.0, |span, a| rewards.iter().map(|b| a - b).fold(span, f64::max));
        let one_step = ValueRequest::new(always(&[1.0, 0.0]), Some(1));
        let mut reward_at = |belief: &[f64]| {
            tables.initial = belief.to_vec();
            value(&build(&tables), &one_step, Progress::none()).unwrap().to_f64()
        };
        prop_assert!((reward_at(&first) - reward_at(&second)).abs() <= span * distance(&first, &second) + 1e-12);
    }

    #[test]
    fn lemma_5_observations_are_no_further_apart_than_beliefs(tables in tables(), first in distribution(STATES), second in distribution(STATES)) {
        let observed = |belief| outcomes(&build(&tables), belief).iter().map(|outcome| outcome.0).collect::<Vec<_>>();
        prop_assert!(distance(&observed(&first), &observed(&second)) <= distance(&first, &second) + 1e-12);
    }

    #[test]
    fn theorems_4_and_5_binning_never_raises_a_ratio(tables in tables(), target in policy(), behavior in policy(), length in 1..4u32, epsilon in 0.05..1.0, by_window: bool) {
        let abstraction = if by_window { window(length) } else { Abstraction::cover(epsilon) };
        let request = CoverageRequest::new(behavior, lifted(target, abstraction.clone()), 5, abstraction);
        let found = coverage(&build(&tables), &request, Progress::none()).unwrap();
        let (history, binned) = (found.history, found.r#abstract);
        for (history, binned) in [(history.l2, binned.l2), (history.linf, binned.linf), (history.bellman, binned.bellman)] {
            // Only exact figures are reported without being reconciled with each other.
            prop_assert_eq!([history.basis, binned.basis], [beliefcover::Basis::Exact; 2]);
            prop_assert!((1.0 - 1e-12..=history.to_f64() * (1.0 + 1e-12)).contains(&binned.to_f64()));
        }
    }

    #[test]
    fn a_cover_is_a_net_with_nearest_assignment(
        points in prop_oneof![Just(2usize), Just(3), Just(9), Just(70)].prop_flat_map(|states| vec(distribution(states), 1..150)),
        epsilon in prop_oneof![Just(0.0), 0.0..0.01, 0.0..2.0],
    ) {
        let found = cover(&points.concat(), points[0].len(), epsilon, Progress::none()).unwrap();
        let centers: Vec<&[f64]> = found.centers.iter().map(|&row| points[row as usize].as_slice()).collect();
        for (index, center) in centers.iter().enumerate() {
            prop_assert!(centers[..index].iter().all(|other| distance(center, other) > epsilon));
        }
        let mut radius: f64 = 0.0;
        for (point, &assigned) in points.iter().zip(&found.assignment) {
            let distances: Vec<f64> = centers.iter().map(|center| distance(point, center)).collect();
            let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
            prop_assert_eq!(distances.iter().position(|&gap| gap == least), Some(assigned as usize));
            radius = radius.max(least);
        }
        prop_assert!(found.radius == radius && radius <= epsilon);
    }
}
