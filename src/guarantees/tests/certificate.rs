//! The certificate against measured gaps.

use crate::guarantees::{LineValues, largest_gap};
use crate::model::{Model, ModelParts, RewardTable, SparseMatrix, numbered};
use crate::numeric::Rng;
use crate::policy::Policy;
use crate::presets::preset_named;

/// Two states, 1 to 3 actions and 1 to 4 observations, with some zeros, and a softmax of any steepness.
fn random_problem(rng: &mut Rng) -> (Model, Policy, f64) {
    let (actions, observations) = (1 + rng.below(3), 1 + rng.below(4));
    let mut table = |columns: usize| {
        let rows = [0, 1].map(|_| {
            let mut row: Vec<_> = (0..columns).map(|_| (rng.uniform() - 0.2).max(0.0).powi(3)).collect();
            row[rng.below(columns)] += 0.01;
            row
        });
        SparseMatrix::from_fn(2, columns, |row, column| rows[row][column] / rows[row].iter().sum::<f64>())
    };
    let (transition, emission) =
        ((0..actions).map(|_| table(2)).collect(), (0..actions).map(|_| table(observations)).collect());
    let discount = 0.3 + 0.67 * rng.uniform();
    let model = Model::new(ModelParts {
        states: numbered("s", 2),
        actions: numbered("a", actions),
        observations: numbered("o", observations),
        discount,
        initial: vec![0.5; 2],
        transition,
        emission,
        first_emission: None,
        reward: RewardTable::ByAction((0..2 * actions).map(|_| 10.0 * rng.uniform() - 5.0).collect()),
        warnings: Vec::new(),
    });
    let weights = (0..actions).map(|_| vec![rng.uniform(), rng.uniform()]).collect();
    (model.unwrap(), Policy::Softmax { weights, beta: libm::pow(60.0, rng.uniform()) }, discount)
}

#[test]
fn the_certificate_is_above_the_measured_gap_on_random_models() {
    let (mut rng, mut ratios) = (Rng::new(13), Vec::new());
    for case in 0..120 {
        let (model, policy, discount) = random_problem(&mut rng);
        let (line, bins) = (LineValues::new(&model, &policy, discount, 1200).unwrap(), 1 + rng.below(24));
        let gap = largest_gap(&line.values.v, &line.binned(bins).unwrap().binned);
        let certificate = line.certificate(bins).unwrap().unwrap().to_f64();
        assert!(gap <= certificate, "case {case}, {bins} bins: {gap} against {certificate}");
        let band = line.band(bins).unwrap();
        for (point, value) in line.values.v.iter().enumerate() {
            let [low, high] = band.at(point as f64 / 1200.0);
            assert!((low..=high).contains(value), "case {case}: {value} is not in {low} to {high}");
        }
        ratios.push(certificate / gap);
    }
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[60] < 1.6, "a certificate that is typically {} times the gap says little", ratios[60]);
}

/// The table was computed independently.
#[test]
fn the_certificate_matches_its_table() {
    for (name, expected) in [("B", [0.182, 0.215, 28.5]), ("machine", [0.355, 0.400, 42.6])] {
        let preset = preset_named(name).unwrap();
        let line = LineValues::new(&preset.model, &preset.target, 0.9, 1200).unwrap();
        let gap = largest_gap(&line.values.v, &line.binned(8).unwrap().binned);
        let found = [gap, line.certificate(8).unwrap().unwrap().to_f64(), line.smoothness.theorem_2() / 8.0];
        // The certificate's margin depends on the spacing of its fine grid.
        for ((found, expected), tolerance) in found.into_iter().zip(expected).zip([0.01, 0.05, 0.01]) {
            assert!((found / expected - 1.0).abs() < tolerance, "{name}: {found} against {expected}");
        }
    }
}
