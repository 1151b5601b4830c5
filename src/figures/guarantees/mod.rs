//! The paper's thesis: one estimator, whose bound is swept over the ε of the analysis.

mod problem;

pub use problem::GuaranteesProblem;

use super::Subject;
use super::experiment::Experiment;
use crate::error::Result;
use crate::guarantees::{
    Analysis, Condition, Constant, Conventions, Guarantee, Theorem, best_guarantee, samples_needed,
};
use crate::ope::{BellmanOptions, Estimator, FdvfOptions};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

/// The bound is found at each half power of ten between these, so that the page can move n without asking again.
const POWERS: [u32; 2] = [2, 12];

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct GuaranteesSettings {
    #[serde(flatten)]
    problem: GuaranteesProblem,
    #[serde(flatten)]
    conventions: Conventions,
    /// The error whose cost in samples is wanted.
    goal: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Corollary {
    epsilon: Quantity,
    bound: Quantity,
    /// What it asks of n.
    condition: Option<Condition>,
}

/// The bounds at one n.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesAt {
    power: f64,
    samples: f64,
    /// Finest first.
    abstractions: Vec<Guarantee>,
    histories: Guarantee,
    /// The indices of the abstractions whose bounds are finite and whose conditions are met.
    allowed: Vec<usize>,
    /// The index of the least bound among those, and of the least finite bound with the conditions set aside.
    best: Option<usize>,
    least: Option<usize>,
    corollary: Option<Corollary>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesData {
    trivial: Quantity,
    constants: Vec<Constant>,
    notes: Vec<String>,
    by_samples: Vec<GuaranteesAt>,
    /// The n at which the bound falls to the range of values, and to the goal: with the best abstraction that was
    /// computed, its conditions aside, and on histories.
    informative_from: [Option<Quantity>; 2],
    needed: [Option<Quantity>; 2],
}

fn at(analysis: &Analysis, power: f64) -> GuaranteesAt {
    let samples = libm::round(libm::exp10(power));
    let (abstractions, histories) =
        (analysis.guarantees(samples), analysis.guarantee(&analysis.histories, samples));
    let best = best_guarantee(&abstractions, Guarantee::applies);
    GuaranteesAt {
        power,
        samples,
        allowed: (0..abstractions.len()).filter(|&index| abstractions[index].applies()).collect(),
        best,
        least: best_guarantee(&abstractions, |each| each.bound.basis != Basis::Infinite),
        corollary: analysis.corollary(samples).map(|(epsilon, bound, condition)| Corollary {
            epsilon: Quantity::estimate(epsilon),
            bound: Quantity::estimate(bound),
            condition,
        }),
        abstractions,
        histories,
    }
}

pub fn compute(
    settings: &GuaranteesSettings,
    subject: &Subject,
    progress: Progress,
) -> Result<GuaranteesData> {
    let analysis = settings.problem.analyse(subject, settings.conventions, 1.0, progress)?;
    let on_histories = |samples| analysis.guarantee(&analysis.histories, samples).bound.to_f64();
    let needed = |error: f64| {
        [
            samples_needed(error, &|samples| analysis.least_bound(samples)),
            samples_needed(error, &on_histories),
        ]
        .map(|samples| samples.map(Quantity::estimate))
    };
    Ok(GuaranteesData {
        trivial: analysis.trivial(),
        by_samples: (2 * POWERS[0]..=2 * POWERS[1])
            .map(|halves| at(&analysis, f64::from(halves) / 2.0))
            .collect(),
        informative_from: needed(analysis.trivial().to_f64()),
        needed: needed(settings.goal),
        constants: analysis.constants,
        notes: analysis.notes,
    })
}

/// Our version of the estimator, which knows nothing of the ε of the analysis. Theorem 7 counts steps, and the others
/// episodes.
pub fn experiment<'a>(settings: &GuaranteesProblem, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    let (problem, horizon, seed) = (settings.build(subject)?.0, settings.horizon, settings.seed);
    if settings.theorem != Theorem::Seven {
        let fdvf = Estimator::Fdvf(FdvfOptions::default());
        return Ok(Experiment::against_episodes(problem, fdvf, &[100, 316, 1000, 3162], horizon, seed));
    }
    let estimator = Estimator::DoubleSampling(BellmanOptions {
        epsilon: subject.model.is_none().then_some(0.2),
        infinite: Some(true),
        ..Default::default()
    });
    let episodes = [1000_u32, 3162, 10_000, 31_623, 100_000].map(|samples| samples / horizon);
    let mut experiment = Experiment::against_episodes(problem, estimator, &episodes, horizon, seed);
    experiment.points.iter_mut().for_each(|point| point.x *= f64::from(horizon));
    Ok(experiment)
}
