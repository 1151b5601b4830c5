//! One estimate from a ladder of them, whose every step removes some bias and adds some noise.
//!
//! The bias that step k removes is taken to be normal about 0, with the variance τ² c_k. One scale τ serves all steps, so
//! a ladder that moves anywhere is distrusted everywhere, even where the weights have given out and nothing can be seen.
//! Steps also share a part, κ_k τ √c_k z with one normal z, where they undo one extrapolation, or one lasting effect.
//! The answer is the posterior mean, which takes a share of each step, and its error is the posterior spread.

use super::ladder::Ladder;
use super::sweep::Rung;
use crate::numeric::vector::{dot, exponentiate, normalize};
use crate::ope::inference::Scores;
use crate::ope::nuisance::MemoryLevel;
use crate::ope::thresholds::{CURVED_BIAS, LASTING_BIAS, MOST_SHARED, SHARED_BIAS, TRENDS_BIAS, USUAL_BIAS};
use crate::ope::thresholds::{EPISODES_TO_TEST, FITTED_FEATURES, LARGEST_NOISE};

/// τ is summed over 2^(k/2), for these k.
const HALF_OCTAVES: std::ops::RangeInclusive<i32> = -8..=12;
/// A step with a smaller variance than this is rounding, and says nothing of τ.
const ROUNDING: f64 = 1e-6;

/// In units of `LARGEST_NOISE` standard errors of the lowest rung's distance from the logging policy.
struct Step {
    size: f64,
    /// Its variance. It is infinite where the weights have given out.
    noise: f64,
    /// c. A step that hardly changes the weights can remove little bias, and a noisy one no more than others of its kind.
    bias: f64,
    /// κ.
    shared: f64,
}

/// What follows from one value of τ.
struct Given {
    log_likelihood: f64,
    shares: Vec<f64>,
    /// The variance of the bias that is left.
    left: f64,
}

fn given(scale: f64, steps: &[Step]) -> Given {
    // Given z, the steps are independent: each has a variance, a share, and a load on z.
    let parts = || {
        steps.iter().map(|step| {
            let bias = scale * scale * step.bias;
            (step.size, bias + step.noise, bias / (bias + step.noise), step.shared * bias.sqrt())
        })
    };
    let (mut precision, mut evidence, mut untaken, mut log_likelihood) = (1.0, 0.0, 0.0, 0.0);
    for (size, variance, share, load) in parts() {
        precision += load * load / variance;
        evidence += load * size / variance;
        untaken += (1.0 - share) * load;
        log_likelihood += (libm::log1p(-share) - size * size / variance) / 2.0;
    }
    log_likelihood += (evidence * evidence / precision - libm::log(precision)) / 2.0;
    let shares: Vec<f64> =
        parts().map(|(_, variance, share, load)| share + untaken * load / variance / precision).collect();
    let spreads: Vec<f64> =
        steps.iter().zip(&shares).map(|(step, share)| (1.0 - share) * scale * step.bias.sqrt()).collect();
    let together: f64 = steps.iter().zip(&spreads).map(|(step, spread)| step.shared * spread).sum();
    Given { log_likelihood, shares, left: dot(&spreads, &spreads) + together * together }
}

/// The share to take of each step, and the variance of the bias that is then left. τ's prior median is `usual`.
fn posterior(steps: &[Step], usual: f64) -> (Vec<f64>, f64) {
    let scales = HALF_OCTAVES.map(|power| libm::exp2(f64::from(power) / 2.0));
    let all: Vec<Given> = scales.clone().map(|scale| given(scale, steps)).collect();
    // A half-Cauchy prior, on a grid that is even in ln τ.
    let prior = |scale: f64| libm::log(scale / (1.0 + (scale / usual) * (scale / usual)));
    let mut weights: Vec<f64> =
        scales.zip(&all).map(|(scale, one)| prior(scale) + one.log_likelihood).collect();
    exponentiate(&mut weights);
    normalize(&mut weights);
    let mean = |term: &dyn Fn(&Given) -> f64| all.iter().zip(&weights).map(|(one, p)| p * term(one)).sum();
    let shares: Vec<f64> = (0..steps.len()).map(|index| mean(&|one| one.shares[index])).collect();
    let sizes: Vec<f64> = steps.iter().map(|step| step.size).collect();
    let apart = |one: &Given| dot(&one.shares, &sizes) - dot(&shares, &sizes);
    let left = mean(&|one| one.left + apart(one) * apart(one));
    (shares, left)
}

/// The rungs go from the most assumed to the least. The bias is measured against their distance from the `logger`, since a
/// target that is the logger has none.
pub fn shrunk(Ladder { rungs, shift, .. }: &Ladder, logger: &Scores) -> Scores {
    let mut scores = rungs[0].scores.clone();
    let unit = LARGEST_NOISE * scores.minus(logger).standard_error();
    if !unit.is_normal() {
        return scores;
    }
    let least = EPISODES_TO_TEST.min(rungs[0].episodes / 2.0);
    let moves: Vec<Option<Scores>> = (rungs.windows(2))
        .map(|pair| {
            (pair[1].is_usable() && pair[1].episodes >= least).then(|| pair[1].scores.minus(&pair[0].scores))
        })
        .map(|moved| moved.filter(|moved| moved.interval(1.0).is_some()))
        .collect();
    // A linear Q's error grows with the square of the distance that it is carried.
    let carried = (shift * shift).min(1e3);
    let shared = (SHARED_BIAS * carried).min(MOST_SHARED);
    let step = |(moved, pair): (&Option<Scores>, &[Rung])| match moved {
        Some(moved) => {
            // Weights that leave few of the episodes understate their error.
            let unevenness = (1.0 / pair[1].episodes - 1.0 / rungs[0].episodes).max(0.0);
            let error = (1.0 + EPISODES_TO_TEST * unevenness) * moved.standard_error() / unit;
            let (noise, added) = (error * error, pair[1].memory.filter(|_| pair[0].memory != pair[1].memory));
            let (expected, shared) = match added {
                Some(MemoryLevel::Trends) => (TRENDS_BIAS, shared),
                Some(MemoryLevel::Recent | MemoryLevel::Short) => (LASTING_BIAS, MOST_SHARED),
                Some(MemoryLevel::Curved) => (CURVED_BIAS * carried * carried, shared),
                _ => (1.0, shared),
            };
            let bias = expected * noise / (1.0 + noise);
            Step { size: moved.value / unit, noise: noise + ROUNDING, bias, shared }
        }
        None => Step { size: 0.0, noise: f64::INFINITY, bias: 1.0, shared },
    };
    let steps: Vec<Step> = moves.iter().zip(rungs.windows(2)).map(step).collect();
    let (shares, left) = posterior(&steps, USUAL_BIAS * (1.0 + carried));
    for (moved, share) in moves.iter().zip(shares) {
        moved.iter().for_each(|moved| scores.add_scaled(share, moved));
    }
    let gap = scores.minus(logger);
    let unscored = (FITTED_FEATURES * FITTED_FEATURES - 1.0).sqrt() * gap.standard_error();
    scores.with_bias(libm::hypot(unit * left.sqrt(), unscored), &gap).with_own_extremes()
}

#[test]
fn a_step_is_taken_as_far_as_it_stands_out_from_its_noise() {
    let unseen = || Step { size: 0.0, noise: f64::INFINITY, bias: 1.0, shared: 0.0 };
    let found = |size: f64| posterior(&[Step { size, noise: 1.0, bias: 0.5, ..unseen() }, unseen()], 0.5);
    let [still, moving] = [0.5, 10.0].map(found);
    assert!(still.0[0] < 0.3 && moving.0[0] > 0.95, "{still:?}, {moving:?}");
    // The step that can't be seen is never taken, and is feared more after a large one.
    assert!(still.0[1] == 0.0 && moving.0[1] == 0.0 && moving.1 > 20.0 * still.1);
}

#[test]
fn a_shared_bias_has_the_posterior_of_correlated_normals() {
    // With τ = κ = 1, two biases have the covariance [[2, 2], [2, 8]]. Only the first is seen, with a variance of 2 + 1.
    let steps = [
        Step { size: 3.0, noise: 1.0, bias: 1.0, shared: 1.0 },
        Step { size: 0.0, noise: f64::INFINITY, bias: 4.0, shared: 1.0 },
    ];
    let Given { log_likelihood, shares, left } = given(1.0, &steps);
    // Their sum has the variance 14, and the covariance 4 with what is seen. The share's noise is counted in the scores.
    let found = [shares[0], shares[1], left + shares[0] * shares[0], log_likelihood];
    let expected = [4.0 / 3.0, 0.0, 14.0 - 16.0 / 3.0, -(libm::log(3.0) + 3.0) / 2.0];
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
}
