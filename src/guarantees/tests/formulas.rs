//! The bounds against the paper's formulas, written out as they are printed.

use crate::guarantees::bound::MetaTheorem;
use crate::guarantees::fdvf::{FdvfBound, Pipeline};
use crate::guarantees::*;

#[track_caller]
fn assert_same(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-12, "found {found}, expected {expected}");
}

/// R_max = 2, γ = 0.8, L_V = 3, L_Q = 4, ln |F| = 7 and δ = 0.1.
fn double_sampling(policy: f64) -> DoubleSamplingBound {
    let smoothness = Smoothness::discounted(2.0, 0.8, policy, 3.0);
    DoubleSamplingBound { smoothness, class_lipschitz: 4.0, log_class: 7.0, failure: 0.1 }
}

/// R_max = 2, H = 10, L_π = 1.5, L_V = 3, ‖V‖ = 20, ‖Θ‖ = 30, C_μ = 1.6, min π_b = 0.25, ln(|V||Θ|) = 7, δ = 0.1 and C = 5.
fn fdvf(pipeline: Pipeline) -> FdvfBound {
    let smoothness = Smoothness { reward_span: 2.0, discount: 1.0, horizon: 10.0, policy: 1.5, value: 3.0 };
    let (value_bound, critic_bound, largest_ratio, least_action) = (20.0, 30.0, 1.6, 0.25);
    FdvfBound {
        pipeline,
        smoothness,
        value_bound,
        critic_bound,
        largest_ratio,
        least_action,
        log_classes: 7.0,
        failure: 0.1,
        slack: 5.0,
    }
}

#[test]
fn theorem_7_and_corollary_1_are_as_printed_for_a_gentle_policy() {
    let (bound, epsilon, coverage, n) = (double_sampling(1.5), 0.01, 9.0, 1e6);
    let first = ((1.5 + 1.0) * 2.0 + 2.0 * 3.0) / 0.2 + (0.8 * 2.0 * 1.5 + 2.0) / 0.04;
    let (abstraction, loss) = (first + 2.0 / 0.2 + 4.0, 8.0 * 2.0 / 0.2 * (1.8 * 4.0 + 2.0 / 0.2));
    let log = 7.0 + 20f64.ln();
    let inner = 16.0 / (n * 0.2f64.powi(4)) * log;
    assert_same(bound.smoothness.theorem_2(), first);
    let printed = 3.0 / 0.2 * ((32.0 * inner).sqrt() + loss * epsilon).sqrt() + abstraction * epsilon;
    assert_same(bound.theorem_7(epsilon, coverage, n).total(), printed);
    assert_same(bound.corollary_1_epsilon(n), (32.0 * inner).sqrt() / loss);
    assert_same(bound.corollary_1(coverage, n), 2.0 * 3.0 / 0.2 * (128.0 * inner).powf(0.25));
    assert_same(
        bound.corollary_1_condition(n).left.to_f64(),
        8.0 * 16.0 * (abstraction / loss).powi(4) * log,
    );
}

/// Take f(b, 0) = R_max/(1 − γ) and f(b, 1) = 0, whose L_Q is 0, and a softmax that is steepest between b and its centre.
#[test]
fn theorem_6_needs_a_factor_for_a_policy_steeper_than_2() {
    let (beta, epsilon) = (12.0, 1e-3);
    let policy = crate::policy::softmax_lipschitz(&[vec![1.0, 0.0], vec![0.0, 1.0]], beta);
    let bound = DoubleSamplingBound { class_lipschitz: 0.0, ..double_sampling(policy) };
    let probability = 1.0 / (1.0 + f64::exp(-beta * epsilon));
    let (moved, printed) = ((probability - 0.5) * 10.0, 10.0 * epsilon);
    assert!(moved > 2.9 * printed && moved <= bound.theorem_6() * epsilon, "{moved}");
    // Lemma 9 takes the same step once, behind a γ.
    assert_same(bound.meta().loss, 8.0 * 10.0 * (2.0 + 0.8 * 3.0 * 10.0));
}

#[test]
fn theorem_3_multiplies_its_abstraction_constant_by_epsilon() {
    let meta = MetaTheorem { abstraction: 7.0, loss: 5.0, scale: 2.0, complexity: 8.0, rate: 1.0 };
    assert_same(meta.at(0.1, 3.0, 32.0).total(), 0.7 + 3.0);
    assert_eq!(meta.at(0.0, 3.0, 32.0).total(), meta.at(0.1, 3.0, 32.0).coverage);
    assert_eq!(meta.at(0.1, f64::INFINITY, 32.0).total(), f64::INFINITY);
}

#[test]
fn theorems_9_and_10_are_as_printed() {
    let (epsilon, coverage, n) = (1e-3, 4.0, 1e8);
    let noise =
        std::f64::consts::E * (1406.0 + 80852f64.sqrt()) * 10.0 * 900.0 * 1.6 / n * (7.0 + 40f64.ln());
    let printed = |abstraction: f64, loss: f64| {
        abstraction * epsilon + 10f64.sqrt() * coverage * (noise + loss * epsilon).sqrt()
    };
    let nine = fdvf(Pipeline::ModelAndPolicy { least_observation: 0.1 });
    let loss = 3.0 * (2.0 * 10.0 * 2.6 * 1.5 * 600.0 / 0.25 + 10.0 * 1.6 * 600.0 + 3.0 * 100.0 * 960.0 / 0.1);
    assert_same(
        nine.at(epsilon, coverage, n).total(),
        printed((2.5 * 2.0 + 6.0) * 10.0 + (2.0 * 1.5 + 2.0) * 100.0 + 20.0, loss),
    );
    let ten = fdvf(Pipeline::PolicyOnly { constants: [2.0, 7.0] });
    let loss = 3.0 * (10.0 * 1.5 * (2.0 * 2.6 * 600.0 + 7.0 * 10.0 * 960.0) / 0.25 + 10.0 * 1.6 * 600.0);
    assert_same(
        ten.at(epsilon, coverage, n).total(),
        printed(2.0 * 10.0 * 1.5 + 2.0 * 100.0 * 1.5 + 20.0, loss),
    );
    let allowed = std::f64::consts::E * 5.0 * 10.0 * 900.0 * 1.6 / (2.0 * n) * (7.0 + 40f64.ln());
    assert_same(ten.corollary_2_epsilon(n), allowed / loss);
    assert_same(ten.corollary_2(coverage, n), coverage * (10.0 * (noise + allowed)).sqrt());
}

#[test]
fn each_condition_holds_up_to_its_own_radius() {
    let met = |bound: &FdvfBound, epsilon| {
        bound.conditions(epsilon, 1e4).iter().map(|each| each.met).collect::<Vec<_>>()
    };
    let nine = fdvf(Pipeline::ModelAndPolicy { least_observation: 0.1 });
    assert_eq!(met(&nine, 0.084), [false, false, false]);
    assert_eq!(met(&nine, 0.083), [true, false, false]);
    assert_eq!(met(&nine, 0.01), [true, true, false]);
    assert_eq!(met(&nine, nine.corollary_2_epsilon(1e4)), [true, true, true]);
    let ten = fdvf(Pipeline::PolicyOnly { constants: [1.0; 2] });
    assert_eq!([0.017, 0.016].map(|epsilon| met(&ten, epsilon)[0]), [false, true]);
}

#[test]
fn the_samples_needed_invert_the_bound() {
    let bound = double_sampling(1.0);
    let total = |epsilon| move |samples| bound.theorem_7(epsilon, 4.0, samples).total();
    // With no abstraction: 1 = (2/0.2)·(32·10⁴·log/n)^¼.
    let expected = (1e4 * 32e4 * (7.0 + 20f64.ln())).ceil();
    assert!((samples_needed(1.0, &total(0.0)).unwrap() - expected).abs() <= 1.0);
    assert_eq!(samples_needed(1.0, &total(0.1)), None);
    assert_eq!(samples_needed(1e9, &total(0.1)), Some(1.0));
}
