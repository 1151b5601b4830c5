//! The paper's thesis: one unchanged estimator, whose bound is swept over the ε of the analysis.

mod analysis;

use super::Subject;
use super::curve::Curve;
use super::experiment::Experiment;
use super::subject::Problem;
use crate::error::{Result, in_range};
use crate::guarantees::{BoundTerms, Condition, best, samples_needed};
use crate::ope::{BellmanOptions, Estimator, FdvfOptions};
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use analysis::{Analysis, Constant};
use serde::{Deserialize, Serialize};

/// The bound is found at each half power of ten between these, so that the page can move n without asking again.
const POWERS: [u32; 2] = [2, 12];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum Theorem {
    /// Double sampling, on covers.
    #[serde(rename = "7")]
    Seven,
    /// FDVF, with the model and the policy cut to a window.
    #[serde(rename = "9")]
    Nine,
    /// FDVF, with the policy alone cut to a window.
    #[serde(rename = "10")]
    Ten,
}

/// What decides the model, the policies and the logs.
#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct GuaranteesProblem {
    theorem: Theorem,
    horizon: u32,
    discount: f64,
    mixing: f64,
    beta: f64,
    keep: f64,
    seed: u32,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesSettings {
    #[serde(flatten)]
    problem: GuaranteesProblem,
    /// The error whose cost in samples is wanted.
    goal: f64,
    log_class: f64,
    failure: f64,
    /// The C of Condition 3, and the c₁ and c₂ of Theorem 10.
    slack: f64,
    first_constant: f64,
    second_constant: f64,
}

impl GuaranteesProblem {
    /// A ring of two. FDVF is analysed without a discount, for a target with a fading memory.
    fn build(&self) -> Result<Problem<'static>> {
        in_range("horizon", self.horizon.into(), 2.0, 200.0)?;
        let ring = Ring { mixing: [self.mixing; 2], ..Ring::A };
        let (ring, discount, target) = match self.theorem {
            // With equal mixing, symmetry alone would merge histories.
            Theorem::Seven => (
                Ring { mixing: [self.mixing, self.mixing / 2.0], ..ring },
                in_range("discount", self.discount, 0.0, 0.99)?,
                ring.softmax(self.beta),
            ),
            _ => (ring, 1.0, ring.leaky(in_range("keep", self.keep, 1e-6, 1.0)?, self.beta)),
        };
        Subject::default().or_else(|| Ok((ring.model()?.with_discount(discount), target)))
    }
}

/// The bound at one n.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesAt {
    power: f64,
    samples: f64,
    /// Against ε: the bound if abstraction cost nothing, what it does cost, and their sum.
    coverage_term: Curve,
    abstraction_term: Curve,
    total: Curve,
    /// The place in those of the least sum that meets the conditions, or of the least if none does.
    best: usize,
    conditions: Vec<Condition>,
    /// For each ε whether it meets the conditions, and the least sum if they are set aside.
    allowed: Vec<bool>,
    least: Quantity,
    /// The bound with no abstraction.
    history: Quantity,
    /// The ε of Corollary 1 or 2, its bound, and what it asks of n.
    corollary_epsilon: Quantity,
    corollary: Quantity,
    corollary_condition: Option<Condition>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GuaranteesData {
    /// Against ε: the coverage, and the number of bins or the window's length.
    coverage: Curve,
    sizes: Vec<usize>,
    history_coverage: Quantity,
    trivial: Quantity,
    constants: Vec<Constant>,
    by_samples: Vec<GuaranteesAt>,
    /// The n at which the bound reaches the goal: with the best ε that was computed, and with no abstraction.
    needed: Option<Quantity>,
    needed_on_histories: Option<Quantity>,
}

fn at(analysis: &Analysis, power: f64) -> GuaranteesAt {
    let samples = libm::round(libm::exp10(power));
    let terms: Vec<BoundTerms> = analysis.sweep(samples).collect();
    let allowed = |terms: &BoundTerms| {
        analysis.conditions(terms.epsilon, samples).iter().all(|condition| condition.met)
    };
    let least = best(terms.iter().copied()).unwrap_or(terms[0]);
    let chosen = best(terms.iter().copied().filter(allowed)).unwrap_or(least);
    let curve = |part: fn(&BoundTerms) -> f64| {
        terms.iter().map(|terms| (terms.epsilon, Quantity::estimate(part(terms)))).collect()
    };
    let (corollary_epsilon, corollary, corollary_condition) = analysis.corollary(samples);
    GuaranteesAt {
        power,
        samples,
        coverage_term: curve(|terms| terms.coverage),
        abstraction_term: curve(|terms| terms.abstraction),
        total: curve(BoundTerms::total),
        best: terms.iter().position(|terms| *terms == chosen).unwrap_or(0),
        conditions: analysis.conditions(chosen.epsilon, samples),
        allowed: terms.iter().map(allowed).collect(),
        least: Quantity::estimate(least.total()),
        history: Quantity::estimate(analysis.on_histories(samples)),
        corollary_epsilon: Quantity::estimate(corollary_epsilon),
        corollary: Quantity::estimate(corollary),
        corollary_condition,
    }
}

pub fn compute(settings: &GuaranteesSettings, _: &Subject, _: Progress) -> Result<GuaranteesData> {
    in_range("logClass", settings.log_class, 0.0, 1e6)?;
    in_range("failure", settings.failure, 1e-12, 1.0)?;
    for (name, constant) in [
        ("slack", settings.slack),
        ("firstConstant", settings.first_constant),
        ("secondConstant", settings.second_constant),
    ] {
        in_range(name, constant, 1e-6, 1e12)?;
    }
    let analysis = Analysis::new(settings, &settings.problem.build()?)?;
    let needed = |bound: &dyn Fn(f64) -> f64| samples_needed(settings.goal, bound).map(Quantity::estimate);
    Ok(GuaranteesData {
        coverage: analysis.abstractions.iter().map(|each| (each.epsilon, each.coverage)).collect(),
        sizes: analysis.abstractions.iter().map(|each| each.size).collect(),
        history_coverage: analysis.history,
        trivial: Quantity::new(analysis.trivial(), Basis::AtMost),
        by_samples: (2 * POWERS[0]..=2 * POWERS[1])
            .map(|halves| at(&analysis, f64::from(halves) / 2.0))
            .collect(),
        needed: needed(&|samples| best(analysis.sweep(samples)).map_or(f64::INFINITY, |terms| terms.total())),
        needed_on_histories: needed(&|samples| analysis.on_histories(samples)),
        constants: analysis.constants,
    })
}

/// The estimator itself, which knows nothing of the ε of the analysis. Theorem 7 counts steps, and the others episodes.
pub fn experiment<'a>(settings: &GuaranteesProblem, _: &Subject<'a>) -> Result<Experiment<'a>> {
    let (problem, horizon, seed) = (settings.build()?, settings.horizon, settings.seed);
    if settings.theorem != Theorem::Seven {
        let fdvf = Estimator::Fdvf(FdvfOptions::default());
        return Ok(Experiment::against_episodes(problem, fdvf, &[100, 316, 1000, 3162], horizon, seed));
    }
    let estimator = Estimator::DoubleSampling(BellmanOptions {
        epsilon: Some(0.2),
        infinite: Some(true),
        ..Default::default()
    });
    let episodes = [1000_u32, 3162, 10_000, 31_623, 100_000].map(|samples| samples / horizon);
    let mut experiment = Experiment::against_episodes(problem, estimator, &episodes, horizon, seed);
    experiment.places.iter_mut().for_each(|place| place.x *= f64::from(horizon));
    Ok(experiment)
}
